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

    `upper_bound` is that bound as a float, rounded up. `optimal` says whether the certificate's
    partition is proven optimal, and then no other is better by more than `tolerance`.
    """

    upper_bound: float
    modularity: float  # Of the partition in the certificate, like `quality`.
    optimal: bool
    quality: float
    problem: Problem
    tolerance: float | None
    exact_bound: Fraction = field(repr=False)
    labels: Integers = field(repr=False, compare=False)  # Of each of `problem.graph.nodes`.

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
