"""Judging beforehand whether a part's relaxation will fit, or whether a flow should bound it."""

from typing import NamedTuple

import numpy as np

from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.memory import Memory
from modmax.runtime.arrays import Indices

# About how many terms a relaxation grows to: for each edge, for each pair that shares a community
# in a good partition, and at most for each pair of all.
TERMS_PER_EDGE, TERMS_PER_PAIR_INSIDE, MOST_TERMS_PER_PAIR = 50, 50, 1.8
# A larger relaxation is slow to start, so a flow first gets this much work for each of its terms.
MOST_QUICK_TERMS, FLOW_WORK_PER_TERM = 15_000_000, 500
# One that has no room for all pairs still beats a flow, if its own bear this share of the charges.
LEAST_HELD_SHARE = 0.9
SIZE_CLASSES = 200


class Outlook(NamedTuple):
    is_too_large: bool
    work_owed_to_flow: float

    @staticmethod
    def of(root: Subproblem, labels: Indices, memory: Memory) -> "Outlook":
        """`labels` is a good partition."""
        n_terms, room = _expected_terms(root, labels), memory.max_terms
        is_too_large = n_terms > room and (
            not root.charges.are_products or _held_share(root, room) < LEAST_HELD_SHARE
        )
        is_slow = n_terms > MOST_QUICK_TERMS
        return Outlook(is_too_large, FLOW_WORK_PER_TERM * min(n_terms, room) * is_slow)


def _expected_terms(root: Subproblem, labels: Indices) -> float:
    n_inside, n_pairs = (np.bincount(labels) ** 2).sum() / 2, root.n_clusters**2 / 2
    for_pairs = min(TERMS_PER_PAIR_INSIDE * float(n_inside), MOST_TERMS_PER_PAIR * n_pairs)
    return max(TERMS_PER_EDGE * len(root.pairs.y), for_pairs)


def _held_share(root: Subproblem, n_terms: int) -> float:
    """Estimate the share of all charges that falls on the heaviest pairs that these terms hold."""
    sizes = np.sort(root.charges.sizes())
    means = [each.mean() for each in np.array_split(sizes, min(len(sizes), SIZE_CLASSES))]
    charges = np.sort(np.outer(means, means), axis=None)[::-1]
    n_held = len(charges) * n_terms / (MOST_TERMS_PER_PAIR * len(sizes) ** 2 / 2)
    return float(charges[: int(n_held)].sum() / max(charges.sum(), 1e-300))
