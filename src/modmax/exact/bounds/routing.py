"""Bounding a large part by a flow, in memory that grows only with its edges.

This is the triangle relaxation's dual, with no pair stored. `flow.py` routes the flow,
and this file plans its sweeps, from a few coarse trees to many.
"""

import math
from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from modmax.certificate.spool import Packed, Spool
from modmax.exact.bounds.flow import (
    DROPPED_BITS,
    MAX_SWEEPS,
    MAX_WEIGHT,
    SHARE_BITS,
    Flow,
    Layout,
    Sweep,
    UnderWay,
)
from modmax.exact.bounds.trees import FULL_LENGTH, TOLL_PER_LENGTH
from modmax.exact.presolve.charges import Charges
from modmax.exact.presolve.part import Part
from modmax.model.objective import edges_once
from modmax.runtime.arrays import EPSILON, Indices, Integers, identity, sum_by
from modmax.runtime.workers import Workers

FIRST_TREES, GROWTH = 512, 1.5
# In a sweep, a load of twice an edge's weight raises its toll by this much over the slowness.
# That begins at the second number, and grows by 1 with each of the finest sweeps.
TOLL_RISE, FIRST_SLOWNESS = 5 * FULL_LENGTH * TOLL_PER_LENGTH // 4, 5
# A few large trees would overload the edges at their roots, so their size grows with their
# number. This is the size per tree, in nodes of mean degree.
REACH_PER_TREE = 1.5
CUT_LENGTH, INNER_LENGTH = FULL_LENGTH // 2, FULL_LENGTH // 50
# A flow that overloads many edges proves more when it is scaled down.
SCALINGS = (1.0, 1.03, 1.1, 1.3, 2.0, 4.0)


class Routed(NamedTuple):
    """The best bound so far, and what proves it."""

    bound: float = math.inf
    n_sweeps: int = 0
    divisor: int = 1
    forecast: float = -math.inf  # About how low further sweeps can take it.


class RoutingState(NamedTuple):
    """All that a flow needs to go on. Further routing does not change it."""

    layout: Layout
    best: Routed
    n_sweeps: int
    finest_bounds: list[float]
    records: list[Packed]
    sent: int
    weight: int
    loads: Integers
    tolls: Integers
    under_way: UnderWay | None


def can_route(part: Part) -> bool:
    """A flow sends one null model, so it is of no use with none, or with one for each layer."""
    return part.objective.terms is None and Charges.of(part.objective).when_together() > 0


class Routing:
    """`best` improves as `advance` is called."""

    def __init__(self, part: Part, labels: Indices, seed: int, spool: Spool | None) -> None:
        """`labels` is a good partition, whose cut edges start long. `spool` takes the proof."""
        objective = part.objective
        edges = edges_once(objective)
        first, second, self._weights = edges.select(edges.weights > 0)  # The rest count as cut.
        totals = objective.strength.sum(axis=0)
        # Short by more than any rounding, since a checker compares with the exact strengths.
        out, into = (objective.strength / totals * (2**SHARE_BITS * (1 - 1e-6))).T.astype(np.int64)
        self._unit = Charges.of(objective).when_together() / 4**SHARE_BITS
        capacities = np.minimum(self._weights, 2**61 * self._unit) / max(self._unit, 1e-300)
        self._layout = Layout(
            np.column_stack([first, second]).astype(np.int64),
            np.maximum(capacities / TOLL_RISE, 1).astype(np.int64),
            np.where(labels[first] == labels[second], INNER_LENGTH, CUT_LENGTH) * TOLL_PER_LENGTH,
            np.ascontiguousarray(out),
            np.ascontiguousarray(into),
        )
        self.best = Routed()
        self._part, self._flow = part, Flow(self._layout, self._layout.first_tolls)
        self._random = np.random.default_rng(seed)
        self._spool = spool
        self._records: list[Packed] = []
        self._n_sweeps = 0
        self._finest_bounds: list[float] = []
        self._batches: Iterator[int] = iter(())

    def state(self) -> RoutingState:
        flow = self._flow
        return RoutingState(
            layout=self._layout,
            best=self.best,
            n_sweeps=self._n_sweeps,
            finest_bounds=list(self._finest_bounds),
            records=list(self._records),
            sent=flow.sent,
            weight=flow.weight,
            loads=flow.loads,
            tolls=flow.tolls.copy(),
            under_way=deepcopy(flow.under_way),
        )

    def resume(self, state: RoutingState) -> None:
        own = self._layout
        is_alike = [(a.shape, a.dtype) for a in state.layout] == [(a.shape, a.dtype) for a in own]
        is_alike &= state.tolls.shape == self._weights.shape and state.tolls.dtype == np.int64
        if not (is_alike and (state.layout.edges == own.edges).all() and (state.tolls >= 0).all()):
            raise ValueError("a flow does not fit its part")
        self.best, self._layout = state.best, state.layout
        self._flow = flow = Flow(state.layout, state.tolls)
        flow.sent, flow.weight, flow.loads[:] = state.sent, state.weight, state.loads
        flow.under_way = state.under_way
        self._n_sweeps, self._finest_bounds = state.n_sweeps, list(state.finest_bounds)
        if self._spool is not None:
            self._records = [self._spool.keep(bytes(record)) for record in state.records]
        self._random = self._random.spawn(state.n_sweeps + 1)[-1]  # Not the same draws again.

    def advance(self, workers: Workers) -> int:
        """Route one batch of trees. Return the work, in about nanoseconds."""
        if (n_read := next(self._batches, None)) is None:
            self._batches, n_read = self._sweep(workers), 0
        return 100_000 + 5 * n_read + 5 * len(self._weights)

    def records(self, number: int, routed: Routed) -> list[Packed]:
        """Return the proof of a bound, for the part of this number."""
        first = self._layout.record(number, routed.n_sweeps, routed.divisor)
        return [first, *self._records[: routed.n_sweeps]]

    def _sweep(self, workers: Workers) -> Iterator[int]:
        if self._n_sweeps == MAX_SWEEPS:
            self.best = self.best._replace(forecast=math.inf)
            return
        count, bounds = len(self._layout.out), self._finest_bounds
        n_trees = min(FIRST_TREES * GROWTH ** min(self._n_sweeps, 100), count)
        under_way = self._flow.under_way
        sweep = self._next_sweep(n_trees) if under_way is None else under_way.sweep
        yield from self._flow.add(sweep, workers)

        self._n_sweeps += 1
        if self._spool is not None:
            self._records.append(self._spool.keep(sweep.record()))
        divisors = [math.ceil(self._flow.weight * scaling) for scaling in SCALINGS]
        best = min(self.best, *(Routed(self._bound(d), self._n_sweeps, d) for d in divisors))
        if n_trees == count:
            bounds.append(best.bound)
        # It may yet gain twice what it gained in the later half of the finest sweeps.
        forecast = 3 * bounds[-1] - 2 * bounds[len(bounds) // 2 - 1] if bounds[3:] else -math.inf
        self.best = best._replace(forecast=forecast)

    def _next_sweep(self, n_trees: float) -> Sweep:
        count, n_finest = len(self._layout.out), len(self._finest_bounds)
        reach = len(self._flow.adjacency.edge) * (REACH_PER_TREE * n_trees / count)
        # Finer and later sweeps are better, so they count for more.
        weight = min(math.ceil(4096 * (n_trees / count) ** 1.5) + 400 * n_finest, MAX_WEIGHT)
        slowness = FIRST_SLOWNESS + n_finest
        return Sweep(
            weight, slowness, TOLL_RISE // slowness, math.ceil(reach), *self._plan(n_trees)
        )

    def _plan(self, n_trees: float) -> tuple[Indices, Indices, Indices]:
        """Draw leaders by strength, and let each node follow the nearest. Return as in `Sweep`."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        count, adjacency = len(self._layout.out), self._flow.adjacency
        trees_due = self._layout.out * (n_trees / 2**SHARE_BITS)
        is_drawn = self._random.random(count) < trees_due
        is_drawn[trees_due.argmax()] = True
        lengths = csr_array(
            (adjacency.lengths.astype(float), adjacency.neighbours, adjacency.indptr),
            (count, count),
        )
        distance, _, leader = dijkstra(
            lengths, indices=np.flatnonzero(is_drawn), min_only=True, return_predecessors=True
        )
        # In the finest sweeps there is time for a node that is far from all leaders.
        is_far = distance > FULL_LENGTH / 8 if n_trees == count else np.isinf(distance)
        leader[is_far], distance[is_far] = identity(count)[is_far], 0
        due = sum_by(leader, trees_due, count)
        repeats: Integers = np.maximum(np.rint(due), due > 0).astype(np.int64)
        # A pair is worth sending if its path is shorter than one cut edge.
        detours = sum_by(leader, trees_due * distance, count) / np.maximum(due, 1e-300)
        radii = np.maximum(FULL_LENGTH - detours, 1).astype(np.uint32)
        roots = self._random.permutation(np.repeat(identity(count), repeats))
        return leader.astype(np.uint32), roots, radii[roots]

    def _bound(self, divisor: int) -> float:
        part, unit = self._part, self._unit / divisor
        carried = np.maximum(self._weights, self._flow.loads * (unit * 2**DROPPED_BITS)).sum()
        charges = Charges.of(part.objective)
        value = charges.when_apart() + carried - self._flow.sent * unit
        sizes = part.magnitude + charges.when_together() + carried
        return float(value + 8 * EPSILON * (part.n_additions + part.objective.n_nodes) * sizes)
