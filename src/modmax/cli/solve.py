"""`modmax solve`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from modmax.cli import options
from modmax.cli.console import live_progress, note, show_library_notes, summary


def solve(
    graph: options.GraphName,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="Stop after this long; inf for never.")
    ] = 60.0,
    gap: Annotated[
        float, typer.Option(metavar="FRACTION", help="Stop at this gap, such as 0.01 for 1%.")
    ] = 0.0,
    engine: Annotated[
        Literal["auto", "ip"],
        typer.Option(help="ip solves the reference integer program with HiGHS, far more slowly."),
    ] = "auto",
    resolution: options.Resolution = 1.0,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    directed: options.Directed = None,
    weight: options.Weight = "weight",
    simple: options.Simple = False,
    encoding: options.Encoding = None,
    header: options.Header = None,
    json: options.Json = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Save the result as .csv or .json."),
    ] = None,
) -> None:
    """Find the partition of maximum modularity, and prove it.

    At the time limit, or after Ctrl-C, it gives the best partition so far with an upper bound.
    """
    show_library_notes()
    import modmax
    from modmax.core.output import check_output
    from modmax.io.results import RESULT_SUFFIXES, to_json

    if output is not None:
        options.refuse_overwriting(graph, check_output(output, RESULT_SUFFIXES))
    network = options.read_graph(graph, weight, directed, simple, encoding, header)
    with live_progress() as progress:
        result = modmax.solve(
            network,
            time_limit=time_limit,
            gap=gap,
            engine=engine,
            resolution=resolution,
            seed=seed,
            threads=threads,
            progress=progress,
        )
    try:
        if output is not None:
            modmax.write(result, output)
            note(f"Wrote {output}")
    finally:  # A full disk must not cost the result.
        print(to_json(result) if json else summary(result))
    if result.status == "interrupted":
        raise typer.Exit(130)
