"""What a search of one part has proven so far, whichever engine runs it."""

from abc import ABC, abstractmethod

from modmax.exact.presolve.part import Part
from modmax.heuristics.memetic import Candidate


class Standing(ABC):
    part: Part
    best: Candidate  # As `Part.scored` gives it.

    @property
    @abstractmethod
    def _open_bound(self) -> float:
        """A bound on the partitions that have not been ruled out."""

    @property
    def is_done(self) -> bool:
        return self._open_bound < self.best.value + self.part.reach

    @property
    def has_ended(self) -> bool:
        """Whether more time or memory would prove no more."""
        return self.is_done

    @property
    def threshold(self) -> float:
        """A value that no partition exceeds, as a certificate can show."""
        return max(self.best.value + self.part.reach, self._open_bound) + self.part.guard

    @property
    def excess(self) -> float:
        """The most by which a partition is better than `best`."""
        if self.is_done:
            return self.part.precision.slack
        return self.threshold - self.best.value + 2 * self.part.precision.rounding

    @property
    def bound(self) -> float:
        if self.is_done:
            return self.best.value + self.excess + self.part.precision.rounding
        return self.threshold
