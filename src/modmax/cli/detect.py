"""`modmax detect`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from modmax import InputError
from modmax.cli import options
from modmax.cli.console import deliver, live_line, note
from modmax.cli.wording import describe_result

if TYPE_CHECKING:
    from modmax import Result


def detect(
    graph: options.GraphName,
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="cnm, louvain, leicht-newman, combo, belief, paris, leiden, edmot, "
            "girvan-newman or memetic.",
        ),
    ] = "leiden",
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Stop after this long. [default: 60 for memetic]"),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A partition for louvain, leiden or memetic to improve."),
    ] = None,
    split: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Find the sub-communities of community N (0 is the largest) of --start, "
            "or else of the method's own partition.",
        ),
    ] = None,
    communities: Annotated[
        int | None,
        typer.Option(metavar="N", help="Cut the dendrogram of cnm, paris or girvan-newman."),
    ] = None,
    iterations: Annotated[
        float | None, typer.Option(metavar="N", help="Of leiden; inf for until nothing moves.")
    ] = None,
    first_peak: Annotated[
        bool,
        typer.Option("--first-peak", help="Stop girvan-newman once a split does not gain."),
    ] = False,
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
) -> None:
    """Find good communities quickly, with no proof."""
    import modmax

    options.check_outputs([graph, start or graph], (output, (".csv", ".json")))
    network = options.read_graph(graph, weight, directed, simple, encoding, header)
    given = None
    if start is not None:
        from modmax.io.partitions import read_partition

        given = read_partition(start, network, encoding)
    with live_line() as show:
        shared: dict[str, Any] = {
            "resolution": resolution,
            "seed": seed,
            "threads": threads,
            "time_limit": time_limit,
            "iterations": int(iterations) if iterations and iterations.is_integer() else iterations,
            "first_peak": first_peak,
            "progress": show,
        }
        if split is None:
            result = modmax.detect(
                network, method, start=given, n_communities=communities, **shared
            )
        else:
            groups = given or modmax.detect(network, method, **shared).members()
            if not 0 <= split < len(groups):
                raise InputError(f"there is no community {split}: give 0 to {len(groups) - 1}")
            community = sorted(groups, key=len, reverse=True)[split]
            result = modmax.split(network, community, method, n_communities=communities, **shared)
    for text in result.notes:
        note(f"Note: {text}.")
    deliver(result, summary, json, output)


def summary(result: "Result") -> str:
    ending = "Interrupted. " if result.status == "interrupted" else ""
    verdict = f"{ending}Found by {result.method}, with no proof. `modmax solve` gives one."
    return describe_result(verdict, result)
