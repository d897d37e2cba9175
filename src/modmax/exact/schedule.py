"""Running the searches on several threads, with a result that does not depend on how many."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from modmax.core.stop import Stop
from modmax.exact.search import Search, Task

# Tasks are handed out this far ahead and taken back in the same order, whatever the threads.
MAX_RUNNING = 8
# Until this much is done, threads cost more than they save.
WORK_BEFORE_THREADS = 10_000_000


def run_searches(
    searches: Iterator[Search], threads: int, stop: Stop
) -> Generator[Search, None, None]:
    """Run tasks until all is proven or `stop` is due. Yield a search after each of its tasks.

    Searches are drawn only as there is room for them, and then take turns.
    """
    active: deque[Search] = deque()
    running: deque[tuple[Search, Task, Future[None] | None]] = deque()
    work = 0
    with ThreadPoolExecutor(min(threads, MAX_RUNNING), "modmax") as pool:
        try:
            while True:
                while len(running) < MAX_RUNNING and not stop.due():
                    if (pick := _next_task(searches, active)) is None:
                        break
                    threaded = threads > 1 and work > WORK_BEFORE_THREADS
                    running.append((*pick, pool.submit(pick[1].run) if threaded else None))
                if not running:
                    return
                search, task, future = running.popleft()
                if future is not None:
                    future.result()
                elif not search.is_proven:
                    task.run()
                if not search.is_proven:
                    search.finish(task)
                    work += task.work
                    yield search
        finally:
            stop.cancel()  # So that leaving the pool does not wait for work nobody wants.


def _next_task(fresh: Iterator[Search], active: deque[Search]) -> tuple[Search, Task] | None:
    if (search := next(fresh, None)) is not None:
        active.appendleft(search)
    for _ in range(len(active)):
        search = active.popleft()
        if not search.is_proven:
            active.append(search)
            if (task := search.next_task()) is not None:
                return search, task
    return None
