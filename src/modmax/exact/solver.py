"""The exact solver from end to end: reduce, find a partition, and search each part."""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from typing import Any, NamedTuple

from modmax.core.arrays import Indices, identity
from modmax.core.objective import Objective
from modmax.core.randomness import random_state
from modmax.core.stop import Stop
from modmax.exact.layers import Layers
from modmax.exact.ledger import Ledger
from modmax.exact.reduction import reduce
from modmax.exact.schedule import run_searches
from modmax.heuristics.leiden import leiden

# The first partition may take this many seconds past the time limit, since nothing precedes it.
FIRST_PARTITION_GRACE = 0.3

# Takes the best modularity and its bound, and says whether they are close enough.
Watcher = Callable[[float, float], bool]


class Answer(NamedTuple):
    """What an engine returns. The communities in `labels` need not be connected."""

    labels: Indices
    modularity: float
    bound: float  # Equal to `modularity` when nothing better can exist.


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  (Its BLAS must be loaded to be found.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def first_partition(objective: Objective, seed: int, stop: Stop) -> Indices:
    start = identity(objective.n_nodes)
    return leiden(objective, start, random_state(seed), stop, grace=FIRST_PARTITION_GRACE)


def maximise(
    objective: Objective,
    step: float,
    *,
    seed: int,
    threads: int,
    stop: Stop,
    watch: Watcher,
    layers: Layers,
) -> Answer:
    """Search until the maximum is proven, `stop` is due, or `watch` is content.

    `step` is the graph's `grid_step`.
    """
    reduction = reduce(objective, stop, merge=layers.merge)
    labels = identity(reduction.objective.n_nodes)
    if layers.heuristics:
        labels = first_partition(reduction.objective, seed, stop)
    ledger = Ledger(objective, reduction, labels)
    searches = ledger.searches(step, seed, layers, stop)
    if not watch(ledger.modularity, ledger.bound):
        # BLAS threads would fight ours for the cores, and change the rounding with their number.
        with (
            _blas().limit(limits=1, user_api="blas"),
            closing(run_searches(searches, threads, stop)) as advancing,
        ):
            for search in advancing:
                ledger.update(search)
                if watch(ledger.modularity, ledger.bound):
                    break
    return Answer(ledger.labels(), ledger.modularity, ledger.final_bound())
