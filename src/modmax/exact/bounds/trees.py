"""The kernels that route flow along shortest-path trees, and lengthen crowded edges.

The checker must find the same trees and tolls, so `docs/certificate-format.md` defines both.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modmax.runtime.arrays import Indices, Integers
from modmax.runtime.jit import helper, kernel

FULL_LENGTH = 512  # Of an edge between two communities.
TOLL_PER_LENGTH, MAX_TOLL = 2**11, 2**40
UNREACHED = 2**16 - 1


class Adjacency(NamedTuple):
    """A graph in CSR form. Each edge is listed under both of its ends."""

    indptr: Indices
    neighbours: Indices
    edge: Indices  # The edge of each entry.
    lengths: NDArray[np.uint16]  # Of each entry, and at least 1.


class Tree(NamedTuple):
    """One thread's room for a tree, and the flow that it has put on each edge."""

    distance: NDArray[np.uint16]
    order: Indices  # The tree's nodes, each after its parent.
    way_up: Integers  # The edge to each node's parent, and in the lower 32 bits, that parent.
    below: Integers  # (n, 2): the supply and the intake of each node's subtree.
    queue_heads: Indices  # For each distance, where its linked list starts in `queue`.
    queue: Indices  # Rows of a node and the next row. Row 0 ends a list.
    loads: Integers

    @staticmethod
    def room(n_nodes: int, n_edges: int) -> "Tree":
        return Tree(
            np.full(n_nodes, UNREACHED, np.uint16),
            np.zeros(n_nodes, np.uint32),
            np.zeros(n_nodes, np.int64),
            np.zeros((n_nodes, 2), np.int64),
            np.zeros(FULL_LENGTH, np.uint32),
            np.zeros((2 * n_edges + 2, 2), np.uint32),
            np.zeros(n_edges, np.int64),
        )


@helper
def _grow(
    adjacency: Adjacency, tree: Tree, root: int, radius: int, reach: int
) -> tuple[int, int, int]:
    """Take in nodes nearer than `radius`, and lower that once `reach` entries are read.

    Return the numbers of nodes and of entries, and the radius in the end.
    """
    distance, heads, queue = tree.distance, tree.queue_heads, tree.queue
    distance[root], heads[0], queue[1, 0], queue[1, 1] = 0, 1, root, 0
    size, n_read, last = 0, 0, np.uint64(1)
    for away in range(radius):
        if n_read > reach:
            radius = min(radius, away)
        while heads[away]:
            row = heads[away]
            node, heads[away] = queue[row, 0], queue[row, 1]
            if distance[node] != away:  # It was reached sooner by another path.
                continue
            if away >= radius:
                distance[node] = UNREACHED
                continue
            tree.order[size] = node
            size += 1
            n_read += adjacency.indptr[node + 1] - adjacency.indptr[node]
            for entry in range(adjacency.indptr[node], adjacency.indptr[node + 1]):
                other, further = adjacency.neighbours[entry], away + adjacency.lengths[entry]
                if further <= min(distance[other], radius - 1):
                    way = np.int64(adjacency.edge[entry]) << 32 | np.int64(node)
                    if further < distance[other]:
                        distance[other], tree.way_up[other] = further, way
                        last += np.uint64(1)
                        queue[last, 0], queue[last, 1], heads[further] = other, heads[further], last
                    else:  # Of equally short paths, the one with the first edge wins.
                        tree.way_up[other] = min(tree.way_up[other], way)
    return size, n_read, radius


@kernel
def route(
    adjacency: Adjacency,
    tree: Tree,
    leader: Indices,
    supply: Integers,
    intake: Integers,
    roots: Indices,
    radii: Indices,
    reach: int,
) -> tuple[int, int]:
    """In each root's tree, send supply[i] * intake[j] from each of its followers i to each j.

    Lower the radii of the trees that `reach` stops. Return the amount sent, and the entries read.
    """
    below, sent, work = tree.below, 0, 0
    for number, root in enumerate(roots):
        size, n_read, radii[number] = _grow(
            adjacency, tree, root, int(np.int64(radii[number])), reach
        )
        all_supply = all_intake = 0
        for node in tree.order[:size]:
            tree.distance[node] = UNREACHED
            below[node, 0], below[node, 1] = supply[node] * (leader[node] == root), intake[node]
            all_supply += below[node, 0]
            all_intake += below[node, 1]
        for index in range(size - 1, 0, -1):
            node = tree.order[index]
            edge, parent = (
                np.uint32(tree.way_up[node] >> 32),
                np.uint32(tree.way_up[node] & 0xFFFFFFFF),
            )
            leaving = below[node, 0] * (all_intake - below[node, 1])
            entering = (all_supply - below[node, 0]) * below[node, 1]
            tree.loads[edge] += leaving + entering
            below[parent, 0] += below[node, 0]
            below[parent, 1] += below[node, 1]
        sent += all_supply * all_intake
        work += n_read
    return sent, work


@kernel
def move_loads(source: Integers, target: Integers) -> None:
    for edge in range(len(source)):
        target[edge] += source[edge]
        source[edge] = 0


@kernel
def adjust_tolls(
    tolls: Integers, loads: Integers, capacities: Integers, slowness: int, relief: int
) -> None:
    """Raise each edge's toll by its load, and lower it by what a load at capacity would add."""
    for edge in range(len(tolls)):
        toll = tolls[edge] + loads[edge] // (capacities[edge] * slowness) - relief
        tolls[edge] = min(max(toll, 0), MAX_TOLL)


@kernel
def set_lengths(adjacency: Adjacency, tolls: Integers) -> None:
    for entry in range(len(adjacency.edge)):
        length = tolls[adjacency.edge[entry]] // TOLL_PER_LENGTH
        adjacency.lengths[entry] = 1 + min(length, FULL_LENGTH)
