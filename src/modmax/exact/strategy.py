"""Which stages the solver uses, and when it moves from one tier to the next."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from modmax.exact.bounds.relaxation import Tier
from modmax.exact.presolve.part import Part

# Gaps are in mean edge weights. A tier is left for the next when the gap is at least this wide
# and a round closes less than this share of it.
_STEP_UP = {
    Tier.CYCLES: (0.0, 0.01),
    Tier.TRIANGLES: (0.0, 0.15),
    Tier.STARS: (0.3, 0.03),
    Tier.HUBS: (1.0, 0.015),
}
# A block's cost grows so fast that, above this many clusters, it takes a wider gap to justify it.
CHEAP_BLOCK_SIZE = 700
# About what one branch takes off the bound. Rounds go on while they gain a share of that.
BRANCH_GAIN = 0.3
ROOT_SHARE, CHILD_SHARE = 0.05, 0.3
CREEP = 1e-4  # A round that closes no more of the gap has stalled, however small the weights are.
# In a large graph the gap comes from many places, and a branch mends only one of them.
LARGE_SIZE, LARGE_ROOT_SHARE, LARGE_CHILD_SHARE = 500, 0.015, 0.15


class Strategy(NamedTuple):
    """The defaults use every stage. Tests change them to exercise each one alone."""

    merge: bool = True
    heuristics: bool = True
    first_tier: Tier = Tier.CYCLES
    last_tier: Tier = Tier.SEMIDEFINITE
    max_rounds: float = math.inf  # At one tier of one branch, before it branches.

    def root_tier(self, part: Part) -> Tier:
        """Return the first tier that is of use on a part."""
        if part.is_sparse_multicut:
            return self.first_tier
        return max(self.first_tier, min(Tier.TRIANGLES, self.last_tier))

    def next_tier(
        self,
        tier: Tier,
        bounds: Sequence[float],
        gap: float,
        n_clusters: int,
        *,
        block_fits: bool,
        at_root: bool,
    ) -> Tier | None:
        """Return the tier of the next round, or None to branch.

        `bounds` are those of the rounds at this tier. They and `gap` are in mean edge weights.
        """
        if len(bounds) >= self.max_rounds:
            return None
        window = 1 if tier == Tier.TRIANGLES else 4 if at_root else 2
        if len(bounds) > 2 and max(bounds[-3:]) - min(bounds[-3:]) < 1e-3 * gap:
            window = 1  # It has converged, so there is no trend to wait for.
        if len(bounds) <= window:
            return tier
        rate = (min(bounds[:-window]) - min(bounds)) / window
        if tier < self.last_tier and (tier < Tier.HUBS or block_fits):
            least_gap, share = _STEP_UP[tier]
            if tier == Tier.HUBS:
                least_gap *= max(1.0, n_clusters / CHEAP_BLOCK_SIZE) ** 2
            if gap > least_gap:
                if rate < share * gap:
                    return Tier(tier + 1)
                if tier == Tier.TRIANGLES:
                    return tier
        share = ROOT_SHARE if at_root else CHILD_SHARE
        if n_clusters > LARGE_SIZE:
            share = LARGE_ROOT_SHARE if at_root else LARGE_CHILD_SHARE
        return None if rate <= max(share * min(gap, BRANCH_GAIN), CREEP * gap) else tier
