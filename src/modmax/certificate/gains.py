"""The gains among a part's nodes or clusters, as arrays of whole numbers of any size."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.certificate.network import Network
from modmax.certificate.objectives import Whole, add_by
from modmax.runtime.arrays import Floats, Integers


def exact_type(largest: int) -> type:
    """Return a type for sums and products whose size is at most `largest`."""
    return np.int64 if largest < 2**63 else object


def exact_sum(array: Whole) -> int:
    """Add up fewer than 2**31 integers without overflow."""
    if array.dtype == object:
        return int(array.sum())
    return (int((array >> 32).sum()) << 32) + int((array & (2**32 - 1)).sum())


class Strengths(NamedTuple):
    """One null model. A node may be listed several times, and its strengths then add up."""

    nodes: Integers
    out: Whole
    into: Whole

    @property
    def charge(self) -> int:
        """What it takes off the value of one community of all its nodes."""
        return int(self.out.sum()) * int(self.into.sum())


class Gains(NamedTuple):
    """A pair gains the weights of its edges, less what the null models charge it."""

    count: int  # type: ignore[assignment]
    edges: Integers  # (m, 2), with the lower node first. A pair may have several.
    weights: Whole
    nulls: list[Strengths]
    largest: int  # No sum of gains of different pairs is larger in size.

    @staticmethod
    def of(network: Network, nodes: list[int]) -> "Gains":
        weights = network.weights_within(nodes)
        charges = {model: a * b for model, (a, b) in network.strengths_of(nodes).items() if a and b}
        largest = sum(map(abs, weights.values())) + sum(charges.values())
        rows: dict[int, list[tuple[int, int, int]]] = {model: [] for model in charges}
        for index, node in enumerate(nodes):
            for model in network.strengths[node].keys() & rows.keys():
                rows[model].append((index, *network.strengths[node][model]))
        kind = exact_type(largest)
        tables: list[Whole] = [np.array(each, kind).T for each in rows.values()]
        return Gains(
            len(nodes),
            np.array(list(weights), np.int64).reshape(-1, 2),
            np.array(list(weights.values()), kind),
            [Strengths(members.astype(np.int64), out, into) for members, out, into in tables],
            largest,
        )

    def step(self) -> int:
        """Return a number of which every gain is a whole multiple."""
        steps = self.weights.tolist()
        for _, out, into in self.nulls:
            out_step, in_step = math.gcd(*out.tolist()), math.gcd(*into.tolist())
            # A pair is charged in both orders, which may be the same amount twice.
            is_twice = np.array_equal(out // out_step, into // in_step)
            steps.append(out_step * in_step * (2 if is_twice else 1))
        return math.gcd(*steps)

    def edge_bound(self) -> int:
        """Bound what a partition gains, if each pair is listed once. Only an edge can gain."""
        first, second = self.edges.T
        gains = self.weights - self.charges(first, second)
        return exact_sum(gains[gains > 0])

    def merged(self, cluster_of: Integers) -> tuple["Gains", int]:
        """Return the gains among clusters, and the sum of those within them."""
        first, second = cluster_of[self.edges].T
        inside = first == second
        clusters = Gains(
            int(cluster_of.max()) + 1,
            np.column_stack([np.minimum(first, second), np.maximum(first, second)])[~inside],
            self.weights[~inside],
            [null._replace(nodes=cluster_of[null.nodes]) for null in self.nulls],
            self.largest,
        )
        return clusters, int(self.weights[inside].sum()) - clusters.own_charge() + self.own_charge()

    def _strengths(self) -> Iterator[tuple[Whole, Whole]]:
        for nodes, out, into in self.nulls:
            yield add_by(nodes, out, self.count), add_by(nodes, into, self.count)

    def own_charge(self) -> int:
        """Return what the null models charge for leaving each node alone."""
        return sum(int(out @ into) for out, into in self._strengths())

    def charges(self, first: Integers, second: Integers) -> Whole:
        """Return what the null models charge each pair."""
        charges = np.zeros(len(first), self.weights.dtype)
        for out, into in self._strengths():
            _add_charges(charges, out, into, first, second)
        return charges

    def rough_charges(self, first: Integers, second: Integers, unit: Fraction) -> Floats:
        """Return about `charges` over `unit`, or less where a float cannot hold that."""
        charges = np.zeros(len(first))
        for null, strengths in zip(self.nulls, self._strengths(), strict=True):
            out, into = ((each / each.sum()).astype(np.float64) for each in strengths)
            _add_charges(
                charges,
                out * float(min(null.charge / unit, Fraction(10**100))),
                into,
                first,
                second,
            )
        return charges


def _add_charges(
    charges: np.ndarray, out: np.ndarray, into: np.ndarray, first: Integers, second: Integers
) -> None:
    takes_part = (out != 0) | (into != 0)
    pairs = slice(None) if takes_part.all() else takes_part[first] & takes_part[second]
    i, j = first[pairs], second[pairs]
    charges[pairs] += out[i] * into[j] + out[j] * into[i]
