"""What the search does only on large relaxations, forced on small ones."""

import networkx as nx
import numpy as np
import pytest
from solver_stages import STRATEGIES

import modmax
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.memory import Memory
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.part import pieces
from modmax.exact.presolve.reduction import reduce
from modmax.exact.search import decisions, tasks
from modmax.exact.search.incumbents import crossing
from modmax.runtime.stop import Stop


def test_a_crossing_takes_up_the_partition_that_y_stands_for():
    graph = nx.gnm_random_graph(60, 150, seed=2)
    poor, best = modmax.detect(graph, "cnm"), modmax.solve(graph)
    instance = Instance.of(best.problem, Memory())
    (piece,) = pieces(instance, reduce(instance, Stop(), merge=False))
    root, labels = Subproblem.whole(piece.part), best.labels[piece.members]
    root = root._replace(
        pairs=root.pairs.joined(np.argwhere(labels[:, None] == labels), is_apart=False)
    )
    root.pairs.y[:] = root.together_in(labels)
    child = crossing(piece.part, root, Stop())(poor.labels[piece.members].astype(np.uint32), 0)
    assert poor.quality < best.quality
    assert piece.part.scored(child).value == pytest.approx(
        piece.part.scored(labels.astype(np.uint32)).value
    )


@pytest.mark.parametrize("name", ["heuristics", "branching"])
def test_crossings_and_splits_without_duals_keep_the_maximum(
    name, few_seeds, monkeypatch, use_strategy
):
    graphs = [nx.gnm_random_graph(20, 55, seed=seed) for seed in few_seeds]
    maxima = [modmax.solve(graph).quality for graph in graphs]
    monkeypatch.setattr(decisions, "LARGE_ROWS", 0)
    monkeypatch.setattr(tasks, "CROSSING_SHARE", 50)
    use_strategy(STRATEGIES[name])
    for graph, maximum in zip(graphs, maxima, strict=True):
        result = modmax.solve(graph, certificate=True)
        assert result.quality == maximum
        assert modmax.verify(graph, result.certificate).optimal
