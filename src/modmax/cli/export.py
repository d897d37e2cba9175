"""`modmax export`."""

from pathlib import Path
from typing import Annotated

import typer

from modmax.cli import options
from modmax.cli.console import note


def export(
    graph: options.GraphName,
    reading: options.Input,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="An .lp or .mps file.")
    ],
    resolution: options.Resolution = 1.0,
) -> None:
    """Write the reference integer program for another solver."""
    from modmax import export_ip

    options.Output(paths=[output]).check([".lp", ".mps"], [graph])
    network = reading.read(graph)
    export_ip(network, output, resolution=resolution)
    note(f"Wrote {output}")
