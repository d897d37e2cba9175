"""The networks of a study: files, folders, objects and seeded random families."""

import os
import random
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from modmax.io.partitions import read_partition
from modmax.model.graph import Graph
from modmax.model.partition import membership_of
from modmax.model.problem import Problem
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import InputError

FAMILY_SIZE = 10
FAMILIES = ("er", "ba", "planted", "lfr")
BUILT_IN = (
    *(f"example:{name}" for name in ("karate", "lesmis", "florentine", "davis")),
    *(f"random:{family}" for family in ("er", "ba", "planted")),
    "random:lfr:4",
)
_IN_A_FAMILY = re.compile(rf"({'|'.join(FAMILIES)})[_-]\d+", re.IGNORECASE)
_NOT_A_NETWORK = re.compile(
    r"[.~]|readme|licen[cs]e|.*\.(md|cert|png|pdf|svg|html)$", re.IGNORECASE
)


class NamedNetwork(NamedTuple):
    name: str
    problem: Problem
    known: Integers | None = None  # Each node's known label, or -1.

    @property
    def graph(self) -> Graph:
        return self.problem.graph

    @property
    def family(self) -> str | None:
        match = _IN_A_FAMILY.fullmatch(self.name)
        return match[1].lower() if match else None


def gather(graphs: Any, labels: Any, convert: Callable[[Any], Problem]) -> list[NamedNetwork]:
    """Read every network before any work begins, so that a bad one is refused at once."""
    if (
        isinstance(graphs, list)
        and graphs
        and all(isinstance(each, NamedNetwork) for each in graphs)
    ):
        return graphs
    if isinstance(graphs, Mapping):
        given: list[tuple[str | None, Any]] = [(str(name), each) for name, each in graphs.items()]
    else:
        is_many = isinstance(graphs, list | tuple | Iterator)
        given = [(None, each) for each in (graphs if is_many else [graphs])]
    networks: dict[str, NamedNetwork] = {}
    for name, source in given:
        for default, each, planted in _expanded(source, len(networks)):
            title = name if name is not None and each is source else default
            if title in networks:
                raise InputError(f"two networks are called {title!r}. Rename one.")
            graph = (problem := _converted(each, title, convert)).graph
            if graph.n_edges == 0:
                raise InputError(f"{title} has no edges, so no communities. Leave it out.")
            known = _labels_for(title, labels)
            networks[title] = NamedNetwork(
                title, problem, _known(graph, planted if known is None else known)
            )
    if not networks:
        raise InputError("there is no network to study. Give files, or a folder that has some.")
    if labels is not None and all(_labels_for(name, labels) is None for name in networks):
        raise InputError(f"no labels are named like a network, such as {next(iter(networks))!r}")
    return list(networks.values())


def _converted(source: Any, title: str, convert: Callable[[Any], Problem]) -> Problem:
    """Among many networks, an error must say which one it is about."""
    try:
        return convert(source)
    except InputError as error:
        if isinstance(source, str | os.PathLike) and str(error).startswith(f"{source}: "):
            raise
        raise type(error)(f"{title}: {error}") from None


def _stem(path: Path) -> str:
    name = re.sub(r"(\.tar)?\.(gz|bz2|xz|zst|zip)$", "", path.name, flags=re.IGNORECASE)
    return name.removeprefix("out.") if name.startswith("out.") else Path(name).stem


def _files_in(folder: Path) -> list[Path]:
    return sorted(p for p in folder.iterdir() if p.is_file() and not _NOT_A_NETWORK.match(p.name))


def _expanded(source: Any, n_before: int) -> Iterator[tuple[str, Any, Any]]:
    """Yield a name, a graph in any form, and any planted communities."""
    if not isinstance(source, str | os.PathLike):
        yield f"network {n_before + 1}", source, None
    elif (text := str(os.fspath(source))).startswith("random:"):
        yield from _family(text)
    elif text.startswith(("example:", "netzschleuder:")):
        yield text.split(":", 1)[1], source, None
    elif (path := Path(text).expanduser()).is_dir():
        yield from ((_stem(file), file, None) for file in _files_in(path))
    else:
        yield _stem(path), source, None


def _family(text: str) -> Iterator[tuple[str, Any, Any]]:
    match = re.fullmatch(rf"random:({'|'.join(FAMILIES)})(?::(\d{{1,4}}))?", text)
    if match is None:
        raise InputError(
            f"there is no {text!r}. Give random:FAMILY or random:FAMILY:COUNT, where the family "
            f"is one of: {', '.join(FAMILIES)}"
        )
    for index in range(int(match[2] or FAMILY_SIZE)):
        yield f"{match[1]}_{index}", *_generate(match[1], index)


def _generate(family: str, seed: int) -> tuple[Any, Any]:
    """Return a graph and its planted communities. The first two families have 125 to 153 edges."""
    import networkx

    sizes = random.Random(seed)
    graph: Any
    if family == "er":
        return networkx.gnm_random_graph(sizes.randint(50, 70), sizes.randint(125, 153), seed), None
    if family == "ba":
        return networkx.barabasi_albert_graph(sizes.randint(65, 78), 2, seed), None
    if family == "planted":
        graph = networkx.planted_partition_graph(4, 15, 0.27, 0.02, seed)
        return graph, graph.graph["partition"]
    while True:  # The generator gives up on some draws.
        try:
            graph = networkx.LFR_benchmark_graph(
                120, 2.5, 1.5, 0.15, min_degree=3, max_degree=15, min_community=16,
                max_community=40, seed=sizes.getrandbits(32),
            )  # fmt: skip
        except networkx.ExceededMaxIterations:
            continue
        graph.remove_edges_from(list(networkx.selfloop_edges(graph)))
        return graph, {node: min(members) for node, members in graph.nodes(data="community")}


def _labels_for(name: str, labels: Any) -> Any:
    if labels is None or isinstance(labels, Mapping):
        return labels and labels.get(name)
    if not isinstance(labels, str | os.PathLike) or not Path(labels).expanduser().is_dir():
        raise InputError(f"labels cannot be {labels!r}: give a folder, or a mapping by network")
    return next((p for p in _files_in(Path(labels).expanduser()) if _stem(p) == name), None)


def _known(graph: Graph, partition: Any) -> Integers | None:
    """Published labels often miss some nodes, or cover more, so both are allowed."""
    if partition is None:
        return None
    is_path = isinstance(partition, str | os.PathLike)
    membership = membership_of(read_partition(partition, graph) if is_path else partition, graph)
    known = np.array([membership.get(node, -1) for node in graph.nodes])
    if (known >= 0).sum() < len(known) / 2:
        raise InputError(f"the labels miss most nodes, which are named like {graph.nodes[0]!r}")
    return known
