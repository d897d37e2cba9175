"""A sequence of merges as a SciPy linkage matrix."""

from typing import NamedTuple

import numpy as np

from modmax.core.arrays import Floats, Indices, identity
from modmax.core.errors import InputError
from modmax.core.jit import kernel
from modmax.core.labels import after_merges, root_of


class Dendrogram(NamedTuple):
    """Merges from single nodes to one cluster, each given by a node of either side."""

    merges: Indices
    heights: Floats

    @staticmethod
    def of(count: int, merges: Indices, heights: Floats | None) -> "Dendrogram":
        """Complete the merges by joining components, above all else. Heights default to ranks."""
        heights = np.arange(1.0, len(merges) + 1) if heights is None else heights
        _, firsts = np.unique(after_merges(count, merges), return_index=True)
        joins = np.column_stack([firsts[:-1], firsts[1:]]).astype(np.uint32)
        top = np.full(len(joins), 1.1 * heights.max(initial=1.0))
        return Dendrogram(np.concatenate([merges, joins]), np.concatenate([heights, top]))

    def cut(self, n_communities: int) -> Indices:
        count = len(self.merges) + 1
        if n_communities > count:
            raise InputError(
                f"cannot make {n_communities} communities of {count} nodes. Ask for fewer."
            )
        return after_merges(count, self.merges[: count - n_communities])

    def linkage(self) -> Floats:
        matrix = np.empty((len(self.merges), 4))
        _fill(matrix, self.merges, identity(2 * len(self.merges) + 1))
        matrix[:, 2] = self.heights
        return matrix


@kernel
def _fill(matrix: Floats, merges: Indices, parent: Indices) -> None:
    count = len(merges) + 1
    for step in range(len(merges)):
        one, other = root_of(parent, merges[step, 0]), root_of(parent, merges[step, 1])
        matrix[step, 0], matrix[step, 1], matrix[step, 3] = min(one, other), max(one, other), 0.0
        for cluster in (one, other):
            parent[cluster] = count + step
            matrix[step, 3] += 1.0 if cluster < count else matrix[cluster - count, 3]
