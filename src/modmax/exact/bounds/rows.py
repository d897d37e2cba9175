"""The inequalities of the relaxation.

A row is two disjoint sets of nodes, *hubs* and *leaves*. With y = 1 for a pair that shares a
community, every partition obeys

    y(hub, leaf pairs) - y(hub, hub pairs) - y(leaf, leaf pairs) <= number of hubs.

One hub with two leaves is a triangle inequality, and one hub with more is a star. With at most k
communities, the limit is lower where the leaves outnumber the hubs by more than k.

A *heavy star* counts its one hub t times, which makes it tight where t or t + 1 leaves join that:

    t y(hub, leaf pairs) - y(leaf, leaf pairs) <= t (t + 1) / 2.

A *cycle* row is a path instead. If all of its k pairs are together, so are its ends:

    y(the path's pairs) - y(the two ends) <= k - 1.
"""

from typing import NamedTuple

import numpy as np

from modmax.runtime.arrays import Floats, Indices, concatenated
from modmax.runtime.jit import helper, kernel
from modmax.runtime.prefetch import prefetch
from modmax.runtime.randomness import scramble

# Rows with a multiplier of 0 are dropped, so new ones start just above it.
NEW_MULTIPLIER = 1e-200
LOOK_AHEAD = 32
CYCLE, HEAVY = 255, 128  # In place of a number of hubs: a cycle, and HEAVY + t for a heavy star.


class Rows(NamedTuple):
    """Rows in CSR form, each with its hubs before its leaves."""

    starts: Indices
    nodes: Indices
    hubs: Indices  # How many of each row's nodes are hubs, or one of the marks above.
    multipliers: Floats  # The dual solution.

    @staticmethod
    def empty() -> "Rows":
        none = np.zeros(0, np.uint32)
        return Rows(np.zeros(1, np.uint32), none, none, np.zeros(0))

    @staticmethod
    def of_triangles(nodes: Indices) -> "Rows":
        count = len(nodes) // 3
        starts = np.arange(0, len(nodes) + 1, 3, dtype=np.uint32)
        return Rows(starts, nodes, np.ones(count, np.uint32), np.zeros(count))

    def extended(self, batches: list["Rows"]) -> "Rows":
        tables = [self]
        for new in batches:
            starts = new.starts[1:] + sum(len(table.nodes) for table in tables)
            tables.append(Rows(starts, new.nodes, new.hubs, new.multipliers + NEW_MULTIPLIER))
        return Rows._make(concatenated(*tables))


class RowTerms(NamedTuple):
    """The pairs in each row, those with coefficient +1 first. Triangles are the first rows."""

    starts: Indices
    splits: Indices  # Where each row's terms with coefficient -1 begin.
    limits: Floats  # Each row's right-hand side.
    pairs: Indices
    n_triangles: int


@kernel
def rename_nodes(rows: Rows, new_name: Indices, count: int) -> Rows:
    """Rewrite rows for `count` merged nodes, and leave out the nodes that are named `count`.

    A hub and a leaf that merge cancel, and equal nodes count once. A path loses its detours.
    """
    starts, nodes, hubs, multipliers = rows
    new_starts, new_hubs = np.zeros(len(starts), np.uint32), np.zeros(len(hubs), np.uint32)
    new_nodes = np.empty(len(nodes), np.uint32)
    balance = np.zeros(count + 1, np.float64)
    size = 0
    for row in range(len(hubs)):
        if hubs[row] == CYCLE:
            size = _rename_path(
                nodes[starts[row] : starts[row + 1]], new_name, count, new_nodes, size
            )
            new_starts[row + 1], new_hubs[row] = size, CYCLE
            continue
        n_hubs, weight = (1, hubs[row] - HEAVY) if hubs[row] > HEAVY else (hubs[row], 1)
        for entry in range(starts[row], starts[row + 1]):
            balance[new_name[nodes[entry]]] += weight if entry < starts[row] + n_hubs else -1.0
        weight = int(balance[new_name[nodes[starts[row]]]]) if hubs[row] > HEAVY else 1
        for side in (1.0, -1.0):
            for entry in range(starts[row], starts[row + 1]):
                node = new_name[nodes[entry]]
                if balance[node] * side > 0 and node < count:
                    balance[node] = 0.0
                    new_nodes[size] = node
                    size += 1
                    new_hubs[row] += side > 0
        if weight > 1 and new_hubs[row] == 1:
            new_hubs[row] = HEAVY + min(weight, hubs[row] - HEAVY)
        new_starts[row + 1] = size
    return Rows(new_starts, new_nodes[:size], new_hubs, multipliers)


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
def _fingerprint(
    nodes: Indices, start: np.int64, end: np.int64, hubs: int, most_count: int
) -> np.uint64:
    """Return 0 for a row that says nothing."""
    fingerprint = np.uint64(0)
    if HEAVY < hubs < CYCLE:
        if end - start - 1 <= hubs - HEAVY:
            return fingerprint
        fingerprint, hubs = np.uint64(hubs), 1
    if hubs == CYCLE and end - start >= 3:
        for entry in range(start, end):
            fingerprint = scramble(fingerprint + np.uint64(nodes[entry] + 1))
    elif end - start - hubs >= 2 and (hubs > 0 or end - start > most_count):
        for entry in range(start, end):
            fingerprint += scramble(np.uint64(2 * nodes[entry] + 1 + (entry < start + hubs)))
    return fingerprint


@kernel
def tidy(rows: Rows, most_count: int) -> Rows:
    """Keep the rows that are in use and say something, once each, with the triangles first.

    Rows are compared by fingerprint. A collision would only move a multiplier to another valid
    row, which cannot make a bound wrong.
    """
    starts, nodes, hubs, multipliers = rows
    n_slots = 4
    while n_slots < 2 * len(hubs):
        n_slots *= 2
    slots = np.zeros((n_slots, 2), np.uint32)  # One past a kept row, and half its fingerprint.
    fingerprints = np.zeros(len(hubs) + LOOK_AHEAD, np.uint64)  # 0 for a row that goes.
    for row in range(len(hubs)):
        start, end = np.int64(starts[row]), np.int64(starts[row + 1])
        if multipliers[row] > 0:
            fingerprints[row] = _fingerprint(nodes, start, end, hubs[row], most_count)
    new_starts, new_hubs = np.zeros(len(starts), np.uint32), np.empty(len(hubs), np.uint32)
    new_nodes, new_multipliers = np.empty(len(nodes), np.uint32), np.empty(len(hubs), np.float64)
    count = size = 0
    for triangles in (True, False):
        for row in range(len(hubs)):
            start, end = np.int64(starts[row]), np.int64(starts[row + 1])
            if (end - start == 3 and hubs[row] > 0) != triangles:
                continue
            prefetch(slots, np.int64(fingerprints[row + LOOK_AHEAD]) & (n_slots - 1))
            if fingerprints[row] == 0:
                continue
            slot = np.int64(fingerprints[row]) & (n_slots - 1)
            mark = np.uint32(fingerprints[row] >> np.uint64(32))
            while slots[slot, 0] and slots[slot, 1] != mark:
                slot = (slot + 1) & (n_slots - 1)
            if slots[slot, 0]:
                new_multipliers[slots[slot, 0] - 1] += multipliers[row]
                continue
            for entry in range(start, end):
                new_nodes[size] = nodes[entry]
                size += 1
            new_hubs[count], new_multipliers[count] = hubs[row], multipliers[row]
            count += 1
            new_starts[count], slots[slot, 0], slots[slot, 1] = size, count, mark
    return Rows(
        new_starts[: count + 1], new_nodes[:size], new_hubs[:count], new_multipliers[:count]
    )


@kernel
def expand(rows: Rows, most_count: int) -> tuple[Indices, Indices, Floats, Indices, Indices]:
    """Return the `starts`, `splits` and `limits` of `RowTerms`, and each term's two nodes."""
    starts, nodes, hubs, _ = rows
    term_starts, splits = np.zeros(len(starts), np.uint32), np.empty(len(hubs), np.uint32)
    limits = np.empty(len(hubs), np.float64)
    for row in range(len(hubs)):
        length = np.int64(starts[row + 1]) - starts[row]
        if hubs[row] == CYCLE:
            n_positive, n_terms, limits[row] = length - 1, length, length - 2
        elif hubs[row] > HEAVY:  # Its hub's terms are repeated.
            weight = np.int64(hubs[row]) - HEAVY
            n_positive, limits[row] = weight * (length - 1), weight * (weight + 1) // 2
            n_terms = n_positive + (length - 1) * (length - 2) // 2
        else:
            n_positive, n_terms = hubs[row] * (length - hubs[row]), length * (length - 1) // 2
            surplus = abs(length - 2 * np.int64(hubs[row]))
            limits[row] = (length - surplus) // 2
            if surplus > most_count:
                each, extra = divmod(surplus, most_count)
                limits[row] = (length - most_count * each * each - extra * (2 * each + 1)) // 2
        splits[row], term_starts[row + 1] = (
            term_starts[row] + n_positive,
            term_starts[row] + n_terms,
        )
    first = np.empty(term_starts[len(hubs)], np.uint32)
    second = np.empty(term_starts[len(hubs)], np.uint32)
    for row in range(len(hubs)):
        positive, negative = np.int64(term_starts[row]), np.int64(splits[row])
        if hubs[row] == CYCLE:
            path = nodes[starts[row] : starts[row + 1]]
            for step in range(len(path)):
                first[positive + step] = path[step]
                second[positive + step] = path[(step + 1) % len(path)]
            continue
        n_hubs, repeats = (1, hubs[row] - HEAVY) if hubs[row] > HEAVY else (hubs[row], 1)
        leaves = np.int64(starts[row]) + n_hubs
        for one in range(np.int64(starts[row]), np.int64(starts[row + 1])):
            for other in range(one + 1, np.int64(starts[row + 1])):
                if one < leaves <= other:
                    for _ in range(repeats):
                        first[positive], second[positive] = nodes[one], nodes[other]
                        positive += 1
                else:
                    first[negative], second[negative] = nodes[one], nodes[other]
                    negative += 1
    return term_starts, splits, limits, first, second
