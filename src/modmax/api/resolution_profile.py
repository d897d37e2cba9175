"""The optimal partition at every resolution of an interval."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from modmax.api.calls import public_call
from modmax.certificate.objectives import Line
from modmax.exact.profile.envelope import Envelope
from modmax.exact.settings import Settings
from modmax.model import options
from modmax.model.problem import Problem, as_problem
from modmax.model.result import Result, Status, by_size
from modmax.model.rounding import as_decimal, digits_up, rounded_up
from modmax.model.wording import counted
from modmax.runtime.errors import InputError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ProfilePiece(Result):
    """A partition, and the resolutions from `low` to `high` at which it is the best known.

    It is also a result, at the resolution midway between those.
    """

    exact_low: Fraction
    exact_high: Fraction
    proven: bool  # Whether it is optimal throughout, with no tolerance.
    line: Line

    @property
    def low(self) -> float:
        return float(self.exact_low)

    @property
    def high(self) -> float:
        return float(self.exact_high)

    def quality_at(self, resolution: float) -> float:
        return float(self.line.at(as_decimal(resolution)))

    def modularity_at(self, resolution: float) -> float:
        """Return `quality_at`; but under cpm, the partition's `modularity`."""
        is_modularity = self.problem.definition.is_modularity
        return self.quality_at(resolution) if is_modularity else self.modularity

    def __repr__(self) -> str:
        communities = counted(self.n_communities, "community", "communities")
        proven = "proven" if self.proven else "not proven"
        return f"<ProfilePiece: {self.low:.6g} to {self.high:.6g}, {communities}, {proven}>"


class Profile(list[ProfilePiece]):
    """The pieces in rising order of resolution."""

    status: Status


@public_call
def resolution_profile(
    graph: object,
    low: float,
    high: float,
    *,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    progress: bool | Callable[[int, int], None] | None = None,
    **shared: Any,
) -> Profile:
    """Find the exact resolutions at which the optimum changes, and the optimum between each two.

    Args:
        graph: As for `solve`, like `seed` and `threads`. Its objective must have a resolution.
        low: The lowest resolution.
        high: The highest resolution.
        time_limit: Seconds for the whole profile, or None for no limit.
        progress: Called with the number of proven breakpoints and the number known.

    >>> resolution_profile([(0, 1), (1, 2), (2, 3)], 0, 1)
    [<ProfilePiece: 0 to 0.666667, 1 community, proven>, <ProfilePiece: 0.666667 to 1, ...>]
    """
    low, high = options.check_resolution(low), options.check_resolution(high)
    if low > high:
        raise InputError(f"the low resolution, {low}, is above the high one, {high}. Swap them.")
    settings = Settings.checked(seed, threads, time_limit)
    if shared.pop("resolution", None) is not None:
        raise InputError("a profile takes no resolution: give the interval's low and high ends")
    problem, stop = _with_a_resolution(graph, shared), settings.stop
    with stop.on_interrupt():
        envelope = Envelope(problem, as_decimal(low), as_decimal(high), settings)
        while envelope.to_prove() and not stop.due():
            envelope.prove_one()
            if callable(progress):
                progress(len(envelope.corners) - len(envelope.unproven()), len(envelope.corners))
    profile = Profile(_piece(problem, envelope, n, settings) for n in range(len(envelope.lines)))
    profile.status = "optimal"
    if unproven := envelope.unproven():
        obstacle = None if envelope.to_prove() else unproven[0].obstacle
        profile.status = "interrupted" if stop.interrupted else obstacle or "time_limit"
    return profile


def _with_a_resolution(graph: object, shared: dict[str, Any]) -> Problem:
    problem = as_problem(graph, resolution=1.0, **shared)
    if problem.constraints:
        raise InputError("a profile takes no constraints. Leave them out, or use solve.")
    if not problem.has_resolution:
        raise InputError(
            f"the objective {problem.objective} has no resolution, and so no profile. Choose "
            f"{options.spelled(objective='cpm')}, which is the same at resolution 0."
        )
    return problem


def _piece(problem: Problem, envelope: Envelope, index: int, settings: Settings) -> ProfilePiece:
    line, corners = envelope.lines[index], envelope.corners
    start, end = corners[index : index + 2]
    middle = as_decimal(float((start.resolution + end.resolution) / 2))
    quality, proven = line.at(middle), start.is_proven and end.is_proven
    # A piece can be so narrow that the float nearest to its middle lies in another.
    holder = index
    if not start.resolution <= middle <= end.resolution:
        holder = bisect_right(corners, middle, 1, len(corners) - 1, key=lambda c: c.resolution) - 1
    maximum = envelope.lines[holder].at(middle)
    is_optimal = proven and corners[holder].is_proven and corners[holder + 1].is_proven
    return ProfilePiece(
        problem=Problem(problem, resolution=float(middle)),
        labels=by_size(end.sides[0]),
        quality=float(quality),
        upper_bound=rounded_up(maximum) if is_optimal else None,
        tolerance=digits_up(rounded_up(maximum - quality), 2) if is_optimal else None,
        status="optimal" if is_optimal else "heuristic",
        method="exact" if proven else "leiden",
        seed=settings.seed,
        seconds=settings.stop.elapsed,
        exact_low=start.resolution,
        exact_high=end.resolution,
        proven=proven,
        line=line,
    )
