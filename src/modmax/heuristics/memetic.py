"""A population of partitions that improves by recombination and mutation."""

import random
from typing import NamedTuple

import numpy as np

from modmax.core.arrays import Indices, identity
from modmax.core.labels import coarsen, common_pieces, named_after_members, renumber
from modmax.core.objective import Objective, aggregate, restrict, value_of
from modmax.core.randomness import random_state
from modmax.core.stop import Stop
from modmax.heuristics.leiden import leiden

POPULATION = 12


class Candidate(NamedTuple):
    """A partition and its value."""

    value: float
    labels: Indices

    @staticmethod
    def of(objective: Objective, labels: Indices) -> "Candidate":
        return Candidate(value_of(objective, labels), labels)


class Memetic:
    """Each `step` breeds one partition. The caller decides how many steps to take."""

    def __init__(self, objective: Objective, seed: int, stop: Stop) -> None:
        self.objective = objective
        self.population: list[Candidate] = []
        self._stop = stop
        self._choices = random.Random(seed)
        self._random = random_state(seed)
        self._steps = 0
        self._polishing_pays = True

    @property
    def best(self) -> Candidate:
        return max(self.population, key=lambda member: member.value)

    def step(self) -> None:
        if self.population and self._polishing_pays:
            # On a large graph, more iterations on the best gain far more than breeding does.
            before = self.best
            after = Candidate.of(self.objective, self._polish(self.objective, before.labels))
            self._polishing_pays = after.value > before.value + 1e-5 * abs(before.value)
            self.population[[member is before for member in self.population].index(True)] = after
            return
        self._steps += 1
        if self._steps <= POPULATION // 2 or len(self.population) < 2 or self._steps % 8 == 0:
            child = self._from_scratch(self.objective)
        elif self._steps % 2:
            child = self._recombine(*self._choices.sample(self.population, 2))
        else:
            child = self._mutate(self._choices.choice([self.best, *self.population[:3]]).labels)
        self.offer(Candidate.of(self.objective, self._polish(self.objective, child)))

    def offer(self, child: Candidate) -> None:
        """Admit a partition. It replaces the worse member most like it, to keep the variety."""
        if any(member.value == child.value for member in self.population):
            return
        if len(self.population) < POPULATION:
            self.population.append(child)
            return
        worse = [i for i, member in enumerate(self.population) if member.value < child.value]
        if worse:
            closest = min(worse, key=lambda i: _distance(self.population[i].labels, child.labels))
            self.population[closest] = child

    def _polish(self, objective: Objective, start: Indices) -> Indices:
        return leiden(objective, start, self._random, self._stop)

    def _from_scratch(self, objective: Objective) -> Indices:
        """Run Leiden at a nearby resolution, which reaches optima that the true one misses."""
        resolution = objective.resolution * 2 ** self._choices.uniform(-0.4, 0.7)
        shifted = objective._replace(resolution=resolution)
        return leiden(shifted, identity(objective.n_nodes), self._random, self._stop, iterations=1)

    def _recombine(self, one: Candidate, other: Candidate) -> Indices:
        """Contract what both parents agree on, and search the small graph that is left."""
        pieces, count = common_pieces(self.objective, one.labels, other.labels)
        coarse = aggregate(self.objective, pieces, count)
        better = one if one.value > other.value else other
        starts = coarsen(better.labels, pieces, count), self._from_scratch(coarse)
        children = [self._polish(coarse, start) for start in starts]
        return max(children, key=lambda child: value_of(coarse, child))[pieces]

    def _mutate(self, labels: Indices) -> Indices:
        """Dissolve a few adjacent communities, and partition their nodes afresh."""
        count = int(labels.max()) + 1
        communities = aggregate(self.objective, labels, count)
        chosen = [self._choices.randrange(count)]
        for _ in range(self._choices.randint(1, 5)):
            last = self._choices.choice(chosen)
            adjacent = communities.indices[communities.indptr[last] : communities.indptr[last + 1]]
            if len(adjacent):
                chosen.append(int(adjacent[self._choices.randrange(len(adjacent))]))
        dissolved = np.zeros(count, np.bool_)
        dissolved[chosen] = True
        members = np.flatnonzero(dissolved[labels]).astype(np.uint32)
        region = restrict(self.objective, members)
        fresh = self._polish(region, self._from_scratch(region))
        child = named_after_members(labels)
        child[members] = members[named_after_members(fresh)]
        return renumber(child)[0]


def _distance(one: Indices, other: Indices) -> int:
    """Count the nodes that one partition parts from a fellow member in the other."""
    return int(
        np.count_nonzero(one != one[named_after_members(other)])
        + np.count_nonzero(other != other[named_after_members(one)])
    )
