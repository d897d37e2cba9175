"""The bound that a flow proves, for parts with too many pairs to list.

If i and j are apart, every path between them has an edge that is cut. So the null term that
parting them saves may be charged to the edges of any path. Call that sending it. Then

    gain <= the nodes' own null terms + sum over edges of max(weight, load) - (all that was sent).

The trees that carry a flow are too many to store, so a certificate holds the recipe and the
checker routes it. Tolls only choose the trees: any tolls give a valid flow.
"""

from fractions import Fraction
from functools import partial

import numpy as np

from modmax.certificate.gains import Gains
from modmax.certificate.legacy import FloatTolls
from modmax.certificate.reader import Reader
from modmax.certificate.records import Record, require
from modmax.certificate.trees import MAX_RADIUS, Incidence, Scratch, Traffic, load_trees
from modmax.model.options import check_threads
from modmax.runtime.arrays import Integers
from modmax.runtime.workers import Workers

WHOLE_SHARE = 2**30  # Strengths are shares of this, so a sweep sends at most 2**60.
MAX_TOLL, TOLL_PER_LENGTH = 2**40, 2**11


class Tolls:
    """An edge's length rises while it carries more than its capacity, and falls otherwise."""

    breaks_ties = True

    def __init__(self, flow: Record, n_edges: int) -> None:
        self._capacities = flow.array("capacities", (n_edges,), 1, 2**46)
        self._tolls = flow.array("tolls", (n_edges,), 0, MAX_TOLL).copy()
        self._divisors, self._relief = self._capacities, 0

    def start(self, sweep: Record, roots: Integers, _count: int) -> tuple[Integers, int, int]:
        """Begin a sweep. Return its trees' radii, the size of a batch, and no limit on a tree."""
        self._divisors = self._capacities * sweep.whole("slowness", 1, 2**16)
        self._relief = sweep.whole("relief", 0, MAX_TOLL)
        radii = sweep.array("radii", roots.shape, 1, MAX_RADIUS)
        return radii, sweep.whole("batch", 1, 2**40), 2**62

    def adjust(self, loads: Integers, n_trees: int, n_roots: int) -> None:
        """Take in the loads of a batch of so many of the sweep's trees."""
        self._tolls += loads // self._divisors
        self._tolls -= self._relief * n_trees // n_roots
        self._tolls.clip(0, MAX_TOLL, out=self._tolls)

    def lengths(self) -> np.ndarray:
        return 1 + np.minimum(self._tolls // TOLL_PER_LENGTH, MAX_RADIUS).astype(np.uint16)


class _Router:
    def __init__(self, flow: Record, gains: Gains, is_legacy: bool, workers: Workers) -> None:
        self.edges = flow.array("edges", (None, 2), 0, gains.count - 1)
        require(len(self.edges) <= len(gains.edges), "it lists more edges than the part has")
        is_sound = (self.edges[:, 0] < self.edges[:, 1]).all()
        is_sound &= np.diff(np.sort(self.edges @ [gains.count, 1])).all()
        require(is_sound, "an edge is listed twice, or does not have its lower node first")
        self._out, self._into = (_shares(flow, name, gains) for name in ("out", "in"))
        self._tolls = (FloatTolls if is_legacy else Tolls)(flow, len(self.edges))
        ends = self.edges.ravel()
        order = np.argsort(ends, kind="stable")
        self._graph = Incidence(
            np.searchsorted(ends[order], np.arange(gains.count + 1)).astype(np.uint32),
            ends[order ^ 1].astype(np.uint32),
            (order // 2).astype(np.uint32),
            np.zeros(len(ends), np.uint16),
        )
        self._workers = workers
        self._rooms = [Scratch.of(gains.count, len(self.edges)) for _ in range(workers.count)]

    def route(self, sweep: Record) -> tuple[Integers, int]:
        """Return a sweep's load on each edge, and the amount that it sends."""
        count = len(self._out)
        leader = sweep.array("leader", (count,), 0, count - 1)
        roots = sweep.array("roots", (None,), 0, count - 1)
        radii, size, reach = self._tolls.start(sweep, roots, count)
        supply = self._out // np.maximum(np.bincount(roots, minlength=count), 1)[leader]
        traffic = Traffic(leader, supply, self._into, reach, self._tolls.breaks_ties)
        loads, sent = np.zeros(len(self.edges), np.int64), 0
        for start in range(0, len(roots), size):
            self._tolls.lengths().take(self._graph.edges, out=self._graph.lengths, mode="clip")
            trees = np.arange(start, min(start + size, len(roots)))
            chunks = [(roots[each], radii[each]) for each in self._workers.chunks(trees)]
            sent += sum(self._workers.map(partial(self._send, traffic, chunks), self._rooms))
            gathered = self._rooms[0].loads
            for room in self._rooms[1:]:
                gathered += room.loads
                room.loads[:] = 0
            self._tolls.adjust(gathered, len(trees), len(roots))
            loads += gathered
            gathered[:] = 0
        return loads, sent

    def _send(
        self, traffic: Traffic, chunks: list[tuple[Integers, Integers]], room: Scratch
    ) -> int:
        """Take chunks of trees until none is left. Other threads take from the same list."""
        sent = 0
        while True:
            try:
                roots, radii = chunks.pop()
            except IndexError:
                return sent
            sent += int(load_trees(self._graph, traffic, room, roots, radii))


def _shares(flow: Record, name: str, gains: Gains) -> Integers:
    shares, null = flow.array(name, (gains.count,), 0, WHOLE_SHARE), gains.nulls[0]
    strengths = np.zeros(gains.count, object)
    strengths[null.nodes] = null.out if name == "out" else null.into
    fits = shares.astype(object) * strengths.sum() <= strengths * WHOLE_SHARE
    require(fits.all(), "it sends more than a node has")
    return shares


def flow_bound(gains: Gains, flow: Record, reader: Reader) -> Fraction:
    """Route the sweeps that follow a flow's record, and return its bound on the part's gain."""
    require(len(gains.nulls) == 1, "a flow is for a part with exactly one null model")
    divisor, all_weights, sent = flow.whole("divisor", 1, 2**60), 0, 0
    with Workers.start(check_threads(None)) as workers:
        router = _Router(flow, gains, reader.is_legacy, workers)
        high, low = np.zeros((2, len(router.edges)), np.int64)  # Halves, which cannot overflow.
        for _ in range(flow.whole("sweeps", 0, 2**16)):
            sweep = reader.take("sweep")
            weight = sweep.whole("weight", 0, 2**16)
            all_weights += weight
            require(all_weights <= divisor, "it sends more than a pair has")
            loads, amount = router.route(sweep)
            high += weight * (loads // WHOLE_SHARE)
            low += weight * (loads % WHOLE_SHARE)
            sent += weight * amount

    # A load of 1 is worth charge / scale. An edge that is not listed carries nothing.
    charge, scale = gains.nulls[0].charge, divisor * WHOLE_SHARE**2
    weights = dict(
        zip((gains.edges @ [gains.count, 1]).tolist(), gains.weights.tolist(), strict=True)
    )
    carried, keys = 0, router.edges @ [gains.count, 1]
    for key, upper, lower in zip(keys.tolist(), high.tolist(), low.tolist(), strict=True):
        carried += max(weights.pop(key, 0) * scale, (upper * WHOLE_SHARE + lower) * charge)
    unlisted = sum(weight for weight in weights.values() if weight > 0)
    return gains.own_charge() + unlisted + Fraction(carried - sent * charge, scale)
