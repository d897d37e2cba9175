"""Finding the rows that a relaxation's y violates, for each tier."""

import numpy as np

from modmax.exact.bounds import stars
from modmax.exact.bounds.cycles import MAX_INSPECTED, violated_cycles
from modmax.exact.bounds.heavy_stars import violated_heavy_stars
from modmax.exact.bounds.limit_rows import violated_limits, violated_spreads
from modmax.exact.bounds.relaxation import LARGE_SIZE, Relaxation, Tier
from modmax.exact.bounds.rows import NEW_MULTIPLIER, Rows
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.bounds.triangles import Wanted, violated_triangles
from modmax.exact.presolve.part import Part
from modmax.model.grouping import both_ways
from modmax.runtime.arrays import Flags, Floats, Indices, Links
from modmax.runtime.randomness import RandomState, branched, permutation
from modmax.runtime.workers import Workers

SUPPORT_Y = 1e-3
# The search in a larger relaxation is cut into shares, so that idle threads can take some.
LEAST_SHARED_TERMS, LEAST_SHARES = 200_000, 4
TERMS_PER_STAR = 20
LEAST_LEAF_SHARE = 0.1
LEAST_VIOLATION, LEAST_FINE_VIOLATION = 0.01, 0.003  # Of a triangle.
TERMS_PER_TRIANGLE = 4  # It has three, and stars need room too.
RIVALS = 3  # Heavy leaves make better stars, since their pairs can absorb more dual weight.
# With more clusters, the least worthy triangles are left out, up to this share of the gap.
MOST_CLUSTERS_FOR_ALL_TRIANGLES, NEGLIGIBLE_SHARE = 1500, 0.05
SAMPLE_STRIDE, MOST_SAMPLED = 32, 4_000_000


def separate(
    relaxation: Relaxation, tier: Tier, room: int, gap: float, random: RandomState, workers: Workers
) -> Subproblem:
    """Return the subproblem with rows added that y violates, of about `room` terms at most.

    `gap` is what the bound has yet to fall by.
    """
    subproblem, limits = relaxation.subproblem, relaxation.part.limits
    if tier == Tier.CYCLES:
        found = [_cycles(relaxation, room, random)]
    else:
        found = _triangles_and_stars(relaxation, tier, room, gap, random, workers)
    limit_rows = subproblem.limit_rows
    if limits is not None:
        y, cluster_of = subproblem.as_matrix(subproblem.pairs.y, 1), subproblem.cluster_of
        found.append(violated_spreads(y, limits.most_count, random))
        broken = violated_limits(limits, y[np.ix_(cluster_of, cluster_of)], random)
        limit_rows = limit_rows.extended(limits, broken)
    rows = subproblem.rows.followed_by(found, NEW_MULTIPLIER)
    return subproblem._replace(rows=rows, limit_rows=limit_rows)


def _links(subproblem: Subproblem, which: Flags) -> Links:
    pairs = subproblem.pairs
    return both_ways(subproblem.n_clusters, pairs.first, pairs.second, pairs.y, which)


def _triangles_and_stars(
    relaxation: Relaxation, tier: Tier, room: int, gap: float, random: RandomState, workers: Workers
) -> list[Rows]:
    subproblem, part = relaxation.subproblem, relaxation.part
    count, pairs = subproblem.n_clusters, subproblem.pairs
    in_support = pairs.y > SUPPORT_Y
    support = hops = _links(subproblem, in_support)
    # Triangles with a positive edge at the hub imply the others, in the plain LP.
    has_all_pairs = subproblem.block is not None and len(subproblem.block.members) == count
    if not has_all_pairs and part.limits is None:
        hops = _links(subproblem, in_support & ((pairs.weights > 0) | (relaxation.gains > 0)))
    n_shares = 1
    if relaxation.n_terms >= LEAST_SHARED_TERMS:
        n_shares = max(LEAST_SHARES, len(relaxation.lanes))
    order, states = permutation(count, random), branched(random, n_shares)
    table = None if tier == Tier.TRIANGLES else stars.tabulate(support)
    is_fine = tier >= Tier.HUBS and relaxation.is_closing_in(gap)
    effort = _effort(tier, count, is_fine=is_fine)
    attempts = subproblem.volumes * (
        effort.attempts * count / max(subproblem.volumes.sum(), 1e-300)
    )
    least_violation = LEAST_FINE_VIOLATION if is_fine else LEAST_VIOLATION
    wanted, leaves = Wanted(least_violation, subproblem.volumes, support), support

    def find(
        wanted: Wanted, nodes: Indices, most: int, state: RandomState
    ) -> tuple[Indices, Floats]:
        most = min(count * len(nodes), most)
        return violated_triangles(support, hops, hops is support, wanted, nodes, most, state)

    if count > MOST_CLUSTERS_FOR_ALL_TRIANGLES and subproblem.charges.are_products:
        exempt = _links(subproblem, (pairs.apart | (pairs.weights < 0)) & ~in_support)
        wanted = Wanted(least_violation, subproblem.charges.sizes(), exempt)
        _, worths = find(wanted, order[::SAMPLE_STRIDE].copy(), MOST_SAMPLED, random)
        wanted = wanted._replace(least_worth=_least_worth(worths, room, gap))
        is_heavy = wanted.sizes**2 >= wanted.least_worth
        leaves = _links(subproblem, in_support & is_heavy[pairs.first] & is_heavy[pairs.second])

    def search(share: int) -> list[Rows]:
        nodes: Indices = order[share::n_shares].copy()
        left, state = room // n_shares, states[share]
        triangles, _ = find(wanted, nodes, left // TERMS_PER_TRIANGLE, state)
        found = [Rows.alike(triangles, [-1, 1, 1])]
        if table is not None:
            most = min(int(len(nodes) * effort.attempts), (left - len(triangles)) // TERMS_PER_STAR)
            found.append(stars.violated_stars(leaves, table, nodes, attempts, effort, most, state))
        return found

    found = [rows for share in workers.map(search, range(n_shares)) for rows in share]
    if table is not None:
        relaxation.work += 15_000 * count
        if part.objective.rebate > 0 or _has_many_leaves(part):  # Only cpm has a rebate.
            found.append(violated_heavy_stars(support, room // 4, random))
    return found


def _effort(tier: Tier, n_clusters: int, *, is_fine: bool) -> stars.Effort:
    effort = stars.FINE_HUBS if is_fine else stars.STARS if tier == Tier.STARS else stars.HUBS
    return effort._replace(rivals=RIVALS) if n_clusters > LARGE_SIZE else effort


def _least_worth(sample: Floats, room: int, gap: float) -> float:
    """Leave out the triangles that are negligible, or that better ones leave no room for."""
    worths = np.sort(sample[sample < np.inf])
    n_negligible = int(worths.cumsum().searchsorted(NEGLIGIBLE_SHARE * gap / SAMPLE_STRIDE))
    n_too_many = len(worths) - room // (TERMS_PER_TRIANGLE * SAMPLE_STRIDE)
    return float(worths[: max(n_negligible, n_too_many)].max(initial=0))


def _has_many_leaves(part: Part) -> bool:
    """Say whether many nodes have one edge, which the reduction could not settle."""
    degrees = part.objective.indptr[1:] - part.objective.indptr[:-1]
    return bool(np.count_nonzero(degrees == 1) > LEAST_LEAF_SHARE * len(degrees))


def _cycles(relaxation: Relaxation, room: int, random: RandomState) -> Rows:
    subproblem, gains = relaxation.subproblem, relaxation.gains
    gainful = _links(subproblem, (gains > 0) & (subproblem.pairs.y > 0))
    losing = _links(subproblem, subproblem.pairs.apart | (gains < 0))
    relaxation.work += min(subproblem.n_clusters * len(gainful.indices), 10 * MAX_INSPECTED)
    return violated_cycles(gainful, losing, min(room, 16 * len(gains)), random)
