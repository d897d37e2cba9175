"""Branch and bound on one part: its open branches, its best partition, and what to do next."""

import heapq
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import count

from modmax.certificate.records import pack
from modmax.certificate.spool import Packed, Spool
from modmax.exact.bounds.routing import Routed, Routing, RoutingState, can_route
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.presolve.part import Part
from modmax.exact.search.branch import WORK_PER_TASK, Branch, BranchTask
from modmax.exact.search.incumbents import population_of
from modmax.exact.search.outlook import Outlook
from modmax.exact.search.proof import Proof, ProofState
from modmax.exact.search.standing import Standing
from modmax.exact.search.tasks import FlowTask, HeuristicTask, ImprovementTask, SubtreeTask
from modmax.exact.settings import Settings
from modmax.heuristics.memetic import Candidate
from modmax.heuristics.run import Run
from modmax.runtime.randomness import random_state

# The heuristic gets this share of the work once it has long stopped improving.
IDLE_HEURISTIC_SHARE = 0.1
LEAST_BREEDING_WORK = 1_000_000  # So that the quickest proofs do without.
TASKS_PER_BREEDING = 24
SUBTREE_DISCOUNT = 4  # It runs on one machine, so it does not keep pace with an executor's work.
# A flow has no stars, so it goes on only while it promises this share of the gap, or less.
FLOW_GAP_SHARE = 0.8


class Search(Standing):
    """Hands out tasks and takes their results. Only the calling thread changes it."""

    def __init__(
        self, part: Part, root: Subproblem, best: Candidate, settings: Settings, spool: Spool
    ) -> None:
        self.part, self.best = part, best
        self.warm_root = root  # A later search of a like part can start from its rows.
        self._settings, self._memory = settings, settings.memory
        self._tickets = count()
        self._heap: list[tuple[float, int, Branch]] = []
        # Taken first, while memory is short. Each comes with the highest bound up to it.
        self._dive: list[tuple[float, Branch]] = []
        self._running: dict[BranchTask, Branch] = {}
        self.proof = Proof(spool)
        run = Run(random_state(settings.seed), settings.stop)
        self._population = population_of(part, run)
        self._is_breeding = self._is_routing = False
        self._bounding_work = self._breeding_work = self._breeding_work_at_best = 0
        self._is_too_large, self._work_owed_to_flow = Outlook.of(root, best.labels, self._memory)
        self._is_outgrown = False  # Whether the relaxation has filled its room early.
        self._routing: Routing | None = None
        self._routed = Routed()
        self.flow_state: RoutingState | None = None  # As the last task left it.
        proof = ProofState() if settings.certify else None
        self.store(Branch(root, part.first_bound, settings.strategy.root_tier(part), proof))

    @property
    def _tree_bound(self) -> float:
        bounds = [branch.bound for branch in self._running.values()]
        bounds += [branch.bound for _, _, branch in self._heap[:1]]
        return max([*bounds, self._dive_bound])

    @property
    def _dive_bound(self) -> float:
        return self._dive[-1][0] if self._dive else -math.inf

    @property
    def _open_bound(self) -> float:
        return min(self._tree_bound, self._routed.bound)

    def open_branches(self) -> list[Branch]:
        """Return those that wait, and those that tasks work on, as they were handed out."""
        waiting = [branch for _, _, branch in self._heap] + [branch for _, branch in self._dive]
        return [*waiting, *self._running.values()]

    def clear(self, found: list[Candidate]) -> None:
        """Drop the root, for the caller to `store` what an earlier search has left of it."""
        self._improves(found)
        self._memory.held -= sum(branch.nbytes for branch in self.open_branches())
        self._heap, self._dive = [], []

    def resume_flow(self, state: RoutingState) -> None:
        self._routing, self._routed = self._new_routing(), state.best
        self._routing.resume(state)
        self._work_owed_to_flow = 0
        self.flow_state = self._routing.state()

    def _new_routing(self) -> Routing:
        spool = self.proof.spool if self._settings.certify else None
        return Routing(self.part, self.best.labels, self._settings.seed, spool)

    def records(self, number: int) -> Iterator[Packed]:
        """Yield the proof of `threshold`, for the part of this number."""
        if self._routing is not None and self._routed.bound < self._tree_bound:
            yield from self._routing.records(number, self._routed)
            return
        threshold = self.part.in_scale(Fraction(self.threshold / self.part.objective.total))
        yield pack({"record": "search", "part": number, "threshold": str(threshold)}, {})
        branches = sorted(self.open_branches(), key=lambda branch: branch.bound)
        # Branches share the duals that bounded their parent. The highest bound there covers all.
        proofs = {
            branch.proof.closes_at: (branch.proof, branch.bound)
            for branch in branches
            if branch.proof
        }
        needed = self.threshold - self.part.guard
        yield from self.proof.records(
            proof.closed(self.part, needed - bound) for proof, bound in proofs.values()
        )

    def next_task(self) -> BranchTask | HeuristicTask | FlowTask | None:
        """Return a task that can start now, if there is one."""
        stop = self._settings.stop
        if self._memory.is_spent:
            return None
        if owed := self._work_owed_to_heuristic():
            self._is_breeding = True
            # It runs once for each window of tasks, so a wider one would shrink its share.
            work = min(owed, WORK_PER_TASK * (1 + len(self._running) // TASKS_PER_BREEDING))
            return HeuristicTask(self.part, self._population, self.best, work, stop)
        if self._is_routing:
            return None
        if self._flow_is_better():
            self._is_routing = True
            self._routing = self._routing or self._new_routing()
            return FlowTask(self._routing, stop)
        return self._next_task()

    def _next_task(self) -> BranchTask | None:
        while self._dive or self._heap:
            branch = self._dive[-1][1] if self._dive else self._heap[0][2]
            if not self._memory.can_work_on(branch.subproblem.nbytes):
                return None
            branch = self._dive.pop()[1] if self._dive else heapq.heappop(self._heap)[2]
            self._memory.held -= branch.nbytes
            if branch.bound >= self.best.value + self.part.reach:
                ticket = next(self._tickets)
                stays_here = self._settings.executor is None or branch.is_root
                kind = ImprovementTask if stays_here else SubtreeTask
                task = kind(self.part, branch, self._settings, ticket, self.best)
                self._running[task] = branch
                self._memory.working += branch.subproblem.nbytes
                return task
            if branch.proof is not None:
                spare = self.best.value + self.part.reach - branch.bound
                self.proof.add([branch.proof.closed(self.part, spare)])
        return None

    def _flow_is_better(self) -> bool:
        is_due = self._is_too_large or self._work_owed_to_flow > 0
        if not (is_due or self._is_outgrown) or not can_route(self.part):
            return False
        rival = self._tree_bound if is_due else self._open_bound
        return self._routed.forecast - self.best.value < FLOW_GAP_SHARE * (rival - self.best.value)

    def _work_owed_to_heuristic(self) -> int:
        if self._is_breeding or not self._settings.strategy.heuristics:
            return 0
        # It keeps pace with the bound for as long as it keeps finding better partitions.
        earned = IDLE_HEURISTIC_SHARE * self._bounding_work + 2 * self._breeding_work_at_best
        owed = int(min(earned, self._bounding_work)) - self._breeding_work
        return owed if owed > LEAST_BREEDING_WORK else 0

    def finish(self, task: BranchTask | HeuristicTask | FlowTask) -> None:
        """Take the result of a task that has run."""
        if isinstance(task, FlowTask):
            self._is_routing = False
            self._work_owed_to_flow -= task.work
            self._bounding_work += task.work
            self._routed, self.flow_state = task.routing.best, task.routing.state()
        elif isinstance(task, HeuristicTask):
            self._is_breeding = False
            self._breeding_work += task.work
            if self._improves(task.found):
                self._breeding_work_at_best = self._breeding_work
        else:
            self._finish_task(task)
        if self.is_done:  # Its other tasks will not be finished.
            self._memory.working -= sum(each.subproblem.nbytes for each in self._running.values())

    def _improves(self, found: list[Candidate]) -> bool:
        before, self.best = self.best, max([self.best, *found], key=lambda each: each.value)
        return self.best is not before

    def _finish_task(self, task: BranchTask) -> None:
        is_subtree = isinstance(task, SubtreeTask)
        self._improves(task.found)
        self._memory.working -= self._running.pop(task).subproblem.nbytes
        self._bounding_work += task.work // (SUBTREE_DISCOUNT if is_subtree else 1)
        self.proof.add(task.steps)
        self._is_outgrown |= task.is_full
        self.warm_root = task.whole or self.warm_root
        branches = task.branches
        if self._memory.is_nearly_spent:  # The first is taken next, and the others may wait long.
            waiting = [each._replace(subproblem=each.subproblem.cold()) for each in branches[1:]]
            branches = [*branches[:1], *waiting]
        for branch in reversed(branches) if self._memory.is_short else branches:
            self.store(branch)

    def store(self, branch: Branch) -> None:
        if self._memory.is_short or self._dive:
            self._dive.append((max(self._dive_bound, branch.bound), branch))
        else:
            heapq.heappush(self._heap, (-branch.bound, next(self._tickets), branch))
        self._memory.held += branch.nbytes
