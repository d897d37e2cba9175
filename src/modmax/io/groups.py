"""The small tables that list nodes for the constraints `together`, `apart` and `fixed`."""

import csv
import os
import re
from collections.abc import Hashable
from itertools import islice
from typing import Any

from modmax.io.node_names import NodeFinder
from modmax.io.tables.workbooks import sheet_text
from modmax.io.text import blaming, decoded
from modmax.io.unpacking import unpacked
from modmax.model.graph import Graph
from modmax.runtime.errors import InputError

_NODE_TITLE = r"(node|id|name|vertex|member|source|target|from|to|first|second)[ _]?(\d*|[ab])"
_LABEL_TITLE = "group|label|community|cluster|class|module"

Row = list[str]


def read_groups(path: str | os.PathLike[str], graph: Graph) -> list[list[Hashable]]:
    """Read a group from each row; or, under the titles `node` and `group`, a node and its group."""
    with blaming(os.fspath(path)):
        rows = _rows(path)
        first = rows[0] if rows else [""]
        if re.fullmatch(_LABEL_TITLE, first[-1].lower()) and _is_title(first, graph):
            groups: dict[str, list[Hashable]] = {}
            for node, label in _labelled(rows, graph):
                groups.setdefault(label, []).append(node)
            return list(groups.values())
        rows = rows[1:] if all(_is_title([cell], graph) for cell in first) else rows
        if rows and graph.layers:
            raise InputError("the graph has layers. Give the columns node, layer and group.")
        hint = "Give a group in each row, or the columns node and group under those titles."
        nodes = iter(_nodes([cell for row in rows for cell in row], graph, hint))
        return [list(islice(nodes, len(row))) for row in rows]


def read_labels(path: str | os.PathLike[str], graph: Graph) -> dict[Hashable, str]:
    """Read a node and its label from each row."""
    with blaming(os.fspath(path)):
        labels: dict[Hashable, str] = {}
        for node, label in _labelled(_rows(path), graph):
            if labels.setdefault(node, label) != label:
                raise InputError(f"it gives {node!r} two labels. Keep one.")
        return labels


def _name_in(row: Row, graph: Graph) -> Hashable:
    """With layers, a name is two cells: the node and its layer."""
    return tuple(row[:2]) if graph.layers else row[0]


def _finder(graph: Graph) -> NodeFinder:
    return NodeFinder(graph.nodes, are_pairs=bool(graph.layers))


def _is_title(row: Row, graph: Graph) -> bool:
    is_called_so = re.fullmatch(_NODE_TITLE, row[0].lower()) is not None
    return is_called_so and _name_in(row, graph) not in _finder(graph)


def _nodes(names: list[Any], graph: Graph, hint: str) -> list[Hashable]:
    nodes, known = _finder(graph).nodes(names), set(graph.nodes)
    if strangers := [node for node in nodes if node not in known]:
        raise InputError(f"the graph has no node {strangers[0]!r}. {hint}")
    return nodes


def _labelled(rows: list[Row], graph: Graph) -> list[tuple[Hashable, str]]:
    hint = f"Give a node{', its layer' if graph.layers else ''} and its label in each row."
    rows = rows[1:] if rows and _is_title(rows[0], graph) else rows
    for row in rows:
        if len(row) != (3 if graph.layers else 2):
            raise InputError(f"cannot use the row {', '.join(row):.60}. {hint}")
    nodes = _nodes([_name_in(row, graph) for row in rows], graph, hint)
    return [(node, row[-1]) for node, row in zip(nodes, rows, strict=True)]


def _rows(path: str | os.PathLike[str]) -> list[Row]:
    """Rows may differ in length, so this is no job for the reader of tables."""
    content = unpacked(os.fspath(path))
    text = sheet_text(content, None) if content.is_workbook else decoded(content.data, None)
    separator = next((each for each in "\t,;|" if each in text), " ")
    try:
        rows = list(csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"it is not a table of text ({error}). Save it as CSV.") from None
    cells = ([cell.strip() for cell in row if cell.strip()] for row in rows)
    return [row for row in cells if row]
