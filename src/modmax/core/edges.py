"""Turning a raw list of edges into one entry per pair of nodes."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from modmax.core.arrays import Floats, Integers, concatenated
from modmax.core.errors import InputError


class Edges(NamedTuple):
    """Edges between numbered nodes."""

    sources: Integers
    targets: Integers
    weights: Floats

    def select(self, which: np.ndarray) -> "Edges":
        return Edges(self.sources[which], self.targets[which], self.weights[which])

    def flipped(self) -> "Edges":
        return Edges(self.targets, self.sources, self.weights)

    def joined(self, other: "Edges") -> "Edges":
        return Edges._make(concatenated(self, other))

    def as_arcs(self) -> "Edges":
        """Make two arcs of each edge."""
        return self.joined(self.flipped())

    def undirected(self) -> "Edges":
        """Put the lower node of each edge first."""
        ends = self.sources, self.targets
        return Edges(np.minimum(*ends), np.maximum(*ends), self.weights)


def check_weights(edges: Edges, nodes: Sequence[Hashable]) -> None:
    """Refuse the weights for which modularity is undefined."""
    for bad, kind in ((~np.isfinite(edges.weights), "non-finite"), (edges.weights < 0, "negative")):
        if bad.any():
            source, target, weight = (column[bad.argmax()] for column in edges)
            raise InputError(
                f"{kind} weight on edge ({nodes[source]!r}, {nodes[target]!r}): {weight}. "
                "Weights must be finite and at least 0; correct it, or ignore the weights."
            )


def merge_repeats(edges: Edges) -> Edges:
    """Sort the edges by source and target, and add up the weights of equal ones."""
    keys = edges.sources << 32 | edges.targets
    if (edges.weights == edges.weights[:1]).all():
        keys, weights = np.sort(keys), edges.weights
    else:
        order = np.argsort(keys)
        keys, weights = keys[order], edges.weights[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    if len(starts) < len(keys):
        keys, weights = keys[starts], _add_runs(weights, keys, starts)
    return Edges(keys >> 32, keys & 0xFFFFFFFF, weights)


def _add_runs(weights: Floats, keys: Integers, starts: Integers) -> Floats:
    """Add up each run of equal keys, as decimals where possible, so that 0.1 + 0.2 is 0.3."""
    with np.errstate(over="ignore"):
        for scale in 10.0 ** np.arange(16):
            if weights.sum() * scale >= 2.0**53:
                break
            whole = np.rint(weights * scale)
            if (whole / scale == weights).all():
                return np.asarray(np.add.reduceat(whole, starts) / scale)
        # A fixed order of addition keeps the rounding independent of the order of the rows.
        return np.add.reduceat(weights[np.lexsort((weights, keys))], starts)


def is_symmetric_listing(edges: Edges) -> bool:
    """Say whether every edge but the loops is given once each way, with equal weights."""
    upward, downward = edges.sources < edges.targets, edges.sources > edges.targets
    count = np.count_nonzero(upward)
    if count == 0 or count != np.count_nonzero(downward):
        return False
    one_way = merge_repeats(edges.select(upward))
    other_way = merge_repeats(edges.select(downward).flipped())
    return len(one_way.weights) == count and all(map(np.array_equal, one_way, other_way))
