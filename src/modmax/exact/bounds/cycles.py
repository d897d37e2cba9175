"""Finding violated cycle rows: a path of pairs that gain, whose two ends lose by being together.

Triangles imply these, but only by way of pairs with no edge, of which a sparse graph would soon
need nearly all. Where no null model charges for such pairs, cycles do without them.
"""

from typing import NamedTuple

import numpy as np

from modmax.certificate.records import MAX_CYCLE_NODES
from modmax.exact.bounds.rows import Rows
from modmax.runtime.arrays import Indices, Links
from modmax.runtime.jit import helper, kernel
from modmax.runtime.randomness import RandomState, permutation, uniform

# A pair's length is FULL_LENGTH * (1 - y), and a little more so that paths have few pairs.
FULL_LENGTH = 1024
MIN_VIOLATION = 4
MAX_INSPECTED = 20_000_000  # Keeps one call short on any graph.
UNREACHED = 2**32 - 1


class _Paths(NamedTuple):
    """A tree of shortest paths from one node, and the queue of Dial's method that grows it."""

    distance: Indices
    parent: Indices
    wanted_below: Indices  # For the far end of a pair that loses: the distance that violates.
    heads: Indices  # For each distance, where its linked list starts in `queue`.
    queue: Indices  # Rows of a node and the next row. Row 0 ends a list.


@helper
def _grow(
    gainful: Links, lengths: Indices, paths: _Paths, root: int, radius: int, n_ends: int
) -> int:
    """Grow until `n_ends` ends are reached, or up to `radius`. Return the rows of queue used."""
    distance, parent, wanted_below, heads, queue = paths
    distance[root], heads[0], queue[1, 0], queue[1, 1] = 0, 1, root, 0
    last = 1
    for away in range(radius):
        while heads[away] and n_ends:
            node, heads[away] = queue[heads[away], 0], queue[heads[away], 1]
            if distance[node] != away:  # It was reached sooner by another path.
                continue
            n_ends -= wanted_below[node] > 0
            for entry in range(gainful.indptr[node], gainful.indptr[node + 1]):
                other, further = gainful.indices[entry], away + np.int64(lengths[entry])
                if further < min(distance[other], radius):
                    distance[other], parent[other], last = further, node, last + 1
                    queue[last, 0], queue[last, 1], heads[further] = other, heads[further], last
        heads[away] = 0
    return last


@kernel
def violated_cycles(gainful: Links, losing: Links, room: int, random: RandomState) -> Rows:
    """Return rows of about `room` nodes in all: one for each losing pair that has a short path.

    Both `gainful` and `losing` list pairs under both ends, with their y.
    """
    count = len(gainful.indptr) - 1
    lengths = np.empty(len(gainful.indices), np.uint32)
    for entry in range(len(lengths)):  # The noise varies the paths from round to round.
        lengths[entry] = FULL_LENGTH * (1 - gainful.values[entry]) + 1 + 2 * uniform(random)
    paths = _Paths(
        np.full(count, UNREACHED, np.uint32),
        np.empty(count, np.uint32),
        np.zeros(count, np.uint32),
        np.zeros(FULL_LENGTH, np.uint32),
        np.empty((len(lengths) + 2, 2), np.uint32),
    )
    starts, nodes = np.zeros(len(losing.indices) + 1, np.uint32), np.empty(room, np.uint32)
    n_rows = inspected = 0
    for root in permutation(count, random):
        ends = range(losing.indptr[root], losing.indptr[root + 1])
        radius = n_ends = 0
        for entry in ends:  # The end with more such pairs takes it, so that few trees are needed.
            end = losing.indices[entry]
            n_own, n_theirs = len(ends), np.int64(losing.indptr[end + 1] - losing.indptr[end])
            below = int(FULL_LENGTH * (1 - losing.values[entry])) - MIN_VIOLATION
            if below > 0 and (n_own > n_theirs or (n_own == n_theirs and root < end)):
                paths.wanted_below[end], radius, n_ends = below, max(radius, below), n_ends + 1
        if n_ends == 0:
            continue
        n_queued = _grow(gainful, lengths, paths, int(root), radius, n_ends)
        for entry in ends:
            end = losing.indices[entry]
            if paths.distance[end] < paths.wanted_below[end]:
                size = _trace(paths.parent, int(end), int(root), nodes, int(starts[n_rows]))
                starts[n_rows + 1], n_rows = size, n_rows + (size > starts[n_rows])
            paths.wanted_below[end] = 0
        for row in range(1, n_queued + 1):
            node = paths.queue[row, 0]
            paths.distance[node] = UNREACHED
            inspected += gainful.indptr[node + 1] - gainful.indptr[node]
        if inspected > MAX_INSPECTED:
            break
    size, multipliers = starts[n_rows], np.zeros(n_rows, np.float64)
    return Rows(starts[: n_rows + 1], nodes[:size], np.zeros(size, np.int8), multipliers)


@helper
def _trace(parent: Indices, node: int, root: int, nodes: Indices, start: int) -> int:
    """Write the path from `node` to the root at `start`. Return its end, or `start` if too long."""
    for index in range(start, min(start + MAX_CYCLE_NODES, len(nodes))):
        nodes[index] = node
        if node == root:
            return index + 1
        node = parent[node]
    return start
