"""Graphs with layers, in which a node has a copy in each layer where it occurs."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from modmax.model.edges import Edges
from modmax.model.graph import Attributes, Graph, Reading, build_graph
from modmax.model.names import in_order
from modmax.runtime.arrays import concatenated
from modmax.runtime.errors import InputError


def stacked(layers: Mapping[Hashable, Graph], reading: Reading) -> Graph:
    """Put the layers side by side. If any is directed, an edge of another is two arcs."""
    if not layers:
        raise InputError("give at least one layer, as {name: graph, ...}")
    if any(layer.layers for layer in layers.values()):
        raise InputError("a layer cannot have layers of its own. Give each of those as a layer.")
    copies = [(node, name) for name, layer in layers.items() for node in layer.nodes]
    nodes = in_order(copies)
    position_of = {node: position for position, node in enumerate(nodes)}
    positions = np.fromiter(map(position_of.__getitem__, copies), np.uint32)
    directed = any(layer.directed for layer in layers.values())
    parts, order, start = [], [], 0
    for layer in layers.values():
        edges = layer.edges().as_arcs() if directed and not layer.directed else layer.edges()
        own = positions[start : start + layer.n_nodes]
        parts.append(Edges(own[edges.sources], own[edges.targets], edges.weights))
        order.append(own[layer.input_order()])
        start += layer.n_nodes
    repeats = sum(layer.reading.merged_repeats for layer in layers.values())
    reading = reading._replace(merged_repeats=repeats)
    edges = Edges._make(concatenated(*parts))
    graph = build_graph(nodes, edges, reading, directed=directed, simple=False)
    origins = tuple(origin for layer in layers.values() for origin in layer.origins)
    return replace(
        graph,
        layers=tuple(layers),
        origins=origins,
        _attributes=partial(_attributes, layers),
        _input_order=np.concatenate(order),
    )


def _attributes(layers: Mapping[Hashable, Graph]) -> Attributes:
    own = {name: layer.attributes() for name, layer in layers.items()}
    return Attributes(
        (((node, name), fields) for name, each in own.items() for node, fields in each.nodes),
        (((u, n), (v, n), fields) for n, each in own.items() for u, v, fields in each.edges),
    )


def in_sequence(names: list[Hashable]) -> list[Hashable]:
    """Order layers by their numbers, as in 1999, t10 or 2020-03-01. Others stay as they come."""
    texts = dict(zip(names, map(str, names), strict=True))
    if all(re.fullmatch(r"-?\d+(\.\d+)?", text) for text in texts.values()):
        return sorted(names, key=lambda name: float(texts[name]))
    numbers = {name: re.findall(r"\d{1,18}", text) for name, text in texts.items()}
    have_one_form = len({re.sub(r"\d+", "0", text) for text in texts.values()}) == 1
    # Day, month and year can come in any order, unless the year is first.
    if have_one_form and all(len(own) < 2 or len(own[0]) == 4 for own in numbers.values()):
        return sorted(names, key=lambda name: list(map(int, numbers[name])))
    return names
