"""Sharing the calls of a kernel among threads."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeVar

import numpy as np

from modmax.runtime.arrays import split_evenly

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Waking a thread takes about as long as visiting this many entries of an adjacency.
LEAST_SHARED_ENTRIES = 60_000


class Workers:
    """Callers must cut up their work so that its result does not depend on `count`."""

    def __init__(self, count: int = 1, pool: ThreadPoolExecutor | None = None) -> None:
        self.count, self._pool = count, pool

    @staticmethod
    @contextmanager
    def start(threads: int) -> Iterator["Workers"]:
        with ThreadPoolExecutor(threads, "modmax") as pool:
            yield Workers(threads, pool if threads > 1 else None)

    def at_most(self, count: int) -> "Workers":
        return Workers(min(self.count, count), self._pool)

    def can_share(self, entries: int) -> bool:
        return self.count > 1 and entries >= LEAST_SHARED_ENTRIES

    def spans(self, before: np.ndarray) -> list[tuple[int, int]]:
        """Cut a range evenly, given the work before each item and, last, that of all."""
        count = min(self.count, 1 + 2 * int(before[-1]) // LEAST_SHARED_ENTRIES)
        targets = (np.arange(1, count) * (before[-1] / count)).astype(before.dtype)
        return list(pairwise([0, *np.searchsorted(before, targets).tolist(), len(before) - 1]))

    def shares(self, items: np.ndarray, entries: int) -> list[np.ndarray]:
        """Cut items with this many entries in all into a few pieces for each thread."""
        count = min(max(3 * entries // LEAST_SHARED_ENTRIES, 1), 4 * self.count - 3)
        return split_evenly(items, count if count < self.count else count - count % self.count)

    def chunks(self, items: np.ndarray) -> list[np.ndarray]:
        """Cut items of uneven cost into enough pieces to keep every thread busy."""
        size = math.ceil(len(items) / (4 * self.count - 3))
        return [items[start : start + size] for start in range(0, len(items), size)]

    def submit(self, function: Callable[["Workers"], None]) -> Future[None] | None:
        """Start a task that can share its own work among idle threads. With one thread, do not."""
        return None if self._pool is None else self._pool.submit(function, self)

    def map(self, function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """Apply a function to the items. The calling thread takes its share."""
        outcomes: dict[int, Outcome] = {}
        waiting = iter(range(len(items)))

        def work() -> None:
            for index in waiting:
                outcomes[index] = function(items[index])

        helpers = range(min(self.count, len(items)) - 1)
        futures = [self._pool.submit(work) for _ in helpers] if self._pool else []
        work()
        for future in futures:
            if not future.cancel():  # If no thread was idle, it has not begun.
                future.result()
        return [outcomes[index] for index in range(len(items))]


ALONE = Workers()
