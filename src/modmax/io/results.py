"""Results as JSON or CSV."""

import csv
import json
import math
import os
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from modmax import __version__
from modmax.core.arrays import Indices, Integers
from modmax.core.graph import Graph
from modmax.core.output import check_output, replacing
from modmax.core.result import Result, by_size, members_of

RESULT_SUFFIXES = (".csv", ".json")
FORMAT_VERSION = 1

# What a spreadsheet would run as a formula, and what would pass for such a name once guarded.
_NEEDS_GUARD = re.compile(r"(?!-\d+(\.\d+)?\Z)'*\s*[=+\-@\t\r]")


def unguarded(name: str) -> str:
    """Undo the apostrophe that a CSV file puts before a name like a formula."""
    return name[1:] if name.startswith("'") and _NEEDS_GUARD.match(name) else name


def write(result: Result, path: str | os.PathLike[str]) -> None:
    """Save each node's community to a .csv file, or the whole result to a .json file."""
    with replacing(check_output(path, RESULT_SUFFIXES)) as scratch:
        if scratch.suffix == ".json":
            scratch.write_text(to_json(result) + "\n", encoding="utf-8")
        else:
            _write_csv(result, scratch)


def to_json(result: Result) -> str:
    """Return the result as one JSON object, which `docs/reference.md` describes."""
    graph = result.graph
    record = {
        "format": "modmax-result",
        "format_version": FORMAT_VERSION,
        "modmax_version": __version__,
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "directed": graph.directed,
        "weighted": graph.weighted,
        "method": result.method,
        "resolution": result.resolution,
        "seed": result.seed,
        "status": result.status,
        "modularity": result.modularity,
        "upper_bound": result.upper_bound,
        "gap": result.gap,
        "seconds": round(result.seconds, 6),
        "communities": communities_in_json(graph, result.labels),
    }
    return json.dumps(record)


def name_in_json(node: Hashable) -> str | int | float:
    """Numbers stay numbers, and any other name becomes its text."""
    name = node.item() if isinstance(node, np.number) else node
    return name if isinstance(name, int | float) and abs(name) < math.inf else str(name)


def communities_in_json(graph: Graph, labels: Indices | Integers) -> list[list[Any]]:
    """List the communities from the largest down, each in the graph's order of nodes."""
    members = members_of(graph, by_size(labels))
    return [[name_in_json(node) for node in community] for community in members]


def _write_csv(result: Result, path: Path) -> None:
    names = [str(node) for node in result.graph.nodes]
    names = [f"'{name}" if _NEEDS_GUARD.match(name) else name for name in names]
    # Without a byte-order mark, Excel garbles anything beyond ASCII.
    encoding = "utf-8" if all(map(str.isascii, names)) else "utf-8-sig"
    # A spreadsheet that splits at semicolons or tabs would start a cell in an unquoted name.
    risky = any(";" in name or "\t" in name for name in names)
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC if risky else csv.QUOTE_MINIMAL)
        writer.writerow(["node", "community"])
        writer.writerows(zip(names, result.labels.tolist(), strict=True))
