"""Louvain, Leiden and the memetic method under constraints."""

import math

from modmax.heuristics.annealing import anneal
from modmax.heuristics.breeding import Breeder
from modmax.heuristics.leiden import leiden
from modmax.heuristics.louvain import louvain
from modmax.heuristics.memetic import Candidate, Population, evolve
from modmax.heuristics.packing import any_partition
from modmax.heuristics.restraint import breaches, restrained
from modmax.heuristics.run import Run
from modmax.heuristics.tightening import limits_of, softened, tightened, traded
from modmax.model.constraints import Constraints
from modmax.model.labels import coarsen, renumber
from modmax.model.objective import Objective
from modmax.model.restriction import restrict
from modmax.runtime.arrays import Indices
from modmax.runtime.workers import Workers

GRACE = 2.0  # Seconds past the time limit, to reach a first partition that obeys the constraints.
ATTEMPTS = 4  # To do so by moves, before it tries backtracking.
LEAST_SOFTNESS, MOST_SOFTNESS = 0.3, 3.0  # The price of a breach in annealing, in typical weights.


def search(
    objective: Objective,
    constraints: Constraints,
    run: Run,
    start: Indices | None = None,
    method: str = "memetic",
    iterations: float = 2,
) -> Indices | None:
    """Return a partition that meets the constraints, or None if none was found.

    It is at least as good as `start` if that meets them. It raises `InfeasibleError` if it
    happens to prove that none does.
    """
    limited, blocks = restrained(objective, constraints)
    if start is not None:
        start = coarsen(start, blocks, limited.n_nodes)
    labels = _first(limited, constraints, run, start, method == "louvain")
    if labels is None:
        return None
    labels = traded(limited, labels, run)
    if method == "louvain":
        return louvain(limited, run, labels).labels[blocks]
    # Finding the first partition took one iteration.
    labels = leiden(limited, run, labels, max(iterations - (start is None), 1)).labels
    if method == "memetic":
        population = _Population(limited, run)
        population.admit(Candidate.of(limited, labels))
        labels = evolve(population, run)
    return labels[blocks]


def _first(
    objective: Objective,
    constraints: Constraints,
    run: Run,
    start: Indices | None,
    is_louvain: bool,
) -> Indices | None:
    patient = run._replace(stop=run.stop.with_grace(GRACE))
    for _ in range(ATTEMPTS):
        near = _unlimited_count(objective, run, is_louvain) if start is None else start
        if (labels := tightened(objective, near, patient)) is not None:
            return labels
        start = None
    packed = any_partition(constraints, patient.stop)
    return None if packed is None else renumber(packed)[0]


def _unlimited_count(objective: Objective, run: Run, is_louvain: bool = False) -> Indices:
    """Grow communities from single nodes. No count or least size can hold while they are small."""
    limits = limits_of(objective)._replace(least=0.0, least_count=1, most_count=objective.n_nodes)
    loose = objective._replace(limits=limits if limits.most < limits.sizes.sum() else None)
    return (louvain(loose, run) if is_louvain else leiden(loose, run, None, 1)).labels


class ConstrainedPopulation:
    """The memetic method, one step at a time. `best` is None until a partition is found."""

    def __init__(self, objective: Objective, constraints: Constraints, run: Run) -> None:
        self._objective, self._constraints, self._run = objective, constraints, run
        self._limited, self._blocks = restrained(objective, constraints)
        self._population: _Population | None = None

    @property
    def best(self) -> Candidate | None:
        if self._population is None:
            return None
        return Candidate.of(self._objective, self._population.best.labels[self._blocks])

    def step(self, workers: Workers | None = None) -> None:
        if self._population is not None:
            self._population.step(workers or self._run.workers)
        elif (
            labels := _first(self._limited, self._constraints, self._run, None, False)
        ) is not None:
            self._admit(labels)

    def offer(self, labels: Indices) -> None:
        """Lead any partition into the constraints, improve it, and let it breed."""
        near = coarsen(labels, self._blocks, self._limited.n_nodes)
        if (obeying := tightened(self._limited, near, self._run)) is not None:
            self._admit(leiden(self._limited, self._run, obeying, 1).labels)

    def _admit(self, labels: Indices) -> None:
        self._population = self._population or _Population(self._limited, self._run)
        self._population.admit(Candidate.of(self._limited, labels))


class _Breeder(Breeder):
    """Each partition that it makes is led into the limits. One that resists is thrown away."""

    def polished(self, objective: Objective, start: Indices | None, iterations: int = 1) -> Indices:
        near = _unlimited_count(objective, self.run) if start is None else start
        labels = tightened(objective, near, self.run)
        return near if labels is None else super().polished(objective, labels, iterations)

    def value(self, objective: Objective, labels: Indices) -> float:
        is_broken = any(breaches(objective, renumber(labels)[0]))
        return -math.inf if is_broken else super().value(objective, labels)

    def region(self, objective: Objective, labels: Indices, members: Indices) -> Objective:
        region, outside = (
            restrict(objective, members),
            labels.max() + 1 - len(set(labels[members].tolist())),
        )
        limits = limits_of(region)
        counts = max(limits.least_count - int(outside), 1), limits.most_count - int(outside)
        return region._replace(limits=limits._replace(least_count=counts[0], most_count=counts[1]))

    def cooled(self, objective: Objective, labels: Indices, warmth: float, sweeps: int) -> Indices:
        """With soft sizes, nodes can trade places between full communities."""
        softness = LEAST_SOFTNESS * (MOST_SOFTNESS / LEAST_SOFTNESS) ** self.choices.random()
        return anneal(softened(objective, softness), labels, warmth, sweeps, self.run)


class _Population(Population):
    breeder = _Breeder
