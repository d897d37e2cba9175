"""Reading the graph of a call that is also given a partition."""

import os
from types import SimpleNamespace
from typing import Any

from modmax.model.partition import Partition
from modmax.model.problem import Problem, as_problem, problem_in


def with_partition(
    graph: object,
    partition: Any,
    column: str | None = None,
    otherwise: Problem | None = None,
    /,
    **shared: Any,
) -> tuple[Problem, Partition]:
    """A result brings its problem, also from a file or from `load`. Others take `otherwise`."""
    if isinstance(partition, str | os.PathLike | SimpleNamespace):
        from modmax.api.load import with_saved_partition  # It waits for polars.

        return with_saved_partition(graph, partition, column, otherwise, shared)
    return as_problem(graph, problem_in(partition) or otherwise, **shared), partition
