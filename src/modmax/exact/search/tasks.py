"""The kinds of task that a search hands out. Each does a bounded amount of work."""

from typing import TYPE_CHECKING

from modmax.exact.bounds.relaxation import Relaxation
from modmax.exact.bounds.routing import Routing
from modmax.exact.presolve.part import Part
from modmax.exact.search.branch import Branch, BranchTask
from modmax.exact.settings import Settings
from modmax.heuristics.memetic import BROOD, Candidate, Population
from modmax.runtime.arrays import Indices
from modmax.runtime.stop import Stop
from modmax.runtime.workers import Workers

if TYPE_CHECKING:
    from modmax.exact.search.incumbents import AnyPopulation

WORK_PER_ROUTING = 200_000_000
MOST_FLOW_THREADS = 16  # Each holds a load for every edge, and these are added up by one.


class ImprovementTask(BranchTask):
    """A task that wants only partitions better than the best so far."""

    def __init__(self, part: Part, branch: Branch, settings: Settings, ticket: int, best: float):
        super().__init__(part, branch, settings, ticket)
        self._best = best

    @property
    def cutoff(self) -> float:
        return self._best + self._part.reach

    def offer(self, labels: Indices) -> None:
        candidate = self._part.scored(labels)
        if candidate.value > self._best and self._part.allows(labels):
            self._best, self.found = candidate.value, [candidate]

    def prepare(self, relaxation: Relaxation) -> bool:
        can_gain = (relaxation.gains > 0)[~relaxation.subproblem.pairs.apart].any()
        return bool(can_gain) or not self._part.allows(relaxation.subproblem.cluster_of)


class SubtreeTask(ImprovementTask):
    """A task for another machine. It goes depth first, so that it leaves few branches to return."""

    def __init__(self, part: Part, branch: Branch, settings: Settings, ticket: int, best: float):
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
        step_work = BROOD * (1_000_000 + 150 * len(part.objective.indices))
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
