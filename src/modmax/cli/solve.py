"""`modmax solve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from modmax.cli import options
from modmax.cli.console import delivering, live_line, note
from modmax.cli.wording import ENDINGS, describe_result, percent, progress_text

if TYPE_CHECKING:
    from modmax import Result


def solve(
    graph: options.GraphName,
    time_limit: options.TimeLimit = 60.0,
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
    output: options.Output = None,
    certificate: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a proof for `modmax verify`.")
    ] = None,
) -> None:
    """Find the partition of maximum modularity, and prove it.

    At the time limit, or after Ctrl-C, it gives the best partition so far with an upper bound.
    """
    import modmax

    options.check_outputs([graph], (output, (".csv", ".json")), (certificate, ()))
    network = options.read_graph(graph, weight, directed, simple, encoding, header)
    with live_line() as show:
        result = modmax.solve(
            network,
            time_limit=time_limit,
            gap=gap,
            engine=engine,
            resolution=resolution,
            seed=seed,
            threads=threads,
            certificate=certificate is not None,
            progress=lambda state: show(progress_text(state)),
        )
    with delivering(result, summary, json, output):
        if certificate is not None and result.certificate is not None:
            result.certificate.save(certificate)
            note(f"Wrote {certificate}")


def summary(result: "Result") -> str:
    verdict = "Proven optimal: no partition has a higher modularity."
    if result.status != "optimal":
        verdict = (
            f"{ENDINGS[result.status]}: within {percent(result.gap or 0)} of the best possible."
        )
    return describe_result(verdict, result)
