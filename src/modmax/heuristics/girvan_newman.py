"""Division by edge betweenness (Girvan and Newman, 2002)."""

import numpy as np

from modmax.core.arrays import Floats, Indices, identity
from modmax.core.jit import kernel
from modmax.core.labels import connected_components
from modmax.core.objective import Objective, value_of
from modmax.heuristics.betweenness import Paths, betweenness
from modmax.heuristics.run import Found, Run


def girvan_newman(objective: Objective, run: Run, *, first_peak: bool = False) -> Found:
    """Remove the edge of highest betweenness per weight, again and again. Keep the best level.

    With `first_peak`, stop at the first split that does not raise the modularity.
    """
    paths = Paths.of(objective)
    labels, count = connected_components(objective)
    best, best_value = labels.copy(), value_of(objective, labels)
    scores = betweenness(paths, identity(len(labels)), len(objective.indices), run) / paths.weights
    splits = []
    for removed in range(len(scores)):
        if run.stop.due():
            break
        run.report(f"{removed:,} of {len(scores):,} edges removed")
        edge, affected, n_first, n_entries = _remove_top(paths, scores)
        if n_first < len(affected):
            labels[affected[:n_first]], count = count, count + 1
            splits.append((paths.first[edge], paths.second[edge]))
            if (value := value_of(objective, labels)) > best_value + 1e-12 * objective.total:
                best, best_value = labels.copy(), value
            elif first_peak:
                return Found(best)
        _rescore(paths, scores, affected, betweenness(paths, affected, n_entries, run))
    return Found(best, merges=np.array(splits[::-1], np.uint32).reshape(-1, 2))


@kernel
def _remove_top(paths: Paths, scores: Floats) -> tuple[int, Indices, int, int]:
    """Remove the first edge of highest score, ignoring differences that rounding could make.

    Return it, the nodes of its component, how many of those (listed first) its first end still
    reaches, and their number of entries.
    """
    starts, ends, neighbours, edges, first, second, _ = paths
    top = 0
    for edge in range(len(scores)):
        if scores[edge] > scores[top] * (1 + 1e-10):
            top = edge
    scores[top] = -1.0
    for node in (first[top], second[top]):
        entry = np.int64(starts[node])
        while edges[entry] != top:
            entry += 1
        ends[node] -= 1
        neighbours[entry], edges[entry] = neighbours[ends[node]], edges[ends[node]]

    reached, seen = np.empty(len(ends), np.uint32), np.zeros(len(ends), np.bool_)
    head = tail = n_first = n_entries = 0
    for end in (first[top], second[top]):
        n_first = tail
        if not seen[end]:
            reached[tail], seen[end], tail = end, True, tail + 1
        while head < tail:
            node, head = reached[head], head + 1
            n_entries += ends[node] - starts[node]
            for other in neighbours[starts[node] : ends[node]]:
                if not seen[other]:
                    reached[tail], seen[other], tail = other, True, tail + 1
    return top, reached[:tail], n_first, n_entries


@kernel
def _rescore(paths: Paths, scores: Floats, nodes: Indices, counts: Floats) -> None:
    for node in nodes:
        for edge in paths.edges[paths.starts[node] : paths.ends[node]]:
            scores[edge] = counts[edge] / paths.weights[edge]
