"""Making a new partition: from scratch, from two parents, or by changing one."""

import random

import numpy as np

from modmax.heuristics.annealing import anneal
from modmax.heuristics.leiden import leiden
from modmax.heuristics.run import Run
from modmax.model.labels import coarsen, common_pieces, compact, named_after_members, renumber
from modmax.model.objective import Objective, aggregate, value_of
from modmax.model.restriction import restrict
from modmax.runtime.arrays import Indices
from modmax.runtime.stop import Stop

FRESH_STARTS = 3  # On the small graph that a recombination leaves.
MAX_DISSOLVED = 6
LEAST_WARMTH, MOST_WARMTH = 0.18, 0.7
SPARSE_DEGREE = 20  # Below it, the communities of a signed graph melt at half the warmth.


class Breeder:
    """It has its own random numbers, so that threads cannot change its children."""

    def __init__(self, seed: int, stop: Stop) -> None:
        self.choices = random.Random(seed)
        self.run = Run(np.array([seed], np.uint64), stop)

    def polished(self, objective: Objective, start: Indices | None, iterations: int = 1) -> Indices:
        return leiden(objective, self.run, start, iterations).labels

    def value(self, objective: Objective, labels: Indices) -> float:
        return value_of(objective, labels)

    def region(self, objective: Objective, labels: Indices, members: Indices) -> Objective:
        """Return the objective on the members of some communities."""
        return restrict(objective, members)

    def cooled(self, objective: Objective, labels: Indices, warmth: float, sweeps: int) -> Indices:
        is_sparse = len(objective.indices) < SPARSE_DEGREE * objective.n_nodes
        if is_sparse and not objective.is_non_negative:
            warmth /= 2
        return anneal(objective, labels, warmth, sweeps, self.run)

    def fresh(self, objective: Objective) -> Indices:
        """Start at a nearby resolution, whose splits and merges the true one would not try."""
        resolution = objective.resolution * 2 ** self.choices.uniform(-1, 1)
        return self.polished(objective._replace(resolution=resolution), None)

    def recombined(self, objective: Objective, one: Indices, other: Indices) -> Indices:
        """Contract what both parents agree on, and search the rest. It is no worse than `one`."""
        pieces, count = common_pieces(objective, one, other)
        coarse = aggregate(objective, pieces, count)
        starts = [coarsen(one, pieces, count), *(self.fresh(coarse) for _ in range(FRESH_STARTS))]
        children = [self.polished(coarse, start) for start in starts]
        return max(children, key=lambda child: self.value(coarse, child))[pieces]

    def mutated(self, objective: Objective, labels: Indices) -> Indices:
        """Dissolve a few adjacent communities, and partition their nodes afresh."""
        members = self._adjacent_communities(objective, labels)
        region = self.region(objective, labels, members)
        replacement = self.polished(region, self.fresh(region))
        if self.choices.random() < 0.5:
            replacement = self.recombined(region, replacement, compact(labels[members]))
        child = named_after_members(labels)
        child[members] = members[named_after_members(replacement)]
        return renumber(child)[0]

    def annealed(self, objective: Objective, labels: Indices, sweeps: int) -> Indices:
        """Heat a partition and let it cool, and then take back what was better before."""
        warmth = LEAST_WARMTH * (MOST_WARMTH / LEAST_WARMTH) ** self.choices.random()
        cooled = self.polished(objective, self.cooled(objective, labels, warmth, sweeps))
        return self.recombined(objective, cooled, labels)

    def _adjacent_communities(self, objective: Objective, labels: Indices) -> Indices:
        """Return the nodes of the communities that a random walk passes through."""
        indptr, indices, pick = objective.indptr, objective.indices, self.choices.randrange
        node, wanted = indices[pick(len(indices))], self.choices.randint(2, MAX_DISSOLVED)
        visited = {int(labels[node])}
        for _ in range(50 * wanted):
            node = indices[pick(int(indptr[node]), int(indptr[node + 1]))]
            visited.add(int(labels[node]))
            if len(visited) == wanted:
                break
        is_dissolved = np.zeros(len(labels), np.bool_)
        is_dissolved[list(visited)] = True
        return np.flatnonzero(is_dissolved[labels]).astype(np.uint32)
