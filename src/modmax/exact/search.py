"""Branch and bound on one part: its open nodes, its best partition, and what to do next."""

import heapq
from itertools import count

from modmax.core.randomness import random_state
from modmax.core.stop import Stop
from modmax.exact.layers import Layers
from modmax.exact.node import WORK_PER_TURN, Node, Turn
from modmax.exact.part import Part
from modmax.exact.subproblem import Subproblem
from modmax.heuristics.memetic import Candidate, Memetic

MAX_STORED_BYTES = 2**30
# The heuristic gets this share of the work once it has long stopped improving.
IDLE_HEURISTIC_SHARE = 0.1


class Breeding:
    """A bounded amount of work on the heuristic's population."""

    def __init__(self, memetic: Memetic, newcomer: Candidate, work: int, stop: Stop) -> None:
        self.found: list[Candidate] = []
        step_work = 300_000 + 200 * len(memetic.objective.indices)
        self._steps = 1 + work // step_work
        self.work = self._steps * step_work
        self._memetic, self._newcomer, self._stop = memetic, newcomer, stop

    def run(self) -> None:
        self._memetic.offer(self._newcomer)
        for _ in range(self._steps):
            if not self._stop.due():
                self._memetic.step()
        self.found = [self._memetic.best]


Task = Turn | Breeding


class Search:
    """Hands out tasks and takes their results. Only the calling thread changes it."""

    def __init__(
        self, part: Part, best: Candidate, bound: float, seed: int, layers: Layers, stop: Stop
    ) -> None:
        self.part, self.best = part, best
        self._seed, self._layers, self._stop = seed, layers, stop
        self._tickets = count()
        self._heap: list[tuple[float, int, Node]] = []
        self._dive: list[Node] = []  # Taken first, while memory is short.
        self._running: dict[Turn, float] = {}
        self._stored_bytes = 0
        self._memetic = Memetic(part.objective, seed, stop)
        self._is_breeding = False
        self._bounding_work = self._breeding_work = self._breeding_work_at_best = 0
        self._store(Node(Subproblem.whole(part.objective), bound, layers.first_tier, is_root=True))

    @property
    def _open_bound(self) -> float:
        waiting = [-self._heap[0][0]] if self._heap else []
        bounds = [*waiting, *(node.bound for node in self._dive), *self._running.values()]
        return max(bounds, default=float("-inf"))

    @property
    def is_proven(self) -> bool:
        return self._open_bound < self.best.value + self.part.reach

    @property
    def bound(self) -> float:
        closed = self.best.value + self.part.slack
        return closed if self.is_proven else max(closed, self._open_bound)

    def next_task(self) -> Task | None:
        """Return a task that can start now, if there is one."""
        if self.is_proven:
            return None
        if owed := self._work_owed_to_heuristic():
            self._is_breeding = True
            return Breeding(self._memetic, self.best, min(owed, WORK_PER_TURN), self._stop)
        while self._dive or self._heap:
            node = self._dive.pop() if self._dive else heapq.heappop(self._heap)[2]
            self._stored_bytes -= node.subproblem.nbytes
            if node.bound >= self.best.value + self.part.reach:
                random = random_state(self._seed, next(self._tickets))
                turn = Turn(self.part, node, self.best.value, self._layers, random, self._stop)
                self._running[turn] = node.bound
                return turn
        return None

    def _work_owed_to_heuristic(self) -> int:
        if self._is_breeding or not self._layers.heuristics:
            return 0
        # It keeps pace with the bound for as long as it keeps finding better partitions.
        earned = IDLE_HEURISTIC_SHARE * self._bounding_work + 2 * self._breeding_work_at_best
        return max(int(min(earned, self._bounding_work)) - self._breeding_work, 0)

    def finish(self, task: Task) -> None:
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
        if len(task.nodes) == 2 and self._stored_bytes > MAX_STORED_BYTES:
            first, second = task.nodes
            self._store(second._replace(subproblem=second.subproblem.cold()))
            self._store(first)
        else:
            for node in task.nodes:
                self._store(node)

    def _store(self, node: Node) -> None:
        if self._stored_bytes > MAX_STORED_BYTES or self._dive:
            self._dive.append(node)
        else:
            heapq.heappush(self._heap, (-node.bound, next(self._tickets), node))
        self._stored_bytes += node.subproblem.nbytes
