"""`modmax optima`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from modmax.cli import options
from modmax.cli.console import deliver, live_line
from modmax.cli.warmup import compile_ahead
from modmax.cli.wording import SHOWN_ROWS, fact_lines, scores_of, some_nodes, table
from modmax.model.wording import ENDINGS, quality_name, quality_text, tolerance_text
from modmax.runtime.output import TABLE_SUFFIXES

if TYPE_CHECKING:
    from modmax import Optima


def optima(
    graph: options.GraphName,
    run: options.Computing,
    goal: options.Goal,
    reading: options.Input,
    output: options.Output,
    within: Annotated[
        float, typer.Option(metavar="D", help="Also list those at most D below the maximum.")
    ] = 0.0,
    limit: Annotated[int, typer.Option(metavar="N", help="List at most this many.")] = 1000,
    time_limit: options.TimeLimit = 60.0,
    figure: Annotated[
        Literal["network", "optima"], typer.Option(help="What a .png, .svg or .pdf file shows.")
    ] = "network",
) -> None:
    """List every optimal, or nearly optimal, partition.

    -o takes .csv, .xlsx or .json, or .png, .svg or .pdf for a figure.
    """
    import modmax

    output.check(TABLE_SUFFIXES, [graph])
    problem = reading.problem(graph, goal)
    compile_ahead(run.threads)
    with live_line() as show:
        found = modmax.optima(
            problem,
            within=within,
            limit=limit,
            time_limit=time_limit,
            progress=lambda state: show(str(state)),
            **asdict(run),
        )
    deliver(found, summary, output, figure)


def summary(found: "Optima") -> str:
    from modmax.analysis.similarity import misplaced

    kind = (
        f"Partitions within {found.within:g} of the maximum"
        if found.within
        else "Optimal partitions"
    )
    verdict = f"{kind}: {found.describe_count()}. "
    if found.best.status != "optimal":
        verdict = f"{ENDINGS[found.status]} with no proof. This is the best partition found."
    elif found.status != "optimal":
        verdict += f"{ENDINGS[found.status]}, so there may be more."
    else:
        verdict += (
            "The list is complete." if found.complete else "That is too many to list them all."
        )
    if found.best.tolerance:
        verdict += f" The maximum is proven{tolerance_text(found.best.tolerance)}."
    facts = {
        "objective": found.problem.describe(),
        **scores_of(found.best),
        "ambiguous nodes": _ambiguous(found),
        "stable cores": f"{len(found.cores):,}" if found.count_is_exact else "not known",
        "time": f"{found.seconds:.2f} s",
    }
    first, nodes = found.partitions.labels(0), found.best.graph.nodes
    rows: list[tuple[object, ...]] = [()] * len(found.partitions)
    for index, quality in enumerate(found.qualities[:SHOWN_ROWS]):
        labels = found.partitions.labels(index)
        moved = [nodes[node] for node in misplaced(labels, first).nonzero()[0]]
        rows[index] = index, quality_text(quality), labels.max() + 1, moved
    titles = [
        "partition",
        quality_name(found.problem),
        "communities",
        "nodes moved from partition 0",
    ]
    return "\n".join([verdict, *fact_lines(facts), *table(titles, rows)])


def _ambiguous(found: "Optima") -> str:
    if found.count_is_exact:
        return some_nodes(found.ambiguous_nodes)
    if not found.ambiguous_nodes:
        return "not known, since the search did not finish"
    return f"at least {some_nodes(found.ambiguous_nodes)}"
