"""`solve` begins from a partition that the caller has."""

import json
from itertools import combinations

import networkx as nx
import pytest
from command import run

import modmax

GRAPH = nx.gnm_random_graph(60, 200, seed=1)


@pytest.mark.parametrize(
    ("limits", "engine"), [({}, "auto"), ({}, "ip"), ({"max_size": 8}, "auto")]
)
def test_with_no_time_the_result_is_as_good_as_the_start(limits, engine):
    tries = (modmax.detect(GRAPH, seed=seed, **limits) for seed in range(20))
    start = max(tries, key=lambda result: result.quality)
    options = {"time_limit": 1e-9, "engine": engine, **limits}
    assert modmax.solve(GRAPH, **options).quality < start.quality
    assert modmax.solve(GRAPH, start=start.communities, **options).quality >= start.quality


@pytest.mark.parametrize("limits", [{}, {"n_communities": 3}, {"max_size": 10}])
def test_a_poor_or_forbidden_start_does_no_harm(limits):
    result = modmax.solve("example:karate", start=[0] * 34, certificate=True, **limits)
    assert result.quality == pytest.approx(modmax.solve("example:karate", **limits).quality)
    assert modmax.verify(result.problem, result.certificate).optimal


def test_a_start_that_is_better_by_less_than_a_float_can_tell_is_kept():
    heavy = [(1, 2), (1, 3), (2, 3), (0, 4), (1, 4)]
    edges = [(*pair, 0.1 + 0.2 if pair in heavy else 0.3) for pair in combinations(range(5), 2)]
    start = [{1, 2, 3}, {0, 4}]
    result = modmax.solve(edges, resolution=1.25, start=start, certificate=True)
    assert result.communities == start
    assert modmax.verify(edges, result.certificate, start).optimal


def test_a_start_of_another_graph_is_refused():
    with pytest.raises(modmax.InputError, match="missing"):
        modmax.solve(GRAPH, start=[{0, 1}, {2}])


def test_the_command_takes_a_saved_result_with_its_problem(tmp_path):
    saved = tmp_path / "first.json"
    modmax.write(modmax.detect("example:karate", resolution=2), saved)
    printed = json.loads(run("solve", "example:karate", "--start", saved, "--json").stdout)
    assert (printed["status"], printed["resolution"]) == ("optimal", 2)
    assert (
        "is the input file" in run("solve", "example:karate", "--start", saved, "-o", saved).stderr
    )
