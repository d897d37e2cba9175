"""An objective at one resolution in whole numbers of any size, and the checks of the reductions.

A partition's *value* is the weight inside its communities, less out(C) * into(C) for each
community C and each null model. The *gain* of two nodes is what they add to the value by sharing
a community. Weights have any sign, and no strength is negative. So a pair with no edge never
gains, on which every check here rests.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from modmax.certificate.objectives import ExactObjective, NullModel
from modmax.certificate.records import MAX_ATTRACTED_PAIRS, require
from modmax.runtime.arrays import Integers

Strengths = dict[int, tuple[int, int]]  # Out and in, for each null model that has any.


def _add(total: Strengths, more: Strengths) -> None:
    for model, (out, into) in more.items():
        out_so_far, in_so_far = total.get(model, (0, 0))
        total[model] = out_so_far + out, in_so_far + into


def _charge(source: Strengths, target: Strengths) -> int:
    """Return what the null models charge for one order of a pair."""
    return sum(out * target[model][1] for model, (out, _) in source.items() if model in target)


@dataclass
class Network:
    links: list[dict[int, int]]  # The weight between two nodes, listed under both.
    loops: list[int]
    strengths: list[Strengths]

    @staticmethod
    def empty(count: int) -> "Network":
        return Network([{} for _ in range(count)], [0] * count, [{} for _ in range(count)])

    def add(self, i: int, j: int, weight: int) -> None:
        if i == j:
            self.loops[i] += weight
        else:
            self.links[i][j] = self.links[j][i] = self.links[i].get(j, 0) + weight

    def gain(self, i: int, j: int) -> int:
        one, other = self.strengths[i], self.strengths[j]
        return self.links[i].get(j, 0) - _charge(one, other) - _charge(other, one)

    def strengths_of(self, nodes: Sequence[int]) -> Strengths:
        total: Strengths = {}
        for i in nodes:
            _add(total, self.strengths[i])
        return total

    def weights_within(self, nodes: Sequence[int]) -> dict[tuple[int, int], int]:
        """List each edge among these nodes once, by the positions of its ends among them."""
        position = {node: index for index, node in enumerate(nodes)}
        return {
            (position[i], position[j]): weight
            for i in nodes
            for j, weight in self.links[i].items()
            if i < j and j in position
        }

    def value_apart(self, nodes: Sequence[int]) -> int:
        """Return the value of leaving each of these nodes alone."""
        return sum(self.loops[i] - _charge(self.strengths[i], self.strengths[i]) for i in nodes)

    def merged(self, group_of: list[int]) -> "Network":
        """Make one node of each group."""
        result = Network.empty(max(group_of) + 1)
        for i, group in enumerate(group_of):
            result.loops[group] += self.loops[i]
            _add(result.strengths[group], self.strengths[i])
            for j, weight in self.links[i].items():
                if i < j:
                    result.add(group, group_of[j], weight)
        return result


def whole_network(
    objective: ExactObjective, resolution: Fraction, *, relaxed: bool
) -> tuple[Network, int, Fraction]:
    """Return a network, a denominator and a constant: quality <= value / denominator + constant.

    A null model that attracts becomes an edge for each of its pairs, and the two sides are then
    equal. If `relaxed`, the most that it can ever add goes into the constant instead.
    """
    nulls = [null.scaled(resolution) for null in objective.nulls if resolution]
    factors = [each.factor for each in objective.edges] + [null.factor for null in nulls]
    denominator = math.lcm(*(factor.denominator for factor in factors))
    network, constant = Network.empty(objective.n_nodes), resolution * objective.rebate
    for first, second, weights, factor in objective.edges:
        multiple = int(factor * denominator)
        for i, j, weight in zip(first.tolist(), second.tolist(), weights.tolist(), strict=True):
            network.add(i, j, multiple * weight)
    room = MAX_ATTRACTED_PAIRS + sum(map(len, network.links))
    for model, null in enumerate(nulls):
        multiple = int(null.factor * denominator)
        if multiple > 0:
            for i, out, into in _rows(null):
                network.strengths[i][model] = multiple * out, into
        elif relaxed:
            constant -= null.factor * int(null.out.sum()) * int(null.into.sum())
        else:
            room -= len(null.nodes) * (len(null.nodes) - 1) // 2
            require(room >= 0, "too many pairs attract each other for a proof that lists them")
            for (i, out, _), (j, _, into) in product(_rows(null), repeat=2):
                network.add(i, j, -multiple * out * into)
    return network, denominator, constant


def _rows(null: NullModel) -> list[tuple[int, int, int]]:
    return list(zip(null.nodes.tolist(), null.out.tolist(), null.into.tolist(), strict=True))


def united(count: int, pairs: Integers) -> Integers:
    """Unite the pairs, and number the groups in the order of their lowest members."""
    if len(pairs) == 0:
        return np.arange(count)
    links = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(count, count))
    _, labels = connected_components(links, directed=False)
    _, lowest = np.unique(labels, return_index=True)
    return np.argsort(np.argsort(lowest))[labels]


def check_parts(network: Network, part_of: list[int]) -> list[list[int]]:
    """Return the parts' nodes, if no pair across two parts gains.

    Cutting communities along such parts loses nothing, so some optimum has none that spans two.
    """
    parts: list[list[int]] = [[] for _ in range(max(part_of) + 1)]
    for i, part in enumerate(part_of):
        parts[part].append(i)
        for j in network.links[i]:
            if part_of[j] != part:
                require(network.gain(i, j) <= 0, "it splits an edge that gains")
    return parts


def check_merges(
    network: Network, part_of: list[int], merges: list[list[int]], followers: list[list[int]]
) -> None:
    """Check that some optimum keeps all of these pairs together.

    Take one whose communities lie within parts. Each follower can join its leader at no loss, and
    as it has only one, they all can in turn. That is still such an optimum, and *every* such
    optimum has the merges.
    """
    parts, strengths = check_parts(network, part_of), network.strengths
    totals = [network.strengths_of(part) for part in parts]
    links = [
        {j: weight for j, weight in own.items() if part_of[j] == part}
        for own, part in zip(network.links, part_of, strict=True)
    ]
    degree = [sum(map(abs, own.values())) for own in links]
    # The most that uniting two communities of a part can cost.
    largest_cost = [_charge(total, total) for total in totals]
    for i, own in enumerate(links):
        largest_cost[part_of[i]] -= sum(w for j, w in own.items() if w < 0 and i < j)

    def least_gain(i: int, j: int, a: int, b: int) -> int:
        """Suppose i and j apart, and bound a (i's gain by joining j) + b (j's by joining i).

        It is at least (a + b) gain(i, j) - sum |a gain(i, k) - b gain(j, k)| over the other k.
        """
        differs = a * degree[i] + b * degree[j] - (a + b) * abs(links[i][j])
        for k, weight in links[i].items():
            own, other = a * weight, b * links[j].get(k, 0)
            differs -= abs(own) + abs(other) - abs(own - other)
        for model in strengths[i].keys() | strengths[j].keys():
            out, into = totals[part_of[i]][model]
            (out_i, in_i), (out_j, in_j) = (strengths[k].get(model, (0, 0)) for k in (i, j))
            differs += abs(a * out_i - b * out_j) * (into - in_i - in_j)
            differs += abs(a * in_i - b * in_j) * (out - out_i - out_j)
        return (a + b) * network.gain(i, j) - differs

    size = [sum(map(abs, own.values())) for own in network.links]
    require(
        all(links[i].get(j) for i, j in merges + followers),
        "it merges two nodes that have no edge within a part",
    )
    for i, j in merges:
        size_i, size_j = (size[k] + 2 * abs(network.loops[k]) for k in (i, j))
        require(
            links[i][j] > largest_cost[part_of[i]]
            or least_gain(i, j, 1, 0) > 0
            or least_gain(i, j, size_j, size_i) > 0,
            "it merges two nodes that an optimum may keep apart",
        )
    require(len({i for i, _ in followers}) == len(followers), "a node follows two others")
    require(
        all(least_gain(i, j, 1, 0) >= 0 for i, j in followers),
        "a node follows another that it may lose by joining",
    )
