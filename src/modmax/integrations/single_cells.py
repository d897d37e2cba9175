"""Clustering the cells of an AnnData in place, as scanpy's `leiden` does."""

from typing import Any

import numpy as np

import modmax
from modmax.api.calls import public_call
from modmax.io.objects.adapters import is_a
from modmax.io.objects.single_cells import connectivities_key
from modmax.model.result import Result
from modmax.runtime import interrupts
from modmax.runtime.errors import InputError


@public_call
def annotate(
    adata: Any,
    method: str | Result = "leiden",
    *,
    key_added: str = "modmax",
    neighbors_key: str | None = None,
    obsp: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = None,
    progress: Any = None,
    **shared: Any,
) -> Result:
    """Cluster an AnnData's cells by their neighbours, and return the result.

    `adata.obs[key_added]` gets the categories "0", "1", ... from the largest cluster down, and
    `adata.uns[key_added]` the settings and the quality. Run `scanpy.pp.neighbors` first.

    Args:
        adata: The AnnData, which is changed.
        method: A heuristic of `detect`; "exact" for `solve`; "consensus", which also writes
            `obs[key_added + "_stability"]`; or any result for these cells.
        key_added: The name of the column.
        neighbors_key: The `key_added` that `scanpy.pp.neighbors` was given.
        obsp: Or the name of the graph in `adata.obsp`.
        seed: As for the method's own call, like `threads`, `time_limit` and `progress`.
    """
    if not is_a(adata, "anndata", "AnnData"):
        raise InputError(f"annotate takes an AnnData, not {type(adata).__name__}. Use detect.")
    if neighbors_key is not None and obsp is not None:
        raise InputError("give neighbors_key or obsp, and not both")
    if isinstance(method, Result):
        result = method
    else:
        key = connectivities_key(adata, neighbors_key) if neighbors_key else obsp
        problem = modmax.Problem(modmax.read(adata, weight=key) if key else adata, **shared)
        given: Any = {"seed": seed, "threads": threads, "progress": progress}
        given |= {} if time_limit is None else {"time_limit": time_limit}
        own: Any = {"exact": modmax.solve, "consensus": modmax.consensus}.get(method)
        result = own(problem, **given) if own else modmax.detect(problem, method, **given)
    if not interrupts.was_interrupted():
        _write(adata, result, key_added)
    return result


def _write(adata: Any, result: Result, key: str) -> None:
    import pandas

    cells = adata.obs_names if adata.obs_names.is_unique else range(adata.n_obs)
    categories = [str(number) for number in range(result.n_communities)]
    adata.obs[key] = pandas.Categorical.from_codes(result.to_array(cells), categories)
    if isinstance(result, modmax.Consensus):
        adata.obs[f"{key}_stability"] = np.array([result.stability[cell] for cell in cells])
    settings = {"objective": result.problem.objective, "resolution": result.resolution}
    names = "quality", "modularity", "upper_bound", "tolerance"
    scores = {name: getattr(result, name) for name in names}
    adata.uns[key] = {
        "params": settings | {"method": result.method, "random_state": result.seed},
        "status": result.status,
        **{name: score for name, score in scores.items() if score is not None},
    }
    adata.uns.pop(f"{key}_colors", None)  # Those of an earlier clustering may be too few.
