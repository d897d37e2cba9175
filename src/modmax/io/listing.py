"""What every reader and adapter returns."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from modmax.core.edges import Edges
from modmax.core.graph import Graph, Reading, build_graph

# As the `weight` option, this means "the weights, if the input has any".
DEFAULT_WEIGHT = "weight"


class Listing(NamedTuple):
    """Nodes in the order of `name_key`, and edges as the input gave them."""

    nodes: Sequence[Hashable]
    edges: Edges
    directed: bool | None  # None when the input does not say.
    reading: Reading

    def unweighted(self) -> "Listing":
        reading = self.reading._replace(weight_name=None)
        return self._replace(edges=self.edges.unweighted(), reading=reading)

    def graph(self, directed: bool | None, simple: bool) -> Graph:
        """Build the graph, directed as the input declares unless `directed` says otherwise."""
        directed = bool(self.directed if directed is None else directed)
        edges = self.edges.as_arcs() if directed and self.directed is False else self.edges
        return build_graph(self.nodes, edges, self.reading, directed=directed, simple=simple)
