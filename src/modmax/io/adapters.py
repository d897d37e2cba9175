"""Turning whatever a caller passes as a graph into a `Graph`."""

import os
import sys
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain
from typing import Any

import numpy as np

from modmax.core.arrays import Floats, Indices, identity
from modmax.core.edges import Edges, is_symmetric_listing, ones
from modmax.core.errors import InputError
from modmax.core.graph import Graph, Reading, number_integers
from modmax.core.names import name_key
from modmax.io.listing import DEFAULT_WEIGHT, Listing


def as_graph(
    source: Any,
    *,
    weight: str | None = DEFAULT_WEIGHT,
    directed: bool | None = None,
    simple: bool = False,
) -> Graph:
    """Convert `source`, which is never changed."""
    if isinstance(source, str | os.PathLike):
        from modmax.io.files import read

        return read(source, weight=weight, directed=directed, simple=simple)
    if simple:
        weight = None
    if isinstance(source, Graph) and weight is not None and directed in (None, source.directed):
        return source
    return _listing(source, weight).graph(directed, simple)


def _listing(source: Any, weight: str | None) -> Listing:
    # A caller who holds such an object has imported its library already.
    networkx, sparse = sys.modules.get("networkx"), sys.modules.get("scipy.sparse")
    if networkx and isinstance(source, networkx.Graph):
        return from_networkx(source, weight)
    if isinstance(source, Graph):
        listing = Listing(source.nodes, source.edges(), source.directed, source.reading)
    elif sparse and sparse.issparse(source):
        listing = _from_matrix(source)
    elif isinstance(source, np.ndarray):
        return _from_array(np.asarray(source), weight)
    elif isinstance(source, Sequence | Set | Iterator) or _is_edge_view(source):
        return _from_rows(source, weight)
    else:
        raise InputError(
            f"cannot use {type(source).__name__} as a graph. Pass a path, a networkx graph, an "
            "adjacency matrix, or a list of (u, v) or (u, v, weight)."
        )
    return listing.unweighted() if weight is None else listing


def _is_edge_view(source: object) -> bool:
    return type(source).__module__ == "networkx.classes.reportviews"


def _number(names: Iterable[Hashable]) -> tuple[list[Hashable], dict[Hashable, int]]:
    nodes = sorted(names, key=name_key)
    return nodes, {node: position for position, node in enumerate(nodes)}


def _positions(names: Iterable[Hashable], position_of: dict[Hashable, int]) -> Indices:
    return np.fromiter(map(position_of.__getitem__, names), np.uint32)


def from_networkx(graph: Any, weight: str | None) -> Listing:
    """List a networkx graph of any of the four kinds."""
    nodes, position_of = _number(graph)
    adjacency = dict(graph.adjacency())
    rows = [adjacency[node] for node in nodes]
    sources = np.repeat(identity(len(nodes)), np.fromiter(map(len, rows), np.int64))
    targets = _positions(chain.from_iterable(rows), position_of)
    attributes = list(chain.from_iterable(row.values() for row in rows))
    if graph.is_multigraph():
        repeats = np.fromiter(map(len, attributes), np.int64)
        sources, targets = np.repeat(sources, repeats), np.repeat(targets, repeats)
        attributes = list(chain.from_iterable(keyed.values() for keyed in attributes))
    name = _weight_attribute(attributes, weight)
    weights = ones(len(sources))
    if name is not None:
        values = [data.get(name, 1) for data in attributes]
        weights = _as_weights(values, nodes, sources, targets)
    edges = Edges(sources, targets, weights)
    if not graph.is_directed():
        edges = edges.select(sources <= targets)
    reading = Reading(None if name is None else f"attribute {name!r}")
    return Listing(nodes, edges, graph.is_directed(), reading)


def _weight_attribute(attributes: list[Any], weight: str | None) -> Hashable:
    """Return the attribute that `weight` names in any letter case, or None for no weights."""
    if weight is None:
        return None
    present: set[Hashable] = set(chain.from_iterable(attributes))
    matches = [key for key in present if str(key).casefold() == str(weight).casefold()]
    if weight in present and (len(matches) == 1 or weight != DEFAULT_WEIGHT):
        return weight
    if len(matches) > 1:
        raise InputError(f"edges have the attributes {sorted(map(str, matches))}: keep just one")
    if not matches and weight != DEFAULT_WEIGHT:
        raise InputError(
            f"no edge has the attribute {weight!r}. They have: {sorted(map(str, present))}"
        )
    return matches[0] if matches else None


def _as_weights(
    values: list[Any], nodes: Sequence[Hashable], sources: Indices, targets: Indices
) -> Floats:
    weights: list[float] = []
    try:
        weights.extend(map(float, values))
    except (TypeError, ValueError, OverflowError):
        edge = len(weights)
        raise InputError(
            f"non-numeric weight on edge ({nodes[sources[edge]]!r}, {nodes[targets[edge]]!r}): "
            f"{values[edge]!r}. Correct it, or pass weight=None to ignore the weights."
        ) from None
    return np.array(weights)


def _from_rows(source: Iterable[Any], weight: str | None) -> Listing:
    rows = list(source)
    for row in rows:
        if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (2, 3):
            raise InputError(f"{row!r} is not an edge. Give each as (u, v) or (u, v, weight).")
    firsts, seconds = [row[0] for row in rows], [row[1] for row in rows]
    try:
        names = dict.fromkeys(chain(firsts, seconds))
    except TypeError as error:
        raise InputError(f"a node must be hashable, like a number or a string: {error}") from None
    for name in names:
        if name is None or name != name:
            raise InputError(f"an edge has {name} for a node. Remove the edges that lack one.")
    nodes, position_of = _number(names)
    sources, targets = _positions(firsts, position_of), _positions(seconds, position_of)
    values = [row[2] if len(row) == 3 and weight is not None else 1 for row in rows]
    if values and isinstance(values[0], Mapping):  # As from networkx's `edges(data=True)`.
        attributes = [value if isinstance(value, Mapping) else {} for value in values]
        name = _weight_attribute(attributes, weight)
        values = [data.get(name, 1) for data in attributes]
    weights = _as_weights(values, nodes, sources, targets)
    return Listing(nodes, Edges(sources, targets, weights), None, Reading())


def _from_array(array: np.ndarray, weight: str | None) -> Listing:
    """A square array is an adjacency matrix. Any other with 2 or 3 columns lists edges."""
    if array.ndim == 2 and array.shape[0] == array.shape[1] and array.dtype.kind in "biuf":
        listing = _from_matrix(array)
        return listing.unweighted() if weight is None else listing
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise InputError(
            f"an array of shape {array.shape} and type {array.dtype} is neither a square "
            "adjacency matrix of numbers nor a list of edges with 2 or 3 columns"
        )
    if array.dtype.kind not in "iu":
        return _from_rows(array.tolist(), weight)
    nodes, ends = number_integers(array[:, :2])
    weighted = array.shape[1] == 3 and weight is not None
    weights = array[:, 2].astype(np.float64) if weighted else ones(len(array))
    return Listing(nodes.tolist(), Edges(ends[:, 0], ends[:, 1], weights), None, Reading())


def _from_matrix(matrix: Any) -> Listing:
    from scipy.sparse import coo_array

    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            f"an adjacency matrix must be square and real, not {matrix.dtype} of shape "
            f"{matrix.shape}"
        )
    entries = coo_array(matrix, dtype=np.float64, copy=True).tocsr().tocoo()  # Adds up repeats.
    nodes = range(matrix.shape[0])
    edges = Edges(entries.row.astype(np.uint32), entries.col.astype(np.uint32), entries.data)
    edges = edges.select(edges.weights != 0)
    symmetric = is_symmetric_listing(edges) or (edges.sources == edges.targets).all()
    return Listing(nodes, edges, None if symmetric else True, Reading())
