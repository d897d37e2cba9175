"""Work on one branch of a search tree: bound it, shrink it, and in the end close or split it."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from modmax.exact.bounds.relaxation import Bound, Relaxation, Tier
from modmax.exact.bounds.separation import separate
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.presolve.part import Part
from modmax.exact.search.decisions import Decisions
from modmax.exact.search.incumbents import polished
from modmax.exact.search.proof import ProofState, Step
from modmax.exact.search.steps import Solved
from modmax.exact.settings import Settings
from modmax.exact.strategy import Shape
from modmax.heuristics.memetic import Candidate
from modmax.heuristics.run import Run
from modmax.model.labels import components
from modmax.runtime.arrays import Flags, Indices
from modmax.runtime.randomness import random_state
from modmax.runtime.workers import ALONE, Workers

WORK_PER_TASK = 20_000_000
ROUNDS_PER_ROUNDING = 4
MAX_HISTORY = 50
LEAST_ROOM = 0.3  # The share of its terms that a relaxation needs free for new rows.
# Most new rows soon fall idle, so a round at most doubles a relaxation of more terms than this.
FREE_GROWTH = 1_000_000
ROUNDS_TO_PASS_A_FLOW = 15
NARROW_GAP = 0.1  # In mean edge weights. Below it, a split that must come anyway comes at once.


class Branch(NamedTuple):
    """A subproblem that may still hold a wanted partition."""

    subproblem: Subproblem
    bound: float
    tier: Tier
    proof: ProofState | None = None  # Only when a certificate is wanted.
    is_root: bool = True
    history: tuple[float, ...] = ()  # The latest bounds at this tier, in mean edge weights.
    rounds: int = 0

    @property
    def nbytes(self) -> int:
        return self.subproblem.nbytes + (self.proof.nbytes if self.proof else 0)

    def after_round(self, bounded: Subproblem, bound: float, unit: float) -> "Branch":
        """Note the bound that the duals of `bounded` prove, and keep it if it is the lowest."""
        history = (*self.history[-MAX_HISTORY:], bound / unit)
        branch = self._replace(history=history, rounds=self.rounds + 1)
        if bound >= self.bound:
            return branch
        return branch._replace(bound=bound, proof=self.proof and self.proof.bounded_by(bounded))


def _is_flat(history: tuple[float, ...], gap: float) -> bool:
    return len(history) > MAX_HISTORY and min(history[:5]) - min(history) < 1e-3 * gap


class BranchTask(ABC):
    """A bounded amount of work on a branch. It shares no state, so any thread may run it.

    Subclasses say which partitions are wanted.
    """

    def __init__(self, part: Part, branch: Branch, settings: Settings, ticket: int) -> None:
        self.branches = [branch]  # After `run`: none if closed, two if split, and else one.
        self.found: list[Candidate] = []
        self.steps: list[Step] = []  # Of the proof, if one is wanted.
        self.whole: Subproblem | None = None  # The latest state before any pair was decided.
        self.is_full = False  # Whether it outgrew its room so early that a flow may do better.
        self.work = 0
        self._workers = ALONE
        self._part, self._settings = part, settings
        self._random = random_state(settings.seed, ticket)

    @property
    @abstractmethod
    def cutoff(self) -> float:
        """No partition that is worth less than this is wanted."""

    @abstractmethod
    def offer(self, labels: Indices) -> None:
        """Keep a partition of the part in `found`, if it is wanted."""

    @abstractmethod
    def prepare(self, relaxation: Relaxation) -> bool:
        """Say whether a wanted partition can be anything but the clusters as they stand."""

    def telling_pairs(self, _subproblem: Subproblem) -> Flags | None:
        """Flag pairs of which one must be branched on before the branch can close, if any."""
        return None

    def run(self, workers: Workers) -> None:
        stop, self._workers = self._settings.stop, workers
        while len(self.branches) == 1 and self.work < WORK_PER_TASK and not stop.due():
            self.branches = self._round(self.branches[0])

    def _round(self, branch: Branch) -> list[Branch]:
        subproblem = branch.subproblem
        size = min(subproblem.n_clusters, self._settings.memory.max_block_size)
        n_members = 0 if subproblem.block is None else len(subproblem.block.members)
        if branch.tier == Tier.SEMIDEFINITE and n_members < size:
            subproblem = subproblem.with_block(size, self._part.shift)
        # Below the root, other branches keep the threads busy.
        relaxation = Relaxation(self._part, subproblem, self._workers if branch.is_root else None)
        branches = []
        if relaxation.is_empty():
            self.steps += [] if branch.proof is None else [branch.proof.emptied()]
        elif self.prepare(relaxation):
            relaxation.improve(branch.tier, self._settings.stop, self._gap_to_close(branch))
            branches = self._follow_up(branch, relaxation)
        else:
            self.offer(subproblem.cluster_of)
            if branch.proof is not None:  # With no duals, the bound is the clusters' own value.
                here = branch.proof.position
                self.steps.append(ProofState(here, here).closed(self._part))
        self.work += relaxation.work
        return branches

    def _gap_to_close(self, branch: Branch) -> float:
        """Duals move by about this much in a round, so it grows if they are far from their best."""
        best = self.cutoff - self._part.reach
        latest = branch.history[-1] * self._part.unit if branch.history else branch.bound
        return max(branch.bound - best, (latest - best) / 10)

    def _follow_up(self, branch: Branch, relaxation: Relaxation) -> list[Branch]:
        """Close the branch with its new bound, or prepare its next round, or split it."""
        subproblem, bound = relaxation.subproblem, relaxation.bound()
        if branch.is_root and subproblem.n_clusters == len(subproblem.cluster_of):
            self.whole = subproblem
        branch = branch.after_round(subproblem, bound.value, self._part.unit)
        if branch.bound < self.cutoff:
            return self._close(branch, Solved(relaxation, bound))
        if self._settings.stop.due():
            return [branch]
        tier = self._next_tier(branch, relaxation)
        is_due = tier != branch.tier or branch.rounds % ROUNDS_PER_ROUNDING == 0
        if is_due and self._settings.strategy.heuristics:
            self.round_off(relaxation)
            if branch.bound < self.cutoff:
                return self._close(branch, Solved(relaxation, bound))
        if tier != branch.tier:
            branch = branch._replace(tier=branch.tier if tier is None else tier, history=())
        room = max(self._max_terms(branch) - relaxation.n_terms, 0)
        room = min(room, max(FREE_GROWTH, relaxation.n_terms))
        gap = branch.bound - self.cutoff
        extended = separate(relaxation, branch.tier, room, gap, self._random, self._workers)
        branch = branch._replace(subproblem=extended)
        return self._shrink(branch, relaxation, bound, must_split=tier is None)

    def _max_terms(self, branch: Branch) -> int:
        return self._settings.memory.max_terms // (1 if branch.is_root else 2)

    def _next_tier(self, branch: Branch, relaxation: Relaxation) -> Tier | None:
        """Return the tier of the branch's next round, or None to split it."""
        gap = (branch.bound - self.cutoff + self._part.reach) / self._part.unit
        is_full = relaxation.n_terms > (1 - LEAST_ROOM) * self._max_terms(branch)
        self.is_full |= is_full and branch.rounds < ROUNDS_TO_PASS_A_FLOW
        if gap < NARROW_GAP and self.telling_pairs(relaxation.subproblem) is not None:
            return None
        if is_full:  # Both sides of a split copy a weak relaxation, so a split comes last.
            return None if _is_flat(branch.history, gap) else branch.tier
        return self._settings.strategy.next_tier(
            branch.tier,
            branch.history,
            gap,
            Shape.of(self._part, relaxation.subproblem, self._settings.memory),
            at_root=branch.is_root,
        )

    def _shrink(
        self, branch: Branch, relaxation: Relaxation, bound: Bound, *, must_split: bool
    ) -> list[Branch]:
        """Decide the pairs that the bound forces, if that is worthwhile or a split is due."""
        subproblem, decisions = relaxation.subproblem, Decisions.forced(bound, self.cutoff)
        if must_split:
            telling = self.telling_pairs(subproblem)
            decisions = decisions.before_split(subproblem).with_split(
                subproblem, relaxation.gains, telling
            )
            return self._decide(
                branch._replace(is_root=False), Solved(relaxation, bound), decisions
            )
        # One more round on the whole problem leaves a better warm start, and fixes more.
        if branch.rounds > 1 and decisions.are_worthwhile(subproblem):
            return self._decide(branch, Solved(relaxation, bound), decisions)
        return [branch]

    def _close(self, branch: Branch, solved: Solved) -> list[Branch]:
        if branch.proof is not None:
            self.steps.append(branch.proof.closed(self._part, self.cutoff - branch.bound, solved))
        return []

    def _decide(self, branch: Branch, solved: Solved, decisions: Decisions) -> list[Branch]:
        """Apply decisions that rest on the duals of `solved`."""
        if branch.proof is not None:
            self.steps.append(branch.proof.decided(solved, decisions, self.cutoff))
        children = []
        for side, subproblem in enumerate(decisions.apply(branch.subproblem)):
            if subproblem is not None:
                proof = branch.proof and branch.proof.below(side)
                children.append(branch._replace(subproblem=subproblem, proof=proof))
        return children

    def round_off(self, relaxation: Relaxation) -> None:
        """Make a partition of y, which is often better than the heuristics' own."""
        subproblem, pairs = relaxation.subproblem, relaxation.subproblem.pairs
        groups, _ = components(subproblem.n_clusters, pairs.first, pairs.second, pairs.y > 0.6)
        start = groups[subproblem.cluster_of]
        self.offer(start)
        self.offer(polished(self._part, start, Run(self._random, self._settings.stop)))
