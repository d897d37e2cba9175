"""Checking a certificate from its first record to its last."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from modmax.certificate.duals import FixedPointPart, Proof
from modmax.certificate.limits import (
    MAX_APART_PAIRS,
    Limits,
    apart_by_part,
    binds_parts,
    count_pairs,
    merged_sizes,
    pairs_in,
)
from modmax.certificate.network import Network, check_merges, check_parts, whole_network
from modmax.certificate.objectives import ExactObjective, as_decimal
from modmax.certificate.records import Record, next_record, require
from modmax.model.constraints import Constraints
from modmax.model.problem import Problem
from modmax.model.rounding import rounded_up
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import CertificateError

MAX_PASSES = 100
MAX_PENDING_BYTES = 2**30
FINEST_STEP = Fraction(1, 10**9)  # Of the objective's scale.


@dataclass(frozen=True)
class Verification:
    """What a certificate proves: no partition's quality under `problem` exceeds `upper_bound`."""

    upper_bound: float
    modularity: float  # Of the partition in the certificate, like `quality`.
    optimal: bool
    quality: float
    problem: Problem
    tolerance: float | None = None

    @property
    def resolution(self) -> float:
        return self.problem.resolution


class _Root(NamedTuple):
    """A part, and what the constraints ask of it."""

    nodes: list[int]
    apart: Integers = np.zeros((0, 2), np.int64)  # By positions among `nodes`.
    limits: Limits | None = None


def check(problem: Problem, claim: Record, records: Iterator[Record]) -> Verification:
    """Raise `CertificateError` unless the records prove the claim's bound for the problem."""
    objective, resolution = ExactObjective.of(problem), as_decimal(problem.resolution)
    count = objective.n_nodes
    labels = claim.array("communities", (count,), 0, count - 1)
    constraints = problem.constraints
    for fault in constraints.broken_by(labels):
        raise CertificateError(f"its partition breaks the constraint {fault}")
    relaxed, is_constrained = (claim.flag(name) for name in ("relaxed", "constrained"))
    network, denominator, constant = whole_network(objective, resolution, relaxed=relaxed)
    if is_constrained:
        network, parts = _check_constrained_parts(network, constraints, next_record(records))
    else:  # A bound on all partitions holds for those within the constraints too.
        network, parts = _check_reductions(network, claim.whole("passes", MAX_PASSES), records)
    value = _check_bounds(network, parts, records, objective.scale * denominator)
    bound, quality = value / denominator + constant, objective.line(labels).at(resolution)

    size = max(objective.scale, abs(bound), constant)
    require(size < 1e308, "its numbers are beyond the range of a float")
    tolerance = None
    if "tolerance" in claim.values:
        tolerance = claim.number("tolerance")
        require(0 <= tolerance <= FINEST_STEP * objective.scale, "its tolerance is too wide")
        claimed = quality + Fraction(tolerance)
    else:
        claimed = Fraction(claim.number("upper bound"))
        if "optimal" not in claim.values:  # Versions 1 and 2 did not round their bound upward.
            claimed += size / 10**13
            if bound - quality < FINEST_STEP * objective.scale:
                tolerance = rounded_up(bound - quality)
    require(
        bound <= claimed, f"it claims a bound of {float(claimed)}, and proves only {float(bound)}"
    )
    modularity = quality
    if not problem.definition.is_modularity:
        signed = ExactObjective.of(Problem(problem.without_constraints(), objective="signed"))
        modularity = signed.line(labels).at(Fraction(1))
    optimal = tolerance is not None
    return Verification(
        rounded_up(bound), float(modularity), optimal, float(quality), problem, tolerance
    )


def _check_reductions(
    network: Network, n_passes: int, records: Iterator[Record]
) -> tuple[Network, list[_Root]]:
    """Return a smaller network with the same maximum, and its independent parts."""
    for _ in range(n_passes):
        record, count = next_record(records), len(network.loops)
        merges = record.array("merges", (None, 2), 0, count - 1)
        followers = merges[:0]
        if "followers" in record.arrays:
            followers = record.array("followers", (None, 2), 0, count - 1)
        check_merges(network, _parts(record, network), merges.tolist(), followers.tolist())
        network = network.merged(_groups(count, np.concatenate([merges, followers])).tolist())
    return network, list(map(_Root, check_parts(network, _parts(next_record(records), network))))


def _check_constrained_parts(
    network: Network, constraints: Constraints, record: Record
) -> tuple[Network, list[_Root]]:
    """Merge the nodes that must share a community. No other merge is safe under constraints."""
    require(count_pairs(constraints.parted_groups) <= MAX_APART_PAIRS, "too many pairs are apart")
    node_of, _ = constraints.blocks()
    network = network.merged(node_of.tolist())
    part_of = _parts(record, network)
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


def _check_bounds(
    network: Network,
    parts: list[_Root],
    records: Iterator[Record],
    scale: Fraction,
) -> Fraction:
    """Return a bound on the value. The claim calls `scale` 1."""
    bounds = [Fraction(network.edge_bound(root.nodes)) for root in parts]
    for record in records:
        number = record.whole("part", len(parts) - 1)
        (nodes, apart_pairs, limits), threshold = (
            parts[number],
            Fraction(record.number("threshold")),
        )
        require(nodes, "a search is of an empty part")
        unit, apart = scale, network.value_apart(nodes)
        if "exponent" in record.values:
            exponent = record.values["exponent"]
            require(type(exponent) is int and abs(exponent) <= 1500, "an exponent is out of range")
            unit = scale / Fraction(2) ** int(exponent)
        else:
            threshold -= apart / unit
        first = next_record(records)
        if "edges" in first.arrays:
            from modmax.certificate.flows import flow_bound  # It loads Numba, which takes time.

            proven = flow_bound(network, nodes, first, records)
            require(proven - apart <= threshold * unit, "a flow proves a bound that is too high")
        else:
            part = FixedPointPart.of(network, nodes, unit, limits)
            _check_search(part, apart_pairs, threshold, chain([first], records))
        # A value is the value apart plus gains, so the threshold rounds down to one.
        step = network.step(nodes) or 1
        bounds[number] = min(bounds[number], Fraction(apart + threshold * unit // step * step))
    return sum(bounds, Fraction(0))


def _check_search(
    part: FixedPointPart, apart: Integers, threshold: Fraction, records: Iterator[Record]
) -> None:
    """Check that no partition of the part is worth more than `threshold`.

    Each pending entry stands for the partitions that keep clusters whole and some pairs apart.
    Together they always cover every partition that is worth more.
    """
    most = math.floor(threshold * Fraction(2) ** part.bits)
    pending = [(np.arange(part.n_nodes), apart)]
    while pending:
        cluster_of, apart = pending.pop()
        record = next_record(records)
        if record.flag("empty"):
            is_empty = part.limits is not None and part.limits.rule_out(cluster_of, len(apart))
            require(is_empty, "a branch is called empty that may hold a partition")
            continue
        proof = Proof(part, cluster_of, apart, record)
        excess = proof.bound - most
        if "together" not in record.arrays:
            require(excess <= 0, "a branch is closed by a bound that is too high")
            continue

        count = int(cluster_of.max()) + 1
        together, parted, split = (
            _pairs(record, name, count) for name in ("together", "apart", "split")
        )
        # The bound counts a positive reduced cost, so parting that pair gives it up. If the pair
        # was apart already it was not counted, but then no partition is left to lose.
        was_apart = np.isin(together @ [count, 1], apart @ [count, 1])
        require(not was_apart.any(), "a pair is fixed together after it was parted")
        require(
            int(proof.reduced(together).min(initial=2**62)) >= excess
            and int(proof.reduced(parted).max(initial=-(2**62))) <= -excess,
            "a pair is fixed that a better partition may have the other way",
        )
        require(len(split) <= 1, "a branch is on more than one pair")
        apart = np.concatenate([apart, parted])
        # The last is checked first: the split pair together, then apart.
        branches = [(together, np.concatenate([apart, split]))]
        branches += [(np.concatenate([together, split]), apart)] * len(split)
        for united, forbidden in branches:
            group_of = _groups(count, united)
            forbidden = np.sort(group_of[forbidden], axis=1)
            if (forbidden[:, 0] != forbidden[:, 1]).all():  # Otherwise it has no partition.
                keys = np.unique(forbidden @ [count, 1])
                pending.append((group_of[cluster_of], np.column_stack(np.divmod(keys, count))))
        size = sum(array.nbytes + 1000 for entry in pending for array in entry)
        require(size <= MAX_PENDING_BYTES, "its branches nest too deeply")


def _parts(record: Record, network: Network) -> list[int]:
    count = len(network.loops)
    return list(record.array("parts", (count,), 0, count - 1).tolist())


def _pairs(record: Record, name: str, count: int) -> Integers:
    pairs = record.array(name, (None, 2), 0, count - 1)
    require((pairs[:, 0] < pairs[:, 1]).all(), "a pair does not have its lower cluster first")
    return pairs


def _groups(count: int, pairs: Integers) -> Integers:
    """Unite the pairs, and number the groups in the order of their lowest members."""
    links = coo_array((np.ones(len(pairs)), (pairs[:, 0], pairs[:, 1])), shape=(count, count))
    _, labels = connected_components(links, directed=False)
    _, lowest = np.unique(labels, return_index=True)
    return np.argsort(np.argsort(lowest))[labels]
