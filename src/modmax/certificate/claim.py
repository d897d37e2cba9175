"""A certificate's first record: the problem, a partition, and the bound that the rest proves."""

import hashlib
from typing import Any

import numpy as np

from modmax.certificate.objectives import copies_and_layers
from modmax.certificate.records import Record, fingerprint, pack, require
from modmax.model.graph import Graph
from modmax.model.problem import Problem
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import CertificateError, InputError

GROUPS = ("together", "apart", "fixed")


def pack_claim(
    problem: Problem,
    labels: Integers,
    upper_bound: float,
    tolerance: float | None = None,
    *,
    passes: int,
    relaxed: bool,
    constrained: bool,
) -> bytes:
    values: dict[str, Any] = problem.record() | {
        "graph": fingerprint(problem.graph),
        "structure": structure(problem.graph, problem.objective),
        **({"upper bound": upper_bound} if tolerance is None else {"tolerance": tolerance}),
        "optimal": int(tolerance is not None),
        "passes": passes,
        "relaxed": int(relaxed),
        "constrained": int(constrained),
    }
    arrays = {"communities": labels}
    if sizes := values.pop("node_size", None):  # They may be too many for the header.
        arrays["node sizes"] = np.abs(np.array(sizes, np.float64)).view(np.int64)
    for name in GROUPS:
        if groups := values.pop(name, None):
            arrays[name] = np.concatenate(groups)
            arrays[f"{name} lengths"] = np.array(list(map(len, groups)))
    return pack(values, arrays)


def claimed_problem(graph: Graph, claim: Record) -> Problem:
    """Return the problem that a claim is about. One that names no objective is of modularity."""
    options: dict[str, Any] = claim.values | {"resolution": claim.number("resolution")}
    require(
        options.get("graph") == fingerprint(graph) and graph.n_edges > 0,
        f"it is for another graph. {graph.advice_on_mismatch()}",
    )
    require(
        options.get("structure") == structure(graph, options.get("objective")),
        "it is for the same edges with other sides or layers. Read the input with the same "
        "options layer and two_mode as for the proof.",
    )
    if "node sizes" in claim.arrays:
        bits = claim.array("node sizes", (graph.n_nodes,), 0, 2**63 - 1)
        options["node_size"] = bits.view(np.float64).tolist()
    for name in claim.arrays.keys() & GROUPS:
        lengths = claim.array(f"{name} lengths", (None,), 1, graph.n_nodes)
        members = claim.array(name, (int(lengths.sum()),), 0, graph.n_nodes - 1)
        options[name] = [group.tolist() for group in np.split(members, np.cumsum(lengths)[:-1])]
    try:
        return Problem.from_record(graph, options)
    except InputError as error:
        raise CertificateError(f"its problem is not one of this graph: {error}") from None


def structure(graph: Graph, objective: object) -> str | None:
    """Identify what the objective uses of a graph besides its edges, if anything."""
    if graph.layers:
        return hashlib.sha256(np.array(copies_and_layers(graph), "<u4").tobytes()).hexdigest()
    if objective == "bipartite" and graph.sides is not None:
        return hashlib.sha256(graph.sides.tobytes()).hexdigest()
    return None
