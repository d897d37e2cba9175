"""Finding the triangle inequalities that the current y violates."""

from typing import NamedTuple

import numpy as np

from modmax.runtime.arrays import Floats, Indices, Links
from modmax.runtime.jit import inexact_kernel
from modmax.runtime.randomness import RandomState, uniform

ABOVE_ZERO = 1e-100
MAX_INSPECTED = 50_000_000  # Keeps one call short on any graph.


class Wanted(NamedTuple):
    """Which triangles to find.

    The *worth* of one is its violation times the two `sizes` of its open pair. That is infinite if
    the pair has y > 0 or is `exempt`, since more than the null model may then weigh on it.
    """

    least_violation: float
    sizes: Floats
    exempt: Links
    least_worth: float = 0.0


@inexact_kernel
def violated_triangles(
    support: Links,
    last_hops: Links,
    symmetric: bool,
    wanted: Wanted,
    sources: Indices,
    room: int,
    random: RandomState,
) -> tuple[Indices, Floats]:
    """For each source i and any j, find the k that most violates y_ik + y_kj - y_ij <= 1.

    `support` lists the pairs with y > 0, and `last_hops` those that may serve as (k, j).
    If the two are the same (`symmetric`), one order of i and j is enough.
    Return up to `room` triangles, as k, i, j one after another, and the worth of each.
    """
    count = len(support.indptr) - 1
    found, size, inspected = np.empty(3 * room, np.uint32), 0, 0
    worths = np.empty(room, np.float64)
    y_to, best = np.zeros(count, np.float64), np.zeros(count, np.float64)
    hub_for, reached = np.empty(count, np.uint32), np.empty(count, np.uint32)
    for i in sources:
        if inspected > MAX_INSPECTED or size == len(found):
            break
        exempt = wanted.exempt.indices[wanted.exempt.indptr[i] : wanted.exempt.indptr[i + 1]]
        for j in exempt:
            y_to[j] = ABOVE_ZERO
        for entry in range(support.indptr[i], support.indptr[i + 1]):
            y_to[support.indices[entry]] = support.values[entry]
        y_to[i] = 2.0  # So that j is never i.
        n_reached = 0
        for entry in range(support.indptr[i], support.indptr[i + 1]):
            hub = support.indices[entry]
            # The noise spreads ties over many hubs.
            excess = (
                support.values[entry] - 1.0 - wanted.least_violation * (1 + 0.1 * uniform(random))
            )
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
            worth = best[j] * wanted.sizes[i] * wanted.sizes[j] if y_to[j] == 0 else np.inf
            best[j] = 0.0
            if size < len(found) and worth >= wanted.least_worth and (i < j or not symmetric):
                worths[size // 3] = worth
                found[size], found[size + 1], found[size + 2] = hub_for[j], i, j
                size += 3
        for entry in range(support.indptr[i], support.indptr[i + 1]):
            y_to[support.indices[entry]] = 0.0
        for j in exempt:
            y_to[j] = 0.0
        y_to[i] = 0.0
    return found[:size], worths[: size // 3]
