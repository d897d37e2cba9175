"""Branch and bound on one part: its open nodes, its best partition, and what to do next."""

import heapq
from collections.abc import Iterator
from itertools import count

from modmax.core.arrays import Indices
from modmax.core.randomness import random_state
from modmax.core.stop import Stop
from modmax.exact.node import WORK_PER_TURN, Node, Turn
from modmax.exact.part import EdgeBound, Part
from modmax.exact.proof import Step, Trail, in_order
from modmax.exact.relaxation import Relaxation
from modmax.exact.settings import Settings
from modmax.exact.subproblem import Subproblem
from modmax.heuristics.memetic import BROOD, Candidate, Population
from modmax.heuristics.run import Run

MAX_STORED_BYTES = 2**30
# The heuristic gets this share of the work once it has long stopped improving.
IDLE_HEURISTIC_SHARE = 0.1
LEAST_BREEDING_WORK = 1_000_000  # So that the quickest proofs do without.


class Improving(Turn):
    """A turn that wants only partitions better than the best so far."""

    def __init__(self, part: Part, node: Node, settings: Settings, ticket: int, best: float):
        super().__init__(part, node, settings, ticket)
        self._best = best

    @property
    def cutoff(self) -> float:
        return self._best + self._part.reach

    def offer(self, labels: Indices) -> None:
        candidate = Candidate.of(self._part.objective, labels)
        if candidate.value > self._best:
            self._best, self.found = candidate.value, [candidate]

    def prepare(self, relaxation: Relaxation) -> bool:
        return bool((relaxation.gains > 0)[~relaxation.subproblem.pairs.apart].any())


class Breeding:
    """A bounded amount of work on the heuristic's population."""

    def __init__(self, population: Population, newcomer: Candidate, work: int, stop: Stop) -> None:
        self.found: list[Candidate] = []
        step_work = BROOD * (1_000_000 + 150 * len(population.objective.indices))
        self._steps = 1 + work // step_work
        self.work = self._steps * step_work
        self._population, self._newcomer, self._stop = population, newcomer, stop

    def run(self) -> None:
        self._population.admit(self._newcomer)
        for _ in range(self._steps):
            if not self._stop.due():
                self._population.step()
        self.found = [self._population.best]


class Search:
    """Hands out tasks and takes their results. Only the calling thread changes it."""

    def __init__(self, part: Part, root: Subproblem, best: Candidate, settings: Settings) -> None:
        self.part, self.best = part, best
        self.edge_bound = EdgeBound.of(part.objective)
        self.warm_root = root  # A later search of a like part can start from its rows.
        self._settings = settings
        self._tickets = count()
        self._heap: list[tuple[float, int, Node]] = []
        self._dive: list[Node] = []  # Taken first, while memory is short.
        self._running: dict[Turn, Node] = {}
        self._stored_bytes = 0
        self._closings: list[Step] = []
        self._dead_ends: list[Step] = []
        self._population = Population(
            part.objective, Run(random_state(settings.seed), settings.stop)
        )
        self._is_breeding = False
        self._bounding_work = self._breeding_work = self._breeding_work_at_best = 0
        bound = self.edge_bound.rounded_up(part.n_additions)
        trail = Trail() if settings.certify else None
        self._store(Node(root, bound, settings.layers.first_tier, trail))

    @property
    def _open_bound(self) -> float:
        highest = [*(node for _, _, node in self._heap[:1]), *self._dive, *self._running.values()]
        return max((node.bound for node in highest), default=float("-inf"))

    @property
    def is_done(self) -> bool:
        return self._open_bound < self.best.value + self.part.reach

    @property
    def threshold(self) -> float:
        """A value that no partition exceeds, as a certificate can show."""
        return max(self.best.value + self.part.reach, self._open_bound) + self.part.guard

    @property
    def bound(self) -> float:
        return self.best.value + self.part.slack if self.is_done else self.threshold

    def records(self) -> Iterator[bytes]:
        """Yield the proof of `threshold`."""
        nodes = [*(node for _, _, node in self._heap), *self._dive, *self._running.values()]
        nodes.sort(key=lambda node: node.bound)
        # Branches share the duals that bounded their parent. The highest bound there covers all.
        trails = {node.trail.bounded_at: (node.trail, node.bound) for node in nodes if node.trail}
        needed = self.threshold - self.part.guard
        unfinished = [trail.closed(self.part, needed - bound) for trail, bound in trails.values()]
        return in_order([*self._closings, *unfinished], self._dead_ends)

    def next_task(self) -> Turn | Breeding | None:
        """Return a task that can start now, if there is one."""
        if owed := self._work_owed_to_heuristic():
            self._is_breeding = True
            return Breeding(
                self._population, self.best, min(owed, WORK_PER_TURN), self._settings.stop
            )
        while self._dive or self._heap:
            node = self._dive.pop() if self._dive else heapq.heappop(self._heap)[2]
            self._stored_bytes -= node.subproblem.nbytes
            if node.bound >= self.best.value + self.part.reach:
                ticket = next(self._tickets)
                turn = Improving(self.part, node, self._settings, ticket, self.best.value)
                self._running[turn] = node
                return turn
            if node.trail is not None:
                self._closings.append(node.trail.closed(self.part))
        return None

    def _work_owed_to_heuristic(self) -> int:
        if self._is_breeding or not self._settings.layers.heuristics:
            return 0
        # It keeps pace with the bound for as long as it keeps finding better partitions.
        earned = IDLE_HEURISTIC_SHARE * self._bounding_work + 2 * self._breeding_work_at_best
        owed = int(min(earned, self._bounding_work)) - self._breeding_work
        return owed if owed > LEAST_BREEDING_WORK else 0

    def finish(self, task: Turn | Breeding) -> None:
        """Take the result of a task that has run."""
        improved = [found for found in task.found if found.value > self.best.value]
        if improved:
            self.best = improved[-1]
        if isinstance(task, Breeding):
            self._is_breeding = False
            self._breeding_work += task.work
            if improved:
                self._breeding_work_at_best = self._breeding_work
            return
        del self._running[task]
        self._bounding_work += task.work
        self._closings += task.closings
        self._dead_ends += task.dead_ends
        self.warm_root = task.whole or self.warm_root
        nodes = task.nodes
        if len(nodes) == 2 and self._stored_bytes > MAX_STORED_BYTES:
            nodes = [nodes[1]._replace(subproblem=nodes[1].subproblem.cold()), nodes[0]]
        for node in nodes:
            self._store(node)

    def _store(self, node: Node) -> None:
        if self._stored_bytes > MAX_STORED_BYTES or self._dive:
            self._dive.append(node)
        else:
            heapq.heappush(self._heap, (-node.bound, next(self._tickets), node))
        self._stored_bytes += node.subproblem.nbytes
