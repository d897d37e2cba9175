"""The bound that a dual solution proves, exactly.

Let y be 1 for two clusters that share a community, and 0 otherwise. A partition gains a constant
plus sum(gain * y). Adding anything that no partition makes negative can only raise that:

- a multiplier, 0 or more, times the slack of a row in `rows.py`;
- trace(Z) + 2 sum(Z_ij y_ij) for Z = V V^T, which is the sum over communities of |V(C)|^2. With at
  most k communities that is at least |V(all)|^2 / k, and that much less is added.

The result is a constant plus sum(reduced * y), and so at most the constant plus the positive
reduced costs.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from modmax.certificate.factor import Factor
from modmax.certificate.gains import Gains, exact_sum, exact_type
from modmax.certificate.limits import Limits
from modmax.certificate.objectives import Whole, add_by
from modmax.certificate.records import Record
from modmax.certificate.rows import Matrix, Room, add_up, by_pair, read_groups
from modmax.runtime.arrays import Flags, Integers

PAIRS_PER_BATCH = 2**20

Batch = tuple[np.ndarray, np.ndarray, list[Integers]]  # Two clusters, and a value from each matrix.


class DualBound(NamedTuple):
    """The bound, and the reduced costs of the pairs that were asked for, times `denominator`."""

    bound: Fraction
    reduced: Whole
    denominator: int


class Duals:
    """A step's rows and factor. They add to each pair some *addends*, each in its own unit."""

    def __init__(
        self, record: Record, cluster_of: Integers, limits: Limits | None, scale: Fraction
    ) -> None:
        """`scale` is the value that the record calls 1."""
        count, room, unit = int(cluster_of.max()) + 1, Room(record), record.unit("unit") * scale
        constant, matrices = add_up(list(read_groups(record, cluster_of, limits, room)), count)
        self._constant, self._matrices = constant * unit, list(matrices.values())
        self._units = [unit * 2**shift for shift in matrices]
        self._factor = Factor(record, count, room) if "factor" in record.arrays else None
        if self._factor is not None:
            unit = record.unit("factor unit") * scale
            self._constant += unit * self._factor.constant(limits and limits.most_count)
            self._units += [2 * unit * 2**shift for shift in self._factor.shifts]
        self._denominator = math.lcm(*(unit.denominator for unit in self._units))

    def bound(self, gains: Gains, forbidden: Integers, asked: Integers) -> DualBound:
        """Bound the gains among clusters. Every pair has its lower cluster first."""
        # Pairs that are given get a place from 1 on. Place 0 stands for all the others.
        count, given = gains.count, [gains.edges, forbidden, asked]
        keys, places = np.unique(np.concatenate(given) @ [count, 1], return_inverse=True)
        of_edges, of_forbidden, of_asked = np.split(
            places + 1, np.cumsum(list(map(len, given[:2])))
        )
        place_of = by_pair(keys // count, keys % count, np.arange(1, len(keys) + 1), count)
        weights, is_free = (
            add_by(of_edges, gains.weights, len(keys) + 1),
            np.ones(len(keys) + 1, bool),
        )
        is_free[of_forbidden] = False

        total, given_reduced = 0, np.zeros(len(keys) + 1, object)
        for first, second, (places, *addends) in self._batches(place_of):
            kind = self._type_for(gains, addends)
            wanted = first < second
            if kind is object:  # Such integers are slow, so only those that matter are computed.
                wanted &= (places > 0) | self._may_gain(gains, first, second, addends)
            first, second, places = first[wanted], second[wanted], places[wanted]
            reduced = (weights[places] - gains.charges(first, second)).astype(kind, copy=False)
            reduced *= self._denominator
            for addend, unit in zip(addends, self._units, strict=True):
                reduced += addend[wanted].astype(kind, copy=False) * int(unit * self._denominator)
            reduced[~is_free[places]] = 0
            given_reduced[places[places > 0]] = reduced[places > 0]
            total += exact_sum(reduced[reduced > 0])
        bound = self._constant + Fraction(total, self._denominator)
        return DualBound(bound, given_reduced[of_asked], self._denominator)

    def _batches(self, place_of: Matrix) -> Iterator[Batch]:
        """Yield each pair that is given or has a positive addend, with its place and its addends.

        No other pair has an edge, so its reduced cost is not positive.
        """
        matrices: list[Any] = [place_of, *self._matrices]
        factor = self._factor
        if factor is None:
            yield from _listed(matrices, np.zeros(place_of.shape[0], bool), 0)
            return
        if len(clusters := factor.clusters) < (count := place_of.shape[0]):
            yield from _listed(matrices, np.isin(np.arange(count), clusters), len(factor.shifts))
            matrices = [matrix[clusters][:, clusters] for matrix in matrices]
        for rows, columns, products in factor.tiles():
            tiles = [matrix[rows, columns] for matrix in matrices]
            tiles = [
                tile if isinstance(tile, np.ndarray) else tile.toarray() for tile in tiles
            ] + products
            is_wanted = np.logical_or.reduce([tile > 0 for tile in tiles])
            i, j = np.nonzero(np.triu(is_wanted, rows.start - columns.start + 1))
            yield clusters[rows][i], clusters[columns][j], [tile[i, j] for tile in tiles]

    def _type_for(self, gains: Gains, addends: list[Integers]) -> type:
        largest = sum(
            (1 + int(np.abs(addend).max(initial=0))) * unit
            for addend, unit in zip(addends, self._units, strict=True)
        )
        return exact_type(math.ceil((1 + gains.largest + largest) * self._denominator))

    def _may_gain(
        self, gains: Gains, first: Integers, second: Integers, addends: list[Integers]
    ) -> Flags:
        """Flag all pairs but those whose charge exceeds their addends by far more than rounding."""
        largest, margin = max(self._units, default=Fraction(1)), 1e-6
        most = np.full(len(first), 1e-100)
        for addend, unit in zip(addends, self._units, strict=True):
            most += (addend + margin * np.abs(addend)) * float(unit / largest)
        return most > gains.rough_charges(first, second, largest) * (1 - margin)


def _listed(matrices: list[Any], in_factor: Flags, n_zeros: int) -> Iterator[Batch]:
    """Yield the pairs outside the factor that some matrix makes positive. The factor adds 0."""
    all_first, all_second = sum((each > 0 for each in matrices[1:]), matrices[0] > 0).nonzero()
    outside = ~(in_factor[all_first] & in_factor[all_second])
    all_first, all_second = all_first[outside], all_second[outside]
    for start in range(0, len(all_first), PAIRS_PER_BATCH):
        first, second = (each[start:][:PAIRS_PER_BATCH] for each in (all_first, all_second))
        zeros = [np.zeros(len(first), np.int64)] * n_zeros
        yield first, second, [matrix[first, second] for matrix in matrices] + zeros
