"""Auditing, comparing, saving and drawing, under each objective and with layers."""

import json
from pathlib import Path

import pytest
from brute_force import all_partitions
from formulas import KINDS, qualities, random_problem

import modmax
from modmax.heuristics.methods import METHODS

STORED = Path(__file__).parent.parent / "stored"
EACH_KIND = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


def expected_gop(quality, best):
    return 1 if quality > best - 1e-9 else max(quality, 0) / best if best > 1e-9 else 0


@EACH_KIND
def test_audit_and_compare_agree_with_brute_force(kind, seeds):
    for seed in seeds[: 2 + len(seeds) // 10]:
        problem = random_problem(kind, seed, 7)
        every = all_partitions(problem.graph.n_nodes)
        values = qualities(problem, every)
        for row in (values.argmax(), seed * 7919 % len(every)):
            audit = modmax.audit(problem, dict(zip(problem.graph.nodes, every[row], strict=True)))
            assert audit.quality == pytest.approx(values[row], abs=1e-9), seed
            assert audit.gop == pytest.approx(expected_gop(values[row], values.max()), abs=1e-8), (
                seed
            )
            assert problem.describe() in audit.verdict
        scores = modmax.compare(problem).scores
        assert list(scores) == [name for name, method in METHODS.items() if method.takes(problem)]
        for score in scores.values():
            gop = expected_gop(qualities(problem, score.labels), values.max())
            assert score.gop == pytest.approx(gop, abs=1e-8), seed


@EACH_KIND
def test_a_saved_result_keeps_its_problem(kind, tmp_path):
    for seed in range(4):
        problem = random_problem(kind, seed)
        result, graph = modmax.solve(problem), problem.graph
        modmax.write(result, path := tmp_path / "saved.json")
        record = json.loads(path.read_text())
        assert (record["objective"], record["quality"]) == (kind.objective, result.quality)
        assert ("disagreement" in record) == (kind.objective == "correlation")
        loaded = modmax.load(path, graph)
        assert (loaded.problem.record(), loaded.status) == (problem.record(), "optimal")
        assert loaded.communities == modmax.load(path).communities == result.communities
        for given in (result, path, modmax.load(path)):
            audit = modmax.audit(graph, given)
            assert (audit.problem.record(), audit.gop) == (problem.record(), 1)
        for suffix in ("csv", "xlsx", "clu", "graphml", "gexf"):
            modmax.write(result, path := tmp_path / f"saved.{suffix}")
            assert modmax.load(path, problem).communities == result.communities
        if graph.layers:
            with pytest.raises(modmax.InputError, match="has layers"):
                modmax.load(tmp_path / "saved.graphml", objective="correlation")
        header = "node,layer,community" if graph.layers else "node,community"
        assert (tmp_path / "saved.csv").read_text().splitlines()[0] == header


@pytest.mark.parametrize("kind", ["bipartite", "correlation", "layered cpm"])
def test_pages_figures_and_files_name_the_objective(kind, tmp_path):
    problem = random_problem(KINDS[kind], 1)
    comparison = modmax.report(problem, tmp_path / "page.html")
    assert f"We maximised {problem.describe()}" in (tmp_path / "page.html").read_text()
    outcomes = [comparison, comparison.optima, comparison.optima.best]
    outcomes += [modmax.resolution_profile(problem, 0, 1)] if problem.has_resolution else []
    for outcome in outcomes:
        modmax.write(outcome, tmp_path / "figure.svg")
        assert problem.definition.title in (tmp_path / "figure.svg").read_text()
        modmax.write(outcome, tmp_path / "saved.json")
        assert modmax.load(tmp_path / "saved.json").objective == problem.objective


def test_a_study_of_every_objective(tmp_path):
    problems = {name: random_problem(kind, 3) for name, kind in KINDS.items()}
    study = modmax.study(problems, ["leiden", "combo"], out=tmp_path)
    assert study.networks["objective"].to_list() == [kind.objective for kind in KINDS.values()]
    best = [qualities(each, all_partitions(each.graph.n_nodes)).max() for each in problems.values()]
    assert study.networks["quality"].to_list() == pytest.approx(best)
    assert set(study.runs.filter(method="leiden")["status"]) == {"ok"}
    assert "These have one: louvain" in study.runs.filter(method="combo", network="cpm")["note"][0]
    assert all(
        each.describe() in (tmp_path / "summary.html").read_text() for each in problems.values()
    )


def test_a_bound_is_restored_only_for_its_own_problem_and_graph(tmp_path):
    edges = [(0, 1), (1, 2), (2, 3), (3, 0), (4, 5)]
    modmax.write(modmax.solve(edges, resolution=0.5), path := tmp_path / "saved.json")
    for other in (modmax.load(path, edges, resolution=2), modmax.load(path, modmax.Problem(edges))):
        assert (other.status, other.upper_bound) == ("heuristic", None)
    assert modmax.audit(edges, path, resolution=2).problem.resolution == 2
    with pytest.raises(modmax.InputError, match="another graph"):  # With the same modularity.
        modmax.load(path, [(0, 1), (1, 2), (2, 0), (3, 0), (4, 5)])


def test_a_two_mode_result_of_version_1_is_of_ordinary_modularity():
    web, path = STORED / "web-1.csv", STORED / "web-1.json"
    for opened in (
        modmax.load(path, web),
        modmax.verify(web, STORED / "web-1.cert"),
        modmax.audit(web, path),
    ):
        assert (opened.problem.objective, opened.quality) == (
            "modularity",
            pytest.approx(0.4783737),
        )
    assert (modmax.load(path, web).status, modmax.load(path).objective) == ("optimal", "modularity")


def test_a_result_of_a_matrix_with_its_diagonal_names_the_option_that_opens_it():
    matrix, path = STORED / "similar-1.csv", STORED / "similar-1.json"
    with pytest.raises(modmax.InputError, match="loops=True"):
        modmax.load(path, matrix)
    with pytest.raises(modmax.CertificateError, match="loops=True"):
        modmax.verify(matrix, STORED / "similar-1.cert")
    assert modmax.load(path, matrix, loops=True).status == "optimal"
    assert modmax.verify(matrix, STORED / "similar-1.cert", loops=True).optimal


def test_a_layered_result_of_version_2_opens_whole():
    graph = modmax.read(STORED / "years-2.csv", layer="year")
    loaded = modmax.load(STORED / "years-2.json", graph)
    expected = {"objective": "cpm", "resolution": 0.5, "coupling": 0.25, "ordered": True}
    assert (loaded.problem.record(), loaded.status) == (expected, "optimal")
    assert loaded.quality == pytest.approx(qualities(loaded.problem, all_partitions(9)).max())
