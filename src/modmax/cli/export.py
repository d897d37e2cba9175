"""`modmax export`."""

from pathlib import Path
from typing import Annotated

import typer

from modmax.cli import options
from modmax.cli.console import note, show_library_notes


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
    show_library_notes()
    from modmax import export_ip

    options.refuse_overwriting(graph, output.expanduser())
    network = options.read_graph(graph, weight, directed, simple, encoding, header)
    export_ip(network, output, resolution=resolution)
    note(f"Wrote {output}")
