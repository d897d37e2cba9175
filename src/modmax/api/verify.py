"""Checking a certificate."""

import os
import reprlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from modmax.api.calls import public_call
from modmax.certificate.checker import check, claimed_labels
from modmax.certificate.claim import claimed_problem
from modmax.certificate.reader import reading
from modmax.certificate.records import Certificate, require
from modmax.certificate.verification import Verification
from modmax.io.objects.adapters import as_graph
from modmax.model.options import problem_and_reading
from modmax.model.problem import Problem, problem_in
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import InputError

if TYPE_CHECKING:
    from modmax.model.partition import Partition


@public_call
def verify(
    graph: object,
    certificate: Certificate | str | os.PathLike[str],
    partition: "Partition | str | os.PathLike[str] | None" = None,
    *,
    progress: bool | Callable[[int, int], None] | None = None,
    **shared: Any,
) -> Verification:
    """Check a certificate against a graph in exact arithmetic, without the solver.

    It raises `CertificateError` unless the certificate proves its claim, and names the record that
    fails. The problem is the certificate's. To insist on one, give a `Problem`, a result, or
    options such as `resolution`. With any such option, a constraint that you leave out must be
    absent.

    Args:
        graph: The graph in any form that `solve` takes, read as it was for the proof.
        certificate: A path, or the `certificate` of a result.
        partition: In any form that `quality` takes. A certificate for another is rejected. A
            result brings its problem.
        progress: True shows a bar. A function is called with the bytes checked, and their total.

    >>> from modmax import solve
    >>> result = solve("example:karate", certificate=True)
    >>> verify("example:karate", result.certificate).optimal
    True
    """
    if not isinstance(certificate, Certificate | str | os.PathLike):
        raise InputError(
            f"{reprlib.repr(certificate)} is not a certificate. Give a path, or the `certificate` "
            "of a result of solve(graph, certificate=True)."
        )
    asked, options = problem_and_reading(shared)
    given = Problem(graph, **shared) if problem_in(graph) else None
    try:
        with reading(certificate, progress if callable(progress) else lambda *_: None) as reader:
            claim = reader.take("claim")
            expects_sides = claim.values.get("objective") == "bipartite"
            source = graph if given is None else given.graph
            problem = claimed_problem(
                as_graph(source, expects_sides=expects_sides, **options), claim
            )
            wanted = given or _asked_for(problem, asked)
            if partition is not None:
                from modmax.api.partitioned import with_partition  # Numba is slow to load.

                source = given or problem.graph
                wanted, partition = with_partition(source, partition, None, wanted, **asked)
            _require_same(problem, wanted)
            labels = claimed_labels(problem, claim)
            if partition is not None:
                _require_partition(problem, labels, partition)
            return check(problem, labels, claim, reader)
    except OSError as error:
        raise InputError(f"{certificate}: {error.strerror}. Give a certificate's path.") from None


def _asked_for(claimed: Problem, asked: dict[str, Any]) -> Problem:
    objective = asked.get("objective", claimed.objective)
    require(objective == claimed.objective, f"it is for {claimed.describe()}, not for {objective}")
    # Options list every constraint, or a proof under more of them would pass for theirs.
    return Problem(claimed.without_constraints() if asked else claimed, **asked)


def _require_same(claimed: Problem, wanted: Problem) -> None:
    other = (
        "these sizes or groups" if wanted.describe() == claimed.describe() else wanted.describe()
    )
    if wanted.resolution != claimed.resolution and wanted.objective == claimed.objective:
        other = f"resolution {wanted.resolution}"
    require(wanted.record() == claimed.record(), f"it is for {claimed.describe()}, not for {other}")


def _require_partition(problem: Problem, claimed: Integers, partition: "Partition") -> None:
    from modmax.model.partition import labels_of

    nodes, labels = problem.graph.nodes, labels_of(problem.graph, partition)
    own, given = (_first_members(each) for each in (claimed, labels))
    node = int((own != given).argmax())
    how = "together" if own[node] < given[node] else "apart"
    pair = f"{nodes[min(own[node], given[node])]!r} and {nodes[node]!r}"
    require(own[node] == given[node], f"it is for another partition, which has {pair} {how}")


def _first_members(labels: np.ndarray) -> np.ndarray:
    """Name each community after its first node, so that equal partitions have equal labels."""
    _, first, community = np.unique(labels, return_index=True, return_inverse=True)
    return np.asarray(first[community])
