"""A scikit-learn estimator. It needs scikit-learn, which modmax does not install."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

import modmax
from modmax.model.definitions import OBJECTIVES
from modmax.runtime.errors import InputError


class ModularityClustering(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster the rows of a square adjacency or affinity matrix, sparse or dense.

    After `fit`, it has `labels_`, `quality_`, `modularity_`, `upper_bound_`, `status_` and the
    whole `result_`.

    Args:
        method: "exact" for `solve`, or the name of a heuristic.
        objective: As for `solve`, like `resolution`, `directed`, `loops` and `time_limit`. Under
            "bipartite", the matrix may have any shape, and its columns have `column_labels_`.
        random_state: A seed, or as elsewhere in scikit-learn.
        n_jobs: The number of threads, or -1 for all cores.

    >>> from scipy.linalg import block_diag
    >>> ModularityClustering().fit_predict(block_diag(np.ones((3, 3)), np.ones((2, 2))))
    array([0, 0, 0, 1, 1])
    """

    def __init__(
        self,
        method: str = "exact",
        *,
        objective: str = "modularity",
        resolution: float | None = None,
        directed: bool | None = None,
        loops: bool | None = None,
        time_limit: float | None = 60.0,
        random_state: Any = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.method = method
        self.objective = objective
        self.resolution = resolution
        self.directed = directed
        self.loops = loops
        self.time_limit = time_limit
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        from joblib import effective_n_jobs

        matrix = validate_data(self, X, accept_sparse=True)
        is_two_mode = self.objective == "bipartite"
        if matrix.shape[0] != matrix.shape[1] and not is_two_mode:
            raise InputError(
                f"a matrix of shape {matrix.shape} is not an adjacency matrix. Make one of your "
                "samples first, as with sklearn.neighbors.kneighbors_graph."
            )
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        passed = "objective", "resolution", "directed", "loops", "time_limit"
        options = {name: getattr(self, name) for name in passed}
        options |= {"seed": seed, "threads": effective_n_jobs(self.n_jobs)}
        options |= {"format": "matrix", "two_mode": is_two_mode}
        if self.method == "exact":
            self.result_ = modmax.solve(matrix, **options)
        else:
            self.result_ = modmax.detect(matrix, self.method, **options)
        self.labels_, columns = np.split(self.result_.to_array(), [matrix.shape[0]])
        if is_two_mode:
            self.column_labels_ = columns
        self.quality_, self.modularity_ = self.result_.quality, self.result_.modularity
        self.upper_bound_, self.status_ = self.result_.upper_bound, self.result_.status
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        definition = OBJECTIVES.get(self.objective, OBJECTIVES["modularity"])
        tags.input_tags.sparse, tags.input_tags.pairwise = True, self.objective != "bipartite"
        tags.input_tags.positive_only = not definition.takes_negative_weights
        return tags
