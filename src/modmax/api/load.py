"""Opening a saved result again."""

import math
import os
from dataclasses import fields, replace
from types import SimpleNamespace
from typing import Any, get_args

from modmax.api.calls import public_call
from modmax.certificate.objectives import ExactObjective
from modmax.certificate.records import fingerprint
from modmax.io.files import format_of
from modmax.io.objects.adapters import as_graph
from modmax.io.partitions import (
    DESCRIPTION,
    community_attributes,
    listed_communities,
    partition_in,
    saved_record,
)
from modmax.io.text import blaming
from modmax.io.unpacking import unpacked
from modmax.model.graph import Graph
from modmax.model.labels import renumber
from modmax.model.options import problem_and_reading, spelled
from modmax.model.partition import Partition, labels_of
from modmax.model.problem import Problem, as_problem, problem_in
from modmax.model.result import Consensus, Result, Status, by_size
from modmax.model.rounding import as_decimal
from modmax.runtime.errors import InputError

Record = dict[str, Any]

_PARTITIONS = ("communities", "closest", "cores", "disconnected_communities")
OLD_TOLERANCE = 1e-9  # Of every proof in JSON of version 1, which does not state it.
_NOT_OURS = "it is not a result that modmax saved"


class Saved(SimpleNamespace):
    """The fields of a saved JSON file, as `docs/formats.md` lists them. Partitions are sets."""


@public_call
def load(
    path: str | os.PathLike[str], graph: object = None, *, column: str | None = None, **shared: Any
) -> Result | Saved:
    """Open what `write` or `-o` saved.

    Only JSON keeps the problem, the status and the bound. For other files, the options say how to
    score the partition. Options that differ from the saved ones score it afresh, with no bound.

    Args:
        path: Any file of a partition, or the JSON file of any call.
        graph: With its graph, a saved partition becomes a `Result` again. A GraphML or GEXF file
            is its own graph. Without one, a JSON file gives a `Saved` with the file's fields.
        column: The one with the communities, in a table that has several.
    """
    name = os.fspath(path)
    with blaming(name):
        content = unpacked(name)
        record = saved_record(content)
        if record is not None and record.get("format") == DESCRIPTION:
            return Saved(**record)
        if record is not None and (graph is None or "communities" not in record):
            return _opened(record)
        if graph is None and format_of(content._replace(name=""), None) not in ("graphml", "gexf"):
            raise InputError("it holds only a partition. Give its graph too: load(path, graph).")
    problem = _problem_for(name if graph is None else graph, name, record, shared)
    network = problem.graph
    with blaming(name):
        if record is not None and "format" in record:
            _check_graph(network, record)
        if graph is None:
            _check_flat(network)
            labels = labels_of(network, community_attributes(network.attributes))
        else:
            labels = labels_of(network, partition_in(content, network, None, column))
        if faults := problem.constraints.broken_by(labels):
            raise InputError(
                f"its partition breaks {faults[0]}. Load it without that constraint, or use audit."
            )
        numbered = by_size(renumber(labels)[0])
        result = Result(problem, numbered, problem.quality(labels), None, "heuristic", "file", 0, 0)
        return result if record is None or "format" not in record else _restored(result, record)


def with_saved_partition(
    graph: object, partition: Any, column: str | None, otherwise: Problem | None, shared: Record
) -> tuple[Problem, Partition]:
    if isinstance(partition, Saved):
        if not hasattr(partition, "communities"):
            raise InputError("that saved file holds no one partition. Pass one of those in it.")
        problem = _problem_for(graph, "the result", vars(partition), shared, otherwise)
        return problem, partition.communities
    name, encoding = os.fspath(partition), shared.get("encoding")
    with blaming(name):
        content = unpacked(name)
        record = saved_record(content, encoding)
    problem = _problem_for(graph, name, record, shared, otherwise)
    with blaming(name):
        return problem, partition_in(content, problem.graph, encoding, column)


def _problem_for(
    graph: object,
    name: str,
    record: Record | None,
    shared: Record,
    otherwise: Problem | None = None,
) -> Problem:
    """Return the problem that a record names, as far as the caller has not given another."""
    if problem_in(graph) or record is None or "format" not in record:
        return as_problem(graph, otherwise, **shared)
    goal, reading = problem_and_reading(shared)
    objective = goal.get("objective") or record.get("objective")
    network = as_graph(graph, expects_sides=objective == "bipartite", **reading)
    with blaming(name):
        if "layers" in record and not network.layers:
            raise InputError(
                f"it is for a graph with layers. Name their column, as in {spelled(layer='year')}."
            )
        return as_problem(Problem.from_record(network, record), **goal)


def _opened(record: Record) -> Saved:
    opened = dict(record)
    if "format" in record and "objective" not in record:
        opened["objective"] = "modularity"
    if "modularity" in record and "quality" not in record:
        opened["quality"] = record["modularity"]
    if record.keys() & {"upper_bound", "proven"} and "tolerance" not in record:
        is_optimal = record.get("proven", record.get("optimal", record.get("status") == "optimal"))
        opened["tolerance"] = OLD_TOLERANCE if is_optimal else None
    for key in record.keys() & _PARTITIONS:
        opened[key] = _as_sets(record[key])
    if "communities" in record:
        members = enumerate(opened["communities"])
        opened["membership"] = {node: number for number, nodes in members for node in nodes}
    try:
        for key in record.keys() & ("ambiguous_nodes", "misplaced_nodes"):
            (opened[key],) = listed_communities([record[key]])
        if "partitions" in record:
            opened["partitions"] = list(map(_as_sets, record["partitions"]))
        for key in record.keys() & ("pieces", "methods"):
            opened[key] = [_opened(dict(entry)) for entry in record[key]]
    except (TypeError, ValueError, RecursionError):
        raise InputError(_NOT_OURS) from None
    return Saved(**opened)


def _as_sets(communities: Any) -> list[set[Any]]:
    return list(map(set, listed_communities(communities)))


def _check_graph(graph: Graph, record: Record) -> None:
    """A bound holds for one graph only, so insist on every sign of the same one."""
    signs = {"edges": graph.n_edges, "directed": graph.directed, "fingerprint": fingerprint(graph)}
    if any(record.get(key, sign) != sign for key, sign in signs.items()):
        raise _another(graph)


def _check_flat(exported: Graph) -> None:
    nodes = exported.attributes().nodes
    if any({"node", "layer"} <= attributes.keys() for _, attributes in nodes):
        raise InputError("its graph has layers. Give that graph too: load(path, graph).")


def _another(graph: Graph) -> InputError:
    return InputError(f"it is for another graph. {graph.advice_on_mismatch()}")


def _restored(scored: Result, record: Record) -> Result:
    if Problem.from_record(scored.graph, record).record() != scored.problem.record():
        return scored
    try:
        bound = None if record["upper_bound"] is None else float(record["upper_bound"])
        saved = {key: record[key] for key in ("status", "method", "seed", "seconds")}
        notes, quality = tuple(record["notes"]), record.get("quality", record["modularity"])
        error = abs(float(quality or 0) - scored.quality)
        get_args(Status).index(saved["status"])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError(_NOT_OURS) from None
    if not error <= 1e-9 * max(1, abs(scored.quality)):
        raise _another(scored.graph)
    restored = replace(scored, upper_bound=bound, notes=notes, **saved)
    if restored.status == "optimal":
        restored = _with_tolerance(restored, record)
    return _with_stability(restored, record) if "stability" in record else restored


def _with_tolerance(result: Result, record: Record) -> Result:
    """An old proof is exact if qualities move in steps that are wider than its tolerance."""
    if "tolerance" in record:
        tolerance = record["tolerance"]
        if type(tolerance) not in (int, float) or not 0 <= tolerance < math.inf:
            raise InputError(_NOT_OURS)
        quality = float(record.get("quality") or result.quality)  # That one is exact.
        return replace(result, quality=quality, tolerance=float(tolerance))
    exact = ExactObjective.of(result.problem)
    is_on_grid = exact.step(as_decimal(result.resolution)) > 2 * OLD_TOLERANCE * exact.scale
    return replace(result, tolerance=0.0 if is_on_grid else OLD_TOLERANCE * float(exact.scale))


def _with_stability(result: Result, record: Record) -> Consensus:
    try:
        stability = {node: float(record["stability"][str(node)]) for node in result.graph.nodes}
        runs = int(record["runs"])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise InputError(_NOT_OURS) from None
    own = {each.name: getattr(result, each.name) for each in fields(result)}
    return Consensus(**own, stability=stability, runs=runs)
