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
    reading: options.Input,
    output: options.Output,
    certificate: Annotated[Path, typer.Argument(help="A file from `solve --certificate`.")],
    resolution: Annotated[
        float | None, typer.Option(metavar="GAMMA", help="Reject a proof for any other resolution.")
    ] = None,
) -> None:
    """Check a certificate in exact arithmetic, without the solver."""
    import modmax

    output.check([".json"], [graph, str(certificate)])
    network = reading.read(graph)
    deliver(modmax.verify(network, certificate, resolution=resolution), summary, output)


def summary(verified: "Verification") -> str:
    verdict = "its partition is optimal" if verified.optimal else "no partition exceeds its bound"
    facts = {
        "resolution": f"{verified.resolution}",
        "modularity": f"{verified.modularity:.9f}",
        "upper bound": f"{verified.upper_bound:.9f}",
    }
    return "\n".join([f"The certificate holds: {verdict}.", *fact_lines(facts)])
