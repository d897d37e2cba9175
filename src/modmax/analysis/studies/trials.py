"""One run of one method on one network. A method is a heuristic of ours or any function."""

import inspect
import pkgutil
import random
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

import modmax
from modmax.heuristics.methods import METHODS, method_named
from modmax.model.graph import Graph
from modmax.model.labels import compact
from modmax.model.partition import labels_of
from modmax.model.problem import Problem
from modmax.runtime import interrupts
from modmax.runtime.arrays import Indices
from modmax.runtime.errors import InfeasibleError, InputError, NoPartitionError

Method = str | Callable[..., Any]  # One of `METHODS`, "package.module:function", or a function.
Methods = Method | Iterable[Method] | Mapping[str, Method] | None


class Trial(NamedTuple):
    status: Literal["ok", "failed", "timed out", "skipped", "interrupted"]
    labels: Indices | None = None
    seconds: float | None = None
    note: str = ""


def named_methods(methods: Methods) -> dict[str, Method]:
    """Check the methods, and name each. None stands for all of ours."""
    listed: Any = METHODS if methods is None else methods
    if isinstance(listed, str) or callable(listed):
        listed = [listed]
    if not isinstance(listed, Iterable):
        raise InputError(f"{methods!r} is not a list of methods")
    pairs = methods.items() if isinstance(methods, Mapping) else ((None, each) for each in listed)
    named: dict[str, Method] = {}
    for name, method in pairs:
        if is_ours(method):
            method = method_named(method, []).name
        function = None if is_ours(method) else function_of(method)
        inner = getattr(function, "func", function)
        name = str(name or getattr(inner, "__name__", type(inner).__name__ if function else method))
        if name in named:
            raise InputError(f"two methods are called {name!r}. Give each a name of its own.")
        named[name] = method
    if not named:
        raise InputError("give at least one method")
    return named


def is_ours(method: Method) -> bool:
    return isinstance(method, str) and ":" not in method


def function_of(method: Method) -> Callable[..., Any]:
    try:
        function = pkgutil.resolve_name(method) if isinstance(method, str) else method
    except Exception as error:  # Importing runs the user's code.
        raise InputError(
            f"cannot load {method!r}: {error}. Give package.module:function."
        ) from None
    if not callable(function):
        raise InputError(f"{method!r} is not a method. Give a name or a function.")
    return function


def applies(method: Method, problem: Problem) -> bool:
    """Say whether a method has a form for a problem. The caller's own is taken to have one."""
    return not is_ours(method) or METHODS[str(method)].takes(problem)


def run_trial(
    problem: Problem, method: Method, seed: int, threads: int | None, limit: float
) -> Trial:
    """Run a method, and report any failure. Only ours can be told to stop after `limit` seconds."""
    if is_ours(method):
        return _run_ours(problem, str(method), seed, threads, limit)
    try:
        function, network = function_of(method), _as_networkx(problem.graph)
        offered = {"seed": seed, "problem": problem, "objective": problem.objective}
        offered |= {"resolution": problem.resolution} if problem.has_resolution else {}
        options = {name: offered[name] for name in offered.keys() & _parameters(function)}
        interrupts.defer(False)  # Nothing else would stop it.
        started = time.perf_counter()
        partition = function(network, **options)
        seconds = time.perf_counter() - started
        if interrupts.was_interrupted():
            return Trial("interrupted")
        labels = _labels(problem.graph, partition)
        if faults := problem.constraints.broken_by(labels):
            return Trial("failed", None, seconds, f"it breaks {faults[0]}")
        return Trial("ok", labels, seconds)
    except KeyboardInterrupt:
        return Trial("interrupted")
    except Exception as error:
        return Trial("failed", note=f"{type(error).__name__}: {error}"[:500])
    finally:
        interrupts.defer()


def _run_ours(problem: Problem, method: str, seed: int, threads: int | None, limit: float) -> Trial:
    try:
        result = modmax.detect(problem, method, seed=seed, threads=threads, time_limit=limit)
    except (InfeasibleError, NoPartitionError) as error:
        return Trial("failed", note=str(error).split(". ")[0])
    except InputError as error:
        sentences = str(error).split(". ")
        return Trial("skipped", note=". ".join(sentences[: 1 if applies(method, problem) else 2]))
    note = ", ".join(result.notes)
    if result.status == "interrupted":
        return Trial("interrupted")
    if result.seconds >= limit and method != "memetic":  # Only it has an answer at any time.
        return Trial("timed out", None, result.seconds, note)
    return Trial("ok", result.labels.astype(np.uint32), result.seconds, note)


def rehearse(method: Method | None) -> None:
    """Load what a method or, for None, the exact search needs, so that none of that is timed."""
    if method is None or is_ours(method):
        _run_once(method)
    else:
        function_of(method)


@cache
def _run_once(name: str | None) -> None:
    edges = [(node, (node * step + 1) % 13) for node in range(13) for step in (1, 3)]
    if name is None:
        modmax.optima(edges, threads=1)
    else:
        modmax.detect(edges, name, threads=1, time_limit=0.02)


def seed_global_generators(seed: int) -> None:
    """Make a function that takes no seed repeatable. Only for a process of our own."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002


def _parameters(function: Callable[..., Any]) -> set[str]:
    try:
        return set(inspect.signature(function).parameters) - set(getattr(function, "keywords", ()))
    except ValueError:  # Compiled functions may not tell.
        return set()


def _as_networkx(graph: Graph) -> Any:
    import networkx

    network: Any = networkx.DiGraph() if graph.directed else networkx.Graph()
    network.add_nodes_from(graph.nodes)
    if graph.is_two_mode and graph.sides is not None:
        sides = dict(zip(graph.nodes, map(int, graph.sides), strict=True))
        networkx.set_node_attributes(network, sides, "bipartite")
    is_weighted = graph.weighted
    network.add_edges_from(
        (graph.nodes[source], graph.nodes[target], {"weight": weight} if is_weighted else {})
        for source, target, weight in zip(*(c.tolist() for c in graph.edges()), strict=True)
    )
    return network


def _labels(graph: Graph, partition: Any) -> Indices:
    """Also take CDlib's results, and one label for each node in order."""
    partition = getattr(partition, "communities", partition)
    is_listed = isinstance(partition, np.ndarray | list) and len(partition) == graph.n_nodes
    if is_listed and all(isinstance(label, int | np.integer) for label in partition):
        return compact(np.array(partition))
    return labels_of(graph, partition)
