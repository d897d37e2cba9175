"""Merges and splits that keep the maximum, found before any relaxation."""

from typing import NamedTuple

import numpy as np

from modmax.certificate.limits import binds_parts
from modmax.exact.presolve.charges import Charges
from modmax.exact.presolve.instance import Instance
from modmax.model.constraints import Constraints
from modmax.model.labels import components
from modmax.model.objective import Objective, aggregate, edge_sources
from modmax.runtime.arrays import EPSILON, Flags, Floats, Indices, Links, identity, sum_by
from modmax.runtime.jit import helper, kernel
from modmax.runtime.stop import Stop

MAX_PASSES = 10
# Entries that one pass may compare per edge, so that dense graphs still cost linear time.
COMPARISONS_PER_EDGE = 64


class Pass(NamedTuple):
    """One stage of a reduction, as a certificate lists it."""

    parts: Indices
    merges: Indices  # (k, 2): pairs that every optimum keeps together.
    followers: Indices  # (k, 2): a node, and one whose community it can join at no loss.


class Reduction(NamedTuple):
    """A smaller objective with the same maximum, in parts that can be solved one by one."""

    objective: Objective
    volumes: Floats  # As in `Instance`, for each node of `objective`.
    node_of: Indices  # For each original node, its node in `objective`.
    part_of: Indices  # For each node of `objective`, its part.
    passes: list[Pass]
    breaks_ties: bool  # Whether some optimal partitions may be gone.
    constraints: Constraints | None = None  # On the original nodes.


class _Surroundings(NamedTuple):
    """What the merge rules know of each node, and of the part that it is in."""

    degree: Floats  # The sum of the sizes of its weights within the part.
    size: Floats  # With its other edges and its loop too.
    out: Floats  # Its strengths, and those of its part. The two `out` carry the null's factor.
    into: Floats
    part_out: Floats
    part_into: Floats
    further: Floats  # What other null models charge it within its part.
    magnitude: Floats  # At least the sum of the sizes of all terms in its gains.
    largest_cost: Floats  # Of uniting two communities of its part.


def reduce(
    instance: Instance, stop: Stop, *, merge: bool = True, loss: float | None = None
) -> Reduction:
    """Merge nodes while a rule applies, and split the rest into independent parts.

    Some optimum survives. Given a `loss`, so does every connected partition that close to it.
    """
    if constraints := instance.kept_constraints:
        return _constrained(instance, constraints, loss or 0.0)
    objective, volumes = instance.objective, instance.volumes
    margin = _margin(objective)
    # With no null model ties abound, and on a coarse grid they can be told from near misses.
    half_step = float(instance.step) * objective.total / 2
    breaks_ties = loss is None and Charges.of(objective).are_none
    breaks_ties = bool(breaks_ties and half_step > 4 * margin * volumes.sum())
    node_of, loss = identity(objective.n_nodes), loss or 0.0
    passes_left = MAX_PASSES if merge and loss == 0 else 0
    passes: list[Pass] = []
    while True:
        count, sources, targets = objective.n_nodes, edge_sources(objective), objective.indices
        gains = _gains(objective)
        if breaks_ties:
            part_of, _ = components(count, sources, targets, gains > half_step)
        else:
            part_of = _parts(objective, volumes, gains, margin, loss)
        if passes_left == 0 or part_of[-1] == count - 1 or stop.due():  # Or each node is alone.
            break
        inner = objective.weights * (part_of[sources] == part_of[targets])
        around = _surroundings(objective, volumes, sources, inner, part_of, margin)
        merged = _inseparable_edges(Links(objective.indptr, targets, inner), gains, around, margin)
        follows = np.zeros(len(merged), np.bool_)
        if breaks_ties:  # A node may follow one neighbour that outweighs all its others.
            ties = np.flatnonzero(
                (gains > half_step) & (2 * gains > around.degree[sources] - half_step)
            )
            follows[ties[np.unique(sources[ties], return_index=True)[1]]] = True
        groups, n_groups = components(count, sources, targets, merged | follows)
        if n_groups == count:
            break
        merges = np.array([targets[merged], sources[merged]]).T
        passes.append(Pass(part_of, merges, np.array([sources[follows], targets[follows]]).T))
        objective, node_of = aggregate(objective, groups, n_groups), groups[node_of]
        volumes = sum_by(groups, volumes)
        passes_left = passes_left - 1 if n_groups < 0.99 * count else 0
    return Reduction(objective, volumes, node_of, part_of, passes, breaks_ties)


def _constrained(instance: Instance, constraints: Constraints, loss: float) -> Reduction:
    """Merge the nodes that must share a community. No other merge is safe under constraints."""
    node_of, count = constraints.blocks()
    objective = aggregate(instance.objective, node_of, count)
    volumes, part_of = sum_by(node_of, instance.volumes), np.zeros(count, np.uint32)
    if not binds_parts(constraints):
        margin = _margin(instance.objective)
        part_of = _parts(objective, volumes, _gains(objective), margin, loss)
    return Reduction(objective, volumes, node_of, part_of, [], False, constraints)


def _margin(objective: Objective) -> float:
    """Every rule holds by this share of its terms, which covers the rounding in their sums."""
    return 4 * EPSILON * (len(objective.indices) + objective.n_nodes + 8)


def _gains(objective: Objective) -> Floats:
    return Charges.of(objective).gains(
        edge_sources(objective), objective.indices, objective.weights
    )


def _parts(
    objective: Objective, volumes: Floats, gains: Floats, margin: float, loss: float
) -> Indices:
    """No wanted community holds two groups between which every pair loses more than `loss`."""
    sources, targets = edge_sources(objective), objective.indices
    least = -loss - margin * (loss + 2 * np.minimum(volumes[sources], volumes[targets]))
    return components(objective.n_nodes, sources, targets, gains >= least)[0]


def _surroundings(
    objective: Objective,
    volumes: Floats,
    sources: Indices,
    inner: Floats,
    part_of: Indices,
    margin: float,
) -> _Surroundings:
    """`inner` are the weights, with 0 for an edge between two parts."""
    count, charges = objective.n_nodes, Charges.of(objective)
    degree = sum_by(sources, np.abs(inner), count)
    out, into = charges.factor * objective.strength[:, 0], objective.strength[:, 1].copy()
    part_out, part_into = sum_by(part_of, out)[part_of], sum_by(part_of, into)[part_of]
    further = charges.further_within(part_of)
    costs = (further - sum_by(sources, np.minimum(inner, 0.0), count)) / 2 + 2 * margin * volumes
    return _Surroundings(
        degree=degree,
        size=sum_by(sources, np.abs(objective.weights), count) + 2 * np.abs(objective.loops),
        out=out,
        into=into,
        part_out=part_out,
        part_into=part_into,
        further=further,
        magnitude=2 * volumes + out * part_into + into * part_out + further,
        largest_cost=(part_out * part_into + sum_by(part_of, costs)[part_of]) * (1 + margin),
    )


@kernel
def _inseparable_edges(links: Links, gains: Floats, around: _Surroundings, margin: float) -> Flags:
    """Flag edges that no optimal partition cuts. `docs/method.md` proves the two rules."""
    indptr, indices, weights = links
    degree, size, magnitude = around.degree, around.size, around.magnitude
    flagged = np.zeros(len(indices), np.bool_)
    weight_to = np.zeros(len(degree), np.float64)
    comparisons_left = COMPARISONS_PER_EDGE * len(indices)
    for j in range(len(degree)):
        for edge in range(indptr[j], indptr[j + 1]):
            weight_to[indices[edge]] = weights[edge]
        for edge in range(indptr[j], indptr[j + 1]):
            i, gain = indices[edge], gains[edge]
            if gain <= 0 or weights[edge] == 0:
                continue
            # With ratio 0, i gains by joining j wherever the two are.
            differs = degree[i] - weights[edge]
            at_stake = differs + _null_difference(around, i, j, 0.0) + 8 * margin * magnitude[i]
            if gain > at_stake or weights[edge] > around.largest_cost[j]:
                flagged[edge] = True
                continue
            # With the ratio of their sizes, one of the two gains by joining the other.
            length = indptr[i + 1] - indptr[i]
            if length > indptr[j + 1] - indptr[j] or length > comparisons_left or size[j] < 1e-100:
                continue
            comparisons_left -= length
            ratio = size[i] / size[j]
            differs += ratio * (degree[j] - weights[edge]) + _null_difference(around, i, j, ratio)
            for other in range(indptr[i], indptr[i + 1]):
                own, theirs = weights[other], ratio * weight_to[indices[other]]
                differs -= abs(own) + abs(theirs) - abs(own - theirs)
            # The last factor allows for a checker's ratio, which is not rounded.
            slack = 8 * margin * (magnitude[i] + ratio * magnitude[j]) * (magnitude[j] / size[j])
            flagged[edge] = (1 + ratio) * gain > differs + slack
        for edge in range(indptr[j], indptr[j + 1]):
            weight_to[indices[edge]] = 0.0
    return flagged


@helper
def _null_difference(around: _Surroundings, i: int, j: int, ratio: float) -> float:
    """Bound the sum of |null(i, k) - ratio * null(j, k)| over the part's other nodes k."""
    out, into = around.out, around.into
    return float(
        abs(out[i] - ratio * out[j]) * (around.part_into[j] - into[i] - into[j])
        + abs(into[i] - ratio * into[j]) * (around.part_out[j] - out[i] - out[j])
        + around.further[i]
        + ratio * around.further[j]
    )
