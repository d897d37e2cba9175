"""The sparse integer program of Dinh and Thai (2015), solved by HiGHS. It is the reference.

x(i, j) is 1 when i and j are apart, and x(i, k) + x(j, k) >= x(i, j) for each k in K(i, j).
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

import highspy
import numpy as np

from modmax.core.arrays import Flags, Floats, Indices, Integers
from modmax.core.errors import InputError
from modmax.core.labels import components
from modmax.core.objective import Objective, edge_sources, pair_gains, value_of
from modmax.core.stop import Stop
from modmax.exact.part import FINEST_STEP, EdgeBound
from modmax.exact.separators import separators_from
from modmax.exact.settings import Settings
from modmax.exact.solver import Answer, Watcher, first_partition

MAX_NODES = 2_000
MAX_ROWS = 5_000_000
PAIRS_PER_CALL = 64
# HiGHS has absolute tolerances near 1e-6, so it works on modularity times a large number.
MAX_SCALE = 1e6


class Program(NamedTuple):
    """Maximise `constant` - `gains` @ x, which is the modularity. Column p is x(first, second)."""

    first: Indices
    second: Indices
    gains: Floats
    constant: float
    is_edge: Flags
    rows: Integers  # (r, 3): the columns with coefficients 1, 1 and -1.


def build_program(objective: Objective, stop: Stop) -> Program | None:
    """Return the program, or None if `stop` came first."""
    count = objective.n_nodes
    _refuse_over(count, MAX_NODES, "nodes")
    first, second = (side.astype(np.uint32) for side in np.triu_indices(count, 1))
    column = np.zeros((count, count), np.int64)
    column[first, second] = column[second, first] = np.arange(len(first))
    rows, n_rows = [np.zeros((0, 3), np.int64)], 0
    for i in range(count):
        for low in range(i + 1, count, PAIRS_PER_CALL):
            if stop.due():
                return None
            high = min(low + PAIRS_PER_CALL, count)
            j, k = (
                separators_from(objective.indptr, objective.indices, i, low, high).reshape(-1, 2).T
            )
            rows.append(np.column_stack([column[i, k], column[j, k], column[i, j]]))
            n_rows += len(j)
            _refuse_over(n_rows, MAX_ROWS, "constraints")
    weights = np.zeros(len(first))
    weights[column[edge_sources(objective), objective.indices]] = objective.weights
    factor = objective.resolution / objective.total
    gains = pair_gains(objective.strength, factor, first, second, weights) / objective.total
    together = value_of(objective, np.zeros(count, np.uint32)) / objective.total
    return Program(first, second, gains, together, weights > 0, np.concatenate(rows))


def _refuse_over(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(
            f"the integer program takes at most {limit:,} {what}, and this graph has more. "
            "Solve it with the default engine."
        )


def _model(program: Program, scale: float) -> highspy.HighsLp:
    n_columns, n_rows = len(program.gains), len(program.rows)
    model: Any = highspy.HighsLp()
    model.num_col_, model.num_row_ = n_columns, n_rows
    model.sense_ = highspy.ObjSense.kMaximize
    model.col_cost_, model.offset_ = -scale * program.gains, scale * program.constant
    model.col_lower_, model.col_upper_ = np.zeros(n_columns), np.ones(n_columns)
    model.integrality_ = [highspy.HighsVarType.kInteger] * n_columns
    model.row_lower_, model.row_upper_ = np.zeros(n_rows), np.full(n_rows, highspy.kHighsInf)
    model.a_matrix_.format_ = highspy.MatrixFormat.kRowwise
    model.a_matrix_.start_ = np.arange(0, 3 * n_rows + 1, 3)
    model.a_matrix_.index_ = program.rows.ravel()
    model.a_matrix_.value_ = np.tile([1.0, 1.0, -1.0], n_rows)
    return model  # type: ignore[no-any-return]


def _highs(model: highspy.HighsLp) -> Any:
    highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
    highs.silent()
    highs.passModel(model)
    return highs


def write_program(program: Program, path: Path) -> None:
    """Write an .lp or .mps file. Column x_i_j is for the nodes at positions i and j."""
    model = _model(program, 1.0)
    model.col_names_ = [f"x_{i}_{j}" for i, j in zip(program.first, program.second, strict=True)]
    model.row_names_ = [f"r{row}" for row in range(len(program.rows))]
    if _highs(model).writeModel(str(path)) == highspy.HighsStatus.kError:
        raise OSError(0, "HiGHS could not write the file")


def solve_program(
    objective: Objective, program: Program, step: float, stop: Stop, watch: Watcher, start: Answer
) -> Answer:
    """Run HiGHS from scratch. `start` is what to fall back on where HiGHS has nothing better."""
    scale = min(1 / step, MAX_SCALE) if step else MAX_SCALE
    tolerance = step or FINEST_STEP
    highs = _highs(_model(program, scale))
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.setOptionValue("mip_abs_gap", 0.4 * tolerance * scale)
    highs.setOptionValue("time_limit", stop.remaining)

    def check(event: Any) -> None:
        found, bound = event.data_out.mip_primal_bound, event.data_out.mip_dual_bound
        if (
            watch(max(start.modularity, found / scale), min(start.bound, bound / scale))
            or stop.due()
        ):
            event.interrupt()

    highs.cbMipInterrupt.subscribe(check)
    highs.run()
    labels, modularity, bound = start
    if highs.getSolution().value_valid:
        joined = program.is_edge & (np.array(highs.getSolution().col_value) < 0.5)
        found, _ = components(objective.n_nodes, program.first, program.second, joined)
        if (value := value_of(objective, found) / objective.total) >= modularity:
            labels, modularity = found, value
    proven = highs.getInfo().mip_dual_bound / scale
    statuses = highspy.HighsModelStatus
    ended_well = (statuses.kOptimal, statuses.kTimeLimit, statuses.kInterrupt)
    # HiGHS can report a bound of 0 when it was stopped before it had one.
    has_bound = highs.getModelStatus() == statuses.kOptimal or proven != 0
    if highs.getModelStatus() in ended_well and has_bound and math.isfinite(proven):
        bound = min(bound, max(proven, modularity) + 0.1 * tolerance)
    return Answer(labels, modularity, modularity if bound < modularity + 0.9 * step else bound)


def maximise_by_ip(objective: Objective, step: float, settings: Settings, watch: Watcher) -> Answer:
    """Build and solve the program until it is proven, `stop` is due, or `watch` is content."""
    _refuse_over(objective.n_nodes, MAX_NODES, "nodes")
    start, stop = fallback(objective, settings), settings.stop
    program = build_program(objective, stop)
    if program is None or len(program.gains) == 0:
        return start
    return solve_program(objective, program, step, stop, watch, start)


def fallback(objective: Objective, settings: Settings) -> Answer:
    """Return a partition and a bound for a run that ends before HiGHS has its own."""
    labels = first_partition(objective, settings)
    bound = EdgeBound.of(objective).rounded_up(len(objective.indices) + 8 * objective.n_nodes)
    return Answer(labels, value_of(objective, labels) / objective.total, bound / objective.total)
