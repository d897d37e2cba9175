"""Checking a certificate from its first record to its last."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.certificate.gains import Gains
from modmax.certificate.limits import (
    MAX_APART_PAIRS,
    Limits,
    apart_by_part,
    binds_parts,
    count_pairs,
    merged_sizes,
    pairs_in,
)
from modmax.certificate.network import Network, check_merges, check_parts, united, whole_network
from modmax.certificate.objectives import ExactObjective, as_decimal
from modmax.certificate.reader import Reader
from modmax.certificate.records import Record, require
from modmax.certificate.search import NO_PAIRS, check_search
from modmax.certificate.verification import Verification
from modmax.model.constraints import Constraints
from modmax.model.problem import Problem
from modmax.model.rounding import rounded_up
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import CertificateError
from modmax.runtime.garbage import collection_paused

MAX_PASSES = 100
MAX_TOLERANCE = Fraction(1, 10**9)  # Of the objective's scale.


class _Root(NamedTuple):
    """A part, and what the constraints ask of it."""

    nodes: list[int]
    apart: Integers = NO_PAIRS  # By positions among `nodes`.
    limits: Limits | None = None


def claimed_labels(problem: Problem, claim: Record) -> Integers:
    count = problem.graph.n_nodes
    labels = claim.array("communities", (count,), 0, count - 1)
    for fault in problem.constraints.broken_by(labels):
        raise CertificateError(f"its partition breaks the constraint {fault}")
    return labels


def check(problem: Problem, labels: Integers, claim: Record, reader: Reader) -> Verification:
    """Raise `CertificateError` unless the records that follow the claim prove it."""
    objective, resolution = ExactObjective.of(problem), as_decimal(problem.resolution)
    quality = objective.line(labels).at(resolution)
    claimed, tolerance = _claimed(claim, quality, objective.scale)
    with collection_paused():
        network, denominator, constant = whole_network(
            objective, resolution, relaxed=claim.flag("relaxed")
        )
        if claim.flag("constrained"):
            network, parts = _check_constrained_parts(network, problem.constraints, reader)
        else:  # A bound on all partitions holds for those within the constraints too.
            network, parts = _check_reductions(network, reader)
    value = _check_bounds(network, parts, reader, objective.scale * denominator)
    bound = Fraction(value, denominator) + constant

    reader.blame_claim()
    size = max(objective.scale, abs(bound), abs(quality), abs(claimed), constant)
    require(size < 5e307, "its numbers are beyond the range of a float")
    if reader.is_legacy:  # Its bound was not rounded upward, and it claimed no optimum.
        claimed += size / 10**13
        tolerance = bound - quality if bound - quality < MAX_TOLERANCE else None
    require(
        bound <= claimed,
        f"it claims a bound of {float(claimed)}, and proves only one that is "
        f"{float(bound - claimed):.2g} higher",
    )
    modularity = quality
    if not problem.definition.is_modularity:
        signed = ExactObjective.of(Problem(problem.without_constraints(), objective="signed"))
        modularity = signed.line(labels).at(Fraction(1))
    return Verification(
        upper_bound=rounded_up(bound),
        modularity=float(modularity),
        optimal=tolerance is not None,
        quality=float(quality),
        problem=problem,
        tolerance=None if tolerance is None else _no_lower(tolerance),
        exact_bound=bound,
        labels=labels,
    )


def _no_lower(exact: Fraction) -> float:
    """Round up, but leave a float as it is, so that a result and its certificate agree."""
    return float(exact) if float(exact) == exact else rounded_up(exact)


def _claimed(claim: Record, quality: Fraction, scale: Fraction) -> tuple[Fraction, Fraction | None]:
    """Return the bound that must be proven, and the tolerance if that makes an optimum."""
    if "tolerance" not in claim.values:
        return claim.fraction("upper bound"), None
    require("upper bound" not in claim.values, "it has both a tolerance and an upper bound")
    tolerance = claim.fraction("tolerance")
    require(0 <= tolerance <= MAX_TOLERANCE * scale, "its tolerance is negative or too wide")
    return quality + tolerance, tolerance


def _check_reductions(network: Network, reader: Reader) -> tuple[Network, list[_Root]]:
    """Return a smaller network with the same maximum, and its independent parts."""
    for _ in range(MAX_PASSES + 1):
        record, count = reader.take("reduction", "parts"), len(network.loops)
        if record.kind == "parts":
            return network, list(map(_Root, check_parts(network, _parts(record, network))))
        merges, followers = (
            record.array(name, (None, 2), 0, count - 1) for name in ("merges", "followers")
        )
        check_merges(network, _parts(record, network), merges.tolist(), followers.tolist())
        network = network.merged(united(count, np.concatenate([merges, followers])).tolist())
    raise CertificateError(f"there are more than {MAX_PASSES} reductions")


def _check_constrained_parts(
    network: Network, constraints: Constraints, reader: Reader
) -> tuple[Network, list[_Root]]:
    """Merge the nodes that must share a community. No other merge is safe under constraints."""
    require(count_pairs(constraints.parted_groups) <= MAX_APART_PAIRS, "too many pairs are apart")
    pairs = [(group[0], node) for group in constraints.joined_groups for node in group]
    node_of = united(len(network.loops), np.array(pairs, np.int64).reshape(-1, 2))
    network = network.merged(node_of.tolist())
    part_of = _parts(reader.take("parts"), network)
    require(not (binds_parts(constraints) and any(part_of)), "it splits what the limits bind")
    apart = apart_by_part(constraints, node_of, np.array(part_of))
    sizes = merged_sizes(constraints, node_of)
    return network, [
        _Root(
            nodes,
            np.searchsorted(nodes, pairs_in(apart[part])),
            Limits.of(constraints, sizes[nodes]),
        )
        for part, nodes in enumerate(check_parts(network, part_of))
    ]


def _check_bounds(network: Network, parts: list[_Root], reader: Reader, scale: Fraction) -> int:
    """Return a bound on the value. The records call `scale` 1."""
    bound = network.value_apart(range(len(network.loops)))
    unseen = {number for number, root in enumerate(parts) if root.nodes}
    while (record := reader.take_any("search", "flow")) is not None:
        number = record.whole("part", 0, len(parts) - 1)
        require(number in unseen, "its part is empty, or has been bounded before")
        unseen.remove(number)
        nodes, apart, limits = parts[number]
        gains = Gains.of(network, nodes)
        if record.kind == "flow":
            from modmax.certificate.flows import flow_bound  # It loads Numba, which takes time.

            most = flow_bound(gains, record, reader)
        else:
            most = record.fraction("threshold") * scale
            most -= network.value_apart(nodes) if reader.is_legacy else 0
            check_search(gains, apart, limits, most, scale, reader)
        step = gains.step() or 1
        bound += min(gains.edge_bound(), most // step * step)
    left = (parts[number].nodes for number in unseen)
    return bound + sum(Gains.of(network, nodes).edge_bound() for nodes in left if len(nodes) > 1)


def _parts(record: Record, network: Network) -> list[int]:
    count = len(network.loops)
    return list(record.array("parts", (count,), 0, count - 1).tolist())
