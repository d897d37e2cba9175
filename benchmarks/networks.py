"""The networks of a benchmark, their reference values, and the printing of a table."""

import csv
import statistics
from pathlib import Path

import modmax


def find(folders, only=None):
    """Return {name: path} for the edge lists in the folders, smallest file first."""
    paths = [path for folder in folders for path in Path(folder).iterdir() if path.is_file()]
    paths.sort(key=lambda path: (path.suffix == ".gz", path.stat().st_size, path.name))
    named = {Path(path.name.removesuffix(".gz")).stem: path for path in paths}
    return {name: path for name, path in named.items() if not only or name in only}


def load(path):
    """Read a network. A name such as `roads.directed.tsv` marks a directed one."""
    return modmax.read(path, directed=True if ".directed" in path.name else None)


def references(paths):
    """Read {name: (modularity, is it the maximum)} from tab-separated files.

    They have the columns `name` or `file`, `modularity` and, for mere records, `status`.
    """
    known = {}
    for path in paths:
        with Path(path).open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                if row["modularity"]:
                    name = row.get("name") or Path(row["file"]).stem
                    is_maximum = row.get("status", "optimal") == "optimal"
                    known[name] = float(row["modularity"]), is_maximum
    return known


def to_igraph(graph):
    import igraph

    sources, targets, weights = graph.edges()
    edges = list(zip(sources.tolist(), targets.tolist(), strict=True))
    converted = igraph.Graph(graph.n_nodes, edges, directed=graph.directed)
    return converted, weights.tolist() if graph.weighted else None


def print_row(name, *cells):
    print(f"| {name:<32} |", *(f"{cell:>11} |" for cell in cells), flush=True)


def print_header(*titles):
    print_row(*titles)
    print_row("-" * 32, *["-" * 10 + ":"] * (len(titles) - 1))


def describe_ratios(ratios):
    if not ratios:
        return "no networks"
    mean = statistics.geometric_mean(ratios)
    return f"{mean:.1f}x in geometric mean over {len(ratios)} networks, {min(ratios):.1f}x at least"
