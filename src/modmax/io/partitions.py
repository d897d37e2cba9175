"""Reading a partition from a two-column table, or from a result's JSON file."""

import json
import os
from collections import Counter
from collections.abc import Hashable
from typing import Any

from modmax.core.errors import InputError
from modmax.core.graph import Graph
from modmax.io.numbers import is_number
from modmax.io.results import FORMAT_VERSION, name_in_json, unguarded
from modmax.io.table import parse_table
from modmax.io.text import blaming, normalised, read_text

Rows = list[tuple[Any, Any]]


def read_partition(
    path: str | os.PathLike[str], graph: Graph, encoding: str | None = None
) -> list[list[Hashable]]:
    """Return the communities. A name in the file stands for the node that is written that way."""
    node_of = {normalised(str(node)): node for node in graph.nodes}
    with blaming(os.fspath(path)):
        text = read_text(os.fspath(path), encoding)
        if text.lstrip().startswith("{"):
            rows = _json_rows(text)
            exact = {
                (type(name), name): node for node in graph.nodes for name in [name_in_json(node)]
            }
            nodes = [exact.get((type(n), n), node_of.get(normalised(str(n)), n)) for n, _ in rows]
        elif len(node_of) < graph.n_nodes:
            name = Counter(map(str, graph.nodes)).most_common(1)[0][0]
            raise InputError(f"two nodes are written {name!r}. Pass the partition as an object.")
        else:
            rows = _table_rows(text, node_of)
            nodes = [node_of.get(name, node_of.get(unguarded(name), name)) for name, _ in rows]
    communities: dict[Hashable, list[Hashable]] = {}
    for node, (_, label) in zip(nodes, rows, strict=True):
        communities.setdefault(label, []).append(node)
    return list(communities.values())


def _json_rows(text: str) -> Rows:
    try:
        record = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not valid JSON ({error})") from None
    communities = record.get("communities")
    if record.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError("a newer modmax wrote it. Upgrade to read it.")
    if not isinstance(communities, list) or not all(
        isinstance(names, list) and all(isinstance(name, str | int | float) for name in names)
        for names in communities
    ):
        raise InputError('it needs "communities", a list of lists of nodes, as in a saved result')
    return [(name, label) for label, names in enumerate(communities) for name in names]


def _table_rows(text: str, node_of: dict[str, Hashable]) -> Rows:
    """Find the node and the community column, whichever comes first, and drop any header."""
    table = parse_table(text)
    cells = table.cells
    if cells.width == 3 and cells[0, 0] is None:  # The row numbers of pandas and R.
        cells = cells[:, 1:]
    if cells.width != 2:
        raise InputError(f"it has {cells.width} columns. Keep two: the node and its community.")
    n_known = [sum(name in node_of for name in column.unique()) for column in cells]
    rows = list(enumerate(cells[:, ::-1].rows() if n_known[1] > n_known[0] else cells.rows()))
    name, label = rows[0][1]
    is_stranger = name not in node_of and unguarded(name or "") not in node_of
    is_word_above_numbers = not is_number(label) and is_number(rows[-1][1][1])
    if not is_number(name) and (
        is_word_above_numbers or (is_stranger and len(rows) > len(node_of))
    ):
        rows = rows[1:]
    for row, (name, label) in rows:
        if name is None or label is None:
            raise InputError(f"line {table.lines[row]} needs both a node and its community")
    return [(name, label) for _, (name, label) in rows]
