"""The kinds of task that a search hands out. Each does a bounded amount of work."""

from functools import partial
from typing import TYPE_CHECKING

from modmax.exact.bounds.relaxation import Relaxation
from modmax.exact.bounds.routing import Routing
from modmax.exact.presolve.part import Part
from modmax.exact.search.branch import Branch, BranchTask
from modmax.exact.search.incumbents import crossing
from modmax.exact.settings import Settings
from modmax.heuristics.memetic import BROOD, Candidate, Population
from modmax.runtime.arrays import Indices
from modmax.runtime.randomness import branched
from modmax.runtime.stop import Stop
from modmax.runtime.workers import Workers

if TYPE_CHECKING:
    from modmax.exact.search.incumbents import AnyPopulation

WORK_PER_ROUTING = 200_000_000
MOST_FLOW_THREADS = 16  # Each holds a load for every edge, and these are added up by one.
# Each rounding may spend this share of one round's work on crossings.
CROSSING_SHARE, MOST_CROSSINGS, CROSSINGS_AT_ONCE = 0.15, 32, 2


def _work_per_child(part: Part) -> int:
    return 1_000_000 + 150 * len(part.objective.indices)


class ImprovementTask(BranchTask):
    """A task that wants only partitions better than the best so far."""

    def __init__(
        self, part: Part, branch: Branch, settings: Settings, ticket: int, best: Candidate
    ) -> None:
        super().__init__(part, branch, settings, ticket)
        self._best = best

    @property
    def cutoff(self) -> float:
        return self._best.value + self._part.reach

    def offer(self, labels: Indices) -> None:
        candidate = self._part.scored(labels)
        if candidate.value > self._best.value and self._part.allows(labels):
            self._best, self.found = candidate, [candidate]

    def round_off(self, relaxation: Relaxation) -> None:
        """Beside a costly relaxation, there is also time to cross roundings with the best."""
        super().round_off(relaxation)
        affordable = int(CROSSING_SHARE * relaxation.work / _work_per_child(self._part))
        count = 0 if self._part.constraints else min(affordable, MOST_CROSSINGS)
        seeds = [int(state[0]) for state in branched(self._random, count + 1)[1:]]
        if seeds:
            cross = crossing(self._part, relaxation.subproblem, self._settings.stop)
            for start in range(0, count, CROSSINGS_AT_ONCE):
                some = seeds[start : start + CROSSINGS_AT_ONCE]
                for child in self._workers.map(partial(cross, self._best.labels), some):
                    self.offer(child)

    def prepare(self, relaxation: Relaxation) -> bool:
        can_gain = (relaxation.gains > 0)[~relaxation.subproblem.pairs.apart].any()
        return bool(can_gain) or not self._part.allows(relaxation.subproblem.cluster_of)


class SubtreeTask(ImprovementTask):
    """A task for another machine. It goes depth first, so that it leaves few branches to return."""

    def __init__(
        self, part: Part, branch: Branch, settings: Settings, ticket: int, best: Candidate
    ) -> None:
        super().__init__(part, branch, settings._replace(start=None, executor=None), ticket, best)
        self.seconds = 1.0  # After which it begins no further round.

    def run(self, workers: Workers) -> None:
        budget, self._workers = self._settings.stop.share(self.seconds), workers
        while self.branches and not budget.due():
            # The side that unites a pair is the smaller, so it comes first.
            self.branches[:1] = self._round(self.branches[0])


class HeuristicTask:
    """Work on the heuristic's population."""

    def __init__(
        self, part: Part, population: "AnyPopulation", newcomer: Candidate, work: int, stop: Stop
    ) -> None:
        self.found: list[Candidate] = []
        step_work = BROOD * _work_per_child(part)
        self._steps = 1 + work // step_work
        self.work = self._steps * step_work
        self._population, self._newcomer, self._stop = population, newcomer, stop
        self._part = part

    def run(self, workers: Workers) -> None:
        if isinstance(self._population, Population):
            self._population.admit(Candidate.of(self._part.objective, self._newcomer.labels))
        else:
            self._population.offer(self._newcomer.labels)
        for _ in range(self._steps):
            if not self._stop.due():
                self._population.step(workers)
        if (best := self._population.best) is not None:
            self.found = [self._part.scored(best.labels)]


class FlowTask:
    """Work on the flow of a large part."""

    def __init__(self, routing: Routing, stop: Stop) -> None:
        self.routing, self.work = routing, 0
        self._stop = stop

    def run(self, workers: Workers) -> None:
        while self.work < WORK_PER_ROUTING and not self._stop.due():
            self.work += self.routing.advance(workers.at_most(MOST_FLOW_THREADS))
