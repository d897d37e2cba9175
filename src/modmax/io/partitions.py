"""Reading a partition from a table, a Pajek .clu file, an exported graph or a result's JSON."""

import json
import os
import re
from collections.abc import Callable, Hashable
from typing import Any

import polars as pl

from modmax.io.files import format_of, list_content
from modmax.io.node_names import NodeFinder
from modmax.io.numbers import MISSING, is_number
from modmax.io.options import ReadingOptions, question
from modmax.io.tables.cells import Table
from modmax.io.tables.columns import Column
from modmax.io.tables.readers import node_table_in
from modmax.io.tables.roles import chosen
from modmax.io.text import blaming, decoded
from modmax.io.unpacking import Content, unpacked
from modmax.io.writing.results import FORMAT_VERSION, names_in_json, unguarded
from modmax.model.graph import Attributes, Graph
from modmax.runtime.errors import InputError
from modmax.runtime.forks import with_polars
from modmax.runtime.garbage import collection_paused

_COMMUNITY = "(community|cluster|module|partition|membership)(id|label)?|modularityclass"

DESCRIPTION = "modmax-description"  # Its "communities" is a table, and no partition.

Rows = list[tuple[Any, Any]]


def read_partition(
    path: str | os.PathLike[str],
    graph: Graph,
    encoding: str | None = None,
    column: str | None = None,
) -> list[list[Hashable]]:
    """Return the communities. A name in the file stands for the node that is written that way."""
    with blaming(os.fspath(path)):
        return partition_in(unpacked(os.fspath(path)), graph, encoding, column)


def partition_in(
    content: Content, graph: Graph, encoding: str | None = None, column: str | None = None
) -> list[list[Hashable]]:
    """Like `read_partition`, for a file that has been read."""
    record = saved_record(content, encoding)
    rows = (
        with_polars(_rows, content, graph, encoding, column)
        if record is None
        else _saved_rows(record, graph)
    )
    communities: dict[Hashable, list[Hashable]] = {}
    for node, label in rows:
        communities.setdefault(label, []).append(node)
    return list(communities.values())


def saved_record(content: Content, encoding: str | None = None) -> dict[str, Any] | None:
    """Return the object in a JSON file, or None for any other file."""
    if not re.match(rb"[\s\0\xef\xbb\xbf\xfe\xff]*\{", content.data):  # After any byte-order mark.
        return None
    text = decoded(content.data, encoding)
    try:
        record = dict(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON ({error})") from None
    if record.get("format_version", 1) not in range(1, FORMAT_VERSION + 1):
        raise InputError("a newer modmax wrote it. Upgrade to read it.")
    return record


def listed_communities(communities: Any) -> list[list[Hashable]]:
    """Check a saved partition. A node that is listed with its layer becomes a pair."""
    if not isinstance(communities, list) or not all(
        isinstance(names, list) and all(map(_is_saved_name, names)) for names in communities
    ):
        raise InputError('it needs "communities", a list of lists of nodes, as in a saved result')
    return [[tuple(n) if isinstance(n, list) else n for n in names] for names in communities]


def _is_saved_name(name: object) -> bool:
    parts = name if isinstance(name, list) and len(name) == 2 else [name]
    return all(isinstance(part, str | int | float) for part in parts)


def _saved_rows(record: dict[str, Any], graph: Graph) -> Rows:
    if record.get("format") == DESCRIPTION:
        raise InputError("it holds the tables of describe. Give those as .csv or .xlsx.")
    (saved,) = listed_communities([names_in_json(graph, graph.nodes)])
    communities = enumerate(listed_communities(record.get("communities")))
    rows = [(name, label) for label, names in communities for name in names]
    return _with_nodes(rows, NodeFinder(saved, are_typed=True, are_pairs=True), graph)


@collection_paused()
def _rows(content: Content, graph: Graph, encoding: str | None, column: str | None) -> Rows:
    kind, finder = format_of(content._replace(name=""), None), NodeFinder(graph.nodes)
    if kind == "pajek" or content.name.lower().endswith(".clu"):
        return _clu_rows(decoded(content.data, encoding), graph)
    if kind in ("graphml", "gexf", "gml"):
        listing = list_content(content, ReadingOptions(weight=None, encoding=encoding))
        return _with_nodes(list(community_attributes(listing.attributes).items()), finder, graph)
    table = node_table_in(content, encoding)
    if kind != "xlsx":  # As we write CSV, "'=x" is the name "=x", even if "'=x" is a node too.
        table = table._replace(cells=pl.DataFrame(list(map(_unguarded, table.cells))))
    table = table._replace(cells=_with_layers_joined(table.cells, graph))
    return _with_nodes(_table_rows(table, finder, graph.n_nodes, column), finder, graph)


def _unguarded(cells: pl.Series) -> pl.Series:
    guarded = cells.filter(cells.str.starts_with("'")).unique().to_list()
    return cells.replace(guarded, list(map(unguarded, guarded))) if guarded else cells


def _with_nodes(rows: Rows, finder: NodeFinder, graph: Graph) -> Rows:
    nodes = finder.nodes([name for name, _ in rows], graph.nodes)
    return [(node, label) for node, (_, label) in zip(nodes, rows, strict=True)]


def _clu_rows(text: str, graph: Graph) -> Rows:
    labels = [line.strip() for line in text.split("\n") if line.strip()[:1] not in ("", "*", "%")]
    if len(labels) != graph.n_nodes or not all(map(is_number, labels)):
        raise InputError(f"it needs {graph.n_nodes:,} numbers, one for each vertex in turn")
    return [(graph.nodes[n], label) for n, label in zip(graph.input_order(), labels, strict=True)]


def community_attributes(attributes: Callable[[], Attributes] | None) -> dict[Any, Any]:
    """Return each node's community in an exported graph."""
    nodes = attributes().nodes if attributes else ()
    membership = {node: fields.get("community") for node, fields in nodes}
    for node, label in membership.items():
        if label is None:
            raise InputError(f"the node {node!r} has no attribute 'community'. Add it.")
    return membership


def _table_rows(table: Table, finder: NodeFinder, n_nodes: int, wanted: str | None) -> Rows:
    """Find the column of nodes and that of communities, and drop any header."""
    cells = table.cells
    if cells.width < 2:
        raise InputError("it has one column. Give two: the node and its community.")
    columns = [Column(n, cells[0, n - 1] or "", each) for n, each in enumerate(cells, 1)]
    if cells.width > 2 and cells[0, 0] is None:  # The row numbers of pandas and R.
        columns = columns[1:]
    named = [column for column in columns if column.name == "node"]
    nodes = (
        named[0]
        if len(named) == 1
        else max(named or columns, key=lambda c: finder.count(c.cells.unique()))
    )
    others = [column for column in columns if column is not nodes]
    labels = chosen(others, wanted, "community") or _labels_among(others)
    whole = labels.cells.str.replace(r"^(-?\d+)[.,]0$", "$1")
    rows = list(enumerate(zip(nodes.cells, whole, strict=True)))
    name, label = rows[0][1]
    is_word_above_numbers = not (is_number(label) or label in MISSING) and is_number(rows[-1][1][1])
    if not is_number(name) and (
        is_word_above_numbers or (len(rows) > n_nodes and name not in finder)
    ):
        rows = rows[1:]
    # Among names, NA may be North America.
    are_numbers = all(is_number(label) or label in MISSING for label in {row[1] for _, row in rows})
    for row, (name, label) in rows:
        if (
            label is None
            or (are_numbers and label in MISSING)
            or (name is None and "" not in finder)
        ):
            raise InputError(f"line {table.lines[row]} needs both a node and its community")
    return [(name or "", label) for _, (name, label) in rows]


def _with_layers_joined(cells: pl.DataFrame, graph: Graph) -> pl.DataFrame:
    """Write each node and the layer beside it as the graph's copy of that node is written."""
    if cells.width < 3 or cells.row(0)[:2] != ("node", "layer"):
        return cells
    pairs = cells[1:, :2].fill_null("").rows()
    copies = NodeFinder(graph.nodes, are_pairs=True).nodes(pairs)
    names = pl.Series("0", ["node", *map(str, copies)])
    return cells[:, 2:].insert_column(0, names)


def _labels_among(columns: list[Column]) -> Column:
    named = [column for column in columns if column.is_called(_COMMUNITY)]
    varied = [c for c in columns if 1 < c.cells.slice(1).n_unique() < len(c.cells) - 1]
    for candidates in (columns, named, varied):
        if len(candidates) == 1:
            return candidates[0]
    has_header = not any(is_number(column.name) for column in columns)
    choices = ({"column": c.title if has_header else c.number} for c in columns[:20])
    raise question("several columns may hold the communities.", *choices)
