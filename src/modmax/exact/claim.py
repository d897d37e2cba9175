"""What a finished search says about a partition, in the unit of its quality."""

from fractions import Fraction
from typing import NamedTuple

from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.precision import MOST_TOLERANCE
from modmax.model.rounding import as_decimal, digits_up, rounded_up
from modmax.runtime.arrays import Indices


def tolerance_of(instance: Instance, excess: float) -> float:
    """Turn an excess into a quality of two digits, raised by more than any rounding on the way."""
    return excess and digits_up(max(1.000001 * excess / instance.target.divisor, 1e-300), 2)


class Claim(NamedTuple):
    quality: float
    upper_bound: float
    tolerance: float | None  # None unless the partition may be called optimal.

    @staticmethod
    def of(instance: Instance, labels: Indices, excess: float) -> "Claim":
        """No partition's value is more than `excess` above that of `labels`."""
        quality, tolerance = instance.quality(labels), tolerance_of(instance, excess)
        if not tolerance:
            return Claim(float(quality), rounded_up(quality), 0.0)
        is_close = tolerance < 0.999 * MOST_TOLERANCE * instance.exact.objective.scale
        # The tolerance may be read as a float or as a decimal, and the bound must cover both.
        bound = quality + max(Fraction(tolerance), as_decimal(tolerance))
        return Claim(float(quality), rounded_up(bound), tolerance if is_close else None)
