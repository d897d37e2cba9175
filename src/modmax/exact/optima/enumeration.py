"""Finding every connected partition of one part that is worth at least a given value."""

import heapq
import math
from collections import deque
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import NamedTuple

from modmax.certificate.limits import binds_parts
from modmax.certificate.objectives import ExactObjective
from modmax.exact.bounds.relaxation import Relaxation
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.optima.near_ties import NearTieTask
from modmax.exact.presolve.part import Part, Piece
from modmax.exact.search.branch import Branch, BranchTask
from modmax.exact.settings import Settings
from modmax.model.labels import components, renumber
from modmax.model.objective import edge_sources
from modmax.runtime.arrays import EPSILON, Flags, Indices

# Near ties may or may not be wanted. From this many on, small branches are searched in whole
# numbers, and the more there are the larger those branches may be. Limits make that search slow.
FIRST_NEAR_TIES, MOST_NEAR_TIES = 4, 4000
FIRST_CLUSTERS, MOST_CLUSTERS, MOST_LIMITED_CLUSTERS = 11, 24, 9


class Wanted(NamedTuple):
    """Which partitions of a part to find. Fractions are qualities."""

    resolution: Fraction
    within: Fraction  # Of the maximum.
    loss: float  # The same, as a value of the whole problem.
    doubt: Fraction  # How far the first partition can be below the maximum.
    most: int


def _margin(part: Part, loss: float = 0.0) -> float:
    """At least the error in the value of any partition that is within `loss` of the best."""
    return 4 * EPSILON * (part.n_additions + 150) * (part.magnitude + loss)


def _connected(part: Part, labels: Indices) -> Indices:
    """Cut communities into the pieces that stored pairs connect, whatever their weights."""
    if part.constraints and binds_parts(part.constraints):  # Then a cut can break one.
        return renumber(labels)[0]
    first, second = edge_sources(part.objective), part.objective.indices
    return components(len(labels), first, second, labels[first] == labels[second])[0]


class EnumerationTask(BranchTask):
    """A task that wants each partition above a floor, but for those in `known`."""

    def __init__(
        self,
        part: Part,
        branch: Branch,
        settings: Settings,
        ticket: int,
        floor: float,
        known: list[Indices],
    ) -> None:
        super().__init__(part, branch, settings, ticket)
        self.known = deque(known)  # Those that the branch does not hold go when they come first.
        self._floor = floor
        self._seen = {labels.tobytes() for labels in known}

    @property
    def cutoff(self) -> float:
        return self._floor

    def offer(self, labels: Indices) -> None:
        candidate = self._part.scored(_connected(self._part, labels))
        key = candidate.labels.tobytes()
        least = self._floor - _margin(self._part, max(-self._floor, 0.0))
        if (
            candidate.value >= least
            and key not in self._seen
            and self._part.allows(candidate.labels)
        ):
            self._seen.add(key)
            self.found.append(candidate)
            self.known.append(candidate.labels)

    def prepare(self, relaxation: Relaxation) -> bool:
        pairs = relaxation.subproblem.pairs
        if not pairs.is_edge[~pairs.apart].any():
            return False
        if held := self._held(relaxation.subproblem, 1):
            relaxation.exclude(held[0], least_reward=20 * _margin(self._part))
        return True

    def telling_pairs(self, subproblem: Subproblem) -> Flags | None:
        """A bound can leave out only one known partition, so two must be told apart."""
        held = self._held(subproblem, 2)
        if len(held) < 2:
            return None
        one, other = map(subproblem.together_in, held)
        return (one ^ other) & subproblem.pairs.is_edge

    def _held(self, subproblem: Subproblem, most: int) -> list[Indices]:
        held: list[Indices] = []
        while self.known and len(held) < most:
            if subproblem.holds(labels := self.known.popleft()):
                held.append(labels)
        self.known.extendleft(reversed(held))
        return held


class Enumeration:
    """A depth-first search. Floats rule partitions out, and fractions rank those that are left."""

    def __init__(
        self, piece: Piece, root: Subproblem, first: Indices, wanted: Wanted, settings: Settings
    ) -> None:
        self._loss = wanted.loss / piece.part.in_whole(1)
        self._part = part = piece.part._replace(least_gain=piece.part.least_gain - 2 * self._loss)
        self._piece, self._wanted, self._settings = piece, wanted, settings
        first = _connected(part, first)
        self.partitions = {first.tobytes(): first}
        self._best_value = part.scored(first).value
        self._qualities: list[Fraction] = []  # Of `partitions`, once there are two.
        self._n_certain = int(wanted.doubt <= wanted.within)  # Wanted, whatever the maximum is.
        self._n_near_ties = self._n_running = 0
        self._has_skipped = False
        self._stack = [(Branch(root, math.inf, settings.strategy.root_tier(part)), [first])]
        self._tickets = count()

    @property
    def is_exhausted(self) -> bool:
        """Whether no branch is left, so that the best of `partitions` is the exact maximum."""
        return not self._stack and not self._n_running

    @property
    def is_whole(self) -> bool:
        """Whether `partitions` holds every wanted one."""
        within, most = self._wanted.within, self._wanted.most
        return self.is_exhausted and (not self._has_skipped or len(self.ranked(within)) < most)

    @property
    def is_done(self) -> bool:
        has_enough = self._n_certain >= self._wanted.most
        return self.is_exhausted or has_enough or self._n_near_ties > MOST_NEAR_TIES

    def ranked(self, within: Fraction) -> list[tuple[Fraction, Indices]]:
        """Return the partitions that are this close to the best found, each after its loss."""
        best = max(self._qualities)
        scored = zip(self._qualities, self.partitions.values(), strict=True)
        close = [(best - quality, labels) for quality, labels in scored if best - quality <= within]
        return sorted(close, key=lambda entry: entry[0])

    def next_task(self) -> EnumerationTask | NearTieTask | None:
        if not self._stack:
            return None
        branch, known = self._stack.pop()
        self._n_running += 1
        if branch.subproblem.n_clusters <= self._most_exact_clusters():
            return self._near_tie_task(branch)
        floor = self._best_value - self._loss - 2 * _margin(self._part, self._loss)
        ticket = next(self._tickets)
        return EnumerationTask(self._part, branch, self._settings, ticket, floor, known)

    def finish(self, task: EnumerationTask | NearTieTask) -> None:
        self._n_running -= 1
        if isinstance(task, NearTieTask):
            for labels in task.found:
                self._add(renumber(labels)[0])
            self._has_skipped |= task.has_skipped
            self._stack += [] if task.is_finished else [(task.branch, [])]
            return
        for value, labels in task.found:
            self._best_value = max(self._best_value, value)
            self._n_near_ties += self._add(labels)
        self._stack += [(branch, list(task.known)) for branch in reversed(task.branches)]

    @cached_property
    def _exact(self) -> ExactObjective:
        return self._piece.exact()

    def _add(self, labels: Indices) -> bool:
        """Keep a partition, and say whether it is a new one that may not be wanted."""
        if labels.tobytes() in self.partitions:
            return False
        unscored = [labels] if self._qualities else [*self.partitions.values(), labels]
        self._qualities += [self._exact.line(each).at(self._wanted.resolution) for each in unscored]
        self.partitions[labels.tobytes()] = labels
        highest = self._qualities[0] + self._wanted.doubt
        is_certain = highest - self._qualities[-1] <= self._wanted.within
        self._n_certain += is_certain
        return not is_certain

    def _most_exact_clusters(self) -> float:
        if self._n_near_ties < FIRST_NEAR_TIES:
            return 0
        if self._part.limits is not None:
            return MOST_LIMITED_CLUSTERS
        doublings = math.log2(self._n_near_ties / FIRST_NEAR_TIES)
        return min(FIRST_CLUSTERS + 2 * doublings, MOST_CLUSTERS)

    def _near_tie_task(self, branch: Branch) -> NearTieTask:
        part, wanted = self._part, self._wanted
        highest = heapq.nlargest(wanted.most, self._qualities)
        return NearTieTask(
            branch,
            self._exact,
            wanted.resolution,
            lambda labels: part.allows(labels) and _connected(part, labels).max() == labels.max(),
            self._settings.stop,
            least=highest[0] - wanted.within,
            beaten=highest[-1] if len(highest) == wanted.most else None,
            within=wanted.within,
            most=wanted.most,
        )
