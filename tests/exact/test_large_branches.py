"""What the search does only on large relaxations, forced on small ones."""

import networkx as nx
import numpy as np
import pytest
from solver_stages import STRATEGIES

import modmax
from modmax.exact import memory, strategy
from modmax.exact.bounds import lanes, relaxation, separation, subproblem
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


@pytest.fixture
def make_all_large(monkeypatch):
    def patch():
        for module in (relaxation, separation, strategy):
            monkeypatch.setattr(module, "LARGE_SIZE", 0)
        for module in (relaxation, strategy):
            monkeypatch.setattr(module, "HUGE_SIZE", 0)
        monkeypatch.setattr(relaxation, "CLOSING_GAP", 0.05)
        monkeypatch.setattr(separation, "MOST_CLUSTERS_FOR_ALL_TRIANGLES", 0)
        monkeypatch.setattr(separation, "SAMPLE_STRIDE", 2)
        monkeypatch.setattr(memory, "MAX_BLOCK_SIZE", 12)
        monkeypatch.setattr(strategy, "WIDE_GAP", 0)
        monkeypatch.setattr(subproblem, "NODES_FOR_LANES", range(100))
        monkeypatch.setattr(lanes, "LEAST_ENTRIES", (3, 20, 60))

    return patch


@pytest.mark.parametrize("name", ["heuristics", "hubs", "semidefinite-branching"])
def test_a_partial_block_and_chosen_rows_keep_the_maximum(
    name, few_seeds, make_all_large, use_strategy
):
    graphs = [nx.gnm_random_graph(20, 55, seed=seed, directed=seed % 2) for seed in few_seeds]
    maxima = [modmax.solve(graph).quality for graph in graphs]
    make_all_large()
    use_strategy(STRATEGIES[name])
    for graph, maximum in zip(graphs, maxima, strict=True):
        result = modmax.solve(graph, certificate=True)
        assert result.quality == maximum
        assert modmax.verify(graph, result.certificate).optimal


def test_a_partial_block_lowers_the_bound():
    instance = Instance.of(modmax.Problem(nx.gnm_random_graph(40, 200, seed=0)), Memory())
    (piece,) = pieces(instance, reduce(instance, Stop(), merge=False))

    def bound(block_size):
        root = Subproblem.whole(piece.part).with_block(block_size)
        for _ in range(20):
            solved = relaxation.Relaxation(piece.part, root)
            solved.improve(relaxation.Tier.SEMIDEFINITE, Stop())
            root = solved.subproblem
        return solved.bound().value

    assert bound(40) < 0.9 * bound(30) < 0.9**2 * bound(15)


def test_the_worthiest_triangles_get_the_room(monkeypatch):
    monkeypatch.setattr(separation, "SAMPLE_STRIDE", 1)
    worths = np.array([np.inf, 8.0, 1.0, 4.0, 2.0, 16.0])
    for n_triangles, gap, highest_left_out in (9, 0, 0), (2, 0, 4), (9, 70, 2), (2, 70, 4):
        room = n_triangles * separation.TERMS_PER_TRIANGLE
        assert separation._least_worth(worths, room, gap) == highest_left_out
