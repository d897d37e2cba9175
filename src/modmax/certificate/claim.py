"""A certificate's first record: the problem, a partition, and what the rest proves about them."""

import hashlib
from fractions import Fraction
from typing import Any

import numpy as np

from modmax.certificate.objectives import copies_and_layers
from modmax.certificate.records import Record, fingerprint, pack, require
from modmax.model.graph import Graph
from modmax.model.problem import Problem
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import CertificateError, InputError


def pack_claim(
    problem: Problem,
    labels: Integers,
    upper_bound: float,
    tolerance: float | None = None,
    *,
    relaxed: bool,
    constrained: bool,
) -> bytes:
    """With a `tolerance`, claim that the partition is optimal, and otherwise only the bound."""
    name, number = ("upper bound", upper_bound) if tolerance is None else ("tolerance", tolerance)
    values: dict[str, Any] = {
        "record": "claim",
        "graph": fingerprint(problem.graph),
        "structure": structure(problem.graph, problem.objective),
        **problem.record(),
        name: str(Fraction(number)),
        "relaxed": bool(relaxed),
        "constrained": bool(constrained),
    }
    return pack(values, {"communities": labels})


def claimed_problem(graph: Graph, claim: Record) -> Problem:
    """Return the problem that a claim is about."""
    options = claim.values
    require(
        options.get("graph") == fingerprint(graph) and graph.n_edges > 0,
        f"it is for another graph. {graph.advice_on_mismatch()}",
    )
    require(
        options.get("structure") == structure(graph, options.get("objective")),
        "it is for the same edges with other sides or layers. Read the input with the same "
        "options layer and two_mode as for the proof.",
    )
    names = ["objective", "resolution"] + ["coupling", "ordered"] * bool(graph.layers)
    for name in names:
        require(options.get(name) is not None, f"it does not give the option {name}")
    try:
        problem = Problem.from_record(graph, options)
    except InputError as error:
        raise CertificateError(f"its problem is not one of this graph: {error}") from None
    require(isinstance(options.get("ordered"), bool | None), "ordered must be true or false")
    for name in ("together", "apart", "fixed"):
        are_sets = all(0 < len(set(group)) == len(group) for group in options.get(name) or ())
        require(are_sets, f"a group of {name} is empty, or has a node twice")
    fixed = [node for group in options.get("fixed") or () for node in group]
    require(len(set(fixed)) == len(fixed), "it fixes a node twice")
    return problem


def structure(graph: Graph, objective: object) -> str | None:
    """Identify what the objective uses of a graph besides its edges, if anything."""
    if graph.layers:
        return hashlib.sha256(np.array(copies_and_layers(graph), "<u4").tobytes()).hexdigest()
    if objective == "bipartite" and graph.sides is not None:
        return hashlib.sha256(graph.sides.tobytes()).hexdigest()
    return None
