"""Storing and finding the rows that limits on sizes and on the count add to a relaxation.

`certificate/limits.py` defines them. They are written over a part's own nodes and not over
clusters, so they stay as they are when clusters merge.
"""

from typing import NamedTuple

import numpy as np

from modmax.certificate.limits import SHARE_STEPS, LimitRow, Limits, RowKind
from modmax.exact.bounds.rows import NEW_MULTIPLIER, Rows
from modmax.exact.bounds.sweeps import WeightedRows
from modmax.runtime.arrays import Floats, Indices, Integers, concatenated
from modmax.runtime.jit import kernel
from modmax.runtime.randomness import RandomState, permutation, uniform

MIN_VIOLATION = 0.01
MAX_GROWTH_WORK = 3_000_000  # Keeps one call short.
MAX_NEW_TERMS = 60_000
MOST_SPANNING_TREES = 20
MOST_LACKING = 6  # Communities, in a row of groups.
OVERFLOW_REACH = 2.5  # In largest sizes.
SPREAD_ATTEMPTS = 40  # For each node, over the number of communities.
MAX_SPREAD_NODES = 12

DENSEST, STRONGEST_LINK, SPARSEST = 0, 1, 2  # Ways to grow a set.


class LimitRows(NamedTuple):
    """Each row by its kind and entries, as a certificate describes it."""

    rows: dict[tuple[int, bytes], LimitRow]
    multipliers: Floats

    def in_use(self) -> "LimitRows":
        used = self.multipliers > 0
        kept = {
            key: row for (key, row), is_used in zip(self.rows.items(), used, strict=True) if is_used
        }
        return LimitRows(kept, self.multipliers[used])

    @property
    def n_terms(self) -> int:
        return sum(len(row.first) for row in self.rows.values())

    def extended(self, limits: Limits, found: list[tuple[int, Integers]]) -> "LimitRows":
        rows = dict(self.rows)
        for kind, entries in found:
            if (key := (kind, entries.astype(np.int64).tobytes())) not in rows:
                rows[key] = limits.row(kind, entries.astype(np.int64))
        fresh = np.full(len(rows) - len(self.rows), NEW_MULTIPLIER)
        return LimitRows(rows, np.concatenate([self.multipliers, fresh]))

    def over(self, place: Integers) -> WeightedRows:
        """Write the rows over stored pairs. `place` is each pair of nodes', or -1 in a cluster."""
        if not self.rows:
            return NO_WEIGHTED_ROWS
        rows = self.rows.values()
        first, second, coefficients = concatenated(*(row[:3] for row in rows))
        ends = np.cumsum([len(row.first) for row in rows])
        limits = np.array([row.limit for row in rows], np.float64)
        starts, pairs, summed = _merge_terms(ends, place[first, second], coefficients, limits)
        return WeightedRows(starts, pairs, summed, limits, self.multipliers)


NO_LIMIT_ROWS = LimitRows({}, np.zeros(0))
NO_WEIGHTED_ROWS = WeightedRows(
    np.zeros(1, np.uint32), np.zeros(0, np.uint32), np.zeros(0), np.zeros(0), np.zeros(0)
)


@kernel
def _merge_terms(
    ends: Integers, places: Integers, coefficients: Integers, limits: Floats
) -> tuple[Indices, Indices, Floats]:
    """Add up a row's terms for one pair, and take those within a cluster off its limit."""
    starts, pairs = np.zeros(len(ends) + 1, np.uint32), np.empty(len(places), np.uint32)
    summed, term_of = np.zeros(len(places), np.float64), np.full(places.max() + 1, -1)
    size = 0
    for row in range(len(ends)):
        for term in range(ends[row - 1] if row else 0, ends[row]):
            place = places[term]
            if place < 0:
                limits[row] -= coefficients[term]
                continue
            if term_of[place] < starts[row]:
                term_of[place], pairs[size], size = size, place, size + 1
            summed[term_of[place]] += coefficients[term]
        starts[row + 1] = size
    return starts, pairs[:size], summed[:size]


def violated_limits(limits: Limits, y: Floats, random: RandomState) -> list[tuple[int, Integers]]:
    """Return the kinds and entries of rows that `y`, a matrix over the part's nodes, violates."""
    (small, most), (large, least) = limits.rounded_down(), limits.rounded_up()
    too_large, too_small = y @ small > most + MIN_VIOLATION, y @ large < least - MIN_VIOLATION
    found = [(int(RowKind.MOST_SIZE), node) for node in np.argwhere(too_large)]
    found += [(int(RowKind.LEAST_SIZE), node) for node in np.argwhere(too_small)]
    count, total = len(y), int(limits.sizes.sum())
    if limits.most < total:
        steps = int(np.searchsorted(np.cumsum(np.sort(small)), OVERFLOW_REACH * most)) + 1
        found += _overflows(limits, y, min(steps, count), random)
        found += _trees(limits, y, count, min(steps, count), random)
    if limits.least_count > 1:
        found += _trees(limits, y, MOST_SPANNING_TREES, count, random)
        found += _groups(limits, y, random)
    return found


def _affordable(count: int, n_sets: int, steps: int) -> int:
    return min(n_sets, 1 + MAX_GROWTH_WORK // (count * steps))


def _overflows(
    limits: Limits, y: Floats, steps: int, random: RandomState
) -> list[tuple[int, Integers]]:
    sizes, most = limits.rounded_down()
    n_sets = _affordable(len(y), len(y), steps)
    nodes, _, links = _grow(y, sizes.astype(np.float64), n_sets, steps, DENSEST, random)
    own = sizes[nodes]
    n_full, rest = np.divmod(own.cumsum(axis=1), most)
    allowed = (n_full * most**2 + rest**2 - (own * own).cumsum(axis=1)) // 2
    violations = ((links * own).cumsum(axis=1) - allowed) / np.maximum(own.cumsum(axis=1), 1)
    lengths, best = violations.argmax(axis=1) + 1, violations.max(axis=1)
    order = np.argsort(-best, kind="stable")[: np.count_nonzero(best > MIN_VIOLATION)]
    fitting = order[: 1 + np.searchsorted(np.cumsum(lengths[order] ** 2 // 2), MAX_NEW_TERMS)]
    return [(int(RowKind.OVERFLOW), np.sort(nodes[each, : lengths[each]])) for each in fitting]


def _trees(
    limits: Limits, y: Floats, n_sets: int, steps: int, random: RandomState
) -> list[tuple[int, Integers]]:
    n_sets = _affordable(len(y), n_sets, steps)
    nodes, parents, links = _grow(y, np.ones(len(y)), n_sets, steps, STRONGEST_LINK, random)
    counts = np.arange(1, steps + 1)
    allowed = counts - limits.fewest_among(counts, limits.sizes[nodes].cumsum(axis=1))
    violations = links.cumsum(axis=1) - allowed
    lengths = violations.argmax(axis=1) + 1
    return [
        (
            int(RowKind.TREE),
            np.append(nodes[each, : lengths[each]], parents[each, 1 : lengths[each]]),
        )
        for each in np.flatnonzero(violations.max(axis=1) > MIN_VIOLATION)
    ]


def _groups(limits: Limits, y: Floats, random: RandomState) -> list[tuple[int, Integers]]:
    """Cut a maximum spanning tree at its weakest edges. Each piece is a run in its order."""
    count, found = len(y), []
    (nodes,), _, (links,) = _grow(y, np.ones(count), 1, count, STRONGEST_LINK, random)
    weakest = np.append(0, 1 + np.argsort(links[1:], kind="stable"))
    for n_groups in range(max(limits.least_count - MOST_LACKING, 1), limits.least_count):
        starts, group_of = np.sort(weakest[:n_groups]), np.empty(count, np.int64)
        group_of[nodes] = np.minimum.reduceat(nodes, starts).repeat(np.diff(starts, append=count))
        row = limits.row(RowKind.GROUPS, group_of)
        if y[row.first, row.second] @ row.coefficients > row.limit + MIN_VIOLATION * SHARE_STEPS:
            found.append((int(RowKind.GROUPS), group_of))
    return found


def violated_spreads(y: Floats, most_count: int, random: RandomState) -> Rows:
    """Return rows with no hub: of one node more than there are communities, two are together."""
    count, size = len(y), most_count + 1
    if size > min(count, MAX_SPREAD_NODES):
        return Rows.empty()
    n_sets = _affordable(count, SPREAD_ATTEMPTS * count // most_count, size)
    nodes, _, links = _grow(y, np.ones(count), n_sets, size, SPARSEST, random)
    nodes = nodes[links.sum(axis=1) < 1 - MIN_VIOLATION]
    return Rows.alike(nodes.astype(np.uint32).ravel(), [1] * size)


@kernel
def _grow(
    y: Floats, sizes: Floats, n_sets: int, steps: int, way: int, random: RandomState
) -> tuple[Integers, Integers, Floats]:
    """Grow sets greedily from random nodes.

    Return each one's nodes in order, the place of the earlier node that each is most with, and
    each one's link to the earlier ones: the largest y for STRONGEST_LINK, or else the sum by size.
    """
    count = len(y)
    nodes, parents = np.empty((n_sets, steps), np.int64), np.zeros((n_sets, steps), np.int64)
    links, seeds = np.zeros((n_sets, steps)), permutation(count, random)
    link, bias, parent = np.empty(count), np.empty(count), np.zeros(count, np.int64)
    noise, sign = (0.5, -1.0) if way == SPARSEST else (0.02, 1.0)
    for each in range(n_sets):
        for other in range(count):
            link[other], parent[other], bias[other] = 0.0, 0, noise * uniform(random)
        node = int(np.int64(seeds[each % count]))
        for step in range(steps):
            nodes[each, step], parents[each, step], links[each, step] = (
                node,
                parent[node],
                link[node],
            )
            bias[node], best, row, size = -np.inf, -np.inf, y[node], sizes[node]
            for other in range(count):
                if way != STRONGEST_LINK:
                    link[other] += size * row[other]
                elif row[other] > link[other]:
                    link[other], parent[other] = row[other], step
                if sign * link[other] + bias[other] > best:
                    best, node = sign * link[other] + bias[other], other
    return nodes, parents, links
