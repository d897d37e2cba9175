"""Node names and partitions as they stand in JSON and CSV files."""

import csv
import math
import re
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path

import numpy as np

from modmax.core.arrays import Indices, Integers
from modmax.core.graph import Graph
from modmax.core.names import name_key
from modmax.core.result import by_size, members_of

FORMAT_VERSION = 1

Name = str | int | float

# What a spreadsheet would run as a formula, and what would pass for such a name once guarded.
_NEEDS_GUARD = re.compile(r"(?!-\d+(\.\d+)?\Z)'*\s*[=+\-@\t\r]")


def name_in_json(node: Hashable) -> Name:
    """Numbers stay numbers, and any other name becomes its text."""
    name = node.item() if isinstance(node, np.number) else node
    return name if isinstance(name, int | float) and abs(name) < math.inf else str(name)


def nodes_in_json(nodes: Iterable[Hashable]) -> list[Name]:
    return [name_in_json(node) for node in sorted(nodes, key=name_key)]


def communities_in_json(graph: Graph, labels: Indices | Integers) -> list[list[Name]]:
    """List the communities from the largest down, each in the graph's order of nodes."""
    members = members_of(graph, by_size(labels))
    return [[name_in_json(node) for node in community] for community in members]


def unguarded(name: str) -> str:
    """Undo the apostrophe that `write_memberships` puts before a name like a formula."""
    return name[1:] if name.startswith("'") and _NEEDS_GUARD.match(name) else name


def write_memberships(graph: Graph, columns: Mapping[str, Indices | Integers], path: Path) -> None:
    """Write a CSV file with a row for each node and a column for each partition."""
    names = [str(node) for node in graph.nodes]
    names = [f"'{name}" if _NEEDS_GUARD.match(name) else name for name in names]
    # Without a byte-order mark, Excel garbles anything beyond ASCII.
    encoding = "utf-8" if all(map(str.isascii, names)) else "utf-8-sig"
    # Unquoted, these would start a new cell in some spreadsheets, or pass for a comment.
    risky = any(";" in name or "\t" in name or name.startswith(("#", "%")) for name in names)
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL)
        writer.writerow(["node", *columns])
        numbers = (by_size(labels).tolist() for labels in columns.values())
        writer.writerows(zip(names, *numbers, strict=True))
