"""Starting a search from the rows and duals of an earlier one on the same graph."""

from collections.abc import Sequence

import numpy as np

from modmax.exact.bounds.relaxation import Relaxation
from modmax.exact.bounds.rows import rename_nodes
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.presolve.part import Piece
from modmax.exact.presolve.reduction import Reduction
from modmax.runtime.arrays import Indices, identity


class WarmStarts:
    """The root rows of each part, which stay valid under any resolution and any reduction."""

    def __init__(
        self, reduction: Reduction | None = None, roots: Sequence[tuple[Piece, Subproblem]] = ()
    ) -> None:
        self._reduction = reduction
        self._roots = {}
        if reduction is not None:
            originals = _originals(reduction)
            for piece, root in roots:
                rows = root.rows._replace(
                    multipliers=root.rows.multipliers * piece.part.in_whole(1)
                )
                self._roots[piece.number] = originals[piece.members], rows

    def root(self, reduction: Reduction, piece: Piece, best: Indices) -> Subproblem:
        """Return a root with the rows of the earlier part that overlaps most, and y at `best`."""
        cold = Subproblem.whole(piece.part)
        if self._reduction is None or piece.part.limits is not None:
            return cold
        earlier = self._reduction.part_of[
            self._reduction.node_of[_originals(reduction)[piece.members]]
        ]
        found = self._roots.get(int(np.bincount(earlier).argmax()))
        if found is None or len(found[1].nodes) == 0:
            return cold
        originals, rows = found
        count = len(piece.members)
        position = np.full(reduction.objective.n_nodes, count, np.uint32)
        position[piece.members] = identity(count)
        rows = rename_nodes(rows, position[reduction.node_of[originals]], count)
        # The duals offset the null model, so they grow with it.
        earlier_resolution, growth = self._reduction.objective.resolution, 1.0
        if earlier_resolution > 0:
            growth = min(reduction.objective.resolution / earlier_resolution, 2.0)
        # Those of a part that was far heavier would only be in the way.
        multipliers = np.minimum(
            rows.multipliers * growth, piece.part.in_whole(piece.part.magnitude)
        )
        rows = rows._replace(multipliers=multipliers / piece.part.in_whole(1))
        root = Relaxation(piece.part, cold._replace(rows=rows)).subproblem
        root.pairs.y[:] = best[root.pairs.first] == best[root.pairs.second]
        return root


def _originals(reduction: Reduction) -> Indices:
    """Return one original node of each reduced node."""
    originals = np.empty(reduction.objective.n_nodes, np.uint32)
    originals[reduction.node_of] = identity(len(reduction.node_of))
    return originals
