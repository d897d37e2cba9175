"""One round of work on a subproblem's relaxation, and the bound that its duals prove."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from modmax.exact.bounds import semidefinite
from modmax.exact.bounds.lanes import Draft, add_by_pair, charges, divide, joined, loads_in
from modmax.exact.bounds.limit_rows import NO_WEIGHTED_ROWS
from modmax.exact.bounds.pairs import all_pairs, store_pairs
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.bounds.sweeps import SWEEPS_PER_STEP, Ascent
from modmax.exact.presolve.part import Part
from modmax.runtime.arrays import EPSILON, Floats, Indices, identity
from modmax.runtime.stop import Stop
from modmax.runtime.workers import ALONE, Workers

TERMS_PER_CALL = 10_000_000
# A round costs about this much anyway, so a small relaxation takes more steps.
LEAST_TERMS_PER_ROUND = 40_000
# A gap of this few mean weights that outlasts some merges needs the linear program solved closely.
FINE_GAP, LEAST_TERMS_PER_FINE_ROUND = 0.1, 500_000
# A pair moves as if its gain were larger by this many mean weights. Where most pairs gain exactly
# nothing, so little would let them swing so freely that no row stays in use.
INERTIA, MULTICUT_INERTIA = 0.01, 0.5
LARGE_SIZE = 500  # With more clusters than this, a gap comes from many places at once.
CLOSING_GAP = 0.003  # In mean weights for each cluster.
# Once the gap of a still larger relaxation is that narrow, it needs more and longer steps.
HUGE_SIZE, CLOSING_STEPS, CLOSING_INERTIA = 1200, 25, 0.25
ANY_COUNT = 2**30
MOST_DUALS = 20.0  # Times the part's magnitude.
LIMIT_BITS = 46  # The multipliers of limit rows are whole in these, as shares of the total.
EXCLUSION_REWARD = 0.003  # Times the lightest edge.


class Tier(IntEnum):
    """How strong a relaxation is. Each tier adds to those before it, and costs more."""

    CYCLES = 0  # Only for a sparse multicut. From the next tier on, triangles take their place.
    TRIANGLES = 1
    STARS = 2
    HUBS = 3
    SEMIDEFINITE = 4


class Bound(NamedTuple):
    """No partition of the subproblem is worth more than `value`.

    One that parts a pair of positive reduced cost, or joins a pair of negative reduced cost, is
    worth less than that by at least the cost's size. Both hold in spite of rounding.
    """

    value: float
    reduced: Floats


class Relaxation:
    """A subproblem with its rows written over stored pairs. `work` is in about nanoseconds."""

    def __init__(self, part: Part, subproblem: Subproblem, workers: Workers | None = None) -> None:
        """With `workers`, even with one, a large relaxation is cut into lanes."""
        count, regions = subproblem.n_clusters, subproblem.regions
        most_count = ANY_COUNT if part.limits is None else part.limits.most_count
        self.part, self._workers = part, workers or ALONE
        regions = None if workers is None or regions is None else subproblem.by_cluster(regions)
        drafts = self._workers.map(
            lambda chosen: Draft.of(subproblem.rows, chosen, count, most_count),
            divide(subproblem.rows, regions),
        )
        first, second = [each.first for each in drafts], [each.second for each in drafts]
        members = None if subproblem.block is None else subproblem.block.members
        if part.limits is not None:  # These charge every pair, and a block those of its members.
            members = identity(count)
        if members is not None:
            lows, highs = (members[each] for each in all_pairs(len(members)))
            first, second = [*first, lows], [*second, highs]
        pairs, places = store_pairs(count, subproblem.pairs, first, second)
        pairs.y[pairs.apart] = 0.0
        rows, self.lanes = joined(drafts, places)
        self.n_terms = sum(len(lane.slots) for lane in self.lanes)
        self.subproblem = subproblem._replace(pairs=pairs, rows=rows)
        self.gains = subproblem.charges.gains(pairs.first, pairs.second, pairs.weights)
        np.maximum(self.gains, part.least_gain, out=self.gains)
        self._offset = 0.0
        self.work = 100_000 + 15 * self.n_terms + 30 * len(pairs.y)
        self._weighted = NO_WEIGHTED_ROWS
        if part.limits is not None:
            limit_rows, cluster_of = subproblem.limit_rows.in_use(), subproblem.cluster_of
            self.subproblem = self.subproblem._replace(limit_rows=limit_rows)
            place = self.subproblem.as_matrix(np.arange(len(pairs.y)), -1)
            self._weighted = limit_rows.over(place[np.ix_(cluster_of, cluster_of)])
            self.work += 1_000_000 + 80 * len(self._weighted.pairs)

    @property
    def limits(self) -> Floats:
        """Each row's right-hand side."""
        return np.concatenate([lane.limits for lane in self.lanes])

    def is_empty(self) -> bool:
        """Say whether the limits plainly leave the subproblem no partition."""
        limits, n_apart = self.part.limits, int(np.count_nonzero(self.subproblem.pairs.apart))
        return limits is not None and limits.rule_out(self.subproblem.cluster_of, n_apart)

    def is_closing_in(self, gap: float) -> bool:
        """Say whether it is large, with little gap left for its size."""
        count = self.subproblem.n_clusters
        return count > LARGE_SIZE and gap < CLOSING_GAP * count * self.part.unit

    def _reduced_costs(self) -> tuple[Floats, float]:
        """Return each pair's gain less what rows charge it, and the sizes of the lanes' terms."""
        reduced, sizes = self.gains.copy(), 0.0
        for lane, (charged, size) in zip(
            self.lanes, self._workers.map(charges, self.lanes), strict=True
        ):
            add_by_pair(lane, charged, -1.0, reduced)
            sizes += size
        if len(self._weighted.limits):
            reduced -= self._weighted.charges(len(reduced))
        return reduced, sizes

    def exclude(self, labels: Indices, least_reward: float) -> None:
        """Bound only the other connected partitions, given a connected one of this subproblem.

        Each other one differs from it on a free edge, so a reward for every such difference,
        less one reward, lowers the value of the given one alone.
        """
        pairs = self.subproblem.pairs
        free_edges = pairs.is_edge & ~pairs.apart
        lightest = pairs.weights[free_edges & (pairs.weights > 0)].min(initial=self.part.unit)
        reward = max(EXCLUSION_REWARD * lightest, least_reward)
        together = self.subproblem.together_in(labels) & free_edges
        self.gains += reward * (free_edges - 2.0 * together)
        self._offset = reward * (np.count_nonzero(together) - 1)

    def improve(self, tier: Tier, stop: Stop, gap: float = math.inf) -> None:
        """Move y and the duals towards the optimum of the present rows. `gap` is left to close."""
        subproblem = self.subproblem
        reduced, _ = self._reduced_costs()
        gap = max(gap, 1e-6 * self.part.unit)
        steps = self._steps(tier, gap)
        if subproblem.block is None:
            self._ascend(reduced, steps, tier, stop, gap)
        else:
            block = semidefinite.improve_block(
                subproblem, subproblem.block, self._ascent, reduced, steps, self.part, stop
            )
            self.subproblem = subproblem._replace(block=block)
            each = 3 * self.n_terms + 60 * len(block.members) ** 2
            self.work += semidefinite.ITERATIONS * each
        if self.part.limits is not None:
            self._fit_duals()

    def _ascent(self, z: Floats, steps: Floats) -> Ascent:
        return Ascent(self.lanes, self._weighted, z, steps, self._workers)

    def _fit_duals(self) -> None:
        """Keep the duals to what a certificate holds. With no partition left, they run away."""
        rows, block, weighted = self.subproblem.rows, self.subproblem.block, self._weighted
        largest = np.zeros(len(weighted.limits))
        of_term = np.repeat(np.arange(len(largest)), np.diff(weighted.starts))
        np.maximum.at(largest, of_term, np.abs(weighted.coefficients))
        most = MOST_DUALS * max(self.part.magnitude, self.part.objective.total)
        for multipliers, sizes in ((rows.multipliers, 1.0), (weighted.multipliers, largest + 1)):
            multipliers *= most / max(float((multipliers * sizes).sum()), most)
        if block is not None:
            block.factor[:] *= math.sqrt(most / max((block.factor**2).sum(axis=1).max(), most))
        unit = self.part.objective.total / 2**LIMIT_BITS
        weighted.multipliers[:] = np.rint(weighted.multipliers / unit) * unit

    def _steps(self, tier: Tier, gap: float) -> Floats:
        """A pair with a small gain takes a long step, so that all pairs move at a like speed.

        What is far larger than the gap is settled but for small differences, so it counts less.
        """
        has_idle_pairs = self.part.is_sparse_multicut and tier > Tier.CYCLES
        inertia = MULTICUT_INERTIA if has_idle_pairs else INERTIA
        drag: Floats | float = inertia * min(self.part.unit, 3 * gap)
        if len(self.lanes) > 2:  # Many lanes take longer to agree on a pair that rows lean on.
            loads = np.zeros(len(self.gains))
            for lane, own in zip(self.lanes, self._workers.map(loads_in, self.lanes), strict=True):
                add_by_pair(lane, own, 1.0, loads)
            drag += np.minimum(loads, gap)
            if tier >= Tier.HUBS and self.is_closing_in(gap):
                drag *= CLOSING_INERTIA
        sizes = np.minimum(np.abs(self.gains), gap) + drag
        return np.asarray(2.0 * ~self.subproblem.pairs.apart / sizes)

    def _ascend(self, reduced: Floats, steps: Floats, tier: Tier, stop: Stop, gap: float) -> None:
        subproblem, unit = self.subproblem, self.part.unit
        pairs, n_terms = subproblem.pairs, self.n_terms + len(self._weighted.pairs)
        ascent = self._ascent(pairs.y + steps * reduced, steps)
        left = 6 if tier == Tier.TRIANGLES else 10
        if tier == Tier.HUBS and subproblem.n_clusters > HUGE_SIZE and self.is_closing_in(gap):
            left = CLOSING_STEPS
        is_fine = gap < FINE_GAP * unit and subproblem.n_clusters < len(subproblem.cluster_of)
        least_terms = LEAST_TERMS_PER_FINE_ROUND if is_fine else LEAST_TERMS_PER_ROUND
        left = max(left, min(least_terms // (1 + n_terms), 100))
        self.work += left * SWEEPS_PER_STEP * n_terms
        while left and not stop.due():
            count = min(left, 1 + TERMS_PER_CALL // (1 + n_terms + len(steps)))
            ascent.step(pairs.y, count)
            left -= count

    def bound(self) -> Bound:
        """Compute a bound from the duals alone. It is valid however rough they are."""
        subproblem = self.subproblem
        pairs, rows, block = subproblem.pairs, subproblem.rows, subproblem.block
        multipliers = np.maximum(rows.multipliers, 0.0)
        reduced, charged = self._reduced_costs()
        trace = block_size = block_rounding = 0.0
        if block is not None:
            whole, bits = block.whole_factor(self.part.objective.total)
            factor = whole * 2.0**-bits
            dual = factor @ factor.T * self.part.objective.total
            held, first, second = block.among(pairs, subproblem.n_clusters)
            reduced[held] += 2 * dual[first, second]
            trace, block_size = float(dual.trace()), float(np.abs(dual).sum())
            # The sizes of all the products in `dual` add up to at most n times its trace.
            block_rounding = (len(dual) + 4) * len(dual) * trace
            if self.part.shift:
                trace -= self.part.shift * float(dual.sum())
                block_rounding *= 4
        reduced[pairs.apart] = 0.0
        alone = subproblem.inside + self._offset
        added = (multipliers * self.limits).sum() + trace + np.maximum(reduced, 0.0).sum()
        added += (self._weighted.multipliers * self._weighted.limits).sum()
        rounding = self._rounding(charged, reduced, block_size) + EPSILON * block_rounding
        reduced *= 1 - EPSILON * self.part.n_additions  # A charge can be larger than all sizes.
        return Bound(float(alone + added + rounding), reduced)

    def _rounding(self, charged: float, reduced: Floats, block_size: float) -> float:
        """A sum of k terms is off by less than k * EPSILON / 2 times the sum of their sizes.

        A null model's charge counts only as far as the other terms of its pair make up for it.
        """
        part, n_rows = self.part, len(self.subproblem.rows.multipliers)
        sizes = part.magnitude + charged + block_size + np.maximum(reduced, 0.0).sum()
        sizes += abs(self.subproblem.inside) + abs(self._offset)
        if len((weighted := self._weighted).limits):
            unsigned = weighted._replace(coefficients=np.abs(weighted.coefficients))
            sizes += unsigned.charges(len(reduced)).sum()
            sizes += weighted.multipliers @ np.abs(weighted.limits)
        # NumPy adds up an array pairwise, in blocks.
        n_additions = (
            part.n_additions
            + len(weighted.limits)
            + 25
            + len(self.lanes)
            + (n_rows + len(self.gains)) // 8192
        )
        rows_on_one_pair = n_rows
        if EPSILON * rows_on_one_pair * sizes > 0.1 * part.reach:  # Then it pays to count them.
            rows_on_one_pair = sum(
                int(np.bincount(each.slots).max(initial=0)) for each in self.lanes
            )
        # A certificate keeps 60 bits of the largest multiplier.
        coefficients = sum(int(np.abs(each.coefficients).sum()) for each in self.lanes)
        written = coefficients * self.subproblem.rows.multipliers.max(initial=0) / 2**60
        return float(EPSILON * (n_additions + rows_on_one_pair) * sizes + written)
