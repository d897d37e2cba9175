"""Searching a small subproblem in whole numbers, where floats cannot tell its partitions apart."""

import heapq
import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from modmax.certificate.objectives import ExactObjective
from modmax.exact.search.branch import Branch
from modmax.runtime.arrays import Indices
from modmax.runtime.stop import Stop
from modmax.runtime.workers import Workers

WORK_PER_STEP = 10_000
Labels = tuple[int, ...]


class _DollSearch:
    """A Russian doll search: the maximum of the nodes from k + 1 on bounds that of those from k."""

    def __init__(self, gains: list[list[int]], stop: Stop) -> None:
        self.n_steps = self.floor = 0
        self._gains, self._stop = gains, stop
        self._maximum_from = [0] * (len(gains) + 1)
        for first in range(len(gains) - 2, 0, -1):
            self.floor = self._maximum_from[first + 1] + 1
            for value, _ in self.partitions(first):
                self.floor = value + 1
            self._maximum_from[first] = self.floor - 1

    def partitions(self, first: int = 0) -> Iterator[tuple[int, Labels]]:
        """Yield the partitions of the nodes from `first` on that reach `floor`, which may rise."""
        return self._completions(first + 1, 0, [self._gains[first][first + 1 :]], (0,))

    def _completions(
        self, node: int, value: int, pulls: list[list[int]], labels: Labels
    ) -> Iterator[tuple[int, Labels]]:
        """`pulls` has for each community what each node from `node` on gains by joining it."""
        self.n_steps += 1
        alone = [0] * (len(self._gains) - node)
        hope = value + self._maximum_from[node] + sum(map(max, alone, *pulls))
        if hope < self.floor or self._stop.due():
            return
        if not alone:
            yield value, labels
            return
        choices, row = [*pulls, alone], self._gains[node][node + 1 :]
        for label in sorted(range(len(choices)), key=lambda label: -choices[label][0]):
            gain, *own = choices[label]
            later = [pull[1:] for pull in pulls]
            later[label : label + 1] = [[a + b for a, b in zip(own, row, strict=True)]]
            yield from self._completions(node + 1, value + gain, later, (*labels, label))


def _cluster_gains(
    exact: ExactObjective, resolution: Fraction, step: Fraction, cluster_of: Indices
) -> np.ndarray:
    """Return what each two clusters gain by sharing a community, in steps."""
    count = int(cluster_of.max()) + 1
    gains = np.zeros((count, count), object)
    for first, second, weights, factor in exact.edges:
        amounts = weights.astype(object) * int(factor / step)
        np.add.at(gains, (cluster_of[first], cluster_of[second]), amounts)
    gains = gains + gains.T
    for nodes, out, into, factor in exact.nulls:
        strength = np.zeros((count, 2), object)
        np.add.at(strength, cluster_of[nodes], np.column_stack([out, into]).astype(object))
        products, multiple = np.outer(*strength.T), resolution * factor / step
        gains -= (products + products.T) * multiple.numerator // multiple.denominator
    np.fill_diagonal(gains, 0)
    return gains


class NearTieTask:
    """Finds a branch's best partitions, and up to `most` in all that are `within` of them."""

    def __init__(
        self,
        branch: Branch,
        exact: ExactObjective,
        resolution: Fraction,
        is_wanted: Callable[[Indices], bool],
        stop: Stop,
        *,
        least: Fraction,
        beaten: Fraction | None,
        within: Fraction,
        most: int,
    ) -> None:
        """Only qualities from `least` up count, and only those above `beaten`."""
        self.branch, self.work = branch, 0
        self.found: list[Indices] = []
        self.is_finished = False
        self.has_skipped = beaten is not None  # Whether it passed over some, since it had enough.
        self._cluster_of, self._is_wanted = branch.subproblem.cluster_of, is_wanted
        self._most, self._stop = most, stop
        step = exact.step(resolution) or Fraction(1)
        alone = exact.line(self._cluster_of).at(resolution)
        self._within, self._floor = within // step, math.ceil((least - alone) / step)
        if beaten is not None:
            self._floor = max(self._floor, (beaten - alone) // step + 1)
        self._gains = _cluster_gains(exact, resolution, step, self._cluster_of)
        pairs = branch.subproblem.pairs
        first, second = pairs.first[pairs.apart], pairs.second[pairs.apart]
        prohibitive = np.abs(self._gains).sum() + abs(self._floor) + 1
        self._gains[first, second] = self._gains[second, first] = -prohibitive

    def run(self, _workers: Workers) -> None:
        search = _DollSearch(self._gains.tolist(), self._stop)
        search.floor = self._floor
        kept: list[tuple[int, Labels]] = []
        for value, labels in search.partitions():
            if self._is_wanted(self._spread(labels)):
                search.floor = max(search.floor, value - self._within)
                heapq.heappush(kept, (value, labels))
                if len(kept) > self._most:
                    heapq.heappop(kept)
                if len(kept) == self._most:
                    search.floor, self.has_skipped = max(search.floor, kept[0][0] + 1), True
        self.found = [self._spread(labels) for _, labels in kept]
        self.work, self.is_finished = WORK_PER_STEP * search.n_steps, not self._stop.due()

    def _spread(self, labels: Labels) -> Indices:
        return np.array(labels, np.uint32)[self._cluster_of]
