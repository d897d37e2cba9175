"""The sparse integer program of Dinh and Thai (2015), solved by HiGHS. It is the reference.

x(i, j) is 1 when i and j are apart, and x(i, k) + x(j, k) >= x(i, j) for each k in K(i, j).
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from modmax.exact.ip.highs import Listener, Program, ScaledProgram, run_apart, run_here
from modmax.exact.ip.vertex_cuts import separators_from
from modmax.exact.presolve.charges import Charges
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.part import Part, pieces
from modmax.exact.presolve.reduction import reduce
from modmax.exact.search.decomposition import Decomposition
from modmax.exact.search.standing import Standing
from modmax.exact.settings import Settings
from modmax.exact.solver import Answer, Watcher, first_partition
from modmax.heuristics.memetic import Candidate
from modmax.model.grouping import both_ways
from modmax.model.labels import components
from modmax.model.objective import Objective, edges_once, value_of
from modmax.runtime.arrays import EPSILON, Flags
from modmax.runtime.errors import InputError
from modmax.runtime.stop import Stop

MAX_NODES = 2_000
MAX_ROWS = 5_000_000
PAIRS_PER_CALL = 64
MAX_SCALE = 1e6
# HiGHS stops promptly on a program this small, so it need not have a process of its own.
MAX_ROWS_HERE = 5_000


def build_program(objective: Objective, stop: Stop) -> Program | None:
    """Return the program, or None if `stop` came first."""
    count, edges = objective.n_nodes, edges_once(objective)
    # Only a pair of positive weight can gain, so only those need to hold a community together.
    positive = both_ways(count, *edges, edges.weights > 0)
    first, second = (side.astype(np.uint32) for side in np.triu_indices(count, 1))
    column = np.zeros((count, count), np.int64)
    column[first, second] = column[second, first] = np.arange(len(first))
    rows, n_rows = [np.zeros((0, 3), np.int64)], 0
    for i in range(count):
        for low in range(i + 1, count, PAIRS_PER_CALL):
            if stop.due():
                return None
            high = min(low + PAIRS_PER_CALL, count)
            j, k = separators_from(positive.indptr, positive.indices, i, low, high).reshape(-1, 2).T
            rows.append(np.column_stack([column[i, k], column[j, k], column[i, j]]))
            n_rows += len(j)
            _refuse_over(n_rows, MAX_ROWS, "constraints")
    weights = np.zeros(len(first))
    weights[column[edges.sources, edges.targets]] = edges.weights
    gains = Charges.of(objective).gains(first, second, weights) / objective.total
    together = value_of(objective, np.zeros(count, np.uint32)) / objective.total
    return Program(first, second, gains, together, weights > 0, np.concatenate(rows))


def refuse_if_too_large(instance: Instance) -> None:
    _refuse_over(instance.objective.n_nodes, MAX_NODES, "nodes")
    if instance.is_relaxed:
        raise InputError("the integer program does not fit in the memory limit. Raise that.")


def _refuse_over(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(
            f"the integer program takes at most {limit:,} {what}, and this graph has more. "
            "Solve it with the default engine."
        )


class ProgramSearch(Standing):
    """HiGHS on one part. It starts from scratch: `best` is only what to fall back on."""

    def __init__(self, part: Part, best: Candidate) -> None:
        self.part, self.best = part, best
        self._bound, self._has_ended = part.first_bound, False

    @property
    def _open_bound(self) -> float:
        return self._bound

    @property
    def has_ended(self) -> bool:
        return self._has_ended or self.is_done

    def run(
        self,
        program: Program,
        is_enough: Callable[[], bool],
        run: Callable[[ScaledProgram, Listener], bool],
    ) -> None:
        part, total = self.part, self.part.objective.total
        # HiGHS would lose the small gains beside a huge charge, whose size does not matter.
        gains = np.maximum(program.gains, part.least_gain / total)
        program = program._replace(gains=gains, constant=math.fsum(gains))
        # HiGHS cannot tell values apart as finely as the default engine does.
        width = max(part.reach, part.precision.tolerance / 2) / total
        # It may stop 0.4 of this short, and the rest is for its other tolerances.
        allowance = 0.5 * width + 8 * EPSILON * float(np.abs(gains).sum())

        def listen(bound: float, together: Flags | None) -> bool:
            if together is not None:
                joined = program.is_edge & together
                labels, _ = components(len(part.volumes), program.first, program.second, joined)
                self.best = max(part.scored(labels), self.best, key=lambda each: each.value)
            if math.isfinite(bound):
                highest = max(bound * total, self.best.value) + part.precision.rounding
                self._bound = min(self._bound, highest + allowance * total)
            return is_enough()

        scaled = ScaledProgram(program, min(1 / width, MAX_SCALE), 0.4 * width)
        self._has_ended = run(scaled, listen)


def maximise_by_ip(instance: Instance, settings: Settings, watch: Watcher) -> Answer:
    """Solve each independent part's program until `stop` is due, or `watch` is content."""
    refuse_if_too_large(instance)
    stop, first = settings.stop, first_partition(instance.target, settings)
    parts = Decomposition(instance, reduce(instance, stop, merge=False), first)

    def is_enough(search: ProgramSearch) -> bool:
        parts.update(search)
        return watch(parts.value, parts.bound) or stop.due()

    for piece in pieces(instance, parts.reduction):
        parts.add(piece, search := ProgramSearch(piece.part, parts.first_of(piece)))
        if not search.is_done and (program := build_program(piece.part.objective, stop)):
            run = run_here if len(program.rows) <= MAX_ROWS_HERE else run_apart
            search.run(program, partial(is_enough, search), run)
        if is_enough(search):
            break
    return Answer.of(parts)


def in_quality(program: Program, objective: Objective) -> Program:
    """Return the program whose objective is the quality itself."""
    return program._replace(
        gains=program.gains * (objective.total / objective.divisor),
        constant=objective.quality(program.constant * objective.total),
    )
