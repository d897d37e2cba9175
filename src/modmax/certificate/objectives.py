"""Each objective in whole numbers and fractions, built from its definition.

This shares no code with the builders in `model/`, so a slip in either makes a proof fail.
Weights, sizes, the coupling and the resolution mean their shortest decimals.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np

from modmax.model.graph import Graph
from modmax.model.problem import Problem
from modmax.model.rounding import as_decimal as as_decimal
from modmax.runtime.arrays import Flags, Floats, Indices, Integers

Whole = np.ndarray  # Of Python integers where 64 bits might overflow.


def common_step(fractions: Iterable[Fraction]) -> Fraction:
    """Return the largest fraction of which each of these is a whole multiple."""
    ratios = [fraction.as_integer_ratio() for fraction in fractions]
    return Fraction(math.gcd(*(p for p, _ in ratios)), math.lcm(*(q for _, q in ratios)))


class Line(NamedTuple):
    """A partition's quality as a function of the resolution."""

    inside: Fraction
    null: Fraction

    def at(self, resolution: Fraction) -> Fraction:
        return self.inside - resolution * self.null


class WholeEdges(NamedTuple):
    """An edge inside a community adds `factor` times its weight to the quality."""

    first: Integers
    second: Integers
    weights: Whole
    factor: Fraction

    def select(self, which: Flags | Integers) -> "WholeEdges":
        return WholeEdges(self.first[which], self.second[which], self.weights[which], self.factor)

    def scaled(self, factor: Fraction) -> "WholeEdges":
        return self._replace(factor=self.factor * factor)

    @property
    def size(self) -> Fraction:
        return self.factor * int(np.abs(self.weights).sum())


class NullModel(NamedTuple):
    """It takes resolution * factor * out(C) * into(C) off the quality, for each community C.

    With a negative factor it *attracts*: pairs with no edge then gain by sharing a community.
    """

    nodes: Integers
    out: Whole
    into: Whole
    factor: Fraction

    def scaled(self, factor: Fraction) -> "NullModel":
        return self._replace(factor=self.factor * factor)


class ExactObjective(NamedTuple):
    """The quality is what the edges add, less what the null models take, plus a constant."""

    n_nodes: int
    edges: list[WholeEdges]
    nulls: list[NullModel]
    rebate: Fraction = Fraction(0)  # The constant, at resolution 1.
    scale: Fraction = Fraction(1)  # The quality that a certificate calls 1.

    @staticmethod
    def of(problem: Problem) -> "ExactObjective":
        return BUILDERS[problem.objective](problem)

    def line(self, labels: Indices | Integers) -> Line:
        """Score a partition, given as a community number for each node."""
        inside, null = Fraction(0), -self.rebate
        for first, second, weights, factor in self.edges:
            inside += factor * int(weights[labels[first] == labels[second]].sum())
        for nodes, out, into, factor in self.nulls:
            own = labels[nodes]
            count = int(own.max(initial=0)) + 1
            null += factor * int(add_by(own, out, count) @ add_by(own, into, count))
        return Line(inside, null)

    def step(self, resolution: Fraction) -> Fraction:
        """Return a number of which every pair's gain is a whole multiple."""
        steps = [each.factor for each in self.edges]
        for _, out, into, factor in self.nulls:
            # A pair is charged in both orders, which may be the same amount twice.
            steps.append(resolution * factor * (2 if np.array_equal(out, into) else 1))
        return common_step(steps)


def add_by(labels: np.ndarray, amounts: Whole, count: int) -> Whole:
    sums = np.zeros(count, amounts.dtype)
    np.add.at(sums, labels, amounts)
    return sums


def _in_whole_units(numbers: Floats) -> tuple[Whole, Fraction]:
    """Return whole numbers, and the unit that they count."""
    if (numbers == 1).all():
        return np.ones(len(numbers), np.int64), Fraction(1)
    distinct, places = np.unique(numbers, return_inverse=True)
    ratios = [Decimal(repr(number)).as_integer_ratio() for number in distinct.tolist()]
    denominator = math.lcm(*{q for _, q in ratios})
    whole = [p * (denominator // q) for p, q in ratios]
    common = math.gcd(*whole) or 1
    whole, unit = [each // common for each in whole], Fraction(common, denominator)
    is_small = max(map(abs, whole), default=0) * len(numbers) < 2**30
    return np.array(whole, np.int64 if is_small else object)[places], unit


def _edges(problem: Problem) -> WholeEdges:
    sources, targets, weights = problem.graph.edges()
    return WholeEdges(sources.astype(np.int64), targets.astype(np.int64), *_in_whole_units(weights))


def copies_and_layers(graph: Graph) -> tuple[list[int], list[int]]:
    """For each (node, layer) of a graph with layers, number the node and the layer."""
    nodes: Any = graph.nodes
    originals: dict[Hashable, int] = {}
    layers = {layer: number for number, layer in enumerate(graph.layers)}
    copy_of = [originals.setdefault(node, len(originals)) for node, _ in nodes]
    return copy_of, [layers[layer] for _, layer in nodes]


def _layers(graph: Graph) -> list[Integers]:
    """List each layer's nodes. A graph without layers is one layer."""
    if not graph.layers:
        return [np.arange(graph.n_nodes)]
    layer_of = np.array(copies_and_layers(graph)[1])
    order = np.argsort(layer_of, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(layer_of[order])) + 1)


def _couplings(problem: Problem) -> WholeEdges:
    """Return the edges between the copies of each node. In a directed graph each is two arcs."""
    graph = problem.graph
    pairs: list[tuple[int, int]] = []
    if graph.layers and problem.coupling:
        copy_of, layer_of = copies_and_layers(graph)
        copies = defaultdict(list)
        for node in sorted(range(graph.n_nodes), key=layer_of.__getitem__):
            copies[copy_of[node]].append(node)
        for own in copies.values():
            if problem.ordered:
                pairs += [(i, j) for i, j in pairwise(own) if layer_of[j] == layer_of[i] + 1]
            else:
                pairs += combinations(own, 2)
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T
    weight = as_decimal(problem.coupling) * (2 if graph.directed else 1) if pairs else Fraction(0)
    return WholeEdges(first, second, np.ones(len(pairs), np.int64), weight)


def _degree_nulls(problem: Problem, edges: WholeEdges, directed: bool) -> Iterator[NullModel]:
    """Yield each layer's null model, which spreads its weight in proportion to the degrees."""
    sizes, count = np.abs(edges.weights), problem.graph.n_nodes
    out, into = add_by(edges.first, sizes, count), add_by(edges.second, sizes, count)
    if not directed:  # Each is then twice the share of the degree that it stands for.
        out = into = out + into
    for nodes in _layers(problem.graph):
        nodes = nodes[(out[nodes] > 0) | (into[nodes] > 0)]
        if total := int(out[nodes].sum()):
            factor = edges.factor / (total if directed else 2 * total)
            yield NullModel(nodes, out[nodes], into[nodes], factor)


def _signed(problem: Problem, *, is_symmetric: bool = True) -> ExactObjective:
    """With no negative weight, this is plain modularity."""
    edges, coupled, directed = _edges(problem), _couplings(problem), problem.graph.directed
    positive, negative = edges.select(edges.weights > 0), edges.select(edges.weights < 0)
    share = 1 / (edges.size + coupled.size)
    positive = positive.scaled(share if is_symmetric or not positive.size else 1 / positive.size)
    negative = negative.scaled(share)
    nulls = list(_degree_nulls(problem, positive, directed))
    if negative.size:
        nulls += [null.scaled(Fraction(-1)) for null in _degree_nulls(problem, negative, directed)]
    groups = [each for each in (positive, negative, coupled.scaled(share)) if len(each.weights)]
    return ExactObjective(problem.graph.n_nodes, groups, nulls)


def _bipartite(problem: Problem) -> ExactObjective:
    edges, sides = _edges(problem), problem.graph.sides
    assert sides is not None, "a Problem checks that"
    is_backwards = sides[edges.first]
    arcs = edges.scaled(1 / edges.size)._replace(
        first=np.where(is_backwards, edges.second, edges.first),
        second=np.where(is_backwards, edges.first, edges.second),
    )
    return ExactObjective(len(sides), [arcs], list(_degree_nulls(problem, arcs, directed=True)))


def _correlation(problem: Problem) -> ExactObjective:
    edges = [_edges(problem), _couplings(problem)]
    return ExactObjective(problem.graph.n_nodes, edges, [], scale=edges[0].size + edges[1].size)


def _cpm(problem: Problem) -> ExactObjective:
    """A community of size n is charged for n (n - 1) / 2 pairs, or twice that if directed."""
    given = np.ones(problem.graph.n_nodes) if problem.sizes is None else problem.sizes
    sizes, unit = _in_whole_units(given)
    half = Fraction(1) if problem.graph.directed else Fraction(1, 2)
    nulls = [
        NullModel(nodes, sizes[nodes], sizes[nodes], half * unit**2)
        for nodes in _layers(problem.graph)
    ]
    return _correlation(problem)._replace(nulls=nulls, rebate=half * unit * int(sizes.sum()))


BUILDERS: dict[str, Callable[[Problem], ExactObjective]] = {
    "modularity": _signed,
    "bipartite": _bipartite,
    "signed": _signed,
    "signed-asymmetric": lambda problem: _signed(problem, is_symmetric=False),
    "cpm": _cpm,
    "correlation": _correlation,
}
