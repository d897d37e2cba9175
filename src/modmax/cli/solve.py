"""`modmax solve`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from modmax.cli import options
from modmax.cli.cluster import Scheduler, executor_at
from modmax.cli.console import deliver, live_line, note
from modmax.cli.warmup import compile_ahead
from modmax.cli.wording import describe_result
from modmax.runtime.output import PARTITION_SUFFIXES

if TYPE_CHECKING:
    from modmax import Result


def solve(
    graph: options.GraphName,
    run: options.Computing,
    goal: options.Goal,
    reading: options.Input,
    output: options.Output,
    time_limit: options.TimeLimit = 60.0,
    memory_limit: Annotated[
        float | None, typer.Option(metavar="GB", help="Less gives a weaker bound. [default: 4]")
    ] = None,
    gap: Annotated[
        float, typer.Option(metavar="FRACTION", help="Stop at this gap, such as 0.01 for 1%.")
    ] = 0.0,
    engine: Annotated[
        Literal["auto", "ip"],
        typer.Option(help="ip solves the reference integer program with HiGHS, far more slowly."),
    ] = "auto",
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a proof for `modmax verify`.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="FILE", help="A partition that you already have.")
    ] = None,
    column: options.Column = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the search in this file, and go on from it."),
    ] = None,
    scheduler: Scheduler = None,
    figure: Annotated[
        Literal["network", "matrix", "layers", "alluvial", "bound"] | None,
        typer.Option(help="What a .png, .svg or .pdf file shows. [default: layers or network]"),
    ] = None,
) -> None:
    """Find the partition of maximum modularity, or of another --objective, and prove it.

    At the time limit, or after Ctrl-C, it gives the best partition so far with an upper bound.
    -o takes .csv, .xlsx, .json, .clu, .graphml or .gexf, or .png, .svg or .pdf for a figure.
    """
    import modmax

    output.check(PARTITION_SUFFIXES, [graph, start or graph], certificate, checkpoint)
    problem, given = reading.with_partition(graph, goal, start, column)
    compile_ahead(run.threads)
    with executor_at(scheduler) as executor, live_line() as show:
        result = modmax.solve(
            problem,
            time_limit=time_limit,
            memory_limit=memory_limit,
            gap=gap,
            engine=engine,
            certificate=certificate is not None,
            start=given,
            checkpoint=checkpoint,
            executor=executor,
            progress=lambda state: show(str(state)),
            **asdict(run),
        )
    for text in result.notes:
        note(f"Note: {text}.")
    proof = {certificate: result.certificate.save} if certificate and result.certificate else {}
    deliver(result, summary, output, figure, proof)


def summary(result: "Result") -> str:
    return describe_result(result.verdict, result)
