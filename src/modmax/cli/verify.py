"""`modmax verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from modmax.cli import options
from modmax.cli.console import deliver
from modmax.cli.wording import fact_lines

if TYPE_CHECKING:
    from modmax import Verification


def verify(
    graph: options.GraphName,
    certificate: Annotated[Path, typer.Argument(help="A file from `solve --certificate`.")],
    resolution: Annotated[
        float | None, typer.Option(metavar="GAMMA", help="Reject a proof for any other resolution.")
    ] = None,
    directed: options.Directed = None,
    weight: options.Weight = "weight",
    simple: options.Simple = False,
    encoding: options.Encoding = None,
    header: options.Header = None,
    json: options.Json = False,
    output: options.JsonOutput = None,
) -> None:
    """Check a certificate in exact arithmetic, without the solver."""
    import modmax

    options.check_outputs([graph, str(certificate)], (output, (".json",)))
    network = options.read_graph(graph, weight, directed, simple, encoding, header)
    deliver(modmax.verify(network, certificate, resolution=resolution), summary, json, output)


def summary(verified: "Verification") -> str:
    verdict = "its partition is optimal" if verified.optimal else "no partition exceeds its bound"
    facts = {
        "resolution": f"{verified.resolution}",
        "modularity": f"{verified.modularity:.9f}",
        "upper bound": f"{verified.upper_bound:.9f}",
    }
    return "\n".join([f"The certificate holds: {verdict}.", *fact_lines(facts)])
