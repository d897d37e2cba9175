"""pandas and polars data frames. Nodes keep their own types."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from modmax.core.edges import Edges, ones
from modmax.core.errors import InputError
from modmax.core.graph import Attributes, Reading, number_integers
from modmax.io import headers
from modmax.io.columns import arcs_by_type, end_columns, weight_column
from modmax.io.listing import Choices, Listing, mixed
from modmax.io.objects import as_weights, from_matrix, number_ends
from modmax.io.table import Table

SAMPLE_ROWS = 1000


def from_frame(frame: Any, weight: str | None) -> Listing:
    """List a frame with one edge per row, or one of pandas with the same labels on both axes."""
    is_polars, (height, width) = isinstance(frame, pl.DataFrame), frame.shape
    if not is_polars and _is_adjacency(frame):
        listing = from_matrix(frame[frame.index].to_numpy())
        return Listing.of(frame.index.tolist(), *listing[1:4])
    if width < 2 or height == 0:
        raise InputError("a data frame needs a row for each edge, and two columns for its nodes")
    columns = frame.get_columns() if is_polars else [column for _, column in frame.items()]
    titles = [str(title) for title in frame.columns]
    is_unnamed = titles in ([f"{prefix}{i}" for i in range(width)] for prefix in ("", "column_"))
    names = None if is_unnamed else titles
    ends = end_columns(names, width, Choices())
    sample = {str(i): list(map(str, c.head(SAMPLE_ROWS).to_list())) for i, c in enumerate(columns)}
    table = Table(pl.DataFrame(sample), pl.int_range(SAMPLE_ROWS, eager=True), ",", [])
    chosen = weight_column(table, names, ends, weight)

    nodes, sources, targets = _number(*(columns[end] for end in ends))
    weights, reading = ones(height), Reading()
    if chosen is not None:
        values = columns[chosen].to_numpy()
        is_numeric = values.dtype.kind in "biuf"
        weights = (
            values.astype(float) if is_numeric else as_weights(values, nodes, sources, targets)
        )
        reading = Reading(f"column {titles[chosen]!r}")
    edges, directed = Edges(sources, targets, weights), False
    for title, column in zip(titles, columns, strict=True):
        if headers.plain(title) == "type":
            is_arc = arcs_by_type(pl.Series(list(map(str, column.to_list()))))
            edges, directed = (edges, directed) if is_arc is None else mixed(edges, is_arc)
    others = {titles[i]: column for i, column in enumerate(columns) if i not in (*ends, chosen)}
    attributes = partial(_attributes, nodes, sources, targets, others) if others else None
    return Listing(nodes, edges, directed or None, reading, None, attributes)


def _is_adjacency(frame: Any) -> bool:
    is_square = frame.shape[0] == frame.shape[1] and frame.index.is_unique
    return is_square and set(frame.index) == set(frame.columns) and frame.to_numpy().dtype != object


def _number(first: Any, second: Any) -> tuple[Sequence[Hashable], Any, Any]:
    arrays = first.to_numpy(), second.to_numpy()
    if np.result_type(*(a.dtype if a.dtype.kind in "iu" else float for a in arrays)).kind in "iu":
        nodes, ends = number_integers(np.stack(arrays))
        return nodes.tolist(), ends[0], ends[1]
    return number_ends(first.to_list(), second.to_list())


def _attributes(
    nodes: Sequence[Hashable], sources: Any, targets: Any, columns: dict[str, Any]
) -> Attributes:
    rows = zip(sources, targets, *(column.to_list() for column in columns.values()), strict=True)
    edges = ((nodes[u], nodes[v], dict(zip(columns, cells, strict=True))) for u, v, *cells in rows)
    return Attributes((), edges)
