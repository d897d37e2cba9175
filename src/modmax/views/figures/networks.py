"""Drawings of a network with its nodes coloured by community."""

from collections.abc import Hashable, Sequence, Set
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from modmax.analysis.similarity import matched
from modmax.model.graph import Graph
from modmax.model.labels import compact
from modmax.model.problem import Problem
from modmax.model.result import Result, by_size
from modmax.model.wording import counted, quality_text
from modmax.runtime.arrays import Floats, Indices, sum_by
from modmax.views.figures import palette
from modmax.views.figures.canvas import PLAIN, Canvas, Paper, grid_of, shown
from modmax.views.figures.labels import Labels
from modmax.views.figures.layout import layout

MAX_LABELS, LABELS_IF_CROWDED, MAX_LEGEND = 120, 30, 12
MAX_OPTIMA, MAX_ARROWS = 6, 12
MAX_EDGES = 100_000  # More would only darken the picture, so a sample is drawn.
MAX_VECTOR_SHAPES = 20_000  # More would make an SVG or PDF slow to open, so they become an image.
LEGEND_INCHES, LABELS_PER_SQUARE_INCH = 1.35, 2
LEGEND: dict[str, Any] = {
    "frameon": False, "fontsize": 8, "title": "community", "title_fontsize": 8, "alignment": "left",
}  # fmt: skip


def strengths(graph: Graph) -> Floats:
    """Return each node's weight regardless of sign and direction, as a share of the greatest."""
    sources, targets, weights = graph.edges()
    weights = np.abs(weights) / np.abs(weights).max()
    sums = sum_by(sources, weights, graph.n_nodes) + sum_by(targets, weights, graph.n_nodes)
    return np.asarray(sums / sums.max())


class Drawing:
    """One layout of a graph, or the caller's `points`, to draw with any partition."""

    def __init__(
        self, problem: Problem, labels: np.ndarray, seed: int, points: np.ndarray | None = None
    ) -> None:
        graph = problem.graph
        if points is None:
            points, self._unit = layout(graph, labels, seed).view(float).reshape(-1, 2), 1.0
        else:  # What stands for a unit of our own layouts, which are about that much wider.
            self._unit = np.ptp(points, axis=0).max() / (6 * np.sqrt(len(points))) or 1.0
        self.points, self.span = points, np.ptp(points, axis=0) + 3 * self._unit
        self.strength, edges = strengths(graph), graph.edges()
        weights = np.abs(edges.weights) / np.abs(edges.weights).max()
        drawn = np.random.default_rng(seed).permutation(len(weights))[:MAX_EDGES]
        self._edges = edges._replace(weights=weights).select(drawn)
        self._is_negative = edges.weights[drawn] < 0
        self._sides = problem.sides

    def height_for(self, width: float) -> float:
        return float(width * np.clip(self.span[1] / self.span[0], 0.45, 1.1))

    def draw(
        self, axes: Axes, labels: np.ndarray, inches: float, margin: float = 0.02
    ) -> np.ndarray:
        """Draw on axes about that wide. Return the nodes' radii in points."""
        (sources, targets, weights), points = self._edges, self.points
        unit = min(72 * inches * self._unit / self.span.max(), 11.0)  # In points, for a unit.
        sizes = 0.45 + 0.5 * np.sqrt(self.strength)
        radii = np.maximum(unit * sizes * (1.5 if len(points) > 1000 else 1), 0.55)
        colours, is_large = palette.node_colours(labels), len(sources) > MAX_VECTOR_SHAPES
        width = np.clip(unit / 10, 0.15, 0.7) * (0.6 + 0.9 * np.sqrt(weights / weights.mean()) / 2)
        is_inner = (labels[sources] == labels[targets]) & ~self._is_negative
        is_between = ~is_inner & ~self._is_negative
        opacity = np.clip(1.2 * np.sqrt(len(points) / len(sources)), 0.15, 0.6)
        segments: Any = np.stack([points[sources], points[targets]], axis=1)
        # One collection for each colour, since matplotlib is slow to parse many colours.
        faint = 0.8 * opacity * (0.3 if is_large else 1)
        groups = [(palette.NEGATIVE, self._is_negative, faint), ("#9A9A9A", is_between, faint)]
        groups += [(c, is_inner & (colours[sources] == c), opacity) for c in np.unique(colours)]
        for colour, which, alpha in groups:
            lines = LineCollection(segments[which], colors=colour, linewidths=width[which])
            lines.set(alpha=alpha, rasterized=is_large, zorder=1)
            if colour == palette.NEGATIVE:
                lines.set(linestyle="--")
            axes.add_collection(lines, autolim=False)
        x, y = points.T
        markers = palette.marker_numbers(labels) * (colours != palette.LONE)
        are_hollow = np.zeros(len(points), np.bool_) if self._sides is None else self._sides
        looks = zip(colours.tolist(), markers.tolist(), are_hollow.tolist(), strict=True)
        for colour, marker, is_hollow in sorted(set(looks)):
            which = (colours == colour) & (markers == marker) & (are_hollow == is_hollow)
            shape = palette.MARKERS[marker]
            areas = (2 * radii[which]) ** 2 * (0.7 if shape in "sD" else 1)
            axes.scatter(
                x[which], y[which], areas * (0.6 if is_hollow else 1), marker=shape,
                facecolors="white" if is_hollow else colour, zorder=2, rasterized=is_large,
                edgecolors=colour if is_hollow else "white",
                linewidths=0.4 * radii[which] if is_hollow else 0.08 * unit,
            )  # fmt: skip
        middle, reach = (points.min(axis=0) + points.max(axis=0)) / 2, self.span * (0.5 + margin)
        axes.set(xlim=(middle[0] - reach[0], middle[0] + reach[0]), aspect="equal")
        axes.set(ylim=(middle[1] - reach[1], middle[1] + reach[1]))
        axes.set_axis_off()
        return np.asarray(radii)

    def ring(self, axes: Axes, nodes: np.ndarray, radii: np.ndarray) -> None:
        (x, y), sizes = self.points[nodes].T, (2 * radii[nodes] + 4) ** 2
        axes.scatter(x, y, sizes, "none", edgecolors="black", lw=1.2, zorder=3)


def network_figure(
    result: Result, title: str, ambiguous: Set[Hashable], paper: Paper, points: np.ndarray | None
) -> Figure:
    graph, labels = result.graph, result.labels
    drawing = Drawing(result.problem, labels, result.seed, points)
    wanted_width = 6.0 if graph.n_nodes < 50 else 8.0
    axes = paper.axes(wanted_width + LEGEND_INCHES, drawing.height_for(wanted_width) + 0.5)
    width, height = paper.inches(axes)
    scale = min(max(width - LEGEND_INCHES, width / 2) / drawing.span[0], height / drawing.span[1])
    radii = drawing.draw(axes, labels, scale * drawing.span.max(), margin=0.06)
    # The legend is inside the axes, so that it fits whatever figure they are part of.
    axes.set_xlim(right=axes.get_xlim()[1] + 1.15 * LEGEND_INCHES / scale)
    handles = [*legend_of(labels, bool(ambiguous)), *_keys(result.problem)]
    axes.legend(handles=handles, loc="center right", borderaxespad=0, **LEGEND)
    is_ambiguous = np.array([node in ambiguous for node in graph.nodes])
    drawing.ring(axes, np.flatnonzero(is_ambiguous), radii)
    axes.set_title(title, fontsize=12 if width > 6 else 9, **PLAIN)
    # Ambiguous nodes come first, then the strongest node of each large community.
    by_strength = np.argsort(-drawing.strength, kind="stable")
    leaders = by_strength[np.unique(labels[by_strength], return_index=True)[1][:LABELS_IF_CROWDED]]
    order = np.concatenate(
        [np.flatnonzero(is_ambiguous)[:LABELS_IF_CROWDED], leaders, by_strength[:MAX_LABELS]]
    )
    wanted = list(dict.fromkeys(order.tolist()))
    wanted = wanted if graph.n_nodes <= MAX_LABELS else wanted[:LABELS_IF_CROWDED]
    if paper.given is not None:  # In a small panel, many names would hide the network.
        wanted = wanted[: int(LABELS_PER_SQUARE_INCH * scale**2 * drawing.span.prod()) + 10]
    names = [(node, shown(graph.nodes[node])) for node in wanted]
    Labels(
        axes,
        drawing.points,
        radii + 2.5 * is_ambiguous,
        names,
        8 if len(names) < 50 and width > 6 else 6.5,
    )
    return paper.figure_of(axes)


def _keys(problem: Problem) -> list[Line2D]:
    negative = Line2D([], [], label="negative edge", color=palette.NEGATIVE, ls="--", lw=1)
    look: dict[str, Any] = {"marker": "o", "color": "#555555", "mew": 1.5, "ms": 5.5, "lw": 0}
    sides = [
        Line2D([], [], label="first side", **look),
        Line2D([], [], label="second side", mfc="white", **look),
    ]
    return [negative] * problem.graph.signed + sides * (problem.sides is not None)


def legend_of(labels: np.ndarray, has_ambiguous: bool) -> list[Line2D]:
    def entry(text: str, colour: str, marker: str = "o", edge: str = "none") -> Line2D:
        return Line2D([], [], label=text, marker=marker, mfc=colour, mec=edge, ms=7, lw=0)

    sizes = np.bincount(labels)
    n_groups, markers = int((sizes > 1).sum()), palette.marker_numbers(np.arange(MAX_LEGEND))
    entries = [
        entry(
            f"{n}: {counted(int(sizes[n]), 'node')}",
            palette.colour_of(n),
            palette.MARKERS[markers[n]],
        )
        for n in range(min(n_groups, MAX_LEGEND))
    ]
    if n_groups > MAX_LEGEND:
        entries.append(entry(f"and {n_groups - MAX_LEGEND:,} smaller", "none"))
    if n_groups < len(sizes):
        entries.append(entry(f"{len(sizes) - n_groups:,} of one node", palette.LONE))
    return entries + [entry("ambiguous node", "none", edge="black")] * has_ambiguous


def panels_figure(
    problem: Problem, panels: Sequence[tuple[str, Indices | None]], seed: int, arrows: bool = False
) -> Canvas:
    """Draw several partitions on the first one's layout, and in its colours where they agree."""
    assert panels[0][1] is not None
    first = by_size(panels[0][1]).astype(np.uint32)
    drawing, width = Drawing(problem, first, seed), 3.6 if len(panels) > 4 else 4.6
    most_columns = 2 if len(panels) == 4 else 3 if len(panels) < 10 else 4
    figure, grid = grid_of(len(panels), width, drawing.height_for(width) + 0.5, most_columns)
    # A community with no counterpart takes the next free colour.
    coloured = [None if labels is None else _recoloured(labels, first) for _, labels in panels]
    moved = np.flatnonzero(np.any([each != first for each in coloured if each is not None], axis=0))
    for axes, (caption, _), labels in zip(grid, panels, coloured, strict=True):
        axes.set_title("\n".join(line[:60] for line in caption.split("\n")), fontsize=9, **PLAIN)
        axes.set_axis_off()
        if labels is not None:
            radii = drawing.draw(axes, labels, width)
            if arrows:
                drawing.ring(axes, moved, radii)
                for node in moved[:MAX_ARROWS]:
                    style = {"arrowstyle": "-|>", "color": "#C00000", "shrinkB": radii[node] + 3}
                    axes.annotate(
                        "",
                        drawing.points[node],
                        (-18, 18),
                        textcoords="offset points",
                        arrowprops=style,
                    )
    return figure


def _recoloured(labels: Indices, first: Indices) -> np.ndarray:
    partners, count = matched(by_size(labels).astype(np.uint32), first), int(first.max()) + 1
    is_new = partners >= count
    partners[is_new] = count + compact(partners[is_new])
    return partners


def optima_figure(
    problem: Problem, partitions: Sequence[Indices], qualities: Sequence[float], title: str
) -> Canvas:
    """Draw partitions side by side, with arrows at the nodes on which they differ."""
    panels = [
        (f"({letter}) Q = {quality_text(quality, 6)}, k = {int(labels.max()) + 1:,}", labels)
        for letter, labels, quality in zip("abcdef", partitions, qualities, strict=False)
    ]
    figure = panels_figure(problem, panels, 0, arrows=True)
    figure.suptitle(title, **PLAIN)
    return figure
