"""How far a given partition is from the best one."""

import math
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from modmax.analysis.measures import measure, shortfall
from modmax.analysis.similarity import misplaced
from modmax.api.calls import public_call
from modmax.api.optima import Optima, optima
from modmax.api.partitioned import with_partition
from modmax.io.unpacking import origins_of
from modmax.model import options
from modmax.model.builders import objective_of
from modmax.model.labels import common_pieces, renumber
from modmax.model.objective import Objective
from modmax.model.partition import Partition, labels_of
from modmax.model.problem import Problem
from modmax.model.result import Progress, Status, communities_of, members_of
from modmax.model.wording import ENDINGS, interval, proof_text, quality_text, tolerance_text
from modmax.runtime.arrays import Indices
from modmax.runtime.garbage import collection_paused
from modmax.runtime.stop import Stop

# Comparing with the optima may take this many seconds past the time limit.
COMPARISON_GRACE = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """A partition beside the optimal ones, or beside the best found if none is proven."""

    quality: float
    modularity: float  # As for a result.
    disagreement: float | None  # Likewise.
    upper_bound: float
    gop: float | tuple[float, float]  # Quality over the maximum, or an interval that holds it.
    ami: float  # The highest with any partition in `optima`.
    ami_is_exact: bool  # Whether that covers every optimal partition.
    misplaced_nodes: set[Hashable]  # The fewest to move to reach `closest`.
    closest: list[set[Hashable]]  # The partition that gives `ami`.
    disconnected_communities: list[set[Hashable]]
    broken_constraints: list[str]  # A sentence on each, which starts with its option's name.
    optima: Optima
    status: Status
    shortfall: float  # How much higher the best quality found is, even if the floats are equal.
    origins: tuple[os.stat_result, ...] = ()  # The partition's file, which no output replaces.

    @property
    def problem(self) -> Problem:
        return self.optima.best.problem

    @property
    def tolerance(self) -> float | None:
        """That of the proof of the maximum, if there is one."""
        return self.optima.best.tolerance

    @property
    def verdict(self) -> str:
        """How the partition stands, in a sentence."""
        goal, tolerance = self.problem.describe(), self.tolerance
        if self.broken_constraints:
            names = ", ".join(fault.partition(":")[0] for fault in self.broken_constraints)
            return f"This partition breaks {names}, so it is no answer for {goal}."
        if isinstance(self.gop, tuple):
            ending = ENDINGS[self.optima.best.status]
            return f"{ending} with no proof, so this compares with the best {goal} that was found."
        if self.gop == 1:
            proof = proof_text(goal, tolerance) if tolerance else f"none has a higher {goal}"
            return f"This partition is optimal: {proof}."
        higher = f"{self.shortfall:.3g} higher{tolerance_text(tolerance)}"
        return f"This partition is not optimal: the maximum is {higher}, for {goal}."

    def __repr__(self) -> str:
        score = f"{self.problem.definition.title} {quality_text(self.quality)}"
        return (
            f"<Audit: {score}, GOP {interval(self.gop, 6)}, AMI {self.ami:.3f}, "
            f"{len(self.misplaced_nodes):,} misplaced>"
        )


@public_call
def audit(
    graph: object,
    partition: Partition | str | os.PathLike[str],
    *,
    column: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    progress: bool | Callable[[Progress], None] | None = None,
    **shared: Any,
) -> Audit:
    """Measure a partition from any tool against the optimum.

    GOP, the global optimality percentage, is its quality over the maximum. It is 1 at the optimum,
    and otherwise 0 for a quality that is not positive or a partition that breaks a constraint.

    Args:
        graph: As for `solve`, like `seed`, `threads` and `progress`.
        partition: In any form that `quality` takes, or the path of a table or any saved result.
            A result, saved or not, is judged at its own problem unless options say otherwise.
        column: The one with the communities, in a file that has several.
        time_limit: Seconds for finding the optima and comparing with them.

    >>> audit("example:karate", [range(9), range(9, 34)])
    <Audit: modularity 0.1300953, GOP 0.309906, AMI 0.115, 18 misplaced>
    """
    stop = Stop(options.check_time_limit(time_limit))
    origins = origins_of(partition)
    problem, partition = with_partition(graph, partition, column, **shared)
    network, objective = problem.graph, objective_of(problem)
    labels, _ = renumber(labels_of(network, partition))
    found = optima(
        problem,
        seed=seed,
        threads=threads,
        time_limit=stop.remaining,
        progress=progress,
    )
    found = found.improved(labels, "the partition that was given")
    with stop.on_interrupt():
        scored = measure(problem, labels, found.as_reference(), stop.with_grace(COMPARISON_GRACE))
    quality, gop, ami, ami_is_exact, closest = scored
    faults = problem.constraints.broken_by(labels)
    with collection_paused():
        members, communities = members_of(network, labels), communities_of(network, closest)
        broken = [set(members[label]) for label in _disconnected(objective, labels)]
    return Audit(
        quality=quality,
        modularity=problem.modularity(labels),
        disagreement=None if found.best.disagreement is None else problem.disagreement(labels),
        upper_bound=max(found.best.upper_bound or 0.0, -math.inf if faults else quality),
        gop=gop,
        ami=ami,
        ami_is_exact=ami_is_exact,
        misplaced_nodes={network.nodes[node] for node in misplaced(labels, closest).nonzero()[0]},
        closest=communities,
        disconnected_communities=broken,
        broken_constraints=faults,
        optima=found,
        status="interrupted" if stop.interrupted else found.status,
        shortfall=float(shortfall(problem, labels, found.partitions.labels(0))),
        origins=origins,
    )


def _disconnected(objective: Objective, labels: Indices) -> list[int]:
    """Return the labels of the communities that fall into several pieces."""
    pieces, count = common_pieces(objective, labels)
    community_of = np.empty(count, np.uint32)
    community_of[pieces] = labels
    return list(np.flatnonzero(np.bincount(community_of) > 1).tolist())
