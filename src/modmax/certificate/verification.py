"""What `verify` returns."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from modmax.model.problem import Problem
from modmax.model.wording import bound_text, proof_text
from modmax.runtime.arrays import Integers


@dataclass(frozen=True)
class Verification:
    """What a certificate proves: no partition's quality under `problem` exceeds `exact_bound`.

    Attributes:
        upper_bound: `exact_bound` as a float, rounded up.
        modularity: That of the certificate's partition.
        optimal: Whether the certificate claims, and so proves, that its partition is optimal.
        quality: That of the certificate's partition.
        tolerance: If it is optimal, the most by which another partition can be better. Else None.
        exact_bound: The bound that the checker derived, which may be below the one claimed.
        labels: The community of each of `problem.graph.nodes`.
    """

    upper_bound: float
    modularity: float
    optimal: bool
    quality: float
    problem: Problem
    tolerance: float | None
    exact_bound: Fraction = field(repr=False)
    labels: Integers = field(repr=False, compare=False)

    @property
    def resolution(self) -> float:
        return self.problem.resolution

    @cached_property
    def communities(self) -> list[set[Hashable]]:
        """The certificate's partition, as sets of the caller's own nodes, largest first."""
        from modmax.model.result import communities_of  # It loads Numba, which takes time.

        return communities_of(self.problem.graph, self.labels.astype("uint32"))

    @property
    def verdict(self) -> str:
        """What is proven, in a sentence."""
        goal = self.problem.describe()
        if self.optimal:
            proof = proof_text(goal, self.tolerance)
            return f"The certificate holds: its partition is optimal, and {proof}."
        bound = bound_text(self.upper_bound, 9)
        return f"The certificate holds: no partition exceeds its bound of {bound} in {goal}."
