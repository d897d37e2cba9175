"""The semidefinite block: the matrix of y with a unit diagonal has no negative eigenvalue.

With at most k communities, that still holds once 1/k, the *shift*, is taken off every entry.

The alternating direction method of multipliers switches between sweeps over the rows and a
projection onto that cone. Rows and columns are scaled by a power of the clusters' strengths.
"""

import numpy as np

from modmax.exact.bounds.rows import RowTerms
from modmax.exact.bounds.subproblem import Block, Pairs, Subproblem
from modmax.exact.bounds.sweeps import Ascent, WeightedRows, clip, sweep
from modmax.exact.presolve.part import Part
from modmax.runtime.arrays import Floats
from modmax.runtime.jit import allocating_helper, inexact_kernel

ITERATIONS = 5
SWEEPS_PER_ITERATION = 4
OVER_RELAXATION = 1.6
PENALTY = 0.05  # In mean edge weights.
SCALE_POWER = 0.35


def improve_block(
    subproblem: Subproblem,
    block: Block,
    terms: RowTerms,
    weighted: WeightedRows,
    reduced: Floats,
    part: Part,
) -> Block:
    """Return a better block, and update y and the multipliers in place.

    `reduced` are the reduced costs without the block.
    """
    pairs, penalty = subproblem.pairs, PENALTY * part.unit
    sizes = subproblem.volumes / max(part.volumes.mean(), 1e-300)
    scale = np.maximum(sizes, 1e-3) ** SCALE_POWER
    outer = np.outer(scale, scale)
    steps = ~pairs.apart / (2 * penalty * outer[pairs.first, pairs.second] ** 2)
    ascent = Ascent.start(terms, subproblem.rows, weighted, steps * reduced, steps)
    primal, dual = block.primal * outer, block.factor @ block.factor.T / (penalty * outer)
    values, vectors = _alternate(ascent, pairs, scale, primal, dual, part.shift)
    negative = values < 0
    factor = (
        scale[:, None] * vectors[:, negative] * np.sqrt(-values[negative].astype(float) * penalty)
    )
    return Block(primal / outer, factor)


@inexact_kernel
def _alternate(
    ascent: Ascent, pairs: Pairs, scale: Floats, primal: Floats, dual: Floats, shift: float
) -> tuple[np.ndarray, np.ndarray]:
    """Iterate in place, and return the eigendecomposition of the last primal - dual."""
    first, second, y, z, size = pairs.first, pairs.second, pairs.y, ascent.z, len(scale)
    blend = np.empty((size, size), np.float32)  # Single precision only makes a bound weaker.
    for _ in range(ITERATIONS):
        for pair in range(len(y)):
            i, j = first[pair], second[pair]
            centre = (primal[i, j] + dual[i, j]) / (scale[i] * scale[j]) + shift
            y[pair] = 0.0 if pairs.apart[pair] else centre
            z[pair] += y[pair]
        for _ in range(SWEEPS_PER_ITERATION):
            sweep(ascent)
        for pair in range(len(y)):
            i, j = first[pair], second[pair]
            y[pair], z[pair] = clip(z[pair]), z[pair] - y[pair]
            blend[i, j] = blend[j, i] = OVER_RELAXATION * scale[i] * scale[j] * (y[pair] - shift)
        for i in range(size):
            blend[i, i] = OVER_RELAXATION * scale[i] * scale[i] * (1 - shift)
            for j in range(size):
                blend[i, j] += (1 - OVER_RELAXATION) * primal[i, j] - dual[i, j]
        values, vectors = np.linalg.eigh(blend)
        projected = _positive_part(values, vectors)
        for i in range(size):
            for j in range(size):
                primal[i, j] = projected[i, j]
                dual[i, j] = projected[i, j] - blend[i, j]
    return values, vectors


@allocating_helper
def _positive_part(values: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    size, rank = len(values), 1
    while rank < size and values[size - 1 - rank] > 0:
        rank += 1
    root = np.empty((rank, size), np.float32)
    for k in range(rank):
        length = np.sqrt(max(values[size - 1 - k], 0.0))
        for i in range(size):
            root[k, i] = length * vectors[i, size - 1 - k]
    return np.dot(root.T, root)  # type: ignore[no-any-return]
