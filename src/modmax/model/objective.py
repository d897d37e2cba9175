"""Every objective in the one form that kernels work on, as a sum of gains over pairs of nodes.

The *value* of a partition, which `Objective.quality` turns into what users see, is

    (weight inside communities) - resolution / total * sum(out_C * in_C) - (any further terms)
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from modmax.model.edges import Edges
from modmax.model.grouping import entries_before, group_by
from modmax.model.tally import UNLISTED, add_weight, unlisted
from modmax.model.terms import Terms, sum_terms
from modmax.runtime.arrays import Floats, Indices, Links, identity, sum_by
from modmax.runtime.jit import allocating_helper, helper, kernel
from modmax.runtime.loops import keep_rolled
from modmax.runtime.prefetch import look_ahead, prefetch
from modmax.runtime.workers import ALONE, Workers


class Limits(NamedTuple):
    """What the heuristics' moves must respect, and the price of a breach. No value counts it."""

    sizes: Floats  # Of each node, in whole units.
    unit: float  # A typical node's size.
    least: float
    most: float
    least_count: int
    most_count: int
    first_parting_term: int  # From here on, terms keep groups of nodes apart.
    firm_price: float  # More than any move gains.
    excess_price: float = 0.0
    lack_price: float = 0.0
    count_price: float = 0.0


class Objective(NamedTuple):
    """A symmetric, loop-free adjacency in CSR form, with what the null model needs.

    The numbers after `loops` are those of the whole problem, also when this is a part of it.
    """

    indptr: Indices
    indices: Indices
    weights: Floats  # Of any sign. A stored pair may have 0.
    strength: Floats  # (n, 2): out and in, not negative, and always as in the whole graph.
    loops: Floats  # The weight inside each node.
    resolution: float
    total: float  # The sum of the sizes of all weights.
    divisor: float  # The value that makes a quality of 1.
    rebate: float = 0.0  # What every partition gets besides its value, per unit of resolution.
    terms: Terms | None = None
    limits: Limits | None = None

    @property
    def n_nodes(self) -> int:
        return len(self.strength)

    @property
    def is_non_negative(self) -> bool:
        return bool(self.weights.min(initial=0) >= 0)

    @property
    def only_stored_pairs_gain(self) -> bool:
        return self.terms is None or bool(self.terms.factors(self.resolution).min() >= 0)

    def quality(self, value: float) -> float:
        """Turn a value of the whole problem into its modularity, or whatever the objective is."""
        return (value + self.resolution * self.rebate) / self.divisor

    def bare(self) -> "Objective":
        """Leave out terms and limits, so that a kernel that needs neither is compiled only once."""
        if self.terms is None and self.limits is None:
            return self
        return self._replace(terms=None, limits=None)

    def with_links(self, links: Links) -> "Objective":
        return self._replace(indptr=links.indptr, indices=links.indices, weights=links.values)


def undirected(objective: Objective) -> Objective:
    """Return the objective of the graph whose edges are the arcs of this one's."""
    return objective._replace(strength=objective.strength.mean(axis=1, keepdims=True).repeat(2, 1))


@helper
def expected(left: Floats, i: int, right: Floats, j: int) -> float:
    """Return the null model's weight between two rows of strengths, before its factor."""
    return float(left[i, 0] * right[j, 1] + left[i, 1] * right[j, 0])


@helper
def shift(summed: Floats, community: int, strength: Floats, node: int, sign: float) -> None:
    """Add a node's strength to a community's, or with a sign of -1 take it away."""
    summed[community, 0] += sign * strength[node, 0]
    summed[community, 1] += sign * strength[node, 1]


@allocating_helper
def community_strength(strength: Floats, labels: Indices, count: int) -> Floats:
    """Add up the rows of `strength` by label."""
    summed = np.zeros((count, 2), np.float64)
    for node in range(len(labels)):
        shift(summed, labels[node], strength, node, 1.0)
    return summed


@kernel
def value_of(objective: Objective, labels: Indices) -> float:
    """Return a partition's value, for labels below the number of nodes."""
    inside, null = sums_of(objective, labels)
    return inside - objective.resolution * (null / objective.total)


@kernel
def sums_of(objective: Objective, labels: Indices) -> tuple[float, float]:
    """Return the weight inside communities less any further terms, and sum(out_C * in_C)."""
    indptr, indices, weights = objective.indptr, objective.indices, objective.weights
    summed = community_strength(objective.strength, labels, len(labels))
    inside = inside_lost = null = null_lost = 0.0
    for node in range(len(labels)):
        shared = 0.0
        for edge in range(indptr[node], indptr[node + 1]):
            keep_rolled()
            shared += weights[edge] * (labels[indices[edge]] == labels[node])
        inside, inside_lost = added(inside, inside_lost, objective.loops[node] + shared / 2)
        null, null_lost = added(null, null_lost, summed[node, 0] * summed[node, 1])
    return inside - _taken_by(objective.terms, labels, objective.resolution), null


@helper
def added(total: float, lost: float, amount: float) -> tuple[float, float]:
    """Take a step of Kahan's sum, whose error does not grow with the number of amounts."""
    amount += lost
    return total + amount, amount - ((total + amount) - total)


@allocating_helper
def _taken_by(terms: Terms | None, labels: Indices, resolution: float) -> float:
    if terms is None:
        return 0.0
    summed, taken = sum_terms(terms, labels, len(labels)), 0.0
    for entry, term in enumerate(summed.ids):
        factor = resolution * terms.charges[term] - terms.bonuses[term]
        taken += factor * summed.strength[entry, 0] * summed.strength[entry, 1]
    return taken


def aggregate(
    objective: Objective, labels: Indices, count: int, workers: Workers = ALONE
) -> Objective:
    """Make one node of each of `count` communities. Every partition keeps its value."""
    starts, members = group_by(labels, count)
    room, terms, limits = len(objective.indices), objective.terms, objective.limits
    objective = objective.bare()
    coarse = objective._replace(
        indptr=np.zeros(count + 1, np.uint32),
        indices=np.empty(room, np.uint32),
        weights=np.empty(room, np.float64),
        strength=np.zeros((count, 2)),
        loops=np.zeros(count),
    )
    fill = partial(_aggregate_range, objective, labels, starts, members, coarse)
    if not workers.can_share(room):
        size = fill(unlisted(count), 0, count, 0)
    else:
        # Each thread writes where the earlier ones cannot reach, and then the gaps are closed.
        before = entries_before(objective.indptr, labels, count)
        spans = workers.spans(before)
        ends = workers.map(lambda span: fill(unlisted(count), *span, int(before[span[0]])), spans)
        size = 0
        for (low, high), end in zip(spans, ends, strict=True):
            start = int(before[low])
            if start > size:
                for array in (coarse.indices, coarse.weights):
                    array[size : size + end - start] = array[start:end]
                coarse.indptr[low + 1 : high + 1] -= start - size
            size += end - start
    return coarse._replace(
        indices=coarse.indices[:size],
        weights=coarse.weights[:size],
        terms=None if terms is None else terms.summed(labels, count),
        limits=None
        if limits is None
        else limits._replace(sizes=sum_by(labels, limits.sizes, count)),
    )


@kernel
def _aggregate_range(
    objective: Objective,
    labels: Indices,
    starts: Indices,
    members: Indices,
    coarse: Objective,
    weight_to: Floats,
    low: int,
    high: int,
    size: int,
) -> int:
    """Fill in the communities from `low` to `high`, with entries from `size` on. Return the end."""
    indptr, indices, weights = links = Links(objective.indptr, objective.indices, objective.weights)
    nearby, end = np.empty(len(coarse.loops) + 1, np.uint32), np.uint64(size)
    for community in range(low, high):
        n_nearby = np.uint64(0)
        for member in range(starts[community], starts[community + 1]):
            node = members[member]
            look_ahead(links, members, np.int64(member), objective.strength, labels)
            prefetch(objective.loops, members[min(member + 8, len(members) - 1)])
            coarse.loops[community] += objective.loops[node]
            shift(coarse.strength, community, objective.strength, node, 1.0)
            for edge in range(indptr[node], indptr[node + 1]):
                other = labels[indices[edge]]
                n_nearby = add_weight(weight_to, nearby, n_nearby, other, weights[edge])
        coarse.loops[community] += weight_to[community] / 2
        for other in nearby[:n_nearby]:
            keep_rolled()
            coarse.indices[end], coarse.weights[end] = other, weight_to[other]
            end, weight_to[other] = end + np.uint64(other != community), UNLISTED
        coarse.indptr[community + 1] = end
    return int(end)


def edge_sources(objective: Objective) -> Indices:
    """Return the node under which each entry of `objective.indices` is listed."""
    return identity(objective.n_nodes).repeat(objective.indptr[1:] - objective.indptr[:-1])


def edges_once(objective: Objective) -> Edges:
    """List each edge from its lower node."""
    edges = Edges(edge_sources(objective), objective.indices, objective.weights)
    return edges.select(edges.sources < edges.targets)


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
