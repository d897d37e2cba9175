"""Rounding a relaxation's multipliers coarsely, for a small certificate.

Near an optimum most reduced costs are about 0, so errors in either direction raise the bound, and
plain rounding needs some 30 bits. Two things bring that down to 9. The multipliers become
multiples of a share of the step of the gains, so that they can still cancel a gain exactly. And
each is rounded the way that gives the lower bound, which lets later rows make up for earlier ones.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.exact.bounds.lanes import Lane
from modmax.exact.bounds.relaxation import Bound, Relaxation
from modmax.runtime.arrays import Floats, Integers
from modmax.runtime.jit import kernel

LEAST_ROWS = 2000  # Fewer are not worth the time.
UNITS_PER_MEDIAN = 48  # In the first attempt, and four times as many with no step.
LOSS_PER_ROW = 0.1  # About the most that rounding costs, in units.
REFINEMENTS, PASSES = (1, 2, 4, 16, 256), 2


class CoarseDuals(NamedTuple):
    unit: Fraction  # As a share of the part's total.
    multipliers: Integers
    loss: float  # How much higher the bound is. It is often lower.
    reduced: Floats


def attempts(relaxation: Relaxation, bound: Bound, spare: float) -> Iterator[CoarseDuals]:
    """Yield ever finer roundings, for the caller to take the first that proves enough."""
    part, subproblem, lanes = relaxation.part, relaxation.subproblem, relaxation.lanes
    exact = np.maximum(subproblem.rows.multipliers, 0.0)
    if np.count_nonzero(exact) < LEAST_ROWS or len(subproblem.limit_rows.rows):
        return
    sample = exact[exact > 0][:: 1 + len(exact) // LEAST_ROWS]
    step, total = part.step or Fraction(1), part.objective.total
    first = float(np.median(sample)) / (UNITS_PER_MEDIAN * (1 if part.step else 4))
    first = max(first, spare / (LOSS_PER_ROW * len(exact)), exact.max() / 2**40)
    before = np.where(subproblem.pairs.apart, -np.inf, bound.reduced)
    gained = np.maximum(before, 0.0).sum()
    ends = np.cumsum([len(lane.limits) for lane in lanes])
    for refinement in REFINEMENTS:
        unit = step * Fraction(2) ** math.floor(math.log2(first / refinement / total / step))
        size = float(unit) * total
        whole, reduced = exact / size, before / size
        for _ in range(PASSES):
            for triangles in (False, True):  # Those come last, as they can mend any one pair.
                for lane, own in zip(lanes, np.split(whole, ends[:-1]), strict=True):
                    _descend(lane, triangles, own, reduced)
            loss = (whole * size - exact) @ relaxation.limits + np.maximum(
                reduced, 0.0
            ).sum() * size
            yield CoarseDuals(unit, whole.astype(np.int64), float(loss - gained), reduced * size)


@kernel
def _descend(lane: Lane, triangles: bool, multipliers: Floats, reduced: Floats) -> None:
    """Move each multiplier to the next whole number above or below, whichever bounds lower.

    One that is whole stays if both are worse. Take the lane's triangles, or its other rows.
    """
    starts, slots, coefficients, limits, _, n_triangles, pairs = lane
    first, end = (0, n_triangles) if triangles else (n_triangles, len(limits))
    for row in range(end - 1, first - 1, -1):
        now = multipliers[row]
        lower, upper = max(np.ceil(now) - 1.0, 0.0), np.floor(now) + 1.0
        down, up = lower - now, upper - now
        if_down, if_up = limits[row] * down, limits[row] * up
        for term in range(starts[row], starts[row + 1]):
            cost, coefficient = reduced[pairs[slots[term]]], coefficients[term]
            if_down += max(cost - coefficient * down, 0.0) - max(cost, 0.0)
            if_up += max(cost - coefficient * up, 0.0) - max(cost, 0.0)
        chosen = lower if if_down <= if_up else upper
        if now == np.floor(now) and min(if_down, if_up) > 1e-9:
            continue
        multipliers[row] = chosen
        for term in range(starts[row], starts[row + 1]):
            reduced[pairs[slots[term]]] -= coefficients[term] * (chosen - now)
