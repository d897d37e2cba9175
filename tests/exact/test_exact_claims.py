"""Every status, bound, tolerance, count and proven piece is true in exact fractions."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import pytest
from brute_force import as_sets
from near_ties import ExactOracle, hard_problem
from solver_stages import STRATEGIES

import modmax
from modmax.exact.memory import Memory
from modmax.exact.strategy import Strategy

IN_TURN = [*[Strategy()] * 7, *STRATEGIES.values()]


def lowest_reading(number):
    """A float must be a bound as it is stored, and as it is printed."""
    return min(Fraction(number), Fraction(str(number)))


def check_result(result, oracle, resolution=None):
    quality, maximum = oracle.quality(result.labels, resolution), oracle.maximum(resolution)
    assert lowest_reading(result.upper_bound) >= maximum
    assert (result.status == "optimal") == (result.tolerance is not None)
    if result.status == "optimal":
        assert maximum - quality <= lowest_reading(result.tolerance) <= oracle.scale / 10**9
        assert result.quality == float(quality)
        assert ("no partition has a higher" in result.verdict) == (result.tolerance == 0)
        assert result.tolerance == 0 or f"{result.tolerance:.2g}" in result.verdict
    elif result.status == "precision_limit":  # Only where charges dwarf the weights.
        assert result.resolution >= 1000 or result.problem.objective == "cpm"
        assert result.problem.constraints or "signed" in result.problem.objective


def check_certificate(result, oracle):
    verified = modmax.verify(result.problem, result.certificate)
    assert (verified.optimal, verified.tolerance) == (result.status == "optimal", result.tolerance)
    assert oracle.maximum() <= verified.exact_bound <= lowest_reading(verified.upper_bound)
    assert verified.upper_bound <= result.upper_bound


def check_solve(problem, oracle, rng):
    states, gap = [], rng.choice([0, 0, 0, 0, 0.1, 1e-12])
    result = modmax.solve(problem, certificate=True, gap=gap, progress=states.append, threads=1)
    assert result.status in ["optimal", "precision_limit", *["gap_reached"] * (gap > 0)]
    assert result.status != "gap_reached" or result.gap <= gap
    assert all(lowest_reading(state.upper_bound) >= oracle.maximum() for state in states)
    check_result(result, oracle)
    check_certificate(result, oracle)
    return f"solve {result.status}" + " exactly" * (result.tolerance == 0)


def check_ip(problem, oracle, _rng):
    result = modmax.solve(problem, engine="ip", threads=1)
    assert result.status in ("optimal", "precision_limit")
    check_result(result, oracle)
    return f"ip {result.status}" + " exactly" * (result.tolerance == 0)


def check_optima(problem, oracle, rng):
    within = rng.choice([0, 0, 0, 0, 1e-17, 1e-12, 1e-9, 0.01])
    limit, expected = rng.choice([1, 3, 50]), oracle.optima(within)
    found = modmax.optima(problem, within=within, limit=limit, threads=1)
    listed = [found.partitions.labels(n) for n in range(len(found.partitions))]
    qualities = list(map(oracle.quality, listed))
    check_result(found.best, oracle)
    assert found.status == found.best.status
    assert len(set(map(as_sets, listed)) & expected) == len(listed) == min(len(expected), limit)
    assert found.count == len(expected) if found.count_is_exact else limit < found.count
    assert found.count <= len(expected)
    assert oracle.quality(found.best.labels) == qualities[0] == max(qualities)
    assert found.qualities == list(map(float, sorted(qualities, reverse=True)))
    assert found.best.tolerance == 0 or not found.count_is_exact
    return "optima counted" if found.count_is_exact else "optima at least"


def check_profile(problem, oracle, rng):
    low, high = rng.choice([(0, 2), (0.9, 1.1), (1, 1.5), (0, 1e12), (1.1, 1.1)])
    pieces = modmax.resolution_profile(problem, low, high, threads=1)
    assert (pieces.status, pieces[0].low, pieces[-1].high) == ("optimal", low, high)
    assert all(one.exact_high == other.exact_low for one, other in pairwise(pieces))
    for piece in pieces:
        assert piece.proven
        for end in (piece.exact_low, piece.exact_high):  # The maximum is convex in between.
            assert oracle.quality(piece.labels, end) == oracle.maximum(end)
        check_result(piece, oracle, Fraction(str(piece.resolution)))
    return "profile proven"


def check_all(seed, use_strategy):
    """Check each call that takes this seed's problem, and say how each ended."""
    problem, rng = hard_problem(seed, 7 if seed % 10 else 9), random.Random(seed)
    oracle = ExactOracle(problem)
    use_strategy(rng.choice(IN_TURN))
    if len(oracle.partitions) == 0:
        with pytest.raises(modmax.InfeasibleError):
            modmax.solve(problem)
        return ["infeasible"]
    checks = [check_solve, check_optima]
    if not problem.constraints:
        checks += [check_ip, check_profile] if problem.has_resolution else [check_ip]
    return [check(problem, oracle, rng) for check in checks]


def test_near_ties_and_extreme_weights(seeds, use_strategy):
    endings = Counter()
    for seed in seeds:
        try:
            endings.update(check_all(seed, use_strategy))
        except (AssertionError, ValueError) as error:
            error.add_note(f"seed {seed}")
            raise
    print(*sorted(endings.items()), sep="\n")  # Shown with -s.


def test_bounds_that_leave_out_attraction_or_constraints(seeds, monkeypatch):
    for name in ("has_room_for_attraction", "has_room_for_limits"):
        monkeypatch.setattr(Memory, name, lambda *_: False)
    for seed in seeds:
        problem = hard_problem(seed)
        if problem.constraints or "signed" in problem.objective:
            with suppress(modmax.InfeasibleError, modmax.NoPartitionError):
                result, oracle = modmax.solve(problem, certificate=True), ExactOracle(problem)
                assert result.status in ("optimal", "memory_limit", "precision_limit"), seed
                check_result(result, oracle)
                check_certificate(result, oracle)


def test_a_bound_that_creeps_beside_tiny_weights_is_branched_on(use_strategy):
    assert "profile proven" in check_all(20243, use_strategy)


def test_a_list_that_is_cut_short_begins_with_the_best_partition(use_strategy):
    assert "optima at least" in check_all(21558, use_strategy)
