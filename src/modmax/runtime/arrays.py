"""The array types that kernels take, and a few operations on them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Unsigned, because Numba tests every signed index for a negative value.
Indices = NDArray[np.uint32]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)


class Links(NamedTuple):
    """Pairs of nodes with a value each, in compressed sparse row (CSR) form."""

    indptr: Indices
    indices: Indices
    values: Floats


def concatenated(*tables: Iterable[Any]) -> list[Any]:
    """Join tables that are given as columns."""
    return [np.concatenate(columns) for columns in zip(*tables, strict=True)]


def split_evenly(array: np.ndarray, count: int) -> list[np.ndarray]:
    """Do as `np.array_split` does, in a tenth of the time."""
    return [array[len(array) * n // count : len(array) * (n + 1) // count] for n in range(count)]


def bytes_in(*arrays: Any) -> int:
    return sum(array.nbytes for array in arrays)


def sum_by(labels: NDArray[np.integer], amounts: Floats, count: int = 0) -> Floats:
    """Add up the amounts, or each column of them, by label."""
    if amounts.ndim == 2:
        return np.array([sum_by(labels, column, count) for column in amounts.T]).T.copy()
    return np.bincount(labels, amounts, count).astype(np.float64, copy=False)


def identity(count: int) -> Indices:
    """Return the labels that leave each of `count` nodes alone."""
    return np.arange(count, dtype=np.uint32)
