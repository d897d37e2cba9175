"""The input's attributes, made fit to export: plain values, and one type for each name."""

import re
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from modmax.model.graph import Graph
from modmax.model.names import is_missing

Column = dict[int, Any]  # By the position of the node or edge.

NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# modmax writes the first three, and Gephi or networkx gives the others a meaning of its own.
_TAKEN = re.compile(
    "community|label|weights?|id|type|key|networkx_key|start|end|viz", re.IGNORECASE
)


def original_columns(graph: Graph) -> tuple[dict[str, Column], dict[str, Column]]:
    """Return the attributes of `graph.nodes` and of `graph.edges()`."""
    given = graph.attributes()
    position: dict[Hashable, int] = {node: index for index, node in enumerate(graph.nodes)}
    sources, targets, _ = (column.tolist() for column in graph.edges())
    edge_at = {ends: index for index, ends in enumerate(zip(sources, targets, strict=True))}

    def edge(source: Hashable, target: Hashable) -> int | None:
        ends = position.get(source), position.get(target)
        return edge_at.get(ends, edge_at.get(ends[::-1]))

    of_nodes = _columns((position.get(node), fields) for node, fields in given.nodes if fields)
    of_edges = _columns((edge(u, v), fields) for u, v, fields in given.edges if fields)
    # Those that became the names and the weights are written anyway.
    labels = of_nodes.get("original label", {})
    if all(str(label) == str(graph.nodes[node]) for node, label in labels.items()):
        of_nodes.pop("original label", None)
    if graph.reading.weight_name == "attribute 'weight'":
        of_edges.pop("original weight", None)
    return of_nodes, of_edges


def _columns(rows: Iterable[tuple[int | None, Mapping[Any, Any]]]) -> dict[str, Column]:
    listed: dict[Any, dict[int, list[Any]]] = {}
    for row, fields in rows:
        for key, value in fields.items():
            if row is not None and not is_missing(value):
                listed.setdefault(key, {}).setdefault(row, []).append(_plain(value))
    return {
        f"original {key}" if _TAKEN.fullmatch(str(key)) else _plain(str(key)): _uniform(
            {row: _merged(values) for row, values in column.items()}
        )
        for key, column in listed.items()
    }


def _plain(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | Integral):
        return int(value) if abs(int(value)) < 2**63 else str(value)
    if isinstance(value, float | Real):
        return float(value)
    return NOT_IN_XML.sub("\ufffd", str(value))


def _merged(values: list[Any]) -> Any:
    """Where repeated edges disagree, list their values."""
    distinct = dict.fromkeys(values)
    return values[0] if len(distinct) == 1 else " | ".join(map(str, distinct))


def _uniform(column: Column) -> Column:
    types = set(map(type, column.values()))
    kind = float if types == {int, float} else str
    return column if len(types) == 1 else {row: kind(value) for row, value in column.items()}
