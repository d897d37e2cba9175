"""On a first run, compile the bound's kernels on a second core while the command does the rest."""

import atexit
import subprocess
import sys


def compile_ahead(threads: int | None) -> None:
    from modmax.model.options import check_threads
    from modmax.runtime.kernel_cache import awaits_compilation

    if check_threads(threads) > 1 and awaits_compilation("sweeps._step_alone"):
        helper = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        atexit.register(helper.wait)
        atexit.register(helper.kill)


def _compile() -> None:
    """Run one round of each tier, which leaves its kernels in the cache."""
    from modmax.exact.bounds.relaxation import Relaxation, Tier
    from modmax.exact.bounds.separation import separate
    from modmax.exact.bounds.subproblem import Subproblem
    from modmax.exact.presolve.part import Part
    from modmax.model.builders import objective_of
    from modmax.model.problem import Problem
    from modmax.runtime.randomness import random_state
    from modmax.runtime.stop import Stop
    from modmax.runtime.workers import ALONE

    objective = objective_of(Problem([(0, 1), (1, 2), (2, 3)]))
    part = Part.of(objective, objective.strength.mean(axis=1), 1, objective.total, objective.total)
    root = Subproblem.whole(part)
    for tier in Tier:
        relaxation = Relaxation(
            part, root.with_block(objective.n_nodes) if tier == Tier.SEMIDEFINITE else root
        )
        relaxation.improve(tier, Stop())
        separate(relaxation, tier, 100, 1.0, random_state(0), ALONE)


if __name__ == "__main__":
    _compile()
