"""`modmax profile`."""

from typing import TYPE_CHECKING, Annotated

import typer

from modmax.cli import options
from modmax.cli.console import deliver, live_line
from modmax.cli.wording import ENDINGS, table

if TYPE_CHECKING:
    from modmax import Profile


def profile(
    graph: options.GraphName,
    low: Annotated[float, typer.Option(metavar="GAMMA", help="The lowest resolution.")],
    high: Annotated[float, typer.Option(metavar="GAMMA", help="The highest resolution.")],
    time_limit: options.TimeLimit = 60.0,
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
    """Find the optimal partition at every resolution of an interval."""
    import modmax

    options.check_outputs([graph], (output, (".csv", ".json")))
    network = options.read_graph(graph, weight, directed, simple, encoding, header)
    with live_line() as show:
        pieces = modmax.resolution_profile(
            network,
            low,
            high,
            time_limit=time_limit,
            seed=seed,
            threads=threads,
            progress=lambda proven, known: show(f"{proven} of {known} breakpoints proven"),
        )
    deliver(pieces, summary, json, output)


def summary(pieces: "Profile") -> str:
    verdict = f"Proven pieces: {sum(piece.proven for piece in pieces)} of {len(pieces)}."
    if pieces.status != "optimal":
        verdict += f" {ENDINGS[pieces.status]}."
    rows = [
        (
            f"{piece.low:.6f}",
            f"{piece.high:.6f}",
            piece.n_communities,
            f"{piece.modularity_at(piece.low):.7f}",
            "yes" if piece.proven else "no",
        )
        for piece in pieces
    ]
    titles = ["resolution", "        to", "communities", "modularity", "proven"]
    return "\n".join([verdict, *table(titles, rows, most=60)])
