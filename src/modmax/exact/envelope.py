"""The maximum modularity as a function of the resolution.

Each partition is a line, and the maximum is their upper envelope. That is convex, so a line that
is optimal at two resolutions is optimal between them, and only the corners need a proof.
"""

from collections import Counter
from fractions import Fraction
from functools import partial

from modmax.core.arrays import Indices, identity
from modmax.core.fractions import Line, WholeGraph
from modmax.core.graph import Graph
from modmax.core.labels import common_pieces
from modmax.core.objective import Objective, objective_of, value_of
from modmax.core.randomness import random_state
from modmax.exact.part import grid_step
from modmax.exact.settings import Settings
from modmax.exact.solver import Answer, first_partition, maximise
from modmax.exact.warm import WarmStarts
from modmax.heuristics.leiden import leiden


class Envelope:
    """The best lines known. `lines[i]` is the best from `corners[i]` to `corners[i + 1]`."""

    def __init__(self, graph: Graph, low: Fraction, high: Fraction, settings: Settings) -> None:
        self.labels: dict[Line, Indices] = {}
        self.lines: list[Line] = []
        self.corners = [low, high]
        self.proven: set[Fraction] = set()
        self._graph, self._settings = graph, settings
        self._objective, self._whole = objective_of(graph, 1.0), WholeGraph.of(graph)
        self._random = random_state(settings.seed)
        self._explored: set[Fraction] = set()
        self._attempts: Counter[Fraction] = Counter()
        self._warm = WarmStarts()
        self._exploring = settings.stop.share(settings.stop.remaining / 2)
        self._add([first_partition(self._at(end), settings) for end in (low, high)])
        self._explore()

    def unproven(self) -> list[Fraction]:
        return [corner for corner in self.corners if corner not in self.proven]

    def prove_one(self) -> None:
        """Prove a corner, or lift it. One that resists gets a share of the time, then more."""
        unproven, stop = self.unproven(), self._settings.stop
        corner = min(unproven, key=self._attempts.__getitem__)
        self._attempts[corner] += 1
        share = stop.share(stop.remaining * 2 ** min(self._attempts[corner], 20) / len(unproven))
        ledger = maximise(
            self._at(corner),
            grid_step(self._graph, corner),
            self._settings._replace(stop=share),
            start=self._beside(corner)[0],
            warm=self._warm,
        )
        answer, self._warm = Answer.of(ledger), ledger.warm_starts()
        if answer.is_proven:
            self.proven.add(corner)
        self._add([answer.labels])
        self._explore()

    def _at(self, resolution: Fraction) -> Objective:
        return self._objective._replace(resolution=float(resolution))

    def _beside(self, corner: Fraction) -> list[Indices]:
        index = self.corners.index(corner)
        return [self.labels[line] for line in self.lines[max(index - 1, 0) : index + 1]]

    def _explore(self) -> None:
        """Try the heuristic at each new corner, since a proof at a false corner is wasted."""
        stop = self._exploring
        while fresh := [corner for corner in self.unproven() if corner not in self._explored]:
            found = []
            for corner in fresh:
                self._explored.add(corner)
                if stop.due():
                    continue
                objective, beside = self._at(corner), self._beside(corner)
                starts = [*beside, identity(objective.n_nodes)]
                tries = [leiden(objective, start, self._random, stop) for start in starts]
                found.append(max(beside[:1] + tries, key=partial(value_of, objective)))
            self._add(found)

    def _add(self, partitions: list[Indices]) -> None:
        n_known = len(self.labels)
        for labels in partitions:
            connected, _ = common_pieces(self._objective, labels)
            self.labels.setdefault(self._whole.line(connected), connected)
        if len(self.labels) > n_known:
            lines = [*self.lines, *list(self.labels)[n_known:]]
            self.lines, self.corners = _upper_envelope(lines, self.corners[0], self.corners[-1])


def _upper_envelope(
    lines: list[Line], low: Fraction, high: Fraction
) -> tuple[list[Line], list[Fraction]]:
    """Return the lines that are best over some length, and the corners from `low` to `high`."""
    best: list[Line] = []
    starts: list[Fraction] = []
    # As the resolution rises, lines with smaller null terms take over.
    for line in sorted(lines, key=lambda line: (-line.null, line.inside)):
        while best and line.at(starts[-1]) >= best[-1].at(starts[-1]):
            best.pop()
            starts.pop()
        start = (best[-1].inside - line.inside) / (best[-1].null - line.null) if best else low
        if start < high or not best:
            best.append(line)
            starts.append(start)
    return best, [*starts, high]
