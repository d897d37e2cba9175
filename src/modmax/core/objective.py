"""Modularity in the form that kernels work on, the same for directed and undirected graphs.

The *value* of a partition is its modularity times the graph's total weight:

    value = (weight inside communities) - resolution / total * sum(out_C * in_C)

An undirected node has half of its degree as out-strength and half as in-strength.
"""

import math
from typing import NamedTuple

import numpy as np

from modmax.core.arrays import Floats, Indices, identity, sum_by
from modmax.core.errors import InputError
from modmax.core.graph import Graph
from modmax.core.jit import helper, kernel


class Objective(NamedTuple):
    """A symmetric, loop-free adjacency in CSR form, with what the null model needs."""

    indptr: Indices
    indices: Indices
    weights: Floats
    strength: Floats  # (n, 2): out and in, always as in the whole graph.
    loops: Floats  # The weight inside each node.
    resolution: float
    total: float  # The whole graph's weight, also when this is a part of it.

    @property
    def n_nodes(self) -> int:
        return len(self.strength)


class Links(NamedTuple):
    """Pairs of nodes with a value each, listed from both ends in CSR form."""

    indptr: Indices
    indices: Indices
    values: Floats


def objective_of(graph: Graph, resolution: float) -> Objective:
    """Return the graph's objective, with weights rescaled so that no product overflows."""
    if graph.n_edges == 0:
        raise InputError(
            "modularity undefined: total weight is zero. "
            "The graph needs at least one edge of positive weight."
        )
    count = graph.n_nodes
    sources, targets, weights = graph.edges()
    # A power of two rescales without rounding.
    weights = np.ldexp(weights, 1 - math.frexp(weights.max())[1])
    weights = np.maximum(weights, 1e-300)  # An edge stays one; the change is far below rounding.
    strength = np.column_stack([sum_by(end, weights, count) for end in (sources, targets)])
    if not graph.directed:
        strength[:] = strength.mean(axis=1, keepdims=True)
    is_loop = sources == targets
    loops = np.zeros(count)
    loops[sources[is_loop]] = weights[is_loop]
    ends = sources.astype(np.uint32), targets.astype(np.uint32)
    links = both_ways(count, *ends, weights, ~is_loop)
    objective = Objective(*links, strength, loops, float(resolution), float(weights.sum()))
    # Aggregating nothing still adds up the two arcs of a pair.
    return aggregate(objective, identity(count), count)


@kernel
def both_ways(
    count: int, first: Indices, second: Indices, values: Floats, wanted: np.ndarray
) -> Links:
    """List each wanted pair under both of its nodes."""
    indptr = np.zeros(count + 2, np.uint32)
    for pair in range(len(first)):
        if wanted[pair]:
            indptr[first[pair] + 2] += 1
            indptr[second[pair] + 2] += 1
    for node in range(count):
        indptr[node + 2] += indptr[node + 1]
    indices = np.empty(indptr[count + 1], np.uint32)
    listed = np.empty(indptr[count + 1], np.float64)
    for pair in range(len(first)):
        if wanted[pair]:
            for node, other in ((first[pair], second[pair]), (second[pair], first[pair])):
                slot = indptr[node + 1]
                indices[slot], listed[slot] = other, values[pair]
                indptr[node + 1] += 1
    return Links(indptr[: count + 1], indices, listed)


@helper
def expected(left: Floats, i: int, right: Floats, j: int) -> float:
    """Return the null model's weight between two rows of strengths, before its factor."""
    return float(left[i, 0] * right[j, 1] + left[i, 1] * right[j, 0])


@helper
def community_strength(strength: Floats, labels: Indices, count: int) -> Floats:
    """Add up the rows of `strength` by label."""
    summed = np.zeros((count, 2), np.float64)
    for node in range(len(labels)):
        summed[labels[node], 0] += strength[node, 0]
        summed[labels[node], 1] += strength[node, 1]
    return summed


@kernel
def value_of(objective: Objective, labels: Indices) -> float:
    """Return modularity times the total weight, for labels below the number of nodes."""
    indptr, indices, weights, strength, loops, resolution, total = objective
    summed = community_strength(strength, labels, len(labels))
    inside = null = 0.0
    for node in range(len(labels)):
        shared = 0.0
        for edge in range(indptr[node], indptr[node + 1]):
            shared += weights[edge] * (labels[indices[edge]] == labels[node])
        inside += loops[node] + shared / 2
        null += summed[node, 0] * summed[node, 1]
    return inside - resolution * (null / total)


@helper
def group_by(labels: Indices, count: int) -> tuple[Indices, Indices]:
    """Return the positions sorted by label, after the start of each label's run among them."""
    starts = np.zeros(count + 2, np.uint32)
    for label in labels:
        starts[label + 2] += 1
    for label in range(count):
        starts[label + 2] += starts[label + 1]
    positions = np.empty(len(labels), np.uint32)
    for position in range(len(labels)):
        positions[starts[labels[position] + 1]] = position
        starts[labels[position] + 1] += 1
    return starts, positions


@kernel
def aggregate(objective: Objective, labels: Indices, count: int) -> Objective:
    """Make one node of each of `count` communities. Every partition keeps its value."""
    indptr, indices, weights, strength, loops, resolution, total = objective
    starts, members = group_by(labels, count)
    new_indptr = np.zeros(count + 1, np.uint32)
    new_indices = np.empty(len(indices), np.uint32)
    new_weights = np.empty(len(indices), np.float64)
    new_loops = np.zeros(count, np.float64)
    slot_after = np.zeros(count, np.uint32)  # One past the latest entry for each neighbour.
    size = 0
    for community in range(count):
        for member in range(starts[community], starts[community + 1]):
            node = members[member]
            new_loops[community] += loops[node]
            for edge in range(indptr[node], indptr[node + 1]):
                other = labels[indices[edge]]
                if other == community:
                    new_loops[community] += weights[edge] / 2
                elif slot_after[other] > new_indptr[community]:
                    new_weights[slot_after[other] - 1] += weights[edge]
                else:
                    new_indices[size], new_weights[size] = other, weights[edge]
                    size += 1
                    slot_after[other] = size
        new_indptr[community + 1] = size
    summed = community_strength(strength, labels, count)
    return Objective(
        new_indptr, new_indices[:size], new_weights[:size], summed, new_loops, resolution, total
    )


@kernel
def _induced_links(objective: Objective, members: Indices, position: Indices) -> Links:
    indptr, indices, weights = objective.indptr, objective.indices, objective.weights
    room = 0
    for index in range(len(members)):
        position[members[index]] = index
        room += indptr[members[index] + 1] - indptr[members[index]]
    new_indptr = np.zeros(len(members) + 1, np.uint32)
    new_indices, new_weights = np.empty(room, np.uint32), np.empty(room, np.float64)
    size = 0
    for index in range(len(members)):
        for edge in range(indptr[members[index]], indptr[members[index] + 1]):
            other = position[indices[edge]]
            if other < len(members) and members[other] == indices[edge]:
                new_indices[size], new_weights[size] = other, weights[edge]
                size += 1
        new_indptr[index + 1] = size
    return Links(new_indptr, new_indices[:size], new_weights[:size])


def restrict(objective: Objective, members: Indices) -> Objective:
    """Return the part on `members`. Values of parts that no community crosses add up."""
    # The positions of other nodes are never set: checking them keeps the cost that of the part.
    links = _induced_links(objective, members, np.empty(objective.n_nodes, np.uint32))
    strength, loops = objective.strength[members], objective.loops[members]
    return Objective(*links, strength, loops, objective.resolution, objective.total)


def edge_sources(objective: Objective) -> Indices:
    """Return the node under which each entry of `objective.indices` is listed."""
    return np.repeat(identity(objective.n_nodes), np.diff(objective.indptr))


@kernel
def pair_gains(
    strength: Floats, factor: float, first: Indices, second: Indices, weights: Floats
) -> Floats:
    """Return what each pair adds to the value by sharing a community."""
    gains = np.empty(len(first), np.float64)
    for pair in range(len(first)):
        null = expected(strength, first[pair], strength, second[pair])
        gains[pair] = weights[pair] - factor * null
    return gains


def edge_gains(objective: Objective) -> Floats:
    """Return the `pair_gains` of the entries of `objective.indices`."""
    factor, sources = objective.resolution / objective.total, edge_sources(objective)
    return pair_gains(objective.strength, factor, sources, objective.indices, objective.weights)
