"""An independent part of the graph, and how close a bound must come to prove it."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.core.arrays import EPSILON, identity
from modmax.core.graph import Graph
from modmax.core.objective import Objective, edge_gains, value_of

# Where modularity moves in finer steps than this, a bound this close counts as a proof.
FINEST_STEP = 1e-9


def grid_step(graph: Graph, resolution: float) -> float:
    """Return a step by whose multiples all modularities differ, or 0 if it is too fine to use.

    With whole weights of sum m and a resolution of p/q, it is 1 / (q m^2), halved if undirected.
    """
    values, counts = np.unique(graph.weights, return_counts=True)
    numerator, denominator, total = 0, 1, Fraction(0)
    for value, count in zip(map(float, values), map(int, counts), strict=True):
        weight = Fraction(repr(value))
        numerator = math.gcd(numerator, weight.numerator)
        denominator = math.lcm(denominator, weight.denominator)
        total += count * weight
        m = total * denominator / numerator
        step = 1 / (Fraction(repr(resolution)).denominator * m * m * (1 if graph.directed else 2))
        if step < FINEST_STEP:  # It only gets finer from here.
            return 0.0
    return float(step)


class EdgeBound(NamedTuple):
    """The value if every gainful edge, and no other pair, could be inside a community."""

    value: float
    magnitude: float

    @staticmethod
    def of(objective: Objective) -> "EdgeBound":
        gains = edge_gains(objective)
        alone = value_of(objective, identity(objective.n_nodes))
        magnitude = abs(alone) + float(objective.strength.sum())
        return EdgeBound(alone + float(np.maximum(gains, 0.0).sum()) / 2, magnitude)

    def rounded_up(self, n_additions: int) -> float:
        return self.value + 4 * EPSILON * n_additions * self.magnitude


class Part(NamedTuple):
    """A part's objective, with the scales that its search needs. All are in units of value."""

    objective: Objective
    null_factor: float
    unit: float  # The mean edge weight.
    mean_strength: float
    magnitude: float  # At least the sum of the sizes of all terms in a value.
    n_additions: int  # At least the number of roundings behind any one of its numbers.
    reach: float  # A subproblem is closed when its bound is below the best value plus this.
    slack: float  # What a closed subproblem may still hold above the best value.

    @staticmethod
    def of(objective: Objective, n_additions: int, step: float) -> "Part":
        """`step` is the whole graph's `grid_step`."""
        null_factor = objective.resolution / objective.total
        out_total, in_total = objective.strength.sum(axis=0).tolist()
        volume = (out_total + in_total) / 2
        # A partition no worse than singletons has null terms of at most twice the volume.
        rounding = 4 * EPSILON * n_additions * volume
        # Without a grid, the parts share half of the finest step by their volumes.
        allowance = step * objective.total if step else FINEST_STEP / 2 * volume
        return Part(
            objective=objective,
            null_factor=null_factor,
            unit=max(float(objective.weights.mean()), 1e-100),
            mean_strength=2 * volume / objective.n_nodes,
            magnitude=volume + null_factor * out_total * in_total,
            n_additions=n_additions,
            reach=allowance - 2 * rounding,
            slack=0.0 if step else max(allowance, 2 * rounding),
        )
