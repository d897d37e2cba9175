"""The options that say how to understand an input, declared once for every call and command."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from modmax.model.options import option, spelled
from modmax.runtime.errors import InputError

# As the `weight` option, this means "the weights, if the input has any".
DEFAULT_WEIGHT = "weight"


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """An option that is not given is worked out from the input, or asked for."""

    source: str | None = option(None, "The column of first nodes, by name or number.", "COLUMN")
    target: str | None = option(None, "The column of second nodes, by name or number.", "COLUMN")
    weight: str | None = option(
        DEFAULT_WEIGHT, "The column or attribute with the weights, or none.", "COLUMN"
    )
    layer: str | None = option(None, "The column that names each edge's layer.", "COLUMN")
    directed: bool | None = option(None, "Overrides what the input declares.")
    two_mode: bool | None = option(
        None, "Whether a table's two columns, or a matrix's rows and columns, are different nodes."
    )
    loops: bool | None = option(
        None, "Keep or drop loops. By default they stay, except a matrix's diagonal of ones."
    )
    simple: bool = option(False, "Drop weights, directions, repeats and loops.")
    header: bool | None = option(None, "Whether a table's first row names its columns.")
    ids: bool = option(False, "Name the nodes of GML, GraphML or GEXF by their ids, not labels.")
    sheet: str | None = option(None, "A workbook's sheet, or a Pajek project's network.", "NAME")
    format: str | None = option(
        None,
        "edgelist, matrix, adjlist, xlsx, parquet, graphml, gexf, gml, dot, pajek, mtx, dl, metis, "
        "sif or lgl.",
        "NAME",
    )
    encoding: str | None = option(None, "If it is not UTF-8, UTF-16 or Windows-1252.", "NAME")

    expects_sides: ClassVar[bool] = False

    @property
    def names_columns(self) -> bool:
        """Whether the options show that the input is a table of edges."""
        names_weights = self.weight not in (None, DEFAULT_WEIGHT)
        return names_weights or (self.source, self.target, self.layer) != (None, None, None)


class ExpectingSides(ReadingOptions):
    """The objective needs two sides, so an input that may well have them does."""

    expects_sides = True


def question(cause: str, *readings: Mapping[str, object]) -> InputError:
    """Make the error for an input with several readings. Each is given as the options for it."""
    listed = "; or ".join(spelled(**options) for options in readings)
    return InputError(f"{cause} Choose {listed}")


def yes_or_no(cause: str, name: str) -> InputError:
    """Ask for an option that is True or False."""
    return question(cause, {name: True}, {name: False})
