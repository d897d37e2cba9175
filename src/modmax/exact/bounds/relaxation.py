"""One round of work on a subproblem's relaxation, and the bound that its duals prove."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from modmax.exact.bounds import semidefinite, stars
from modmax.exact.bounds.cycles import MAX_INSPECTED, violated_cycles
from modmax.exact.bounds.heavy_stars import violated_heavy_stars
from modmax.exact.bounds.limit_rows import NO_WEIGHTED_ROWS, violated_limits, violated_spreads
from modmax.exact.bounds.rows import Rows, RowTerms, expand, tidy
from modmax.exact.bounds.subproblem import Subproblem, store_pairs
from modmax.exact.bounds.sweeps import SWEEPS_PER_STEP, Ascent, proximal_steps, reduced_costs
from modmax.exact.bounds.triangles import violated_triangles
from modmax.exact.presolve.part import Part
from modmax.model.grouping import both_ways
from modmax.runtime.arrays import EPSILON, Floats, Indices
from modmax.runtime.randomness import RandomState
from modmax.runtime.stop import Stop
from modmax.runtime.workers import Workers

TERMS_PER_CALL = 10_000_000
# A round costs about this much anyway, so a small relaxation takes more steps.
LEAST_TERMS_PER_ROUND = 40_000
# The search for stars in a larger relaxation is cut up, so that idle threads can share it.
LEAST_TERMS_FOR_LANES, LANES = 30_000, 4
# A pair moves as if its gain were larger by this many mean weights. Where most pairs gain exactly
# nothing, so little would let them swing so freely that no row stays in use.
INERTIA, MULTICUT_INERTIA = 0.01, 0.5
ANY_COUNT = 2**30
MOST_DUALS = 20.0  # Times the part's magnitude.
LIMIT_BITS = 46  # The multipliers of limit rows are whole in these, as shares of the total.
SUPPORT_Y = 1e-3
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

    def __init__(self, part: Part, subproblem: Subproblem) -> None:
        count, known = subproblem.n_clusters, subproblem.pairs
        most_count = ANY_COUNT if part.limits is None else part.limits.most_count
        rows = tidy(subproblem.rows, most_count)
        starts, splits, limits, first, second = expand(rows, most_count)
        if subproblem.block is not None or part.limits is not None:  # These charge every pair.
            lows, highs = np.triu_indices(count, 1)
            first = np.concatenate([first, lows.astype(np.uint32)])
            second = np.concatenate([second, highs.astype(np.uint32)])
        keep = known.is_edge | known.apart | (known.y > 0)
        pairs, places = store_pairs(count, known, keep, first, second)
        pairs.y[pairs.apart] = 0.0
        n_triangles = int(np.count_nonzero((starts[1:] - starts[:-1] == 3) & (rows.hubs > 0)))

        self.part = part
        self.subproblem = subproblem._replace(pairs=pairs, rows=rows)
        self.terms = RowTerms(starts, splits, limits, places[: starts[-1]], n_triangles)
        self.gains = subproblem.charges.gains(pairs.first, pairs.second, pairs.weights)
        np.maximum(self.gains, part.least_gain, out=self.gains)
        self._offset = 0.0
        self.work = 100_000 + 15 * len(places) + 20 * len(keep)
        self._weighted = NO_WEIGHTED_ROWS
        if part.limits is not None:
            limit_rows, cluster_of = subproblem.limit_rows.in_use(), subproblem.cluster_of
            self.subproblem = self.subproblem._replace(limit_rows=limit_rows)
            place = self.subproblem.as_matrix(np.arange(len(pairs.y)), -1)
            self._weighted = limit_rows.over(place[np.ix_(cluster_of, cluster_of)])
            self.work += 1_000_000 + 80 * len(self._weighted.pairs)

    def is_empty(self) -> bool:
        """Say whether the limits plainly leave the subproblem no partition."""
        limits, n_apart = self.part.limits, int(np.count_nonzero(self.subproblem.pairs.apart))
        return limits is not None and limits.rule_out(self.subproblem.cluster_of, n_apart)

    def _reduced_costs(self, multipliers: Floats) -> Floats:
        reduced = reduced_costs(self.gains, self.terms, multipliers)
        if len(self._weighted.limits):
            reduced -= self._weighted.charges(len(reduced))
        return reduced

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
        reduced = self._reduced_costs(subproblem.rows.multipliers)
        if subproblem.block is None:
            self._ascend(reduced, tier, stop, gap)
        else:
            block = semidefinite.improve_block(
                subproblem, subproblem.block, self.terms, self._weighted, reduced, self.part
            )
            self.subproblem = subproblem._replace(block=block)
            each = 3 * len(self.terms.pairs) + 60 * subproblem.n_clusters**2
            self.work += semidefinite.ITERATIONS * each
        if self.part.limits is not None:
            self._fit_duals()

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

    def _ascend(self, reduced: Floats, tier: Tier, stop: Stop, gap: float) -> None:
        subproblem, unit = self.subproblem, self.part.unit
        pairs, n_terms = subproblem.pairs, len(self.terms.pairs) + len(self._weighted.pairs)
        # A pair with a small gain takes a long step, so that all pairs move at a like speed.
        # What is far larger than the gap is settled but for small differences, so it counts less.
        gap = max(gap, 1e-6 * unit)
        has_idle_pairs = self.part.is_sparse_multicut and tier > Tier.CYCLES
        inertia = MULTICUT_INERTIA if has_idle_pairs else INERTIA
        sizes = np.minimum(np.abs(self.gains), gap) + inertia * min(unit, 3 * gap)
        steps = 2.0 * ~pairs.apart / sizes
        ascent = Ascent.start(
            self.terms, subproblem.rows, self._weighted, pairs.y + steps * reduced, steps
        )
        left = 6 if tier == Tier.TRIANGLES else 10
        left = max(left, min(LEAST_TERMS_PER_ROUND // (1 + n_terms), 100))
        self.work += left * SWEEPS_PER_STEP * n_terms
        while left and not stop.due():
            count = min(left, 1 + TERMS_PER_CALL // (1 + n_terms + len(steps)))
            proximal_steps(ascent, pairs.y, count)
            left -= count

    def bound(self) -> Bound:
        """Compute a bound from the duals alone. It is valid however rough they are."""
        subproblem = self.subproblem
        pairs, rows, block = subproblem.pairs, subproblem.rows, subproblem.block
        multipliers = np.maximum(rows.multipliers, 0.0)
        reduced = self._reduced_costs(multipliers)
        trace = block_size = block_rounding = 0.0
        if block is not None:
            whole, bits = block.whole_factor(self.part.objective.total)
            factor = whole * 2.0**-bits
            dual = factor @ factor.T * self.part.objective.total
            reduced += 2 * dual[pairs.first, pairs.second]
            trace, block_size = float(dual.trace()), float(np.abs(dual).sum())
            # The sizes of all the products in `dual` add up to at most n times its trace.
            block_rounding = (len(dual) + 4) * len(dual) * trace
            if self.part.shift:
                trace -= self.part.shift * float(dual.sum())
                block_rounding *= 4
        reduced[pairs.apart] = 0.0
        alone = subproblem.inside + self._offset
        added = (multipliers * self.terms.limits).sum() + trace + np.maximum(reduced, 0.0).sum()
        added += (self._weighted.multipliers * self._weighted.limits).sum()
        rounding = self._rounding(multipliers, reduced, block_size) + EPSILON * block_rounding
        reduced *= 1 - EPSILON * self.part.n_additions  # A charge can be larger than all sizes.
        return Bound(float(alone + added + rounding), reduced)

    def _rounding(self, multipliers: Floats, reduced: Floats, block_size: float) -> float:
        """A sum of k terms is off by less than k * EPSILON / 2 times the sum of their sizes.

        A null model's charge counts only as far as the other terms of its pair make up for it.
        """
        part, terms = self.part, self.terms
        charges = multipliers @ (terms.starts[1:] - terms.starts[:-1] + np.abs(terms.limits))
        sizes = part.magnitude + charges + block_size + np.maximum(reduced, 0.0).sum()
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
            + (len(multipliers) + len(self.gains)) // 8192
        )
        rows_on_one_pair = len(multipliers)
        if EPSILON * rows_on_one_pair * sizes > 0.1 * part.reach:  # Then it pays to count them.
            rows_on_one_pair = int(np.bincount(terms.pairs).max(initial=0))
        # A certificate keeps 60 bits of the largest multiplier.
        written = len(terms.pairs) * self.subproblem.rows.multipliers.max(initial=0) / 2**60
        return float(EPSILON * (n_additions + rows_on_one_pair) * sizes + written)

    def separate(self, tier: Tier, room: int, random: RandomState, workers: Workers) -> Subproblem:
        """Return the subproblem with rows added that y violates, of about `room` terms at most."""
        subproblem, limits = self.subproblem, self.part.limits
        found, limit_rows = self._violated_rows(tier, room, random, workers), subproblem.limit_rows
        if limits is not None:
            y, cluster_of = subproblem.as_matrix(subproblem.pairs.y, 1), subproblem.cluster_of
            found.append(violated_spreads(y, limits.most_count, random))
            broken = violated_limits(limits, y[np.ix_(cluster_of, cluster_of)], random)
            limit_rows = limit_rows.extended(limits, broken)
        return subproblem._replace(rows=subproblem.rows.extended(found), limit_rows=limit_rows)

    def _violated_rows(
        self, tier: Tier, room: int, random: RandomState, workers: Workers
    ) -> list[Rows]:
        volumes, pairs = self.subproblem.volumes, self.subproblem.pairs
        count, in_support = len(volumes), pairs.y > SUPPORT_Y
        if tier == Tier.CYCLES:
            return [self._violated_cycles(room, random)]
        support = hops = both_ways(count, pairs.first, pairs.second, pairs.y, in_support)
        # Triangles with a positive edge at the hub imply the others, in the plain LP.
        if self.subproblem.block is None and self.part.limits is None:
            is_hop = in_support & ((pairs.weights > 0) | (self.gains > 0))
            hops = both_ways(count, pairs.first, pairs.second, pairs.y, is_hop)
        most = min(count * count, room // 4)
        triangles = violated_triangles(support, hops, hops is support, most, random)
        if tier == Tier.TRIANGLES:
            return [Rows.of_triangles(triangles)]
        effort = stars.STARS if tier == Tier.STARS else stars.HUBS
        importance = volumes / max(volumes.mean(), 1e-300)
        most = min(int(count * effort.attempts), (room - len(triangles)) // 20)
        self.work += 15_000 * count
        n_lanes = 1 if len(self.terms.pairs) < LEAST_TERMS_FOR_LANES else LANES
        found = stars.violated_stars(support, importance, effort, most, random, n_lanes, workers)
        if self.part.objective.rebate > 0:  # Only cpm has one.
            found.append(violated_heavy_stars(support, room // 4, random))
        return [Rows.of_triangles(triangles), *found]

    def _violated_cycles(self, room: int, random: RandomState) -> Rows:
        count, pairs = self.subproblem.n_clusters, self.subproblem.pairs
        is_losing, is_gainful = pairs.apart | (self.gains < 0), (self.gains > 0) & (pairs.y > 0)
        gainful = both_ways(count, pairs.first, pairs.second, pairs.y, is_gainful)
        losing = both_ways(count, pairs.first, pairs.second, pairs.y, is_losing)
        self.work += min(count * len(gainful.indices), 10 * MAX_INSPECTED)
        return violated_cycles(gainful, losing, min(room, 16 * len(pairs.y)), random)
