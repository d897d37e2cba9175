"""The graph that every input becomes."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from modmax.model.edges import (
    Edges,
    adjacency_of,
    check_weights,
    is_symmetric_listing,
    merge_repeats,
    ones,
)
from modmax.model.options import spelled
from modmax.model.wording import counted
from modmax.runtime.arrays import Flags, Indices, Links, identity
from modmax.runtime.errors import InputError


class Reading(NamedTuple):
    """How the input was understood."""

    weight_name: str | None = None  # The column or attribute that held the weights.
    merged_repeats: int = 0
    notes: tuple[str, ...] = ()
    # The options that would have kept the input as it stands, where a default changed it.
    literally: tuple[tuple[str, object], ...] = ()

    def noting(self, *notes: str, **literally: object) -> "Reading":
        return self._replace(
            notes=(*self.notes, *notes), literally=(*self.literally, *literally.items())
        )


class Attributes(NamedTuple):
    """What else the input said about its nodes and edges."""

    nodes: Iterable[tuple[Hashable, Mapping[Any, Any]]]
    edges: Iterable[tuple[Hashable, Hashable, Mapping[Any, Any]]]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable graph in compressed sparse row form, with the caller's node names.

    Get one from `modmax.read` or `Graph.from_edges`. Row i lists the edges that leave
    `nodes[i]`, in order. An undirected edge is in the rows of both its ends.
    """

    nodes: tuple[Hashable, ...]
    _adjacency: Links
    directed: bool
    n_loops: int
    reading: Reading
    # In a graph that may be two-mode, whether each node is on the second side. Every edge crosses.
    sides: Flags | None = None
    is_two_mode: bool = False  # Whether the input declares those sides.
    layers: tuple[Hashable, ...] = ()  # Their names in order. Nodes are then (node, layer).
    origins: tuple[os.stat_result, ...] = ()  # The files that it was read from.
    _input_order: Indices | None = None
    _attributes: Callable[[], Attributes] | None = None  # Gathered only for an export.

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_attributes": None}  # They can hold anything, pickled or not.

    def input_order(self) -> Indices:
        """Return the positions in `nodes` in the input's order, if it listed its nodes."""
        return identity(self.n_nodes) if self._input_order is None else self._input_order.copy()

    def adjacency(self) -> Links:
        """Return `indptr`, `indices` and the weights, all read-only."""
        views = [array.view() for array in self._adjacency]
        for view in views:
            view.flags.writeable = False
        return Links._make(views)

    @staticmethod
    def from_edges(
        edges: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        directed: bool = False,
        simple: bool = False,
    ) -> "Graph":
        """Build a graph from an (m, 2) integer array. Its nodes are the integers that occur.

        >>> Graph.from_edges([[10, 20], [20, 30]], weights=[1, 2.5])
        <Graph: 3 nodes, 2 edges, undirected, weighted, no loops, no repeats>
        """
        try:
            ends = np.asarray(edges)
            strengths = ones(len(ends)) if weights is None else np.array(weights, np.float64)
        except (TypeError, ValueError) as error:
            raise InputError(f"edges and weights must be arrays of numbers: {error}") from None
        if ends.ndim != 2 or ends.shape[1] != 2 or ends.dtype.kind not in "iu":
            raise InputError(
                f"edges must be an (m, 2) array of integers, not {ends.dtype} of shape "
                f"{ends.shape}. For other node names, pass a list of (u, v) pairs as the graph."
            )
        if strengths.shape != (len(ends),):
            raise InputError(f"give one weight per edge: {len(ends)}, not {strengths.shape}")
        nodes, numbers = number_integers(ends)
        listed = Edges(numbers[:, 0], numbers[:, 1], strengths)
        return build_graph(nodes.tolist(), listed, Reading(), directed=directed, simple=simple)

    @staticmethod
    def from_layers(layers: Mapping[Hashable, Any], **reading: Any) -> "Graph":
        """Build a graph from named layers in order, each in any form that `modmax.read` takes.

        >>> Graph.from_layers({2020: [("a", "b")], 2021: [("a", "c")]}).nodes
        (('a', 2020), ('a', 2021), ('b', 2020), ('c', 2021))
        """
        import modmax
        from modmax.model.layers import stacked

        if not isinstance(layers, Mapping):
            raise InputError(
                f"give the layers as {{name: graph, ...}}, not {type(layers).__name__}"
            )
        graphs = {name: modmax.read(layer, **reading) for name, layer in layers.items()}
        return stacked(graphs, Reading())

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        entries = len(self._adjacency.indices)
        return entries if self.directed else (entries + self.n_loops) // 2

    @cached_property
    def weighted(self) -> bool:
        return bool((self._adjacency.values != 1).any())

    @property
    def signed(self) -> bool:
        return bool(self._adjacency.values.min(initial=0) < 0)

    def check_unsigned(self) -> None:
        """Refuse negative weights, for an objective that is undefined with them."""
        if self.signed:
            edges = self.edges()
            source, target, weight = (column[edges.weights.argmin()] for column in edges)
            raise InputError(
                f"negative weight on edge ({self.nodes[source]!r}, {self.nodes[target]!r}): "
                f"{weight}. For signed weights, such as correlations, choose "
                f"{spelled(objective='signed')}, or signed-asymmetric, cpm or correlation."
            )

    def edges(self) -> Edges:
        """Return each edge once, with its ends as positions in `nodes`."""
        indptr, targets, weights = self.adjacency()
        edges = Edges(np.repeat(identity(self.n_nodes), np.diff(indptr)), targets, weights)
        return edges if self.directed else edges.select(edges.sources <= targets)

    def subgraph(self, nodes: Iterable[Hashable]) -> "Graph":
        """Return the graph of these nodes and the edges among them."""
        try:
            wanted = set(nodes)
        except TypeError:
            raise InputError(f"{nodes!r} is not a collection of nodes") from None
        kept = np.fromiter(map(wanted.__contains__, self.nodes), np.bool_)
        if strangers := wanted.difference(self.nodes):
            raise InputError(f"the graph has no node {strangers.pop()!r}")
        edges, position = self.edges(), (np.cumsum(kept) - 1).astype(np.uint32)
        sources, targets, weights = edges.select(kept[edges.sources] & kept[edges.targets])
        graph = build_graph(
            list(compress(self.nodes, kept)),
            Edges(position[sources], position[targets], weights),
            Reading(self.reading.weight_name),
            directed=self.directed,
            simple=False,
        )
        sides = None if self.sides is None else self.sides[kept]
        return replace(graph, sides=sides, is_two_mode=self.is_two_mode, layers=self.layers)

    def describe(self) -> str:
        """Say in one line how the input was read."""
        weights = "weighted" if self.weighted else "unweighted"
        if self.reading.weight_name:
            weights = f"weights from {self.reading.weight_name}"
        repeats = self.reading.merged_repeats
        parts = [
            counted(self.n_nodes, "node"),
            counted(self.n_edges, "edge"),
            *self._structure(),
            "directed" if self.directed else "undirected",
            weights,
            counted(self.n_loops, "loop"),
            counted(repeats, "repeat") + (" merged" if repeats else ""),
        ]
        return ", ".join([*parts, *self.reading.notes])

    def _structure(self) -> list[str]:
        if self.layers:
            shown = (
                self.layers if len(self.layers) <= 4 else [*self.layers[:2], "…", self.layers[-1]]
            )
            return [f"{counted(len(self.layers), 'layer')} ({', '.join(map(str, shown))})"]
        if self.is_two_mode and self.sides is not None:
            second = int(self.sides.sum())
            return [f"bipartite with {self.n_nodes - second:,} rows and {second:,} columns"]
        return []

    def attributes(self) -> Attributes:
        """Return what else the input said about its nodes and edges. Pickling drops that."""
        return self._attributes() if self._attributes else Attributes((), ())

    def node_values(self, name: str) -> dict[Hashable, Any]:
        """Return a node attribute of the input, for the nodes that have it."""
        fields = dict(self.attributes().nodes)
        values = {node: own[name] for node, own in fields.items() if own.get(name) is not None}
        if not values:
            present = sorted({str(key) for own in fields.values() for key in own})
            remedy = (
                f"They have: {present[:20]}"
                if present
                else "Give a graph that has it, as in GraphML."
            )
            raise InputError(f"no node has the attribute {name!r}. {remedy}")
        return values

    def advice_on_mismatch(self) -> str:
        """Say how to get the graph that a stored result or certificate was made from."""
        if literally := dict(self.reading.literally):
            return f"If the input is the same, read it as it stands, with {spelled(**literally)}."
        return (
            "If the input is the same, read it the same way: check the options source, target, "
            "weight, layer, directed, loops, two_mode, simple, ids and format."
        )

    def __repr__(self) -> str:
        return f"<Graph: {self.describe()}>"


def number_integers(ends: np.ndarray) -> tuple[np.ndarray, Indices]:
    """Return the distinct values in order, and each entry's position among them."""
    are_small = ends.size and ends.min() >= 0 and ends.max() < 4 * ends.size
    if are_small and ends.dtype.kind != "f":  # These need no sort.
        occurs = np.zeros(int(ends.max()) + 1, np.bool_)
        occurs[ends] = True
        if occurs.all():
            return np.flatnonzero(occurs), ends.astype(np.uint32, copy=False)
        return np.flatnonzero(occurs), (np.cumsum(occurs) - 1).astype(np.uint32)[ends]
    values, positions = np.unique(ends, return_inverse=True)
    return values, positions.astype(np.uint32).reshape(ends.shape)


def build_graph(
    nodes: Sequence[Hashable], edges: Edges, reading: Reading, *, directed: bool, simple: bool
) -> Graph:
    """Apply the conventions of `docs/graphs.md` to a list of edges between sorted nodes."""
    notes = list(reading.notes)
    if simple:
        directed, reading = False, reading._replace(weight_name=None)
        edges = edges.select(edges.sources != edges.targets).unweighted()
        notes.append("simplified")
    check_weights(edges, nodes)
    if zeros := int(np.count_nonzero(edges.weights == 0)):
        edges = edges.select(edges.weights != 0)
        notes.append(f"{counted(zeros, 'edge')} of weight 0 dropped")
    if not directed:
        if is_symmetric_listing(edges):
            edges = edges.select(edges.sources <= edges.targets)
            notes.append("each edge listed both ways and counted once")
        edges = edges.undirected()
    n_listed, edges = len(edges.weights), merge_repeats(edges)
    check_weights(edges, nodes)  # A sum can overflow.
    repeats = reading.merged_repeats + n_listed - len(edges.weights)
    if cancelled := int(np.count_nonzero(edges.weights == 0)):
        edges = edges.select(edges.weights != 0)
        notes.append(f"{counted(cancelled, 'edge')} dropped, whose weights add up to 0")
    if simple:
        edges = edges.unweighted()
    return Graph(
        nodes=tuple(nodes),
        _adjacency=adjacency_of(edges, len(nodes), directed),
        directed=directed,
        n_loops=int(np.count_nonzero(edges.sources == edges.targets)),
        reading=reading._replace(merged_repeats=repeats, notes=tuple(notes)),
    )
