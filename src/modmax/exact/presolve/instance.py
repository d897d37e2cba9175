"""A problem in the form on which every bound rests: a pair that is not stored never gains."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.certificate.limits import MAX_APART_PAIRS, binds_parts, count_pairs
from modmax.exact.memory import Memory
from modmax.exact.presolve.scores import ExactProblem
from modmax.model.builders import objective_of, weights_of
from modmax.model.constraints import Constraints
from modmax.model.edges import Edges
from modmax.model.grouping import both_ways, group_by
from modmax.model.objective import Objective, aggregate, edge_sources, edges_once
from modmax.model.options import spelled
from modmax.model.problem import Problem
from modmax.model.rounding import as_decimal
from modmax.model.scoring import has_whole_sums
from modmax.model.terms import Terms
from modmax.runtime.arrays import EPSILON, Flags, Floats, Indices, concatenated, identity, sum_by
from modmax.runtime.errors import InputError

MOST_WEIGHT_RATIO = 1e300
LEAST_ADDITIONS = 32  # For a few products, and one of NumPy's pairwise sums.


class Instance(NamedTuple):
    """For every partition, value(target) <= value(objective) + ceiling, with equality if that is 0.

    A term that attracts makes pairs with no edge gain. In `objective` it has become edges; or, if
    those would be too many, it is left out. So are the constraints on too large a graph. Either
    makes the instance *relaxed*.
    """

    target: Objective
    objective: Objective
    ceiling: float
    drops_attraction: bool
    exact: ExactProblem
    resolution: Fraction  # Of which the objectives have the nearest float.
    step: Fraction  # Of a grid on which all values lie, as a share of the total. 0 if unknown.
    volumes: Floats  # Each node's half of the sizes of its weights, before any of them cancel.
    negatives: Edges | None  # The sizes of the negative weights. Only they can cancel.
    least_volume: float  # Each node has this much more, which covers whatever underflows.
    has_exact_sums: bool  # Of weights and of strengths, however many there are.
    n_additions: int  # At least half of the roundings behind any weight or any pair's charge.
    constraints: Constraints | None = None  # Of the target, if it has any.
    drops_constraints: bool = False

    @property
    def is_relaxed(self) -> bool:
        return self.drops_attraction or self.drops_constraints

    @property
    def kept_constraints(self) -> Constraints | None:
        return None if self.drops_constraints else self.constraints

    def allows(self, labels: Indices) -> bool:
        return not (self.constraints and self.constraints.broken_by(labels))

    def quality(self, labels: Indices) -> Fraction:
        return self.exact.objective.line(labels).at(self.resolution)

    @staticmethod
    def of(problem: Problem, memory: Memory) -> "Instance":
        resolution = as_decimal(problem.resolution)
        instance = Instance.at(problem, resolution, ExactProblem(problem), memory)
        if not (constraints := problem.constraints):
            return instance
        is_dropped = instance.drops_attraction or not _fit(constraints, memory)
        return instance._replace(constraints=constraints, drops_constraints=is_dropped)

    @staticmethod
    def at(
        problem: Problem, resolution: Fraction, exact: ExactProblem, memory: Memory
    ) -> "Instance":
        """Leave out the problem's constraints, and take this resolution for its own."""
        target = objective_of(problem)._replace(resolution=float(resolution))
        _refuse_spread_weights(problem)
        objective, ceiling, is_relaxed = target, 0.0, False
        if (terms := target.terms) is not None:
            is_coupling, attracts = terms.bonuses > 0, terms.charges < 0
            members = np.bincount(terms.ids, minlength=len(attracts))
            n_pairs = members * (members - 1) // 2
            _refuse_too_many_couplings(int(n_pairs[is_coupling].sum()), memory)
            n_attracted = int(n_pairs[attracts].sum())
            has_room = memory.has_room_for_attraction(n_attracted, len(target.indices))
            if is_relaxed := bool(attracts.any()) and not has_room:
                ceiling = _largest_attraction(terms, attracts, target.resolution)
            objective = _with_edges(target, terms, is_coupling | (attracts & (not is_relaxed)))
            objective = objective._replace(terms=_only(terms, terms.charges > 0))
        negatives, least_volume = _negatives(problem), _least_volume(target)
        is_whole = has_whole_sums(problem, target, 2**51 / target.n_nodes)
        return Instance(
            target=target,
            objective=objective,
            ceiling=ceiling,
            drops_attraction=is_relaxed,
            exact=exact,
            resolution=resolution,
            step=exact.step(resolution),
            volumes=_volumes(objective, negatives) + least_volume,
            negatives=negatives,
            least_volume=least_volume,
            has_exact_sums=is_whole,
            n_additions=LEAST_ADDITIONS + (0 if is_whole else _n_additions(target, problem)),
        )


def _refuse_spread_weights(problem: Problem) -> None:
    sizes = np.abs(problem.graph._adjacency.values)
    ends = [float(sizes.min()), float(sizes.max())]
    ends += [problem.coupling] if problem.graph.layers and problem.coupling else []
    if max(ends) / min(ends) > MOST_WEIGHT_RATIO * (1 + 4 * EPSILON):
        raise InputError(
            f"the sizes of the weights run from {min(ends):g} to {max(ends):g}, but a proof needs "
            "a ratio of at most 1e300 between them. Remove the lightest edges, or use detect."
        )


def _fit(constraints: Constraints, memory: Memory) -> bool:
    """Limits on sizes or on the count need every pair stored."""
    if count_pairs(constraints.parted_groups) > min(MAX_APART_PAIRS, memory.max_added_pairs):
        return False
    if not binds_parts(constraints) and constraints.max_size is None:
        return True
    return memory.has_room_for_limits(constraints.blocks()[1])


def _refuse_too_many_couplings(n_pairs: int, memory: Memory) -> None:
    if n_pairs > memory.max_added_pairs:
        raise InputError(
            f"a proof must list all {n_pairs:,} couplings between the layers, and they do not fit "
            f"in the memory limit. Couple only consecutive layers, with {spelled(ordered=True)}, "
            "or use detect."
        )


def _largest_attraction(terms: Terms, attracts: Flags, resolution: float) -> float:
    """Return what these terms add to one community of all nodes, rounded up."""
    totals = sum_by(terms.ids, terms.strength, len(attracts))
    most = -resolution * float((terms.charges * totals.prod(axis=1))[attracts].sum())
    return most * (1 + 16 * EPSILON * len(terms.indptr))


def _with_edges(objective: Objective, terms: Terms, which: Flags) -> Objective:
    """Add these terms to the weights and the loops. The pairs are the same at any resolution."""
    if not which.any():
        return objective
    count = objective.n_nodes
    nodes, rewards = terms.owners(), -terms.factors(objective.resolution) * which
    starts, by_term = group_by(terms.ids, len(which))
    listed, (out, into) = [edges_once(objective)], terms.strength.T
    for term in np.flatnonzero(which):
        entries = by_term[starts[term] : starts[term + 1]]
        one, other = (entries[side] for side in np.triu_indices(len(entries), 1))
        products = out[one] * into[other] + out[other] * into[one]
        edges = Edges(nodes[one], nodes[other], rewards[term] * products)
        # A product can underflow, so it does not show which pairs attract each other.
        has_out, has_in = out > 0, into > 0
        listed.append(edges.select(has_out[one] & has_in[other] | has_out[other] & has_in[one]))
    first, second, weights = concatenated(*listed)
    links = both_ways(count, first, second, weights, np.ones(len(first), np.bool_))
    loops = objective.loops + sum_by(nodes, rewards[terms.ids] * out * into, count)
    repeated = objective.with_links(links)._replace(loops=loops, terms=None)
    return aggregate(repeated, identity(count), count)


def _only(terms: Terms, which: Flags) -> Terms | None:
    kept = which[terms.ids]
    if not kept.any():
        return None
    return Terms(
        indptr=np.append(0, np.cumsum(kept)).astype(np.uint32)[terms.indptr],
        ids=terms.ids[kept],
        strength=terms.strength[kept],
        charges=terms.charges * which,
        bonuses=terms.bonuses * which,
    )


def _negatives(problem: Problem) -> Edges | None:
    if not problem.graph.signed:
        return None
    indptr, targets, weights = weights_of(problem).links
    edges = Edges(identity(len(indptr) - 1).repeat(np.diff(indptr)), targets, -weights)
    return edges.select((weights < 0) & (problem.graph.directed | (edges.sources <= targets)))


def _volumes(objective: Objective, negatives: Edges | None) -> Floats:
    count = objective.n_nodes
    volumes = sum_by(edge_sources(objective), np.abs(objective.weights), count) / 2
    if negatives is not None:
        volumes += sum(sum_by(ends, negatives.weights, count) for ends in negatives[:2])
    return volumes + np.abs(objective.loops)


def _least_volume(target: Objective) -> float:
    """A product that underflows is off by 5e-324, and a charge may multiply that by the rest."""
    largest = 1 + target.total + float(target.strength.max())
    if target.terms is not None:
        largest += float(target.terms.strength.max())
    return 1e-305 * largest**2 * (1 + target.resolution) * (1 + 1 / target.total)


def _n_additions(target: Objective, problem: Problem) -> int:
    """A charge has two strengths, and up to four totals of all strengths.

    NumPy adds up a total pairwise, in blocks, but each layer's total one node after another.
    """
    count, degree = target.n_nodes, int((target.indptr[1:] - target.indptr[:-1]).max()) + 2
    return 3 * degree + (3 * count if problem.graph.layers else 2 * min(count, 40 + count // 8192))
