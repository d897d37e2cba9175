"""Partitions as arrays that hold a community number for each node."""

from collections.abc import Sequence

import numpy as np

from modmax.model.constraints import Constraints
from modmax.model.objective import Objective
from modmax.runtime.arrays import Flags, Indices, Integers, identity
from modmax.runtime.jit import helper, kernel


@kernel
def renumber(labels: Indices) -> tuple[Indices, int]:
    """Number communities by first appearance, and count them. Labels are below their number."""
    number_after = np.zeros(len(labels), np.uint32)
    renumbered = np.empty(len(labels), np.uint32)
    count = 0
    for node in range(len(labels)):
        number = number_after[labels[node]]
        count += number == 0
        number += (number == 0) * count  # A branch would often be mispredicted.
        number_after[labels[node]], renumbered[node] = number, number - 1
    return renumbered, count


@helper
def root_of(parent: Indices, node: int) -> int:
    """Follow a union-find forest to the top, and shorten the way."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@helper
def _unite(parent: Indices, one: int, other: int) -> None:
    one, other = root_of(parent, one), root_of(parent, other)
    parent[max(one, other)] = min(one, other)


@kernel
def _unite_pairs(parent: Indices, first: Indices, second: Indices, joined: Flags) -> None:
    for pair in range(len(first)):
        if joined[pair]:
            _unite(parent, int(first[pair]), int(second[pair]))


@kernel
def _unite_inner_edges(parent: Indices, objective: Objective, one: Indices, other: Indices) -> None:
    for i in range(len(parent)):
        for edge in range(objective.indptr[i], objective.indptr[i + 1]):
            j = objective.indices[edge]
            # One test of all conditions is mispredicted less often than several.
            is_new = (j < i) & (one[j] == one[i]) & (parent[j] != parent[i])
            if is_new and other[j] == other[i] and objective.weights[edge] > 0:
                _unite(parent, i, int(j))


@kernel
def _number_trees(parent: Indices) -> int:
    """Replace each parent by the number of its tree. A parent comes before its child."""
    count = 0
    for node in range(len(parent)):
        is_root = parent[node] == node
        parent[node] = count if is_root else parent[parent[node]]
        count += is_root
    return count


def components(count: int, first: Indices, second: Indices, joined: Flags) -> tuple[Indices, int]:
    """Label and count the connected components that the joined pairs make of `count` nodes."""
    parent = identity(count)
    _unite_pairs(parent, first, second, joined)
    return parent, _number_trees(parent)


def after_merges(count: int, merges: Indices) -> Indices:
    """Label the clusters that a (k, 2) array of merges makes of `count` nodes."""
    first, second = merges.T.copy()
    return components(count, first, second, np.ones(len(merges), np.bool_))[0]


def common_pieces(
    objective: Objective, one: Indices, other: Indices | None = None
) -> tuple[Indices, int]:
    """Label and count the connected pieces that one partition, or both of two, keep together.

    Positive weights connect, and so does a term that attracts. No pair between two pieces can
    gain, so cutting a partition into its pieces never lowers its value.
    """
    parent, terms = identity(objective.n_nodes), objective.terms
    other = one if other is None else other
    _unite_inner_edges(parent, objective.bare(), one, other)
    if terms is not None and not objective.only_stored_pairs_gain:
        attracts = terms.factors(objective.resolution)[terms.ids] < 0
        nodes = terms.owners()[attracts]
        keys = np.array([terms.ids[attracts], one[nodes], other[nodes]])
        order = np.lexsort(keys)
        is_like_next = np.count_nonzero(np.diff(keys[:, order]), axis=0) == 0
        _unite_pairs(parent, nodes[order[:-1]], nodes[order[1:]], is_like_next)
    return parent, _number_trees(parent)


def tidied(constraints: Constraints, objective: Objective, labels: Indices) -> Indices:
    """Cut communities into their pieces, which never loses, unless that breaks a constraint."""
    pieces, _ = common_pieces(objective, labels)
    return renumber(labels)[0] if constraints.broken_by(pieces) else pieces


def connected_components(objective: Objective) -> tuple[Indices, int]:
    return common_pieces(objective, np.zeros(objective.n_nodes, np.uint32))


def composed(levels: Sequence[Indices]) -> Indices:
    """Follow each node through levels, of which each labels the communities of the one before."""
    labels = levels[-1]
    for level in reversed(levels[:-1]):
        labels = labels.take(level)
    return labels


def coarsen(labels: Indices, groups: Indices, count: int) -> Indices:
    """Give each of `count` groups of nodes the label of one of its members, renumbered."""
    coarse = np.empty(count, np.uint32)
    coarse[groups] = labels
    return compact(coarse)


def compact(labels: Indices | Integers) -> Indices:
    """Renumber labels of any size from 0."""
    if labels.dtype == np.uint32 and labels.max(initial=0) < 8 * len(labels):  # These need no sort.
        numbers: Indices = (np.bincount(labels) > 0).cumsum(dtype=np.uint32) - 1
        return numbers[labels]
    return np.unique(labels, return_inverse=True)[1].astype(np.uint32)


def named_after_members(labels: Indices) -> Indices:
    """Label each community with one of its nodes, so that labels of disjoint parts never clash."""
    member = np.empty(len(labels), np.uint32)
    member[labels] = identity(len(labels))
    return member[labels]
