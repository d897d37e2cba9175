"""`modmax verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from modmax.cli import options
from modmax.cli.console import deliver, live_line, note
from modmax.cli.wording import fact_lines
from modmax.model.wording import bound_text, quality_name, quality_text

if TYPE_CHECKING:
    from modmax import Verification


def verify(
    graph: options.GraphName,
    goal: options.Goal,
    reading: options.Input,
    output: options.Output,
    certificate: Annotated[Path, typer.Argument(help="A file from `solve --certificate`.")],
    partition: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Reject a certificate for any other partition than this."
        ),
    ] = None,
    require_optimal: Annotated[
        bool, typer.Option("--require-optimal", help="Exit with 1 if it proves only a bound.")
    ] = False,
) -> None:
    """Check a certificate in exact arithmetic, without the solver."""
    import modmax

    output.check([".json"], [graph, str(certificate), *filter(None, [partition])])
    with live_line() as show:
        verified = modmax.verify(
            graph,
            certificate,
            partition,
            progress=lambda done, total: show(
                f"Checked {done / 1e6:,.1f} of {total / 1e6:,.1f} MB"
            ),
            **reading.keywords(goal),
        )
    options.announced(graph, verified.problem)
    deliver(verified, summary, output)
    if require_optimal and not verified.optimal:
        note("The certificate proves a bound, and not that its partition is optimal.")
        raise typer.Exit(1)


def summary(verified: "Verification") -> str:
    facts = {
        "objective": verified.problem.describe(),
        quality_name(verified.problem): quality_text(verified.quality, 9),
        "upper bound": bound_text(verified.upper_bound, 9),
    }
    return "\n".join([verified.verdict, *fact_lines(facts)])
