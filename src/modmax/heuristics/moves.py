"""Kernels that improve a partition by moving one node at a time."""

import numpy as np

from modmax.core.arrays import Floats, Indices
from modmax.core.jit import helper, kernel
from modmax.core.objective import Objective, community_strength, expected
from modmax.core.randomness import RandomState, permutation, uniform

# A move must gain this share of the terms in its gain. Less could be rounding, and never end.
MIN_GAIN = 1e-12


@helper
def _shift(summed: Floats, community: int, strength: Floats, node: int, sign: float) -> None:
    summed[community, 0] += sign * strength[node, 0]
    summed[community, 1] += sign * strength[node, 1]


@kernel
def move_nodes(objective: Objective, labels: Indices, random: RandomState) -> int:
    """Move nodes to their best community, in place, until none wants to. Count the moves."""
    indptr, indices, weights, strength, _, resolution, total = objective
    count, factor = len(labels), resolution / total
    summed = community_strength(strength, labels, count)
    sizes = np.zeros(count, np.uint32)
    for label in labels:
        sizes[label] += 1
    unused, n_unused = np.empty(count, np.uint32), 0
    for label in range(count):
        if sizes[label] == 0:
            unused[n_unused] = label
            n_unused += 1
    weight_to, nearby = np.zeros(count, np.float64), np.empty(len(indices) + 1, np.uint32)
    queue, settled = permutation(count, random), np.zeros(count, np.uint32)
    head, waiting, moves = 0, count, 0
    # The cap is far above any real run; it makes certain that rounding cannot cause a cycle.
    while waiting and moves < 1000 * count:
        node = queue[head]
        head, waiting = head + 1 if head + 1 < count else 0, waiting - 1
        settled[node] = 1
        n_nearby = 0
        for edge in range(indptr[node], indptr[node + 1]):
            community = labels[indices[edge]]
            nearby[n_nearby] = community
            n_nearby += weight_to[community] == 0
            weight_to[community] += weights[edge]

        current = best = labels[node]
        _shift(summed, current, strength, node, -1.0)
        best_gain = weight_to[current] - factor * expected(strength, node, summed, current)
        best_gain += MIN_GAIN * (strength[node, 0] + strength[node, 1] + abs(best_gain))
        if best_gain < 0 and sizes[current] > 1:
            best, best_gain = unused[n_unused - 1], 0.0
        for index in range(n_nearby):
            community = nearby[index]
            gain = weight_to[community] - factor * expected(strength, node, summed, community)
            weight_to[community] = 0.0
            if gain > best_gain:
                best, best_gain = community, gain
        _shift(summed, best, strength, node, 1.0)
        if best == current:
            continue

        labels[node] = best
        moves += 1
        n_unused -= sizes[best] == 0
        sizes[best] += 1
        sizes[current] -= 1
        if sizes[current] == 0:
            unused[n_unused] = current
            n_unused += 1
        for edge in range(indptr[node], indptr[node + 1]):
            neighbour = indices[edge]
            if settled[neighbour] and labels[neighbour] != best:
                tail = head + waiting
                queue[tail if tail < count else tail - count] = neighbour
                settled[neighbour] = 0
                waiting += 1
    return moves


@kernel
def refine(objective: Objective, labels: Indices, random: RandomState) -> Indices:
    """Split each community into connected parts, grown by merges that lose nothing.

    A lone node picks among its gainful merges with some noise, so repeated runs see other parts.
    """
    indptr, indices, weights, strength, _, resolution, total = objective
    count, factor = len(labels), resolution / total
    parts = np.empty(count, np.uint32)
    for node in range(count):
        parts[node] = node
    summed = community_strength(strength, parts, count)
    merged = np.zeros(count, np.uint32)
    weight_to, nearby = np.zeros(count, np.float64), np.empty(len(indices) + 1, np.uint32)
    for node in permutation(count, random):
        if merged[node]:
            continue
        n_nearby = 0
        for edge in range(indptr[node], indptr[node + 1]):
            if labels[indices[edge]] == labels[node]:
                part = parts[indices[edge]]
                nearby[n_nearby] = part
                n_nearby += weight_to[part] == 0
                weight_to[part] += weights[edge]
        best, best_gain = node, 0.0
        for index in range(n_nearby):
            part = nearby[index]
            gain = weight_to[part] - factor * expected(strength, node, summed, part)
            gain *= 1.0 + 0.3 * uniform(random)
            weight_to[part] = 0.0
            if gain > best_gain:
                best, best_gain = part, gain
        if best != node:
            parts[node] = best
            merged[best] = 1
            _shift(summed, best, strength, node, 1.0)
    return parts
