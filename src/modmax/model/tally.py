"""Adding up a node's weight to each nearby community, in time proportional to its degree.

`weight_to` holds the sums, and `nearby` lists the communities that have one. Weights can cancel,
so 0 cannot mean "not listed yet". Minus zero does: it adds like 0, and no sum comes back to it.
"""

import numpy as np

from modmax.runtime.arrays import Floats, Indices
from modmax.runtime.jit import helper
from modmax.runtime.loops import keep_rolled

UNLISTED = -0.0
_UNLISTED_BITS = np.float64(UNLISTED).view(np.int64)


def unlisted(count: int) -> Floats:
    """Return a `weight_to` for `count` communities."""
    return np.full(count, UNLISTED)


@helper
def add_weight(
    weight_to: Floats,
    nearby: Indices,
    n_nearby: np.uint64,
    community: int | np.uint32,
    weight: float,
) -> np.uint64:
    """Return the new number of listed communities. `nearby` needs one entry to spare."""
    keep_rolled()
    earlier = np.float64(weight_to[community])
    nearby[n_nearby] = community
    weight_to[community] = earlier + (weight + 0.0)  # Even a weight of -0.0 lists it.
    return n_nearby + np.uint64(earlier.view(np.int64) == _UNLISTED_BITS)
