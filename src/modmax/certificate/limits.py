"""What constraints add to a proof: pairs that start apart, more rows, and empty branches.

Nodes that must share a community have been merged by then. Each row says that every partition
within the limits obeys sum(coefficient * y) <= limit, for y as in `duals.py`.
"""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from modmax.certificate.records import require
from modmax.model.constraints import Constraints
from modmax.runtime.arrays import Indices, Integers

# In rows, sizes are rounded to this many steps of their limit, which keeps coefficients small.
SIZE_STEPS = 256
SHARE_STEPS = 2**12
MAX_APART_PAIRS = 2**21


class RowKind(IntEnum):
    MOST_SIZE = 0  # One node, whose community is not too large.
    LEAST_SIZE = 1  # One node, whose community is not too small.
    OVERFLOW = 2  # Nodes that are too many for one community, so that many of their pairs part.
    TREE = 3  # Nodes, and then the place of an earlier one for each but the first.
    GROUPS = 4  # A group for each node. Too few groups for the count, so some must split.

    @property
    def label(self) -> str:
        """Its name in a certificate."""
        return self.name.lower().replace("_", " ")


LIMIT_KINDS = {kind.label: kind for kind in RowKind}


class LimitRow(NamedTuple):
    first: Integers
    second: Integers
    coefficients: Integers
    limit: int


def binds_parts(constraints: Constraints) -> bool:
    """Say whether cutting a community, between nodes that need not stay together, can fail."""
    given = constraints.n_communities, constraints.max_communities, constraints.min_size
    return any(limit is not None for limit in given)


def apart_by_part(
    constraints: Constraints, node_of: Indices | Integers, part_of: Indices | Integers
) -> dict[int, list[list[int]]]:
    """List each part's groups of merged nodes of which no two may share a community."""
    groups: dict[int, list[list[int]]] = defaultdict(list)
    for group in constraints.parted_groups:
        within: dict[int, list[int]] = defaultdict(list)
        for node in sorted(node_of[list(group)].tolist()):
            within[int(part_of[node])].append(node)
        for part, nodes in within.items():
            groups[part] += [nodes] * (len(nodes) > 1)
    return groups


def count_pairs(groups: tuple[tuple[int, ...], ...]) -> int:
    return sum(len(group) * (len(group) - 1) // 2 for group in groups)


def pairs_in(groups: Sequence[Sequence[int]] | Sequence[Integers]) -> Integers:
    """List the pairs within each group, once each and in order."""
    keys = [np.zeros(0, np.int64)]
    for group in groups:
        nodes = np.array(group, np.int64)
        one, other = np.nonzero(nodes[:, None] < nodes)
        keys.append(nodes[one] << 32 | nodes[other])
    return np.column_stack(np.divmod(np.unique(np.concatenate(keys)), 2**32))


def merged_sizes(constraints: Constraints, node_of: Indices | Integers) -> Integers:
    sizes = np.zeros(int(node_of.max()) + 1, np.int64)
    np.add.at(sizes, node_of, constraints.units.sizes)
    return sizes


class Limits(NamedTuple):
    """The limits on the number and the sizes of one part's communities."""

    sizes: Integers
    least: int
    most: int
    least_count: int
    most_count: int

    @staticmethod
    def of(constraints: Constraints, sizes: Integers) -> "Limits | None":
        """`sizes` are the part's `merged_sizes`. Each limit is tightened by the others."""
        count, total, (_, least, most) = len(sizes), int(sizes.sum()), constraints.units
        if not binds_parts(constraints) and most >= total:
            return None
        most_count = min(constraints.most_count, count, total // least if least else count)
        least_count = max(constraints.least_count, -(-total // max(most, 1)))
        least, most = (
            max(least, total - (most_count - 1) * most),
            min(most, total - (least_count - 1) * least),
        )
        return Limits(sizes, least, most, least_count, max(most_count, 1))

    def rule_out(self, cluster_of: Indices | Integers, n_apart: int) -> bool:
        """Say whether plainly no partition keeps these clusters whole and so many pairs apart."""
        loads = np.zeros(int(cluster_of.max()) + 1, np.int64)
        np.add.at(loads, cluster_of, self.sizes)
        count = len(loads)
        is_final = n_apart == count * (count - 1) // 2
        if is_final and (count > self.most_count or loads.min() < self.least):
            return True
        return bool(count < self.least_count or loads.max() > self.most)

    def rounded_down(self) -> tuple[Integers, int]:
        """Return small whole sizes, and a limit that no allowed community exceeds in them."""
        if self.most <= SIZE_STEPS:
            return np.minimum(self.sizes, SIZE_STEPS), max(self.most, 1)
        return np.minimum(self.sizes, self.most) * SIZE_STEPS // self.most, SIZE_STEPS

    def rounded_up(self) -> tuple[Integers, int]:
        """Return small whole sizes, and a limit that every allowed community reaches in them."""
        capped = np.minimum(self.sizes, self.least)
        if self.least <= SIZE_STEPS:
            return capped, self.least
        return -(-capped * SIZE_STEPS // self.least), SIZE_STEPS

    def fewest_among(self, count: Integers | int, size: Integers | int) -> Integers:
        """Return the fewest communities that so many nodes of this total size can be in."""
        by_count = self.least_count - (len(self.sizes) - count)
        return np.asarray(np.maximum(np.maximum(-(-size // max(self.most, 1)), by_count), 1))

    def count_terms(self, kind: int, entries: Integers) -> int:
        """Return how many terms `row` would make."""
        if kind in (RowKind.GROUPS, RowKind.OVERFLOW):
            sizes = np.bincount(entries) if kind == RowKind.GROUPS else np.array([len(entries)])
            return int(sizes @ (sizes - 1)) // 2
        return len(entries) // 2 if kind == RowKind.TREE else len(self.sizes) - 1

    def row(self, kind: int, entries: Integers) -> LimitRow:
        """Check a row's description, whose entries are below the number of nodes, and expand it."""
        if kind == RowKind.GROUPS:
            return self._groups_row(entries)
        nodes = entries[: (len(entries) + 1) // 2] if kind == RowKind.TREE else entries
        require(0 < len(nodes) == len(set(nodes.tolist())), "a row is empty or names a node twice")
        if kind == RowKind.TREE:
            # A community holds fewer of a tree's edges than of its nodes.
            parents = entries[len(nodes) :]
            is_tree = len(entries) % 2 and (parents <= np.arange(len(parents))).all()
            require(is_tree, "a row is not a tree")
            fewest = int(self.fewest_among(len(nodes), int(self.sizes[nodes].sum())))
            return LimitRow(nodes[1:], nodes[parents], np.ones_like(parents), len(nodes) - fewest)
        sizes, limit = self.rounded_up() if kind == RowKind.LEAST_SIZE else self.rounded_down()
        if kind == RowKind.OVERFLOW:
            # The squares of the communities' shares add up to most when all but one are full.
            own, (one, other) = sizes[nodes], np.nonzero(nodes[:, None] < nodes)
            n_full, rest = divmod(int(own.sum()), limit)
            most = (n_full * limit**2 + rest**2 - int(own @ own)) // 2
            return LimitRow(nodes[one], nodes[other], own[one] * own[other], most)
        require(len(nodes) == 1, "a row on a size names more than one node")
        node, sign = int(nodes[0]), -1 if kind == RowKind.LEAST_SIZE else 1
        others = np.flatnonzero(np.arange(len(sizes)) != node)
        room = limit - int(sizes[node])
        return LimitRow(np.full_like(others, node), others, sign * sizes[others], sign * room)

    def _groups_row(self, group_of: Integers) -> LimitRow:
        """Cutting t more communities out of s nodes parts at least t (s - (t + 1) / 2) pairs.

        So while t is at most the d communities that are lacking, and below s, it is at most the
        pairs parted over s - min(d + 1, s) / 2. These shares must add up to d.
        """
        require(len(group_of) == len(self.sizes), "a row's groups are not of all nodes")
        counts = np.bincount(group_of)[group_of]
        lacking = max(self.least_count - len(np.unique(group_of)), 0)
        shares = -(-2 * SHARE_STEPS // (2 * counts - np.minimum(lacking + 1, counts)))
        members = np.argsort(group_of, kind="stable")
        first, second = pairs_in(
            np.split(members, np.flatnonzero(np.diff(group_of[members])) + 1)
        ).T
        limit = int(shares[first].sum()) - lacking * SHARE_STEPS
        return LimitRow(first, second, shares[first], limit)
