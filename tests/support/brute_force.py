"""Small random problems, and their optima by enumeration. modmax only holds the input."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np
from formulas import as_fractions, pair_matrix, random_problem

import modmax


class Case(NamedTuple):
    graph: nx.Graph  # On the nodes 0, ..., n - 1.
    resolution: float


WEIGHTS = [
    lambda rng: 1,
    lambda rng: 1,
    lambda rng: rng.randint(1, 5),
    lambda rng: rng.randint(1, 30) / 10,
    lambda rng: rng.random() + 0.01,
    lambda rng: 10 ** rng.uniform(-4, 4),
]


def random_case(seed, most_nodes=10):
    """Draw a graph that may be weighted, directed, looped, disconnected or highly symmetric."""
    rng = random.Random(seed)
    count = rng.choice([rng.randint(2, most_nodes), most_nodes, most_nodes - 1])
    graph = nx.DiGraph() if rng.random() < 0.3 else nx.Graph()
    graph.add_nodes_from(range(count))
    weight, density = rng.choice(WEIGHTS), rng.choice([0.15, 0.3, 0.4, 0.5, 0.7])
    pairs = list(combinations(range(count), 2))
    if graph.is_directed():
        pairs += [(v, u) for u, v in pairs]
    shape = rng.random()
    if shape < 0.1:  # A ring.
        pairs = [(u, (u + 1) % count) for u in range(count)]
    elif shape < 0.2:  # A tree.
        pairs = [(u, rng.randrange(u)) for u in range(1, count)]
    elif shape < 0.35:  # Bipartite graphs have weak relaxations.
        pairs = [(u, v) for u, v in pairs if (u + v) % 2 and rng.random() < density + 0.2]
    else:
        pairs = [pair for pair in pairs if rng.random() < density]
    if rng.random() < 0.25:
        pairs += [(u, u) for u in range(count) if rng.random() < 0.3]
    graph.add_weighted_edges_from((u, v, weight(rng)) for u, v in pairs or [(0, 1)])
    resolutions = [1, 1, 1, 1, 0, 0.5, 2, 5, round(rng.uniform(0, 2), 1), rng.uniform(0, 5)]
    return Case(graph, rng.choice([*resolutions, rng.uniform(0.7, 1.3)]))


@cache
def all_partitions(count):
    """Return one row of labels for each partition of `count` nodes."""
    rows = [(0,)]
    for _ in range(count - 1):
        rows = [(*row, label) for row in rows for label in range(max(row) + 2)]
    return np.array(rows, np.int8)


@cache
def _communities_as_bits(count):
    labels, bits = all_partitions(count), 2 ** np.arange(count)
    return np.array([(labels == label) @ bits for label in range(count)])


def all_modularities(case):
    """Return the modularity of each row of `all_partitions`."""
    count = len(case.graph)
    arcs = nx.to_numpy_array(case.graph, range(count))
    if not case.graph.is_directed():
        arcs += np.diag(arcs.diagonal())
    arcs /= arcs.sum()
    matrix = arcs - case.resolution * np.outer(arcs.sum(axis=1), arcs.sum(axis=0))
    return _all_sums(matrix)


def _all_sums(matrix):
    """Add up the entries within communities, for each row of `all_partitions`."""
    count = len(matrix)
    subsets = (np.arange(2**count)[:, None] >> np.arange(count)) & 1
    worth = ((subsets @ matrix) * subsets).sum(axis=1)
    return worth[_communities_as_bits(count)].sum(axis=0)


def exact_modularity(case, labels):
    """Return a fraction, with each weight and the resolution read as its shortest decimal."""
    arcs = [(u, v, Fraction(str(w))) for u, v, w in case.graph.edges(data="weight", default=1)]
    if not case.graph.is_directed():
        arcs += [(v, u, w) for u, v, w in arcs]
    total = sum(w for _, _, w in arcs)
    inside = sum(w for u, v, w in arcs if labels[u] == labels[v])
    null = sum(
        sum(w for u, _, w in arcs if labels[u] == c) * sum(w for _, v, w in arcs if labels[v] == c)
        for c in set(labels)
    )
    return inside / total - Fraction(str(case.resolution)) * null / total**2


def varied_problem(kind, seed):
    """Draw a problem of up to 9 nodes, whose weights may tie, cancel as decimals, or spread."""
    rng = random.Random(f"weights {seed}")
    sizes = rng.choice(
        [
            [1],
            [1, 1, 2, 0.5],
            [0.1, 0.2, 0.3],
            list(range(1, 8)),
            [rng.random() + 0.01 for _ in range(20)],
            [10 ** rng.uniform(-3, 3) for _ in range(6)],
        ]
    )
    negatives = [-size for size in sizes]
    return random_problem(
        kind, seed, rng.choice([6, 8, 9, 9]), sizes * rng.randint(1, 3), negatives
    )


def at_least(count, seeds):
    """Return enough seeds for a test that also counts how often it met the case it is about."""
    return range(seeds.start, seeds.start + max(len(seeds), count))


def as_sets(labels):
    return frozenset(frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels))


def connected(problem, adjacent, partitions):
    """Keep the partitions that `optima` counts. `adjacent` flags the edges and the couplings."""
    graph, edges = problem.graph, problem.graph.edges()
    if problem.objective.startswith("signed"):
        negative = np.zeros(adjacent.shape, bool)
        negative[edges.sources, edges.targets] = edges.weights < 0
        negative |= negative.T & (not graph.directed)
        layer = np.array([node[1] if graph.layers else 0 for node in graph.nodes])
        adjacent |= np.outer(negative.any(axis=1), negative.any(axis=0)) & (layer[:, None] == layer)
    given = problem.record()
    for group in [*given.get("together", []), *given.get("fixed", [])]:
        adjacent[np.ix_(group, group)] = True
    adjacent |= bool(given.keys() & {"n_communities", "max_communities", "min_size"})
    together = partitions[:, :, None] == partitions[:, None, :]
    reached = together & (adjacent | adjacent.T | np.eye(graph.n_nodes, dtype=bool))
    for _ in range(4):
        reached = reached @ reached
    return partitions[(reached == together).all(axis=(1, 2))]


class Oracle:
    """Every partition's quality under a problem: floats to sift them, and fractions to decide."""

    def __init__(self, problem, allowed=slice(None)):
        """`allowed` flags the rows of `all_partitions` that meet the problem's constraints."""
        self.problem, self.partitions = problem, all_partitions(problem.graph.n_nodes)[allowed]
        matrix, constant = pair_matrix(modmax.Problem(problem, resolution=1), as_fractions)
        self._inside = matrix
        if problem.has_resolution:
            self._inside = pair_matrix(modmax.Problem(problem, resolution=0), as_fractions)[0]
        self._null, self._rebate = self._inside - matrix, constant
        # What a tolerance is relative to: 1, or the sizes of all weights and couplings.
        self.scale = 1.0
        if not problem.definition.is_modularity:
            self.scale = float(abs(self._inside).sum())
        self.rounding = 1e-12 * float(self.scale + abs(self._null).sum())
        self._rough = [
            _all_sums(each.astype(float))[allowed] for each in (self._inside, self._null)
        ]

    def allows(self, labels):
        together = self.partitions[:, :, None] == self.partitions[:, None, :]
        return (together == (labels[:, None] == labels)).all(axis=(1, 2)).any()

    def _line(self, labels):
        together = labels[:, None] == labels
        return self._inside[together].sum(), self._null[together].sum() - self._rebate

    def quality(self, labels, resolution=None):
        resolution = self.problem.resolution if resolution is None else resolution
        inside, null = self._line(labels)
        return inside - Fraction(str(resolution)) * null

    def _near(self, within):
        rough = self._rough[0] - self.problem.resolution * self._rough[1]
        return self.partitions[rough >= rough.max() - within - self.rounding]

    @property
    def maximum(self):
        return max(map(self.quality, self._near(0)[:200]))

    def optima(self, within):
        """Return the quality of each wanted partition with connected communities."""
        near = connected(self.problem, self._inside != 0, self._near(within))
        exact = {as_sets(labels): self.quality(labels) for labels in near}
        least = max(exact.values()) - Fraction(str(within))
        return {partition: quality for partition, quality in exact.items() if quality >= least}

    def profile(self, low, high):
        """Return the corners from `low` to `high`, and the maximum as a function."""
        inside, null = self._rough
        order = np.argsort(null)
        undominated = order[inside[order] >= np.maximum.accumulate(inside[order]) - self.rounding]
        rounded = np.rint(np.c_[inside, null][undominated] / self.rounding)
        distinct = undominated[np.unique(rounded, axis=0, return_index=True)[1]]
        lines, corners = set(map(self._line, self.partitions[distinct])), [low]
        while corners[-1] < high:
            a, b = max(lines, key=lambda line: (line[0] - corners[-1] * line[1], -line[1]))
            corners.append(min([high, *((a - c) / (b - d) for c, d in lines if d < b)]))
        return corners, lambda resolution: max(a - resolution * b for a, b in lines)
