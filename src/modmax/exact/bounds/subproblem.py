"""A part of the search space, with the primal and dual point from which its bound starts."""

import math
from typing import NamedTuple

import numpy as np

from modmax.certificate.limits import binds_parts, pairs_in
from modmax.exact.bounds.limit_rows import NO_LIMIT_ROWS, LimitRows
from modmax.exact.bounds.rows import Rows, rename_nodes
from modmax.exact.presolve.charges import Charges
from modmax.exact.presolve.part import Part
from modmax.model.labels import components
from modmax.model.objective import edges_once
from modmax.runtime.arrays import (
    Flags,
    Floats,
    Indices,
    Integers,
    bytes_in,
    concatenated,
    identity,
    sum_by,
)
from modmax.runtime.jit import kernel

FACTOR_BITS = 23


class Pairs(NamedTuple):
    """The stored pairs of nodes. Any other pair has no edge, is in no row, and has y = 0."""

    first: Indices
    second: Indices
    weights: Floats
    is_edge: Flags  # An edge's weight may be negative, or have cancelled to 0.
    apart: Flags  # Whether the two may not share a community.
    y: Floats  # How far the relaxation puts them together, from 0 to 1.

    def select(self, which: Flags) -> "Pairs":
        return Pairs._make(column[which] for column in self)

    def joined(self, more: Integers, *, is_apart: bool) -> "Pairs":
        """Add pairs of weight 0, as forbidden ones or else as edges."""
        first, second = more.T.astype(np.uint32)
        zeros, apart = np.zeros(len(more)), np.full(len(more), is_apart)
        return Pairs._make(concatenated(self, (first, second, zeros, ~apart, apart, zeros)))


class Block(NamedTuple):
    """The state of the semidefinite block, with one row per cluster."""

    primal: Floats  # A positive semidefinite matrix near that of y.
    factor: Floats  # The dual solution is factor @ factor.T, whatever the rounding in it.

    def whole_factor(self, total: float) -> tuple[Integers, int]:
        """Round the factor to K * sqrt(total) / 2**bits, as a certificate has it. Return both."""
        factor = self.factor / math.sqrt(total)
        bits = min(max(FACTOR_BITS - math.frexp(np.abs(factor).max(initial=0))[1], 0), 100)
        return np.rint(np.ldexp(factor, bits)).astype(np.int64), bits

    def contract(self, groups: Indices, count: int) -> "Block":
        member = np.zeros((count, len(groups)))
        member[groups, np.arange(len(groups))] = 1.0
        mean = member / member.sum(axis=1, keepdims=True)
        return Block(mean @ self.primal @ mean.T, member @ self.factor)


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
        )

    @property
    def n_clusters(self) -> int:
        return len(self.volumes)

    @property
    def nbytes(self) -> int:
        return bytes_in(*self.pairs, *self.rows, *(self.block or ())) + 24 * self.limit_rows.n_terms

    def _by_cluster(self, labels: Indices) -> Indices:
        by_cluster = np.empty(self.n_clusters, np.uint32)
        by_cluster[self.cluster_of] = labels
        return by_cluster

    def together_in(self, labels: Indices) -> Flags:
        """Flag the pairs that share a community in a partition that keeps clusters whole."""
        by_cluster = self._by_cluster(labels)
        return np.equal(by_cluster[self.pairs.first], by_cluster[self.pairs.second])

    def holds(self, labels: Indices) -> bool:
        """Say whether a partition of the objective's nodes is one of this subproblem's."""
        keeps_clusters = np.array_equal(self._by_cluster(labels)[self.cluster_of], labels)
        return keeps_clusters and not self.together_in(labels)[self.pairs.apart].any()

    def forbid(self, which: Flags) -> "Subproblem":
        """Keep the flagged pairs apart."""
        return self._replace(pairs=self.pairs._replace(apart=self.pairs.apart | which))

    def as_matrix(self, values: np.ndarray, diagonal: float) -> np.ndarray:
        """Spread a value for each stored pair over a matrix of the clusters."""
        matrix, pairs = np.diag(np.full(self.n_clusters, diagonal, values.dtype)), self.pairs
        matrix[pairs.first, pairs.second] = matrix[pairs.second, pairs.first] = values
        return matrix

    def with_block(self, shift: float = 0.0) -> "Subproblem":
        primal = self.as_matrix(self.pairs.y, 1) - shift
        return self._replace(block=Block(primal, np.zeros((self.n_clusters, 1))))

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
            block=self.block and self.block.contract(groups, count),
            limit_rows=self.limit_rows,
        )


@kernel
def store_pairs(
    count: int, known: Pairs, keep: Flags, first: Indices, second: Indices
) -> tuple[Pairs, Indices]:
    """Store once each pair that is to be kept or is listed. Return where the listed ones went.

    Repeats among the known pairs, which contraction leaves, add their weights and average y.
    """
    n_known = len(keep)
    n_entries = n_known + len(first)
    # A counting sort by the lower node. Taking the higher one along saves a cache miss later.
    starts = np.zeros(count + 2, np.uint32)
    for pair in range(n_known):
        starts[min(known.first[pair], known.second[pair]) + 2] += keep[pair]
    for term in range(len(first)):
        starts[min(first[term], second[term]) + 2] += 1
    for node in range(count):
        starts[node + 2] += starts[node + 1]
    entries = np.empty((n_entries, 2), np.uint32)
    for entry in range(n_entries):
        if entry >= n_known:
            one, other = first[entry - n_known], second[entry - n_known]
        elif keep[entry]:
            one, other = known.first[entry], known.second[entry]
        else:
            continue
        index = starts[min(one, other) + 1]
        entries[index, 0], entries[index, 1] = entry, max(one, other)
        starts[min(one, other) + 1] += 1

    room = min(n_entries, count * (count - 1) // 2)
    lows, highs = np.empty(room, np.uint32), np.empty(room, np.uint32)
    place = np.empty(n_entries, np.uint32)
    place_after = np.zeros(count, np.uint32)  # One past the latest pair with each higher node.
    size = 0
    for low in range(count):
        earlier = size
        for index in range(starts[low], starts[low + 1]):
            entry, high = entries[index, 0], entries[index, 1]
            if place_after[high] <= earlier:
                lows[size], highs[size] = low, high
                size += 1
                place_after[high] = size
            place[entry] = place_after[high] - 1

    weights, y = np.zeros(size, np.float64), np.zeros(size, np.float64)
    is_edge, apart = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    repeats, lost = np.zeros(size, np.uint32), np.zeros(size, np.float64)
    for pair in range(n_known):
        if keep[pair]:
            stored = place[pair]
            # Kahan's sum, whose error does not grow with the number of repeats.
            before, addend = weights[stored], known.weights[pair] + lost[stored]
            weights[stored] = before + addend
            lost[stored] = addend - (weights[stored] - before)
            is_edge[stored] |= known.is_edge[pair]
            apart[stored] |= known.apart[pair]
            repeats[stored] += 1
            y[stored] += (known.y[pair] - y[stored]) / repeats[stored]
    return Pairs(lows[:size], highs[:size], weights, is_edge, apart, y), place[n_known:]
