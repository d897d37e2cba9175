"""Known cases in which rounding once decided a claim."""

import json
import math
import random
from fractions import Fraction
from itertools import combinations, pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from command import run
from near_ties import ExactOracle

import modmax
from modmax.exact.optima import enumeration
from modmax.model.result import relative_gap
from modmax.model.rounding import rounded_up
from modmax.model.wording import bound_text, interval, percent

STORED = Path(__file__).parents[1] / "stored"
KARATE = list(nx.karate_club_graph().edges)


def proven(graph, **options):
    """Solve, and check that the certificate agrees."""
    result = modmax.solve(graph, certificate=True, **options)
    verified = modmax.verify(result.problem, result.certificate)
    assert (result.status, verified.optimal) == ("optimal", True)
    assert (verified.tolerance, verified.quality) == (result.tolerance, result.quality)
    return result


def two_cliques(size, *, lacks_an_edge=False):
    """The last node has one edge to each clique. The second clique may lack an edge."""
    clique = np.column_stack(np.triu_indices(size, 1))
    bridge = [[0, 2 * size], [size, 2 * size]]
    edges = np.vstack([clique, clique[: -1 if lacks_an_edge else None] + size, bridge])
    return modmax.Graph.from_edges(edges)


def nearly_equal_clique(size, seed):
    rng = random.Random(seed)
    return [(u, v, rng.choice([0.3, 0.1 + 0.2])) for u, v in combinations(range(size), 2)]


def measured_karate():
    rng = random.Random(0)
    return [(u, v, rng.random() + 0.5) for u, v in KARATE]


def test_many_small_parts_add_up_exactly():
    graph = modmax.Graph.from_edges(np.arange(12_000).reshape(-1, 2), np.full(6000, 0.7))
    result, maximum = proven(graph), 1 - Fraction(1, 6000)
    assert (result.quality, result.tolerance) == (float(maximum), 0)
    assert maximum <= result.upper_bound <= math.nextafter(result.quality, 1)
    assert modmax.detect(graph).quality == result.quality


def test_a_difference_of_4e_10_between_cliques_is_decided():
    graph = two_cliques(260, lacks_an_edge=True)
    worse = np.append(np.arange(520) // 260, 0)
    result = proven(graph)
    assert (result.tolerance, result.labels[520]) == (0, result.labels[260])
    report = modmax.audit(graph, worse)
    assert "not optimal: the maximum is 4.41e-10 higher, for" in report.verdict


def test_large_cliques_are_proven_exactly():
    graph = two_cliques(500)
    found = modmax.optima(graph)
    assert (found.status, found.count, found.complete) == ("optimal", 2, True)
    assert (found.best.status, found.best.tolerance) == ("optimal", 0)


def test_whole_weights_that_add_up_to_a_million_are_proven_exactly():
    rng = random.Random(0)
    assert proven([(u, v, rng.randint(12_000, 13_000)) for u, v in KARATE]).tolerance == 0


@pytest.mark.parametrize("heavy", [1e11, 1e100])
def test_a_light_part_is_proven_on_its_own_scale(heavy):
    edges = [(u, v, 1) for u, v in KARATE] + [(34, 35, heavy)]
    result, cpm = proven(edges), {"objective": "cpm", "resolution": 0.25}
    assert (result.tolerance, result.n_communities) == (0, 2)
    alone, beside = proven(KARATE, **cpm), proven(edges, **cpm)
    assert (modmax.quality(KARATE, beside.labels[:34], **cpm), beside.tolerance) == (
        alone.quality,
        0,
    )


def test_the_integer_program_solves_a_light_part_too():
    ring = [(u, (u + 1) % 12, 1) for u in range(12)]
    result = modmax.solve([*ring, (12, 13, 1e15)], objective="cpm", resolution=0.25, engine="ip")
    assert (result.status, result.n_communities) == ("optimal", 5)


def test_a_heavy_loop_costs_its_neighbours_no_digits():
    edges, cpm = measured_karate(), {"objective": "cpm", "resolution": 0.25}
    alone, looped = proven(edges, **cpm), proven([*edges, (0, 0, 1e15)], **cpm)
    assert looped.communities == alone.communities
    assert 0 < looped.tolerance <= alone.tolerance <= 1e-9


def test_a_light_part_that_is_unfinished_is_not_optimal():
    edges = [(u, v, 1) for u, v in nx.gnm_random_graph(150, 900, seed=1).edges]
    options = {"objective": "cpm", "resolution": 0.1, "time_limit": 0.05, "certificate": True}
    result = modmax.solve([*edges, (150, 151, 1e15)], **options)
    assert (result.status, result.tolerance, result.gap < 1e-9) == ("time_limit", None, True)
    assert not modmax.verify(result.problem, result.certificate).optimal


@pytest.mark.parametrize("resolution", [1e6, 1e9, 1e12])
@pytest.mark.parametrize("engine", ["auto", "ip"])
def test_huge_resolutions_are_proven(resolution, engine):
    result = modmax.solve(KARATE, resolution=resolution, engine=engine)
    assert (result.status, result.tolerance, result.n_communities) == ("optimal", 0, 34)


def test_a_finished_search_beyond_double_precision_says_so():
    edges = [edge for edge in measured_karate() if max(edge[:2]) < 7]
    problem = modmax.Problem(edges, resolution=1e12, n_communities=2)
    result, maximum = modmax.solve(problem, certificate=True), ExactOracle(problem).maximum()
    assert (result.status, result.tolerance) == ("precision_limit", None)
    assert result.verdict.startswith("Stopped at the limit of double precision: within")
    assert maximum <= modmax.verify(problem, result.certificate).upper_bound <= result.upper_bound
    settled = modmax.optima(problem).best
    assert (settled.status, settled.tolerance, settled.quality) == ("optimal", 0, float(maximum))


@pytest.mark.parametrize("limit", [1, 1000])
def test_near_ties_do_not_use_up_the_limit(limit):
    """At this resolution every pair gains almost exactly nothing."""
    problem = modmax.Problem(nearly_equal_clique(9, 1), resolution=1.125)
    oracle, found = ExactOracle(problem), modmax.optima(problem, limit=limit)
    assert (found.count, len(oracle.optima(0)), found.complete) == (1, 1, True)
    assert oracle.quality(found.best.labels) == oracle.maximum()
    assert (found.best.communities, found.best.tolerance) == (found.partitions[0], 0)


def test_a_larger_clique_of_near_ties_has_one_optimum():
    edges = nearly_equal_clique(11, 0)
    found = modmax.optima(edges, resolution=1.1)
    assert (found.status, found.count, found.complete) == ("optimal", 1, True)
    assert modmax.audit(edges, found.best).gop == 1


def test_near_ties_that_cannot_all_be_compared_are_not_counted(monkeypatch):
    monkeypatch.setattr(enumeration, "FIRST_NEAR_TIES", 100)
    monkeypatch.setattr(enumeration, "MOST_NEAR_TIES", 20)
    edges = nearly_equal_clique(11, 0)
    found = modmax.optima(edges, resolution=1.1)
    assert (found.status, found.describe_count()) == ("precision_limit", "at least 1")
    assert (found.best.communities, found.best.tolerance > 0) == (found.partitions[0], True)
    pieces = modmax.resolution_profile(edges, 1.1, 1.1)
    assert (pieces.status, pieces[0].proven) == ("precision_limit", False)


@pytest.mark.parametrize("seed", range(3))
def test_a_profile_beside_a_heavy_loop_has_every_breakpoint(seed):
    rng, graph = random.Random(seed), nx.gnm_random_graph(8, 14, seed=seed)
    edges = [(u, v, rng.choice([1, 1.01, 0.99])) for u, v in graph.edges] + [(0, 0, 1e11)]
    pieces, oracle = modmax.resolution_profile(edges, 0, 5), ExactOracle(modmax.Problem(edges))
    assert len(pieces) > 1
    assert all(one.exact_high == other.exact_low for one, other in pairwise(pieces))
    for piece in pieces:
        assert piece.proven
        for end in (piece.exact_low, piece.exact_high):
            assert oracle.quality(piece.labels, end) == oracle.maximum(end)


@pytest.mark.parametrize("call", [modmax.solve, modmax.optima])
def test_weights_that_are_spread_too_widely_are_refused(call):
    edges = [(0, 1, 1e200), (1, 2, 1e-101), (2, 3, 1e-101)]
    with pytest.raises(modmax.InputError, match=r"from 1e-101 to 1e\+200.*at most 1e300.*detect"):
        call(edges)
    assert modmax.detect(edges).quality == pytest.approx(0)


def test_the_smallest_floats_mean_their_decimals():
    """They are stored as 1, 2 and 9 times 4.94e-324."""
    edges = [(u, v, [5, 10, 44][(u + v) % 3]) for u, v in KARATE]
    tiny = [(u, v, float(f"{weight}e-324")) for u, v, weight in edges]
    result = proven(tiny)
    assert (result.quality, result.tolerance) == (modmax.solve(edges).quality, 0)


def test_every_statement_of_a_proof_has_its_tolerance(tmp_path, monkeypatch):
    edges, saved = measured_karate(), tmp_path / "result.json"
    result = proven(edges)
    stated = f"{result.tolerance:.2g}"
    assert 0 < result.tolerance <= 1e-9
    assert f"no partition is better by more than {stated} in modularity" in result.verdict
    modmax.write(result, saved)
    assert modmax.load(saved, edges).verdict == result.verdict
    assert json.loads(saved.read_text())["tolerance"] == result.tolerance

    assert modmax.optima(edges).best.tolerance == 0  # It compares the near ties exactly.
    monkeypatch.setattr(enumeration, "MOST_NEAR_TIES", -1)
    page = modmax.report(edges, methods=["leiden"], samples=0)
    assert f"proven to be the maximum to within {stated}." in page.html
    texts = [repr(result), page.html, repr(page.optima), modmax.audit(edges, result).verdict]
    assert all(stated in text and "has a higher" not in text for text in texts)


def test_stored_results_of_version_1_get_an_honest_tolerance(tmp_path):
    assert modmax.load(STORED / "florentine-1.json", "example:florentine").tolerance == 0
    assert modmax.load(STORED / "florentine-1.json").tolerance == 1e-9
    assert modmax.load(STORED / "florentine-profile-1.json").pieces[0].tolerance == 1e-9
    edges, path = measured_karate(), tmp_path / "old.json"
    modmax.write(modmax.solve(edges), path)
    record = json.loads(path.read_text()) | {"format_version": 1}
    path.write_text(json.dumps({key: record[key] for key in record.keys() - {"tolerance"}}))
    assert "better by more than 1e-09" in modmax.load(path, edges).verdict


def test_printed_bounds_are_rounded_up():
    summary = run("solve", "example:karate").stdout
    assert "modularity   0.4197896\n  upper bound  0.4197897\n" in summary
    texts = {
        0.5: "0.5000000",
        -0.12345678: "-0.1234567",
        1234.56789011: "1234.567891",
        0: "0.0000000",
    }
    assert {bound: bound_text(bound) for bound in texts} == texts
    assert (percent(0.02), percent(math.nextafter(0.02, 1))) == ("2%", "2.01%")
    assert interval((0.9876, 0.9911), 3) == "0.987 to 0.992"
    assert Fraction(relative_gap(2.0, 3.0)) > Fraction(1, 3)
    assert [rounded_up(Fraction(n, 10)) for n in (1, 3, 5)] == [0.1, 0.1 + 0.2, 0.5]
