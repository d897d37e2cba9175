"""Results as JSON or CSV."""

import csv
import json
import os
import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import numpy as np

from modmax import __version__
from modmax.core.result import Result
from modmax.io.output import check_output, replacing

RESULT_SUFFIXES = (".csv", ".json")
FORMAT_VERSION = 1

# What a spreadsheet would run as a formula, and what would pass for such a name once guarded.
_NEEDS_GUARD = re.compile(r"(?!-\d+(\.\d+)?\Z)'*\s*[=+\-@\t\r]")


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
        "communities": result.members(),
    }
    return json.dumps(record, default=_json_name)


def _json_name(node: Hashable) -> Any:
    return node.item() if isinstance(node, np.number) else str(node)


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
