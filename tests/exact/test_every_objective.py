"""Under every objective, with each stage of the solver forced in turn, we equal brute force."""

import random
from fractions import Fraction
from itertools import pairwise

import highspy
import numpy as np
import pytest
from brute_force import Oracle, as_sets, varied_problem
from formulas import KINDS
from solver_stages import STRATEGIES

import modmax
from modmax.exact.memory import Memory
from modmax.exact.presolve import part
from modmax.exact.presolve.instance import Instance
from modmax.exact.strategy import Strategy
from modmax.model import coupling

IN_TURN = [Strategy(), *STRATEGIES.values()]
WITH_RESOLUTION = [name for name in KINDS if "correlation" not in name]


@pytest.fixture
def cases(kind, few_seeds, use_strategy, monkeypatch):
    def each_case():
        for seed in few_seeds:
            use_strategy(IN_TURN[seed % len(IN_TURN)])
            # With many layers, couplings take another form.
            monkeypatch.setattr(coupling, "MOST_PAIRED_LAYERS", 17 if seed % 4 else 1)
            monkeypatch.setattr(part, "MOST_SPARSE_DENSITY", seed % 2)
            problem = varied_problem(KINDS[kind], seed)
            yield seed, problem, Oracle(problem)

    return each_case()


@pytest.mark.parametrize("kind", KINDS)
def test_the_optimum_and_its_certificate(cases):
    for seed, problem, oracle in cases:
        states, most, rounding = [], float(oracle.maximum), oracle.rounding
        result = modmax.solve(problem, seed=seed, certificate=True, progress=states.append)
        verified = modmax.verify(problem.graph, result.certificate)
        quality = float(oracle.quality(result.labels))
        assert (result.status, verified.optimal) == ("optimal", True), seed
        assert most - 1e-9 * oracle.scale < quality == verified.quality, seed
        assert result.quality == pytest.approx(quality, abs=rounding), seed
        assert most <= verified.upper_bound < result.upper_bound + rounding, seed
        assert all(s.quality - rounding < most < s.upper_bound + rounding for s in states), seed
        assert verified.problem.record() == problem.record(), seed
        assert verified.modularity == pytest.approx(result.modularity, abs=1e-12), seed


@pytest.mark.parametrize("kind", KINDS)
def test_all_optima(cases):
    for seed, problem, oracle in cases:
        within = random.Random(seed).choice([0, 0, 0, 0.01 if oracle.scale == 1 else 0.25])
        expected, found = oracle.optima(within), modmax.optima(problem, within=within, limit=300)
        listed = [as_sets(found.partitions.labels(n)) for n in range(len(found.partitions))]
        if len(expected) > 300:
            assert not found.complete, seed
            assert len(set(listed)) == 300 <= found.count <= len(expected), seed
            assert set(listed) <= set(expected), seed
            continue
        assert (found.complete, found.count) == (True, len(expected)), seed
        assert set(listed) == set(expected), seed
        qualities = [float(expected[partition]) for partition in listed]
        assert found.qualities == pytest.approx(qualities, abs=1e-9 * oracle.scale), seed


@pytest.mark.parametrize("kind", WITH_RESOLUTION)
def test_the_profile(cases):
    for seed, problem, oracle in cases:
        low, high = random.Random(seed).choice([(0, 3), (0.25, 2), (0.9, 1.1)])
        corners, maximum = oracle.profile(Fraction(str(low)), Fraction(str(high)))
        pieces = modmax.resolution_profile(problem, low, high)
        assert pieces.status == "optimal", seed
        for piece in pieces:
            for end in (piece.exact_low, piece.exact_high):
                assert maximum(end) - oracle.quality(piece.labels, end) <= 1e-9 * oracle.scale, seed
            assert piece.quality == float(oracle.quality(piece.labels, piece.resolution)), seed
        step = Instance.of(modmax.Problem(problem, resolution=1), Memory()).step
        if step > 1e-6:  # Then the oracle's floats tell all lines apart.
            assert [(p.exact_low, p.exact_high) for p in pieces] == list(pairwise(corners)), seed


@pytest.mark.parametrize("kind", KINDS)
def test_all_qualities_lie_on_the_grid(cases):
    for seed, problem, oracle in cases:
        if (step := Instance.of(problem, Memory()).step) > 1e-9:
            one, other = random.Random(seed).choices(oracle.partitions, k=2)
            steps = float(oracle.quality(one) - oracle.quality(other)) / oracle.scale / step
            assert steps == pytest.approx(round(steps), abs=1e-5), seed


@pytest.mark.parametrize("kind", KINDS)
def test_the_integer_program(cases, tmp_path):
    for seed, problem, oracle in cases:
        result, maximum = modmax.solve(problem, engine="ip"), float(oracle.maximum)
        assert result.quality == pytest.approx(maximum, abs=1e-9 * oracle.scale), seed
        assert result.status == "optimal", seed
        modmax.export_ip(problem, tmp_path / "program.mps")
        highs = highspy.Highs()
        highs.silent()
        highs.readModel(str(tmp_path / "program.mps"))
        highs.setOptionValue("mip_rel_gap", 0.0)
        highs.run()
        assert highs.getObjectiveValue() == pytest.approx(maximum, abs=1e-5 * oracle.scale), seed


@pytest.mark.parametrize("kind", [name for name in KINDS if "signed" in name])
def test_a_bound_that_leaves_out_the_attraction_holds(kind, few_seeds, monkeypatch):
    monkeypatch.setattr(Memory, "has_room_for_attraction", lambda *_: False)
    for seed in few_seeds:
        problem = varied_problem(KINDS[kind], seed)
        result, oracle = modmax.solve(problem, certificate=True), Oracle(problem)
        verified = modmax.verify(problem, result.certificate)
        assert bool(result.notes) == problem.graph.signed, seed
        assert float(oracle.maximum) <= verified.upper_bound < result.upper_bound + 1e-12, seed
        assert result.quality == pytest.approx(float(oracle.quality(result.labels))), seed
        assert result.status in ("memory_limit", "optimal"), seed
        assert result.status != "optimal" or result.quality > oracle.maximum - 1e-9, seed


def test_negative_weights_forbid_a_merge_that_positive_ones_allow():
    triangle = [(0, 1, 1), (1, 2, 1), (0, 2, -5)]
    result = modmax.solve(triangle, objective="correlation", certificate=True)
    assert (result.quality, result.status) == (1, "optimal")
    assert modmax.verify(triangle, result.certificate).upper_bound == 1


def test_an_optimal_community_can_be_disconnected():
    enemies = [("hub", leaf, -1) for leaf in "abc"]
    found = modmax.optima(enemies, objective="signed")
    assert (list(found.partitions), found.complete) == ([[set("abc"), {"hub"}]], True)


def test_a_large_matrix_of_measured_weights_is_proven():
    """The allowance for rounding must not grow with the number of edges past the tolerance."""
    rng, groups = np.random.default_rng(0), np.arange(900) % 3
    series = rng.normal(size=(3, 200))[groups] + rng.normal(size=(900, 200))
    matrix = np.triu(np.corrcoef(series), 1)
    result = modmax.solve(matrix + matrix.T, objective="signed")
    assert (result.status, result.n_communities) == ("optimal", 3)


def test_an_objective_without_a_resolution_has_no_profile():
    with pytest.raises(modmax.InputError, match=r"no profile\. Choose objective='cpm'"):
        modmax.resolution_profile("example:karate", 0, 1, objective="correlation")
