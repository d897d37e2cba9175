"""Simulated annealing, for objectives whose negative weights trap greedy moves."""

import numpy as np

from modmax.heuristics.moves import shake
from modmax.heuristics.run import Run
from modmax.heuristics.sweeps import Heat
from modmax.model.labels import renumber
from modmax.model.objective import Objective, edge_sources
from modmax.runtime.arrays import Indices, sum_by

STEPS = 12
COOLING = 0.4  # The last temperature, as a share of the first.
HARDEST_REPULSION = 1.7  # In spreads. A firmer one would keep two nodes from trading places.


def anneal(objective: Objective, start: Indices, warmth: float, sweeps: int, run: Run) -> Indices:
    """Move nodes at random while cooling. A `warmth` of 1 is a typical node's spread of gains."""
    (objective, spread), labels = tempered(objective), start.copy()
    for temperature in np.linspace(1, COOLING, STEPS) * warmth * spread:
        shake(objective, labels, Heat(temperature, run.random), 1 + sweeps // STEPS, run)
    return renumber(labels)[0]


def tempered(objective: Objective) -> tuple[Objective, float]:
    """Return the objective with no huge negative weight, and a typical node's spread of gains."""
    # Negative weights can be huge, to forbid a pair, and then say nothing about the choices left.
    squares = sum_by(edge_sources(objective), objective.weights.clip(0) ** 2)
    spread = float(np.sqrt(np.median(squares[squares > 0]))) if squares.any() else 0.0
    floor = -max(HARDEST_REPULSION * spread, objective.weights.max(initial=0))
    return objective._replace(weights=objective.weights.clip(floor)), spread
