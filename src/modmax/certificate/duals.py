"""The bound that a dual solution proves, in 64-bit integers that cannot overflow.

Let y be 1 for two clusters that share a community, and 0 otherwise. A partition is worth a
constant plus sum(gain * y). Adding anything that no partition makes negative can only raise that:

- a multiplier, 0 or more, times a row's slack. With b = 1 on leaves and -1 on hubs, the slack is
  hubs + sum(b_i b_j y_ij) = sum over communities of b(C) (b(C) - 1) / 2. That of a
  cycle is the number of pairs apart along its path, less 1 if the path's two ends are apart;
- trace(Z) + 2 sum(Z_ij y_ij) for Z = V V^T, the sum over communities of |V(C)|^2.

With at most k communities, both sums of squares are at least the square of the sum over k, and
that much less is added. `limits.py` has further rows.

The result is a constant plus sum(reduced * y), and so at most the constant plus the positive
reduced costs. Every rounding below raises a coefficient, which keeps that true as y >= 0.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from modmax.certificate.limits import Limits, RowKind
from modmax.certificate.network import Network
from modmax.certificate.records import MAX_BLOCK_SIZE, MAX_CYCLE_NODES, Record, require
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import CertificateError

# Weights, null terms, the multipliers' sum and Z each stay within 2**60, so no entry overflows.
BITS, LIMIT = 58, 2**60
HEADROOM_BITS = 5  # Fewer bits under limits, whose duals can be larger than all weights together.
MAX_ROW_NODES, MAX_GROUPS = 32, 2**12
MAX_TERMS = 2**25
MAX_FACTOR_ENTRY = 2**26


Terms = tuple[np.ndarray, np.ndarray, Integers]  # Two clusters, and what is added to their pair.


class FixedPointNull(NamedTuple):
    """A null model in Python integers. One order of a pair is charged out * into * factor."""

    nodes: Integers
    out: np.ndarray
    into: np.ndarray
    factor: Fraction


class FixedPointPart(NamedTuple):
    """A part of the network in fixed point: the certificate's unit is 2**bits."""

    bits: int
    n_nodes: int
    edges: Integers  # (m, 2)
    weights: Integers  # Rounded up.
    nulls: list[FixedPointNull]
    limits: Limits | None

    @staticmethod
    def of(
        network: Network, nodes: list[int], unit: Fraction, limits: Limits | None
    ) -> "FixedPointPart":
        """`unit` is the value that the certificate calls 1."""
        weights, totals = network.weights_within(nodes), network.strengths_of(nodes)
        largest = sum(map(abs, weights.values())) // 2
        bits = BITS - (largest // unit).bit_length() - HEADROOM_BITS * (limits is not None)
        multiple, divisor = (Fraction(2) ** bits / unit).as_integer_ratio()

        def up(value: int) -> int:
            return -(-value * multiple // divisor)

        rows: dict[int, list[tuple[int, int, int]]] = {model: [] for model in totals}
        for index, node in enumerate(nodes):
            for model, (out, into) in network.strengths[node].items():
                rows[model].append((index, out, into))
        columns = [np.array(each, object).T for each in rows.values()]
        factor = Fraction(multiple, divisor)
        return FixedPointPart(
            bits,
            len(nodes),
            np.array(list(weights), np.int64).reshape(-1, 2),
            np.array([up(weight) for weight in weights.values()], np.int64),
            [FixedPointNull(own.astype(np.int64), out, into, factor) for own, out, into in columns],
            limits,
        )


def _roots(whole: np.ndarray, factor: Fraction) -> np.ndarray:
    return np.array((whole * factor.numerator / factor.denominator).tolist(), np.float64)


def _total(array: Integers) -> int:
    """Add up fewer than 2**31 integers without overflow."""
    return (int((array >> 32).sum()) << 32) + int((array & (2**32 - 1)).sum())


def _rescaled(array: Integers, shift: int, what: str) -> Integers:
    """Return array * 2**shift, rounded up."""
    largest = int(np.abs(array).max(initial=0))
    require(largest * Fraction(2) ** shift <= LIMIT, f"the {what} are too large")
    return array << min(shift, 63) if shift >= 0 else -(-array >> min(-shift, 63))


def _row_form(
    record: Record, group: int, size: int, most_count: int
) -> tuple[Integers, Integers, Integers, int]:
    """Return a row's pairs by their places in it, and its slack: limit + sum(signs * y)."""
    places = np.arange(size)
    if f"cycle {group}" in record.values:
        require(3 <= size <= MAX_CYCLE_NODES, "a cycle is too short or too long")
        return places, np.roll(places, -1), np.where(places < size - 1, -1, 1), size - 2
    if f"weight {group}" in record.values:  # One hub, whose b is minus the weight.
        require(size <= MAX_CYCLE_NODES, "a record has too many terms")
        weight, (one, other) = record.whole(f"weight {group}", 127), np.triu_indices(size, 1)
        return one, other, np.where(one == 0, -weight, 1), weight * (weight + 1) // 2
    require(size <= MAX_ROW_NODES, "a record has too many terms")
    hubs, (one, other) = record.whole(f"hubs {group}", size), np.triu_indices(size, 1)
    sides = np.where(places < hubs, -1, 1)
    # The squares of b(C) add up to least when the communities share the sum of b evenly.
    each, extra = divmod(abs(size - 2 * hubs), most_count)
    least_squares = most_count * each**2 + extra * (2 * each + 1)
    return one, other, sides[one] * sides[other], (size - least_squares) // 2


class Proof:
    """What one record's duals prove about the partitions that obey the decisions so far."""

    def __init__(
        self, part: FixedPointPart, cluster_of: Integers, apart: Integers, record: Record
    ) -> None:
        self._count = count = int(cluster_of.max()) + 1
        self._most_count = None if part.limits is None else part.limits.most_count
        self._nulls = [null._replace(nodes=cluster_of[null.nodes]) for null in part.nulls]
        first, second = cluster_of[part.edges].T
        inside = first == second
        terms = [(first[~inside], second[~inside], part.weights[~inside])]
        self.bound = _total(part.weights[inside])
        for null, (out, into) in zip(self._nulls, self._strengths(), strict=True):
            self.bound -= math.floor((out @ into - null.out @ null.into) * null.factor)
        terms += [*self._row_terms(record, part.bits), *self._block_terms(record, part.bits)]
        if "limit kinds" in record.arrays:
            terms += self._limit_terms(record, part, cluster_of)

        first, second, amounts = (np.concatenate(column) for column in zip(*terms, strict=True))
        pairs = np.minimum(first, second), np.maximum(first, second)
        self._added = coo_array((amounts, pairs), shape=(count, count)).tocsr()
        # Any other pair has only its null term, so its reduced cost is not positive.
        stored = self._added.tocoo()
        self.bound += _total(np.maximum(stored.data - self._null(stored.row, stored.col), 0))
        self.bound -= _total(np.maximum(self.reduced(apart), 0))

    def reduced(self, pairs: Integers) -> Integers:
        """Return the reduced costs of pairs, each with its lower cluster first."""
        if len(pairs) == 0:
            return np.zeros(0, np.int64)
        first, second = pairs.T
        return np.asarray(self._added[first, second] - self._null(first, second))

    def _strengths(self) -> Iterator[tuple[Integers, Integers]]:
        """Yield the clusters' out- and in-strengths in each null model."""
        for null in self._nulls:
            out, into = np.zeros((2, self._count), object)
            np.add.at(out, null.nodes, null.out)
            np.add.at(into, null.nodes, null.into)
            yield out, into

    def _null(self, first: np.ndarray, second: np.ndarray) -> Integers:
        charges = np.zeros(len(first))
        for null, (out, into) in zip(self._nulls, self._strengths(), strict=True):
            # Each side gets about the root of the largest charge, which a float can hold.
            share = Fraction(2) ** (
                math.floor(out.sum() * into.sum() * null.factor).bit_length() // 2
            )
            share /= max(out.sum(), 1)
            out, into = _roots(out, share), _roots(into, null.factor / share)
            with np.errstate(over="ignore"):
                charges += out[first] * into[second] + out[second] * into[first]
        return np.minimum(charges * (1 - 2**-49), LIMIT).astype(np.int64)

    def _row_terms(self, record: Record, bits: int) -> Iterator[Terms]:
        all_multipliers = n_terms = 0
        for group in range(record.whole("groups", MAX_GROUPS)):
            rows = record.array(f"rows {group}", (None, None), 0, self._count - 1)
            one, other, signs, limit = _row_form(
                record, group, rows.shape[1], self._most_count or 2**30
            )
            n_terms += len(rows) * len(signs)
            require(n_terms <= MAX_TERMS, "a record has too many terms")
            require(np.diff(np.sort(rows, axis=1), axis=1).all(), "a row names a cluster twice")
            multipliers = record.array(f"multipliers {group}", (len(rows),), 0, LIMIT)
            shift = bits - record.whole("multiplier bits", 200)
            multipliers = _rescaled(multipliers, shift, "multipliers")
            all_multipliers += _total(multipliers) * int(np.abs(signs).max(initial=1))
            require(all_multipliers <= LIMIT, "the multipliers are too large")
            self.bound += limit * _total(multipliers)
            yield rows.T[one].ravel(), rows.T[other].ravel(), np.outer(signs, multipliers).ravel()

    def _limit_terms(
        self, record: Record, part: FixedPointPart, cluster_of: Integers
    ) -> Iterator[Terms]:
        if part.limits is None:
            raise CertificateError("a row rests on a limit that the problem does not have")
        require(part.n_nodes <= MAX_BLOCK_SIZE, "a part has too many nodes for limit rows")
        kinds = record.array("limit kinds", (None,), 0, max(RowKind))
        lengths = record.array("limit lengths", kinds.shape, 1, 2 * MAX_BLOCK_SIZE)
        entries = record.array("limit entries", (int(lengths.sum()),), 0, part.n_nodes - 1)
        multipliers = record.array("limit multipliers", kinds.shape, 0, LIMIT)
        shift = part.bits - record.whole("limit bits", 200)
        multipliers = _rescaled(multipliers, shift, "multipliers").tolist()
        on_one_pair = n_terms = 0
        described = np.split(entries, np.cumsum(lengths))[:-1]
        for kind, own, multiplier in zip(kinds, described, multipliers, strict=True):
            row = part.limits.row(kind, own)
            first, second = cluster_of[row.first], cluster_of[row.second]
            inside = first == second
            self.bound += multiplier * (row.limit - int(row.coefficients[inside].sum()))
            # Terms for one pair of clusters add up, so their sum must not overflow.
            pairs = np.minimum(first, second) * self._count + np.maximum(first, second)
            which = np.unique(pairs[~inside], return_inverse=True)[1]
            summed = np.bincount(which, np.abs(row.coefficients[~inside]))
            on_one_pair += multiplier * int(summed.max(initial=0))
            n_terms += len(first)
            require(on_one_pair <= LIMIT, "the multipliers are too large")
            require(n_terms <= MAX_TERMS, "a record has too many terms")
            yield first[~inside], second[~inside], -multiplier * row.coefficients[~inside]

    def _block_terms(self, record: Record, bits: int) -> Iterator[Terms]:
        if "factors" not in record.arrays:
            return
        factor = record.array("factors", (self._count, None), -MAX_FACTOR_ENTRY, MAX_FACTOR_ENTRY)
        require(max(factor.shape) <= MAX_BLOCK_SIZE, "the semidefinite block is too large")
        factor = np.ascontiguousarray(factor)
        shift = bits - 2 * record.whole("factor bits", 200)
        block = _rescaled(factor @ factor.T, shift, "factors")
        self.bound += _total(block.diagonal())
        if self._most_count is not None:
            square = sum(column**2 for column in factor.sum(axis=0).tolist())
            self.bound -= square * Fraction(2) ** shift // self._most_count
        first, second = np.triu_indices(self._count, 1)
        yield first, second, 2 * block[first, second]
