"""A study's units of work."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import modmax
from modmax.analysis.measures import Reference
from modmax.analysis.studies.trials import Method, Trial, is_ours, run_trial, seed_global_generators
from modmax.certificate.records import fingerprint
from modmax.model.problem import Problem
from modmax.runtime.errors import InputError

# Our own code stops by itself. This covers compiling, which its clock does not count.
SECONDS_BEFORE_KILLING = 180.0

Outcome = Trial | Reference  # A search for the optima that fails gives a `Trial`.


class Task(NamedTuple):
    problem: Problem
    method: Method | None  # None for the search for all optima.
    seed: int
    time_limit: float
    name: str = ""  # The method's.

    @property
    def is_ours(self) -> bool:
        return self.method is None or is_ours(self.method)

    @property
    def seconds_until_killed(self) -> float:
        return self.time_limit + SECONDS_BEFORE_KILLING * self.is_ours

    def run(self) -> Outcome:
        problem, method, seed, limit, _ = self
        if method is None:
            try:
                found = modmax.optima(problem, seed=seed, threads=1, time_limit=limit)
            except InputError as error:  # Such as constraints that only a search can refute.
                return Trial("failed", note=str(error).split(". ")[0])
            reference = found.as_reference()
            return reference._replace(partitions=list(reference.partitions))
        seed_global_generators(seed)
        return run_trial(problem, method, seed, 1, limit)


def keyed(
    problem: Problem, tasks: Iterable[Task], identities: Mapping[str, str]
) -> dict[str, Task]:
    """Name a problem's tasks after everything, but the code, on which their outcomes depend."""
    graph = problem.graph
    sides = None if graph.sides is None else graph.sides.tolist()
    names = [str(node) for node in graph.nodes], [str(layer) for layer in graph.layers]
    shared = _digest(fingerprint(graph), names, sides, problem.record())
    return {
        _digest(shared, task.name, identities.get(task.name), task.seed, task.time_limit): task
        for task in tasks
    }


def _digest(*described: object) -> str:
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:32]
