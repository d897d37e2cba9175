"""What the report's scripts work from: the graph, the columns of its tables, and files to save."""

import gzip
import math
import tempfile
from collections.abc import Hashable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

import numpy as np

from modmax.io.writing.results import Columns, write_csv
from modmax.model.coupling import Copies
from modmax.model.edges import Edges, merge_repeats
from modmax.model.graph import Graph
from modmax.model.result import Result
from modmax.model.wording import node_text
from modmax.views.figures import palette
from modmax.views.figures.layout import layout
from modmax.views.figures.networks import strengths
from modmax.views.pages.rendering import in_base64

MAX_OPENING_NODES = 2_000  # A larger graph opens on its communities, and its lists are folded.
MAX_EDGES, MAX_LINKS = 1_200_000, 3_000  # The heaviest are kept.
# The columns of `describe` that the page shows, with their decimals if those are fixed.
_NODE_COLUMNS = {
    "strength": None, "negative_strength": None, "participation": 2, "within_z": 2, "role": None,
}  # fmt: skip
_COMMUNITY_COLUMNS = (
    "size", "weight_inside", "weight_outside", "negative_inside", "negative_outside", "marks",
)  # fmt: skip


def page_data(
    result: Result, ambiguous: Set[Hashable], tables: Mapping[str, Columns]
) -> dict[str, Any]:
    """`tables` has at least "nodes", in the order of the graph's, and "communities"."""
    graph, labels, sides = result.graph, result.labels, result.problem.sides
    points, edges = layout(graph, labels, result.seed), graph.edges()
    links = _links(edges, labels.astype(np.uint32))
    nodes, communities = tables["nodes"], tables["communities"]
    held = f"This page holds only the {MAX_EDGES:,} heaviest of the {graph.n_edges:,} edges."
    linked = f"Lines join only the {MAX_LINKS:,} pairs with the most weight between them."
    return {
        "names": [node_text(node) for node in graph.nodes],
        "x": points.real.round(1).tolist(),
        "y": (-points.imag).round(1).tolist(),
        "size": np.sqrt(strengths(graph)).round(2).tolist(),
        "community": labels.tolist(),
        "ambiguous": [index for index, node in enumerate(graph.nodes) if node in ambiguous],
        "secondSide": [] if sides is None else np.flatnonzero(sides).tolist(),
        "original": Copies.of(graph).original.tolist() if graph.layers else None,
        "edges": _heaviest(edges, MAX_EDGES, graph.weighted),
        "edgesNote": held if graph.n_edges > MAX_EDGES else "",
        "links": _heaviest(links, MAX_LINKS, graph.signed),
        "linksNote": linked if len(links.weights) > MAX_LINKS else "",
        "isDirected": graph.directed,
        "isSigned": graph.signed,
        "isLarge": graph.n_nodes > MAX_OPENING_NODES,
        "colours": palette.COLOURS,
        "shapes": palette.MARKERS,
        "lone": palette.LONE,
        "negative": palette.NEGATIVE,
        "tables": {
            "nodes": [
                _column(graph, name, nodes[name], decimals)
                for name, decimals in _NODE_COLUMNS.items()
                # In a graph without signs, a column of that name is the user's own attribute.
                if name in nodes and (graph.signed or name != "negative_strength")
            ],
            "communities": [
                _column(graph, name, communities[name], None)
                for name in _COMMUNITY_COLUMNS
                if name in communities and (name != "marks" or any(communities[name]))
            ],
        },
        "files": {f"{name}.csv": _packed_csv(table) for name, table in tables.items()},
    }


def _links(edges: Edges, labels: np.ndarray) -> Edges:
    """Return the net weight between each two communities, as a share of the heaviest edge."""
    links = Edges(
        labels[edges.sources], labels[edges.targets], edges.weights / np.abs(edges.weights).max()
    )
    return merge_repeats(links.select(links.sources != links.targets).undirected())


def _heaviest(edges: Edges, most: int, has_weights: bool) -> dict[str, Any]:
    """List the edges from the heaviest down. Chance picks among equals."""
    shuffled = edges.select(np.random.default_rng(0).permutation(len(edges.weights)))
    kept = shuffled.select(np.argsort(-np.abs(shuffled.weights), kind="stable")[:most])
    weights = list(map(_short, kept.weights.tolist())) if has_weights else None
    return {"sources": kept.sources.tolist(), "targets": kept.targets.tolist(), "weights": weights}


def _short(number: float) -> float | None:
    """Round to what a reader needs. Whole numbers stay exact, and the files have every digit."""
    if not math.isfinite(number):
        return None
    return int(number) if abs(number) < 1e15 and number == int(number) else float(f"{number:.6g}")


def _column(graph: Graph, name: str, values: Sequence[Any], decimals: int | None) -> dict[str, Any]:
    title = (name if graph.weighted else name.replace("weight", "edges")).replace("_", " ")
    if isinstance(values[0], str):
        position = {word: index for index, word in enumerate(sorted(set(values), reverse=True))}
        return {"title": title, "words": list(position), "values": [position[v] for v in values]}
    rounded = values if decimals is None else np.round(values, decimals).tolist()
    return {"title": title, "decimals": decimals, "values": list(map(_short, rounded))}


def _packed_csv(table: Columns) -> str:
    """The file is that of `modmax.write`, so it is guarded against formulas in the same way."""
    with tempfile.TemporaryDirectory() as folder:
        write_csv(table, path := Path(folder) / "table.csv")
        return in_base64(gzip.compress(path.read_bytes(), 6, mtime=0))
