"""Shrinking a subproblem with its reduced costs, and splitting it in two."""

import numpy as np

from modmax.core.arrays import Floats, sum_by
from modmax.exact.relaxation import Bound
from modmax.exact.subproblem import Subproblem

# Keeping a pair apart moves the bound less than uniting it, so pairs near 1 split more evenly.
MOST_UNDECIDED_Y = 0.8


def fix(subproblem: Subproblem, bound: Bound, cutoff: float) -> Subproblem | None:
    """Decide each pair that no partition worth `cutoff` can have the other way.

    Return None if those decisions contradict each other.
    """
    room = bound.value - cutoff
    return subproblem.forbid(bound.reduced < -room).unite(bound.reduced > room)


def branch(subproblem: Subproblem, bound: Bound, cutoff: float, gains: Floats) -> list[Subproblem]:
    """Fix pairs as `fix` does, and split on a free one: together, or apart."""
    room = bound.value - cutoff
    free = ~subproblem.pairs.apart & (np.abs(bound.reduced) <= room)
    children = [fix(subproblem, bound, cutoff)]
    if free.any():
        pair = np.where(free, _scores(subproblem, gains), -1.0).argmax()
        children = []
        for decision in (np.inf, -np.inf):
            reduced = bound.reduced.copy()
            reduced[pair] = decision
            children.append(fix(subproblem, bound._replace(reduced=reduced), cutoff))
    return [child for child in children if child is not None]


def _scores(subproblem: Subproblem, gains: Floats) -> Floats:
    """Favour undecided pairs whose clusters have much value at stake in undecided pairs."""
    first, second, _, _, y = subproblem.pairs
    at_stake = np.minimum(y, 1 - y) * np.abs(gains)
    count = subproblem.n_clusters
    stake = sum_by(first, at_stake, count) + sum_by(second, at_stake, count)
    stake /= stake.max() or 1.0
    undecided = np.minimum(y / MOST_UNDECIDED_Y, (1 - y) / (1 - MOST_UNDECIDED_Y))
    # When y is whole, deciding an edge still makes progress.
    return np.asarray(undecided * stake[first] * stake[second] + 1e-12 * (gains > 0))
