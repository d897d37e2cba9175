"""Counting sorts, which group things by node or by community in linear time."""

import numpy as np

from modmax.runtime.arrays import Floats, Indices, Links
from modmax.runtime.jit import kernel


@kernel
def both_ways(
    count: int, first: Indices, second: Indices, values: Floats, wanted: np.ndarray
) -> Links:
    """List each wanted pair under both of its nodes."""
    indptr = np.zeros(count + 2, np.uint32)
    for pair in range(len(first)):
        if wanted[pair]:
            indptr[first[pair] + 2] += 1
            indptr[second[pair] + 2] += 1
    for node in range(count):
        indptr[node + 2] += indptr[node + 1]
    indices = np.empty(indptr[count + 1], np.uint32)
    listed = np.empty(indptr[count + 1], np.float64)
    for pair in range(len(first)):
        if wanted[pair]:
            for node, other in ((first[pair], second[pair]), (second[pair], first[pair])):
                slot = indptr[node + 1]
                indices[slot], listed[slot] = other, values[pair]
                indptr[node + 1] += 1
    return Links(indptr[: count + 1], indices, listed)


@kernel
def group_by(labels: Indices, count: int) -> tuple[Indices, Indices]:
    """Return the positions sorted by label, after the start of each label's run among them."""
    starts = np.zeros(count + 2, np.uint32)
    for label in labels:
        starts[label + 2] += 1
    for label in range(count):
        starts[label + 2] += starts[label + 1]
    positions = np.empty(len(labels), np.uint32)
    for position in range(len(labels)):
        positions[starts[labels[position] + 1]] = position
        starts[labels[position] + 1] += 1
    return starts[: count + 1], positions


@kernel
def entries_before(indptr: Indices, labels: Indices, count: int) -> Indices:
    """For each of `count` labels, and at the end, count the entries of nodes with lower labels."""
    before = np.zeros(count + 1, np.uint32)
    for node, label in enumerate(labels):
        before[label + 1] += indptr[node + 1] - indptr[node]
    for label in range(count):
        before[label + 1] += before[label]
    return before
