"""Finding violated heavy stars.

A hub takes in leaves until one more would cost more than its edge. Plain stars are tight only for
one or two leaves, so they miss that this number is whole. That matters under cpm, and near a tree.
"""

import numpy as np

from modmax.exact.bounds.rows import MAX_COUNT, Rows
from modmax.runtime.arrays import Links
from modmax.runtime.jit import inexact_kernel
from modmax.runtime.randomness import RandomState, permutation, uniform

MAX_LEAVES = 250
LEAST_PULL, MIN_VIOLATION = 0.01, 0.02
ATTEMPTS = 3
MAX_INSPECTED = 30_000_000  # Keeps one call short on any graph.


@inexact_kernel
def violated_heavy_stars(support: Links, room: int, random: RandomState) -> Rows:
    """Add leaves greedily, for weights near the hub's number of companions. `room` is in terms."""
    indptr, indices, values = support
    count = len(indptr) - 1
    starts = np.zeros(ATTEMPTS * count + 1, np.uint32)
    nodes = np.empty(ATTEMPTS * (len(indices) + count), np.uint32)
    counts = np.empty(len(nodes), np.int8)
    pulls = np.zeros(count, np.float64)  # The violation gained if the node became a leaf.
    n_rows = inspected = 0
    for hub in permutation(count, random):
        partners, y = indices[indptr[hub] : indptr[hub + 1]], values[indptr[hub] : indptr[hub + 1]]
        most = min(int(y.sum() + 0.01), MAX_COUNT)
        for attempt in range(
            min(ATTEMPTS, most - 1) if room > 0 and inspected < MAX_INSPECTED else 0
        ):
            weight = 2 + int(uniform(random) * (most - 2)) if attempt else most
            for index in range(len(partners)):
                pulls[partners[index]] = weight * y[index]
            start, violation = np.int64(starts[n_rows]), -weight * (weight + 1) / 2
            nodes[start], counts[start], end = hub, -weight, start + 1
            while end - start <= MAX_LEAVES:
                leaf, best = hub, LEAST_PULL
                for partner in partners:
                    if pulls[partner] > best:
                        leaf, best = partner, pulls[partner]
                if leaf == hub:
                    break
                nodes[end], counts[end], end = leaf, 1, end + 1
                violation, pulls[leaf] = violation + best, -1.0
                for entry in range(indptr[leaf], indptr[leaf + 1]):
                    pulls[indices[entry]] -= values[entry]
                inspected += len(partners) + indptr[leaf + 1] - indptr[leaf]
            if violation > MIN_VIOLATION:
                starts[n_rows + 1], n_rows = end, n_rows + 1
                room -= int((end - start) ** 2 // 2)
    size = starts[n_rows]
    return Rows(starts[: n_rows + 1], nodes[:size], counts[:size], np.zeros(n_rows, np.float64))
