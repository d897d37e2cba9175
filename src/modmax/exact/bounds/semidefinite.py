"""The semidefinite block: the matrix of y with a unit diagonal has no negative eigenvalue.

With at most k communities, that still holds once 1/k, the *shift*, is taken off every entry.

The alternating direction method of multipliers switches between sweeps over the rows and a
projection onto that cone. Rows and columns are scaled by a power of the clusters' strengths.
Any principal submatrix will do, so the block of a large subproblem takes its heaviest clusters.
"""

from collections.abc import Callable

import numpy as np

from modmax.exact.bounds.pairs import Pairs
from modmax.exact.bounds.subproblem import Block, Subproblem
from modmax.exact.bounds.sweeps import Ascent, clip
from modmax.exact.presolve.part import Part
from modmax.runtime.arrays import Floats, Integers
from modmax.runtime.jit import inexact_kernel
from modmax.runtime.stop import Stop

ITERATIONS = 5
SWEEPS_PER_ITERATION = 4
OVER_RELAXATION = 1.6
BALANCE = 1.5
LEAST_PENALTY, MOST_PENALTY = 0.05, 2.0  # In mean edge weights.
SCALE_POWER = 0.35


def improve_block(
    subproblem: Subproblem,
    block: Block,
    start_ascent: Callable[[Floats, Floats], Ascent],
    reduced: Floats,
    steps: Floats,
    part: Part,
    stop: Stop,
) -> Block:
    """Return a better block, and update y and the multipliers in place.

    `reduced` are the reduced costs without the block, and `steps` serve the pairs outside it.
    """
    pairs = subproblem.pairs
    sizes = subproblem.volumes[block.members] / max(part.volumes.mean(), 1e-300)
    scale = np.maximum(sizes, 1e-3) ** SCALE_POWER
    outer = np.outer(scale, scale)
    # Single precision only makes a bound weaker.
    root = (block.factor / (scale[:, None] * part.unit**0.5)).astype(np.float32)
    primal, dual = (block.primal * outer).astype(np.float32), root @ root.T
    # The method is quickest when the primal and the dual weigh about the same in it.
    ratio = float(np.linalg.norm(dual)) / max(float(np.linalg.norm(primal)), 1e-9)
    ratio = min(max(BALANCE * ratio, LEAST_PENALTY), MOST_PENALTY)
    blend, penalty = primal - dual / ratio, ratio * part.unit
    held, first, second = block.among(pairs, subproblem.n_clusters)
    steps[held] = ~pairs.apart[held] / (2 * penalty * outer[first, second] ** 2)
    ascent, rows = start_ascent(steps * reduced, steps), block.rows(subproblem.n_clusters)
    for _ in range(ITERATIONS):
        _centre(pairs, rows, ascent.z, scale, primal, blend, part.shift)
        ascent.sweep(SWEEPS_PER_ITERATION)
        primal, values, vectors = _project(pairs, rows, ascent.z, scale, primal, blend, part.shift)
        if stop.due():
            break
    negative = values < 0
    factor = (
        scale[:, None] * vectors[:, negative] * np.sqrt(-values[negative].astype(float) * penalty)
    )
    return Block(block.members, primal / outer, factor)


@inexact_kernel
def _centre(
    pairs: Pairs,
    rows: Integers,
    z: Floats,
    scale: Floats,
    primal: np.ndarray,
    blend: np.ndarray,
    shift: float,
) -> None:
    """Put the centre y at primal + dual. `blend` is primal - dual."""
    for pair in range(len(z)):
        i, j = rows[pairs.first[pair]], rows[pairs.second[pair]]
        if i >= 0 and j >= 0:
            centre = (2 * primal[i, j] - blend[i, j]) / (scale[i] * scale[j]) + shift
            pairs.y[pair] = 0.0 if pairs.apart[pair] else centre
        z[pair] += pairs.y[pair]


@inexact_kernel
def _project(
    pairs: Pairs,
    rows: Integers,
    z: Floats,
    scale: Floats,
    primal: np.ndarray,
    blend: np.ndarray,
    shift: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Move `blend` towards the new y. Return its positive part and its eigendecomposition."""
    y, size = pairs.y, len(scale)
    for pair in range(len(y)):
        i, j = rows[pairs.first[pair]], rows[pairs.second[pair]]
        y[pair], z[pair] = clip(z[pair]), z[pair] - y[pair]
        if i >= 0 and j >= 0:
            target = scale[i] * scale[j] * (y[pair] - shift)
            blend[i, j] += OVER_RELAXATION * (target - primal[i, j])
            blend[j, i] = blend[i, j]
    for i in range(size):
        blend[i, i] += OVER_RELAXATION * (scale[i] * scale[i] * (1 - shift) - primal[i, i])
    values, vectors = np.linalg.eigh(blend)
    rank = 1
    while rank < size and values[size - 1 - rank] > 0:
        rank += 1
    root = np.empty((rank, size), np.float32)
    for k in range(rank):
        length = np.sqrt(max(values[size - 1 - k], 0.0))
        for i in range(size):
            root[k, i] = length * vectors[i, size - 1 - k]
    return np.dot(root.T, root), values, vectors
