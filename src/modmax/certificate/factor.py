"""The matrix Z = V V^T of a step, exactly, and a tile at a time.

Floats hold every integer below 2**53. So a product of matrices of integers has no rounding, in
whatever order BLAS adds it up, if the sizes of each entry's terms add up to less than that.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np

from modmax.certificate.gains import exact_sum
from modmax.certificate.records import Record, require
from modmax.certificate.rows import Room
from modmax.runtime.arrays import Integers

MAX_FACTOR_SIZE, MAX_FACTOR_ENTRY = 2**13, 2**26
TILE = 512


class Factor:
    """V, with a row for each of its `clusters`. Z adds up `tiles` times 2**shift, for `shifts`."""

    def __init__(self, record: Record, n_clusters: int, room: Room) -> None:
        self.clusters = np.arange(n_clusters)
        if "factor clusters" in record.arrays:
            self.clusters = record.array("factor clusters", (None,), 0, n_clusters - 1)
            require((np.diff(self.clusters) > 0).all(), "its factor's clusters do not rise")
        count = len(self.clusters)
        matrix = record.narrow_array("factor", (count, None), -MAX_FACTOR_ENTRY, MAX_FACTOR_ENTRY)
        require(max(matrix.shape) <= MAX_FACTOR_SIZE, "its factor has over 8,192 rows or columns")
        room.take(count * (count - 1) // 2)
        self._bands: list[tuple[slice, np.ndarray]] = []
        self._trace = largest = largest_row = 0
        self._column_sums = matrix.sum(axis=0, dtype=np.int64)
        for start in range(0, count, TILE):
            rows = slice(start, min(start + TILE, count))
            # A triangular factor's bands end early, and its zeros then cost nothing.
            n_columns = int(np.flatnonzero(matrix[rows].any(axis=0)).max(initial=-1)) + 1
            self._bands.append((rows, matrix[rows, :n_columns]))
            sizes = np.abs(matrix[rows, :n_columns], dtype=np.int64)
            self._trace += exact_sum(sizes * sizes)
            largest = max(largest, int(sizes.max(initial=0)))
            largest_row = max(largest_row, int(sizes.sum(axis=1).max()))
        self._width = 53 - largest_row.bit_length()
        self.shifts = range(0, largest.bit_length(), self._width)

    def constant(self, most_count: int | None) -> Fraction:
        """Return the trace of Z, less the least that the communities' squares can add up to."""
        if most_count is None:
            return Fraction(self._trace)
        return self._trace - Fraction(sum(x * x for x in self._column_sums.tolist()), most_count)

    def tiles(self) -> Iterator[tuple[slice, slice, list[Integers]]]:
        """Cover the upper triangle. Yield each tile's rows and columns, and it for each shift."""
        for (rows, left), (columns, right) in combinations_with_replacement(self._bands, 2):
            shared = min(left.shape[1], right.shape[1])
            transposed, tiles = right[:, :shared].T.astype(np.float64), []
            for shift in self.shifts:
                piece = left[:, :shared] >> shift
                if shift != self.shifts[-1]:  # The highest piece keeps the sign.
                    piece &= 2**self._width - 1
                tiles.append((piece.astype(np.float64) @ transposed).astype(np.int64))
            yield rows, columns, tiles
