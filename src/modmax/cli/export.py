"""`modmax export`."""

from pathlib import Path
from typing import Annotated

import typer

from modmax.cli import options
from modmax.cli.console import note


def export(
    graph: options.GraphName,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="An .lp or .mps file.")
    ],
    resolution: options.Resolution = 1.0,
    directed: options.Directed = None,
    weight: options.Weight = "weight",
    simple: options.Simple = False,
    encoding: options.Encoding = None,
    header: options.Header = None,
) -> None:
    """Write the reference integer program for another solver."""
    from modmax import export_ip

    options.check_outputs([graph], (output, (".lp", ".mps")))
    network = options.read_graph(graph, weight, directed, simple, encoding, header)
    export_ip(network, output, resolution=resolution)
    note(f"Wrote {output}")
