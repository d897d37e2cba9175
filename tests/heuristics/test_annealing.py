"""Annealing, over a node's edges and over a table of gains."""

import numpy as np
import pytest
from brute_force import all_partitions
from formulas import KINDS, qualities, random_problem

import modmax
from modmax.heuristics.dense_annealing import DenseAnnealer
from modmax.heuristics.run import Run
from modmax.model.builders import objective_of
from modmax.runtime.randomness import random_state
from modmax.runtime.stop import Stop


def noise_problem(count, forbidden=0.0):
    generator = np.random.default_rng(0)
    weights = generator.normal(size=(count, count))
    weights = np.triu(np.where(generator.random(weights.shape) < forbidden, -1e6, weights), 1)
    return modmax.Problem(weights + weights.T, objective="correlation")


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_the_table_alone_finds_the_optimum_of_a_tiny_problem(kind, seeds, monkeypatch):
    monkeypatch.setattr("modmax.heuristics.annealing.HARDEST_REPULSION", 1e9)
    for seed in seeds[:10]:
        monkeypatch.setattr("modmax.model.coupling.MOST_PAIRED_LAYERS", 1 if seed % 2 else 17)
        problem, run = random_problem(kind, seed, 7), Run(random_state(seed), Stop())
        annealer = DenseAnnealer.of(objective_of(problem))
        best = qualities(problem, all_partitions(problem.graph.n_nodes)).max()
        found = [annealer.melted(300, run) for _ in range(3)]
        found += [annealer.grafted(*found[:2], 300, run), annealer.remelted(found[2], 300, run)]
        assert qualities(problem, np.array(found)).max() == pytest.approx(best, abs=1e-5), seed


@pytest.mark.parametrize("has_table", [True, False])
def test_annealing_helps_memetic_on_dense_signed_weights(has_table, monkeypatch):
    monkeypatch.setattr("modmax.heuristics.memetic.MOST_PATIENCE", 8)
    monkeypatch.setattr("modmax.heuristics.dense_annealing.MOST_NODES", 120 * has_table)
    annealed = modmax.detect(problem := noise_problem(120), "memetic").quality
    monkeypatch.setattr("modmax.heuristics.dense_annealing.MOST_NODES", 0)
    monkeypatch.setattr("modmax.heuristics.memetic.ANNEALED_SHARE", 0)
    assert annealed > 1.01 * modmax.detect(problem, "memetic").quality


def test_forbidden_pairs_stay_apart_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr("modmax.heuristics.memetic.MOST_PATIENCE", 12)
    problem = noise_problem(80, forbidden=0.1)
    one, other = (modmax.detect(problem, "memetic", threads=threads) for threads in (1, 3))
    assert one.membership == other.membership
    assert one.quality > modmax.detect(problem, "leiden").quality > 0
