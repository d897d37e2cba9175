"""The heuristics, which find good partitions without a proof."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import fields
from typing import Any

from modmax.api.calls import SHARED_OPTIONS, public_call, reading_call
from modmax.api.partitioned import with_partition
from modmax.heuristics.methods import method_named
from modmax.heuristics.run import Found, Run
from modmax.io.objects.adapters import as_graph
from modmax.model import options
from modmax.model.builders import objective_of
from modmax.model.dendrogram import Dendrogram
from modmax.model.labels import tidied
from modmax.model.objective import Objective, undirected
from modmax.model.options import CONSTRAINT_NAMES
from modmax.model.partition import Partition, labels_of
from modmax.model.problem import Problem, as_problem
from modmax.model.result import Result, by_size
from modmax.model.scoring import quality_from_sums, quality_of
from modmax.runtime.arrays import Indices, identity
from modmax.runtime.errors import InputError, NoPartitionError
from modmax.runtime.randomness import random_state
from modmax.runtime.stop import Stop
from modmax.runtime.workers import Workers

CPM_ITERATIONS = 3  # Gains tie more often than under modularity, so leiden settles more slowly.


@public_call
def detect(
    graph: object,
    method: str = "leiden",
    *,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = None,
    start: Partition | None = None,
    iterations: float | None = None,
    first_peak: bool = False,
    progress: bool | Callable[[str], None] | None = None,
    **shared: Any,
) -> Result:
    """Find communities with a heuristic. `docs/heuristics.md` defines each.

    Args:
        graph: As for `solve`: a graph in any form, a `Problem` or a result.
        method: cnm, louvain, leicht-newman, combo, belief, paris, leiden, edmot, girvan-newman
            or memetic. Louvain, leiden and memetic take every objective and constraint.
            For `n_communities`, cnm, paris and girvan-newman cut their dendrogram.
        seed: The same seed gives the same partition, with any number of threads.
        threads: None uses the cores that this process may use.
        time_limit: Seconds, after which it returns what it has. Only memetic has one by
            default, of 60 s.
        start: For louvain, leiden and memetic: a partition to improve.
        iterations: For leiden: 2 by default, 3 under cpm. `math.inf` repeats until nothing moves.
        first_peak: For girvan-newman: stop at the first split that does not raise modularity.
        progress: Called at times, on the calling thread, with a few words on the run's state.

    >>> detect("example:karate", "cnm")
    <Result: modularity 0.3806706, 3 communities, heuristic>
    """
    given = {"start": start, "iterations": iterations, "first_peak": first_peak or None}
    extra: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    chosen = method_named(method, list(extra))
    if iterations not in (None, math.inf):
        options.check_whole("iterations", iterations, 1)
    seed = options.check_seed(seed)
    stop = Stop(options.check_time_limit(chosen.time_limit if time_limit is None else time_limit))
    problem, start = with_partition(graph, start, **shared)
    network = problem.graph
    chosen.check(problem)
    objective = searched = objective_of(problem)
    if chosen.name == "leiden" and problem.objective == "cpm":
        extra.setdefault("iterations", CPM_ITERATIONS)
    notes = []
    if network.directed and not chosen.has_directed_form:
        searched = undirected(objective)
        notes.append(f"{chosen.name} ignores directions; the modularity is the directed one")
    if start is not None:
        extra["start"] = tidied(problem.constraints, objective, labels_of(network, start))

    with stop.on_interrupt(), Workers.start(options.check_threads(threads)) as workers:
        run = Run(
            random_state(seed),
            stop,
            workers,
            progress if callable(progress) else lambda _text: None,
        )
        if problem.constraints and chosen.takes_every_objective:
            found = _constrained(problem, objective, chosen.name, run, extra)
        else:
            found = chosen.function(searched, run, **extra)
        was_stopped = stop.due()
        # Splitting a community that is not connected never lowers the quality.
        labels = (
            found.labels
            if found.is_connected
            else tidied(problem.constraints, objective, found.labels)
        )
    notes += [found.note] if found.note else []
    notes += ["the time limit ended the run"] if was_stopped and not stop.interrupted else []
    dendrogram = None
    if found.merges is not None and not was_stopped:
        dendrogram = Dendrogram(network.n_nodes, found.merges, found.heights)
    result = Result(
        problem=problem,
        labels=by_size(labels),
        quality=_quality(problem, objective, found, labels),
        upper_bound=None,
        status="interrupted" if stop.interrupted else "heuristic",
        method=chosen.name,
        seed=seed,
        seconds=stop.elapsed,
        notes=tuple(notes),
        _levels=found.levels,
        _dendrogram=dendrogram,
    )
    if (count := problem.constraints.n_communities) is not None and dendrogram is not None:
        result = result.cut(count)
    if problem.constraints.broken_by(result.labels):
        raise NoPartitionError(
            f"{chosen.name} was stopped before it had a partition that meets the constraints. "
            "Give it more time."
        )
    return result


def _quality(problem: Problem, objective: Objective, found: Found, labels: Indices) -> float:
    """Weights of 1 add up alike in any order, so the coarsest graph gives the same score sooner."""
    is_counted = problem.is_plain and not problem.graph.weighted
    if is_counted and found.is_connected and found.coarsest is not None:
        return quality_from_sums(problem, found.coarsest, found.levels[-1])
    return quality_of(problem, objective, labels)


def _constrained(
    problem: Problem, objective: Objective, method: str, run: Run, extra: dict[str, Any]
) -> Found:
    from modmax.heuristics.constrained import search
    from modmax.heuristics.splinters import splinter_note

    labels = search(objective, problem.constraints, run, method=method, **extra)
    if labels is None and run.stop.interrupted:
        raise KeyboardInterrupt
    if labels is None:
        ending, remedy = "gave up", "Use solve, which can also prove that there is none"
        if run.stop.due():
            ending, remedy = "was stopped", "Give it more time"
        raise NoPartitionError(
            f"{method} {ending} before it found a partition that meets the constraints. {remedy}."
        )
    return Found(labels, note=splinter_note(problem, objective, labels))


def split(
    graph: object,
    community: Iterable[Hashable],
    method: str = "leiden",
    **options: Any,
) -> Result:
    """Find the sub-communities of one community, by treating it as a graph of its own.

    Modularity cannot see groups that are small beside the whole graph; this can. The result and
    its quality are the community's own.

    Args:
        graph: The whole graph in any form, or a `Problem` or a result, whose objective it keeps.
        community: The nodes to split, such as one of `Result.communities`.
        method: As for `detect`.
        options: Those of `detect`. Constraints are on the sub-communities.

    >>> import networkx
    >>> ring = networkx.ring_of_cliques(40, 4)
    >>> whole = detect(ring)
    >>> {len(clique) for clique in split(ring, whole.communities[0]).communities}
    {4}
    """
    names = {each.name for group in SHARED_OPTIONS for each in fields(group)} & options.keys()
    names -= set(CONSTRAINT_NAMES)
    whole = as_problem(graph, **{name: options.pop(name) for name in names}).without_constraints()
    part = whole.graph.subgraph(community)
    if part.n_edges == 0:
        raise InputError("this community has no edge inside it, so there is nothing to split")
    return detect(as_problem(part, whole), method, **options)


@reading_call
def edge_betweenness(
    graph: object,
    *,
    threads: int | None = None,
    progress: bool | Callable[[str], None] | None = None,
    **reading: Any,
) -> dict[tuple[Hashable, Hashable], float]:
    """Return, for each edge, how many pairs of nodes have their shortest path along it.

    Tied paths share their pair. A path's length is its number of edges, whatever their weights
    and directions. Each edge is a key once, with its nodes in the order of `Graph.nodes`.

    Args:
        graph: A graph in any form that `read` takes. No path leads from one layer to another.
        threads: None uses the cores that this process may use.
        progress: Called at times with a few words on the run's state.

    >>> edge_betweenness([("a", "b"), ("b", "c"), ("c", "d")])
    {('a', 'b'): 3.0, ('b', 'c'): 4.0, ('c', 'd'): 3.0}
    """
    from modmax.heuristics.betweenness import Paths, betweenness

    network = as_graph(graph, **reading)
    if network.n_edges == 0:
        return {}
    uncoupled = Problem(network, objective="signed", coupling=0 if network.layers else None)
    paths, nodes = Paths.of(objective_of(uncoupled)), network.nodes
    with Workers.start(options.check_threads(threads)) as workers:
        run = Run(
            random_state(0), Stop(), workers, progress if callable(progress) else lambda _text: None
        )
        counts = betweenness(paths, identity(len(nodes)), len(paths.neighbours), run) / 2
    edges = zip(paths.first.tolist(), paths.second.tolist(), counts.tolist(), strict=True)
    return {(nodes[first], nodes[second]): count for first, second, count in edges}
