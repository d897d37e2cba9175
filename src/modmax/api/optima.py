"""Every optimal or nearly optimal partition."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, overload

import numpy as np

from modmax.analysis.measures import Reference
from modmax.api.calls import public_call
from modmax.api.solve import result_of, watcher
from modmax.exact.claim import Claim
from modmax.exact.optima.alternatives import (
    Alternatives,
    Choices,
    find_alternatives,
    with_first_choices,
)
from modmax.exact.optima.combinations import Combination, best_combinations, count_combinations
from modmax.exact.presolve.instance import Instance
from modmax.exact.settings import Settings
from modmax.exact.solver import maximise
from modmax.model import options
from modmax.model.graph import Graph
from modmax.model.labels import compact, named_after_members, renumber
from modmax.model.problem import Problem, as_problem
from modmax.model.result import Progress, Result, Status, by_size, communities_of
from modmax.model.rounding import as_decimal
from modmax.model.wording import counted, tolerance_text
from modmax.runtime.arrays import Indices
from modmax.runtime.stop import Stop

Communities = list[set[Hashable]]


class Partitions(Sequence[Communities]):
    """Partitions from the best down, each built when it is asked for."""

    def __init__(
        self, graph: Graph, base: Indices, parts: list[Alternatives], listed: list[Combination]
    ) -> None:
        self.parts = parts
        self._graph, self._listed = graph, listed
        self._best = with_first_choices(base, parts)

    def labels(self, index: int) -> Indices:
        """Return a partition as the community number of each of `Graph.nodes`."""
        labels = self._best.copy()
        for number, choice in self._listed[index].choices:
            part = self.parts[number]
            labels[part.nodes] = part.nodes[named_after_members(part.labels[choice])]
        return renumber(labels)[0]

    def __len__(self) -> int:
        return len(self._listed)

    @overload
    def __getitem__(self, index: int) -> Communities: ...

    @overload
    def __getitem__(self, index: slice) -> list[Communities]: ...

    def __getitem__(self, index: int | slice) -> Communities | list[Communities]:
        if isinstance(index, slice):
            return [self[position] for position in range(len(self))[index]]
        return communities_of(self._graph, self.labels(index))

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'partition')}>"


class _Labels(Sequence[Indices]):
    """The same partitions as labels."""

    def __init__(self, partitions: Partitions) -> None:
        self._partitions = partitions

    def __len__(self) -> int:
        return len(self._partitions)

    def __getitem__(self, index: Any) -> Any:
        return self._partitions.labels(index)


@dataclass(frozen=True, eq=False, repr=False)
class Optima:
    """The partitions with connected communities whose quality is within `within` of the best."""

    best: Result  # What `solve` returns, unless an exact comparison has improved on that.
    within: float
    partitions: Partitions
    qualities: list[float]  # Of each of `partitions`.
    count: int  # How many there are, listed or not. At least this many unless `count_is_exact`.
    count_is_exact: bool
    status: Status  # "optimal" unless the search was cut short.
    seconds: float

    @property
    def problem(self) -> Problem:
        return self.best.problem

    @property
    def modularity(self) -> float:
        return self.best.modularity

    @property
    def quality(self) -> float:
        return self.best.quality

    @cached_property
    def modularities(self) -> list[float]:
        """`qualities`; but under cpm and correlation, each partition's modularity."""
        if self.problem.definition.is_modularity:
            return self.qualities
        listed = self.partitions
        return [self.problem.modularity(listed.labels(index)) for index in range(len(listed))]

    @property
    def complete(self) -> bool:
        """Whether `partitions` is proven to hold every one."""
        return self.count_is_exact and self.count == len(self.partitions)

    @cached_property
    def ambiguous_nodes(self) -> set[Hashable]:
        """The nodes that must move to turn the first partition into another that was found."""
        from modmax.analysis.similarity import misplaced

        return {
            self.best.graph.nodes[node]
            for part in self.partitions.parts
            for labels in part.labels[1:]
            for node in part.nodes[misplaced(labels, part.labels[0])]
        }

    @cached_property
    def cores(self) -> Communities:
        """The groups of nodes that share a community in every partition found, largest first."""
        cores = named_after_members(self.partitions.labels(0))
        for part in self.partitions.parts:
            shared = part.labels[0]
            for labels in part.labels[1:]:
                shared = compact(shared.astype(np.int64) * len(labels) + labels)
            cores[part.nodes] = part.nodes[named_after_members(shared)]
        return communities_of(self.best.graph, cores)

    @property
    def first(self) -> Result:
        """`best`, with the first of `partitions`, from which `ambiguous_nodes` are measured."""
        return replace(self.best, labels=by_size(self.partitions.labels(0)))

    def as_reference(self) -> Reference:
        """Return what measuring a partition needs. `within` must be 0."""
        best, listed = self.best, self.partitions
        return Reference(
            quality=best.quality,
            upper_bound=best.upper_bound or 0.0,
            is_proven=best.status == "optimal",
            partitions=_Labels(listed),
            n_optima=self.count,
            count_is_exact=self.count_is_exact,
            seconds=self.seconds,
            tolerance=best.tolerance,
        )

    def improved(self, labels: Indices | None, note: str) -> "Optima":
        """Take this partition as the best instead, if it beats a search that did not finish."""
        reference = self.as_reference()
        if (better := reference.improved(self.problem, [labels])) is reference:
            return self
        labels, quality, bound = better.partitions[0], better.quality, better.upper_bound
        best = replace(self.best, labels=by_size(labels), quality=quality, upper_bound=bound)
        listed = Partitions(best.graph, labels, [], best_combinations([], as_decimal(0), 1))
        best = replace(best, notes=(note,))
        return replace(self, best=best, partitions=listed, qualities=[quality])

    def describe_count(self) -> str:
        count = f"{self.count:,}" if self.count < 10**15 else f"{Decimal(self.count):.3e}"
        return count if self.count_is_exact else f"at least {count}"

    def __repr__(self) -> str:
        listed = "complete" if self.complete else f"{len(self.partitions):,} listed"
        score = f"{self.problem.definition.title} {self.quality:.7f}"
        score += tolerance_text(self.best.tolerance)
        return f"<Optima: {score}, count {self.describe_count()}, {listed}>"


@public_call
def optima(
    graph: object,
    *,
    within: float = 0.0,
    limit: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    progress: bool | Callable[[Progress], None] | None = None,
    **shared: Any,
) -> Optima:
    """List every best partition, or every one within `within` of the best, deciding ties exactly.

    Communities are connected, by edges of either sign or by couplings. Under the signed
    modularities, two nodes that both have a negative edge count as connected too, and so do
    nodes that must stay together. With a limit on the count or a least size, they need not be.

    Args:
        graph: As for `solve`, like `seed`, `threads`, `time_limit` and `progress`.
        within: The quality that a partition may lose and still be listed.
        limit: The most partitions to list. The search of an independent part of the graph ends
            once it has found more.

    >>> optima([(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 0)])
    <Optima: modularity 0.1666667, count 5, complete>
    """
    within = options.check_within(within)
    limit, settings = (
        options.check_whole("limit", limit, 1),
        Settings.checked(seed, threads, time_limit),
    )
    problem, stop = as_problem(graph, **shared), settings.stop
    with stop.on_interrupt():
        instance = Instance.of(problem, settings.memory)
        answer, solved = maximise(instance, settings, watcher(instance.target, stop, progress))
        best = result_of(problem, instance, answer, settings)
        labels, choices = best.labels.astype(np.uint32), Choices([], as_decimal(within))
        if answer.excess is not None and not instance.is_relaxed:
            choices = find_alternatives(solved, labels, choices.budget, limit + 1, settings)
    losses = [part.losses for part in choices.parts]
    count, is_counted = count_combinations(losses, choices.budget)
    listed = best_combinations(losses, choices.budget, limit)
    partitions = Partitions(problem.graph, labels, choices.parts, listed)
    qualities = [best.quality]
    if choices.excess is not None:
        highest = instance.quality(first := partitions.labels(0))
        qualities = [float(highest - combination.loss) for combination in listed]
        if answer.excess:
            best = _settled(best, instance, first, choices.excess)
    return Optima(
        best=best,
        within=within,
        partitions=partitions,
        qualities=qualities,
        count=count,
        count_is_exact=choices.is_whole and is_counted,
        status=_status(choices, count > limit and best.status == "optimal", stop),
        seconds=stop.elapsed,
    )


def _settled(best: Result, instance: Instance, first: Indices, excess: float) -> Result:
    """Improve a result by what comparing its near ties has shown."""
    if instance.quality(first) > instance.quality(best.labels.astype(np.uint32)):
        best = replace(best, labels=by_size(first))
    claim = Claim.of(instance, first, excess)
    status = best.status if claim.tolerance is None else "optimal"
    return replace(best, status=status, **claim._asdict())


def _status(choices: Choices, has_enough: bool, stop: Stop) -> Status:
    if choices.is_whole:
        return "optimal"
    if stop.due():
        return "interrupted" if stop.interrupted else "time_limit"
    if choices.excess is None:
        return "memory_limit"
    return "optimal" if has_enough else "precision_limit"
