"""Deciding pairs: by their reduced costs, and by splitting a subproblem in two."""

from typing import NamedTuple

import numpy as np

from modmax.exact.bounds.relaxation import Bound
from modmax.exact.bounds.subproblem import Subproblem
from modmax.model.labels import components
from modmax.runtime.arrays import Flags, Floats, sum_by

# Each fixing costs a certificate a whole dual solution, so it waits until it removes this share.
# The duals of a large relaxation make up most of a certificate, so they must remove more.
LEAST_SHRINKAGE, LEAST_SHRINKAGE_IF_LARGE = 0.1, 0.2
LARGE_ROWS = 100_000
# A pair is fixed only with this share of the gap to spare, so that its proof can be rounded.
FIXING_MARGIN = 0.02


class Decisions(NamedTuple):
    """Flags on a subproblem's pairs."""

    together: Flags
    apart: Flags
    split: Flags  # At most one, to be tried both ways.

    @staticmethod
    def forced(bound: Bound, cutoff: float) -> "Decisions":
        """Decide each pair that no partition worth `cutoff` can have the other way."""
        room = (1 + FIXING_MARGIN) * (bound.value - cutoff)
        return Decisions(
            bound.reduced > room, bound.reduced < -room, np.zeros_like(bound.reduced, bool)
        )

    def are_worthwhile(self, subproblem: Subproblem) -> bool:
        count, pairs = subproblem.n_clusters, subproblem.pairs
        least = count * (LEAST_SHRINKAGE_IF_LARGE if _is_large(subproblem) else LEAST_SHRINKAGE)
        if np.count_nonzero(self.together) < least:
            return False
        _, left = components(count, pairs.first, pairs.second, self.together)
        return count - left >= least

    def before_split(self, subproblem: Subproblem) -> "Decisions":
        """Return those to make along with a split, which by itself needs no duals."""
        if _is_large(subproblem) and not self.are_worthwhile(subproblem):
            return Decisions(*np.zeros((3, len(self.split)), bool))
        return self

    def with_split(self, subproblem: Subproblem, gains: Floats, among: Flags | None) -> "Decisions":
        """Add the best free pair to branch on, if there is one, from `among` if it has any."""
        free = ~(subproblem.pairs.apart | self.together | self.apart)
        if among is not None and (free & among).any():
            free &= among
        split = np.zeros_like(free)
        split[np.where(free, _scores(subproblem, gains), -1.0).argmax()] = free.any()
        return self._replace(split=split)

    def apply(self, subproblem: Subproblem) -> list[Subproblem | None]:
        """Return one branch, or two with a split. None is a branch that holds no partition."""
        fixed = subproblem.forbid(self.apart)
        branches = [fixed.unite(self.together | self.split)]
        if self.split.any():
            branches.append(fixed.forbid(self.split).unite(self.together))
        return branches


def _is_large(subproblem: Subproblem) -> bool:
    return len(subproblem.rows.multipliers) > LARGE_ROWS


def _scores(subproblem: Subproblem, gains: Floats) -> Floats:
    """Favour undecided pairs of clusters that gain much from few companions, not all settled.

    The powers were fitted to how far trial splits lowered the bound on both sides.
    """
    pairs, count = subproblem.pairs, subproblem.n_clusters
    first, second, y = pairs.first, pairs.second, pairs.y

    def by_cluster(amounts: Floats) -> Floats:
        sums = np.abs(sum_by(first, amounts, count) + sum_by(second, amounts, count))
        return np.asarray(sums / (sums.max() or 1.0))

    stake = by_cluster(y * gains) * np.sqrt(by_cluster(np.minimum(y, 1 - y) * np.abs(gains)))
    companions = 1 + sum_by(first, y, count) + sum_by(second, y, count)
    crowding = (np.maximum(companions[first], companions[second]) / companions.max()) ** 1.5
    # Keeping a pair apart moves the bound less than uniting it, unless its y is high.
    undecided = y * np.sqrt(1 - y)
    # When y is whole, deciding an edge still makes progress.
    return np.asarray(undecided * stake[first] * stake[second] / crowding + 1e-12 * pairs.is_edge)
