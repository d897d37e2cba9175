"""Repeating a search many times on threads, or on an executor that the caller brings."""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

from modmax.runtime.errors import InputError
from modmax.runtime.stop import Stop

Outcome = TypeVar("Outcome")

EDGES_PER_TASK, MOST_SEARCHES_PER_TASK = 20_000, 10
LEAST_EDGES_FOR_THREADS = 1000  # A smaller graph spends its time in Python, where threads queue.
MOST_SUBMITTED = 256
SECONDS_BETWEEN_LOOKS = 0.05


def check_executor(executor: object) -> None:
    if isinstance(executor, type):
        raise InputError(f"executor is a class. Give an instance: {executor.__name__}()")
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"{executor!r} is not a concurrent.futures.Executor")


def as_executor(executor: Any) -> Any:
    """A Dask client has futures of its own kind, and an executor with the standard ones."""
    return executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor


def start_processes(executor: object) -> None:
    """A pool forks at its first task. Its workers hang if a thread holds Numba's lock then."""
    from concurrent.futures import ProcessPoolExecutor

    if isinstance(executor, ProcessPoolExecutor):
        with suppress(RuntimeError):  # It is shut down or broken, which the next task will show.
            executor.submit(int)


def is_closed(executor: Any) -> bool:
    """A Dask client that has lost its scheduler never ends the tasks that it took meanwhile."""
    return getattr(getattr(executor, "_client", None), "status", None) == "closed"


def cause_of(error: BaseException) -> str:
    return str(error).partition("\n")[0] or type(error).__name__


def repeated(
    search: Callable[[int], Outcome],
    numbers: range,
    n_edges: int,
    stop: Stop,
    executor: Executor | int,
) -> Generator[Outcome, None, None]:
    """Yield each number's outcome in order, until `stop` is due. An int is that many threads.

    A task that has begun by then is left to finish, and is not waited for.
    """
    pool, room = as_executor(executor), MOST_SUBMITTED
    if isinstance(pool, int):
        threads = pool if n_edges >= LEAST_EDGES_FOR_THREADS else 1
        pool, room = ThreadPoolExecutor(threads, "modmax"), 2 * threads
    size = min(1 + EDGES_PER_TASK // n_edges, MOST_SEARCHES_PER_TASK)
    waiting = (numbers[start : start + size] for start in range(0, len(numbers), size))
    running: deque[Future[list[Outcome]]] = deque()
    try:
        while not stop.due():
            for task in islice(waiting, room - len(running)):
                running.append(pool.submit(_each, search, task))
            if not running:
                return
            if wait([running[0]], SECONDS_BETWEEN_LOOKS).done or running[0].cancelled():
                yield from running.popleft().result()
    except Exception as error:
        if isinstance(executor, int) or isinstance(error, InputError):
            raise
        raise InputError(
            f"the executor failed, or its scheduler was lost ({cause_of(error)}). Try again, or "
            "without it."
        ) from error
    finally:
        for future in running:
            future.cancel()
        if isinstance(executor, int):
            pool.shutdown(wait=not running)


def _each(search: Callable[[int], Outcome], numbers: range) -> list[Outcome]:
    return list(map(search, numbers))
