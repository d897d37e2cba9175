"""The arguments and flags that commands share."""

from collections.abc import Sequence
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
TimeLimit = Annotated[
    float, typer.Option(metavar="SECONDS", help="Stop after this long; inf for never.")
]
Output = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="Save the result as .csv or .json."),
]
JsonOutput = Annotated[
    Path | None, typer.Option("-o", "--output", metavar="FILE", help="Save the result as .json.")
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


def check_outputs(inputs: list[str], *outputs: tuple[Path | None, Sequence[str]]) -> None:
    """Refuse, before any work, outputs that cannot be written or that would replace something."""
    from modmax.core.output import check_output

    taken = {Path(name).expanduser().resolve(): "the input file" for name in inputs}
    for output, suffixes in outputs:
        if output is not None:
            target = check_output(output, suffixes).resolve()
            if target in taken:
                raise InputError(f"{output} is {taken[target]}. Choose another name for it.")
            taken[target] = "another output"
