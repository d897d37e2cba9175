"""The whole graph's best partition and bound, put together from those of its parts."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from modmax.core.arrays import Indices
from modmax.core.labels import common_pieces, compact, named_after_members
from modmax.core.objective import Objective, restrict, value_of
from modmax.core.stop import Stop
from modmax.exact.layers import Layers
from modmax.exact.part import EdgeBound, Part
from modmax.exact.reduction import Reduction
from modmax.exact.search import Search
from modmax.heuristics.memetic import Candidate


class _Entry(NamedTuple):
    members: Indices
    first_bound: float  # The part's share of the graph's `EdgeBound`.
    value: float
    bound: float


class Ledger:
    """`modularity` and `bound` are running sums, cheap enough to read after every task."""

    def __init__(self, original: Objective, reduction: Reduction, labels: Indices) -> None:
        objective, node_of, part_of = self._reduction = reduction
        self._total = objective.total
        self._entries: dict[Search, _Entry] = {}
        self._sizes = np.bincount(part_of)
        self._n_additions = np.bincount(part_of[node_of], np.diff(original.indptr) + 8)
        # Values add up over the parts only if no community spans two.
        self._first_labels, _ = common_pieces(objective, labels, part_of)
        self._first_bound = EdgeBound.of(objective).rounded_up(2 * int(self._n_additions.sum()))
        self.modularity = value_of(objective, self._first_labels) / self._total
        self.bound = self._first_bound / self._total

    def searches(self, step: float, seed: int, layers: Layers, stop: Stop) -> Iterator[Search]:
        """Start a search for each part that needs one, when it is asked for."""
        objective, _, part_of = self._reduction
        by_part = np.argsort(part_of, kind="stable").astype(np.uint32)
        ends = np.cumsum(self._sizes)
        for number in np.flatnonzero(self._sizes > 1):
            members = by_part[ends[number] - self._sizes[number] : ends[number]]
            part = Part.of(restrict(objective, members), int(self._n_additions[number]), step)
            best = Candidate.of(part.objective, compact(self._first_labels[members]))
            first = EdgeBound.of(part.objective)
            search = Search(part, best, first.rounded_up(part.n_additions), seed, layers, stop)
            self._entries[search] = _Entry(members, first.value, best.value, first.value)
            self.update(search)
            if not search.is_proven:
                yield search
            if stop.due():
                return

    def update(self, search: Search) -> None:
        old = self._entries[search]
        new = self._entries[search] = old._replace(value=search.best.value, bound=search.bound)
        self.modularity += (new.value - old.value) / self._total
        self.bound += (new.bound - old.bound) / self._total

    def final_bound(self) -> float:
        """Return the bound without the running sum's rounding."""
        searches, entries = self._entries.keys(), self._entries.values()
        all_started = len(searches) == np.count_nonzero(self._sizes > 1)
        if all_started and all(search.is_proven for search in searches):
            return self.modularity + sum(search.part.slack for search in searches) / self._total
        lowered = math.fsum(entry.first_bound - entry.bound for entry in entries)
        return (self._first_bound - lowered) / self._total

    def labels(self) -> Indices:
        """Return the best partition of the original nodes."""
        labels = named_after_members(self._first_labels)
        for search, entry in self._entries.items():
            labels[entry.members] = entry.members[named_after_members(search.best.labels)]
        return labels[self._reduction.node_of]
