"""The bound that a flow proves, for parts with too many pairs to list.

If i and j are apart, every path between them has an edge that is cut. So the null term that
parting them saves may be charged to the edges of any path. Call that sending it. Then

    value <= loops + sum over edges of max(weight, load) - (all that was sent).

The trees that carry a flow are too many to store, so a certificate holds the recipe and the
checker routes it again. Tolls only choose the trees: any tolls give a valid flow.
"""

import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from modmax.certificate.network import Network
from modmax.certificate.records import Record, next_record, pack, require
from modmax.certificate.trees import FULL_LENGTH, Adjacency, Tree, adjust_tolls, move_loads, route
from modmax.model.options import check_threads
from modmax.runtime.arrays import Floats, Indices, Integers
from modmax.runtime.workers import Workers

# Strengths are shares of 2**30, so a sweep sends at most 2**60. Loads lose their lowest bits,
# rounded up, before they are weighted, so their sum over all sweeps stays within 2**63.
SHARE_BITS, DROPPED_BITS = 30, 24
MAX_SWEEPS, MAX_WEIGHT = 2**10, 2**16
MAX_ROOTS_PER_NODE = 4
MAX_BATCHES, LEAST_BATCH = 64, 16


class Layout(NamedTuple):
    """The part as a flow sees it."""

    edges: Integers  # (m, 2)
    capacities: Integers  # Only the tolls depend on these, and on the next.
    lengths: Integers  # At the start.
    out: Integers  # Each node's share of the part's out-strength, rounded down.
    into: Integers


class Sweep(NamedTuple):
    """Each node's out-strength is sent once, in equal shares by the trees of its leader."""

    weight: int  # In the average of all sweeps.
    pace: float  # How far a toll moves for a load of one capacity.
    reach: int  # A tree stops growing once its nodes have this many edge ends.
    leader: Indices
    roots: Indices
    radii: Indices  # Of each node's tree, if it is a root.

    def record(self) -> bytes:
        values = {"weight": self.weight, "pace": self.pace, "reach": self.reach}
        return pack(values, {"leader": self.leader, "roots": self.roots, "radii": self.radii})


class Flow:
    """A weighted sum of sweeps. The same sweeps give the same flow on any machine."""

    def __init__(self, layout: Layout) -> None:
        count, n_edges = len(layout.out), len(layout.edges)
        entries = np.argsort(layout.edges.ravel(), kind="stable")
        edge = (entries // 2).astype(np.uint32)
        self.adjacency = Adjacency(
            np.searchsorted(layout.edges.ravel()[entries], np.arange(count + 1)).astype(np.uint32),
            layout.edges.ravel()[entries ^ 1].astype(np.uint32),
            edge,
            1 + layout.lengths[edge].astype(np.uint16),
        )
        self.sent = self.weight = 0
        self.loads = np.zeros(n_edges, np.int64)  # In units of 2**DROPPED_BITS.
        self._layout, self._capacities = layout, layout.capacities.astype(np.float64)
        self.tolls = layout.lengths / FULL_LENGTH
        self._trees: list[Tree] = []

    def set_tolls(self, tolls: Floats) -> None:
        """Take the tolls that a sweep has left, and the lengths that follow from them."""
        self.tolls[:] = tolls
        adjust_tolls(self.adjacency, self.tolls, self.loads, self._capacities, 0.0, 0.0)

    def add(self, sweep: Sweep, workers: Workers) -> Iterator[int]:
        """Route a sweep, and yield the entries read after each batch. It counts once it ends."""
        layout, loads, sent = self._layout, np.zeros_like(self.loads), 0
        n_trees = np.bincount(sweep.roots, minlength=len(layout.out))
        supply = layout.out // np.maximum(n_trees, 1)[sweep.leader]
        while len(self._trees) < workers.count:
            self._trees.append(Tree.room(len(layout.out), len(loads)))
        idle: SimpleQueue[Tree] = SimpleQueue()
        for tree in self._trees:
            idle.put(tree)

        def send(roots: Indices) -> tuple[int, int]:
            tree = idle.get()
            outcome = route(
                self.adjacency,
                tree,
                sweep.leader,
                supply,
                layout.into,
                roots,
                sweep.radii,
                sweep.reach,
            )
            idle.put(tree)
            return outcome

        size = max(math.ceil(len(sweep.roots) / MAX_BATCHES), LEAST_BATCH)
        for start in range(0, len(sweep.roots), size):
            batch = sweep.roots[start : start + size]
            amounts, work = zip(*workers.map(send, workers.chunks(batch)), strict=True)
            gathered, share = self._trees[0].loads, len(batch) / len(sweep.roots)
            for tree in self._trees[1:]:
                move_loads(tree.loads, gathered)
            adjust_tolls(self.adjacency, self.tolls, gathered, self._capacities, share, sweep.pace)
            move_loads(gathered, loads)
            sent += sum(amounts)
            yield sum(work)
        self.loads += sweep.weight * -(-loads >> DROPPED_BITS)
        self.sent += sweep.weight * sent
        self.weight += sweep.weight


def flow_bound(
    network: Network, nodes: list[int], record: Record, records: Iterator[Record]
) -> Fraction:
    """Route the flow that `record` begins, and return its bound on the value of these nodes."""
    layout = _layout(record, len(nodes))
    totals = network.strengths_of(nodes)
    require(len(totals) == 1, "a flow is for a part with exactly one null model")
    model, whole = totals.popitem()
    for side, shares in enumerate((layout.out, layout.into)):
        strengths = (network.strengths[i].get(model, (0, 0))[side] for i in nodes)
        listed = zip(strengths, shares.tolist(), strict=True)
        fits = all(share * whole[side] <= strength << SHARE_BITS for strength, share in listed)
        require(fits and shares.sum() <= 2**SHARE_BITS, "a flow sends more than a node has")
    flow = Flow(layout)
    with Workers.start(check_threads(None)) as workers:
        for _ in range(record.whole("sweeps", MAX_SWEEPS)):
            deque(flow.add(_sweep(next_record(records), len(nodes)), workers), maxlen=0)
    divisor = record.whole("divisor", 2**60)
    require(divisor >= max(flow.weight, 1), "a flow sends more than a pair has")

    # In units of 1 / scale of the value, in which all is whole.
    unit, scale = whole[0] * whole[1], divisor << 2 * SHARE_BITS
    # An edge that carries nothing is worth the most inside a community, or if negative, cut.
    weights = {edge: max(weight, 0) for edge, weight in network.weights_within(nodes).items()}
    bound = (sum(network.loops[i] for i in nodes) + sum(weights.values())) * scale
    for (first, second), load in zip(layout.edges.tolist(), flow.loads.tolist(), strict=True):
        weight = weights.pop((first, second), 0)
        bound += max((load << DROPPED_BITS) * unit - weight * scale, 0)
    return Fraction(bound - flow.sent * unit, scale)


def _layout(record: Record, count: int) -> Layout:
    edges = record.array("edges", (None, 2), 0, count - 1)
    return Layout(
        edges,
        record.array("capacities", (len(edges),), 1, 2**62),
        record.array("lengths", (len(edges),), 0, FULL_LENGTH),
        record.array("out", (count,), 0, 2**SHARE_BITS),
        record.array("into", (count,), 0, 2**SHARE_BITS),
    )


def _sweep(record: Record, count: int) -> Sweep:
    pace, roots = record.number("pace"), record.array("roots", (None,), 0, count - 1)
    require(0 <= pace <= 1 and len(roots) <= MAX_ROOTS_PER_NODE * count, "a sweep is too large")
    return Sweep(
        record.whole("weight", MAX_WEIGHT),
        pace,
        record.whole("reach", 2**40),
        record.array("leader", (count,), 0, count - 1).astype(np.uint32),
        roots.astype(np.uint32),
        record.array("radii", (count,), 1, FULL_LENGTH).astype(np.uint32),
    )
