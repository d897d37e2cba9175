"""Improving a partition by moving one node at a time."""

import math
from collections import defaultdict
from threading import get_ident

import numpy as np
from numpy.typing import NDArray

from modmax.heuristics.communities import AWAKE, Communities
from modmax.heuristics.run import Run
from modmax.heuristics.sweeps import AT_ONCE, Heat, Wishes, grant, sweep
from modmax.model.objective import Objective
from modmax.model.tally import unlisted
from modmax.runtime.arrays import Floats, Indices, split_evenly
from modmax.runtime.jit import kernel
from modmax.runtime.randomness import RandomState, permutation
from modmax.runtime.workers import LEAST_SHARED_ENTRIES

MAX_SWEEPS = 1000  # Far above any real run.
# On a large graph, the last few moves are cheaper to make at the next level.
NEGLIGIBLE_SHARE = 0.002
MAX_RUNS = 2048  # Nodes are shuffled in runs, which keeps memory access orderly.
NODES_PER_CALL = 200_000
# The nodes of a batch do not see each other's moves, so a sweep of all nodes needs several.
BATCHES = 8
ENTRIES_PER_VISIT = 8  # A visit costs as much as this many more edges would.
# If a sweep would wake each node this often, it is quicker to visit all of them again.
MOST_WAKINGS = 8


@kernel
def visiting_order(count: int, random: RandomState) -> Indices:
    length = 1 + count // MAX_RUNS
    order, size = np.empty(count, np.uint32), np.uint64(0)
    for run in permutation((count + length - 1) // length, random):
        for node in range(run * length, min((run + 1) * length, count)):
            order[size], size = node, size + np.uint64(1)
    return order


def move_nodes(objective: Objective, labels: Indices, run: Run) -> int:
    """Move nodes to their best community, in place, until hardly any wants to. Count the moves."""
    state, count = Communities.of(objective, labels, run.random[0], False), len(labels)
    order = visiting_order(count, run.random)
    if len(objective.indices) < LEAST_SHARED_ENTRIES:
        return sweep(objective, state, unlisted(count), order, MAX_SWEEPS, AT_ONCE, None)
    large, nodes, moves = _LargeSweeps(objective, state, run), order, 0
    for _ in range(MAX_SWEEPS):
        moves += (latest := large.sweep(nodes))
        if latest <= NEGLIGIBLE_SHARE * count or run.stop.due():
            break
        nodes = order if large.woke_all else _awake_among(order, state.slack)
    return moves


class _LargeSweeps:
    """Sweeps in batches. The graph alone decides their sizes, so threads change nothing."""

    def __init__(self, objective: Objective, state: Communities, run: Run) -> None:
        self.woke_all = False
        self._objective, self._state, self._run = objective, state, run
        self._degree = len(objective.indices) / objective.n_nodes
        self._scratch: dict[int, Floats] = defaultdict(lambda: unlisted(objective.n_nodes))

    def sweep(self, nodes: Indices) -> int:
        """Visit the nodes once, and count the moves."""
        objective, state, self.woke_all = self._objective, self._state, False
        n_batches = math.ceil(max(BATCHES / objective.n_nodes, 1 / NODES_PER_CALL) * len(nodes))
        if self._entries(nodes) <= n_batches * 2 * LEAST_SHARED_ENTRIES:
            return self._visit(nodes, AT_ONCE)
        moves = 0
        for number, batch in enumerate(split_evenly(nodes, n_batches)):
            shares = self._run.workers.shares(batch, self._entries(batch))
            noted = self._run.workers.map(self._wishes_of, shares)
            if number == 0:
                wakings = sum(len(wishes.nodes) for wishes in noted) * n_batches * self._degree
                self.woke_all = wakings > MOST_WAKINGS * objective.n_nodes
            changes = np.zeros(objective.n_nodes + 1, np.uint8)
            for wishes in noted:
                moves += grant(objective, state, wishes, changes, not self.woke_all)
            if self._run.stop.due():
                break
        if self.woke_all:
            state.slack.fill(AWAKE)
        return moves

    def _entries(self, nodes: Indices) -> int:
        return int(len(nodes) * (self._degree + ENTRIES_PER_VISIT))

    def _visit(self, nodes: Indices, wishes: Wishes) -> int:
        weight_to = self._scratch[get_ident()]
        return sweep(self._objective, self._state, weight_to, nodes, 1, wishes, None)

    def _wishes_of(self, nodes: Indices) -> Wishes:
        wishes = Wishes.room_for(len(nodes))
        return wishes.first(self._visit(nodes, wishes))


@kernel
def _awake_among(order: Indices, slack: NDArray[np.float32]) -> Indices:
    nodes, size = np.empty(len(order), np.uint32), np.uint64(0)
    for node in order:
        nodes[size] = node
        size += np.uint64(slack[node] < 0)
    return nodes[:size]


def shake(objective: Objective, labels: Indices, heat: Heat, sweeps: int, run: Run) -> None:
    """Sweep over all nodes in place, with moves that may lose."""
    state, weight_to = Communities.of(objective, labels, run.random[0], True), unlisted(len(labels))
    order, per_call = visiting_order(len(labels), run.random), 1 + NODES_PER_CALL // len(labels)
    for done in range(0, sweeps, per_call):
        if not run.stop.due():
            sweep(objective, state, weight_to, order, min(per_call, sweeps - done), AT_ONCE, heat)
