"""One partition from many runs, with each node's stability."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from modmax.analysis.consensus import Ensemble, jittered
from modmax.api.calls import public_call
from modmax.api.detect import CPM_ITERATIONS
from modmax.heuristics.leiden import leiden
from modmax.heuristics.run import Found, Run
from modmax.model import options
from modmax.model.builders import objective_of
from modmax.model.labels import common_pieces
from modmax.model.objective import Objective, value_of
from modmax.model.problem import as_problem
from modmax.model.result import Consensus, by_size
from modmax.model.scoring import quality_of
from modmax.runtime.arrays import Indices
from modmax.runtime.errors import InputError
from modmax.runtime.executors import check_executor, repeated
from modmax.runtime.randomness import random_state
from modmax.runtime.stop import Stop
from modmax.runtime.workers import Workers

RUNS_PER_FINAL_SEARCH = 20


@public_call
def consensus(
    graph: object,
    runs: int = 100,
    executor: Executor | None = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: bool | Callable[[int, int], None] | None = None,
    **shared: Any,
) -> Consensus:
    """Find the partition that many runs of leiden agree on, and how stable each node is in it.

    It is for graphs that are too large for `optima`. It keeps what the runs share, so its quality
    can be below that of the best run.

    Args:
        graph: As for `solve`: a graph in any form, a `Problem` or a result.
        runs: How many.
        executor: Does the runs, such as a process pool or Dask's. None uses threads.
        seed: The same seed gives the same answer, with any threads or executor.
        threads: None uses the cores that this process may use.
        time_limit: Seconds, after which it sums up the runs that it has. There is always one.
        progress: Gets the number of finished runs, and that of all.

    >>> import networkx
    >>> found = consensus(networkx.barbell_graph(4, 1))
    >>> [node for node, share in found.stability.items() if share < 0.9]
    [4]
    """
    runs, seed = options.check_whole("runs", runs, 1), options.check_seed(seed)
    threads, stop = options.check_threads(threads), Stop(options.check_time_limit(time_limit))
    check_executor(executor)
    problem = as_problem(graph, **shared)
    if limits := list(problem.constraints.record()):
        raise InputError(
            f"consensus takes no constraints, since what the runs share need not meet them. Leave "
            f"out {' and '.join(limits)}, or use detect."
        )
    objective = objective_of(problem)
    settings: Any = {"iterations": CPM_ITERATIONS} if problem.objective == "cpm" else {}
    search = partial(_search, partial(leiden, **settings), seed)
    run = partial(search, objective)
    ensemble = Ensemble(objective)
    ensemble.add(run(0, threads))
    others = repeated(run, range(1, runs), problem.graph.n_edges, stop, executor or threads)
    with stop.on_interrupt(), closing(others):
        for found in others:
            ensemble.add(found)
            if callable(progress):
                progress(len(ensemble), runs)
    searches = 1 if stop.due() else 1 + runs // RUNS_PER_FINAL_SEARCH
    agreed = ensemble.reweighted()
    finals = (search(agreed, runs + number, threads) for number in range(searches))
    labels = max(finals, key=partial(value_of, agreed))
    stability = dict(zip(problem.graph.nodes, ensemble.stability(labels).tolist(), strict=True))
    is_cut_short = len(ensemble) < runs and not stop.interrupted
    return Consensus(
        problem=problem,
        labels=by_size(labels),
        quality=quality_of(problem, objective, labels),
        upper_bound=None,
        status="interrupted" if stop.interrupted else "heuristic",
        method="consensus",
        seed=seed,
        seconds=stop.elapsed,
        notes=("the time limit ended the runs",) * is_cut_short,
        stability=stability,
        runs=len(ensemble),
    )


def _search(
    method: Callable[..., Found], seed: int, objective: Objective, number: int, threads: int = 1
) -> Indices:
    shaken = jittered(objective, np.random.default_rng([seed, number]))
    with Workers.start(threads) as workers:
        found = method(shaken, Run(random_state(seed, number), Stop(), workers))
    return common_pieces(objective, found.labels)[0]
