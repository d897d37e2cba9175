"""The checker's kernel for flows. The solver has its own, which must find the same trees."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modmax.runtime.arrays import Indices, Integers
from modmax.runtime.jit import helper, kernel

MAX_RADIUS = 512
UNREACHED = 2**16 - 1


class Incidence(NamedTuple):
    """The ends of edges, node by node."""

    starts: Indices
    neighbours: Indices
    edges: Indices
    lengths: NDArray[np.uint16]  # At least 1.


class Traffic(NamedTuple):
    """What one sweep sends."""

    leader: Integers
    supply: Integers
    intake: Integers
    reach: int  # Version 2 stops a tree at this many ends of edges.
    breaks_ties: bool  # Version 2 does not.


class Scratch(NamedTuple):
    """One thread's room for a tree, and the loads that it has put on the edges."""

    distance: NDArray[np.uint16]
    members: Indices  # The tree's nodes, each after its parent.
    above: Indices  # (n, 2): each node's parent, and the edge to it.
    below: Integers  # (n, 2): the supply and the intake of each node's subtree.
    heads: Indices  # For each distance, where its linked list starts in `queue`.
    queue: Indices  # Rows of a node and the next row. Row 0 ends a list.
    loads: Integers

    @staticmethod
    def of(n_nodes: int, n_edges: int) -> "Scratch":
        return Scratch(
            np.full(n_nodes, UNREACHED, np.uint16),
            np.zeros(n_nodes, np.uint32),
            np.zeros((n_nodes, 2), np.uint32),
            np.zeros((n_nodes, 2), np.int64),
            np.zeros(MAX_RADIUS, np.uint32),
            np.zeros((2 * n_edges + 2, 2), np.uint32),
            np.zeros(n_edges, np.int64),
        )


@helper
def _grow(graph: Incidence, traffic: Traffic, room: Scratch, root: int, radius: int) -> int:
    """Find the nodes nearer than `radius` by Dial's algorithm, and return their number."""
    distance, above, heads, queue = room.distance, room.above, room.heads, room.queue
    distance[root], heads[0], queue[1, 0], queue[1, 1] = 0, 1, root, 0
    size, n_read, last = 0, 0, np.uint64(1)
    for away in range(radius):
        while heads[away]:
            row = heads[away]
            node, heads[away] = queue[row, 0], queue[row, 1]
            if distance[node] != away:  # It was reached sooner by another path.
                continue
            if n_read >= traffic.reach:
                distance[node] = UNREACHED
                continue
            room.members[size] = node
            size += 1
            n_read += graph.starts[node + 1] - graph.starts[node]
            for end in range(graph.starts[node], graph.starts[node + 1]):
                other, further = graph.neighbours[end], away + graph.lengths[end]
                if further > min(distance[other], radius - 1):
                    continue
                if further < distance[other]:
                    distance[other], above[other, 0], above[other, 1] = (
                        further,
                        node,
                        graph.edges[end],
                    )
                    last += np.uint64(1)
                    queue[last, 0], queue[last, 1], heads[further] = other, heads[further], last
                elif traffic.breaks_ties and graph.edges[end] < above[other, 1]:
                    above[other, 0], above[other, 1] = node, graph.edges[end]
    return size


@kernel
def load_trees(
    graph: Incidence, traffic: Traffic, room: Scratch, roots: Integers, radii: Integers
) -> int:
    """Add these trees' loads to those in `room`, and return the amount that they send."""
    below, sent = room.below, 0
    for tree in range(len(roots)):
        size = _grow(graph, traffic, room, roots[tree], radii[tree])
        supply = intake = 0
        for node in room.members[:size]:
            room.distance[node] = UNREACHED
            below[node, 0] = traffic.supply[node] * (traffic.leader[node] == roots[tree])
            below[node, 1] = traffic.intake[node]
            supply += below[node, 0]
            intake += below[node, 1]
        for index in range(size - 1, 0, -1):
            node = room.members[index]
            parent, edge = room.above[node, 0], room.above[node, 1]
            own_supply, own_intake = below[node, 0], below[node, 1]
            room.loads[edge] += (
                own_supply * (intake - own_intake) + (supply - own_supply) * own_intake
            )
            below[parent, 0] += own_supply
            below[parent, 1] += own_intake
        sent += supply * intake
    return sent
