"""Which stages the solver uses, and when it moves from one tier to the next."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modmax.exact.bounds.relaxation import HUGE_SIZE, LARGE_SIZE, Tier
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.memory import Memory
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
LEAST_BLOCK_VOLUME = 0.5
# With fewer communities than this, going by their volumes, the block does far more than stars.
FEW_COMMUNITIES, WIDE_GAP = 6, 100
# About what one branch takes off the bound. Rounds go on while they gain a share of that.
BRANCH_GAIN = 0.3
ROOT_SHARE, CHILD_SHARE = 0.05, 0.3
CREEP = 1e-4  # A round that closes no more of the gap has stalled, however small the weights are.
# In a large graph the gap comes from many places, and a branch mends only one of them.
LARGE_ROOT_SHARE, LARGE_CHILD_SHARE = 0.015, 0.15
# A huge root is split only as a last resort, and its bound may rise for some rounds on the way.
HUGE_ROOT_SHARE, HUGE_ROOT_WINDOW = 0.01, 10


def _rate(bounds: Sequence[float], window: int) -> float:
    """Return what each of the latest rounds took off the bound, on average."""
    return (min(bounds[:-window]) - min(bounds)) / window


class Shape(NamedTuple):
    """What the choice of a tier needs to know about a subproblem."""

    n_clusters: int
    block_size: int  # 0 if a block would hold too little of the volume.
    has_few_communities: bool  # Asked only of a subproblem that is larger than its block.

    @staticmethod
    def of(part: Part, subproblem: Subproblem, memory: Memory) -> "Shape":
        count, size = subproblem.n_clusters, memory.max_block_size
        if count <= size:
            return Shape(count, count, has_few_communities=False)
        volumes, regions = np.sort(subproblem.volumes), subproblem.regions
        if regions is None or volumes[-size:].sum() < LEAST_BLOCK_VOLUME * volumes.sum():
            return Shape(count, 0, has_few_communities=False)
        shares = np.bincount(regions, part.volumes) / part.volumes.sum()
        return Shape(count, size, FEW_COMMUNITIES * float(shares @ shares) > 1)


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
        self, tier: Tier, bounds: Sequence[float], gap: float, shape: Shape, *, at_root: bool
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
        rate = _rate(bounds, window)
        needs_block = shape.has_few_communities and gap > WIDE_GAP
        if needs_block and tier < self.last_tier and rate < _STEP_UP[Tier.TRIANGLES][1] * gap:
            return self.last_tier
        if tier < self.last_tier and (tier < Tier.HUBS or shape.block_size):
            least_gap, share = _STEP_UP[tier]
            if tier == Tier.HUBS:
                least_gap *= max(1.0, shape.n_clusters / CHEAP_BLOCK_SIZE) ** 2
            if gap > least_gap:
                if rate < share * gap:
                    return Tier(tier + 1)
                if tier == Tier.TRIANGLES:
                    return tier
        share = ROOT_SHARE if at_root else CHILD_SHARE
        if shape.n_clusters > LARGE_SIZE:
            share = LARGE_ROOT_SHARE if at_root else LARGE_CHILD_SHARE
        if at_root and shape.n_clusters > HUGE_SIZE:
            if len(bounds) <= HUGE_ROOT_WINDOW:
                return tier
            share, rate = HUGE_ROOT_SHARE, _rate(bounds, HUGE_ROOT_WINDOW)
        return None if rate <= max(share * min(gap, BRANCH_GAIN), CREEP * gap) else tier
