"""Handing the reference program to HiGHS, in this process or in one that can be ended at once.

HiGHS can go many seconds without looking at the clock or at a request to stop.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import highspy
import numpy as np

from modmax.runtime.arrays import Flags, Floats, Indices, Integers
from modmax.runtime.processes import Child, Send


class Program(NamedTuple):
    """Maximise `constant` - `gains` @ x, the value over the total. Column p is x(first, second)."""

    first: Indices
    second: Indices
    gains: Floats
    constant: float
    is_edge: Flags
    rows: Integers  # (r, 3): the columns with coefficients 1, 1 and -1.


class ScaledProgram(NamedTuple):
    program: Program
    scale: float  # HiGHS works on the objective times this, as its tolerances are absolute.
    gap: float  # Before scaling.


# Takes a bound, and the pairs that a new solution keeps together. Says whether to stop.
Listener = Callable[[float, Flags | None], bool]


def _model(program: Program, scale: float) -> Any:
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
    return model


def _highs(model: Any) -> Any:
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
    with path.open("rb") as file:  # HiGHS does not notice a write that fails.
        file.seek(max(path.stat().st_size - 16, 0))
        if file.read().split()[-1:] not in ([b"end"], [b"ENDATA"]):
            raise OSError(0, "the disk is full, or the file is larger than is allowed")


def run_here(scaled: ScaledProgram, listen: Listener) -> bool:
    """Say whether HiGHS solved the program."""
    highs = _highs(_model(scaled.program, scaled.scale))
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.setOptionValue("mip_abs_gap", scaled.gap * scaled.scale)
    highs.cbMipInterrupt.subscribe(
        lambda event: event.interrupt(listen(event.data_out.mip_dual_bound / scaled.scale, None))
    )
    highs.cbMipImprovingSolution.subscribe(
        lambda event: listen(math.inf, np.array(event.data_out.mip_solution) < 0.5)
    )
    try:
        highs.run()
    finally:  # End its threads. A process that is forked later would wait for them for ever.
        highs.resetGlobalScheduler(True)
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return False
    together = np.array(highs.getSolution().col_value) < 0.5
    listen(highs.getInfo().mip_dual_bound / scaled.scale, together)
    return True


def run_apart(scaled: ScaledProgram, listen: Listener) -> bool:
    """Do as `run_here`, but ask `listen` many times a second whether to stop."""
    with Child() as child:
        child.start(_run_for_parent, scaled)
        while True:
            try:
                update = child.receive(0.05)
            except TimeoutError:
                update = math.inf, None
            except EOFError as error:
                if child.close() > 0:  # Not a signal, as for lack of memory, which ends the search.
                    raise RuntimeError(f"HiGHS failed: {error}") from None
                return False
            if isinstance(update, bool):
                return update
            if listen(*update):
                return False


def _run_for_parent(send: Send, scaled: ScaledProgram) -> None:
    def reply(bound: float, together: Flags | None) -> bool:
        send((bound, together))
        return False

    send(run_here(scaled, reply))
