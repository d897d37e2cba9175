"""The maximum quality as a function of the resolution.

Each partition is a line, and the maximum is their upper envelope. That is convex, so a line that
is optimal at two resolutions is optimal between them, and only the corners need a proof.
"""

from dataclasses import dataclass
from fractions import Fraction

from modmax.certificate.objectives import Line
from modmax.exact.bounds.relaxation import Tier
from modmax.exact.memory import Memory
from modmax.exact.optima.alternatives import find_alternatives, with_first_choices
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.scores import ExactProblem
from modmax.exact.search.warm import WarmStarts
from modmax.exact.settings import Settings
from modmax.exact.solver import first_partition, maximise
from modmax.heuristics.leiden import leiden
from modmax.heuristics.run import Run
from modmax.model.builders import objective_of
from modmax.model.labels import common_pieces
from modmax.model.objective import Objective, value_of
from modmax.model.problem import Problem
from modmax.model.result import Status
from modmax.runtime.arrays import Indices
from modmax.runtime.randomness import random_state
from modmax.runtime.workers import Workers

# While the heuristic still finds better lines, a proof at a corner would be wasted.
EXPLORING_SHARE = 0.8
# From this many entries of the adjacency, a proof may never come, so the heuristic tries harder.
LEAST_LARGE_ENTRIES = 10_000


@dataclass
class Corner:
    """A resolution at which the best known line changes, or an end of the interval."""

    resolution: Fraction
    sides: list[Indices]  # The partitions that are best there.
    width: Fraction = Fraction(0)  # Of the interval in which those are best.
    is_explored: bool = False
    is_proven: bool = False  # Exactly, since a line that is higher by any amount has corners.
    obstacle: Status | None = None  # What ended a search with no proof, though it had time left.
    attempts: int = 0


class Envelope:
    """The best lines known. `lines[i]` is the best from `corners[i]` to `corners[i + 1]`."""

    def __init__(self, problem: Problem, low: Fraction, high: Fraction, settings: Settings) -> None:
        self.lines: list[Line] = []
        self.corners = [Corner(low, []), Corner(high, [])]
        self._labels: dict[Line, Indices] = {}
        # The first rounds of a proof only gather triangles, and the warm start has those.
        strategy = settings.strategy
        strategy = strategy._replace(first_tier=max(strategy.first_tier, Tier.STARS))
        self._settings, self._problem = settings._replace(strategy=strategy), problem
        self._objective = objective_of(problem)._replace(resolution=1.0)
        self._exact = ExactProblem(problem)
        self._is_large = len(self._objective.indices) >= LEAST_LARGE_ENTRIES
        self._random = random_state(settings.seed)
        self._warm = WarmStarts()
        self._exploring = settings.stop.share(EXPLORING_SHARE * settings.stop.remaining)
        self._add([first_partition(self._at(end), settings) for end in self.corners])
        self._explore()

    def unproven(self) -> list[Corner]:
        return [corner for corner in self.corners if not corner.is_proven]

    def to_prove(self) -> list[Corner]:
        return [corner for corner in self.unproven() if not corner.obstacle]

    def prove_one(self) -> None:
        """Prove a corner, or lift it. One that resists gets a share of the time, then more."""
        waiting, stop = self.to_prove(), self._settings.stop
        corner = min(waiting, key=lambda corner: corner.attempts)
        corner.attempts += 1
        share = stop.share(stop.remaining * 2 ** min(corner.attempts, 20) / len(waiting))
        settings = self._settings._replace(stop=share, memory=Memory())
        instance = Instance.at(self._problem, corner.resolution, self._exact, settings.memory)
        answer, parts = maximise(instance, settings, start=corner.sides[0], warm=self._warm)
        self._warm = parts.warm_starts()
        labels, _, excess = answer
        known = max(line.at(corner.resolution) for line in self.lines)
        is_lifted = instance.quality(labels) > known
        if excess and not is_lifted and not instance.is_relaxed:  # Near ties must be compared.
            choices = find_alternatives(parts, labels, Fraction(0), 1, settings)
            labels, excess = with_first_choices(labels, choices.parts), choices.excess
            is_lifted = instance.quality(labels) > known
        corner.is_proven = excess == 0
        if is_lifted:
            self._add([labels])
            self._explore()
        elif not corner.is_proven and not share.due():
            is_short = excess is None or instance.is_relaxed
            corner.obstacle = "memory_limit" if is_short else "precision_limit"

    def _at(self, corner: Corner) -> Objective:
        return self._objective._replace(resolution=float(corner.resolution))

    def _beats(self, labels: Indices, corner: Corner) -> bool:
        objective = self._at(corner)
        return value_of(objective, labels) > value_of(objective, corner.sides[0])

    def _explore(self) -> None:
        """Try the heuristic at each new corner, first where the lines known are the sparsest."""
        stop = self._exploring
        with Workers.start(self._settings.threads) as workers:
            run = Run(self._random, stop, workers)
            while self._settings.strategy.heuristics and not stop.due():
                fresh = [corner for corner in self.unproven() if not corner.is_explored]
                if not fresh:
                    return
                if self._is_large:
                    fresh = [max(fresh, key=lambda corner: corner.width)]
                tried = [self._try(corner, run) for corner in fresh if not stop.due()]
                if found := [labels for labels in tried if labels is not None]:
                    self._add(found)

    def _try(self, corner: Corner, run: Run) -> Indices | None:
        """Return a partition that beats the best lines at a corner, if Leiden finds one."""
        corner.is_explored = True
        # A partition from a distant resolution traps Leiden, so a large graph starts afresh too.
        starts = [(None, 4)] * self._is_large + [(side, 1) for side in corner.sides]
        for start, iterations in starts:
            labels = leiden(self._at(corner), run, start, iterations).labels
            if self._beats(labels, corner):
                return labels
        return None

    def _add(self, partitions: list[Indices]) -> None:
        for labels in partitions:
            connected, _ = common_pieces(self._objective, labels)
            self._labels.setdefault(self._exact.objective.line(connected), connected)
        low, high = self.corners[0].resolution, self.corners[-1].resolution
        self.lines, resolutions = _upper_envelope(list(self._labels), low, high)
        best = [self._labels[line] for line in self.lines]
        self._labels = dict(zip(self.lines, best, strict=True))
        known = {corner.resolution: corner for corner in self.corners}
        self.corners = [known.get(at) or Corner(at, []) for at in resolutions]
        padded = [low, *resolutions, high]
        for index, corner in enumerate(self.corners):
            corner.sides = best[max(index - 1, 0) : index + 1]
            if not corner.is_explored:
                corner.width = padded[index + 2] - padded[index]


def _upper_envelope(
    lines: list[Line], low: Fraction, high: Fraction
) -> tuple[list[Line], list[Fraction]]:
    """Return the lines that are best over some length, and the corners from `low` to `high`."""
    best: list[Line] = []
    starts: list[Fraction] = []
    start = low
    # As the resolution rises, lines with smaller null terms take over.
    for line in sorted(lines, key=lambda line: (-line.null, line.inside)):
        while best and (start := _overtakes(line, best[-1])) <= starts[-1]:
            best.pop()
            starts.pop()
        start = start if best else low
        if start < high or not best:
            best.append(line)
            starts.append(start)
    return best, [*starts, high]


def _overtakes(line: Line, other: Line) -> Fraction:
    """Return the resolution from which `line` is no worse, given that it sorts after `other`."""
    if line.null == other.null:
        return Fraction(0)
    return (other.inside - line.inside) / (other.null - line.null)
