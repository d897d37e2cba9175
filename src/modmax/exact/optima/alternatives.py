"""After a proof of the maximum: the optimal or nearly optimal partitions of each part."""

import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.exact.claim import tolerance_of
from modmax.exact.optima.enumeration import Enumeration, Wanted
from modmax.exact.presolve.part import Piece, pieces
from modmax.exact.presolve.reduction import Reduction, reduce
from modmax.exact.search.decomposition import Decomposition
from modmax.exact.search.schedule import run_searches
from modmax.exact.settings import Settings
from modmax.model.labels import coarsen, compact, named_after_members
from modmax.runtime.arrays import Indices, Integers


class Alternatives(NamedTuple):
    """The wanted partitions of some of the graph's nodes, from the best down."""

    nodes: Integers
    labels: list[Indices]
    losses: list[Fraction]  # In quality.


class Choices(NamedTuple):
    """What the search for alternatives found. It compares exactly, so it may improve a proof."""

    parts: list[Alternatives]  # Those that had more than one partition to compare.
    budget: Fraction  # A choice for each part is certainly wanted if all lose at most this.
    is_whole: bool = False  # Whether no other partition is wanted.
    excess: float | None = None  # As in `Answer`, for the first choice of each part.


def with_first_choices(labels: Indices, parts: list[Alternatives]) -> Indices:
    labels = named_after_members(labels)
    for part in parts:
        labels[part.nodes] = part.nodes[named_after_members(part.labels[0])]
    return labels


def find_alternatives(
    solved: Decomposition, first: Indices, within: Fraction, most: int, settings: Settings
) -> Choices:
    """Find up to about `most` for each part that has a choice, from the partition `first` on."""
    instance, reduction, excesses = solved.instance, solved.reduction, solved.excesses()
    assert excesses is not None, "the search must have ended"
    all_excess, loss = math.fsum(excesses.values()), float(within) * instance.objective.divisor
    if within or reduction.breaks_ties:
        loss = math.nextafter(loss, math.inf) if within else 0.0
        reduction = reduce(instance, settings.stop, merge=settings.strategy.merge, loss=loss)
        numbers = np.flatnonzero(np.bincount(reduction.part_of) > 1).tolist()
        excesses = dict.fromkeys(numbers, all_excess)  # These parts are not those that were solved.
    best = coarsen(first, reduction.node_of, reduction.objective.n_nodes)
    warm, started = solved.warm_starts(), []

    def enumerations() -> Iterator[Enumeration]:
        for piece in pieces(instance, reduction):
            labels = compact(best[piece.members])
            root = warm.root(reduction, piece, labels)
            doubt = Fraction(tolerance_of(instance, excesses[piece.number]))
            wanted = Wanted(instance.resolution, within, loss, doubt, most)
            started.append((piece, Enumeration(piece, root, labels, wanted, settings)))
            if not started[-1][1].is_done:
                yield started[-1][1]

    deque(run_searches(enumerations(), settings), maxlen=0)
    is_whole = len(started) == len(excesses) and all(found.is_whole for _, found in started)
    excesses |= {piece.number: 0.0 for piece, found in started if found.is_exhausted}
    excess = min(math.fsum(excesses.values()), all_excess)
    # A part whose maximum is in doubt may have a better partition, which would push others out.
    doubt = Fraction(tolerance_of(instance, excess))
    budget = within - doubt if doubt <= within else within
    parts = []
    for piece, found in started:
        if len(found.partitions) > 1:
            is_sure = doubt <= within or not excesses[piece.number]
            ranked = found.ranked(budget)[: None if is_sure else 1]
            parts.append(_in_graph(piece, reduction, ranked))
    return Choices(parts, budget, is_whole, excess)


def _in_graph(
    piece: Piece, reduction: Reduction, ranked: list[tuple[Fraction, Indices]]
) -> Alternatives:
    nodes = np.flatnonzero(reduction.part_of[reduction.node_of] == piece.number)
    local = np.searchsorted(piece.members, reduction.node_of[nodes])
    return Alternatives(nodes, [each[local] for _, each in ranked], [loss for loss, _ in ranked])
