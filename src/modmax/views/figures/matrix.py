"""The matrix of weights, with its rows and columns sorted by community."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import CenteredNorm, LinearSegmentedColormap, Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from modmax.model.result import Result
from modmax.runtime.arrays import sum_by
from modmax.views.figures import palette
from modmax.views.figures.canvas import PLAIN, Paper, shown
from modmax.views.figures.networks import strengths

MAX_CELLS = 500  # Along a side. In a larger matrix, a cell is the mean of several entries.
MAX_NAMED, MAX_OUTLINED = 120, 300
INCHES_PER_NAME = 0.115
# The faintest weight must still differ from no edge, which is white.
_GREYS = LinearSegmentedColormap.from_list("weights", ["#D0D0D0", "#000000"])


class Side(NamedTuple):
    """The rows, or the columns."""

    nodes: np.ndarray  # In the order shown.
    bounds: np.ndarray  # Where each community begins, and where the last one ends.

    @property
    def n_cells(self) -> int:
        return min(len(self.nodes), MAX_CELLS)

    def cells(self, n_nodes: int) -> np.ndarray:
        """Return the cell of each of the graph's nodes, or -1 if it is not on this side."""
        cells = np.full(n_nodes, -1)
        cells[self.nodes] = np.arange(len(self.nodes)) * self.n_cells // len(self.nodes)
        return cells

    @property
    def inches(self) -> float:
        count = len(self.nodes)
        return max(INCHES_PER_NAME * count, min(0.25 * count, 4), 1) if count <= MAX_NAMED else 7


def matrix_figure(result: Result, title: str, paper: Paper) -> Figure:
    """In a two-mode graph, the rows are the first side and the columns the second."""
    graph, labels, sides = result.graph, result.labels, result.problem.sides
    order = np.lexsort((-strengths(graph), labels))
    chosen = (order, order) if sides is None else (order[~sides[order]], order[sides[order]])
    numbers = np.arange(result.n_communities + 1)
    rows, columns = (Side(nodes, np.searchsorted(labels[nodes], numbers)) for nodes in chosen)
    means = _means(result, rows, columns, are_both_ways=not graph.directed or sides is not None)

    axes = paper.axes(max(columns.inches + 2.4, 6.5), rows.inches + 2.0)
    is_pooled = means.shape != (len(rows.nodes), len(columns.nodes))
    # A few heavy entries must not fade all others.
    highest = float(np.quantile(np.abs(means[means != 0]), 0.99)) if means.any() else 1.0
    norm: Normalize = CenteredNorm(0, highest) if graph.signed else PowerNorm(0.5, 0, highest)
    image = axes.imshow(
        np.ma.masked_equal(means, 0), "RdBu" if graph.signed else _GREYS, norm, aspect="auto",
        extent=(0, len(columns.nodes), len(rows.nodes), 0), interpolation="nearest",
    )  # fmt: skip
    if graph.weighted or is_pooled:
        clipped = {(True, True): "both", (True, False): "min", (False, True): "max"}
        axes.figure.colorbar(
            image, ax=axes, label="mean weight" if is_pooled else "weight", aspect=30,
            extend=clipped.get((means.min() < -highest, means.max() > highest), "neither"),
            shrink=min(1, 3.5 / rows.inches), ticks=MaxNLocator(5), pad=0.02,
        )  # fmt: skip
    _outline_communities(axes, rows, columns, is_coloured=not graph.signed)
    titles = ["", ""]
    if sides is not None or graph.directed:
        titles = ["from", "to"] if sides is None else ["first side", "second side"]
    width, height = paper.inches(axes)
    _name(axes.yaxis, result, rows, titles[0], height - 1.0, 0)
    _name(axes.xaxis, result, columns, titles[1], width - 1.2, 90)
    axes.set_title(title, fontsize=10, pad=18, **PLAIN)
    return paper.figure_of(axes)


def _means(result: Result, rows: Side, columns: Side, are_both_ways: bool) -> np.ndarray:
    edges = result.graph.edges()
    if are_both_ways:
        edges = edges.joined(edges.select(edges.sources != edges.targets).flipped())
    row_of, column_of = (side.cells(result.graph.n_nodes) for side in (rows, columns))
    sources, targets, weights = edges.select(row_of[edges.sources] >= 0)
    cells = row_of[sources] * columns.n_cells + column_of[targets]
    sums = sum_by(cells, weights, rows.n_cells * columns.n_cells).reshape(rows.n_cells, -1)
    entries = np.outer(np.bincount(row_of[rows.nodes]), np.bincount(column_of[columns.nodes]))
    return np.asarray(sums / entries)


def _outline_communities(axes: Axes, rows: Side, columns: Side, is_coloured: bool) -> None:
    """Frame each community's block, and write its number above the matrix if there is room."""
    heights, widths = np.diff(rows.bounds), np.diff(columns.bounds)
    framed = np.flatnonzero((heights > 0) & (widths > 0))[:MAX_OUTLINED]
    frames = [Rectangle((columns.bounds[n], rows.bounds[n]), widths[n], heights[n]) for n in framed]
    colours = [palette.colour_of(number) if is_coloured else "black" for number in framed]
    axes.add_collection(
        PatchCollection(frames, fc="none", ec=colours, lw=1.6, clip_on=False, zorder=3)
    )
    numbered = np.flatnonzero(widths > len(columns.nodes) / 50)
    above = axes.secondary_xaxis("top")
    middles = columns.bounds[numbered] + widths[numbered] / 2
    above.set_xticks(middles, list(map(str, numbered)), fontsize=8)
    above.tick_params(length=0)


def _name(axis: Any, result: Result, side: Side, title: str, inches: float, turn: int) -> None:
    count = len(side.nodes)
    has_room = count <= MAX_NAMED and count * INCHES_PER_NAME <= inches
    names = [shown(result.graph.nodes[node]) for node in side.nodes] if has_room else []
    axis.set_ticks(np.arange(len(names)) + 0.5, names, fontsize=7, rotation=turn, **PLAIN)
    axis.set_tick_params(length=0)
    parts = [title, "" if has_room else f"{count:,} nodes"]
    axis.set_label_text(": ".join(filter(None, parts)))
