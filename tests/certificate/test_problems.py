"""A certificate is for one problem, and the checker assumes nothing that an objective breaks."""

import dataclasses
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from forgery import closed, opened

import modmax
from modmax import CertificateError, Graph, Problem
from modmax.certificate import network
from modmax.certificate.claim import pack_claim
from modmax.certificate.records import Certificate, pack
from modmax.exact.bounds.relaxation import Tier
from modmax.exact.strategy import Strategy

STORED = Path(__file__).parent.parent / "stored"
KARATE = modmax.read("example:karate")
SIZES = {node: 1 + position % 3 / 10 for position, node in enumerate(KARATE.nodes)}
CPM = Problem(KARATE, objective="cpm", resolution=0.1, node_size=SIZES)
YEARS = {
    2020: [(0, 1, 2), (1, 2, 1), (2, 3, -1), (3, 4, 2), (4, 5, 1), (5, 0, -0.5), (0, 2, 1)],
    2021: [(0, 1, 1), (1, 3, 1), (2, 3, 1), (3, 4, -2), (4, 5, 1), (5, 2, 1), (0, 4, -1)],
}


def test_the_problem_comes_from_the_certificate():
    result = modmax.solve(CPM, certificate=True)
    for given in (KARATE, CPM, result):
        verified = modmax.verify(given, result.certificate)
        assert (verified.optimal, verified.problem.record()) == (True, CPM.record())
        assert verified.quality == pytest.approx(result.quality)
    assert modmax.verify(KARATE, result.certificate, objective="cpm").optimal


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (Problem(KARATE), {}, "with node sizes, not for modularity at resolution 1"),
        (KARATE, {"objective": "signed"}, "not for signed"),
        (KARATE, {"resolution": 0.2}, r"at resolution 0\.1, .* not for resolution 0\.2"),
        (Problem(CPM, node_size=dict.fromkeys(SIZES, 2)), {}, "not for these sizes"),
    ],
)
def test_another_problem_is_rejected(given, options, message):
    with pytest.raises(CertificateError, match=message):
        modmax.verify(given, modmax.solve(CPM, certificate=True).certificate, **options)


def test_other_layers_or_couplings_are_rejected():
    graph = Graph.from_layers(YEARS)
    certificate = modmax.solve(graph, objective="signed", certificate=True).certificate
    with pytest.raises(CertificateError, match=r"not for .* a coupling of 2"):
        modmax.verify(graph, certificate, coupling=2)
    for layers in ((), (2021, 2020)):
        with pytest.raises(CertificateError, match="other sides or layers"):
            modmax.verify(dataclasses.replace(graph, layers=layers), certificate)


@pytest.mark.parametrize("objective", ["louvain", 3, ["cpm"], "bipartite", "correlation"])
def test_a_claim_under_another_objective_fails(objective):
    contents = opened(modmax.solve(KARATE, certificate=True).certificate)
    contents[0][0]["objective"] = objective
    with pytest.raises(CertificateError):
        modmax.verify(KARATE, closed(contents))


def forged(problem, parts, merges=()):
    """Claim any bound, with these parts after these merges, so that the checker says its own."""
    count = problem.graph.n_nodes
    records = [pack_claim(problem, np.arange(count), 1e9, relaxed=False, constrained=False)]
    if merges:
        arrays = {"parts": np.zeros(count, int), "merges": np.array(merges)}
        records.append(pack({"record": "reduction"}, arrays | {"followers": np.zeros((0, 2), int)}))
    return Certificate([*records, pack({"record": "parts"}, {"parts": np.array(parts)})])


def test_a_merge_must_reckon_with_negative_weights():
    problem = Problem([(0, 1, 1), (1, 2, 1), (0, 2, -5)], objective="correlation")
    with pytest.raises(CertificateError, match="may keep apart"):
        modmax.verify(problem, forged(problem, [0], merges=[(0, 1), (1, 2)]))


def test_a_split_must_reckon_with_pairs_that_have_no_edge(monkeypatch):
    problem = Problem([(0, 1, -1), (0, 2, -1)], objective="signed")
    with pytest.raises(CertificateError, match="splits an edge that gains"):
        modmax.verify(problem, forged(problem, [0, 1, 2]))
    assert modmax.verify(problem, forged(problem, [0, 1, 1])).upper_bound == 0.5
    monkeypatch.setattr(network, "MAX_ATTRACTED_PAIRS", -2)
    with pytest.raises(CertificateError, match="too many pairs"):
        modmax.verify(problem, forged(problem, [0, 1, 1]))


def test_an_old_certificate_is_for_plain_modularity_though_the_input_has_two_modes():
    graph = modmax.read("example:davis")
    sides = nx.bipartite.color(nx.Graph(zip(*graph.edges()[:2], strict=True)))
    sides = np.array([sides[node] for node in range(graph.n_nodes)], bool)
    two_mode = dataclasses.replace(graph, sides=sides, is_two_mode=True)
    verified = modmax.verify(two_mode, STORED / "davis-1.cert")
    assert (verified.optimal, verified.problem.objective) == (True, "modularity")
    with pytest.raises(CertificateError, match="not for bipartite"):
        modmax.verify(Problem(two_mode, objective="bipartite"), STORED / "davis-1.cert")


def frustrated_ring(count):
    """A ring of positive edges but for one, whose optimum loses exactly one edge."""
    return [(node, (node + 1) % count, 1 if node else -1) for node in range(count)]


def test_a_long_cycle_is_one_row(use_strategy):
    use_strategy(Strategy(merge=False))
    problem = Problem(frustrated_ring(60), objective="correlation")
    contents = opened(modmax.solve(problem, certificate=True).certificate)
    verified = modmax.verify(problem, closed(contents))
    assert (verified.optimal, verified.quality) == (True, 58)
    values, arrays = contents[-1]
    assert (values["rows"], arrays["entries 0"].shape) == (["cycle"], (1, 60))
    arrays["entries 0"][0, 30] = arrays["entries 0"][0, 10]
    with pytest.raises(CertificateError, match="too high"):
        modmax.verify(problem, closed(contents))


def test_ties_shrink_a_ring_to_nothing_and_optima_still_has_them_all():
    problem = Problem(frustrated_ring(400), objective="correlation")
    certificate = modmax.solve(problem, certificate=True).certificate
    assert not any("threshold" in values for values, _ in opened(certificate))
    assert modmax.verify(problem, certificate).optimal
    assert modmax.optima(frustrated_ring(40), objective="correlation").count == 40


@pytest.mark.parametrize(
    ("followers", "message"), [([(1, 0), (1, 2)], "two others"), ([(0, 1)], "may lose")]
)
def test_a_node_follows_one_neighbour_that_outweighs_the_rest(followers, message):
    problem = Problem([(0, 1, 1), (1, 2, 1), (0, 2, -5)], objective="correlation")
    contents = opened(forged(problem, [0, 0], merges=[(0, 1)]))
    contents[1][1].update(merges=np.zeros((0, 2), int), followers=np.array([(1, 0)]))
    assert modmax.verify(problem, closed(contents)).upper_bound == 1
    contents[1][1]["followers"] = np.array(followers)
    with pytest.raises(CertificateError, match=message):
        modmax.verify(problem, closed(contents))


@pytest.mark.parametrize("strategy", [Strategy(), Strategy(last_tier=Tier.STARS, max_rounds=4)])
def test_a_hub_takes_a_whole_number_of_leaves(strategy, use_strategy):
    """t leaves are worth t - t (t + 1) / 8, which is highest at 3.5."""
    use_strategy(strategy)
    problem = Problem(nx.star_graph(12), objective="cpm", resolution=0.25)
    certificate = modmax.solve(problem, certificate=True).certificate
    verified = modmax.verify(problem, certificate)
    assert (verified.optimal, verified.upper_bound) == (True, 1.5)
    arrays = [each for _, arrays in opened(certificate) for each in arrays.items()]
    assert any(name.startswith("coefficients") and array.min() < -1 for name, array in arrays)
