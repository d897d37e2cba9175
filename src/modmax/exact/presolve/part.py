"""An independent part of the graph, on a scale of its own."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.certificate.limits import Limits, apart_by_part, binds_parts, merged_sizes
from modmax.certificate.objectives import ExactObjective
from modmax.exact.presolve.charges import Charges
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.precision import Precision
from modmax.exact.presolve.reduction import Reduction
from modmax.exact.presolve.scores import LEAST_SAMPLED_ENTRIES, ExactParts
from modmax.heuristics.memetic import Candidate
from modmax.model.constraints import Constraints
from modmax.model.objective import Objective, edge_sources, value_of
from modmax.model.restriction import restrict
from modmax.runtime.arrays import Floats, Indices, sum_by

MOST_SPARSE_DENSITY = 0.1
HOPELESS_STEP = 1e-30
ANY_STEP = Fraction(2**2000)  # For a part in which no pair gains or loses.


class Part(NamedTuple):
    """A part's objective, with the scales that its search needs.

    Its values and bounds are gains over leaving each node alone, so that no loop and no node's
    charge with itself costs them any digits. The objective's total is near the part's own size,
    and a share of it is 2**-exponent of the same share of the whole problem's total.
    """

    objective: Objective
    volumes: Floats  # In proportion to those of `Instance`.
    exponent: int
    unit: float  # The mean size of a weight.
    magnitude: float  # At least the sum of the sizes of all terms in a value that may be the best.
    n_additions: int  # At least half of the roundings behind any one of its numbers.
    precision: Precision
    edge_bound: float  # The value if every gainful edge, and no other pair, could be inside.
    least_gain: float  # No wanted partition joins a pair that gains less, so a bound may raise it.
    is_sparse_multicut: bool  # Whether most pairs have neither an edge nor a null model.
    constraints: Constraints | None  # On its own nodes, with no group that must stay together.
    limits: Limits | None
    step: Fraction = Fraction(0)  # Of the grid of its values, as a share of the total, if in use.

    @property
    def reach(self) -> float:
        return self.precision.reach

    @property
    def guard(self) -> float:
        return self.precision.guard

    @property
    def shift(self) -> float:
        """What the semidefinite block takes off every entry."""
        return 0.0 if self.limits is None else 1 / self.limits.most_count

    @property
    def floor(self) -> float:
        """A value below that of the best partition. It stands for that while none is known."""
        return -2 * self.magnitude - self.objective.total

    @property
    def first_bound(self) -> float:
        """`edge_bound`, with an allowance for rounding."""
        return self.edge_bound + self.precision.rounding

    def allows(self, labels: Indices) -> bool:
        return not (self.constraints and self.constraints.broken_by(labels))

    def scored(self, labels: Indices) -> Candidate:
        inside = value_of(self.objective._replace(resolution=0.0, terms=None), labels)
        return Candidate(inside - Charges.of(self.objective).within(labels), labels)

    def in_whole(self, value: float) -> float:
        """Turn one of the part's values into the unit of the whole problem."""
        return math.ldexp(value, -self.exponent // 2)

    def in_scale(self, share: Fraction) -> Fraction:
        """Turn a share of the part's total into one of the whole problem's total."""
        return share / Fraction(2) ** self.exponent

    def on_grid(self, step: Fraction) -> "Part":
        """Use that all values differ by multiples of this share of the whole problem's total."""
        if self.exponent:
            step *= Fraction(2) ** self.exponent
        step /= math.ceil(step) or 1  # A step above the total would be of no more use.
        precision = self.precision.on_grid(float(step) * self.objective.total)
        return self if precision.slack else self._replace(precision=precision, step=step)

    @staticmethod
    def of(
        objective: Objective,
        volumes: Floats,
        n_additions: int,
        weight: float,
        all_weight: float,
        constraints: Constraints | None = None,
        limits: Limits | None = None,
    ) -> "Part":
        """`weight` is the sum of the sizes of its pairs' weights, and `all_weight` all parts'."""
        count, n_edges = objective.n_nodes, len(objective.indices) // 2
        charges = Charges.of(objective)
        charged = charges.within(np.zeros(count, np.uint32))
        # The best partition is no worse than singletons, unless the constraints rule those out.
        size = weight + charged if constraints and binds_parts(constraints) else weight
        magnitude = weight + min(charged, size)
        share = size * min(1.0, objective.total / max(all_weight, size))
        scale = objective.total / objective.divisor
        gains = charges.gains(edge_sources(objective), objective.indices, objective.weights)

        # The weights rise as far as the total falls, so that neither leaves the range of a float.
        half = math.floor((math.log2(1.1 * objective.total) - math.log2(size)) / 2)
        growth = 2.0**half
        objective = _magnified(objective, growth)
        total, magnitude = objective.total, growth * magnitude
        # A weight that stands for "never together" must not set the scale.
        sizes = np.minimum(np.abs(objective.weights), objective.weights.max(initial=0) or np.inf)
        unit = float(sizes.sum()) / max(2 * n_edges, 1)
        if constraints:  # They can make a part of nodes that have no edge.
            unit = max(unit, (magnitude - growth * weight + 1e-3 * total) / count**2)
        is_sparse = 2 * n_edges < MOST_SPARSE_DENSITY * count**2
        return Part(
            objective=objective,
            volumes=volumes,
            exponent=2 * half,
            unit=max(unit, 1e-20 * total),
            magnitude=magnitude,
            n_additions=n_additions,
            precision=Precision.off_grid(growth * share, scale, magnitude, n_additions),
            edge_bound=growth * float(np.maximum(gains, 0.0).sum()) / 2,
            least_gain=-2 * total,
            is_sparse_multicut=is_sparse and charged == 0 and limits is None,
            constraints=constraints,
            limits=limits,
        )


def _magnified(objective: Objective, growth: float) -> Objective:
    """Drop the loops, and multiply every gain by a power of two, which does not round."""
    objective = objective._replace(loops=np.zeros(objective.n_nodes))
    if growth == 1:
        return objective
    terms = objective.terms
    return objective._replace(
        weights=objective.weights * growth,
        total=objective.total / growth,
        terms=terms and terms._replace(strength=terms.strength * [growth, 1.0]),
    )


class Piece(NamedTuple):
    """A part, and its place in a reduction."""

    number: int
    members: Indices
    part: Part
    exact_parts: ExactParts

    def exact(self) -> ExactObjective:
        return self.exact_parts.of(self.members)


def pieces(instance: Instance, reduction: Reduction) -> Iterator[Piece]:
    """Build the parts that have more than one node, one at a time."""
    node_of, part_of = reduction.node_of, reduction.part_of
    sizes = np.bincount(part_of)
    if not (numbers := (sizes > 1).nonzero()[0].tolist()):
        return
    by_part, ends = part_of.argsort(kind="stable").astype(np.uint32), sizes.cumsum()
    n_additions, negative = _n_additions(instance, reduction), _negative_within(instance, reduction)
    all_weight = float(np.abs(reduction.objective.weights).sum() / 2 + 2 * negative.sum())
    constraints_of = _constraints_by_part(reduction)
    exact_parts = ExactParts(instance.exact, node_of, part_of)
    for number in numbers:
        members = by_part[ends[number] - sizes[number] : ends[number]]
        objective, volumes = restrict(reduction.objective, members), reduction.volumes[members]
        weight = float(objective.weights.sum() / 2 + 2 * negative[number])
        weight += instance.least_volume * len(node_of)
        part = Part.of(
            objective,
            volumes,
            int(n_additions[number]),
            weight,
            all_weight,
            *constraints_of(number, members),
        ).on_grid(instance.step)
        if part.precision.slack and _may_have_own_grid(instance, part):
            exact = exact_parts.of(members)
            part = part.on_grid(exact.step(instance.resolution) / exact.scale or ANY_STEP)
        yield Piece(number, members, part, exact_parts)


def _may_have_own_grid(instance: Instance, part: Part) -> bool:
    """Say whether it can pay to look for a step that is coarser than the whole problem's."""
    if instance.resolution == 0 or not instance.exact.problem.definition.is_modularity:
        return instance.exact.may_have_grid
    # Modularity's null model brings the digits of the whole graph's total into every part.
    is_small = len(part.objective.indices) < LEAST_SAMPLED_ENTRIES
    return is_small and float(instance.step) > HOPELESS_STEP


def _negative_within(instance: Instance, reduction: Reduction) -> Floats:
    """Return the sum of the sizes of each part's negative weights, before any of them cancel."""
    part_of, count = reduction.part_of, len(reduction.part_of)
    if (negatives := instance.negatives) is None:
        return np.zeros(count)
    first, second = reduction.node_of[negatives.sources], reduction.node_of[negatives.targets]
    is_within = (first != second) & (part_of[first] == part_of[second])
    return sum_by(part_of[first], negatives.weights * is_within, count)


def _n_additions(instance: Instance, reduction: Reduction) -> np.ndarray:
    """Each sum in a part runs over its original nodes, or the edges between two merged nodes."""
    node_of, original = reduction.node_of, instance.objective
    if instance.has_exact_sums:  # NumPy may add up one block after another.
        return np.full(len(node_of), instance.n_additions + len(original.indices) // 8192)
    n_merged_edges = int(np.bincount(node_of).max()) ** 2
    if n_merged_edges > len(node_of):  # Then it pays to count them.
        sources = node_of[edge_sources(original)]
        n_merged_edges = np.bincount(sources[sources != node_of[original.indices]]).max(initial=0)
    return instance.n_additions + 2 * np.bincount(reduction.part_of[node_of]) + n_merged_edges // 2


def _constraints_by_part(
    reduction: Reduction,
) -> Callable[[int, Indices], tuple[Constraints | None, Limits | None]]:
    """Return what makes a part's own constraints and limits, from its number and members."""
    if not (whole := reduction.constraints):
        return lambda _number, _members: (None, None)
    apart = apart_by_part(whole, reduction.node_of, reduction.part_of)
    sizes, (_, least, most) = merged_sizes(whole, reduction.node_of), whole.units

    def of_part(number: int, members: Indices) -> tuple[Constraints, Limits | None]:
        is_too_large = sizes[members].sum() > most
        own = Constraints(
            nodes=tuple(members.tolist()),
            sizes=sizes[members].astype(np.float64),
            n_communities=whole.n_communities,
            max_communities=whole.max_communities,
            min_size=None if whole.min_size is None else float(least),
            max_size=float(most) if is_too_large else None,
            apart=tuple(tuple(np.searchsorted(members, group).tolist()) for group in apart[number]),
        )
        return own, Limits.of(whole, sizes[members])

    return of_part
