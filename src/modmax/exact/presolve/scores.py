"""Exact qualities, of the whole problem and of each part, for whatever floats cannot decide."""

import math
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from modmax.certificate.objectives import ExactObjective, NullModel, WholeEdges, common_step
from modmax.model.problem import Problem
from modmax.model.rounding import as_decimal
from modmax.runtime.arrays import Indices, Integers

LEAST_SAMPLED_ENTRIES = 20_000
LEAST_UNIT = 1e-11  # Of a large graph's weights, as a share of their sum.


class ExactProblem:
    """A problem in whole numbers. They are made on first use, which an unproven run may not."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @cached_property
    def objective(self) -> ExactObjective:
        return ExactObjective.of(self.problem)

    @cached_property
    def may_have_grid(self) -> bool:
        """Measured weights show in a few that they have none, and take long to make whole."""
        weights = self.problem.graph._adjacency.values
        if len(weights) < LEAST_SAMPLED_ENTRIES:
            return True
        sample = np.abs(weights[:: len(weights) // 20])
        return bool(
            common_step(map(as_decimal, sample)) > LEAST_UNIT * len(weights) * np.median(sample)
        )

    def step(self, resolution: Fraction) -> Fraction:
        """Return a step by whose multiples all values differ, as a share of the total, or 0.

        For modularity with whole weights of sum m and a resolution of p/q, it is 1 / (q m^2),
        halved if undirected.
        """
        if not self.may_have_grid:
            return Fraction(0)
        return self.objective.step(resolution) / self.objective.scale


class _ByPart(NamedTuple):
    """The rows of a table, in the order of their parts."""

    rows: Integers
    parts: Indices

    @staticmethod
    def of(rows: Integers, parts: Indices) -> "_ByPart":
        order = np.argsort(parts, kind="stable")
        return _ByPart(rows[order], parts[order])

    def of_part(self, number: int) -> Integers:
        return self.rows[slice(*self.parts.searchsorted([number, number + 1]))]


class ExactParts:
    """Each part of a reduction as an objective of its own, in a time that is the part's alone."""

    def __init__(self, whole: ExactProblem, node_of: Indices, part_of: Indices) -> None:
        self._whole, self._node_of, self._part_of = whole, node_of, part_of

    @cached_property
    def _edges(self) -> list[tuple[WholeEdges, _ByPart]]:
        groups = []
        for edges in self._whole.objective.edges:
            first, second = (self._node_of[ends].astype(np.int64) for ends in edges[:2])
            parts = self._part_of[first]
            rows = np.flatnonzero((first != second) & (parts == self._part_of[second]))
            merged = edges._replace(first=first, second=second)
            groups.append((merged, _ByPart.of(rows, parts[rows])))
        return groups

    @cached_property
    def _nulls(self) -> list[tuple[NullModel, _ByPart]]:
        models = []
        for null in self._whole.objective.nulls:
            nodes, merged = np.unique(self._node_of[null.nodes], return_inverse=True)
            out, into = np.zeros((2, len(nodes)), null.out.dtype)
            np.add.at(out, merged, null.out)
            np.add.at(into, merged, null.into)
            rows = _ByPart.of(np.arange(len(nodes)), self._part_of[nodes])
            models.append((NullModel(nodes.astype(np.int64), out, into, null.factor), rows))
        return models

    def of(self, members: Indices) -> ExactObjective:
        """Return the part on these nodes, but for a constant, in the largest units that it has."""
        number, place = int(self._part_of[members[0]]), members.searchsorted
        edges, nulls = [], []
        for group, by_part in self._edges:
            first, second, weights, factor = group.select(by_part.of_part(number))
            if unit := math.gcd(*weights.tolist()):
                edges.append(
                    WholeEdges(place(first), place(second), weights // unit, factor * unit)
                )
        for null, by_part in self._nulls:
            rows = by_part.of_part(number)
            nodes, out, into = null.nodes[rows], null.out[rows], null.into[rows]
            out_unit, in_unit = math.gcd(*out.tolist()), math.gcd(*into.tolist())
            if factor := null.factor * out_unit * in_unit:
                nulls.append(NullModel(place(nodes), out // out_unit, into // in_unit, factor))
        return ExactObjective(len(members), edges, nulls, scale=self._whole.objective.scale)
