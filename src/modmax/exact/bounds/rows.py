"""The inequalities of the relaxation.

A row counts each of its nodes b times, for a whole number b. The *hubs* have b < 0, and the
*leaves* b > 0. Each community's sum of b is whole, so its square is at least its size. With y = 1
for a pair that shares a community, every partition therefore obeys

    -sum(b_i b_j y_ij) <= (sum(b_i^2) - |sum(b_i)|) / 2.

One hub with two leaves is a triangle inequality, and one hub with more is a star. With at most k
communities, the limit is lower where the sum of b is more than k.

A *cycle* row is a path instead. If all of its k pairs are together, so are its ends:

    y(the path's pairs) - y(the two ends) <= k - 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modmax.runtime.arrays import Floats, Indices, concatenated
from modmax.runtime.jit import helper, kernel
from modmax.runtime.prefetch import prefetch
from modmax.runtime.randomness import scramble

Counts = NDArray[np.int8]

# Rows with a multiplier of 0 are dropped, so new ones start just above it.
NEW_MULTIPLIER = 1e-200
MAX_COUNT = 100
LOOK_AHEAD = 32
N_SHAPES = 24  # Rows of up to this many nodes are sorted by their number.


class Rows(NamedTuple):
    """Rows in CSR form, each with its hubs before its leaves."""

    starts: Indices
    nodes: Indices
    counts: Counts  # The b of each entry of `nodes`, and 0 throughout a cycle.
    multipliers: Floats  # The dual solution.

    @staticmethod
    def empty() -> "Rows":
        return Rows.alike(np.zeros(0, np.uint32), [1])

    @staticmethod
    def alike(nodes: Indices, counts: list[int]) -> "Rows":
        """Return rows that all have these counts."""
        n_rows = len(nodes) // len(counts)
        starts = np.arange(0, len(nodes) + 1, len(counts), dtype=np.uint32)
        return Rows(
            starts, nodes, np.array([counts], np.int8).repeat(n_rows, 0).ravel(), np.zeros(n_rows)
        )

    def followed_by(self, others: list["Rows"], start: float = 0.0) -> "Rows":
        """Append the others, with `start` added to their multipliers."""
        if not others:
            return self
        tables, size = [self], len(self.nodes)
        for starts, nodes, counts, multipliers in others:
            tables.append(Rows(starts[1:] + size, nodes, counts, multipliers + start))
            size += len(nodes)
        return Rows._make(concatenated(*tables))


@kernel
def rename_nodes(rows: Rows, new_name: Indices, count: int) -> Rows:
    """Rewrite rows for `count` merged nodes, and leave out the nodes that are named `count`.

    The counts of nodes that merge add up. A path loses its detours.
    """
    starts, nodes, counts, multipliers = rows
    new_starts, new_nodes = np.zeros(len(starts), np.uint32), np.empty(len(nodes), np.uint32)
    new_counts, summed = np.zeros(len(nodes), np.int8), np.zeros(count + 1, np.int64)
    size = 0
    for row in range(len(multipliers)):
        start, end = np.int64(starts[row]), np.int64(starts[row + 1])
        if start < end and counts[start] == 0:
            size = _rename_path(nodes[start:end], new_name, count, new_nodes, size)
        else:
            for entry in range(start, end):
                summed[new_name[nodes[entry]]] += counts[entry]
            for side in (-1, 1):
                for entry in range(start, end):
                    node = new_name[nodes[entry]]
                    if summed[node] * side > 0 and node < count:
                        new_counts[size] = side * min(side * summed[node], MAX_COUNT)
                        new_nodes[size], summed[node] = node, 0
                        size += 1
        new_starts[row + 1] = size
    return Rows(new_starts, new_nodes[:size], new_counts[:size], multipliers)


@helper
def _rename_path(path: Indices, new_name: Indices, count: int, renamed: Indices, start: int) -> int:
    """Write the path at `start` of `renamed`, with no node twice. Return its end."""
    end = start
    for node in path:
        place = start
        while place < end and renamed[place] != new_name[node]:
            place += 1
        if new_name[node] < count:
            renamed[place], end = new_name[node], place + 1
    return end


@helper
def _fingerprint(rows: Rows, row: int, most_count: int) -> np.uint64:
    """Return 0 for a row that is out of use or says nothing."""
    start, end = np.int64(rows.starts[row]), np.int64(rows.starts[row + 1])
    fingerprint, total = np.uint64(0), 0
    if rows.multipliers[row] <= 0 or end - start < 2:
        return fingerprint
    for entry in range(start, end):
        if rows.counts[start] == 0:  # Only in a cycle does the order matter.
            fingerprint = scramble(fingerprint)
        fingerprint += scramble(
            np.uint64(256 * np.int64(rows.nodes[entry]) + rows.counts[entry] + 128)
        )
        total += rows.counts[entry]
    has_one_sign = rows.counts[start] * rows.counts[end - 1] > 0
    says_something = abs(total) > most_count or (end - start > 2 and not has_one_sign)
    return fingerprint if says_something else np.uint64(0)


@helper
def _shape(rows: Rows, row: int) -> int:
    """Return 0 for a triangle, and otherwise the number of nodes."""
    start, counts = np.int64(rows.starts[row]), rows.counts
    size = np.int64(rows.starts[row + 1]) - start
    if size == 3 and counts[start] == -1 and counts[start + 1] == counts[start + 2] == 1:
        return 0
    return min(int(size), N_SHAPES)


@kernel
def tidy(rows: Rows, chosen: Indices, most_count: int) -> tuple[Rows, int]:
    """Keep the chosen rows that are in use and say something, once each. Count the triangles.

    Those come first and the others by length, since loops of one length run faster. Rows are
    compared by fingerprint. A collision would only move a multiplier to another valid row, which
    cannot make a bound wrong.
    """
    starts, nodes, counts, multipliers = rows
    kept, fingerprints = (
        np.empty(len(chosen), np.uint32),
        np.zeros(len(chosen) + LOOK_AHEAD, np.uint64),
    )
    n_used = 0
    for row in chosen:
        kept[n_used], fingerprints[n_used] = row, _fingerprint(rows, row, most_count)
        n_used += fingerprints[n_used] != 0

    n_slots = 4
    while n_slots < 2 * n_used:
        n_slots *= 2
    slots = np.zeros((n_slots, 2), np.uint32)  # One past a kept row, and half its fingerprint.
    summed = np.empty(n_used, np.float64)
    before = np.zeros((N_SHAPES + 2, 2), np.uint32)  # The rows and the nodes before each shape.
    n_kept = 0
    for index in range(n_used):
        prefetch(slots, np.int64(fingerprints[index + LOOK_AHEAD]) & (n_slots - 1))
        row, slot = kept[index], np.int64(fingerprints[index]) & (n_slots - 1)
        mark = np.uint32(fingerprints[index] >> np.uint64(32))
        while slots[slot, 0] and slots[slot, 1] != mark:
            slot = (slot + 1) & (n_slots - 1)
        if slots[slot, 0]:
            summed[slots[slot, 0] - 1] += multipliers[row]
            continue
        kept[n_kept], summed[n_kept] = row, multipliers[row]
        n_kept += 1
        slots[slot, 0], slots[slot, 1], shape = n_kept, mark, _shape(rows, row)
        before[shape + 1, 0] += 1
        before[shape + 1, 1] += starts[row + 1] - starts[row]
    for shape in range(N_SHAPES + 1):
        before[shape + 1, 0] += before[shape, 0]
        before[shape + 1, 1] += before[shape, 1]

    size, n_triangles = before[N_SHAPES + 1, 1], np.int64(before[1, 0])
    new_starts, new_multipliers = np.zeros(n_kept + 1, np.uint32), np.empty(n_kept, np.float64)
    new_nodes, new_counts = np.empty(size, np.uint32), np.empty(size, np.int8)
    for index in range(n_kept):
        row, shape = kept[index], _shape(rows, kept[index])
        new_row, end = before[shape, 0], np.int64(before[shape, 1])
        for entry in range(starts[row], starts[row + 1]):
            new_nodes[end], new_counts[end] = nodes[entry], counts[entry]
            end += 1
        new_starts[new_row + 1], new_multipliers[new_row] = end, summed[index]
        before[shape, 0], before[shape, 1] = new_row + 1, end
    return Rows(new_starts, new_nodes, new_counts, new_multipliers), int(n_triangles)
