"""A part of the search space, with the primal and dual point from which its bound starts."""

import math
from typing import NamedTuple

import numpy as np

from modmax.certificate.limits import binds_parts, pairs_in
from modmax.exact.bounds.limit_rows import NO_LIMIT_ROWS, LimitRows
from modmax.exact.bounds.pairs import Pairs
from modmax.exact.bounds.rows import Rows, rename_nodes
from modmax.exact.presolve.charges import Charges
from modmax.exact.presolve.part import Part
from modmax.heuristics.louvain import louvain
from modmax.heuristics.run import Run
from modmax.model.labels import components
from modmax.model.objective import edges_once
from modmax.runtime.arrays import (
    Flags,
    Floats,
    Indices,
    Integers,
    bytes_in,
    identity,
    sum_by,
)
from modmax.runtime.randomness import random_state
from modmax.runtime.stop import Stop

FACTOR_BITS = 23
NODES_FOR_LANES = range(250, 100_000)  # Fewer have too few rows, and more too many.


class Block(NamedTuple):
    """The state of the semidefinite block, with one row for each of its `members`."""

    members: Indices  # Clusters, in rising order.
    primal: Floats  # A positive semidefinite matrix near that of y.
    factor: Floats  # The dual solution is factor @ factor.T, whatever the rounding in it.

    def whole_factor(self, total: float) -> tuple[Integers, int]:
        """Round the factor to K * sqrt(total) / 2**bits, as a certificate has it. Return both."""
        factor = self.factor / math.sqrt(total)
        bits = min(max(FACTOR_BITS - math.frexp(np.abs(factor).max(initial=0))[1], 0), 100)
        return np.rint(np.ldexp(factor, bits)).astype(np.int64), bits

    def contract(self, groups: Indices) -> "Block":
        members, row_of = np.unique(groups[self.members], return_inverse=True)
        total = np.zeros((len(members), len(row_of)))
        total[row_of, np.arange(len(row_of))] = 1.0
        mean = total / total.sum(axis=1, keepdims=True)
        return Block(members, mean @ self.primal @ mean.T, total @ self.factor)

    def rows(self, count: int) -> Integers:
        """Return the row of each of `count` clusters, and -1 for one that is no member."""
        rows = np.full(count, -1)
        rows[self.members] = np.arange(len(self.members))
        return rows

    def among(self, pairs: Pairs, count: int) -> tuple[Integers, Integers, Integers]:
        """Return which of the pairs are between members, and the two rows of each of those."""
        rows = self.rows(count)
        first, second = rows[pairs.first], rows[pairs.second]
        held = np.flatnonzero((first >= 0) & (second >= 0))
        return held, first[held], second[held]


class Subproblem(NamedTuple):
    """The partitions that keep each cluster whole and the forbidden pairs of clusters apart.

    Clusters are the nodes of `pairs`, `rows` and `block`. The duals are `rows.multipliers` and
    `block.factor`. Branches share their parent's arrays; a `Relaxation` works on copies.
    """

    cluster_of: Indices  # For each node of the objective.
    charges: Charges
    volumes: Floats
    inside: float  # What the pairs within clusters gain.
    pairs: Pairs
    rows: Rows
    block: Block | None = None
    limit_rows: LimitRows = NO_LIMIT_ROWS
    regions: Indices | None = None  # Rough communities of the objective's nodes, for the lanes.

    @staticmethod
    def whole(part: Part) -> "Subproblem":
        objective = part.objective
        first, second, weights = edges_once(objective)
        is_edge, y = np.ones(len(weights), np.bool_), (weights > 0).astype(np.float64)
        pairs = Pairs(first, second, np.array(weights), is_edge, ~is_edge, y)
        if part.constraints:
            pairs = pairs.joined(pairs_in(part.constraints.parted_groups), is_apart=True)
        if part.constraints and binds_parts(part.constraints):  # Any two nodes may have to meet.
            pairs = pairs.joined(np.argwhere(np.tri(objective.n_nodes, k=-1)), is_apart=False)
        return Subproblem(
            cluster_of=identity(objective.n_nodes),
            charges=Charges.of(objective),
            volumes=part.volumes,
            inside=0.0,
            pairs=pairs,
            rows=Rows.empty(),
            regions=_regions(part),
        )

    @property
    def n_clusters(self) -> int:
        return len(self.volumes)

    @property
    def nbytes(self) -> int:
        return bytes_in(*self.pairs, *self.rows, *(self.block or ())) + 24 * self.limit_rows.n_terms

    def by_cluster(self, labels: Indices) -> Indices:
        """Return the label of one node of each cluster."""
        by_cluster = np.empty(self.n_clusters, np.uint32)
        by_cluster[self.cluster_of] = labels
        return by_cluster

    def together_in(self, labels: Indices) -> Flags:
        """Flag the pairs that share a community in a partition that keeps clusters whole."""
        by_cluster = self.by_cluster(labels)
        return np.equal(by_cluster[self.pairs.first], by_cluster[self.pairs.second])

    def holds(self, labels: Indices) -> bool:
        """Say whether a partition of the objective's nodes is one of this subproblem's."""
        keeps_clusters = np.array_equal(self.by_cluster(labels)[self.cluster_of], labels)
        return keeps_clusters and not self.together_in(labels)[self.pairs.apart].any()

    def forbid(self, which: Flags) -> "Subproblem":
        """Keep the flagged pairs apart."""
        return self._replace(pairs=self.pairs._replace(apart=self.pairs.apart | which))

    def as_matrix(self, values: np.ndarray, diagonal: float) -> np.ndarray:
        """Spread a value for each stored pair over a matrix of the clusters."""
        matrix, pairs = np.diag(np.full(self.n_clusters, diagonal, values.dtype)), self.pairs
        matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = values
        return matrix

    def with_block(self, size: int, shift: float = 0.0) -> "Subproblem":
        """Give the block this many members, by adding the heaviest clusters that it lacks."""
        old, volumes = self.block, self.volumes.copy()
        if old is not None:
            volumes[old.members] = np.inf
        members = np.sort(np.argsort(-volumes, kind="stable")[:size]).astype(np.uint32)
        rank = 1 if old is None else old.factor.shape[1]
        block = Block(members, np.eye(len(members)) - shift, np.zeros((len(members), rank)))
        held, first, second = block.among(self.pairs, self.n_clusters)
        block.primal[first, second] = block.primal[second, first] = self.pairs.y[held] - shift
        if old is not None:
            block.factor[members.searchsorted(old.members)] = old.factor
        return self._replace(block=block)

    def cold(self) -> "Subproblem":
        """Forget the warm start, which is most of the memory."""
        pairs = self.pairs.select(self.pairs.is_edge | self.pairs.apart)
        return self._replace(pairs=pairs, rows=Rows.empty(), block=None, limit_rows=NO_LIMIT_ROWS)

    def unite(self, which: Flags) -> "Subproblem | None":
        """Merge the flagged pairs' clusters, or return None if that unites a forbidden pair."""
        if not which.any():
            return self
        pairs = self.pairs
        groups, count = components(self.n_clusters, pairs.first, pairs.second, which)
        pairs = pairs._replace(first=groups[pairs.first], second=groups[pairs.second])
        within = pairs.first == pairs.second
        if pairs.apart[within].any():
            return None
        gain = float(pairs.weights[within].sum()) - self.charges.within(groups)
        return Subproblem(
            cluster_of=groups[self.cluster_of],
            charges=self.charges.summed(groups, count),
            volumes=sum_by(groups, self.volumes),
            inside=math.nextafter(self.inside + gain, math.inf),  # So that no error adds up.
            pairs=pairs.select(~within),
            rows=rename_nodes(self.rows, groups, count),
            block=self.block and self.block.contract(groups),
            limit_rows=self.limit_rows,
            regions=self.regions,
        )


def _regions(part: Part) -> Indices | None:
    if part.limits is not None or part.objective.n_nodes not in NODES_FOR_LANES:
        return None
    return louvain(part.objective, Run(random_state(0), Stop())).labels
