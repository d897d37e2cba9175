"""Partitions as arrays that hold a community number for each node."""

import numpy as np

from modmax.core.arrays import Flags, Indices, Integers, identity
from modmax.core.jit import helper, kernel
from modmax.core.objective import Objective, edge_sources


@kernel
def renumber(labels: Indices) -> tuple[Indices, int]:
    """Number communities by first appearance, and count them. Labels are below their number."""
    number_after = np.zeros(len(labels), np.uint32)
    renumbered = np.empty(len(labels), np.uint32)
    count = 0
    for node in range(len(labels)):
        if number_after[labels[node]] == 0:
            count += 1
            number_after[labels[node]] = count
        renumbered[node] = number_after[labels[node]] - 1
    return renumbered, count


@helper
def _root(parent: Indices, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _roots(count: int, first: Indices, second: Indices, joined: Flags) -> Indices:
    parent = np.empty(count, np.uint32)
    for node in range(count):
        parent[node] = node
    for pair in range(len(first)):
        if joined[pair]:
            one, other = _root(parent, first[pair]), _root(parent, second[pair])
            parent[max(one, other)] = min(one, other)
    for node in range(count):  # A parent comes before its child, so it is final already.
        parent[node] = parent[parent[node]]
    return parent


def components(count: int, first: Indices, second: Indices, joined: Flags) -> tuple[Indices, int]:
    """Label and count the connected components that the joined pairs make of `count` nodes."""
    return renumber(_roots(count, first, second, joined))


def common_pieces(objective: Objective, *partitions: Indices) -> tuple[Indices, int]:
    """Label and count the connected pieces that every one of the partitions keeps together."""
    sources, targets = edge_sources(objective), objective.indices
    joined = sources < targets
    for labels in partitions:
        joined &= labels[sources] == labels[targets]
    return components(objective.n_nodes, sources, targets, joined)


def coarsen(labels: Indices, groups: Indices, count: int) -> Indices:
    """Give each of `count` groups of nodes the label of one of its members, renumbered."""
    coarse = np.empty(count, np.uint32)
    coarse[groups] = labels
    return compact(coarse)


def compact(labels: Indices | Integers) -> Indices:
    """Renumber labels of any size from 0."""
    return np.unique(labels, return_inverse=True)[1].astype(np.uint32)


def named_after_members(labels: Indices) -> Indices:
    """Label each community with one of its nodes, so that labels of disjoint parts never clash."""
    member = np.empty(len(labels), np.uint32)
    member[labels] = identity(len(labels))
    return member[labels]
