"""The tree of steps by which a search proves its bound."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from modmax.certificate.spool import Spool, Spooled
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.presolve.part import Part
from modmax.exact.search.decisions import Decisions
from modmax.exact.search.steps import (
    EMPTY_RECORD,
    DualSolution,
    Solved,
    branching_record,
    closing_record,
)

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
        self.spool = spool
        self._steps: dict[Position, tuple[bool, Spooled]] = {}

    def add(self, steps: Iterable[Step]) -> None:
        """Take steps in any order. One that closes a branch makes any other there needless."""
        for position, is_closing, record in steps:
            if position not in self._steps or is_closing > self._steps[position][0]:
                self._steps[position] = is_closing, self.spool.keep(record)

    def __len__(self) -> int:
        return len(self._steps)

    def __iter__(self) -> Iterator[Step]:
        for position, (is_closing, record) in self._steps.items():
            yield Step(position, is_closing, bytes(record))

    def records(self, unfinished: Iterable[Step]) -> Iterator[Spooled]:
        """Yield each record before those of its branches, once these steps close what is open."""
        steps = self._steps | {
            step.position: (True, self.spool.keep(step.record)) for step in unfinished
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
    duals: DualSolution = DualSolution()
    closing: Step | None = None  # In place of the duals, if they are written down already.

    @property
    def nbytes(self) -> int:
        written = 0 if self.closing is None else len(self.closing.record)
        return self.duals.nbytes + written

    @property
    def closes_at(self) -> Position:
        return self.bounded_at if self.closing is None else self.closing.position

    def below(self, side: int) -> "ProofState":
        return self._replace(position=self.position + bytes([side]))

    def bounded_by(self, subproblem: Subproblem) -> "ProofState":
        return ProofState(self.position, self.position, DualSolution.of(subproblem))

    def closed(self, part: Part, spare: float = 0.0, solved: Solved | None = None) -> Step:
        """Return the closing step of a branch whose bound is `spare` lower than it need be."""
        if self.closing is not None:
            return self.closing
        return Step(self.bounded_at, True, closing_record(part, self.duals, spare, solved))

    def emptied(self) -> Step:
        """Return the closing step of a branch that the limits leave no partition."""
        return Step(self.position, True, EMPTY_RECORD)

    def decided(self, solved: Solved, decisions: Decisions, cutoff: float) -> Step:
        """Return the step in which the relaxation's duals fix pairs, and one is branched on."""
        return Step(self.position, False, branching_record(solved, decisions, cutoff))
