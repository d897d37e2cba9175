"""Rows written out over their pairs, in lanes that threads can work on at once.

A lane takes the rows whose first nodes are in one region of the graph, so lanes share few pairs.
Each numbers its own pairs, which keeps what it works on small.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modmax.exact.bounds.pairs import number_pairs
from modmax.exact.bounds.rows import Rows, tidy
from modmax.model.grouping import group_by
from modmax.runtime.arrays import Floats, Indices, identity
from modmax.runtime.jit import helper, kernel
from modmax.runtime.prefetch import prefetch

# The rows' entries from which there are 2, 4 and 8 lanes. Each doubling slows the ascent a little.
LEAST_ENTRIES = (150_000, 1_000_000, 6_000_000)
# With more slots than the fast caches hold, those this many terms ahead are fetched early.
MOST_CACHED_SLOTS, LOOK_AHEAD = 60_000, 96


class Lane(NamedTuple):
    """Rows in CSR form, with a *term* for each of their pairs. Triangles are the first rows."""

    starts: Indices
    slots: Indices  # Each term's pair, by the lane's own numbers.
    coefficients: NDArray[np.int16]
    limits: Floats  # Each row's right-hand side.
    multipliers: Floats
    n_triangles: int
    pairs: Indices  # For each slot, its place among the subproblem's stored pairs.


class Draft(NamedTuple):
    """A lane whose pairs are not yet stored, with its rows and the two nodes of each slot."""

    lane: Lane
    rows: Rows
    first: Indices
    second: Indices

    @staticmethod
    def of(rows: Rows, chosen: Indices, count: int, most_count: int) -> "Draft":
        rows, n_triangles = tidy(rows, chosen, most_count)
        starts, coefficients, limits, first, second = _expand(rows, most_count)
        first, second, slots = number_pairs(count, first, second)
        lane = Lane(starts, slots, coefficients, limits, rows.multipliers, n_triangles, first[:0])
        return Draft(lane, rows, first, second)


def joined(drafts: list[Draft], places: Indices) -> tuple[Rows, list[Lane]]:
    """Return all the rows, and lanes that write into their multipliers.

    `places` says where the drafts' pairs are stored, one draft after another.
    """
    rows, lanes, row = drafts[0].rows.followed_by([each.rows for each in drafts[1:]]), [], 0
    for lane, _, first, _ in drafts:
        multipliers = rows.multipliers[row : row + len(lane.limits)]
        lanes.append(lane._replace(multipliers=multipliers, pairs=places[: len(first)]))
        row, places = row + len(multipliers), places[len(first) :]
    return rows, lanes


def divide(rows: Rows, regions: Indices | None) -> list[Indices]:
    """Return the rows of each lane. With no `regions` for the nodes, there is one lane."""
    n_lanes = 2 ** sum(len(rows.nodes) >= least for least in LEAST_ENTRIES)
    if regions is None or n_lanes == 1:
        return [identity(len(rows.multipliers))]
    order = regions.argsort(kind="stable").astype(np.uint32)
    starts, chosen = group_by(_lane_of_each(rows, order, n_lanes), n_lanes)
    return np.split(chosen, starts[1:-1])


@kernel
def _lane_of_each(rows: Rows, order: Indices, n_lanes: int) -> Indices:
    """Cut the nodes, in this order, into runs that lead about as many terms each."""
    lanes, terms = np.zeros(len(rows.multipliers), np.uint32), np.zeros(len(order), np.int64)
    for row in range(len(lanes)):
        size = np.int64(rows.starts[row + 1]) - rows.starts[row]
        if size > 0 and rows.multipliers[row] > 0:
            lanes[row] = rows.nodes[rows.starts[row]]
            terms[lanes[row]] += size * (size - 1) // 2
    total, earlier = 1, 0
    for node in order:
        total += terms[node]
    for node in order:
        earlier, terms[node] = earlier + terms[node], earlier * n_lanes // total
    for row in range(len(lanes)):
        lanes[row] = terms[lanes[row]]
    return lanes


@kernel
def _expand(rows: Rows, most_count: int) -> tuple[Indices, np.ndarray, Floats, Indices, Indices]:
    """Return a lane's `starts`, `coefficients` and `limits`, and each term's two nodes."""
    starts, nodes, counts, _ = rows
    term_starts, limits = np.zeros(len(starts), np.uint32), np.empty(len(starts) - 1, np.float64)
    for row in range(len(limits)):
        size = np.int64(starts[row + 1]) - starts[row]
        n_terms = size if counts[starts[row]] == 0 else size * (size - 1) // 2
        term_starts[row + 1] = term_starts[row] + n_terms
    n_terms = np.int64(term_starts[len(limits)])
    first, second = np.empty(n_terms, np.uint32), np.empty(n_terms, np.uint32)
    coefficients = np.empty(n_terms, np.int16)
    term = np.uint64(0)
    for row in range(len(limits)):
        start, end = np.uint64(starts[row]), np.uint64(starts[row + 1])
        if counts[start] == 0:
            for entry in range(start, end):
                is_last = entry + np.uint64(1) == end
                first[term] = nodes[entry]
                second[term] = nodes[start if is_last else entry + np.uint64(1)]
                coefficients[term] = -1 if is_last else 1
                term += np.uint64(1)
            limits[row] = end - start - 2.0
            continue
        total = squares = 0
        for one in range(start, end):
            total, squares = total + counts[one], squares + counts[one] * counts[one]
            for other in range(one + np.uint64(1), end):
                first[term], second[term] = nodes[one], nodes[other]
                coefficients[term] = -counts[one] * counts[other]
                term += np.uint64(1)
        least = abs(total)
        if least > most_count:  # The squares add up to least if communities share it evenly.
            each, extra = divmod(least, most_count)
            least = most_count * each * each + extra * (2 * each + 1)
        limits[row] = (squares - least) // 2
    return term_starts, coefficients, limits, first, second


@helper
def fetch_ahead(slots: Indices, start: int, end: int, by_slot: Floats) -> None:
    """Ask for the values that the terms some way after these will need."""
    if end + LOOK_AHEAD < len(slots):
        for term in range(start, end):
            prefetch(by_slot, slots[np.uint64(term + LOOK_AHEAD)])


@kernel
def charges(lane: Lane) -> tuple[Floats, float]:
    """Return what the rows take off each slot's gain, and the sum of the sizes of all they add."""
    charged, sizes = np.zeros(len(lane.pairs), np.float64), 0.0
    for row in range(len(lane.limits)):
        multiplier, size = max(lane.multipliers[row], 0.0), 0
        if len(charged) > MOST_CACHED_SLOTS:
            fetch_ahead(lane.slots, lane.starts[row], lane.starts[row + 1], charged)
        for term in range(lane.starts[row], lane.starts[row + 1]):
            charged[lane.slots[term]] += multiplier * lane.coefficients[term]
            size += abs(lane.coefficients[term])
        sizes += multiplier * (size + abs(lane.limits[row]))
    return charged, sizes


def loads_in(lane: Lane) -> Floats:
    """Return the sum of the sizes of what the rows add to each slot."""
    return charges(lane._replace(coefficients=np.abs(lane.coefficients)))[0]


@kernel
def add_by_pair(lane: Lane, amounts: Floats, sign: float, totals: Floats) -> None:
    """Add each slot's amount, times the sign, to the total of its pair."""
    for slot in range(len(amounts)):
        totals[lane.pairs[slot]] += sign * amounts[slot]
