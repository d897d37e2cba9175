"""The heuristics that give a search its partitions, with or without constraints."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.presolve.part import Part
from modmax.heuristics.breeding import Breeder
from modmax.heuristics.leiden import leiden
from modmax.heuristics.memetic import Population
from modmax.heuristics.run import Run
from modmax.model.grouping import both_ways
from modmax.runtime.arrays import Indices, Links
from modmax.runtime.jit import kernel
from modmax.runtime.randomness import permutation
from modmax.runtime.stop import Stop

if TYPE_CHECKING:
    from modmax.heuristics.constrained import ConstrainedPopulation

    AnyPopulation = Population | ConstrainedPopulation

LEAST_THRESHOLD, MOST_THRESHOLD = 0.3, 0.7


def population_of(part: Part, run: Run) -> "AnyPopulation":
    if not part.constraints:
        return Population(part.objective, run)
    from modmax.heuristics.constrained import ConstrainedPopulation

    return ConstrainedPopulation(part.objective, part.constraints, run)


def polished(part: Part, start: Indices, run: Run) -> Indices:
    """Improve any partition. Under constraints, it is led into them if that can be done."""
    if isinstance(population := population_of(part, run), Population):
        return leiden(part.objective, run, start, 1).labels
    population.offer(start)
    return start if population.best is None else population.best.labels


def crossing(part: Part, subproblem: Subproblem, stop: Stop) -> Callable[[Indices, int], Indices]:
    """Return a function of a partition and a seed, which crosses it with a random rounding of y.

    The relaxation sees large rearrangements that no chain of good moves leads to.
    """
    objective, pairs, count = part.objective, subproblem.pairs, subproblem.n_clusters
    near = both_ways(count, pairs.first, pairs.second, pairs.y, pairs.y > LEAST_THRESHOLD)

    def cross(labels: Indices, seed: int) -> Indices:
        breeder = Breeder(seed, stop)
        threshold = breeder.choices.uniform(LEAST_THRESHOLD, MOST_THRESHOLD)
        groups = _around_pivots(near, permutation(count, breeder.run.random), threshold)
        rounded = breeder.polished(objective, groups[subproblem.cluster_of])
        return breeder.polished(objective, breeder.recombined(objective, labels, rounded))

    return cross


@kernel
def _around_pivots(near: Links, order: Indices, threshold: float) -> Indices:
    """Each cluster that is still free in its turn takes the free ones whose y with it is higher."""
    free = len(order)
    groups = np.full(len(order), free, np.uint32)
    for pivot in order:
        if groups[pivot] == free:
            groups[pivot] = pivot
            for entry in range(near.indptr[pivot], near.indptr[pivot + 1]):
                if groups[near.indices[entry]] == free and near.values[entry] > threshold:
                    groups[near.indices[entry]] = pivot
    return groups
