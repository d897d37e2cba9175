"""What the builders share: putting weights, null models and couplings into one `Objective`."""

from typing import NamedTuple

import numpy as np

from modmax.model.coupling import Copies, Coupling, coupling_of
from modmax.model.graph import Graph
from modmax.model.grouping import both_ways, group_by
from modmax.model.objective import Objective, aggregate, edges_once
from modmax.model.problem import Problem
from modmax.model.terms import Terms
from modmax.runtime.arrays import Floats, Links, concatenated, identity, sum_by
from modmax.runtime.jit import kernel


class Expectation(NamedTuple):
    """A null model. Each layer loses sign * resolution * sum(out_C * in_C) / volume by it."""

    strength: Floats  # (n, 2): out and in.
    volumes: Floats  # For each layer.
    sign: int

    @property
    def total(self) -> float:
        return float(self.volumes.sum())


class Weights(NamedTuple):
    """A graph's own adjacency and its coupling, in one unit."""

    links: Links
    graph: Graph
    copies: Copies | None  # None without layers.
    coupling: float

    @staticmethod
    def of(problem: Problem) -> "Weights":
        # Not the read-only views, for which Numba would compile every kernel a second time.
        graph, links = problem.graph, problem.graph._adjacency
        if not graph.layers:
            return Weights(links, graph, None, 0.0)
        return Weights(links, graph, Copies.of(graph), problem.coupling)

    @property
    def n_layers(self) -> int:
        return max(len(self.graph.layers), 1)

    @property
    def _are_ones(self) -> bool:
        return self.links is self.graph._adjacency and not self.graph.weighted

    def largest(self) -> float:
        values = self.links.values[:1] if self._are_ones else self.links.values
        return float(max(values.max(), -values.min(), self.coupling))

    def absolute_total(self) -> float:
        return self.configuration_model(1).total + self.configuration_model(-1).total

    def configuration_model(self, sign: int) -> Expectation:
        """Return the null model that keeps each node's strength in the weights of one sign."""
        graph = self.graph
        strength = _strengths(
            self.links, self._are_ones, graph.directed, graph.n_loops > 0, float(sign)
        )
        if self.copies is None:
            return Expectation(strength, strength[:, 0].sum(keepdims=True), sign)
        return Expectation(strength, sum_by(self.copies.layer, strength[:, 0], self.n_layers), sign)


@kernel
def _strengths(
    links: Links, are_ones: bool, directed: bool, has_loops: bool, sign: float
) -> Floats:
    """An undirected node has half of its degree as out-strength and half as in-strength."""
    indptr, indices, values = links
    strength = np.zeros((len(indptr) - 1, 2), np.float64)
    for node in range(len(strength)):
        leaving = max(sign, 0.0) * (indptr[node + 1] - indptr[node]) if are_ones else 0.0
        if not are_ones:
            for edge in range(indptr[node], indptr[node + 1]):
                leaving += max(sign * values[edge], 0.0)
        if directed or has_loops:
            for edge in range(indptr[node], indptr[node + 1]):
                if directed:
                    strength[indices[edge], 1] += max(sign * values[edge], 0.0)
                elif indices[edge] == node:
                    leaving += max(sign * values[edge], 0.0)
        if directed:
            strength[node, 0] = leaving
        else:
            strength[node, 0] = strength[node, 1] = leaving / 2
    return strength


def assembled(
    problem: Problem, weights: Weights, nulls: list[Expectation], total: float
) -> Objective:
    """Return the objective whose quality is its value over `total` and all couplings."""
    objective, coupling = _pairs_only(problem, weights, total), None
    nulls = [null for null in nulls if null.total > 0]
    if weights.copies is not None and weights.coupling > 0:
        both_orders = weights.coupling * (2 if weights.graph.directed else 1)
        coupling = coupling_of(weights.copies, both_orders, problem.ordered)
        objective = _coupled(objective, coupling)
    if weights.copies is None and nulls and nulls[0].sign > 0:
        first = nulls.pop(0)
        if first.total != total:  # Kernels divide by the total, not by this model's volume.
            first.strength[:, 1] = first.strength[:, 1] / first.total * total
        objective = objective._replace(strength=first.strength)
    return objective._replace(terms=_terms(weights, nulls, coupling))


def _pairs_only(problem: Problem, weights: Weights, total: float) -> Objective:
    """Take out the loops, and add up the two arcs of a pair."""
    links, graph, count = weights.links, problem.graph, problem.graph.n_nodes
    loops = np.zeros(count)
    if graph.directed or graph.n_loops:
        indptr, indices, values = links
        sources = np.repeat(identity(count), np.diff(indptr))
        is_loop = sources == indices
        loops[sources[is_loop]] = values[is_loop]
        if graph.directed:
            links = both_ways(count, sources, indices, values, ~is_loop)
        else:
            indptr = indptr - np.searchsorted(np.flatnonzero(is_loop), indptr).astype(np.uint32)
            links = Links(indptr, indices[~is_loop], values[~is_loop])
    objective = Objective(*links, np.zeros((count, 2)), loops, problem.resolution, total, total)
    return aggregate(objective, identity(count), count) if graph.directed else objective


def _coupled(objective: Objective, coupling: Coupling) -> Objective:
    pairs = edges_once(objective).joined(coupling.pairs)
    links = both_ways(objective.n_nodes, *pairs, np.ones(len(pairs.weights), np.bool_))
    # A clique's term also pairs each copy with itself.
    loops = objective.loops - (0 if coupling.clique_of is None else coupling.weight / 2)
    total = objective.total + coupling.total
    return Objective(*links, objective.strength, loops, objective.resolution, total, total)


def _terms(weights: Weights, nulls: list[Expectation], coupling: Coupling | None) -> Terms | None:
    """Make a term of each null model in each layer, and of each clique of copies."""
    count = len(weights.links.indptr) - 1
    entries = []
    charges: list[float] = []
    for null in nulls:
        nodes = np.flatnonzero(null.strength.any(axis=1))
        layer = np.zeros_like(nodes) if weights.copies is None else weights.copies.layer[nodes]
        strength = null.strength[nodes]
        strength[:, 1] /= null.volumes[layer]
        entries.append((nodes, len(charges) + layer, strength))
        charges += [float(null.sign)] * weights.n_layers
    bonuses = [0.0] * len(charges)
    if coupling is not None and coupling.clique_of is not None:
        entries.append((np.arange(count), len(charges) + coupling.clique_of, np.ones((count, 2))))
        n_cliques = int(coupling.clique_of.max()) + 1
        charges, bonuses = charges + [0.0] * n_cliques, bonuses + [coupling.weight / 2] * n_cliques
    if not entries:
        return None
    nodes, ids, strength = concatenated(*entries)
    indptr, order = group_by(nodes.astype(np.uint32), count)
    ids = ids[order].astype(np.uint32)
    return Terms(indptr, ids, strength[order], np.array(charges), np.array(bonuses))
