"""The whole graph's best partition, bound and proof, put together from those of its parts."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from modmax.certificate.limits import binds_parts
from modmax.certificate.records import pack
from modmax.certificate.spool import Packed, Spool
from modmax.exact.presolve.part import EdgeBound, Piece, pieces
from modmax.exact.presolve.reduction import Reduction
from modmax.exact.search.tree import Search
from modmax.exact.search.warm import WarmStarts
from modmax.exact.settings import Settings
from modmax.heuristics.memetic import Candidate
from modmax.model.labels import common_pieces, compact, named_after_members
from modmax.model.objective import value_of
from modmax.runtime.arrays import Indices


class _Entry(NamedTuple):
    piece: Piece
    value: float
    bound: float


class Decomposition:
    """`value` and `bound` are running sums, cheap enough to read after every task."""

    def __init__(self, reduction: Reduction, labels: Indices) -> None:
        objective = reduction.objective
        self.reduction, self._total = reduction, objective.total
        self._entries: dict[Search, _Entry] = {}
        # Values add up over the parts only if no community spans two.
        self._first_labels = labels
        if not (reduction.constraints and binds_parts(reduction.constraints)):
            self._first_labels, _ = common_pieces(objective, labels, reduction.part_of)
        n_additions = 2 * int(reduction.n_additions.sum())
        self._first_bound = EdgeBound.of(objective, reduction.volumes).rounded_up(n_additions)
        self.value, self.bound = value_of(objective, self._first_labels), self._first_bound

    def searches(self, step: float, settings: Settings, warm: WarmStarts) -> Iterator[Search]:
        """Start a search for each part that needs one, when it is asked for."""
        spool = Spool()
        for piece in pieces(self.reduction, step):
            part = piece.part
            best = Candidate.of(part.objective, compact(self._first_labels[piece.members]))
            first_value = best.value
            if not part.allows(best.labels):
                best = best._replace(value=part.floor)
            root = warm.root(self.reduction, piece, best.labels)
            search = Search(part, root, best, settings, spool)
            self._entries[search] = _Entry(piece, first_value, search.edge_bound.value)
            self.update(search)
            if not search.is_done:
                yield search
            if settings.stop.due():
                return

    def update(self, search: Search) -> None:
        old = self._entries[search]
        new = self._entries[search] = old._replace(value=search.best.value, bound=search.bound)
        self.value += new.value - old.value
        self.bound += new.bound - old.bound

    @property
    def is_done(self) -> bool:
        n_searches = np.count_nonzero(np.bincount(self.reduction.part_of) > 1)
        return len(self._entries) == n_searches and all(each.is_done for each in self._entries)

    def final_bound(self) -> float:
        """Return the bound without the running sum's rounding."""
        searches = self._entries.keys()
        if self.is_done:
            return self.value + sum(search.part.slack for search in searches)
        lowered = math.fsum(search.edge_bound.value - search.bound for search in searches)
        return self._first_bound - lowered

    def labels(self) -> Indices:
        """Return the best partition of the original nodes."""
        labels = named_after_members(self._first_labels)
        for search, entry in self._entries.items():
            members = entry.piece.members
            labels[members] = members[named_after_members(search.best.labels)]
        return labels[self.reduction.node_of]

    def warm_starts(self) -> WarmStarts:
        roots = [(entry.piece.members, search.warm_root) for search, entry in self._entries.items()]
        return WarmStarts(self.reduction, roots)

    def records(self) -> Iterator[Packed]:
        """Yield a certificate's records after the first."""
        for stage in self.reduction.passes:
            yield pack({}, stage._asdict())
        yield pack({}, {"parts": self.reduction.part_of})
        for search, entry in self._entries.items():
            threshold = search.threshold / self._total
            yield pack({"part": entry.piece.number, "threshold": threshold}, {})
            yield from search.records()
