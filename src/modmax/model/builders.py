"""One builder for each objective. `docs/objectives.md` has the formulas and their papers."""

import math
import sys
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from modmax.model.assembly import Expectation, Weights, assembled
from modmax.model.objective import Objective
from modmax.model.problem import Problem
from modmax.model.rounding import as_decimal
from modmax.runtime.errors import InputError

MOST_EXTREME_WEIGHT = 1e100  # Where the quality has the weights' own unit.


def objective_of(problem: Problem) -> Objective:
    """Return a problem as kernels see it. It shares the graph's arrays where it can."""
    if problem.graph.n_edges == 0:
        raise InputError(
            f"{problem.definition.title} undefined: total weight is zero. "
            "The graph needs at least one edge whose weight is not 0."
        )
    return _BUILDERS[problem.objective](problem)


def weights_of(problem: Problem) -> Weights:
    """Return a problem's weights and coupling in the unit of its values."""
    return _rescaled(problem) if problem.definition.is_modularity else _as_given(problem)


def _modularity(problem: Problem) -> Objective:
    weights = _rescaled(problem)
    null = weights.configuration_model(1)
    return assembled(problem, weights, [null], null.total)


def _bipartite(problem: Problem) -> Objective:
    weights, sides = _rescaled(problem), problem.graph.sides
    assert sides is not None
    null = weights.configuration_model(1)
    strength = null.strength.sum(axis=1, keepdims=True) * np.column_stack([~sides, sides])
    return assembled(problem, weights, [null._replace(strength=strength)], null.total)


def _signed(problem: Problem) -> Objective:
    weights = _rescaled(problem)
    positive, negative = weights.configuration_model(1), weights.configuration_model(-1)
    return assembled(problem, weights, [positive, negative], positive.total + negative.total)


def _signed_asymmetric(problem: Problem) -> Objective:
    """This is signed modularity, with the positive weights raised to add up to the whole total."""
    weights = _rescaled(problem)
    positive, negative = weights.configuration_model(1), weights.configuration_model(-1)
    total, values = positive.total + negative.total, weights.links.values
    if positive.total > 0:
        raised = np.maximum(values, 0) / positive.total * total + np.minimum(values, 0)
        weights = weights._replace(links=weights.links._replace(values=raised))
    return assembled(problem, weights, [weights.configuration_model(1), negative], total)


def _cpm(problem: Problem) -> Objective:
    """Each ordered pair costs the resolution if directed, and otherwise half of it."""
    weights, graph = _as_given(problem), problem.graph
    sizes = np.ones(graph.n_nodes) if problem.sizes is None else problem.sizes
    orders = 1.0 if graph.directed else 2.0
    null = Expectation(np.column_stack([sizes, sizes]), np.full(weights.n_layers, orders), 1)
    objective = assembled(problem, weights, [null], weights.absolute_total())
    return objective._replace(divisor=1.0, rebate=float(sizes.sum()) / orders)


def _correlation(problem: Problem) -> Objective:
    weights = _as_given(problem)
    return assembled(problem, weights, [], weights.absolute_total())._replace(divisor=1.0)


_BUILDERS: dict[str, Callable[[Problem], Objective]] = {
    "modularity": _modularity,
    "bipartite": _bipartite,
    "signed": _signed,
    "signed-asymmetric": _signed_asymmetric,
    "cpm": _cpm,
    "correlation": _correlation,
}


def _rescaled(problem: Problem) -> Weights:
    """Bring extreme weights near 1, so that no product overflows. A power of two does not round."""
    weights = Weights.of(problem)
    exponent = math.frexp(weights.largest())[1]
    if abs(exponent) <= 20:
        return weights
    given = np.append(weights.links.values, weights.coupling)
    sizes = np.ldexp(np.abs(given), -exponent)
    # The smallest floats have so few bits that they are far from the decimals that they mean.
    for entry in np.flatnonzero(np.abs(given) < sys.float_info.min):
        sizes[entry] = abs(as_decimal(given[entry])) / Fraction(2) ** exponent
    # An edge stays one. No proof takes weights that are spread so widely as to reach this floor.
    values, coupling = np.copysign(np.maximum(sizes, 1e-305), given)[:-1], float(sizes[-1])
    return weights._replace(links=weights.links._replace(values=values), coupling=coupling)


def _as_given(problem: Problem) -> Weights:
    weights = Weights.of(problem)
    if not 1 / MOST_EXTREME_WEIGHT <= (largest := weights.largest()) <= MOST_EXTREME_WEIGHT:
        raise InputError(
            f"the largest weight has a size of {largest:g}, but {problem.objective} needs one "
            "from 1e-100 to 1e100. Rescale the weights."
        )
    return weights
