"""Proximal dual coordinate ascent, the inner loop of every bound.

Each pair has a `step` and a point z = centre + step * (reduced cost), and y is z clipped to
[0, 1]. A sweep visits each row and changes its multiplier to remove the row's violation.

Each lane sweeps over a copy of z. Where k lanes share a pair, each moves its copy k times as far,
and z becomes their mean. So they cannot overshoot together, in whatever order they run.
"""

from typing import NamedTuple

import numpy as np

from modmax.exact.bounds.lanes import MOST_CACHED_SLOTS, Lane, add_by_pair, fetch_ahead
from modmax.runtime.arrays import Floats, Indices, sum_by
from modmax.runtime.jit import helper, inexact_kernel
from modmax.runtime.workers import Workers

OVERSHOOT = 1.1
SWEEPS_PER_STEP = 2
LEAST_RESISTANCE = 1e-200


class WeightedRows(NamedTuple):
    """Rows with any coefficients in CSR form, each with a pair once at most."""

    starts: Indices
    pairs: Indices
    coefficients: Floats
    limits: Floats
    multipliers: Floats

    def charges(self, n_pairs: int) -> Floats:
        """Return what the rows take off each pair's gain."""
        amounts = np.repeat(self.multipliers, np.diff(self.starts)) * self.coefficients
        return sum_by(self.pairs, amounts, n_pairs)


class _Sweeper(NamedTuple):
    """A lane, and what it keeps between sweeps."""

    lane: Lane
    paces: Floats  # How far each multiplier moves per unit of violation.
    points: Floats  # Each slot's z and step, side by side for the cache's sake.
    portions: Floats  # For each slot, one over the number of lanes that share it.
    moves: Floats  # What the latest sweeps add to z.


class Ascent:
    """Changes the multipliers and `z` in place. A pair whose step is 0 is held at y = 0.

    There can be `weighted` rows only beside a single lane.
    """

    def __init__(
        self, lanes: list[Lane], weighted: WeightedRows, z: Floats, steps: Floats, workers: Workers
    ) -> None:
        self.z, self._steps, self._weighted, self._workers = z, steps, weighted, workers
        n_sharing = np.zeros(len(z), np.uint8)
        for lane in lanes:
            _count_pairs(lane, n_sharing)
        self._sweepers = workers.map(lambda lane: _prepare(lane, steps, n_sharing), lanes)

    def sweep(self, count: int) -> None:
        """Update every multiplier `count` times."""
        if len(self._sweepers) == 1:
            _sweep_alone(self._sweepers[0], self._weighted, self.z, self._steps, count)
            return
        self._workers.map(lambda sweeper: _sweep_lane(sweeper, self.z, count), self._sweepers)
        for sweeper in self._sweepers:
            add_by_pair(sweeper.lane, sweeper.moves, 1.0, self.z)

    def step(self, y: Floats, count: int) -> None:
        """Take `count` steps towards the linear program's optimum. Each moves the centre y."""
        if len(self._sweepers) == 1:  # A small relaxation's steps are quicker than a call.
            _step_alone(
                self._sweepers[0], self._weighted, self.z, self._steps, y, count, SWEEPS_PER_STEP
            )
            return
        for _ in range(count):
            self.sweep(SWEEPS_PER_STEP)
            _move_centre(self.z, y)


@helper
def clip(z: float) -> float:
    return min(max(z, 0.0), 1.0)


@inexact_kernel
def _count_pairs(lane: Lane, n_sharing: np.ndarray) -> None:
    for pair in lane.pairs:
        n_sharing[pair] += 1


@inexact_kernel
def _prepare(lane: Lane, steps: Floats, n_sharing: np.ndarray) -> _Sweeper:
    count = len(lane.pairs)
    points, portions = np.empty((count, 2), np.float64), np.empty(count, np.float64)
    for slot, pair in enumerate(lane.pairs):
        points[slot, 1], portions[slot] = steps[pair] * n_sharing[pair], 1 / n_sharing[pair]
    paces = np.empty(len(lane.limits), np.float64)
    for row in range(len(paces)):
        start, end, resistance = lane.starts[row], lane.starts[row + 1], 0.0
        if count > MOST_CACHED_SLOTS:
            fetch_ahead(lane.slots, start, end, points)
        for term in range(start, end):
            resistance += lane.coefficients[term] ** 2 * points[lane.slots[term], 1]
        # A row whose pairs are all held apart is slack, and must lose its multiplier at once.
        paces[row] = OVERSHOOT / max(resistance, LEAST_RESISTANCE)
    return _Sweeper(lane, paces, points, portions, np.empty(count, np.float64))


@inexact_kernel
def _sweep_lane(sweeper: _Sweeper, z: Floats, count: int) -> None:
    (starts, slots, coefficients, limits, multipliers, n_triangles, pairs) = sweeper.lane
    paces, points = sweeper.paces, sweeper.points
    is_large = len(pairs) > MOST_CACHED_SLOTS
    for slot in range(len(pairs)):
        points[slot, 0] = z[pairs[slot]]
    for _ in range(count):
        # Most rows are triangles, which are much faster spelt out.
        for row in range(n_triangles):
            if is_large:
                fetch_ahead(slots, 3 * row, 3 * row + 3, points)
            a = slots[np.uint64(3 * row)]
            b = slots[np.uint64(3 * row + 1)]
            c = slots[np.uint64(3 * row + 2)]
            za, zb, zc = points[a, 0], points[b, 0], points[c, 0]
            change = max(-multipliers[row], paces[row] * (clip(za) + clip(zb) - clip(zc) - 1.0))
            multipliers[row] += change
            points[a, 0] = za - points[a, 1] * change
            points[b, 0] = zb - points[b, 1] * change
            points[c, 0] = zc + points[c, 1] * change
        for row in range(np.uint64(n_triangles), np.uint64(len(limits))):
            start, end, violation = starts[row], starts[row + np.uint64(1)], -limits[row]
            if is_large:
                fetch_ahead(slots, start, end, points)
            for term in range(start, end):
                violation += coefficients[term] * clip(points[slots[term], 0])
            change = max(-multipliers[row], paces[row] * violation)
            if change != 0:
                multipliers[row] += change
                for term in range(start, end):
                    points[slots[term], 0] -= points[slots[term], 1] * coefficients[term] * change
    for slot in range(len(pairs)):
        sweeper.moves[slot] = (points[slot, 0] - z[pairs[slot]]) * sweeper.portions[slot]


@helper
def _sweep_weighted(rows: WeightedRows, z: Floats, steps: Floats) -> None:
    starts, pairs, coefficients, limits, multipliers = rows
    for row in range(len(limits)):
        violation, resistance = -limits[row], 0.0
        for term in range(starts[row], starts[row + 1]):
            violation += coefficients[term] * clip(z[pairs[term]])
            resistance += coefficients[term] ** 2 * steps[pairs[term]]
        change = max(-multipliers[row], OVERSHOOT * violation / max(resistance, LEAST_RESISTANCE))
        multipliers[row] += change
        for term in range(starts[row], starts[row + 1]):
            z[pairs[term]] -= coefficients[term] * steps[pairs[term]] * change


@inexact_kernel
def _sweep_alone(
    sweeper: _Sweeper, weighted: WeightedRows, z: Floats, steps: Floats, count: int
) -> None:
    at_once = 1 if len(weighted.limits) else count
    for _ in range(count // at_once):
        _sweep_lane(sweeper, z, at_once)
        add_by_pair(sweeper.lane, sweeper.moves, 1.0, z)
        _sweep_weighted(weighted, z, steps)


@inexact_kernel
def _move_centre(z: Floats, y: Floats) -> None:
    for pair in range(len(y)):
        moved = clip(z[pair])
        z[pair] += moved - y[pair]
        y[pair] = moved


@inexact_kernel
def _step_alone(
    sweeper: _Sweeper,
    weighted: WeightedRows,
    z: Floats,
    steps: Floats,
    y: Floats,
    count: int,
    n_sweeps: int,
) -> None:
    for _ in range(count):
        _sweep_alone(sweeper, weighted, z, steps, n_sweeps)
        _move_centre(z, y)
