"""Other libraries' graphs, and lists of edges."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain, compress, repeat
from typing import Any

import numpy as np

from modmax.io.attributes import numeric_among, weight_attribute, with_declared_sides
from modmax.io.listing import Listing
from modmax.io.options import DEFAULT_WEIGHT
from modmax.model.edges import Edges, ones
from modmax.model.graph import Attributes, Reading
from modmax.model.names import in_order, is_missing
from modmax.runtime.arrays import Floats, Indices
from modmax.runtime.errors import InputError


def _number(names: Iterable[Hashable]) -> tuple[list[Hashable], dict[Hashable, int]]:
    nodes = in_order(names)
    return nodes, dict(zip(nodes, range(len(nodes)), strict=True))


def _positions(names: Iterable[Hashable], position_of: dict[Hashable, int]) -> Indices:
    return np.fromiter(map(position_of.__getitem__, names), np.uint32)


def from_networkx(graph: Any, weight: Any, *, exactly: bool = False) -> Listing:
    """List a networkx graph of any kind. `exactly` takes `weight` as networkx itself would."""
    nodes, position_of = _number(graph)
    adjacency = dict(graph.adjacency())
    order, rows = _positions(adjacency, position_of), adjacency.values()
    sources = np.repeat(order, np.fromiter(map(len, rows), np.int64))
    targets = _positions(chain.from_iterable(rows), position_of)
    is_kept = graph.is_directed() | (sources <= targets)
    sources, targets, attributes = sources[is_kept], targets[is_kept], []
    if weight is not None or graph.is_multigraph():
        every = chain.from_iterable(row.values() for row in rows)
        attributes = list(compress(every, is_kept.tolist()))
    if graph.is_multigraph():
        repeats = np.fromiter(map(len, attributes), np.int64)
        sources, targets = np.repeat(sources, repeats), np.repeat(targets, repeats)
        attributes = list(chain.from_iterable(keyed.values() for keyed in attributes))
    name, reading = (weight, Reading()) if exactly else _weights_among(attributes, weight)
    weights = ones(len(sources))
    if name is not None:
        weights = as_weights([data.get(name, 1) for data in attributes], nodes, sources, targets)
    edges, attributed = Edges(sources, targets, weights), partial(_networkx_attributes, graph)
    listing = Listing(nodes, edges, graph.is_directed(), reading, order, attributed)
    return with_declared_sides(listing, graph.nodes.values())


def _networkx_attributes(graph: Any) -> Attributes:
    return Attributes(graph.nodes(data=True), graph.edges(data=True))


def from_igraph(graph: Any, weight: str | None) -> Listing:
    """Nodes are the vertices' names if each has its own, and otherwise their indices."""
    names = graph.vs["name"] if "name" in graph.vs.attributes() else [None]
    if None in names or len(set(names)) < len(names):
        names = range(graph.vcount())
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.uint32)
    edges = Edges(ends[::2], ends[1::2], ones(graph.ecount()))
    name, reading = _weights_among([edge.attributes() for edge in graph.es[:1]], weight)
    if name is not None:
        values = [1 if value is None else value for value in graph.es[name]]
        edges = edges._replace(weights=as_weights(values, names, edges.sources, edges.targets))
    listing = Listing.of(names, edges, graph.is_directed(), reading)
    if keys := {"bipartite", "type"}.intersection(graph.vs.attributes()):
        listing = listing.with_sides(graph.vs[min(keys)])
    return listing._replace(attributes=partial(_igraph_attributes, graph, names))


def _igraph_attributes(graph: Any, names: Sequence[Hashable]) -> Attributes:
    nodes = list(zip(names, (vertex.attributes() for vertex in graph.vs), strict=False))
    edges = (e for e in graph.es if max(e.tuple) < len(names))
    return Attributes(nodes, ((names[e.source], names[e.target], e.attributes()) for e in edges))


def _weights_among(
    attributes: Sequence[Mapping[Any, Any]], weight: str | None
) -> tuple[Hashable, Reading]:
    """Return the attribute that holds the weights, by the same rule as for a file."""
    filled = list(filter(None, attributes))
    present = set(chain.from_iterable(filled))
    examples = {key: next(own[key] for own in filled if key in own) for key in present}
    name, notes = weight_attribute(present, numeric_among(examples), weight)
    reading = Reading(None if name is None else f"attribute {name!r}", notes=notes)
    is_a_guess = weight == DEFAULT_WEIGHT and str(name).lower() not in ("none", DEFAULT_WEIGHT)
    return name, reading.noting(weight=None) if is_a_guess else reading


def as_weights(
    values: Any, nodes: Sequence[Hashable], sources: Indices, targets: Indices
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


def number_ends(
    firsts: list[Any], seconds: list[Any], listed: Iterable[Any] = ()
) -> tuple[list[Hashable], Indices, Indices]:
    """Return the nodes in order, and the positions of the edges' two ends among them."""
    try:
        names = dict.fromkeys(chain(firsts, seconds, listed))
    except TypeError as error:
        raise InputError(f"a node must be hashable, like a number or a string: {error}") from None
    for name in names:
        if is_missing(name):
            raise InputError(f"an edge has {name} for a node. Remove the edges that lack one.")
    nodes, position_of = _number(names)
    return nodes, _positions(firsts, position_of), _positions(seconds, position_of)


def from_neighbours(neighbours: Mapping[Any, Any], weight: str | None) -> Listing:
    """List {node: neighbours}, or {node: {neighbour: its weight or its attributes}}."""
    are_lists = all(
        isinstance(own, Collection) and type(own) is not str for own in neighbours.values()
    )
    lists = list(neighbours.values()) if are_lists else []
    others = list(chain.from_iterable(lists))
    # The columns of a table, or the layers of a graph, would pass for a few huge stars.
    if not any(isinstance(other, Hashable) and other in neighbours for other in others):
        raise InputError(
            "a dict is a graph if it gives each node's neighbours, and some of those are keys too. "
            "Otherwise pass a data frame or a list of (u, v), or use Graph.from_layers."
        )
    firsts = list(chain.from_iterable(map(repeat, neighbours, map(len, lists))))
    values = chain.from_iterable(
        own.values() if isinstance(own, Mapping) and weight is not None else repeat(1, len(own))
        for own in lists
    )
    return _listed(number_ends(firsts, others, neighbours), list(values), weight)


def from_rows(source: Iterable[Any], weight: str | None, listed: Iterable[Any] = ()) -> Listing:
    """List edges. The nodes that are `listed` stay even if they have none."""
    rows = list(source)
    for row in rows:
        if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (2, 3):
            raise InputError(f"{row!r:.60} is not an edge. Give each as (u, v) or (u, v, weight).")
    ends = number_ends([row[0] for row in rows], [row[1] for row in rows], listed)
    values = [row[2] if len(row) == 3 and weight is not None else 1 for row in rows]
    return _listed(ends, values, weight)


def _listed(
    ends: tuple[list[Hashable], Indices, Indices], values: list[Any], weight: str | None
) -> Listing:
    """`values` has each edge's weight, or its attributes."""
    (nodes, sources, targets), reading = ends, Reading()
    if values and isinstance(values[0], Mapping):  # As from networkx's `edges(data=True)`.
        attributes = [value if isinstance(value, Mapping) else {} for value in values]
        name, reading = _weights_among(attributes, weight)
        values = [data.get(name, 1) for data in attributes]
    weights = as_weights(values, nodes, sources, targets)
    edges = Edges(sources, targets, weights)
    if _are_keys(edges):
        raise InputError(
            "the third values count each pair's repeats from 0, as a multigraph's keys do. Pass "
            "the multigraph itself, or weight=None."
        )
    return Listing(nodes, edges, None, reading)


def _are_keys(edges: Edges) -> bool:
    if edges.weights[:1].any() or not edges.weights.any():
        return False
    seen: Counter[frozenset[int]] = Counter()
    for source, target, weight in zip(*(column.tolist() for column in edges), strict=True):
        if weight not in (0, seen[pair := frozenset((source, target))]):
            return False
        seen[pair] += 1
    return True
