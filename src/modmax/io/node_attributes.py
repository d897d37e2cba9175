"""A graph's own node attributes, and those of a node table, as columns over the graph's nodes."""

import math
import os
from collections.abc import Hashable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from modmax.io.node_names import NodeFinder
from modmax.io.numbers import MISSING, typed
from modmax.io.tables.readers import node_table_in
from modmax.io.text import blaming
from modmax.io.unpacking import unpacked
from modmax.io.vocabulary import is_called
from modmax.model.graph import Graph
from modmax.model.names import is_missing
from modmax.model.wording import counted
from modmax.runtime.errors import InputError
from modmax.runtime.garbage import collection_paused

Columns = dict[str, list[Any]]

_ID = "(node|vertex)?(id|name|label)?"


class Joined(NamedTuple):
    columns: list[pl.Series]  # Each has a value, or null, for each of the graph's nodes.
    unmatched_rows: int = 0  # Those of the table that name no node.
    unmatched_nodes: int = 0  # Those that have no row.
    notes: tuple[str, ...] = ()


def attributes_of(graph: Graph, given: Any, id_column: str | None, encoding: str | None) -> Joined:
    """Return the graph's attributes and a table's, or the graph's that a list names."""
    if isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        named = {name: graph.node_values(name) for name in given}
        return Joined(_as_series({n: list(map(by.get, graph.nodes)) for n, by in named.items()}))
    fields = dict(graph.attributes().nodes)
    own = _by_attribute([fields.get(node, {}) for node in graph.nodes])
    if given is None:
        return Joined(_as_series(own))
    nodes: tuple[Any, ...] = graph.nodes  # With layers, a row names all of a node's copies.
    finder = NodeFinder([node[0] for node in nodes] if graph.layers else nodes, are_typed=True)
    if not isinstance(given, str | os.PathLike):
        table, known = _object_columns(given)
        return _joined(graph, own, table, finder, id_column or known)
    if given in own and not Path(given).exists():
        return attributes_of(graph, [given], None, None)
    with blaming(name := os.fspath(given)), collection_paused():
        table = _file_columns(name, finder, encoding)
        return _joined(graph, own, table, finder, id_column, is_text=True)


def _joined(
    graph: Graph,
    own: Columns,
    table: Columns,
    finder: NodeFinder,
    id_column: str | None,
    is_text: bool = False,
) -> Joined:
    title = _id_column(finder, table, id_column)
    ids = table.pop(title)
    rows: dict[int, list[int]] = {}  # Those that name each node.
    for row, nodes in enumerate(finder.positions(ids)):
        for node in nodes:
            rows.setdefault(node, []).append(row)
    if graph.layers and "layer" in table:
        layers, copies = list(map(str, table.pop("layer"))), list[Any](graph.nodes)
        rows = {n: [r for r in its if layers[r] == str(copies[n][1])] for n, its in rows.items()}
    if not any(rows.values()):
        raise InputError(
            f"no row of the node table names a node. The graph's are like {graph.nodes[0]!r}, and "
            f"the table's like {next(iter(ids), None)!r}. Give the same ids in both."
        )
    for first, *others in filter(None, rows.values()):
        if any(str(column[first]) != str(column[r]) for column in table.values() for r in others):
            raise InputError(f"the node table has different rows for {ids[first]!r}. Keep one.")
    chosen = [min(rows.get(node, ()), default=None) for node in range(graph.n_nodes)]
    table = {name: _typed(cells) if is_text else cells for name, cells in table.items() if name}
    added = {
        name: [None if r is None else cells[r] for r in chosen] for name, cells in table.items()
    }
    used = {row for its in rows.values() for row in its}
    strangers = [name for row, name in enumerate(ids) if row not in used]
    lacking = [node for node, row in zip(graph.nodes, chosen, strict=True) if row is None]
    guessed = id_column is None and not is_called(title, _ID)
    notes = [f"took {title!r} for the node table's column of nodes"] * guessed
    notes += (
        f"{what}: {counted(len(names), noun)}, such as {names[0]!r}"
        for what, noun, names in (
            ("in the node table but not in the graph", "row", strangers),
            ("in the graph but not in the node table", "node", lacking),
        )
        if names
    )
    return Joined(_as_series(own | added), len(strangers), len(lacking), tuple(notes))


def _id_column(finder: NodeFinder, table: Columns, given: str | None) -> str:
    """Of the columns that name many nodes, take one that is called so, or else the first."""
    if given is not None and given not in table:
        raise InputError(f"the node table has no column {given!r}. It has: {list(table)[:20]}")
    if given is not None:
        return given
    if len(table) < 2:
        raise InputError("a node table needs a column of nodes, and one for each attribute")
    named = [title for title in table if title and is_called(title, _ID)]
    found = {}
    for title, cells in table.items():
        distinct = set(map(str, cells))
        may_be_ids = title in named or 2 * len(distinct) > len(cells)
        found[title] = finder.count(distinct) if may_be_ids else -1
    fitting = [title for title in table if 2 * found[title] >= max(found.values())] or list(table)
    return max((t for t in named if t in fitting), key=found.__getitem__, default=fitting[0])


def _file_columns(name: str, finder: NodeFinder, encoding: str | None) -> Columns:
    columns = [column.to_list() for column in node_table_in(unpacked(name), encoding).cells]
    # A first row that names a node, which no later row does, is no header.
    first, *others = max(columns, key=lambda column: finder.count(set(column)))
    is_a_node = first in finder and first not in others
    if is_a_node or not any(isinstance(typed(column[0] or ""), str) for column in columns):
        return {f"column {number}": column for number, column in enumerate(columns, 1)}
    titles = [column[0] or f"column {number}" for number, column in enumerate(columns, 1)]
    if repeated := [title for title in titles if titles.count(title) > 1]:
        raise InputError(f"two columns are called {repeated[0]!r}. Rename one.")
    return {title: column[1:] for title, column in zip(titles, columns, strict=True)}


def _object_columns(given: Any) -> tuple[Columns, str | None]:
    """Return the columns, and the title of the one with the nodes if that is known."""
    if hasattr(given, "to_frame") and hasattr(given, "iloc"):
        given = given.to_frame(given.name or "attribute")
    if hasattr(given, "columns"):
        columns = {str(title): given[title].to_list() for title in given.columns}
        if not hasattr(given, "iloc"):
            return columns, None
        # An index of whole numbers with no name may only count the rows, so it is the last choice.
        index = {str(given.index.name or ""): given.index.to_list()}
        may_count_rows = "" in index and given.index.dtype.kind == "i" and len(columns) > 1
        return columns | index if may_count_rows else index | columns, None
    if isinstance(given, Mapping) and all(hasattr(each, "items") for each in given.values()):
        fields: dict[Hashable, dict[Any, Any]] = {}
        for name, values in given.items():
            for node, value in values.items():
                fields.setdefault(node, {})[name] = value
        return _by_attribute(list(fields.values())) | {"": list(fields)}, ""
    raise InputError(
        f"cannot use {type(given).__name__} as attributes. Give a file or a data frame with a row "
        "for each node, {name: {node: value, ...}, ...}, or a list of the graph's own."
    )


def _by_attribute(fields: list[Mapping[Any, Any]]) -> Columns:
    names = dict.fromkeys(name for own in fields for name in own)
    return {str(name): [own.get(name) for own in fields] for name in names}


def _typed(cells: list[str | None]) -> list[Any]:
    """Read a column as numbers if all of it is. Among names, NA may be North America."""
    numbers = [None if cell is None or cell in MISSING else typed(cell) for cell in cells]
    return cells if any(isinstance(number, str) for number in numbers) else numbers


def _as_series(columns: Columns) -> list[pl.Series]:
    """Give each column one type. Those that are empty, or hold lists and the like, are left out."""
    series = []
    for name, cells in columns.items():
        values = [None if is_missing(cell) else cell for cell in cells]
        kinds = set(map(type, values)) - {type(None)}
        if not kinds or any(
            issubclass(k, list | tuple | set | Mapping | np.ndarray) for k in kinds
        ):
            continue
        kind: type = str
        if all(issubclass(each, bool | np.bool_) for each in kinds):
            kind = bool
        elif all(issubclass(each, Integral) for each in kinds):
            kind = int if all(abs(value or 0) < 2**63 for value in values) else str
        elif all(issubclass(each, Real) for each in kinds):
            kind = float
            values = [None if value is None or math.isinf(value) else value for value in values]
        series.append(pl.Series(name, [None if v is None else kind(v) for v in values]))
    return series
