"""The steps of Louvain and Leiden, and the paths that only large graphs take."""

import networkx as nx
import numpy as np
import pytest
from formulas import KINDS, random_problem

import modmax
from modmax.heuristics.communities import Communities
from modmax.heuristics.refinement import refine
from modmax.heuristics.run import Run
from modmax.heuristics.sweeps import Wishes, grant, sweep
from modmax.model.builders import objective_of
from modmax.model.labels import renumber
from modmax.model.objective import edge_sources, value_of
from modmax.model.tally import unlisted
from modmax.runtime.arrays import identity
from modmax.runtime.randomness import random_state
from modmax.runtime.stop import Stop

EVERY_KIND = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@pytest.fixture(params=[0, np.inf], ids=["waking all", "waking neighbours"])
def as_if_large(request, monkeypatch):
    for module in ("runtime.workers", "heuristics.moves"):
        monkeypatch.setattr(f"modmax.{module}.LEAST_SHARED_ENTRIES", 10)
    monkeypatch.setattr("modmax.heuristics.moves.MOST_WAKINGS", request.param)
    monkeypatch.setattr("modmax.heuristics.leiden.LEAST_REVISITED_ENTRIES", 0)


def random_labels(count, most, seed):
    return renumber(np.random.default_rng(seed).integers(most, size=count, dtype=np.uint32))


@EVERY_KIND
def test_every_granted_wish_gains_whatever_has_moved_since(kind, few_seeds):
    for seed in few_seeds:
        objective = objective_of(random_problem(kind, seed, 30))
        count = objective.n_nodes
        labels, _ = random_labels(count, 1 + seed % count, seed)
        state, wishes = (
            Communities.of(objective, labels, np.uint64(0), False),
            Wishes.room_for(count),
        )
        n_wishes = sweep(objective, state, unlisted(count), identity(count), 1, wishes, None)
        changes, value = np.zeros(count + 1, np.uint8), value_of(objective, labels)
        for number in range(n_wishes):
            wish = Wishes(*(column[number : number + 1] for column in wishes))
            is_granted = grant(objective, state, wish, changes, True)
            earlier, value = value, value_of(objective, labels)
            assert value > earlier if is_granted else value == earlier and number > 0, seed
        assert (state.sizes == np.bincount(labels, minlength=count)).all()


@pytest.mark.parametrize("name", ["modularity", "correlation"])
def test_only_a_well_connected_part_grows(name, seeds):
    for seed in seeds:
        objective = objective_of(random_problem(KINDS[name], seed, 40))
        null = np.outer(*objective.strength.T) * objective.resolution / objective.total
        gains = -(null + null.T)
        gains[edge_sources(objective), objective.indices] += objective.weights
        labels, count = random_labels(objective.n_nodes, 1 + seed % 2, seed)
        run = Run(random_state(seed), Stop())
        parts, n_parts = refine(objective, labels, count, not objective.is_non_negative, run)
        for members in (np.flatnonzero(parts == part) for part in range(n_parts)):
            assert len(set(labels[members])) == 1
            community = np.flatnonzero(labels == labels[members[0]])
            earlier = [np.setdiff1d(members, last) for last in members]
            ties = [gains[np.ix_(part, np.setdiff1d(community, part))].sum() for part in earlier]
            assert len(members) < 3 or max(ties) > -1e-8, seed


@EVERY_KIND
def test_batches_never_lose_and_threads_change_nothing(kind, as_if_large):
    problem = random_problem(kind, 2, 100)
    first = modmax.detect(problem, iterations=1)
    one, other = (modmax.detect(problem, iterations=3, threads=threads) for threads in (1, 3))
    assert one.membership == other.membership
    assert one.quality > first.quality - 1e-10


def test_batches_keep_constraints(as_if_large):
    graph = nx.powerlaw_cluster_graph(150, 3, 0.4, seed=2)
    found = modmax.detect(graph, max_size=20, max_communities=9, apart=[[0, 1, 2]])
    assert max(map(len, found.communities)) <= 20
    assert found.n_communities <= 9
    assert len({found.membership[node] for node in (0, 1, 2)}) == 3


def test_going_back_down_the_levels_gains(monkeypatch):
    graph = modmax.read(nx.random_geometric_graph(3000, 0.03, seed=1))

    def mean_quality():
        results = [modmax.detect(graph, seed=seed) for seed in range(8)]
        assert results[0].quality == modmax.quality(graph, results[0].labels)
        return np.mean([result.quality for result in results])

    revisited = mean_quality()
    monkeypatch.setattr("modmax.heuristics.leiden.LEAST_REVISITED_ENTRIES", np.inf)
    assert revisited > mean_quality()
