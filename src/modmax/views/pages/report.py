"""The page about one network."""

import platform
from collections.abc import Hashable, Mapping, Sequence, Set
from importlib.metadata import version
from typing import Any, NamedTuple

import modmax
from modmax.io.writing.results import Columns
from modmax.model.result import Result
from modmax.model.wording import (
    bound_text,
    counted,
    percent,
    quality_name,
    quality_text,
    tolerance_text,
)
from modmax.views.figures.alluvial import alluvial_figure
from modmax.views.figures.canvas import Paper, rendered
from modmax.views.figures.layers import layers_figure
from modmax.views.figures.matrix import matrix_figure
from modmax.views.pages.rendering import render
from modmax.views.pages.report_data import page_data

DENSE_SHARE, DENSE_DEGREE = 0.2, 10  # From here on, a drawing's edges hide one another.
_MEANINGS = {
    "modularity": "Modularity is the share of edges within communities, less the share that chance "
    "would put there.",
    "bipartite": "Bipartite modularity (Barber 2007) is the share of edges within communities, "
    "less the share that chance would put there if edges only ever joined the two sides.",
    "signed": "Signed modularity (Gómez, Jensen and Arenas 2009) rewards positive weight within "
    "communities and charges for negative weight there, each beyond what chance would give.",
    "signed-asymmetric": "Asymmetric signed modularity (Rubinov and Sporns 2011) is the modularity "
    "of the positive weights, less a smaller charge for negative weight within communities.",
    "cpm": "The quality of the constant Potts model (Traag, Van Dooren and Nesterov 2011) is the "
    "weight within communities, less the resolution for each pair of nodes that share one.",
    "correlation": "The quality is the signed weight within communities. The disagreement is the "
    "positive weight between them plus the negative weight within them.",
}


class Chance(NamedTuple):
    """What the page says about the test against random graphs."""

    verdict: str
    is_no_better: bool = False
    sentence: str = ""  # For a methods section.


def report_page(
    name: str | None,
    result: Result,
    ambiguous: Set[Hashable],
    optima: dict[str, Any],
    methods: list[list[str]],
    chance: Chance,
    tables: Mapping[str, Columns],
    notes: Sequence[str],
) -> str:
    attributes = []
    if "attributes" in tables:
        columns = (tables["attributes"][name] for name in ("attribute", "ami", "nodes", "values"))
        attributes = [
            (attribute, f"{ami:z.3f}", f"{n_nodes:,}", f"{n_values:,}")
            for attribute, ami, n_nodes, n_values in zip(*columns, strict=True)
        ]
    return render(
        "report.html",
        title=f"Communities of {name}" if name else "Communities",
        result=result,
        graph=result.graph,
        scores=_scores(result),
        chance=chance,
        meaning=_MEANINGS.get(result.problem.objective, ""),
        notes=notes,
        images=_images(result),
        is_described="role" in tables["nodes"],
        is_marked="marks" in tables,
        attributes=attributes,
        optima=optima,
        methods=methods,
        sentence=_methods_sentence(result),
        data=page_data(result, ambiguous, tables),
    )


def _scores(result: Result) -> str:
    text = f"{quality_name(result.problem).capitalize()}: {quality_text(result.quality)}."
    if result.status != "optimal":
        text += f" No partition exceeds {bound_text(result.upper_bound or 0.0)}."
    if result.disagreement is not None:
        text += f" Disagreement: {result.disagreement:.10g}."
    return text


def _images(result: Result) -> dict[str, bytes]:
    """Draw the figures that show more of this kind of graph than its network does."""
    graph, figures = result.graph, {}
    degree = 2 * graph.n_edges / graph.n_nodes
    if graph.layers:
        figures = {"alluvial": alluvial_figure, "layers": layers_figure}
    elif (
        degree >= max(DENSE_SHARE * graph.n_nodes, DENSE_DEGREE) or result.problem.sides is not None
    ):
        figures = {"matrix": matrix_figure}
    return {name: rendered(draw(result, "", Paper()), "png") for name, draw in figures.items()}


def _methods_sentence(result: Result) -> str:
    graph = result.graph
    kind = ("weighted " if graph.weighted else "") + ("directed " if graph.directed else "")
    size = f"{counted(graph.n_nodes, 'node')} and {counted(graph.n_edges, 'edge')}"
    if graph.layers:
        size = f"{counted(len(graph.layers), 'layer')}, which hold {size} in all,"
    libraries = ", ".join(f"{name} {version(name.lower())}" for name in ("NumPy", "SciPy", "Numba"))
    ending = f"which is proven to be the maximum{tolerance_text(result.tolerance)}"
    if result.status != "optimal":
        ending = (
            f"which is proven to be within {percent(result.gap or 0)} of the maximum (upper bound "
            f"{bound_text(result.upper_bound or 0.0, 6)}, after {result.seconds:.0f} s)"
        )
    return (
        f"We maximised {result.problem.describe()} on the {kind}network of {size} with modmax "
        f"{modmax.__version__} (seed {result.seed}; Python {platform.python_version()}, "
        f"{libraries}), and found {counted(result.n_communities, 'community', 'communities')} "
        f"with Q = {quality_text(result.quality, 6)}, {ending}."
    )
