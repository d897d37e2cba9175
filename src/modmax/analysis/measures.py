"""GOP and AMI: how near a partition is to the optimum in quality, and in its communities."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.analysis.similarity import adjusted_mutual_information
from modmax.certificate.objectives import ExactObjective, as_decimal
from modmax.model.builders import objective_of
from modmax.model.labels import common_pieces, tidied
from modmax.model.problem import Problem
from modmax.runtime.arrays import Indices
from modmax.runtime.stop import Stop

Gop = float | tuple[float, float]


class Reference(NamedTuple):
    """What is known about a problem's optimum."""

    quality: float  # The best found.
    upper_bound: float
    is_proven: bool
    partitions: Sequence[Indices]  # Those that reach `quality`.
    n_optima: int  # How many do, listed or not.
    count_is_exact: bool
    seconds: float
    tolerance: float | None = None  # Of the proof, as for a result.

    @property
    def is_complete(self) -> bool:
        return self.count_is_exact and self.n_optima == len(self.partitions)

    def improved(self, problem: Problem, others: Iterable[Indices | None]) -> "Reference":
        """Take the best of these partitions instead, if it beats a search that did not finish."""
        if self.is_proven:
            return self
        objective, best = objective_of(problem), self
        for labels in others:
            if labels is not None and not problem.constraints.broken_by(labels):
                pieces = tidied(problem.constraints, objective, labels)
                if not _is_as_good(problem, best.partitions[0], pieces):
                    quality = problem.quality(pieces)
                    bound = max(best.upper_bound, quality)
                    best = Reference(quality, bound, False, [pieces], 1, False, self.seconds)
        return best


class Measure(NamedTuple):
    quality: float
    gop: Gop  # Quality over the maximum, or an interval that holds it.
    ami: float  # The highest with any of the reference's partitions.
    ami_is_exact: bool  # Whether that covers every optimal partition.
    closest: Indices  # The partition that gives `ami`.


def measure(problem: Problem, labels: Indices, reference: Reference, stop: Stop) -> Measure:
    """`labels` run from 0 without a gap. When `stop` is due, no more optima are compared."""
    quality = problem.quality(labels)
    gop: Gop = 0.0  # A partition that breaks a constraint is no answer, however high its quality.
    if not problem.constraints.broken_by(labels):
        gop = gop_of(quality, _is_as_good(problem, labels, reference.partitions[0]), reference)
    if gop == 1 and common_pieces(objective_of(problem), labels)[1] == labels.max() + 1:
        return Measure(quality, gop, 1.0, True, labels)  # An optimum itself, listed or not.
    scores: list[float] = []
    for optimum in reference.partitions:
        scores.append(adjusted_mutual_information(labels, optimum))
        if stop.due():
            break
    is_exact = reference.is_complete and len(scores) == reference.n_optima
    closest = reference.partitions[scores.index(max(scores))]
    return Measure(quality, gop, max(scores), is_exact, closest)


def gop_of(quality: float, is_as_good: bool, reference: Reference) -> Gop:
    """Return the GOP of a partition that is, or is not, as good as the best one found."""
    highest = float(is_as_good)
    if not is_as_good and min(quality, reference.quality) > 0:
        highest = min(quality / reference.quality, math.nextafter(1.0, 0.0))
    if reference.is_proven:
        return highest
    lowest = quality / max(reference.upper_bound, quality) if quality > 0 else 0.0
    return min(lowest if lowest in (0, 1) else math.nextafter(lowest, 0.0), highest), highest


def _is_as_good(problem: Problem, labels: Indices, other: Indices) -> bool:
    return shortfall(problem, labels, other) <= 0


def shortfall(problem: Problem, labels: Indices, other: Indices) -> Fraction:
    """Return by how much one partition is worse than another. Rounding must not decide a tie."""
    if np.array_equal(labels, other):
        return Fraction(0)
    ours, theirs = problem.quality(labels), problem.quality(other)
    weights = problem.graph.adjacency().values
    scale = 1.0 if problem.definition.is_modularity else float(np.abs(weights).sum())
    if abs(ours - theirs) > 1e-9 * max(scale, abs(theirs), problem.resolution):
        return Fraction(theirs - ours)
    line, resolution = ExactObjective.of(problem).line, as_decimal(problem.resolution)
    return line(other).at(resolution) - line(labels).at(resolution)
