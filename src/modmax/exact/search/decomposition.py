"""The whole graph's best partition, bound and proof, put together from those of its parts."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from modmax.certificate.limits import binds_parts
from modmax.certificate.records import pack
from modmax.certificate.spool import Packed, Spool
from modmax.exact.presolve.charges import Charges
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.part import Piece, pieces
from modmax.exact.presolve.reduction import Reduction
from modmax.exact.search.standing import Standing
from modmax.exact.search.tree import Search
from modmax.exact.search.warm import WarmStarts
from modmax.exact.settings import Settings
from modmax.heuristics.memetic import Candidate
from modmax.model.labels import common_pieces, compact, named_after_members
from modmax.model.objective import edge_sources, value_of
from modmax.runtime.arrays import EPSILON, Indices


class _Entry(NamedTuple):
    piece: Piece
    value: float
    bound: float


def _edge_bound(instance: Instance, reduction: Reduction) -> float:
    """Return the value if every gainful edge, and no other pair, could be inside a community.

    Its allowance for rounding also covers the parts' changes to it, and turning it into a quality.
    """
    objective, charges = reduction.objective, Charges.of(reduction.objective)
    gains = charges.gains(edge_sources(objective), objective.indices, objective.weights)
    charge, original = charges.when_apart(), instance.objective
    bound = float(objective.loops.sum() + np.maximum(gains, 0.0).sum() / 2) - charge
    sizes = charge + 2 * float(reduction.volumes.sum()) + objective.resolution * objective.rebate
    n_additions = instance.n_additions + len(original.indices) + 2 * original.n_nodes
    return bound + 2 * EPSILON * n_additions * sizes


class Decomposition:
    """`value` and `bound` are running sums, cheap enough to read after every task."""

    def __init__(self, instance: Instance, reduction: Reduction, labels: Indices) -> None:
        objective = reduction.objective
        self.instance, self.reduction = instance, reduction
        self._entries: dict[Standing, _Entry] = {}
        self._spool = Spool()
        # Values add up over the parts only if no community spans two.
        self._first_labels = labels
        if not (reduction.constraints and binds_parts(reduction.constraints)):
            self._first_labels, _ = common_pieces(objective, labels, reduction.part_of)
        self.value = value_of(objective, self._first_labels)
        self.bound = _edge_bound(instance, reduction)
        self.n_parts = int(np.count_nonzero(np.bincount(reduction.part_of) > 1))

    def searches(self, settings: Settings, warm: WarmStarts) -> Iterator[Search]:
        """Yield the unfinished searches, and then begin each further one when it is asked for."""
        begun = {piece.number: search for piece, search in self.trees()}
        yield from (search for search in begun.values() if not search.is_done)
        for piece in pieces(self.instance, self.reduction) if len(begun) < self.n_parts else ():
            if piece.number not in begun:
                search = self.begin(piece, settings, warm)
                if not search.is_done:
                    yield search
            if settings.stop.due():
                return

    def begin(self, piece: Piece, settings: Settings, warm: WarmStarts) -> Search:
        best = self.first_of(piece)
        root = warm.root(self.reduction, piece, best.labels)
        search = Search(piece.part, root, best, settings, self._spool)
        self.add(piece, search)
        return search

    def first_of(self, piece: Piece) -> Candidate:
        """Return a part's share of the first partition, which may break the constraints."""
        first = piece.part.scored(compact(self._first_labels[piece.members]))
        return first if piece.part.allows(first.labels) else first._replace(value=piece.part.floor)

    def add(self, piece: Piece, search: Standing) -> None:
        """Count in a search that starts from `first_of` its piece."""
        self._entries[search] = _Entry(piece, search.best.value, piece.part.edge_bound)
        self.update(search)

    def update(self, search: Standing) -> None:
        old, in_whole = self._entries[search], search.part.in_whole
        new = self._entries[search] = old._replace(value=search.best.value, bound=search.bound)
        self.value += in_whole(new.value - old.value)
        if change := in_whole(new.bound - old.bound):
            self.bound = math.nextafter(self.bound + change + EPSILON * abs(change), math.inf)

    @property
    def is_done(self) -> bool:
        return len(self._entries) == self.n_parts and all(each.is_done for each in self._entries)

    def excesses(self) -> dict[int, float] | None:
        """Return for each part's number how far `labels` can be below its maximum.

        Return None if a part could yet be proven more closely, on its own scale.
        """
        is_proven = len(self._entries) == self.n_parts and all(
            each.has_ended or each.excess < each.part.precision.tolerance for each in self._entries
        )
        if not is_proven:
            return None
        return {
            entry.piece.number: search.part.in_whole(search.excess)
            for search, entry in self._entries.items()
        }

    def trees(self) -> list[tuple[Piece, Search]]:
        entries = self._entries.items()
        return [(entry.piece, search) for search, entry in entries if isinstance(search, Search)]

    def labels(self) -> Indices:
        """Return the best partition of the original nodes."""
        labels = named_after_members(self._first_labels)
        for search, entry in self._entries.items():
            members = entry.piece.members
            labels[members] = members[named_after_members(search.best.labels)]
        return labels[self.reduction.node_of]

    def warm_starts(self) -> WarmStarts:
        roots = [(piece, search.warm_root) for piece, search in self.trees()]
        return WarmStarts(self.reduction, roots)

    def records(self) -> Iterator[Packed]:
        """Yield a certificate's records after the first."""
        for stage in self.reduction.passes:
            yield pack({"record": "reduction"}, stage._asdict())
        yield pack({"record": "parts"}, {"parts": self.reduction.part_of})
        for piece, search in self.trees():
            yield from search.records(piece.number)
