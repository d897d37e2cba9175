"""Checking the tree of steps by which a search proves its threshold."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from modmax.certificate.duals import Duals
from modmax.certificate.gains import Gains
from modmax.certificate.limits import Limits
from modmax.certificate.network import united
from modmax.certificate.reader import Reader
from modmax.certificate.records import Record, require
from modmax.runtime.arrays import Integers

NO_PAIRS: Integers = np.zeros((0, 2), np.int64)


class _Waiting(NamedTuple):
    """A branch: so many of the decisions on the way to the latest one, and then some of its own.

    So a deep tree takes no more memory than its decisions do.
    """

    n_together: int
    n_apart: int
    together: Integers
    apart: Integers


def check_search(
    gains: Gains,
    apart: Integers,
    limits: Limits | None,
    threshold: Fraction,
    scale: Fraction,
    reader: Reader,
) -> None:
    """Check that no partition of the part gains more than `threshold`.

    A branch stands for the partitions that keep some pairs of nodes together and some apart.
    Those that wait always cover every partition that gains more. `scale` is the records' 1.
    """
    together, waiting = NO_PAIRS, [_Waiting(0, 0, NO_PAIRS, apart)]
    while waiting:
        branch = waiting.pop()
        together = np.concatenate([together[: branch.n_together], branch.together])
        apart = np.concatenate([apart[: branch.n_apart], branch.apart])
        cluster_of = united(gains.count, together)
        count, (first, second) = int(cluster_of.max()) + 1, cluster_of[apart].T
        if (first == second).any():  # It holds no partition, and has no record.
            continue
        keys = np.unique(np.minimum(first, second) * count + np.maximum(first, second))
        record = reader.take("close", "branch", "empty")
        if record.kind == "empty":
            is_empty = limits is not None and limits.rule_out(cluster_of, len(keys))
            require(is_empty, "it calls a branch empty that may hold a partition")
            continue

        joined, parted, split = (_pairs(record, name, count) for name in DECISIONS)
        clusters, inside = gains.merged(cluster_of)
        bound, reduced, denominator = Duals(record, cluster_of, limits, scale).bound(
            clusters, np.column_stack(np.divmod(keys, count)), np.concatenate([joined, parted])
        )
        excess = (inside + bound - threshold) * denominator
        if record.kind == "close":
            require(excess <= 0, "it closes a branch by a bound that is too high")
            continue
        # A partition that has such a pair the other way falls short of the bound by this much.
        losses = np.maximum(np.concatenate([reduced[: len(joined)], -reduced[len(joined) :]]), 0)
        is_forced = len(losses) == 0 or losses.min() >= excess
        require(is_forced, "a pair is fixed that a better partition may have the other way")
        require(len(split) <= 1, "it splits on more than one pair")

        member = np.unique(cluster_of, return_index=True)[1]
        together = np.concatenate([together, member[joined]])
        apart = np.concatenate([apart, member[parted]])
        # The last is checked first: the split pair together, then apart.
        waiting += [_Waiting(len(together), len(apart), NO_PAIRS, member[split])] * len(split)
        waiting.append(_Waiting(len(together), len(apart), member[split], NO_PAIRS))


DECISIONS = ("together", "apart", "split")


def _pairs(record: Record, name: str, count: int) -> Integers:
    if record.kind == "close":
        return NO_PAIRS
    pairs = record.array(name, (None, 2), 0, count - 1)
    require((pairs[:, 0] < pairs[:, 1]).all(), "a pair does not have its lower cluster first")
    return pairs
