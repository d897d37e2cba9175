"""A partition as tables: the roles of its nodes, its communities, and the attributes behind it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from modmax.analysis.description.attributes import Attribute, Mark
from modmax.analysis.description.roles import Ties, roles, within_z
from modmax.api.calls import public_call
from modmax.api.partitioned import with_partition
from modmax.io.node_attributes import attributes_of
from modmax.io.unpacking import origins_of
from modmax.model.graph import Graph
from modmax.model.labels import renumber
from modmax.model.names import of_one_type
from modmax.model.partition import Partition, labels_of
from modmax.model.problem import Problem
from modmax.model.result import SHOWN, Consensus, Progress, Result, by_size
from modmax.model.wording import counted, html_table, node_text
from modmax.runtime.arrays import Integers, sum_by
from modmax.runtime.errors import InputError
from modmax.runtime.forks import polars_is_stuck

LEADERS = 5
MARKS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    """Four polars frames. `docs/meaning.md` describes their columns."""

    nodes: pl.DataFrame  # In the order of `graph.nodes`.
    communities: pl.DataFrame
    attributes: pl.DataFrame  # The closest to the partition first.
    marks: pl.DataFrame  # The attribute values that are over-represented in a community.
    unmatched_rows: int  # Those of the node table that name no node.
    unmatched_nodes: int  # Those that it has no row for.
    notes: tuple[str, ...]
    problem: Problem
    origins: tuple[os.stat_result, ...] = ()  # The files of the partition and the node table.

    def tables(self) -> dict[str, pl.DataFrame]:
        return {n: getattr(self, n) for n in ("nodes", "communities", "attributes", "marks")}

    def _counts(self) -> str:
        communities = counted(self.communities.height, "community", "communities")
        attributes = counted(self.attributes.height, "attribute")
        return f"{counted(self.nodes.height, 'node')}, {communities}, {attributes}"

    def __repr__(self) -> str:
        return f"<Description: {self._counts()}>"

    def _repr_html_(self) -> str:
        shown = self.communities.head(SHOWN).with_columns(pl.col(pl.Float64).round_sig_figs(6))
        return html_table(f"{self._counts()}.", shown.columns, shown.rows())


@public_call
def describe(
    result: object,
    attributes: Any = None,
    *,
    partition: Partition | str | os.PathLike[str] | None = None,
    column: str | None = None,
    id_column: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    progress: bool | Callable[[Progress], None] | None = None,
    **shared: Any,
) -> Description:
    """Say what each node does in its community, and what each community is.

    Args:
        result: A result. Or a graph in any form, which is solved unless `partition` is given.
        attributes: A node table, to add to the graph's own attributes: a path, a data frame, or
            `{name: {node: value}}`. Or a list of the names of the graph's own to keep.
        partition: In any form that `audit` takes, like `column`.
        id_column: The node table's column of nodes. By default it is the one that names the most.
        seed: For solving a graph, like `threads`, `time_limit` and `progress`.

    >>> import modmax
    >>> tables = describe(modmax.solve("example:karate"))
    >>> tables.nodes.filter(role="connector hub")["node"].to_list()
    [33]
    """
    if polars_is_stuck():
        raise InputError("describe cannot run in a forked process. Call it from the main one.")
    given = result if partition is None and isinstance(result, Result) else partition
    problem, communities = with_partition(result, given, column, **shared)
    graph = problem.graph
    joined = attributes_of(graph, attributes, id_column, shared.get("encoding"))
    notes = joined.notes
    if communities is None:
        from modmax.api.solve import solve

        settings: Any = {"threads": threads, "time_limit": time_limit, "progress": progress}
        communities = solve(problem, seed=seed, **settings)
        notes += () if communities.status == "optimal" else (communities.verdict.rstrip("."),)
    if isinstance(communities, Result) and communities.graph.nodes == graph.nodes:
        labels = communities.labels
    else:
        labels = by_size(renumber(labels_of(graph, communities))[0])
    positive = Ties.of(graph, labels, 1)
    negative = Ties.of(graph, labels, -1) if graph.signed else None
    examined = [Attribute.of(values, labels) for values in joined.columns]
    marks = _marks_table(examined)
    nodes = _nodes_table(problem, labels, positive, negative)
    if isinstance(communities, Consensus):
        nodes = nodes.with_columns(stability=pl.Series(map(communities.stability.get, graph.nodes)))
    return Description(
        nodes=_with_attributes(nodes, joined.columns),
        communities=_communities_table(graph, labels, positive, negative, marks),
        attributes=_attributes_table(examined),
        marks=marks,
        unmatched_rows=joined.unmatched_rows,
        unmatched_nodes=joined.unmatched_nodes,
        notes=notes,
        problem=problem,
        origins=origins_of(attributes) + origins_of(partition),
    )


def _nodes_table(
    problem: Problem, labels: Integers, positive: Ties, negative: Ties | None
) -> pl.DataFrame:
    graph = problem.graph
    names = zip(*graph.nodes, strict=True) if graph.layers else [graph.nodes]
    columns: dict[str, Any] = dict(zip(("node", "layer"), map(of_one_type, names), strict=False))
    if (sides := problem.sides) is not None:
        columns["side"] = np.where(sides, "column", "row")
    columns |= {"community": labels, "strength": positive.strength}
    z_scores = within_z(graph, labels, positive.inside)
    columns |= {"participation": positive.participation, "within_z": z_scores}
    columns["role"] = roles(positive.participation, z_scores)
    if negative is not None:
        columns["negative_strength"] = negative.strength
        columns["negative_participation"] = negative.participation
    return pl.DataFrame(columns)


def _with_attributes(nodes: pl.DataFrame, columns: list[pl.Series]) -> pl.DataFrame:
    for column in columns:
        name = column.name
        while name in nodes.columns:
            name = f"original {name}"
        nodes = nodes.with_columns(column.alias(name))
    return nodes


def _communities_table(
    graph: Graph, labels: Integers, positive: Ties, negative: Ties | None, marks: pl.DataFrame
) -> pl.DataFrame:
    sizes = np.bincount(labels)
    columns: dict[str, Any] = {"community": np.arange(len(sizes)), "size": sizes}
    for name, ties in (("weight", positive), ("negative", negative)):
        if ties is not None:
            columns[f"{name}_inside"] = sum_by(labels, ties.inside) / 2
            columns[f"{name}_outside"] = sum_by(labels, ties.outside)
    members = np.split(np.lexsort((-positive.inside, labels)), sizes.cumsum()[:-1])
    columns["leaders"] = [
        "; ".join(node_text(graph.nodes[node]) for node in own[:LEADERS]) for own in members
    ]
    marking: list[list[str]] = [[] for _ in sizes]
    for mark in map(Mark._make, marks.rows()):
        marking[mark.community].append(f"{mark.attribute} = {mark.value} ({mark.share:.0%})")
    return pl.DataFrame(columns | {"marks": ["; ".join(own[:MARKS]) for own in marking]})


def _attributes_table(examined: list[Attribute]) -> pl.DataFrame:
    rows = [(a.name, a.ami(), len(a.codes), len(a.values), a.kind) for a in examined]
    schema = {"attribute": str, "ami": float, "nodes": int, "values": int, "kind": str}
    return pl.DataFrame(sorted(rows, key=lambda row: -row[1]), schema, orient="row")


def _marks_table(examined: list[Attribute]) -> pl.DataFrame:
    marks = [mark for attribute in examined for mark in attribute.marks()]
    marks.sort(key=lambda mark: (mark.community, mark.p_value, -mark.members))
    return pl.DataFrame(list(map(tuple, marks)), dict(Mark.__annotations__), orient="row")
