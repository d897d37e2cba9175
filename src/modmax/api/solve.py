"""The best partition, with a proof or a bound."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any, Literal

from modmax.api.calls import public_call
from modmax.api.partitioned import with_partition
from modmax.certificate.claim import pack_claim
from modmax.certificate.records import Certificate
from modmax.exact.checkpoint.keeper import checkpoint_at
from modmax.exact.claim import Claim
from modmax.exact.memory import Memory
from modmax.exact.presolve.instance import Instance
from modmax.exact.search.decomposition import Decomposition
from modmax.exact.settings import Settings
from modmax.exact.solver import Answer, Watcher, maximise
from modmax.model import options
from modmax.model.labels import tidied
from modmax.model.objective import Objective
from modmax.model.partition import Partition, labels_of
from modmax.model.problem import Problem, as_problem
from modmax.model.result import Progress, Result, Status, by_size, relative_gap
from modmax.model.scoring import quality_of
from modmax.runtime.arrays import Indices
from modmax.runtime.errors import InputError
from modmax.runtime.executors import check_executor
from modmax.runtime.output import check_output, replacing
from modmax.runtime.stop import Stop

TRACE_GROWTH = 1.01  # The trace keeps a state each time the run has grown this much longer.
NO_ATTRACTION = "too many nodes have a negative edge to list their pairs, so the bound is weaker"
NO_CONSTRAINTS = (
    "the graph is too large for a bound that uses the constraints, so this ignores them"
)


@public_call
def solve(
    graph: object,
    *,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    memory_limit: float | None = None,
    gap: float = 0.0,
    engine: Literal["auto", "ip"] = "auto",
    certificate: bool = False,
    start: Partition | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    progress: bool | Callable[[Progress], None] | None = None,
    **shared: Any,
) -> Result:
    """Find the partition of highest quality, by default modularity, with a proof or a bound.

    Args:
        graph: A `Graph`, a path, a networkx or igraph graph, a SciPy or NumPy adjacency matrix,
            a data frame of edges, or a list or array of `(u, v)` or `(u, v, weight)`; or a
            `Problem` or a result.
        seed: Picks among tied optima. The thread count and the order of the input do not.
        threads: None uses the cores that this process may use.
        time_limit: Seconds, or None for no limit. Ctrl-C raises `Interrupted` with the best so far.
        memory_limit: Gigabytes; a lower one gives a weaker bound. None is 4, or more if the graph
            alone needs most of that.
        gap: Stop once the partition is proven to be within this fraction of the maximum.
        engine: "ip" solves the reference integer program with HiGHS, far more slowly.
        certificate: Keep a proof of the bound in `Result.certificate`, for `verify`.
        start: A partition that you already have. The result is at least as good, if this one
            meets the constraints.
        checkpoint: A file that keeps the search, at intervals and when the run ends. If it
            exists, the search goes on from it. The time limit is for each run.
        executor: Runs the subtrees of the search, such as a Dask client or a process pool. Which
            of several tied optima you get then depends on timing.
        progress: True shows a bar. A function is called often, on the calling thread, with the
            state of the search.

    >>> solve("example:karate")
    <Result: modularity 0.4197896, 4 communities, optimal>
    """
    gap = options.check_gap(gap)
    if engine not in ("auto", "ip"):
        raise InputError(f"engine cannot be {engine!r}: give 'auto' or 'ip'")
    given = {"certificate": certificate or None, "checkpoint": checkpoint, "executor": executor}
    if engine == "ip" and (names := [name for name in given if given[name] is not None]):
        raise InputError(f"the ip engine has no {names[0]}. Use the default engine.")
    check_executor(executor)
    settings = Settings.checked(seed, threads, time_limit)._replace(certify=bool(certificate))
    (problem, start), stop = with_partition(graph, start, **shared), settings.stop
    if engine == "ip":
        refuse_constraints(problem, "the integer program")
    memory = Memory.within(options.check_memory_limit(memory_limit), problem.graph)
    settings = settings._replace(memory=memory, executor=executor)
    trace: list[Progress] = []
    with stop.on_interrupt():
        instance = Instance.of(problem, memory)
        if start is not None:
            labels = tidied(problem.constraints, instance.target, labels_of(problem.graph, start))
            settings = settings._replace(start=labels)
        watch = watcher(instance.target, stop, progress, gap, trace)
        if engine == "ip":
            from modmax.exact.ip.program import maximise_by_ip

            answer = maximise_by_ip(instance, settings, watch)
            result = replace(result_of(problem, instance, answer, settings, gap), method="ip")
        else:
            with checkpoint_at(checkpoint, problem, instance, settings) as kept:
                if kept is not None and kept.has_proof:  # A later run may ask for it again.
                    settings = settings._replace(certify=True)
                answer, parts = maximise(instance, settings, watch, checkpoint=kept)
            result = result_of(problem, instance, answer, settings, gap)
            if certificate:
                result = replace(result, certificate=_certificate(result, instance, parts))
    last = Progress(result.quality, result.upper_bound or 0.0, stop.elapsed)
    return replace(result, seconds=last.seconds, trace=(*trace, last))


def refuse_constraints(problem: Problem, what: str) -> Problem:
    if problem.constraints:
        raise InputError(f"{what} takes no constraints. Use solve, with its default engine.")
    return problem


def watcher(
    objective: Objective,
    stop: Stop,
    progress: bool | Callable[[Progress], None] | None,
    gap: float = 0.0,
    trace: list[Progress] | None = None,
) -> Watcher:
    def watch(value: float, bound: float) -> bool:
        bound = max(bound, value)
        state = Progress(objective.quality(value), objective.quality(bound), stop.elapsed)
        if trace is not None and (not trace or state.seconds > TRACE_GROWTH * trace[-1].seconds):
            trace.append(state)
        if callable(progress):
            progress(state)
        return gap > 0 and state.gap < gap

    return watch


def result_of(
    problem: Problem, instance: Instance, answer: Answer, settings: Settings, gap: float = 0.0
) -> Result:
    """Score an engine's partition afresh, and say honestly how the run ended."""
    objective, stop = instance.target, settings.stop
    labels = _or_start(instance, tidied(problem.constraints, objective, answer.labels), settings)
    if answer.excess is None:
        claim = Claim(quality_of(problem, objective, labels), objective.quality(answer.bound), None)
    else:
        claim = Claim.of(instance, labels, answer.excess)
    status: Status
    if claim.tolerance is not None:
        status = "optimal"
    elif stop.interrupted:
        status = "interrupted"
    elif gap > 0 and relative_gap(claim.quality, claim.upper_bound) <= gap:
        status = "gap_reached"
    elif answer.excess is not None:
        status = "precision_limit"
    else:
        status = "time_limit" if stop.remaining == 0 else "memory_limit"
    return Result(
        problem=problem,
        labels=by_size(labels),
        status=status,
        method="exact",
        seed=settings.seed,
        seconds=stop.elapsed,
        notes=_notes(problem, instance, labels),
        **claim._asdict(),
    )


def _or_start(instance: Instance, labels: Indices, settings: Settings) -> Indices:
    """The caller's start can be better by less than the search, in floats, can see."""
    start = settings.start
    if start is None or not instance.allows(start):
        return labels
    return max(labels, start, key=instance.quality)


def _notes(problem: Problem, instance: Instance, labels: Indices) -> tuple[str, ...]:
    notes = [NO_ATTRACTION] * instance.drops_attraction
    notes += [NO_CONSTRAINTS] * instance.drops_constraints
    if problem.constraints:
        from modmax.heuristics.splinters import splinter_note

        notes += filter(None, [splinter_note(problem, instance.target, labels)])
    return tuple(notes)


def _certificate(result: Result, instance: Instance, parts: Decomposition) -> Certificate:
    assert result.upper_bound is not None
    claim = pack_claim(
        result.problem,
        result.labels,
        result.upper_bound,
        result.tolerance,
        relaxed=instance.drops_attraction,
        constrained=instance.kept_constraints is not None,
    )
    return Certificate([claim, *parts.records()])


@public_call
def export_ip(
    graph: object,
    path: str | os.PathLike[str],
    **shared: Any,
) -> None:
    """Write the reference integer program as an .lp or .mps file. Its objective is the quality.

    Column `x_i_j` is 1 when the nodes at positions i and j of `Graph.nodes` are apart.

    Args:
        graph: As for `solve`.
        path: The file to write.
    """
    from modmax.exact.ip.highs import write_program
    from modmax.exact.ip.program import build_program, in_quality, refuse_if_too_large

    problem = refuse_constraints(as_problem(graph, **shared), "the integer program")
    target = check_output(path, (".lp", ".mps"), problem.graph.origins)
    instance = Instance.of(problem, Memory())
    refuse_if_too_large(instance)
    program = build_program(instance.objective, Stop())
    assert program is not None, "only a time limit leaves it unbuilt"
    with replacing(target) as scratch:
        write_program(in_quality(program, instance.target), scratch)
