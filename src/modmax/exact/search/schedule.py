"""Running searches on several threads, with a result that does not depend on how many."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar

from modmax.exact.search.branch import WORK_PER_TASK
from modmax.exact.settings import Settings
from modmax.runtime.blas import one_blas_thread
from modmax.runtime.workers import Workers

# Tasks are handed out ahead and taken back in the same order, whatever the threads. One that is
# handed out early may prove needless, so the window widens only as the run grows long.
FIRST_WINDOW, WIDEST_WINDOW = 8, 256
WORK_PER_PLACE = 32 * WORK_PER_TASK
# Until this much is done, threads cost more than they save.
WORK_BEFORE_THREADS = 10_000_000


class SearchTask(Protocol):
    work: int

    def run(self, workers: Workers) -> None: ...


class TaskSource(Protocol):
    @property
    def is_done(self) -> bool: ...

    def next_task(self) -> SearchTask | None: ...

    def finish(self, task: Any) -> None: ...


Source = TypeVar("Source", bound=TaskSource)


def window_after(work: int) -> int:
    """Return how many tasks may be out, once this much work has been taken back."""
    return min(FIRST_WINDOW + work // WORK_PER_PLACE, WIDEST_WINDOW)


def run_searches(searches: Iterator[Source], settings: Settings) -> Generator[Source, None, None]:
    """Run tasks until all searches are done or it is time to stop. Yield each as it advances.

    Searches are drawn only as there is room for them, and then take turns.
    """
    active: deque[Source] = deque()
    running: deque[tuple[Source, SearchTask, Future[None] | None]] = deque()
    work, stop = 0, settings.stop
    with one_blas_thread(), Workers.start(settings.threads) as workers:
        try:
            while True:
                while len(running) < window_after(work) and not stop.due():
                    if (pick := next_in_turn(searches, active)) is None:
                        break
                    threaded = work > WORK_BEFORE_THREADS
                    running.append((*pick, workers.submit(pick[1].run) if threaded else None))
                if not running:
                    return
                search, task, future = running.popleft()
                if future is not None:
                    future.result()
                elif not search.is_done:
                    task.run(workers)
                if not search.is_done:
                    search.finish(task)
                    work += min(task.work, WORK_PER_TASK)  # A few long rounds make no wide tree.
                    yield search
        except BaseException:
            stop.cancel()  # So that leaving the pool does not wait for work nobody wants.
            raise


def next_in_turn(
    fresh: Iterator[Source], active: deque[Source]
) -> tuple[Source, SearchTask] | None:
    if (search := next(fresh, None)) is not None:
        active.appendleft(search)
    for _ in range(len(active)):
        search = active.popleft()
        if not search.is_done:
            active.append(search)
            if (task := search.next_task()) is not None:
                return search, task
    return None
