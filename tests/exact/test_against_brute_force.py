"""No stage, alone or with the others, may give a false optimum or an invalid bound."""

from itertools import cycle

import networkx as nx
import numpy as np
import pytest
from brute_force import (
    Oracle,
    all_modularities,
    all_partitions,
    as_sets,
    at_least,
    random_case,
    varied_problem,
)
from formulas import KINDS, qualities, random_problem
from solver_stages import STRATEGIES

import modmax
from modmax.exact.bounds.relaxation import Relaxation, Tier
from modmax.exact.bounds.rows import Rows
from modmax.exact.bounds.separation import separate
from modmax.exact.bounds.subproblem import Subproblem
from modmax.exact.memory import Memory
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.part import Part
from modmax.exact.presolve.reduction import reduce
from modmax.exact.settings import Settings
from modmax.exact.solver import maximise
from modmax.model.objective import value_of
from modmax.runtime.randomness import random_state
from modmax.runtime.stop import Stop
from modmax.runtime.workers import ALONE

ROUNDING = 1e-12


@pytest.mark.parametrize("engine", ["auto", "ip"])
def test_solve_finds_and_proves_the_maximum(engine, seeds):
    for seed in seeds:
        graph, resolution = case = random_case(seed)
        result = modmax.solve(graph, resolution=resolution, engine=engine, seed=seed)
        maximum = all_modularities(case).max()
        assert result.status == "optimal", seed
        assert maximum - 1e-9 < result.modularity < maximum + ROUNDING, seed
        assert maximum - ROUNDING < result.upper_bound < result.modularity + 1e-9, seed
        score = nx.community.modularity(graph, result.communities, resolution=resolution)
        assert result.modularity == pytest.approx(score, abs=ROUNDING), seed
        undirected = graph.to_undirected()
        assert all(nx.is_connected(undirected.subgraph(c)) for c in result.communities), seed


def instance_of(case):
    return Instance.of(modmax.Problem(case.graph, resolution=case.resolution), Memory())


def check_strategy(strategy, seed):
    case = random_case(seed)
    instance, maximum = instance_of(case), all_modularities(case).max()
    quality = instance.target.quality

    def watch(value, bound):
        assert quality(value) - ROUNDING < maximum < quality(bound) + ROUNDING, seed
        return False

    answer, _ = maximise(instance, Settings(seed, 1, Stop(), Memory(), strategy), watch)
    modularity = quality(value_of(instance.target, answer.labels))
    highest = modularity + answer.excess / instance.target.divisor
    assert maximum - ROUNDING < min(highest, quality(answer.bound)), seed
    assert max(highest, quality(answer.bound)) < modularity + 1e-9, seed


@pytest.mark.parametrize("name", STRATEGIES)
def test_each_stage_alone(name, seeds):
    for seed in seeds:
        check_strategy(STRATEGIES[name], seed)


def test_search_with_no_memory_to_spare(seeds, monkeypatch):
    monkeypatch.setattr(Memory, "is_short", True)
    for seed in seeds:
        monkeypatch.setattr(Memory, "is_nearly_spent", seed % 2 == 0)
        check_strategy(STRATEGIES["branching"], seed)


@pytest.mark.parametrize("kind", KINDS)
def test_reductions_keep_every_optimum(kind, few_seeds):
    merges = 0
    for seed in at_least(20, few_seeds):
        problem = varied_problem(KINDS[kind], seed)
        node_of = reduce(Instance.of(problem, Memory()), Stop(), loss=0).node_of
        if node_of.max() + 1 < len(node_of):
            merges += 1
            groups = as_sets(node_of)
            for partition in Oracle(problem).optima(0):
                assert all(any(group <= each for each in partition) for group in groups), seed
    assert merges > 1


def any_rows(count, rng):
    """Rows with any counts are true, so they may be added whether they are violated or not."""
    counts = np.sort(rng.choice([-3, -2, -1, 1, 1, 2], min(count, 5))).tolist()
    nodes = [rng.permutation(count)[: len(counts)] for _ in range(10)]
    return Rows.alike(np.concatenate(nodes).astype(np.uint32), counts)


@pytest.fixture(params=["one lane", "lanes"])
def any_lanes(request, monkeypatch):
    if request.param == "lanes":
        monkeypatch.setattr("modmax.exact.bounds.lanes.LEAST_ENTRIES", (3, 20, 60))
        monkeypatch.setattr("modmax.exact.bounds.subproblem.NODES_FOR_LANES", range(100))


@pytest.mark.parametrize("tier", Tier)
def test_every_round_bounds_every_partition_of_its_subproblem(tier, seeds, any_lanes):
    """Check the promise of `Bound`, on which closing and fixing rest, under random decisions."""
    for seed, kind in zip(seeds, cycle(KINDS.values())):
        problem, rng = random_problem(kind, seed), np.random.default_rng(seed)
        instance = Instance.of(problem, Memory())
        objective, partitions = instance.objective, all_partitions(problem.graph.n_nodes)
        part = Part.of(objective, instance.volumes, 200, objective.total, objective.total)
        subproblem = Subproblem.whole(part)
        values = qualities(problem, partitions) * objective.divisor
        values -= values[-1]  # That of singletons.
        for block_size in range(objective.n_nodes - 3, objective.n_nodes + 2):
            if tier == Tier.SEMIDEFINITE:  # It lacks some clusters at first, and then grows.
                subproblem = subproblem.with_block(max(block_size, 2))
            relaxation = Relaxation(part, subproblem, ALONE)
            relaxation.improve(tier, Stop())
            subproblem, bound = relaxation.subproblem, relaxation.bound()
            pairs, cluster_of = subproblem.pairs, subproblem.cluster_of
            labels = partitions[:, np.unique(cluster_of, return_index=True)[1]]
            together = labels[:, pairs.first] == labels[:, pairs.second]
            allowed = (labels[:, cluster_of] == partitions).all(axis=1)
            allowed &= ~together[:, pairs.apart].any(axis=1)
            losses = np.where(together, -bound.reduced, bound.reduced).clip(0).sum(axis=1)
            assert (values + losses <= bound.value + ROUNDING)[allowed].all(), seed
            subproblem = separate(relaxation, tier, 10**5, 1.0, random_state(seed), ALONE)
            made_up = any_rows(subproblem.n_clusters, rng)
            subproblem = subproblem._replace(rows=subproblem.rows.followed_by([made_up], 1.0))
            apart, united = rng.random((2, len(pairs.y))) < 0.03
            subproblem = subproblem.forbid(apart).unite(united)
            if subproblem is None or subproblem.n_clusters < 2:
                break
