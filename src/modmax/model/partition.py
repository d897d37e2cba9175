"""Reading a caller's partition as one label per node."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from modmax.model.graph import Graph
from modmax.model.names import is_missing
from modmax.model.result import Result
from modmax.model.wording import counted
from modmax.runtime.arrays import Indices
from modmax.runtime.errors import InputError

Partition = Result | Mapping[Any, Hashable] | Iterable[Any]
Pairs = list[tuple[Any, Any]]

_FORMS = (
    "a partition is a list of node collections, a node-to-label mapping, a label for each node, "
    "or a result"
)


def labels_of(graph: Graph, partition: Partition) -> Indices:
    """Return each node's community number. Every node must be in exactly one community."""
    membership = membership_of(partition, graph)
    known = set(graph.nodes)
    if known.isdisjoint(membership):  # A file's nodes are text, and a table's may be numbers.
        node_of = {str(node): node for node in graph.nodes}
        membership = {node_of.get(str(node), node): n for node, n in membership.items()}
    _refuse([node for node in membership if node not in known], "that the graph lacks", graph)
    _refuse([node for node in graph.nodes if node not in membership], "missing", graph)
    return np.array([membership[node] for node in graph.nodes], np.uint32)


def membership_of(partition: Partition, graph: Graph | None = None) -> dict[Hashable, int]:
    """Return each node's community, numbered from 0. Bare labels need the graph."""
    numbers: dict[Hashable, int] = {}
    labels = given_labels(partition, graph).items()
    return {node: numbers.setdefault(label, len(numbers)) for node, label in labels}


def given_labels(partition: Partition, graph: Graph | None) -> dict[Hashable, Hashable]:
    """Return each node's label as the caller has it."""
    try:
        pairs = _pairs(partition, graph)
        membership = dict(pairs)
        distinct = set(membership.values())
    except TypeError as error:
        raise InputError(f"{_FORMS}: {error}") from None
    if any(map(is_missing, distinct)):
        lacking = [node for node, label in pairs if is_missing(label)]
        raise InputError(f"the partition has no community for {_some(lacking)}. Give each one.")
    if len(membership) < len(pairs):
        counts = Counter(node for node, _ in pairs)
        repeated = [node for node, count in counts.items() if count > 1]
        raise InputError(
            f"the partition repeats {_some(repeated)}. List each node once. For pairs of a node "
            "and its label, pass dict(pairs)."
        )
    return membership


def _pairs(partition: Any, graph: Graph | None) -> Pairs:
    """List each node with its label."""
    if hasattr(partition, "columns"):
        return _frame_pairs(partition, graph)
    vertices = getattr(getattr(partition, "graph", None), "vs", None)  # igraph's VertexClustering.
    partition = getattr(partition, "membership", partition)
    names = vertices["name"] if vertices and "name" in vertices.attributes() else []
    if graph is not None and names and set(names) == set(graph.nodes):
        return list(zip(names, partition, strict=True))
    if isinstance(partition, Mapping):
        if not any(isinstance(members, list | set) for members in partition.values()):
            return list(partition.items())
        partition = partition.values()
    if isinstance(partition, np.ndarray) and partition.shape[1:] == (1,):
        partition = partition[:, 0]
    if isinstance(partition, str):
        raise TypeError(f"{partition!r} is not a collection of nodes")
    listed = partition.tolist() if hasattr(partition, "tolist") else list(partition)
    has_index = hasattr(partition, "iloc") and not _only_counts_rows(partition.index, graph)
    if has_index and not any(isinstance(members, list | set) for members in listed):
        return list(zip(partition.index.tolist(), listed, strict=True))
    if any(isinstance(item, str) or not isinstance(item, Iterable) for item in listed):
        return _in_input_order(listed, graph)
    return [(node, label) for label, community in enumerate(listed) for node in community]


def _only_counts_rows(index: Any, graph: Graph | None) -> bool:
    """Say whether a pandas index is the default one, and not the graph's nodes as well."""
    is_default = index.name is None and index.tolist() == list(range(len(index)))
    return is_default and graph is not None and set(map(str, index)) != set(map(str, graph.nodes))


def _in_input_order(labels: Sequence[Any], graph: Graph | None) -> Pairs:
    if graph is None or len(labels) != graph.n_nodes:
        raise TypeError(f"{counted(len(labels), 'label')} cannot be one for each node")
    nodes = (graph.nodes[position] for position in graph.input_order().tolist())
    return list(zip(nodes, labels, strict=True))


def _frame_pairs(frame: Any, graph: Graph | None) -> Pairs:
    """A pandas or polars frame has a column of nodes and one of labels, in either order."""
    columns = {str(title).lower(): frame[title].to_list() for title in frame.columns}
    if len(columns) == 1 and hasattr(frame, "iloc"):
        return _pairs(frame.iloc[:, 0], graph)
    if {"node", "community"} <= columns.keys():
        nodes = columns["node"]
        if graph is not None and graph.layers and "layer" in columns:
            nodes = list(zip(nodes, columns["layer"], strict=True))
        return list(zip(nodes, columns["community"], strict=True))
    if len(columns) != 2:
        raise TypeError("a frame needs just two columns, or two called node and community")
    nodes, labels = sorted(columns.values(), key=lambda column: -len(set(column)))
    return list(zip(nodes, labels, strict=True))


def _refuse(nodes: list[Hashable], fault: str, graph: Graph) -> None:
    if nodes:
        raise InputError(
            f"the partition has {counted(len(nodes), 'node')} {fault}: {_some(nodes)}. "
            f"It must hold exactly the graph's nodes, which are named like {graph.nodes[0]!r}."
        )


def _some(nodes: list[Hashable]) -> str:
    return ", ".join(map(repr, nodes[:5])) + (", ..." if len(nodes) > 5 else "")
