"""Graphs that are given as nodes and edges with named attributes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from modmax.io.attributes import numeric_among, weight_attribute, with_declared_sides
from modmax.io.listing import Listing, mixed
from modmax.io.numbers import weight_on_line
from modmax.io.options import ReadingOptions
from modmax.io.text import normalised
from modmax.model.edges import Edges
from modmax.model.graph import Attributes, Reading
from modmax.runtime.errors import InputError

MAX_NESTING = 100

Fields = dict[str, Any]


class EdgeRecord(NamedTuple):
    source: str
    target: str
    is_arc: bool
    fields: Fields
    line: int


def check_nesting(depth: int, line: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"line {line} is nested over {MAX_NESTING} deep. Save a flatter file.")


def listing_of_records(
    nodes: Mapping[str, Fields],
    edges: Sequence[EdgeRecord],
    options: ReadingOptions,
    label: str | None,
) -> Listing:
    """`nodes` are by their ids, and `label` is the field, if any, that names them."""
    position = {node: index for index, node in enumerate(nodes)}
    for edge in edges:
        for end in (edge.source, edge.target):
            if end not in position:
                raise InputError(f"line {edge.line} has an edge to {end!r}, which is not a node.")
    examples = dict(chain.from_iterable(edge.fields.items() for edge in edges))
    key, notes = weight_attribute(examples, numeric_among(examples), options.weight)
    listed = Edges(
        np.array([position[edge.source] for edge in edges], np.uint32),
        np.array([position[edge.target] for edge in edges], np.uint32),
        np.array([weight_on_line(e.fields.get(key or "", 1), e.line) for e in edges], np.float64),
    )
    listed, directed = mixed(listed, np.array([edge.is_arc for edge in edges], np.bool_))
    label = None if options.ids else label
    names = names_of(list(nodes), [fields.get(label or "") for fields in nodes.values()])
    reading = Reading(key and f"attribute {key!r}", notes=notes)
    attributes = partial(_attributes, dict(zip(nodes, names, strict=True)), nodes, edges)
    listing = Listing.of(names, listed, directed, reading)._replace(attributes=attributes)
    return with_declared_sides(listing, nodes.values())


def names_of(ids: Sequence[str], labels: Sequence[object]) -> list[str]:
    """Name nodes by their labels. Those that share one get their ids too, as in "Bank (12)"."""
    names = [
        node if label in (None, "") else normalised(str(label))
        for node, label in zip(ids, labels, strict=True)
    ]
    counts = Counter(names)
    if len(counts) < len(names):
        names = [
            f"{n} ({node})" if counts[n] > 1 else n for node, n in zip(ids, names, strict=True)
        ]
    return names if len(set(names)) == len(names) else list(ids)


def _attributes(
    name_of: dict[str, str], nodes: Mapping[str, Fields], edges: Sequence[EdgeRecord]
) -> Attributes:
    return Attributes(
        [(name_of[node], fields) for node, fields in nodes.items()],
        ((name_of[edge.source], name_of[edge.target], edge.fields) for edge in edges),
    )
