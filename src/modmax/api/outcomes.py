"""What the outcomes of all calls have in common."""

import os
from typing import Any

from modmax.model.problem import Problem


def _problem_of(outcome: Any) -> Problem | None:
    """Return the problem that a call's outcome is about, or None for any other object."""
    if isinstance(outcome, list) and outcome:  # A profile.
        outcome = outcome[0]
    found = getattr(outcome, "problem", None)
    return found if isinstance(found, Problem) else None


def input_files(outcome: object) -> tuple[os.stat_result, ...]:
    """Identify the files that saving an outcome must not replace."""
    problem = _problem_of(outcome)
    return () if problem is None else (*problem.graph.origins, *getattr(outcome, "origins", ()))
