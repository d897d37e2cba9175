"""The exact solver from end to end: find a partition, reduce, and search each part."""

import math
from collections.abc import Callable
from contextlib import closing
from fractions import Fraction
from functools import partial
from typing import NamedTuple, TypeVar

from modmax.exact.checkpoint.keeper import Checkpoint
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.precision import MOST_TOLERANCE
from modmax.exact.presolve.reduction import reduce
from modmax.exact.search.decomposition import Decomposition
from modmax.exact.search.remote import run_on_executor
from modmax.exact.search.schedule import run_searches
from modmax.exact.search.warm import WarmStarts
from modmax.exact.settings import Settings
from modmax.heuristics.leiden import leiden
from modmax.heuristics.memetic import Candidate, memetic
from modmax.heuristics.run import Run
from modmax.model.labels import coarsen
from modmax.model.objective import Objective, value_of
from modmax.runtime.arrays import Indices, identity
from modmax.runtime.errors import InfeasibleError, InputError, NoPartitionError
from modmax.runtime.randomness import random_state
from modmax.runtime.workers import Workers

# The first partition may take this many seconds past the time limit, since nothing precedes it.
FIRST_PARTITION_GRACE = 0.3
# With a relaxed instance, the heuristic goes first, for half of the time or this many seconds.
MAX_HEURISTIC_SECONDS = 300.0

# Takes the best value and its bound, and says whether they are close enough.
Watcher = Callable[[float, float], bool]
Outcome = TypeVar("Outcome")


class Answer(NamedTuple):
    """What an engine returns. The communities in `labels` need not be connected."""

    labels: Indices
    bound: float  # On the value of every partition.
    # The most by which any partition's value is higher. None if the search was cut short.
    excess: float | None = None

    @staticmethod
    def of(parts: Decomposition) -> "Answer":
        excesses = parts.excesses()
        excess = None if excesses is None else math.fsum(excesses.values())
        return Answer(parts.labels(), parts.bound, excess)


def first_partition(objective: Objective, settings: Settings) -> Indices:
    """Return a partition as good as the caller's, and as `detect`'s by Leiden with this seed."""
    if not settings.strategy.heuristics:
        return identity(objective.n_nodes) if settings.start is None else settings.start
    found = _from_each_start(settings, lambda run, start: leiden(objective, run, start).labels)
    return max(found, key=partial(value_of, objective)) if len(found) > 1 else found[0]


def _from_each_start(
    settings: Settings, heuristic: Callable[[Run, Indices | None], Outcome]
) -> list[Outcome]:
    """Run a heuristic from the caller's partition, if there is one, and from nothing."""
    stop = settings.stop.with_grace(FIRST_PARTITION_GRACE)
    starts = [None] if settings.start is None else [settings.start, None]
    with Workers.start(settings.threads) as workers:
        return [heuristic(Run(random_state(settings.seed), stop, workers), each) for each in starts]


def maximise(
    instance: Instance,
    settings: Settings,
    watch: Watcher = lambda _value, _bound: False,
    start: Indices | None = None,
    warm: WarmStarts | None = None,
    checkpoint: Checkpoint | None = None,
) -> tuple[Answer, Decomposition]:
    """Search until the maximum is proven, it is time to stop, or `watch` is content.

    `start` is a good partition, if one is known.
    """
    is_resumed = checkpoint is not None and checkpoint.has_searches
    first, parts = _beginning(instance, settings, start, checkpoint)

    def best_value() -> float:
        if instance.is_relaxed or (instance.constraints and parts.value <= first.value):
            return first.value
        if first.value == -math.inf:
            return _allowed(instance, parts.labels()).value
        return max(first.value, parts.value)

    def best_so_far() -> Candidate:
        return max(_allowed(instance, parts.labels()), first, key=lambda each: each.value)

    def is_content() -> bool:
        value = best_value()
        return value > -math.inf and watch(value, parts.bound + instance.ceiling)

    if instance.is_relaxed and not is_resumed and not is_content():
        first = _improved(instance, first, settings)
    if not is_content() and parts.n_parts:
        searches = parts.searches(settings, warm or WarmStarts())
        run = run_searches if settings.executor is None else run_on_executor
        with closing(run(searches, settings)) as advancing:
            for search in advancing:
                parts.update(search)
                if is_content():
                    break
                if checkpoint is not None and checkpoint.is_due and not settings.stop.due():
                    checkpoint.write(best_so_far(), parts, settings)
    if checkpoint is not None:
        checkpoint.write(best_so_far(), parts, settings)
    answer = Answer.of(parts)
    if answer.excess is not None and instance.allows(answer.labels) and not _has_ceiling(instance):
        return answer, parts
    best = best_so_far()
    if best.value == -math.inf:
        raise _no_partition(is_proven=parts.is_done and not instance.is_relaxed)
    return _for_target(instance, answer, best.labels), parts


def _beginning(
    instance: Instance, settings: Settings, start: Indices | None, checkpoint: Checkpoint | None
) -> tuple[Candidate, Decomposition]:
    """Return the first partition and the parts, as far on as the checkpoint has them."""
    saved = checkpoint if checkpoint is not None and checkpoint.has_searches else None
    known = [] if checkpoint is None else [_allowed(instance, checkpoint.first)]
    if start is not None:
        known.append(Candidate.of(instance.target, start))
    elif saved is None or settings.start is not None:
        known.append(_first(instance, settings))
    first = max(known, key=lambda each: each.value)
    if saved is None:
        reduction = reduce(instance, settings.stop, merge=settings.strategy.merge)
    else:
        reduction = saved.reduction()
    labels = identity(count := reduction.objective.n_nodes)
    if first.value > -math.inf:
        labels = coarsen(first.labels, reduction.node_of, count)
    parts = Decomposition(instance, reduction, labels)
    if saved is not None:
        saved.resume(parts, settings)
    return first, parts


def _has_ceiling(instance: Instance) -> bool:
    return instance.drops_attraction and instance.resolution > 0


def _for_target(instance: Instance, answer: Answer, labels: Indices) -> Answer:
    """Put in the best partition of the target. A relaxed instance proves it if it loses nothing."""
    bound, excess = answer.bound + instance.ceiling, None
    if answer.excess is None:
        return Answer(labels, bound)
    if _has_ceiling(instance):
        target = instance.target
        above = float(Fraction(target.quality(bound)) - instance.quality(labels)) * target.divisor
        excess = above if above < 0.9 * MOST_TOLERANCE * target.total else None
    elif instance.quality(labels) >= instance.quality(answer.labels):
        excess = answer.excess
    return Answer(labels, bound, excess)


def _allowed(instance: Instance, labels: Indices | None) -> Candidate:
    """Score a partition. If there is none, or it breaks a constraint, it is worth -inf."""
    if labels is None or not instance.allows(labels):
        return Candidate(-math.inf, identity(instance.target.n_nodes))
    return Candidate.of(instance.target, labels)


def _no_partition(*, is_proven: bool) -> InputError:
    if is_proven:
        return InfeasibleError("no partition meets all the constraints at once. Loosen one.")
    return NoPartitionError(
        "the search ended before it found a partition that meets the constraints. One may "
        "exist: give it more time, or loosen a constraint."
    )


def _first(instance: Instance, settings: Settings) -> Candidate:
    if not (constraints := instance.constraints) or not settings.strategy.heuristics:
        return _allowed(instance, first_partition(instance.target, settings))
    from modmax.heuristics.constrained import search

    found = _from_each_start(
        settings, lambda run, start: search(instance.target, constraints, run, start, "leiden")
    )
    return max((_allowed(instance, labels) for labels in found), key=lambda each: each.value)


def _improved(instance: Instance, first: Candidate, settings: Settings) -> Candidate:
    """The search of a relaxed instance finds good partitions of that, and not of its target."""
    if not settings.strategy.heuristics:
        return first
    target, start = instance.target, first.labels if first.value > -math.inf else None
    stop = settings.stop.share(min(settings.stop.remaining / 2, MAX_HEURISTIC_SECONDS))
    with Workers.start(settings.threads) as workers:
        run = Run(random_state(settings.seed), stop, workers)
        if not instance.constraints:
            return Candidate.of(target, memetic(target, run, start).labels)
        from modmax.heuristics.constrained import search

        found = _allowed(instance, search(target, instance.constraints, run, start))
    return max(found, first, key=lambda each: each.value)
