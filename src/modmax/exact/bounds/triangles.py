"""Finding the triangle inequalities that the current y violates."""

import numpy as np

from modmax.runtime.arrays import Indices, Links
from modmax.runtime.jit import inexact_kernel
from modmax.runtime.randomness import RandomState, uniform

MIN_VIOLATION = 0.01
MAX_INSPECTED = 50_000_000  # Keeps one call short on any graph.


@inexact_kernel
def violated_triangles(
    support: Links,
    last_hops: Links,
    symmetric: bool,
    sources: Indices,
    room: int,
    random: RandomState,
) -> Indices:
    """For each source i and any j, find the k that most violates y_ik + y_kj - y_ij <= 1.

    `support` lists the pairs with y > 0, and `last_hops` those that may serve as (k, j).
    If the two are the same (`symmetric`), one order of i and j is enough.
    Return up to `room` triangles, as k, i, j one after another.
    """
    count = len(support.indptr) - 1
    found, size, inspected = np.empty(3 * room, np.uint32), 0, 0
    y_to, best = np.zeros(count, np.float64), np.zeros(count, np.float64)
    hub_for, reached = np.empty(count, np.uint32), np.empty(count, np.uint32)
    for i in sources:
        if inspected > MAX_INSPECTED or size == len(found):
            break
        for entry in range(support.indptr[i], support.indptr[i + 1]):
            y_to[support.indices[entry]] = support.values[entry]
        y_to[i] = 2.0  # So that j is never i.
        n_reached = 0
        for entry in range(support.indptr[i], support.indptr[i + 1]):
            hub = support.indices[entry]
            # The noise spreads ties over many hubs.
            excess = support.values[entry] - 1.0 - MIN_VIOLATION * (1 + 0.1 * uniform(random))
            inspected += last_hops.indptr[hub + 1] - last_hops.indptr[hub]
            for hop in range(last_hops.indptr[hub], last_hops.indptr[hub + 1]):
                j = last_hops.indices[hop]
                violation = excess + last_hops.values[hop] - y_to[j]
                if violation > best[j]:
                    if best[j] == 0:
                        reached[n_reached] = j
                        n_reached += 1
                    best[j], hub_for[j] = violation, hub
        for index in range(n_reached):
            j = reached[index]
            best[j] = 0.0
            if size < len(found) and (i < j or not symmetric):
                found[size], found[size + 1], found[size + 2] = hub_for[j], i, j
                size += 3
        for entry in range(support.indptr[i], support.indptr[i + 1]):
            y_to[support.indices[entry]] = 0.0
        y_to[i] = 0.0
    return found[:size]
