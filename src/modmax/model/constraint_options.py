"""Checking a caller's constraints, and putting them in one order whatever the caller's was."""

import os
from collections.abc import Hashable, Iterable
from typing import Any

from modmax.model import options as checks
from modmax.model.constraints import Constraints, Group
from modmax.model.graph import Graph
from modmax.model.options import ProblemOptions
from modmax.runtime.arrays import Floats
from modmax.runtime.errors import InputError

_FORMS = {
    "together": "a list of groups of nodes, such as [['a', 'b'], ['c', 'd', 'e']]",
    "apart": "a list of groups of nodes, such as [['a', 'b'], ['c', 'd', 'e']]",
    "fixed": "a mapping from nodes to labels, such as {'a': 'left', 'b': 'right'}",
}


def constraints_of(graph: Graph, sizes: Floats | None, chosen: ProblemOptions) -> Constraints:
    checked: dict[str, Any] = {}
    for name in ("n_communities", "max_communities"):
        if (count := getattr(chosen, name)) is not None:
            checked[name] = checks.check_whole(name, count, 1)
    for name in ("min_size", "max_size"):
        if (size := getattr(chosen, name)) is not None:
            checked[name] = checks.check_size_limit(name, size)
    for name in ("together", "apart"):
        if (given := getattr(chosen, name)) is not None:
            groups = _groups(graph, name, given)
            checked[name] = tuple(group for group in groups if len(group) > 1)
    if chosen.fixed is not None:
        labels = _groups(graph, "fixed", chosen.fixed)
        checked |= {"fixed": tuple(labels), "fixed_labels": tuple(labels.values())}
    constraints = Constraints(graph.nodes, sizes, **checked)
    constraints.check()
    return constraints


def _groups(graph: Graph, name: str, given: Any) -> dict[Group, Hashable]:
    """Return the distinct groups in order, each with its label, or else its number."""
    if isinstance(given, str | os.PathLike):
        from modmax.io.groups import read_groups, read_labels

        given = (read_labels if name == "fixed" else read_groups)(given, graph)
    if name == "fixed" and (hasattr(given, "columns") or hasattr(given, "membership")):
        from modmax.model.partition import given_labels  # It imports Problem.

        given = given_labels(given, graph)
    position_of = {node: position for position, node in enumerate(graph.nodes)}
    try:
        listed = _by_label(given) if name == "fixed" else dict(enumerate(map(_members, given)))
        groups = [sorted(map(position_of.__getitem__, group)) for group in listed.values()]
    except (TypeError, AttributeError):
        raise InputError(f"{name} must be {_FORMS[name]}, or the path of a table") from None
    except KeyError as error:
        raise InputError(
            f"{name} names the node {error}, which the graph lacks. "
            f"Its nodes are named like {graph.nodes[0]!r}."
        ) from None
    for group in groups:
        if name == "apart" and len(set(group)) < len(group):
            twice = graph.nodes[max(group, key=group.count)]
            raise InputError(f"apart lists {twice!r} twice in one group. List it once.")
    labels = {
        tuple(dict.fromkeys(group)): label for group, label in zip(groups, listed, strict=True)
    }
    return {group: labels[group] for group in sorted(labels)}


def _members(group: Iterable[Hashable]) -> list[Hashable]:
    if isinstance(group, str):
        raise TypeError
    return list(group)


def _by_label(labels: Any) -> dict[Hashable, list[Hashable]]:
    members: dict[Hashable, list[Hashable]] = {}
    for node, label in labels.items():
        if label is None or label != label:
            raise InputError(f"fixed gives node {node!r} the label {label}. Leave a free node out.")
        members.setdefault(label, []).append(node)
    return members
