"""What the null models take off the value, for nodes or for clusters of them."""

from typing import NamedTuple

import numpy as np

from modmax.model.labels import compact
from modmax.model.objective import Objective, added, expected, pair_gains, shift
from modmax.model.terms import Terms
from modmax.runtime.arrays import Floats, Indices, sum_by
from modmax.runtime.jit import kernel


class Charges(NamedTuple):
    """The low-rank terms of an objective in which none attracts, so no charge is negative."""

    strength: Floats
    factor: float
    terms: Terms | None
    resolution: float

    @staticmethod
    def of(objective: Objective) -> "Charges":
        factor = objective.resolution / objective.total
        return Charges(objective.strength, factor, objective.terms, objective.resolution)

    @property
    def are_none(self) -> bool:
        return self.resolution == 0 or (self.terms is None and not np.count_nonzero(self.strength))

    @property
    def are_products(self) -> bool:
        """Whether there is just one null model, and it charges something."""
        return self.terms is None and not self.are_none

    def sizes(self) -> Floats:
        """Such a model charges a pair the product of these, on average over the two directions."""
        return np.asarray(self.strength.sum(axis=1) * (self.factor / 2) ** 0.5)

    def summed(self, groups: Indices, count: int) -> "Charges":
        """Make one cluster of each group."""
        terms = None if self.terms is None else self.terms.summed(groups, count)
        return self._replace(strength=sum_by(groups, self.strength, count), terms=terms)

    def gains(self, first: Indices, second: Indices, weights: Floats) -> Floats:
        """Return what each pair adds to the value by sharing a community."""
        gains = pair_gains(self.strength, self.factor, first, second, weights)
        if self.terms is not None:
            gains -= self.resolution * _between(self.terms, first, second)
        return gains

    def when_apart(self) -> float:
        """Return the charge for leaving every cluster alone."""
        charge = self.factor * float(self.strength[:, 0] @ self.strength[:, 1])
        if (terms := self.terms) is not None:
            charge += self.resolution * float(
                terms.charges[terms.ids] @ terms.strength.prod(axis=1)
            )
        return charge

    def when_together(self) -> float:
        """Return the charge for one community of all, which is the highest."""
        return self.when_apart() + self.within(np.zeros(len(self.strength), np.uint32))

    def within(self, groups: Indices) -> float:
        """Return the charge for the pairs within groups, and not for any cluster with itself.

        No difference is taken, so the charge of a heavy cluster with itself cannot drown it.
        """
        charge = self.factor * _pairs_within(self.strength, groups)
        if (terms := self.terms) is not None:
            keys = groups[terms.owners()].astype(np.int64) * len(terms.charges) + terms.ids
            charged = terms.strength.copy()
            charged[:, 0] *= terms.charges[terms.ids]
            charge += self.resolution * _pairs_within(charged, compact(keys))
        return charge

    def further_within(self, part_of: Indices) -> Floats:
        """Return what `terms` charge each node for its pairs with its whole part, itself too."""
        if (terms := self.terms) is None:
            return np.zeros(len(part_of))
        nodes = terms.owners()
        keys = part_of[nodes].astype(np.int64) * len(terms.charges) + terms.ids
        groups = np.unique(keys, return_inverse=True)[1]
        products = terms.strength * sum_by(groups, terms.strength)[groups, ::-1]
        charges = self.resolution * terms.charges[terms.ids] * products.sum(axis=1)
        return sum_by(nodes, charges, len(part_of))


@kernel
def _pairs_within(strength: Floats, groups: Indices) -> float:
    """Add up `expected` over the pairs in each group. Groups are below the number of rows."""
    so_far, charge, lost = np.zeros((len(groups), 2), np.float64), 0.0, 0.0
    for row in range(len(groups)):
        charge, lost = added(charge, lost, expected(strength, row, so_far, groups[row]))
        shift(so_far, groups[row], strength, row, 1.0)
    return charge


@kernel
def _between(terms: Terms, first: Indices, second: Indices) -> Floats:
    """Return what the terms charge each pair, per unit of resolution."""
    indptr, ids, strength = terms.indptr, terms.ids, terms.strength
    charges = np.zeros(len(first), np.float64)
    for pair in range(len(first)):
        one, other = np.int64(indptr[first[pair]]), np.int64(indptr[second[pair]])
        while one < indptr[first[pair] + 1] and other < indptr[second[pair] + 1]:
            term, other_term = ids[one], ids[other]
            if term == other_term:
                charges[pair] += terms.charges[term] * expected(
                    strength, int(one), strength, int(other)
                )
            one += term <= other_term
            other += other_term <= term
    return charges
