"""Writing a dual solution, and what it decides, as a record of a certificate."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from modmax.certificate.limits import RowKind
from modmax.certificate.records import pack
from modmax.exact.bounds.coarse_duals import attempts
from modmax.exact.bounds.limit_rows import NO_LIMIT_ROWS, LimitRows
from modmax.exact.bounds.relaxation import LIMIT_BITS, Bound, Relaxation
from modmax.exact.bounds.rows import Rows
from modmax.exact.bounds.subproblem import Block, Subproblem
from modmax.exact.presolve.part import Part
from modmax.exact.search.decisions import Decisions
from modmax.runtime.arrays import Integers, bytes_in

EMPTY_RECORD = pack({"record": "empty"}, {})


class DualSolution(NamedTuple):
    n_clusters: int = 1
    rows: Rows = Rows.empty()
    block: Block | None = None
    limit_rows: LimitRows = NO_LIMIT_ROWS

    @staticmethod
    def of(subproblem: Subproblem) -> "DualSolution":
        return DualSolution(
            subproblem.n_clusters, subproblem.rows, subproblem.block, subproblem.limit_rows
        )

    @property
    def nbytes(self) -> int:
        return bytes_in(*self.rows, *(self.block or ()))


class Solved(NamedTuple):
    """A relaxation with its bound. While it is at hand, its duals can be rounded far more."""

    relaxation: Relaxation
    bound: Bound


def closing_record(part: Part, duals: DualSolution, spare: float, solved: Solved | None) -> bytes:
    """Close a branch whose bound is `spare` lower than it need be."""
    is_at_hand = solved is not None and solved.relaxation.subproblem.rows is duals.rows
    for unit, multipliers, loss, _ in attempts(*solved, spare) if solved and is_at_hand else ():
        if loss <= spare + part.guard / 2:
            return _packed("close", part, duals, unit, multipliers, {})
    return _packed("close", part, duals, *_plainly_rounded(part, duals, spare), {})


def branching_record(solved: Solved, decisions: Decisions, cutoff: float) -> bytes:
    """Fix the pairs that no partition worth `cutoff` has the other way, and split on one."""
    relaxation, bound = solved
    part, pairs, room = relaxation.part, relaxation.subproblem.pairs, bound.value - cutoff
    together, apart, _ = chosen = [np.flatnonzero(flags) for flags in decisions]
    named = {
        name: np.column_stack([pairs.first[which], pairs.second[which]])
        for name, which in zip(Decisions._fields, chosen, strict=True)
    }
    if len(together) + len(apart) == 0:  # A split needs no duals.
        return _packed("branch", part, DualSolution(), Fraction(1), np.zeros(0, np.int64), named)

    def margin(reduced: np.ndarray) -> float:
        return float(np.concatenate([reduced[together], -reduced[apart]]).min()) - room

    duals, spare = DualSolution.of(relaxation.subproblem), max(margin(bound.reduced), 0.0)
    for unit, multipliers, loss, reduced in attempts(relaxation, bound, spare):
        if loss <= margin(reduced) + part.guard / 2:
            return _packed("branch", part, duals, unit, multipliers, named)
    return _packed("branch", part, duals, *_plainly_rounded(part, duals, spare), named)


def _plainly_rounded(part: Part, duals: DualSolution, spare: float) -> tuple[Fraction, Integers]:
    """Round to the nearest, as coarsely as the part's guard and `spare` allow in the worst case."""
    rows, total = duals.rows, part.objective.total
    sizes = np.append(0, np.maximum(np.abs(rows.counts), 1).cumsum(dtype=np.int64))
    # A row's coefficients and its limit add up to at most the square of its size.
    n_terms = float(np.square(np.diff(sizes[rows.starts]), dtype=np.float64).sum()) / 2 + 1
    largest = max(rows.multipliers.max(initial=0), duals.limit_rows.multipliers.max(initial=0))
    bits = min(
        math.ceil(math.log2(n_terms * total / (part.guard + spare))),
        61 - math.frexp(max(largest / total, 1e-9))[1],
    )
    whole = np.rint(np.ldexp(np.maximum(rows.multipliers, 0.0) / total, max(bits, 0)))
    # The multipliers of limit rows are whole in a unit of their own, which must not round them.
    finer = max(bits, LIMIT_BITS if duals.limit_rows.rows else 0)
    return Fraction(1, 2**finer), whole.astype(np.int64) << finer - max(bits, 0)


class _Group(NamedTuple):
    kind: str
    entries: np.ndarray  # (rows, length)
    multipliers: Integers
    coefficients: np.ndarray | None = None


def _packed(
    kind: str,
    part: Part,
    duals: DualSolution,
    unit: Fraction,
    multipliers: Integers,
    decisions: dict[str, np.ndarray],
) -> bytes:
    """`unit` is that of the rows' multipliers, as a share of the part's total."""
    used, total = duals.limit_rows.in_use(), part.objective.total
    groups = [*_groups(duals, multipliers), *_limit_groups(used, float(unit) * total)]
    values: dict[str, Any] = {"record": kind, "rows": [group.kind for group in groups]}
    values["unit"] = str(part.in_scale(unit))
    arrays, n_terms = dict(decisions), used.n_terms
    for number, group in enumerate(groups):
        count, (n_rows, length) = duals.n_clusters, group.entries.shape
        if group.kind in ("vector", "cycle"):
            n_terms += n_rows * (length if group.kind == "cycle" else length * (length - 1) // 2)
        else:
            count = part.objective.n_nodes
        differences = np.diff(group.entries.astype(np.int32), axis=0, prepend=np.int32(0))
        differences += np.int32(count) * (differences < 0)
        arrays[f"entries {number}"], arrays[f"multipliers {number}"] = (
            differences,
            group.multipliers,
        )
        if group.coefficients is not None:
            arrays[f"coefficients {number}"] = group.coefficients
    if duals.block is not None:
        arrays["factor"], bits = duals.block.whole_factor(total)
        values["factor unit"] = str(part.in_scale(Fraction(1, 4**bits)))
        if (size := len(duals.block.members)) < duals.n_clusters:
            arrays["factor clusters"] = duals.block.members
        n_terms += size * (size - 1) // 2
    return pack(values, arrays, n_terms)


def _groups(duals: DualSolution, multipliers: Integers) -> Iterator[_Group]:
    """Group the rows by their kind and length, and sort them so that neighbours differ little."""
    rows, counts = duals.rows, duals.rows.counts
    used = np.flatnonzero(multipliers)
    starts = rows.starts[used].astype(np.int64)
    shapes = 2 * (rows.starts[used + 1] - starts) + (counts[starts] == 0)
    for shape in np.flatnonzero(np.bincount(shapes)).tolist():
        (length, is_cycle), members = divmod(shape, 2), np.flatnonzero(shapes == shape)
        # A triangle's hub has an edge to its last node, so there are few such pairs.
        places = [0, 2, 1] if length == 3 and not is_cycle else np.arange(length)
        entries = (starts[members] + np.array(places)[:, None]).T
        nodes, b = rows.nodes[entries].astype(np.int64), counts[entries]
        if length > 3 and not is_cycle:
            b, nodes = np.divmod(np.sort((b.astype(np.int64) << 32) + nodes, axis=1), 2**32)
        keys = nodes[:, 0]
        for column in nodes.T[1 : 62 // duals.n_clusters.bit_length()]:
            keys = keys * duals.n_clusters + column
        order = keys.argsort()
        if (b == b[0]).all():
            b = b[:1]
        else:
            order = order[np.lexsort(b[order].T.astype(np.int8))]
            b = b[order]
        kind, coefficients = ("cycle", None) if is_cycle else ("vector", b)
        yield _Group(kind, nodes.T[:, order].T, multipliers[used[members[order]]], coefficients)


def _limit_groups(used: LimitRows, unit: float) -> Iterator[_Group]:
    alike: dict[tuple[int, int], list[tuple[Integers, float]]] = {}
    for (kind, described), multiplier in zip(used.rows, used.multipliers, strict=True):
        entries = np.frombuffer(described, np.int64)
        alike.setdefault((kind, len(entries)), []).append((entries, multiplier))
    for (kind, _), members in alike.items():
        entries, multipliers = map(np.array, zip(*members, strict=True))
        yield _Group(RowKind(kind).label, entries, np.rint(multipliers / unit).astype(np.int64))
