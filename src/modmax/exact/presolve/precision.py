"""How close a part's bound must come to its best value, and what that proves.

`docs/method.md` gives the reasons. All numbers are in the part's own unit of value.
"""

from typing import NamedTuple

from modmax.runtime.arrays import EPSILON

# No result is called optimal unless it is this close to the maximum, as a share of the total.
MOST_TOLERANCE = 1e-9
# On a grid, a branch is closed by a bound less than this share of a step above the best value,
# and a certificate may lose this other share.
STEP_TO_CLOSE, STEP_TO_GUARD = 0.97, 0.02
# Off the grid, these are the same two as shares of the part's tolerance.
TOLERANCE_TO_CLOSE, TOLERANCE_TO_GUARD = 0.5, 0.3
# A bound is off by about this many roundings of the magnitude more than a value is.
ROUNDINGS_IN_A_BOUND = 200


class Precision(NamedTuple):
    rounding: float  # At least the error in the value of a partition that may be the best.
    finest: float  # The least difference in values that a bound can be relied on to show.
    reach: float  # A subproblem is closed when its bound is below the best value plus this.
    guard: float  # What a certificate may lose by rounding the duals.
    slack: float  # What a closed subproblem may still hold above the best value.
    tolerance: float  # A bound this close to the best value is a proof, if time runs out.

    @staticmethod
    def off_grid(share: float, scale: float, magnitude: float, n_additions: int) -> "Precision":
        """`share` is what the part counts for in the total, and `scale` the total's quality."""
        rounding, tolerance = EPSILON * n_additions * magnitude, MOST_TOLERANCE * share
        finest = 4 * (rounding + EPSILON * ROUNDINGS_IN_A_BOUND * magnitude)
        # Where qualities are large, it aims at 1e-9 all the same, as far as that is easy.
        aim = min(tolerance, max(tolerance / scale, 4 * finest))
        reach = max(TOLERANCE_TO_CLOSE * aim, finest)
        guard = max(TOLERANCE_TO_GUARD * aim, STEP_TO_GUARD * reach)
        slack = reach + guard + 2 * rounding
        return Precision(rounding, finest, reach, guard, slack, 0.9 * tolerance)

    def on_grid(self, step: float) -> "Precision":
        """Leave no slack if all values are multiples of a step that a bound can show."""
        if step < self.finest:
            return self
        reach = STEP_TO_CLOSE * step - self.rounding
        return self._replace(reach=reach, guard=STEP_TO_GUARD * step, slack=0.0)
