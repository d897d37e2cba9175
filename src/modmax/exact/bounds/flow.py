"""A flow as a weighted sum of sweeps of trees. `certificate/flows.py` says why it is a bound."""

import math
from collections.abc import Iterator
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from modmax.certificate.records import pack
from modmax.exact.bounds.trees import Adjacency, Tree, adjust_tolls, move_loads, route, set_lengths
from modmax.runtime.arrays import Indices, Integers
from modmax.runtime.workers import Workers

# Strengths are shares of 2**30, so a sweep sends at most 2**60. Loads lose their lowest bits,
# rounded up, before they are weighted, so their sum over all sweeps stays within 2**63.
SHARE_BITS, DROPPED_BITS = 30, 24
MAX_SWEEPS, MAX_WEIGHT = 2**10, 2**16
MAX_BATCHES, LEAST_BATCH = 64, 16


class Layout(NamedTuple):
    """The part as a flow sees it."""

    edges: Integers  # (m, 2)
    capacities: Integers  # The load that raises a toll by 1, at a slowness of 1.
    first_tolls: Integers
    out: Integers  # Each node's share of the part's out-strength, rounded down.
    into: Integers

    def record(self, part: int, n_sweeps: int, divisor: int) -> bytes:
        values = {"record": "flow", "part": part, "sweeps": n_sweeps, "divisor": divisor}
        return pack(
            values, dict(zip(("edges", "capacities", "tolls", "out", "in"), self, strict=True))
        )


class Sweep(NamedTuple):
    """Each node's out-strength is sent once, in equal shares by the trees of its leader."""

    weight: int  # In the average of all sweeps.
    slowness: int  # Of the tolls' rise.
    relief: int  # How far every toll falls.
    reach: int  # A tree stops growing once its nodes have more edge ends than this.
    leader: Indices
    roots: Indices
    radii: Indices  # Of each tree. Routing lowers those that `reach` stops.

    @property
    def batch(self) -> int:
        """The number of trees between two changes of the tolls."""
        return max(math.ceil(len(self.roots) / MAX_BATCHES), LEAST_BATCH)

    def record(self) -> bytes:
        values = {name: getattr(self, name) for name in ("weight", "slowness", "relief", "batch")}
        arrays = {"leader": self.leader, "roots": self.roots, "radii": self.radii}
        return pack({"record": "sweep"} | values, arrays)


class UnderWay(NamedTuple):
    """A sweep, and what its first trees have sent."""

    sweep: Sweep
    n_routed: int
    sent: int
    loads: Integers


class Flow:
    """The same sweeps give the same flow on any machine."""

    def __init__(self, layout: Layout, tolls: Integers) -> None:
        count, n_edges = len(layout.out), len(layout.edges)
        entries = np.argsort(layout.edges.ravel(), kind="stable")
        self.adjacency = Adjacency(
            np.searchsorted(layout.edges.ravel()[entries], np.arange(count + 1)).astype(np.uint32),
            layout.edges.ravel()[entries ^ 1].astype(np.uint32),
            (entries // 2).astype(np.uint32),
            np.zeros(2 * n_edges, np.uint16),
        )
        self.sent = self.weight = 0
        self.loads = np.zeros(n_edges, np.int64)  # In units of 2**DROPPED_BITS.
        self._layout, self.tolls = layout, tolls.copy()
        self.under_way: UnderWay | None = None
        self._trees: list[Tree] = []
        set_lengths(self.adjacency, self.tolls)

    def add(self, sweep: Sweep, workers: Workers) -> Iterator[int]:
        """Route a sweep, or the rest of the one under way. It counts once it ends.

        Yield the entries read after each batch.
        """
        layout = self._layout
        _, n_routed, sent, loads = self.under_way or UnderWay(
            sweep, 0, 0, np.zeros_like(self.loads)
        )
        n_trees = np.bincount(sweep.roots, minlength=len(layout.out))
        supply = layout.out // np.maximum(n_trees, 1)[sweep.leader]
        while len(self._trees) < workers.count:
            self._trees.append(Tree.room(len(layout.out), len(loads)))
        idle: SimpleQueue[Tree] = SimpleQueue()
        for tree in self._trees:
            idle.put(tree)

        def send(chunk: tuple[Indices, Indices]) -> tuple[int, int]:
            tree = idle.get()
            outcome = route(
                self.adjacency, tree, sweep.leader, supply, layout.into, *chunk, sweep.reach
            )
            idle.put(tree)
            return outcome

        for start in range(n_routed, len(sweep.roots), sweep.batch):
            roots, radii = (each[start:][: sweep.batch] for each in (sweep.roots, sweep.radii))
            chunks = list(zip(workers.chunks(roots), workers.chunks(radii), strict=True))
            amounts, work = zip(*workers.map(send, chunks), strict=True)
            gathered, relief = self._trees[0].loads, sweep.relief * len(roots) // len(sweep.roots)
            for tree in self._trees[1:]:
                move_loads(tree.loads, gathered)
            adjust_tolls(self.tolls, gathered, layout.capacities, sweep.slowness, relief)
            set_lengths(self.adjacency, self.tolls)
            move_loads(gathered, loads)
            sent += sum(amounts)
            self.under_way = UnderWay(sweep, start + len(roots), sent, loads)
            yield sum(work)
        self.under_way = None
        self.loads = self.loads + sweep.weight * -(-loads >> DROPPED_BITS)
        self.sent += sweep.weight * sent
        self.weight += sweep.weight
