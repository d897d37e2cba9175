"""The figure of any call's outcome."""

import os
import textwrap
from typing import TYPE_CHECKING, Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

import modmax
from modmax.api.outcomes import input_files
from modmax.model.result import Result
from modmax.model.wording import counted, percent, quality_name, quality_text, tolerance_text
from modmax.runtime.errors import InputError
from modmax.runtime.output import FIGURE_SUFFIXES, check_output
from modmax.views.figures import canvas, charts, networks
from modmax.views.figures.alluvial import alluvial_figure
from modmax.views.figures.canvas import PLAIN, Paper
from modmax.views.figures.layers import layers_figure
from modmax.views.figures.matrix import matrix_figure
from modmax.views.figures.positions import given_points

if TYPE_CHECKING:
    from modmax import Comparison, Optima, Profile
    from modmax.analysis.studies.scores import Score


def plot(
    outcome: "Result | Optima | Profile | Comparison",
    path: str | os.PathLike[str] | None = None,
    *,
    kind: str | None = None,
    ax: Axes | None = None,
    pos: Any = None,
) -> Figure:
    """Return a matplotlib figure, and save it if given a .png, .svg or .pdf path.

    The kinds depend on the call that gave the outcome. The first is the default.

    - `solve`: network, matrix, bound (against time)
    - `detect`: network, matrix, dendrogram
    - `optima`: network (with the ambiguous nodes marked), optima (side by side)
    - `resolution_profile`: profile
    - `compare`: methods (side by side)

    Args:
        outcome: What one of those calls returned.
        path: Where to save it too.
        kind: From that list. With layers, a partition also has `layers`, its default, and
            `alluvial`.
        ax: matplotlib axes to draw on, for a figure of one panel.
        pos: For the network, each node's (x, y): a mapping, as networkx's layouts give, or an
            array in the order of your own graph's nodes.
    """
    if path is not None:
        check_output(path, FIGURE_SUFFIXES, input_files(outcome))
    figure = _figure(outcome, kind, _paper(ax, uses_pyplot=False), pos)
    if path is not None:
        canvas.save(figure, path)
    return figure


def plot_with_pyplot(result: Result, kind: str | None, ax: Axes | None, pos: Any) -> Axes:
    """Do the work of `Result.plot`."""
    figure = _figure(result, kind, _paper(ax, uses_pyplot=True), pos)
    return ax or figure.axes[0]


def _paper(ax: object, uses_pyplot: bool) -> Paper:
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}")
    return Paper(ax, uses_pyplot)


def _figure(outcome: object, kind: str | None, paper: Paper, pos: Any) -> Figure:
    if isinstance(outcome, Result) and outcome.graph.layers and pos is None:
        kind = kind or "layers"
    if isinstance(outcome, Result | modmax.Optima) and kind in (None, "network"):
        result = outcome if isinstance(outcome, Result) else outcome.first
        ambiguous = set() if isinstance(outcome, Result) else outcome.ambiguous_nodes
        points = None if pos is None else given_points(result.graph, pos)
        return networks.network_figure(result, _title(result), ambiguous, paper, points)
    if pos is not None:
        raise InputError("only the figure of kind 'network' has positions. Leave out pos.")
    if isinstance(outcome, Result):
        return _result_figure(outcome, kind, paper)
    if paper.given is not None:
        raise InputError(
            f"the figures of this {type(outcome).__name__} need their own. Leave out ax."
        )
    if isinstance(outcome, modmax.Optima):
        if kind == "optima":
            shown = range(min(len(outcome.partitions), networks.MAX_OPTIMA))
            partitions = [outcome.partitions.labels(index) for index in shown]
            title = f"{len(shown)} of {outcome.describe_count()} partitions"
            title += f"\n{outcome.problem.describe()}"
            return networks.optima_figure(outcome.problem, partitions, outcome.qualities, title)
    elif isinstance(outcome, modmax.Profile) and kind in (None, "profile"):
        return charts.profile_figure(outcome, outcome[0].problem.describe(with_resolution=False))
    elif isinstance(outcome, modmax.Comparison) and kind in (None, "methods"):
        panels = [(_caption(row), row.labels) for row in outcome.rows]
        figure = networks.panels_figure(outcome.problem, panels, outcome.optima.best.seed)
        figure.suptitle(f"Q is {outcome.problem.describe()}", **PLAIN)
        return figure
    raise _no_figure(outcome, kind)


def _result_figure(result: Result, kind: str | None, paper: Paper) -> Figure:
    title = _title(result)
    if kind == "matrix":
        return matrix_figure(result, title, paper)
    if kind == "layers" and result.graph.layers:
        return layers_figure(result, title, paper)
    if kind == "alluvial" and result.graph.layers:
        return alluvial_figure(result, title, paper)
    if kind == "bound" and result.trace:
        return charts.bound_figure(result.trace, title, quality_name(result.problem), paper)
    if kind == "dendrogram" and result.dendrogram is not None:
        return charts.dendrogram_figure(result, result.dendrogram, title, paper)
    raise _no_figure(result, kind)


def _no_figure(outcome: object, kind: str | None) -> InputError:
    return InputError(
        f"this {type(outcome).__name__} has no figure{f' {kind!r}' if kind else ''}. Every result "
        "has network and matrix. A bound comes from solve, layers and alluvial from a graph with "
        "layers, and a dendrogram from a whole run of cnm, paris or girvan-newman."
    )


def _title(result: Result) -> str:
    ending = (
        f"by {result.method}" if result.gap is None else f"within {percent(result.gap)} of the best"
    )
    communities = counted(result.n_communities, "community", "communities")
    if result.status == "optimal":
        ending = f"proven optimal{tolerance_text(result.tolerance)}"
    score = f"Q = {quality_text(result.quality, 4)}"
    return f"{communities}, {score}, {ending}\n{textwrap.fill(result.problem.describe(), 75)}"


def _caption(score: "Score") -> str:
    if score.quality is None:
        return f"{score.method}\n{score.status}"
    size = f"Q = {quality_text(score.quality, 6)}, k = {score.n_communities:,}"
    return f"{score.method}\n{size}, AMI = {score.ami_text}"
