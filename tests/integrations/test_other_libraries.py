"""igraph graphs, data frames, the scikit-learn estimator and the networkx backend."""

import os
import subprocess
import sys

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from brute_force import all_partitions, as_sets
from sklearn.base import clone
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline

import modmax
from modmax.estimator import ModularityClustering
from modmax.integrations.networkx_backend import interface

LESMIS = nx.les_miserables_graph()
EXPECTED = 0.566687983
FRAME = nx.to_pandas_edgelist(LESMIS)


@pytest.mark.parametrize(
    "graph",
    [
        igraph.Graph.TupleList(LESMIS.edges(data="weight"), weights=True),
        FRAME,
        FRAME.set_axis(["From", "To", "WEIGHT"], axis=1).assign(year=1862).iloc[::-1, ::-1],
        FRAME.set_axis(range(3), axis=1),
        FRAME.astype({"source": "category", "weight": "Int64"}),
        pl.DataFrame(FRAME.to_dict("list")),
        FRAME.set_index("source"),
        FRAME.set_index(["source", "target"]).assign(year=1862),
        nx.to_pandas_adjacency(LESMIS).iloc[::-1],
        nx.to_pandas_adjacency(LESMIS).rename_axis("name"),
        pl.DataFrame(nx.to_pandas_adjacency(LESMIS).reset_index().to_dict("list")),
    ],
    ids=lambda graph: type(graph).__module__,
)
def test_same_result(graph):
    result = modmax.solve(graph)
    assert result.modularity == pytest.approx(EXPECTED, abs=1e-9)
    assert result.communities == modmax.solve(LESMIS).communities
    assert modmax.solve(graph, weight=None).modularity == pytest.approx(0.5600084, abs=1e-7)


def test_labels_come_in_the_callers_order():
    network = igraph.Graph.TupleList(LESMIS.edges(data="weight"), weights=True, directed=True)
    result = modmax.solve(network)
    assert network.modularity(result.to_array(), "weight") == pytest.approx(result.modularity)
    result = modmax.solve(LESMIS)
    expected = [(node, result.membership[node]) for node in LESMIS]
    assert result.to_polars().rows() == list(result.to_pandas().itertuples(False)) == expected
    assert result.to_array(["Valjean"]).tolist() == [result.membership["Valjean"]]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames(frame):
    graph = modmax.detect(
        frame({"u": [10, 7], "v": [7, 2], "Type": ["Directed", "Undirected"]})
    ).graph
    assert (graph.nodes, graph.n_edges, graph.directed) == ((2, 7, 10), 3, True)
    for columns, message in [
        ({"a": [1, None], "b": [2, 3]}, "for a node"),
        ({"a": ["x", None], "b": ["y", "z"]}, "for a node"),
        ({"a": [1, 2], "b": [2, 3], "weight": [1, None]}, r"weight on edge \(2, 3\)"),
        ({"a": [1], "b": [2], "score": [0.5]}, "does the column 'score' hold"),
    ]:
        with pytest.raises(modmax.InputError, match=message):
            modmax.solve(frame(columns))


def test_no_library_is_imported_for_those_who_lack_it():
    code = (
        "import sys, modmax; modmax.solve([(0, 1)]);"
        "print({'igraph', 'pandas', 'polars', 'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_estimator():
    model = clone(ModularityClustering()).fit(nx.to_scipy_sparse_array(LESMIS))
    assert (model.modularity_, model.status_) == (pytest.approx(EXPECTED), "optimal")
    assert modmax.modularity(
        LESMIS, dict(zip(LESMIS, model.labels_, strict=True))
    ) == pytest.approx(EXPECTED)
    points = np.random.default_rng(0).random((20, 2)) + np.repeat([[0], [9]], 10, axis=0)
    steps = (
        KNeighborsTransformer(mode="connectivity", n_neighbors=9),
        ModularityClustering("leiden"),
    )
    assert make_pipeline(*steps).fit_predict(points).tolist() == [0] * 10 + [1] * 10


def test_estimator_under_other_objectives():
    blocks = np.kron(np.eye(2), np.ones((2, 3)))
    model = clone(ModularityClustering(objective="bipartite")).fit(blocks)
    assert (model.labels_.tolist(), model.column_labels_.tolist()) == (
        [0, 0, 1, 1],
        [0] * 3 + [1] * 3,
    )
    assert model.quality_ == pytest.approx(0.5)
    model = ModularityClustering(objective="correlation").fit(
        2 * np.kron(np.eye(2), np.ones((3, 3))) - 1
    )
    assert (model.labels_.tolist(), model.quality_) == ([0] * 3 + [1] * 3, 6)


@pytest.fixture
def backend():
    with nx.config(warnings_to_ignore={"cache"}):
        yield {"backend": "modmax"}


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("weight", ["weight", "Weight", "missing", None])
def test_backend_scores_as_networkx_does(kind, weight, backend):
    graph = kind(
        [*LESMIS.edges(data=True), ("Myriel", "Myriel", {"Weight": 9}), ("Myriel", "Napoleon")]
    )
    found = nx.community.louvain_communities(graph, weight, seed=1, **backend)
    score = nx.community.modularity(graph, found, weight, 0.7, **backend)
    assert score == pytest.approx(nx.community.modularity(graph, found, weight, 0.7))
    assert score > 0.5


def test_backend_declines_other_questions(backend, monkeypatch):
    with pytest.raises(NotImplementedError):
        nx.community.louvain_communities(nx.Graph([(0, 1, {"weight": -1})]), **backend)
    monkeypatch.setattr(nx.community, "leiden_communities", leiden_of_3_7)
    assert "surprise" in interface.can_run("leiden_communities", [LESMIS], {"metric": "surprise"})
    assert "theta" in interface.can_run("leiden_communities", [LESMIS], {"theta": 1})


def leiden_of_3_7(G, *, weight="weight", metric="cpm", resolution=1.0, seed=None, theta=0.01):
    """Only the signature matters."""


@pytest.mark.parametrize(("kind", "share"), [(nx.Graph, 0.5), (nx.MultiDiGraph, 1)])
@pytest.mark.parametrize("resolution", [0.05, 0.2, 0.35, 0.7])
def test_backend_maximises_the_cpm_of_networkx(kind, share, resolution, monkeypatch):
    monkeypatch.setattr(nx.community, "leiden_communities", leiden_of_3_7)
    graph = kind([*nx.barbell_graph(3, 1).edges, (0, 0), (1, 0), (0, 6, {"weight": -1})])

    def cpm(communities):
        sizes = (len(nodes) ** 2 for nodes in communities)
        inside = (graph.subgraph(nodes).size("weight") for nodes in communities)
        return sum(inside) - share * resolution * sum(sizes)

    found = interface.leiden_communities(interface.Converted(graph), resolution=resolution, seed=0)
    best = max(cpm(as_sets(labels)) for labels in all_partitions(len(graph)))
    assert cpm(found) == pytest.approx(best)


def test_backend_sees_a_change_to_the_parent_of_a_view(backend):
    graph = nx.barbell_graph(4, 0)
    view, halves = graph.subgraph(graph), [range(4), range(4, 8)]
    before = nx.community.modularity(view, halves, **backend)
    graph.add_edges_from([(0, 7), (1, 6)])
    after = nx.community.modularity(view, halves, **backend)
    assert before > after == pytest.approx(nx.community.modularity(graph, halves))


def test_networkx_own_tests_pass_and_reach_the_backend(tmp_path):
    (tmp_path / "counting.py").write_text("""
import os, atexit
from modmax.integrations.networkx_backend import interface
reached, graph = set(), interface.Converted.graph
interface.Converted.graph = lambda *a: reached.add(os.environ["PYTEST_CURRENT_TEST"]) or graph(*a)
atexit.register(lambda: print("reached", len(reached)))
""")
    variables = {"NETWORKX_TEST_BACKEND": "modmax", "NETWORKX_FALLBACK_TO_NX": "True"}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "counting", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [*command, "--pyargs", "networkx.algorithms.community"],
        cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True,
    )  # fmt: skip
    print(done.stdout)
    assert done.returncode == 0
    assert int(done.stdout.split("reached ")[-1]) >= 20
