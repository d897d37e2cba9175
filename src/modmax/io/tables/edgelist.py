"""Tables with one edge per row, whether from a file or a data frame."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np

from modmax.io import vocabulary
from modmax.io.adjacency import as_adjacency
from modmax.io.listing import Listing, mixed
from modmax.io.numbers import typed
from modmax.io.options import ReadingOptions, yes_or_no
from modmax.io.tables.cells import Table
from modmax.io.tables.columns import Column, Ends, as_text
from modmax.io.tables.nodes import nodes_in_file, nodes_in_frame
from modmax.io.tables.roles import chosen, roles_of
from modmax.model.edges import Edges, ones
from modmax.model.graph import Attributes, Reading
from modmax.model.layers import in_sequence
from modmax.model.names import is_missing
from modmax.runtime.errors import InputError

_CYTOSCAPE_EDGE = r"^(.+) \([^()]+\) (.+)$"


def listing_of_columns(table: Table, columns: list[Column], options: ReadingOptions) -> Listing:
    layer = chosen(columns, options.layer, "layer")
    columns = _with_cytoscape_ends([column for column in columns if column is not layer])
    ends, weight = roles_of(columns, options)
    numbered = nodes_in_frame(ends) if table.is_frame else nodes_in_file(table, ends)
    nodes, (sources, targets), notes = numbered
    weights = weight.weights(table) if weight else ones(len(sources))
    reading = Reading(f"column {weight.title!r}" if weight else None)
    listing = Listing(nodes, Edges(sources, targets, weights), None, reading)

    others = [column for column in columns if column not in (*ends, weight)]
    if others or not (ends.pairing() == 2 or ends.source.name is None):
        titles = f"{ends.source.title!r} and {ends.target.title!r}"
        unused = ", ".join(repr(column.title) for column in others[:3]) + ", …" * (len(others) > 3)
        listing = listing.noting(f"nodes from columns {titles}" + f" (not {unused})" * bool(others))
    listing = listing.noting(*notes)
    if others := [column for column in others if column.name]:
        listing = listing._replace(attributes=partial(_attributes, listing, others, table.is_frame))
    is_told = options.two_mode is not None
    if (options.two_mode and layer) or (not is_told and _has_two_id_spaces(ends, options)):
        listing = listing.in_two_modes()
    if len(sources) == len(nodes) ** 2 > 4 and layer is None and not options.loops:
        listing = _as_stacked_matrix(listing, options)
    is_arc = _arcs_by_type(others)
    if layer is None:
        return _directed_by(listing, is_arc)
    parts = {
        name: _directed_by(listing.part(rows), None if is_arc is None else is_arc[rows])
        for name, rows in _rows_by_layer(layer).items()
    }
    return listing._replace(layers=parts)


def _with_cytoscape_ends(columns: list[Column]) -> list[Column]:
    """Cytoscape's edge table has its nodes only in names such as "Ash (binds) Birch"."""
    for column in columns:
        if column.is_called("(shared)?name") and column.looks_like(_CYTOSCAPE_EDGE):
            if vocabulary.names_both_ends([column.name for column in columns]):
                break
            ends = [as_text(column.cells).str.extract(_CYTOSCAPE_EDGE, end) for end in (1, 2)]
            return [Column(-1, "source", ends[0]), Column(0, "target", ends[1]), *columns]
    return columns


def _has_two_id_spaces(ends: Ends, options: ReadingOptions) -> bool:
    """User 1 is not film 1. Such columns give loops, or count from one start to different ends."""
    if ends.pairing() == 2 or not ends.are_numeric():
        return False
    (low, high), (least, most) = (end.span for end in ends)
    count_apart = low == least and abs(high - most) > (max(high, most) - low + 1) / 5
    if ends.source.name and not ends.pairing():
        if options.expects_sides:
            return ends.n_shared() > 0
        is_doubtful = count_apart or ends.share_of_loops() > 0
    else:  # With no sign in the names, it takes both, and no gaps in the counting.
        have_no_gaps = all(len(end.values) > 0.8 * (end.span[1] - end.span[0]) > 4 for end in ends)
        is_doubtful = count_apart and have_no_gaps and ends.share_of_loops() > 0
    if is_doubtful and not options.expects_sides:
        raise yes_or_no(
            f"the columns {ends.source.title!r} and {ends.target.title!r} have numbers in common. "
            "They may number two kinds of node, such as users and films, or one kind.",
            "two_mode",
        )
    return is_doubtful


def _as_stacked_matrix(listing: Listing, options: ReadingOptions) -> Listing:
    """A row for every ordered pair of a symmetric matrix, as from R's melt, is that matrix."""
    matrix = as_adjacency(listing, options, may_be_half=False)
    if matrix.directed or not matrix.reading.literally:
        return listing
    return matrix._replace(reading=matrix.reading._replace(literally=(("loops", True),)))


def _arcs_by_type(columns: list[Column]) -> np.ndarray | None:
    """Flag the arcs, if the table has Gephi's Type column."""
    for column in columns:
        if column.is_called("type") and column.looks_like("(?i)(un)?directed|mutual"):
            kinds = as_text(column.cells).str.to_lowercase()
            return kinds.eq_missing("directed").to_numpy()
    return None


def _directed_by(listing: Listing, is_arc: np.ndarray | None) -> Listing:
    if is_arc is None or not is_arc.any():
        return listing
    return listing._replace(edges=mixed(listing.edges, is_arc)[0], directed=True)


def _rows_by_layer(layer: Column) -> dict[Hashable, np.ndarray]:
    rows: dict[Hashable, list[int]] = {}
    for row, name in enumerate(layer.cells.to_list()):
        rows.setdefault(name, []).append(row)
    if any(map(is_missing, rows)):
        raise InputError(f"an edge has no layer in the column {layer.title!r}. Give each one.")
    return {name: np.array(rows[name]) for name in in_sequence(list(rows))}


def _attributes(listing: Listing, columns: list[Column], is_frame: bool) -> Attributes:
    def fields(cells: list[Any]) -> dict[Any, Any]:
        named = zip((column.name for column in columns), cells, strict=True)
        return dict(named) if is_frame else {n: typed(str(c)) for n, c in named if c is not None}

    rows = zip(*listing.edges[:2], *(column.cells.to_list() for column in columns), strict=True)
    return Attributes((), ((listing.nodes[u], listing.nodes[v], fields(c)) for u, v, *c in rows))
