"""The arguments and flags that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from modmax import InputError
from modmax.cli.console import note

if TYPE_CHECKING:
    from modmax import Graph

GraphName = Annotated[
    str,
    typer.Argument(
        metavar="GRAPH",
        help="An edge-list file, - for standard input, or example:NAME "
        "(karate, lesmis, florentine, davis).",
    ),
]
Resolution = Annotated[
    float, typer.Option(metavar="GAMMA", help="Lower values give larger communities.")
]
Seed = Annotated[int, typer.Option(metavar="N", help="The same seed gives the same partition.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="[default: all available cores]")]
Directed = Annotated[
    bool | None,
    typer.Option(
        "--directed/--undirected",
        help="Read each row as an arc, or as an edge. [default: as the file declares, else edges]",
        show_default=False,
    ),
]
Weight = Annotated[
    str,
    typer.Option(
        metavar="COLUMN",
        help="The weight column's name or number, or none. [default: found by its name]",
        show_default=False,
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="[default: UTF-8, UTF-16 or Windows-1252, as it fits]"),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether the first row names the columns. [default: worked out]",
        show_default=False,
    ),
]
Simple = Annotated[
    bool, typer.Option("--simple", help="Drop weights, directions, repeats and loops.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


def read_graph(
    name: str,
    weight: str,
    directed: bool | None,
    simple: bool,
    encoding: str | None,
    header: bool | None,
) -> "Graph":
    """Read the graph, and say how it was understood."""
    from modmax import read

    graph = read(
        name,
        weight=None if weight.lower() == "none" else weight,
        directed=directed,
        simple=simple,
        encoding=encoding,
        header=header,
    )
    note(f"Read {name}: {graph.describe()}")
    return graph


def refuse_overwriting(graph_name: str, output: Path) -> None:
    source = Path(graph_name).expanduser()
    if output.exists() and source.exists() and output.samefile(source):
        raise InputError(f"{output} is the input file. Choose another name for the output.")
