"""A graph with its communities and its original attributes, as GraphML or GEXF."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import networkx
import numpy as np

from modmax.core.arrays import Integers
from modmax.core.errors import InputError
from modmax.core.graph import Attributes, Graph
from modmax.io.objects import is_missing

Fields = dict[str, Any]

# modmax writes the first three, and Gephi or networkx gives the others a meaning of its own.
_TAKEN = re.compile(
    "community|label|weights?|id|type|key|networkx_key|start|end|pid|parents|slices|spells|viz",
    re.IGNORECASE,
)
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_graph(graph: Graph, labels: Integers, path: Path) -> None:
    names = [str(node) for node in graph.nodes]
    for name, count in Counter(names).items():
        if count > 1 or _NOT_IN_XML.search(name):
            fault = "stands for two nodes" if count > 1 else "has a character that XML cannot hold"
            raise InputError(f"the name {name!r} {fault}. Rename it, or save as .json.")
    edges = list(zip(*(column.tolist() for column in graph.edges()), strict=True))
    node_fields, edge_fields = _original_fields(graph, names, [edge[:2] for edge in edges])
    exported: Any = networkx.DiGraph() if graph.directed else networkx.Graph()
    exported.add_nodes_from(
        (names[node], {"label": names[node], "community": int(labels[node]), **node_fields[node]})
        for node in graph.input_order().tolist()
    )
    exported.add_edges_from(
        (names[source], names[target], {"weight": weight, **fields})
        for (source, target, weight), fields in zip(edges, edge_fields, strict=True)
    )
    (networkx.write_gexf if path.suffix == ".gexf" else networkx.write_graphml_xml)(exported, path)


def _original_fields(
    graph: Graph, names: list[str], edges: list[tuple[int, ...]]
) -> tuple[list[Fields], list[Fields]]:
    """Return the input's attributes for each node and each edge."""
    given = graph._attributes() if graph._attributes else Attributes((), ())
    position: dict[Hashable, int] = {node: index for index, node in enumerate(graph.nodes)}
    of_node: list[list[Mapping[Any, Any]]] = [[] for _ in names]
    for node, fields in given.nodes:
        if node in position:
            is_named_by_label = str(fields.get("label")) == names[position[node]]
            of_node[position[node]].append(
                {**fields, "label": None} if is_named_by_label else fields
            )
    of_edge: dict[tuple[int, ...], list[Mapping[Any, Any]]] = {ends: [] for ends in edges}
    for source, target, fields in given.edges:
        ends = position.get(source, -1), position.get(target, -1)
        if graph.reading.weight_name == "attribute 'weight'":
            fields = {**fields, "weight": None}
        of_edge.get(ends, of_edge.get(ends[::-1], [])).append(fields)
    return _uniform(list(map(_merged, of_node))), _uniform(list(map(_merged, of_edge.values())))


def _merged(repeats: list[Mapping[Any, Any]]) -> Fields:
    """Make plain values. Where repeated edges disagree, list their values."""
    values: dict[str, dict[Any, None]] = {}
    for fields in repeats:
        for key, value in fields.items():
            if not is_missing(value):
                name = f"original {key}" if _TAKEN.fullmatch(str(key)) else _plain(str(key))
                values.setdefault(name, {})[_plain(value)] = None
    return {
        name: " | ".join(map(str, distinct)) if len(distinct) > 1 else next(iter(distinct))
        for name, distinct in values.items()
    }


def _plain(value: Any) -> Any:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, Integral):
        return float(value)
    return _NOT_IN_XML.sub("\ufffd", str(value))


def _uniform(rows: list[Fields]) -> list[Fields]:
    """Give each attribute one type, as both formats demand."""
    found: dict[str, set[type]] = {}
    for row in rows:
        for name, value in row.items():
            found.setdefault(name, set()).add(type(value))
    kind = {
        name: float if types == {int, float} else str if len(types) > 1 else types.pop()
        for name, types in found.items()
    }
    return [{name: kind[name](value) for name, value in row.items()} for row in rows]
