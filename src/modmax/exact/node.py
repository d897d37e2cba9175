"""Work on one node of the search tree: bound it, shrink it, and in the end close or split it."""

from typing import NamedTuple

from modmax.core.labels import components
from modmax.core.randomness import RandomState
from modmax.core.stop import Stop
from modmax.exact.branching import branch, fix
from modmax.exact.layers import Layers
from modmax.exact.part import Part
from modmax.exact.relaxation import Relaxation, Tier
from modmax.exact.subproblem import Subproblem
from modmax.heuristics.leiden import leiden
from modmax.heuristics.memetic import Candidate

WORK_PER_TURN = 20_000_000
ROUNDS_PER_ROUNDING = 4
MAX_HISTORY = 50


class Node(NamedTuple):
    """A subproblem that may still hold a better partition."""

    subproblem: Subproblem
    bound: float
    tier: Tier
    is_root: bool
    history: tuple[float, ...] = ()  # The latest bounds at this tier, in mean edge weights.
    rounds: int = 0


class Turn:
    """A bounded amount of work on a node. It shares no state, so any thread may run it."""

    def __init__(
        self, part: Part, node: Node, best: float, layers: Layers, random: RandomState, stop: Stop
    ) -> None:
        self.nodes = [node]  # After `run`: none if closed, two if split, else the node as it is.
        self.found: list[Candidate] = []
        self.work = 0
        self._part, self._best, self._layers = part, best, layers
        self._random, self._stop = random, stop

    def run(self) -> None:
        while len(self.nodes) == 1 and self.work < WORK_PER_TURN and not self._stop.due():
            self.nodes = self._round(self.nodes[0])

    @property
    def _cutoff(self) -> float:
        return self._best + self._part.reach

    def _round(self, node: Node) -> list[Node]:
        subproblem = node.subproblem
        if node.tier == Tier.SEMIDEFINITE and subproblem.block is None:
            subproblem = subproblem.with_block()
        relaxation = Relaxation(self._part, subproblem)
        if not (relaxation.gains > 0)[~relaxation.subproblem.pairs.apart].any():
            # No merge that is still allowed gains anything, so the clusters are the best.
            self._offer(Candidate.of(self._part.objective, subproblem.cluster_of))
            self.work += relaxation.work
            return []
        relaxation.improve(node.tier, self._stop)
        nodes = self._follow_up(node, relaxation)
        self.work += relaxation.work
        return nodes

    def _follow_up(self, node: Node, relaxation: Relaxation) -> list[Node]:
        """Close the node with its new bound, or prepare its next round, or split it."""
        subproblem, bound, unit = relaxation.subproblem, relaxation.bound(), self._part.unit
        node = node._replace(
            bound=min(node.bound, bound.value),
            history=(*node.history[-MAX_HISTORY:], bound.value / unit),
            rounds=node.rounds + 1,
        )
        if node.bound < self._cutoff:
            return []
        if self._stop.due():
            return [node]
        gap = (node.bound - self._best) / unit
        tier = self._layers.next_tier(
            node.tier, node.history, gap, subproblem.n_clusters, at_root=node.is_root
        )
        if tier != node.tier or node.rounds % ROUNDS_PER_ROUNDING == 0:
            self._round_off(subproblem)
            if node.bound < self._cutoff:
                return []
        if relaxation.is_full:  # Branches would only copy a relaxation that is far too weak.
            tier = node.tier
        if tier != node.tier:
            node = node._replace(tier=node.tier if tier is None else tier, history=())
        subproblem = subproblem._replace(rows=relaxation.separate(node.tier, self._random))
        if tier is None:
            children = branch(subproblem, bound, self._cutoff, relaxation.gains)
            return [node._replace(subproblem=child, is_root=False) for child in children]
        smaller = fix(subproblem, bound, self._cutoff)
        return [] if smaller is None else [node._replace(subproblem=smaller)]

    def _round_off(self, subproblem: Subproblem) -> None:
        """Make a partition of y, which is often better than the heuristics' own."""
        if not self._layers.heuristics:
            return
        objective, pairs = self._part.objective, subproblem.pairs
        groups, _ = components(subproblem.n_clusters, pairs.first, pairs.second, pairs.y > 0.6)
        start = groups[subproblem.cluster_of]
        labels = leiden(objective, start, self._random, self._stop, iterations=1)
        self._offer(Candidate.of(objective, labels))

    def _offer(self, candidate: Candidate) -> None:
        if candidate.value > self._best:
            self._best = candidate.value
            self.found.append(candidate)
