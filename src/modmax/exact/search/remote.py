"""Running searches on a caller's executor, such as a Dask cluster.

Subtrees go to the executor. Roots, flows and the heuristic stay on this machine's threads, since
each is one chain of tasks with much state. Results are taken as they come, and a search keeps
each branch until its result is in, so a task that is lost is just sent again.
"""

import logging
import pickle
import time
import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

from modmax.exact.search.pacing import Pacing
from modmax.exact.search.schedule import FIRST_WINDOW, SearchTask, Source, TaskSource, next_in_turn
from modmax.exact.search.tasks import SubtreeTask
from modmax.exact.settings import Settings
from modmax.runtime.blas import one_blas_thread
from modmax.runtime.executors import (
    SECONDS_BETWEEN_LOOKS,
    as_executor,
    cause_of,
    is_closed,
    start_processes,
)
from modmax.runtime.source import source_digest
from modmax.runtime.workers import ALONE, Workers

MOST_FAILURES = 8  # In a row, after which the executor is given up.
PROTOCOL = 5  # It keeps an array read-only or not, for each of which Numba compiles anew.

log = logging.getLogger("modmax")


def run_on_executor(
    searches: Iterator[Source], settings: Settings
) -> Generator[Source, None, None]:
    """Like `run_searches`. Once it is time to stop, it does not wait for the executor."""
    active: deque[Source] = deque()
    stop = settings.stop
    start_processes(settings.executor)
    with one_blas_thread(), ThreadPoolExecutor(settings.threads, "modmax") as pool:
        tasks = _Tasks(as_executor(settings.executor), pool, settings)
        try:
            while True:
                while tasks.has_room and not stop.due():
                    if (pick := next_in_turn(searches, active)) is None:
                        break
                    tasks.add(*pick)
                tasks.send()
                if not (tasks.local or (tasks.remote and not stop.due())):
                    return
                for search, task in tasks.finished():
                    if not search.is_done:
                        search.finish(task)
                        yield search
        except BaseException:
            stop.cancel()
            raise
        finally:
            tasks.cancel(tasks.remote)


def explore(source: str, packed: bytes) -> tuple[bytes, float]:
    """Run a task in a worker. Return it as it is then, and the seconds that it took."""
    if source != source_digest():
        raise RuntimeError("a worker has another version of modmax")
    started = time.perf_counter()
    task = pickle.loads(packed)
    with one_blas_thread():
        task.run(ALONE)
    return pickle.dumps(task, PROTOCOL), time.perf_counter() - started


class _Sent(NamedTuple):
    search: TaskSource
    task: SubtreeTask
    time: float
    was_full: bool  # Whether there were branches enough to fill the window.


class _Tasks:
    """The tasks that are out, here and on the executor."""

    def __init__(self, executor: Any, pool: ThreadPoolExecutor, settings: Settings) -> None:
        self.local: dict[Future[Any], tuple[TaskSource, SearchTask]] = {}
        self.remote: dict[Future[Any], _Sent] = {}
        self._unsent: list[tuple[TaskSource, SubtreeTask]] = []
        self._executor, self._pool, self._stop = executor, pool, settings.stop
        self._workers = Workers(settings.threads, pool if settings.threads > 1 else None)
        self._pacing = Pacing()
        self._failures = 0

    @property
    def has_room(self) -> bool:
        is_busy = len(self.local) >= max(FIRST_WINDOW, self._workers.count)
        return not is_busy and not self._is_full

    @property
    def _is_full(self) -> bool:
        return len(self.remote) + len(self._unsent) >= self._pacing.window

    def add(self, search: TaskSource, task: SearchTask) -> None:
        if isinstance(task, SubtreeTask) and self._executor is not None:
            self._unsent.append((search, task))
        else:
            self.local[self._pool.submit(task.run, self._workers)] = search, task

    def send(self) -> None:
        """Send the subtrees that were added. How long each may run depends on their number."""
        is_full = self._is_full
        while self._unsent and not self._stop.due():
            search, task = self._unsent[0]
            now = time.perf_counter()
            task.seconds = self._pacing.seconds(now, self._stop.remaining, is_full=is_full)
            packed = pickle.dumps(task, PROTOCOL)
            try:
                with warnings.catch_warnings():  # Dask advises sending shared data only once.
                    warnings.filterwarnings("ignore", "Sending large graph")
                    future = self._executor.submit(explore, source_digest(), packed)
            except Exception as error:
                self._give_up(error)
            else:
                self.remote[future] = _Sent(search, task, now, is_full)
                del self._unsent[0]

    def finished(self) -> Iterator[tuple[Any, SearchTask]]:
        """Wait a little, and yield the tasks that have run, each with its search."""
        wait([*self.local, *self.remote], SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED)
        for future in [each for each in self.local if each.done()]:
            future.result()
            yield self.local.pop(future)
        failure = None
        for future, sent in list(self.remote.items()):
            if sent.search.is_done:
                del self.remote[future]
                self.cancel([future])
            elif future.done():
                del self.remote[future]
                if error := CancelledError() if future.cancelled() else future.exception():
                    self._unsent.append((sent.search, sent.task))
                    self._failures, failure = self._failures + 1, error
                else:
                    yield sent.search, self._received(sent, *future.result())
        if failure and self._failures >= MOST_FAILURES and not self._stop.due():
            self._give_up(failure)
        elif self.remote and is_closed(self._executor):
            self._give_up(ConnectionError("the connection is closed"))

    def cancel(self, futures: Iterable[Future[Any]]) -> None:
        if not is_closed(self._executor):  # It would log a traceback for each.
            for future in futures:
                future.cancel()

    def _received(self, sent: _Sent, packed: bytes, seconds: float) -> SubtreeTask:
        self._failures = 0
        waited = time.perf_counter() - sent.time - seconds
        self._pacing.adjust(waited, seconds, was_full=sent.was_full)
        vars(sent.task).update(vars(pickle.loads(packed)))  # Its search knows it by its identity.
        return sent.task

    def _give_up(self, error: BaseException) -> None:
        """An error here would lose the search, and this machine can go on with it."""
        log.warning(
            "The executor failed, or its scheduler was lost (%s). Going on without it.",
            cause_of(error),
        )
        left = [*self._unsent, *((sent.search, sent.task) for sent in self.remote.values())]
        self.cancel(self.remote)
        self._executor, self._unsent, self.remote = None, [], {}
        for search, task in left:
            self.add(search, task)
