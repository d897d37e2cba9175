"""`modmax audit`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from modmax.cli import options
from modmax.cli.console import deliver, live_line
from modmax.cli.warmup import compile_ahead
from modmax.cli.wording import fact_lines, scores_of, some_nodes
from modmax.model.wording import bound_text, interval, quality_text

if TYPE_CHECKING:
    from modmax import Audit


def audit(
    graph: options.GraphName,
    run: options.Computing,
    goal: options.Goal,
    reading: options.Input,
    output: options.Output,
    partition: Annotated[
        str, typer.Argument(help="A table of nodes and communities, or any saved result.")
    ],
    column: options.Column = None,
    time_limit: options.TimeLimit = 60.0,
) -> None:
    """Say how far a partition from any tool is from the best one."""
    import modmax

    output.check([".json"], [graph, partition])
    problem, communities = reading.with_partition(graph, goal, partition, column)
    compile_ahead(run.threads)
    with live_line() as show:
        report = modmax.audit(
            problem,
            communities,
            time_limit=time_limit,
            progress=lambda state: show(str(state)),
            **asdict(run),
        )
    deliver(report, summary, output)


def summary(report: "Audit") -> str:
    gop_text = interval(report.gop, 6)
    if isinstance(report.gop, tuple):
        gop_text = f"between {gop_text.replace('to', 'and')}"
    broken = report.disconnected_communities
    facts = {
        **scores_of(report),
        "best found": quality_text(report.optima.best.quality),
        "upper bound": bound_text(report.upper_bound),
        "GOP": gop_text,
        "AMI": f"{report.ami:.4f}" + ("" if report.ami_is_exact else " (not all optima are known)"),
        "misplaced nodes": some_nodes(report.misplaced_nodes),
        "disconnected communities": f"{len(broken) or 'none'}",
        **{f"  {number}.": some_nodes(nodes) for number, nodes in enumerate(broken[:5], 1)},
    }
    return "\n".join(
        [report.verdict, *(f"  {fault}" for fault in report.broken_constraints), *fact_lines(facts)]
    )
