"""A population of partitions that improves by recombination and mutation."""

import random
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from modmax.heuristics.breeding import Breeder
from modmax.heuristics.dense_annealing import DenseAnnealer, suits_table
from modmax.heuristics.leiden import leiden
from modmax.heuristics.run import Found, Run
from modmax.model.labels import named_after_members
from modmax.model.objective import Objective, value_of
from modmax.runtime.arrays import Indices
from modmax.runtime.workers import ALONE, Workers

BROOD = 4  # Children bred side by side, whatever the number of threads.
# The population grows with the run, so that short runs breed early and long ones stay varied.
FIRST_POPULATION, MAX_POPULATION, BIRTHS_PER_PLACE = 4, 32, 6
OUTSIDER_SHARE, MUTANT_SHARE = 0.2, 0.6
# It has stalled after n * n births with no gain, within these limits.
LEAST_PATIENCE, MOST_PATIENCE = 60, 2500
# Annealing takes more sweeps as the run goes on, up to a limit on them and on their entries.
ANNEALED_SHARE, FIRST_SWEEPS, MOST_SWEEPS, MOST_SWEPT_ENTRIES = 0.5, 100, 1000, 100_000_000
# Of the children of a dense graph, these shares are made by the three ways of `DenseAnnealer`.
MELTED_SHARE, GRAFTED_SHARE, REMELTED_SHARE = 0.15, 0.45, 0.3
DENSE_SWEEPS = 5  # For each sweep that annealing over the edges would take.
TOURNAMENT = 4  # Members drawn, of which the best becomes a parent.


class Candidate(NamedTuple):
    """A partition and its value."""

    value: float
    labels: Indices

    @staticmethod
    def of(objective: Objective, labels: Indices) -> "Candidate":
        return Candidate(value_of(objective, labels), labels)


def memetic(objective: Objective, run: Run, start: Indices | None = None) -> Found:
    population = Population(objective, run)
    population.admit(Candidate.of(objective, leiden(objective, run, start).labels))
    return Found(evolve(population, run))


def evolve(population: "Population", run: Run) -> Indices:
    """Breed until it is time to stop, or until the best partition has long stayed the same."""
    objective = population.objective
    patience = min(max(objective.n_nodes**2, LEAST_PATIENCE), MOST_PATIENCE)
    best, births_at_best = population.best, 0
    while len(objective.indices) and population.births < births_at_best + patience:
        if run.stop.due():
            break
        population.step(run.workers)
        if population.best.value > best.value + 1e-12 * objective.total:
            best, births_at_best = population.best, population.births
        run.report(f"best Q {objective.quality(best.value):.7f} after {population.births:,} births")
    return best.labels


class Population:
    """Give it a first member, and then call `step` for as long as you like."""

    breeder = Breeder

    def __init__(self, objective: Objective, run: Run) -> None:
        self.objective = objective
        self.births = 0
        self._members: list[Candidate] = []
        self._run = run._replace(report=lambda _text: None)
        self._seeds = random.Random(int(run.random[0]))
        self._polishing_pays = True
        self._anneals = objective.bare() is not objective or not objective.is_non_negative
        self._dense: DenseAnnealer | None = None

    @property
    def best(self) -> Candidate:
        return max(self._members, key=lambda member: member.value)

    @property
    def _places(self) -> int:
        return min(FIRST_POPULATION + self.births // BIRTHS_PER_PLACE, MAX_POPULATION)

    @property
    def _sweeps(self) -> int:
        affordable = MOST_SWEPT_ENTRIES // (len(self.objective.indices) + 1)
        return min(
            FIRST_SWEEPS + 2 * self.births, MOST_SWEEPS, affordable, 4 * self.objective.n_nodes
        )

    def step(self, workers: Workers) -> None:
        """Breed one brood. At first, polish the best instead, which gains more on a large graph."""
        if self._polishing_pays:
            before = self.best
            run = self._run._replace(workers=workers)
            labels = leiden(self.objective, run, before.labels, 2).labels
            self._members = [
                max(before, Candidate.of(self.objective, labels), key=lambda c: c.value)
            ]
            self._polishing_pays = self.best.value > before.value + 2e-4 * self.objective.total
            return
        if self.births == 0 and self._anneals and suits_table(self.objective, self.best.labels):
            self._dense = DenseAnnealer.of(self.objective)
        # Children of a small graph spend most of their time in Python, where threads only queue.
        is_large = workers.can_share((16 if self._dense else 4) * len(self.objective.indices))
        # A small graph may have too few good partitions to fill the places.
        vacancies = self._places - len(self._members)
        n_newcomers = BROOD if len(self._members) < 2 else min(vacancies, BROOD // 2)
        tickets = [(self._seeds.getrandbits(64), n < n_newcomers) for n in range(BROOD)]
        children = (workers if is_large else ALONE).map(self._breed, tickets)
        for number, child in enumerate(children):
            if self._dense is None:
                self.admit(child)
            elif number < n_newcomers and len(self._members) < self._places:
                self._members.append(child)
            else:
                self._challenge(child)
        self.births += BROOD

    def _breed(self, ticket: tuple[int, bool]) -> Candidate:
        seed, is_newcomer = ticket
        breeder = self.breeder(seed, self._run.stop)
        if self._run.stop.due():
            return self.best
        child = self._child(breeder, is_newcomer)
        return Candidate(breeder.value(self.objective, child), child)

    def _child(self, breeder: Breeder, is_newcomer: bool) -> Indices:
        objective = self.objective
        if (annealed := self._dense_child(breeder, is_newcomer)) is not None:
            return breeder.polished(objective, annealed)
        if self._anneals and not self._dense and breeder.choices.random() < ANNEALED_SHARE:
            parent = breeder.choices.choice(self._members)
            return breeder.annealed(objective, parent.labels, self._sweeps)
        if is_newcomer:
            return breeder.polished(objective, breeder.fresh(objective), 2)
        parents = breeder.choices.sample(self._members, 2)
        kind = breeder.choices.random()
        if kind < MUTANT_SHARE:
            child = breeder.mutated(objective, parents[0].labels)
        elif kind < MUTANT_SHARE + OUTSIDER_SHARE:
            child = breeder.recombined(objective, parents[0].labels, breeder.fresh(objective))
        else:
            worse, better = sorted(parents, key=lambda parent: parent.value)
            child = breeder.recombined(objective, better.labels, worse.labels)
        return breeder.polished(objective, child)

    def _dense_child(self, breeder: Breeder, is_newcomer: bool) -> Indices | None:
        if self._dense is None:
            return None
        kind, sweeps = breeder.choices.random(), DENSE_SWEEPS * self._sweeps
        if is_newcomer or kind < MELTED_SHARE:
            return self._dense.melted(sweeps, breeder.run)
        rivals = breeder.choices.choices(self._members, k=TOURNAMENT)
        parent = max(rivals, key=lambda rival: rival.value).labels
        if kind < MELTED_SHARE + GRAFTED_SHARE:
            donor = breeder.choices.choice(self._members).labels
            return self._dense.grafted(parent, donor, sweeps, breeder.run)
        if kind < MELTED_SHARE + GRAFTED_SHARE + REMELTED_SHARE:
            return self._dense.remelted(parent, sweeps, breeder.run)
        return None

    def admit(self, child: Candidate) -> None:
        """With no room, replace the worse member most like the child, to keep the variety."""
        members = self._members
        is_known = len(members) > 1 and any(member.value == child.value for member in members)
        if is_known or child.value == -np.inf:
            return
        if len(members) < self._places:
            members.append(child)
        elif worse := [index for index, member in enumerate(members) if member.value < child.value]:
            members[self._closest(child, worse)] = child

    def _challenge(self, child: Candidate) -> None:
        """Replace the member most like the child, unless that is better.

        Annealing makes many near copies of a good parent, which would crowd out the others.
        """
        closest = self._closest(child, range(len(self._members)))
        if child.value >= self._members[closest].value:
            self._members[closest] = child

    def _closest(self, child: Candidate, indices: Iterable[int]) -> int:
        return min(indices, key=lambda index: _distance(self._members[index].labels, child.labels))


def _distance(one: Indices, other: Indices) -> int:
    """Count the nodes that one partition parts from a fellow member in the other."""
    return int(
        np.count_nonzero(one != one[named_after_members(other)])
        + np.count_nonzero(other != other[named_after_members(one)])
    )
