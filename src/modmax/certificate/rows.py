"""The rows of a step, multiplied and added up pair by pair.

Each row has a *slack*, a constant plus sum(coefficient * y), that no partition makes negative.
A term whose two clusters are the same has y = 1. To add a kind of row, add its form to `FORMS`.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from modmax.certificate.gains import exact_sum
from modmax.certificate.limits import LIMIT_KINDS, Limits
from modmax.certificate.objectives import add_by
from modmax.certificate.records import Record, require
from modmax.runtime.arrays import Integers, concatenated
from modmax.runtime.errors import CertificateError

MAX_TERMS = 2**27
MAX_COEFFICIENT = 255
TERMS_PER_BATCH = 2**22
MOST_DENSE = 256  # Up to so many clusters, a matrix is faster dense than sparse.

Matrix = np.ndarray | csr_array


class Room:
    """The terms that a step may still have. Take them before making them."""

    def __init__(self, record: Record) -> None:
        self._left = min(record.room, MAX_TERMS)

    def take(self, n_terms: int) -> None:
        self._left -= n_terms
        require(self._left >= 0, "it has more terms than its length allows")


class Group(NamedTuple):
    """Rows of one shape. Each array's last axis is the rows', and may be 1 if they are alike."""

    clusters: Integers  # (length, rows)
    one: Integers  # The places in a row of each term's two clusters.
    other: Integers
    coefficients: Integers  # (terms, rows)
    constants: Integers
    multipliers: Integers


class Source(NamedTuple):
    """What a form reads a group from."""

    record: Record
    number: int
    clusters: Integers
    multipliers: Integers
    most_count: int | None  # Of communities, if there is a limit.
    room: Room


def _vectors(source: Source) -> Group:
    """The slack is half of b'Yb less its least value.

    b'Yb adds up the square of each community's sum of b. That is least when the communities share
    the whole sum evenly.
    """
    (length, n_rows), name = source.clusters.shape, f"coefficients {source.number}"
    source.room.take(n_rows * (length * (length - 1) // 2))
    b = source.record.array(name, (None, length), -MAX_COEFFICIENT, MAX_COEFFICIENT).T
    require(b.shape[1] in (1, n_rows), f"its array {name!r} has the wrong shape")
    least = np.abs(b.sum(axis=0))
    if source.most_count is not None:
        each, extra = np.divmod(least, source.most_count)
        least = source.most_count * each**2 + extra * (2 * each + 1)
    one, other = np.nonzero(np.arange(length)[:, None] < np.arange(length))
    constants, small = ((b * b).sum(axis=0) - least) // 2, b.astype(np.int32)
    return Group(
        source.clusters, one, other, small[one] * small[other], constants, source.multipliers
    )


def _cycles(source: Source) -> Group:
    """If the ends of a path are apart, so is some pair along it."""
    source.room.take(source.clusters.size)
    places = np.arange(length := len(source.clusters))
    signs, constants = np.where(places < length - 1, -1, 1)[:, None], np.array([length - 2])
    return Group(source.clusters, places, np.roll(places, -1), signs, constants, source.multipliers)


FORMS: dict[str, Callable[[Source], Group]] = {"vector": _vectors, "cycle": _cycles}


def read_groups(
    record: Record, cluster_of: Integers, limits: Limits | None, room: Room
) -> Iterator[Group]:
    kinds = record.values.get("rows")
    if not isinstance(kinds, list) or not all(kind in (*FORMS, *LIMIT_KINDS) for kind in kinds):
        raise CertificateError("its rows are not a list of known kinds")
    n_clusters = int(cluster_of.max()) + 1
    for number, kind in enumerate(kinds):
        count = n_clusters if kind in FORMS else len(cluster_of)
        differences = record.array(f"entries {number}", (None, None), -count, count)
        require(differences.size, "a group has no entries")
        entries = differences.T.cumsum(axis=1)
        entries -= entries // count * count  # NumPy divides far faster than it takes a remainder.
        multipliers = record.array(f"multipliers {number}", (len(differences),), 0, 2**63 - 1)
        if kind in FORMS:
            most_count = None if limits is None else limits.most_count
            yield FORMS[kind](Source(record, number, entries, multipliers, most_count, room))
            continue
        if limits is None:
            raise CertificateError("a row rests on a limit that the part does not have")
        for own, multiplier in zip(entries.T, multipliers[:, None], strict=True):
            room.take(limits.count_terms(LIMIT_KINDS[kind], own))
            first, second, coefficients, limit = limits.row(LIMIT_KINDS[kind], own)
            constants = np.array([limit])
            yield Group(
                cluster_of[:, None], first, second, -coefficients[:, None], constants, multiplier
            )


def by_pair(first: np.ndarray, second: np.ndarray, amounts: Integers, count: int) -> Matrix:
    """Add up amounts in the upper triangle of a matrix of the clusters."""
    lower, higher = np.minimum(first, second), np.maximum(first, second)
    if count <= MOST_DENSE:
        return add_by(lower * count + higher, amounts, count * count).reshape(count, count)
    return coo_array((amounts, (lower, higher)), shape=(count, count)).tocsr()


def add_up(groups: list[Group], count: int) -> tuple[int, dict[int, Matrix]]:
    """Return the sum of the multiplied slacks: a constant, and the coefficient of each pair.

    The coefficients are the sum of matrix * 2**shift, for each shift and matrix. The multipliers
    are cut into as many pieces as it takes for no matrix to overflow, and that is mostly one.
    """
    sizes = sum(
        int(np.abs(each.coefficients).max(initial=0)) * len(each.one) * len(each.multipliers)
        for each in groups
    )
    width = 62 - sizes.bit_length()
    largest = max((int(each.multipliers.max()) for each in groups), default=0)
    shifts = range(0, largest.bit_length(), width)
    matrices: dict[int, Matrix] = {}
    for shift in shifts:
        for first, second, amounts in _batches(groups, shift, width):
            more = by_pair(first, second, amounts, count)
            matrices[shift] = matrices[shift] + more if shift in matrices else more
    constant = sum(int(matrix.trace()) << shift for shift, matrix in matrices.items())
    for *_, constants, multipliers in groups:
        if len(constants) == 1:
            constant += int(constants[0]) * exact_sum(multipliers)
        else:
            constant += int(constants.astype(object) @ multipliers.astype(object))
    return constant, matrices


def _batches(groups: list[Group], shift: int, width: int) -> Iterator[list[np.ndarray]]:
    """Yield the terms' clusters and amounts, for so many bits of the multipliers."""
    waiting, n_waiting = [], 0
    for clusters, one, other, coefficients, _, multipliers in groups:
        pieces, narrow = multipliers >> shift & (2**width - 1), clusters.astype(np.int32)
        stride = 1 + TERMS_PER_BATCH // (1 + len(one))
        for start in range(0, len(pieces), stride):
            rows = slice(start, start + stride)
            own = coefficients if coefficients.shape[1] == 1 else coefficients[:, rows]
            amounts = own * pieces[rows]
            waiting.append(
                (narrow[one, rows].ravel(), narrow[other, rows].ravel(), amounts.ravel())
            )
            if (n_waiting := n_waiting + amounts.size) >= TERMS_PER_BATCH:
                yield concatenated(*waiting)
                waiting, n_waiting = [], 0
    if n_waiting:
        yield concatenated(*waiting)
