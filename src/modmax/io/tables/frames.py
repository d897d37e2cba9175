"""pandas and polars data frames, which are judged as a file's table is. Nodes keep their types."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from modmax.io import vocabulary
from modmax.io.listing import Listing
from modmax.io.objects.arrays import listing_of_array
from modmax.io.objects.libraries import from_rows
from modmax.io.objects.shapes import is_bare_matrix
from modmax.io.options import ReadingOptions, yes_or_no
from modmax.io.tables.cells import Table
from modmax.io.tables.columns import Column
from modmax.io.tables.edgelist import listing_of_columns
from modmax.io.tables.layouts import SAMPLE_SIDE, Outline, is_matrix
from modmax.io.tables.matrices import listing_of_labelled
from modmax.model.names import is_missing
from modmax.runtime.errors import InputError


def from_frame(frame: Any, options: ReadingOptions) -> Listing:
    if 0 in frame.shape:
        raise InputError("a data frame needs a row for each edge, and two columns for its nodes")
    columns = _columns(frame)
    if options.format == "adjlist":
        firsts, *others = (column.cells.to_list() for column in columns)
        pairs = (pair for cells in others for pair in zip(firsts, cells, strict=True))
        return from_rows((pair for pair in pairs if not is_missing(pair[1])), None, firsts)
    if columns[0].name is None and is_bare_matrix(array := frame.to_numpy(), options):
        return listing_of_array(np.nan_to_num(array, posinf=np.inf, neginf=-np.inf), options)
    has_index, axis = len(columns) > frame.shape[1], getattr(frame.columns, "name", None)
    is_pivot = axis is not None and len(columns) == frame.shape[1] + 1
    is_pivot &= not (options.names_columns or options.format)
    if not is_pivot and not is_matrix(_outline(columns), options):
        return listing_of_columns(_table(len(frame)), columns, options)
    first, table = columns[0], _table(len(frame))
    has_labels = has_index or len(columns) == len(frame) + 1 or not first.is_numeric
    has_labels &= not first.looks_like("(?i)true|false")
    matrix = np.column_stack([c.weights(table, in_matrix=True) for c in columns[has_labels:]])
    rows = first.cells.to_list() if has_labels else None
    titles = [column.title for column in columns[has_labels:]]
    if is_pivot and rows == titles and np.nansum(matrix.diagonal()):
        options = _with_modes_settled(first, str(axis), options)
    return listing_of_labelled(matrix, rows, titles, first.name, options)


def _with_modes_settled(rows: Column, axis: str, options: ReadingOptions) -> ReadingOptions:
    """As many users as films give a pivot table the same numbers on both of its axes."""
    are_related = rows.name in ("", axis) or vocabulary.pairing(rows.name, axis)
    if are_related or not rows.is_numeric or options.two_mode is not None:
        return options
    if options.expects_sides:
        return replace(options, two_mode=True)
    cause = "its rows and columns have the same numbers, but may be two kinds of node."
    raise yes_or_no(cause, "two_mode")


def _columns(frame: Any) -> list[Column]:
    """List the columns, after those of a pandas index that does more than count the rows."""
    is_pandas = not isinstance(frame, pl.DataFrame)
    titled = list(frame.items()) if is_pandas else [(column.name, column) for column in frame]
    is_bare = vocabulary.is_made_up([str(title) for title, _ in titled])
    levels = _index(frame, is_bare) if is_pandas else []
    columns = [Column(n, str(name), cells) for n, (name, cells) in enumerate(levels, 1)]
    for title, cells in titled:
        columns.append(Column(len(columns) + 1, None if is_bare else str(title), cells))
        columns[-1].title = title  # Options call a frame's column by its own label, even by 0.
    return columns


def from_columns(
    arrays: dict[str, np.ndarray], options: ReadingOptions, *, are_named: bool
) -> Listing:
    """List the edges in the columns of a NumPy array."""
    cells = (
        pl.Series(list(a), dtype=pl.Object) if a.dtype == object else pl.Series(a)
        for a in arrays.values()
    )
    names = arrays if are_named else [None] * len(arrays)
    columns = list(map(Column, range(1, len(arrays) + 1), names, cells))
    return listing_of_columns(_table(len(columns[0].cells)), columns, options)


def _table(height: int) -> Table:
    rows = pl.int_range(1, height + 1, eager=True).alias("row")
    return Table(pl.DataFrame(), rows, ",", [], is_frame=True)


def _index(frame: Any, is_bare: bool) -> list[tuple[Any, Any]]:
    index = frame.index
    labels_a_matrix = not is_bare and set(index[: frame.shape[1] + 1]) == set(frame.columns)
    levels = [(name, index.get_level_values(n).to_series()) for n, name in enumerate(index.names)]
    is_telling = labels_a_matrix or index.nlevels > 1 or index.dtype.kind not in "iu"
    return [
        ("" if name is None else name, cells)
        for name, cells in levels
        if name not in frame.columns and (name is not None or is_telling)
    ]


def _outline(columns: list[Column]) -> Outline:
    def texts(column: Column, count: int) -> list[str | None]:
        return Column(0, None, column.cells[:count]).sample.to_list()

    top = [str(column.title) if column.name != "" else None for column in columns]
    inner = [cell for column in columns[1:SAMPLE_SIDE] for cell in texts(column, SAMPLE_SIDE)]
    side = texts(columns[0], max(len(columns), SAMPLE_SIDE))
    return Outline(top, side, inner, len(columns[0].cells) + 1)
