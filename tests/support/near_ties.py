"""Tiny problems with near ties and extreme weights, and every partition's exact quality."""

import math
import random
from fractions import Fraction

import numpy as np
from brute_force import all_partitions, as_sets, connected
from formulas import KINDS, as_fractions, pair_matrix, random_problem

import modmax


def _weights(rng):
    heavy = 10.0 ** rng.choice([5, 8, 11, 13, 16, 30, 90])
    return rng.choice(
        [
            [0.3, 0.1 + 0.2],
            [0.1, 0.2, 0.3, 0.1 + 0.2, 0.7],
            [1, math.nextafter(1, 2), math.nextafter(1, 0)],
            [1, *(1 + rng.choice([1, 2, -1]) * 10.0 ** -rng.randint(7, 15) for _ in range(2))],
            [1, 1, 1, 2, 3, heavy],
            [1, 1 + 1e-10, rng.random() + 0.5, 1, heavy],
            [1, 1, 1 / heavy, 2 / heavy],
            [10.0 ** rng.randint(-200, 99) for _ in range(3)] + [1e99, 1e-200] * rng.randint(0, 1),
            [10 ** rng.uniform(-12, 12) for _ in range(6)],
            [10 ** rng.randint(3, 7) + rng.randint(0, 2) for _ in range(2)],
            [1 / 3, 2 / 3, 1],
            [1],
        ]
    )


def _constraints(rng, nodes):
    def some(count):
        return rng.sample(nodes, min(count, len(nodes)))

    choices = {
        "n_communities": rng.randint(1, min(4, len(nodes))),
        "max_communities": rng.randint(1, 3),
        "min_size": 2,
        "max_size": rng.randint(2, 4),
        "together": [some(2)],
        "apart": [some(rng.randint(2, 3))],
        "fixed": {node: rng.randrange(2) for node in some(3)},
    }
    return dict(rng.sample(sorted(choices.items()), rng.randint(1, 2)))


def hard_problem(seed, most_nodes=7):
    """Draw a problem of any kind. A third have constraints, which no partition may meet."""
    rng, kinds = random.Random(f"hard {seed}"), [*KINDS.values(), *[KINDS["modularity"]] * 3]
    while True:
        sizes, kind = _weights(rng), kinds[seed % len(kinds)]
        problem = random_problem(kind, rng.random(), most_nodes, sizes, [-w for w in sizes[:4]])
        options = {}
        if problem.has_resolution and rng.random() < 0.5:
            usual = [1, 1.1, 1.2, 1.25, 1 / 3, 0.1 + 0.2, 1 + 1e-12, rng.uniform(0, 2)]
            options["resolution"] = rng.choice([*usual, 1e-13, 1e-300, 1e6, 1e11, 1e12])
        if rng.random() < 0.35:
            options |= _constraints(rng, list(problem.graph.nodes))
        elif problem.objective == "cpm" and rng.random() < 0.4:
            some = [1, 1 + 1e-13, 0.1 + 0.2, 0.3, 0, 1e-9, 1e12]
            options["node_size"] = {node: rng.choice(some) for node in problem.graph.nodes}
        if problem.graph.layers and rng.random() < 0.3:
            options["coupling"] = rng.choice([0.3, 0.1 + 0.2, 1 + 1e-13, 1e-100, 1e12])
        largest = max(abs(problem.graph.edges().weights))
        if problem.definition.is_modularity or largest > 1e-100:
            try:
                return modmax.Problem(problem, **options)
            except modmax.InfeasibleError:
                pass


def _allowed(problem, partitions):
    """Flag the partitions that meet the constraints, as `docs/constraints.md` defines them."""
    given, count = problem.record(), partitions.shape[1]
    members = partitions[:, :, None] == np.arange(count)
    is_used = members.any(axis=1)
    sizes = np.ones(count) if problem.sizes is None else problem.sizes
    loads, n_used = sizes @ members, is_used.sum(axis=1)
    allowed = (n_used == given.get("n_communities", n_used)) & (
        n_used <= given.get("max_communities", count)
    )
    fits = (loads >= given.get("min_size", 0)) & (loads <= given.get("max_size", np.inf))
    allowed &= (fits | ~is_used).all(axis=1)
    fixed = given.get("fixed", [])
    for group in [*given.get("together", []), *fixed]:
        allowed &= (partitions[:, group] == partitions[:, group[:1]]).all(axis=1)
    for group in [*given.get("apart", []), [each[0] for each in fixed]]:
        allowed &= members[:, group].sum(axis=1).max(axis=1) <= 1
    return allowed


class ExactOracle:
    """Each allowed partition's line, in whole multiples of `unit`. No float takes part."""

    def __init__(self, problem):
        self.problem, count = problem, problem.graph.n_nodes
        self.partitions = all_partitions(count)
        self.partitions = self.partitions[_allowed(problem, self.partitions)]
        plain = problem.without_constraints()
        at_1, self._rebate = pair_matrix(modmax.Problem(plain, resolution=1), as_fractions)
        self._inside = at_1
        if problem.has_resolution:
            self._inside = pair_matrix(modmax.Problem(plain, resolution=0), as_fractions)[0]
        self._null = self._inside - at_1
        self.scale = 1 if problem.definition.is_modularity else abs(self._inside).sum()
        entries = [*self._inside.flat, *self._null.flat]
        self.unit = Fraction(1, math.lcm(*(Fraction(each).denominator for each in entries)))
        self.inside, self.null = map(self._sums, (self._inside, self._null))
        self.resolution = Fraction(str(problem.resolution))

    def _sums(self, matrix):
        count = len(matrix)
        whole = np.frompyfunc(lambda entry: int(entry / self.unit), 1, 1)(matrix)
        worth = np.zeros(1, object)  # Of each set of the nodes so far.
        for node in range(count):
            pull = np.array([whole[node, node]], object)
            for other in range(node):
                pull = np.append(pull, pull + (whole[node, other] + whole[other, node]))
            worth = np.append(worth, worth + pull)
        sets = 2 ** np.arange(count) @ (self.partitions[:, :, None] == np.arange(count))
        return worth[sets].sum(axis=1)

    def _values(self, resolution):
        return self.inside * resolution.denominator - self.null * resolution.numerator

    def _quality(self, value, resolution):
        return value * self.unit / resolution.denominator + resolution * self._rebate

    def maximum(self, resolution=None):
        resolution = self.resolution if resolution is None else resolution
        return self._quality(self._values(resolution).max(), resolution)

    def quality(self, labels, resolution=None):
        """It fails for a partition that breaks a constraint."""
        resolution = self.resolution if resolution is None else resolution
        in_order = list(dict.fromkeys(labels.tolist()))
        named = [in_order.index(label) for label in labels.tolist()]
        (row,) = np.flatnonzero((self.partitions == named).all(axis=1))
        value = self.inside[row] * resolution.denominator - self.null[row] * resolution.numerator
        return self._quality(value, resolution)

    def optima(self, within):
        """Return the set of wanted partitions with connected communities."""
        values = self._values(self.resolution)
        loss = Fraction(str(within)) / self.unit * self.resolution.denominator
        near = self.partitions[values >= values.max() - math.floor(loss)]
        return set(map(as_sets, connected(self.problem, self._inside != 0, near)))
