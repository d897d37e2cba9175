"""The partition of maximum modularity."""

import os
from collections.abc import Callable
from typing import Literal

from modmax.core import options
from modmax.core.errors import InputError
from modmax.core.labels import common_pieces
from modmax.core.objective import objective_of, value_of
from modmax.core.result import Progress, Result, Status, by_size, relative_gap
from modmax.core.stop import Stop
from modmax.exact.layers import Layers
from modmax.exact.part import FINEST_STEP, grid_step
from modmax.exact.solver import maximise
from modmax.io.adapters import as_graph
from modmax.io.output import check_output, replacing


def solve(
    graph: object,
    *,
    resolution: float = 1.0,
    weight: str | None = "weight",
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    gap: float = 0.0,
    directed: bool | None = None,
    simple: bool = False,
    engine: Literal["auto", "ip"] = "auto",
    progress: Callable[[Progress], None] | None = None,
) -> Result:
    """Find the partition of maximum modularity, with a proof or an upper bound.

    Args:
        graph: A `Graph`, a path, a networkx graph, a SciPy or NumPy adjacency matrix, or a list
            or array of `(u, v)` or `(u, v, weight)`.
        resolution: Multiplies the null model, so lower values give larger communities.
        weight: The attribute or column with the weights. None ignores weights.
        seed: Picks among tied optima. The thread count and the order of the input do not.
        threads: None uses the cores that this process may use.
        time_limit: Seconds, or None for no limit. Ctrl-C also returns the best result so far.
        gap: Stop once the partition is proven to be within this fraction of the maximum.
        directed: Overrides what the input declares.
        simple: Drop weights, directions, repeated edges and loops.
        engine: "ip" solves the reference integer program with HiGHS, far more slowly.
        progress: Called often, on the calling thread, with the state of the search.

    >>> solve("example:karate")
    <Result: modularity 0.4197896, 4 communities, optimal>
    """
    resolution, gap = options.check_resolution(resolution), options.check_gap(gap)
    seed, threads = options.check_seed(seed), options.check_threads(threads)
    if engine not in ("auto", "ip"):
        raise InputError(f"engine cannot be {engine!r}: give 'auto' or 'ip'")
    stop = Stop(options.check_time_limit(time_limit))
    network = as_graph(graph, weight=weight, directed=directed, simple=simple)

    def watch(modularity: float, bound: float) -> bool:
        if progress is not None:
            progress(Progress(modularity, max(bound, modularity), stop.elapsed))
        return gap > 0 and relative_gap(modularity, bound) < gap

    with stop.on_interrupt():
        objective, step = objective_of(network, resolution), grid_step(network, resolution)
        if engine == "ip":
            from modmax.exact.ip import maximise_by_ip

            answer = maximise_by_ip(objective, step, seed=seed, stop=stop, watch=watch)
        else:
            answer = maximise(
                objective, step, seed=seed, threads=threads, stop=stop, watch=watch, layers=Layers()
            )
        # Splitting a community that is not connected never lowers the modularity.
        labels, _ = common_pieces(objective, answer.labels)
        modularity = value_of(objective, labels) / objective.total

    # The engine's word counts only if the partition that it returned is as good as it says.
    confirmed = modularity > answer.modularity - 1e-10 * max(1, abs(modularity))
    shortfall = max(answer.bound - answer.modularity, 0.0)
    status: Status
    if confirmed and shortfall < FINEST_STEP:
        status, bound = "optimal", modularity + shortfall
    else:
        bound = max(answer.bound, modularity)
        out_of_time = stop.remaining == 0 and relative_gap(modularity, bound) > gap
        status = "time_limit" if out_of_time else "gap_reached"
        status = "interrupted" if stop.interrupted else status
    return Result(
        graph=network,
        labels=by_size(labels),
        modularity=modularity,
        upper_bound=bound,
        status=status,
        method="ip" if engine == "ip" else "exact",
        resolution=resolution,
        seed=seed,
        seconds=stop.elapsed,
    )


def export_ip(
    graph: object,
    path: str | os.PathLike[str],
    *,
    resolution: float = 1.0,
    weight: str | None = "weight",
    directed: bool | None = None,
    simple: bool = False,
) -> None:
    """Write the reference integer program as an .lp or .mps file. Its objective is modularity.

    Column `x_i_j` is 1 when the nodes at positions i and j of `Graph.nodes` are apart.
    """
    from modmax.exact.ip import build_program, write_program

    target = check_output(path, (".lp", ".mps"))
    network = as_graph(graph, weight=weight, directed=directed, simple=simple)
    program = build_program(objective_of(network, options.check_resolution(resolution)), Stop())
    assert program is not None, "only a time limit leaves it unbuilt"
    with replacing(target) as scratch:
        write_program(program, scratch)
