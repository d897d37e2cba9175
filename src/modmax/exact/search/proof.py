"""Writing down a search as the records of a certificate."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from modmax.certificate.records import pack
from modmax.certificate.spool import Spool, Spooled
from modmax.exact.bounds.limit_rows import NO_LIMIT_ROWS, LimitRows
from modmax.exact.bounds.relaxation import LIMIT_BITS
from modmax.exact.bounds.rows import CYCLE, HEAVY, Rows
from modmax.exact.bounds.subproblem import Block, Subproblem
from modmax.exact.presolve.part import Part
from modmax.runtime.arrays import Flags, bytes_in

MOST_BITS = 58, 53  # Without and with limits, as the checker has them.


# A place in the proof's tree: the side, 0 or 1, that each step from the root takes.
Position = bytes


class Step(NamedTuple):
    """A record, and where it stands. It needs no other record to be read."""

    position: Position
    is_closing: bool
    record: bytes


class Proof:
    """The steps of one search so far, on disk."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._steps: dict[Position, tuple[bool, Spooled]] = {}

    def add(self, steps: Iterable[Step]) -> None:
        """Take steps in any order. One that closes a branch makes any other there needless."""
        for position, is_closing, record in steps:
            if position not in self._steps or is_closing > self._steps[position][0]:
                self._steps[position] = is_closing, self._spool.keep(record)

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Step]:
        for position, (is_closing, record) in self._steps.items():
            yield Step(position, is_closing, bytes(record))

    def records(self, unfinished: Iterable[Step]) -> Iterator[Spooled]:
        """Yield each record before those of its branches, once these steps close what is open."""
        steps = self._steps | {
            step.position: (True, self._spool.keep(step.record)) for step in unfinished
        }
        pending = [b""]
        while pending:
            if (position := pending.pop()) in steps:  # A branch with no partition has no step.
                is_closing, record = steps[position]
                yield record
                pending += [] if is_closing else [position + b"\1", position + b"\0"]


class ProofState(NamedTuple):
    """Where a branch stands in the proof, and the duals that gave its bound, maybe further up."""

    position: Position = b""
    bounded_at: Position = b""
    rows: Rows = Rows.empty()
    block: Block | None = None
    limit_rows: LimitRows = NO_LIMIT_ROWS
    closing: Step | None = None  # In place of the duals, if they are written down already.

    @property
    def nbytes(self) -> int:
        written = 0 if self.closing is None else len(self.closing.record)
        return bytes_in(*self.rows, *(self.block or ())) + written

    @property
    def closes_at(self) -> Position:
        return self.bounded_at if self.closing is None else self.closing.position

    def below(self, side: int) -> "ProofState":
        return self._replace(position=self.position + bytes([side]))

    def bounded_by(self, subproblem: Subproblem) -> "ProofState":
        duals = subproblem.rows, subproblem.block, subproblem.limit_rows
        return ProofState(self.position, self.position, *duals)

    def closed(self, part: Part, spare: float = 0.0) -> Step:
        """Return the closing step of a branch whose bound is `spare` lower than it need be."""
        return self.closing or Step(self.bounded_at, True, pack(*_duals(part, self, spare)))

    def emptied(self) -> Step:
        """Return the closing step of a branch that the limits leave no partition."""
        return Step(self.position, True, pack({"empty": 1}, {}))

    def decided(
        self, part: Part, subproblem: Subproblem, together: Flags, apart: Flags, split: Flags
    ) -> Step:
        """Return the step in which the subproblem's duals fix pairs, and one is branched on."""
        values, arrays = _duals(part, subproblem, 0.0)
        first, second = subproblem.pairs.first, subproblem.pairs.second
        for name, which in (("together", together), ("apart", apart), ("split", split)):
            arrays[name] = np.column_stack([first[which], second[which]])
        return Step(self.position, False, pack(values, arrays))


def _duals(
    part: Part, holder: ProofState | Subproblem, spare: float
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Round the duals to whole numbers, as coarsely as the part's guard and `spare` allow."""
    total, rows, block = part.objective.total, holder.rows, holder.block
    sizes = (rows.starts[1:] - rows.starts[:-1]).astype(np.uint16)
    n_terms = int((sizes * sizes).sum()) // 2 + 1
    n_terms += int((sizes * (rows.hubs % HEAVY))[rows.hubs > HEAVY].sum())
    bits = min(
        max(math.ceil(math.log2(n_terms * total / (part.guard + spare))), 0),
        MOST_BITS[part.limits is not None],
    )
    multipliers = np.rint(rows.multipliers * (2.0**bits / total)).astype(np.int64)
    shapes = np.where(multipliers > 0, sizes << 8 | rows.hubs.astype(np.uint16), 0)
    values: dict[str, Any] = {"multiplier bits": bits, "groups": 0}
    arrays: dict[str, np.ndarray] = {}
    for group, shape in enumerate(np.flatnonzero(np.bincount(shapes, minlength=1)[1:]) + 1):
        members = np.flatnonzero(shapes == shape)
        size, hubs = divmod(int(shape), 256)
        if hubs == CYCLE:
            values[f"cycle {group}"] = 1
        else:
            values[f"weight {group}" if hubs > HEAVY else f"hubs {group}"] = hubs % HEAVY
        arrays[f"rows {group}"] = rows.nodes.take(rows.starts[members] + np.arange(size)[:, None]).T
        arrays[f"multipliers {group}"] = multipliers[members]
        values["groups"] += 1
    if block is not None:
        arrays["factors"], values["factor bits"] = block.whole_factor(total)
    if (used := holder.limit_rows.in_use()).rows:
        entries = [np.frombuffer(described, np.int64) for _, described in used.rows]
        values["limit bits"] = LIMIT_BITS
        arrays["limit kinds"] = np.array([kind for kind, _ in used.rows])
        arrays["limit lengths"] = np.array(list(map(len, entries)))
        arrays["limit entries"] = np.concatenate(entries)
        whole = np.rint(used.multipliers * (2.0**LIMIT_BITS / total))
        arrays["limit multipliers"] = whole.astype(np.int64)
    return values, arrays
