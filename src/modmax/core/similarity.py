"""How two partitions of the same nodes differ."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from modmax.core.arrays import Flags, Indices


def misplaced(labels: Indices, reference: Indices) -> Flags:
    """Flag the fewest nodes that must move to turn one partition into the other."""
    n_ours, n_theirs = int(labels.max()) + 1, int(reference.max()) + 1
    cells, overlaps = np.unique(labels.astype(np.int64) * n_theirs + reference, return_counts=True)
    ours, theirs = np.divmod(cells, n_theirs)
    # Each community also gets a partner of its own with no overlap, so that all can be matched.
    spare = np.arange(n_ours)
    ends = np.concatenate([ours, spare]), np.concatenate([theirs, n_theirs + spare])
    worth = coo_array((np.concatenate([overlaps + 1.0, np.ones(n_ours)]), ends)).tocsr()
    _, partner = min_weight_full_bipartite_matching(worth, maximize=True)
    return np.not_equal(partner[labels], reference)


def adjusted_mutual_information(labels: Indices, reference: Indices) -> float:
    """Return the AMI with arithmetic normalisation: 1 for equal partitions, about 0 by chance."""
    if not misplaced(labels, reference).any():
        return 1.0
    from sklearn.metrics import adjusted_mutual_info_score

    return float(adjusted_mutual_info_score(reference, labels))
