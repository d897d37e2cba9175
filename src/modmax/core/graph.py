"""The graph that every input becomes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from modmax.core.arrays import Floats, Indices, Integers
from modmax.core.edges import Edges, check_weights, is_symmetric_listing, merge_repeats
from modmax.core.errors import InputError


class Reading(NamedTuple):
    """How the input was understood."""

    weight_name: str | None = None  # The column or attribute that held the weights.
    merged_repeats: int = 0
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable graph in compressed sparse row form, with the caller's node names.

    Get one from `modmax.read` or `Graph.from_edges`. Row i lists the edges that leave
    `nodes[i]`. An undirected edge is stored once, in the row of its lower end.
    """

    nodes: tuple[Hashable, ...]
    indptr: Integers
    indices: Indices
    weights: Floats
    directed: bool
    reading: Reading

    def __post_init__(self) -> None:
        for array in (self.indptr, self.indices, self.weights):
            array.flags.writeable = False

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
            strengths = np.ones(len(ends)) if weights is None else np.array(weights, np.float64)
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

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_edges(self) -> int:
        return len(self.indices)

    @cached_property
    def n_loops(self) -> int:
        sources, targets, _ = self.edges()
        return int(np.count_nonzero(sources == targets))

    @property
    def weighted(self) -> bool:
        return bool((self.weights != 1).any())

    def edges(self) -> Edges:
        """Return each edge once, with its ends as positions in `nodes`."""
        sources = np.repeat(np.arange(self.n_nodes), np.diff(self.indptr))
        return Edges(sources, self.indices.astype(np.int64), self.weights)

    def describe(self) -> str:
        """Say in one line how the input was read."""
        weights = "weighted" if self.weighted else "unweighted"
        if self.reading.weight_name:
            weights = f"weights from {self.reading.weight_name}"
        repeats = self.reading.merged_repeats
        parts = [
            counted(self.n_nodes, "node"),
            counted(self.n_edges, "edge"),
            "directed" if self.directed else "undirected",
            weights,
            counted(self.n_loops, "loop"),
            counted(repeats, "repeat") + (" merged" if repeats else ""),
        ]
        return ", ".join([*parts, *self.reading.notes])

    def __repr__(self) -> str:
        return f"<Graph: {self.describe()}>"


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return "no loops", "1 loop" or "1,200 loops"."""
    number = f"{count:,}" if count else "no"
    return f"{number} {noun if count == 1 else plural or noun + 's'}"


def number_integers(ends: np.ndarray) -> tuple[np.ndarray, Integers]:
    """Return the distinct values in order, and each entry's position among them."""
    if ends.size and ends.min() >= 0 and ends.max() < 4 * ends.size:  # These need no sort.
        occurs = np.zeros(int(ends.max()) + 1, np.bool_)
        occurs[ends] = True
        return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[ends]
    values, positions = np.unique(ends, return_inverse=True)
    return values, positions.reshape(ends.shape)


def build_graph(
    nodes: Sequence[Hashable], edges: Edges, reading: Reading, *, directed: bool, simple: bool
) -> Graph:
    """Apply the conventions of `docs/input.md` to a list of edges between sorted nodes."""
    notes = list(reading.notes)
    if simple:
        directed, reading = False, reading._replace(weight_name=None)
        edges = edges._replace(weights=np.ones(len(edges.weights)))
        edges = edges.select(edges.sources != edges.targets)
        notes.append("simplified")
    check_weights(edges, nodes)
    if zeros := int(np.count_nonzero(edges.weights == 0)):
        edges = edges.select(edges.weights > 0)
        notes.append(f"{counted(zeros, 'edge')} of weight 0 dropped")
    if not directed:
        if is_symmetric_listing(edges):
            edges = edges.select(edges.sources <= edges.targets)
            notes.append("each edge listed both ways and counted once")
        edges = edges.undirected()
    merged = merge_repeats(edges)
    check_weights(merged, nodes)  # A sum can overflow.
    repeats = reading.merged_repeats + len(edges.weights) - len(merged.weights)
    return Graph(
        nodes=tuple(nodes),
        indptr=np.cumsum(np.bincount(merged.sources + 1, minlength=len(nodes) + 1)),
        indices=merged.targets.astype(np.uint32),
        weights=np.ones(len(merged.weights)) if simple else merged.weights,
        directed=directed,
        reading=Reading(reading.weight_name, repeats, tuple(notes)),
    )
