"""The Leiden method (Traag, Waltman and van Eck, 2019)."""

import numpy as np

from modmax.core.arrays import Indices, identity
from modmax.core.labels import renumber
from modmax.core.objective import Objective, aggregate
from modmax.core.randomness import RandomState
from modmax.core.stop import Stop
from modmax.heuristics.moves import move_nodes, refine


def leiden(
    objective: Objective,
    start: Indices,
    random: RandomState,
    stop: Stop,
    *,
    iterations: int = 2,
    grace: float = 0.0,
) -> Indices:
    """Return a partition at least as good as `start`. It ends early once nothing moves."""
    labels = start
    for _ in range(iterations):
        labels, moves = _iterate(objective, labels.copy(), random, stop, grace)
        if moves == 0 or stop.due(grace):
            break
    return renumber(labels)[0]


def _iterate(
    objective: Objective, labels: Indices, random: RandomState, stop: Stop, grace: float
) -> tuple[Indices, int]:
    """Move, refine and aggregate until no two nodes merge. Return the labels and the moves."""
    position = identity(len(labels))  # Each original node's node at the current level.
    moves = 0
    while True:
        moves += move_nodes(objective, labels, random)
        labels, n_communities = renumber(labels)
        if n_communities == len(labels) or stop.due(grace):
            return labels.take(position), moves
        parts, n_parts = renumber(refine(objective, labels, random))
        if n_parts == len(labels):
            parts, n_parts = labels, n_communities
        objective = aggregate(objective, parts, n_parts)
        coarse = np.empty(n_parts, np.uint32)
        coarse[parts] = labels
        labels, position = coarse, parts.take(position)
