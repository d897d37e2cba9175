"""The quality that a call reports for a partition."""

from fractions import Fraction

import numpy as np

from modmax.certificate.objectives import ExactObjective
from modmax.model.objective import Objective, sums_of
from modmax.model.problem import Problem
from modmax.model.rounding import as_decimal
from modmax.runtime.arrays import Indices

# Beyond these, whole numbers would take about as long as a heuristic does.
MOST_EXACT_ENTRIES, MOST_EXACT_WEIGHTS = 50_000, 128
MOST_WHOLE_TOTAL = 2**25  # Up to this, a float holds the product of two strengths exactly.


def quality_of(problem: Problem, objective: Objective, labels: Indices) -> float:
    """Return the float nearest to the exact quality; or, with many weights, one a few bits off."""
    if _needs_whole_numbers(problem, objective):
        return float(ExactObjective.of(problem).line(labels).at(as_decimal(problem.resolution)))
    return quality_from_sums(problem, objective, labels)


def quality_from_sums(problem: Problem, objective: Objective, labels: Indices) -> float:
    """Add up in floats, on the problem's objective or on any aggregate of it."""
    resolution = as_decimal(problem.resolution)
    inside, null = map(Fraction, sums_of(objective, labels))
    charge = null / Fraction(objective.total) - Fraction(objective.rebate)
    return float((inside - resolution * charge) / Fraction(objective.divisor))


def has_whole_sums(problem: Problem, objective: Objective, most: float) -> bool:
    """Say whether an objective has only whole weights, whose sizes add up to under `most`."""
    is_as_given = problem.objective != "signed-asymmetric" and not problem.graph.layers
    if not is_as_given or objective.terms is not None or problem.sizes is not None:
        return False
    weights = problem.graph._adjacency.values
    return bool(abs(weights).max() < most / len(weights) and (weights == np.rint(weights)).all())


def _needs_whole_numbers(problem: Problem, objective: Objective) -> bool:
    """Say whether float sums could round, in a problem that is cheap to score without them."""
    graph, weights = problem.graph, problem.graph._adjacency.values
    n_entries = len(weights) + graph.n_nodes * len(graph.layers)  # Each coupling is listed.
    if n_entries > MOST_EXACT_ENTRIES or has_whole_sums(problem, objective, MOST_WHOLE_TOTAL):
        return False
    given = weights if problem.sizes is None else np.append(weights, problem.sizes)
    return all(len(set(some.tolist())) <= MOST_EXACT_WEIGHTS for some in (given[:1000], given))
