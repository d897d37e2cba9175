"""Turning whatever a caller passes as a graph into a `Graph`."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from modmax.io.listing import Listing
from modmax.io.objects import arrays, libraries, single_cells
from modmax.io.options import ExpectingSides, ReadingOptions
from modmax.model.graph import Attributes, Graph
from modmax.runtime.errors import InputError
from modmax.runtime.forks import polars_is_stuck, with_polars


def as_graph(source: Any, /, *, expects_sides: bool = False, **reading: Any) -> Graph:
    """Convert `source`, which is never changed. The keywords are `ReadingOptions`."""
    options = (ExpectingSides if expects_sides else ReadingOptions)(**reading)
    options = replace(options, weight=None) if options.simple else options
    if polars_is_stuck() and _may_be_a_table(source):
        graph = with_polars(_converted, source, options)
        return replace(graph, _attributes=partial(with_polars, _attributes, source, options))
    return _converted(source, options)


def _may_be_a_table(source: object) -> bool:
    is_frame = hasattr(source, "to_numpy") or _becomes_a_frame(source)
    return is_frame or isinstance(source, str | os.PathLike | np.ndarray)


def _becomes_a_frame(source: object) -> bool:
    return is_a(source, "polars", "LazyFrame") or is_a(source, "pyarrow", "Table")


def _attributes(source: Any, options: ReadingOptions) -> Attributes:
    """Read the source again for its attributes, which a graph leaves behind when it is pickled."""
    nodes, edges = _converted(source, options).attributes()
    return Attributes(list(nodes), list(edges))


def _converted(source: Any, options: ReadingOptions) -> Graph:
    if isinstance(source, str | os.PathLike):
        from modmax.io.files import read_file

        return read_file(os.fspath(source), options)
    if isinstance(source, Graph):
        return _read_again(source, options)
    return _listing(source, options).graph(options)


def is_a(source: object, library: str, kind: str) -> bool:
    # A caller who holds such an object has imported its library already.
    return isinstance(source, getattr(sys.modules.get(library), kind, ()))


def _read_again(graph: Graph, options: ReadingOptions) -> Graph:
    options = replace(options, layer=None) if graph.layers else options
    if (
        options.weight is not None
        and options.layer is None
        and options.directed in (None, graph.directed)
        and options.two_mode in (None, graph.is_two_mode)
        and not (options.loops is False and graph.n_loops)
    ):
        return graph
    listed = graph.nodes, graph.edges(), graph.directed, graph.reading
    listing = Listing(
        *listed, graph._input_order, graph._attributes, graph.sides, graph.is_two_mode
    )
    return replace(listing.graph(options), layers=graph.layers, origins=graph.origins)


def _listing(source: Any, options: ReadingOptions) -> Listing:
    if is_a(source, "networkx", "Graph"):
        return libraries.from_networkx(source, options.weight)
    if is_a(source, "igraph", "Graph"):
        return libraries.from_igraph(source, options.weight)
    if is_a(source, "pandas", "Series") and source.index.nlevels == 2:  # From stack or groupby.
        source = source.rename("weight").reset_index()
    if is_a(source, "anndata", "AnnData"):
        return single_cells.from_anndata(source, options)
    if _becomes_a_frame(source):
        import polars

        source = source.collect() if hasattr(source, "collect") else polars.DataFrame(source)
    if is_a(source, "pandas", "DataFrame") or is_a(source, "polars", "DataFrame"):
        from modmax.io.tables.frames import from_frame

        return from_frame(source, options)
    if is_a(source, "scipy.sparse", "sparray") or is_a(source, "scipy.sparse", "spmatrix"):
        return arrays.listing_of_array(source, options)
    if isinstance(source, np.ndarray):
        return arrays.from_array(source, options)
    if type(source).__module__ == "networkx.classes.reportviews":
        has_keys = bool(getattr(source, "keys", False))  # Those of a multigraph's parallel edges.
        return libraries.from_rows((e[:2] + e[2 + has_keys :] for e in source), options.weight)
    if isinstance(source, Mapping):
        return libraries.from_neighbours(source, options.weight)
    if isinstance(source, Sequence | Set | Iterator):
        rows = list(source)
        if options.format == "matrix" or arrays.is_nested_array(rows, options):
            return arrays.from_array(np.array(rows), options)
        return libraries.from_rows(rows, options.weight)
    raise InputError(
        f"cannot use {type(source).__name__} as a graph. Pass a path, a networkx or igraph graph, "
        "an adjacency matrix, a data frame of edges, or a list of (u, v) or (u, v, weight)."
    )
