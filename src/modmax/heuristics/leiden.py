"""The Leiden method (Traag, Waltman and van Eck, 2019)."""

from typing import NamedTuple

import numpy as np

from modmax.heuristics.moves import move_nodes
from modmax.heuristics.refinement import refine
from modmax.heuristics.run import Found, Run
from modmax.model.labels import common_pieces, composed, renumber
from modmax.model.objective import Objective, aggregate
from modmax.runtime.arrays import Indices, identity

# Between iterations, nodes move again on the coarse graphs. On a small graph that costs more than
# it gains, and a coarse graph with over this share of the edges takes too much memory to keep.
LEAST_REVISITED_ENTRIES, MOST_KEPT_SHARE = 5000, 0.5


class _Hierarchy(NamedTuple):
    """What an iteration builds."""

    levels: list[Indices]
    kept: list[Objective]  # The graphs whose nodes the last few levels label.
    moves: int


def leiden(
    objective: Objective, run: Run, start: Indices | None = None, iterations: float = 2
) -> Found:
    """Return a partition at least as good as `start`. It ends early once nothing moves."""
    labels, done = identity(objective.n_nodes) if start is None else start.copy(), 0
    is_signed, entries = not objective.is_non_negative, len(objective.indices)
    while True:
        done += 1
        run.report(f"iteration {done}")
        revisits = done < iterations and entries >= LEAST_REVISITED_ENTRIES
        most_kept = MOST_KEPT_SHARE * entries if revisits else 0
        levels, kept, moves = _iterate(objective, labels, is_signed, most_kept, run)
        if moves == 0 or done >= iterations or run.stop.due():
            is_connected = not run.stop.due()
            return Found(
                composed(levels), tuple(levels), is_connected=is_connected, coarsest=kept[-1]
            )
        labels = _unfolded(levels, kept, run)


def _iterate(
    objective: Objective, labels: Indices, is_signed: bool, most_kept: float, run: Run
) -> _Hierarchy:
    """Move, refine and aggregate until no two nodes merge. It changes `labels`."""
    levels: list[Indices] = []
    kept, moves = [objective], 0
    while True:
        moves += move_nodes(objective, labels, run)
        labels, n_communities = renumber(labels)
        if n_communities == len(labels) or run.stop.due():
            return _Hierarchy([*levels, labels], kept, moves)
        parts, n_parts = refine(objective, labels, n_communities, is_signed, run)
        if n_parts == len(labels) and objective.limits is not None:
            return _Hierarchy([*levels, labels], kept, moves)  # Cutting may break a limit.
        if n_parts == len(labels):  # Only ties hold the communities together.
            parts, n_parts = common_pieces(objective, labels)
        if n_parts == len(labels):
            return _Hierarchy([*levels, parts], kept, moves + 1)
        levels.append(parts)
        kept = kept if len(objective.indices) < most_kept else []
        kept.append(objective := aggregate(objective, parts, n_parts, run.workers))
        coarse = np.empty(n_parts, np.uint32)
        coarse[parts] = labels
        labels = coarse


def _unfolded(levels: list[Indices], kept: list[Objective], run: Run) -> Indices:
    """Carry the communities down the levels, and let the nodes of each kept graph move.

    Those last moved before the communities had grown. It empties both lists, to free the memory.
    """
    labels, _ = levels.pop(), kept.pop()
    while levels:
        labels = labels.take(levels.pop())
        if kept:
            move_nodes(kept.pop(), labels, run)
    return labels
