"""Matrices, arrays and frames mean what their makers meant, and the same as their files."""

import io

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from readings import EDGES, NODES, WEB, expected, readings_of, shape_of

import modmax

NETWORK = nx.Graph()
NETWORK.add_nodes_from(NODES)
NETWORK.add_weighted_edges_from(EDGES)
MATRIX, LABELLED = nx.to_numpy_array(NETWORK), nx.to_pandas_adjacency(NETWORK)
LONG = pd.DataFrame(EDGES, columns=["a", "b", "weight"])
NAMED, NUMBERED = expected(), expected(name=lambda node: str(NODES.index(node)))
VISITS = pd.DataFrame(
    [(f"plant{p}", f"bee{b}", w) for p, b, w in WEB], columns=["plant", "bee", "count"]
)
PIVOT = VISITS.pivot(index="plant", columns="bee", values="count")
TWO_MODE = expected(VISITS.itertuples(index=False))
COUNTS = np.array([[4, 0, 1], [0, 3, 0], [2, 2, 0], [0, 0, 7], [5, 1, 0], [0, 6, 2]] * 2)[:9]
ROWS = np.array([(NODES.index(u), NODES.index(v), w) for u, v, w in EDGES])


def incidence(matrix):
    return expected((r, len(matrix) + c, w) for (r, c), w in np.ndenumerate(matrix) if w)


def with_values(name):
    return nx.Graph([(u, v, {name: w}) for u, v, w in EDGES])


READ = {
    "ones on the diagonal": (MATRIX + np.eye(8), NUMBERED),
    "NaN on the diagonal": (MATRIX + np.diag([np.nan] * 8), NUMBERED),
    "sparse, with ones": (scipy.sparse.csr_array(MATRIX + np.eye(8)), NUMBERED),
    "masked": (np.ma.masked_equal(np.where(MATRIX, MATRIX, 99), 99), NUMBERED),
    "masked rows": (np.ma.masked_equal([*ROWS, (3, 99, 1)], 99), NUMBERED),
    "nested lists": (MATRIX.tolist(), NUMBERED),
    "numpy's matrix class": (scipy.sparse.csr_matrix(MATRIX).todense(), NUMBERED),
    "a full triangle": (np.triu(np.arange(16).reshape(4, 4), 1), expected((u, v, 4 * u + v) for u, v in nx.complete_graph(4).edges)),
    "three nodes": (np.array([[0, 5, 1], [5, 0, 2], [1, 2, 0]]), expected([(0, 1, 5), (0, 2, 1), (1, 2, 2)])),
    "three edges": (np.array([[0, 1, 5], [1, 2, 3], [0, 2, 1]]), expected([(0, 1, 5), (1, 2, 3), (0, 2, 1)])),
    "nine rows of counts": (COUNTS, incidence(COUNTS)),
    "nine edges": (ROWS[:9], expected(ROWS[:9])),
    "a wide web": (COUNTS.T, incidence(COUNTS.T)),
    "a sparse web": (scipy.sparse.coo_array(COUNTS), incidence(COUNTS)),
    "repeats of True": (scipy.sparse.coo_array(([True] * 4, ([0, 0, 1, 1], [1, 1, 0, 0]))), expected([(0, 1, 1)])),
    "records": (LONG.assign(year=1999).iloc[:, ::-1].to_records(index=False), NAMED),
    "an array of objects": (LONG.to_numpy(), NAMED),
    "a multigraph's edges": (nx.MultiGraph([(0, 1), (0, 1), (1, 2)]).edges, expected([(0, 1, 2), (1, 2, 1)])),
    "keys and data": (nx.MultiGraph(NETWORK).edges(keys=True, data=True), NAMED),
    "a dict of neighbours": (nx.to_dict_of_lists(NETWORK), expected(weighted=False)),
    "a dict of attributes": (nx.to_dict_of_dicts(NETWORK), NAMED),
    "a dict of weights": (LABELLED.to_dict(), NAMED),
    "a lazy frame": (pl.LazyFrame(LONG.to_dict("list")), NAMED),
    "networkx's value": (with_values("value"), NAMED),
    "igraph's value": (igraph.Graph.TupleList(EDGES, edge_attrs="value"), NAMED),
    "a named row index": (LONG.rename_axis("record"), NAMED),
    "a row index of words": (LONG.set_axis([f"e{n}" for n in range(10)]).rename_axis("edge"), NAMED),
    "an index of dates": (LONG.set_axis(pd.date_range("2020", periods=10, name="day")), NAMED),
    "an index of nodes": (LONG.set_index("a"), NAMED),
    "an index that is also a column": (LONG.set_index("a", drop=False), NAMED),
    "a stacked matrix": (LABELLED.stack().reset_index(name="weight"), NAMED),
    "a matrix of objects": (LABELLED.astype(object), NAMED),
    "a matrix of text": (LABELLED.astype(str), NAMED),
    "a matrix with no row labels": (LABELLED.reset_index(drop=True), NAMED),
    "a matrix in polars": (pl.DataFrame(LABELLED.to_dict("list")), NAMED),
    "a matrix with no labels": (pd.DataFrame(MATRIX), NUMBERED),
    "a matrix with numbers for labels": (pd.DataFrame(MATRIX, range(10, 18), range(10, 18)), expected(ROWS + np.array([10, 10, 0]))),
    "NaN for no edge": (LABELLED.replace(0, np.nan), NAMED),
    "nullable numbers": (LABELLED.astype("Int64").replace(0, pd.NA), NAMED),
    "half a matrix": (LABELLED.where(np.tri(8, dtype=bool)), NAMED),
    "true and false": (LABELLED > 0, expected(weighted=False)),
    "a stacked Series": (LABELLED.stack(), NAMED),
    "stacked similarities": ((LABELLED + np.eye(8) + 1e-15 * np.tri(8) * MATRIX).stack().reset_index(name="value"), pytest.approx(NAMED)),
    "a numbered crosstab": (
        pd.crosstab(*(pd.Series([e[end] + 1 for e in WEB], name=n) for end, n in enumerate(["user", "film"]))),
        expected(((f"L{p + 1}", f"R{b + 1}", w) for p, b, w in WEB), weighted=False),
    ),
    "a pivot table": (PIVOT, TWO_MODE),
    "a pivot table with totals": (VISITS.pivot_table("count", "plant", "bee", "sum", margins=True), TWO_MODE),
    "a web with a column of labels": (
        pd.DataFrame(COUNTS, list("abcdefghi"), ["bee", "fly", "moth"]).reset_index(names="plant"),
        expected(("abcdefghi"[r], ["bee", "fly", "moth"][c], w) for (r, c), w in np.ndenumerate(COUNTS) if w),
    ),
    "a web of two columns": (PIVOT.iloc[:, :2], {e: w for e, w in TWO_MODE.items() if e & {"bee0", "bee1"}}),
}  # fmt: skip

ASK = {
    "a triangle": (np.triu(MATRIX), NUMBERED),
    "a labelled triangle": (LABELLED * np.tri(8), NAMED),
    "a sparse triangle": (scipy.sparse.csr_array(np.triu(MATRIX)), NUMBERED),
    "dense counts": (dense := np.random.default_rng(0).poisson(12, (9, 3)), incidence(dense)),
    "dense counts in five columns": (wide := np.random.default_rng(0).poisson(12, (9, 5)), incidence(wide)),
    "edges in two rows": (np.tile(ROWS[:, :2].T, 2), expected(((u, v, 2) for u, v, _ in ROWS))),
    "numpy's nonzero": (np.nonzero(MATRIX), expected(ROWS, weighted=False)),
    "a small web with no gaps": (PIVOT.fillna(0).reset_index().rename_axis(columns=None), TWO_MODE),
    "edges and times": (np.column_stack([ROWS, 1600000000 + np.arange(10)]), NUMBERED),
    "a crosstab of arcs": (
        pd.crosstab(LONG["a"].rename("who"), LONG["b"].rename("whom")),
        expected(weighted=False, kind=tuple),
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", READ)
def test_read_with_no_option(name):
    source, right = READ[name]
    assert shape_of(modmax.read(source)) == right


@pytest.mark.parametrize("name", ASK)
def test_a_question_leads_to_the_graph(name):
    source, right = ASK[name]
    with pytest.raises(modmax.InputError, match="Choose"):
        modmax.read(source)
    assert right in map(shape_of, readings_of(source))


@pytest.mark.parametrize(
    "name", [name for name, (source, _) in (READ | ASK).items() if isinstance(source, pd.DataFrame)]
)
def test_a_frame_and_its_file_agree(name, tmp_path):
    frame, right = (READ | ASK)[name]
    has_index = list(frame.index) != list(range(len(frame))) or "no labels" in name
    frame.to_csv(tmp_path / "frame.csv", index=has_index)
    assert right in map(shape_of, readings_of(tmp_path / "frame.csv"))


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_correlations_are_undirected_and_have_no_loops(precision, read):
    series = np.random.default_rng(1).normal(size=(40, 90)).astype(precision)
    matrix = np.corrcoef(series, dtype=precision)
    assert not np.array_equal(matrix, matrix.T)
    text = io.StringIO()
    np.savetxt(text, matrix, delimiter=",")
    correlations = pd.DataFrame(series.T).corr()
    right, bare = modmax.read(correlations), correlations.to_csv(header=False, index=False)
    for graph in (modmax.read(matrix), read(text.getvalue()), read(bare)):
        assert (graph.directed, graph.n_loops, graph.n_edges) == (False, 0, 780)
        assert graph.edges().weights == pytest.approx(right.edges().weights, abs=1e-6)
    literal = modmax.read(matrix, directed=True, loops=True)
    assert np.array_equal(literal.edges().weights, matrix.ravel())
    assert "loops=True, directed=True" in modmax.read(matrix).advice_on_mismatch()


def test_a_pivot_table_with_as_many_users_as_films():
    table = pd.DataFrame(COUNTS[:3]).rename_axis(index="user", columns="film")
    assert [graph.n_nodes for graph in readings_of(table)] == [6, 3]
    assert modmax.Problem(table, objective="bipartite").graph.n_nodes == 6


def test_one_column_of_nodes_is_enough_to_name():
    arcs = modmax.read(LONG.assign(year=1999), source="b", directed=True)
    assert shape_of(arcs) == expected(((v, u, w) for u, v, w in EDGES), kind=tuple)


def test_an_arrow_table_is_a_frame():
    table = pytest.importorskip("pyarrow").table(LONG.to_dict("list"))
    assert shape_of(modmax.read(table)) == NAMED


def test_a_node_with_no_neighbours_stays():
    frame = pl.DataFrame({"node": ["a", "b", "c"], "friend": ["b", None, None]})
    for graph in modmax.read({"a": ["b"], "b": [], "c": []}), modmax.read(frame, format="adjlist"):
        assert (graph.nodes, graph.n_edges) == (("a", "b", "c"), 1)


def test_counts_that_nearly_agree_stay_directed():
    assert modmax.read(np.array([[0, 10**7], [10**7 + 1, 0]])).directed


def test_loops():
    looped = [*EDGES, ("Ash", "Ash", 1)]
    assert modmax.read(looped).n_loops == modmax.read(MATRIX + np.diag([1] + [0] * 7)).n_loops == 1
    assert modmax.read(MATRIX + 2 * np.eye(8)).n_loops == 8
    assert modmax.read(MATRIX + np.eye(8), loops=True).n_loops == 8
    assert shape_of(modmax.read(modmax.read(looped), loops=False)) == NAMED
    assert shape_of(modmax.read(MATRIX + np.diag([np.inf] * 8), loops=False)) == NUMBERED


def test_columns_and_layouts_can_be_chosen():
    assert shape_of(modmax.read(ROWS[:, ::-1], source=3, target=2, weight=1)) == NUMBERED
    assert (
        shape_of(modmax.read(pd.DataFrame(ROWS[:, ::-1]), source=2, target=1, weight=0)) == NUMBERED
    )
    assert shape_of(modmax.read(ROWS, format="matrix")) == incidence(ROWS)
    arcs = modmax.read(LONG, source="b", target="a", directed=True)
    assert shape_of(arcs) == expected(((v, u, w) for u, v, w in EDGES), kind=tuple)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pd.DataFrame({"a": [101, 102], "b": ["102", "103"]}), "102 and '102' may be one node"),
        (pd.DataFrame({"a": ["Ash", "Elm"], "b": ["Elm ", "Fir"]}), "may be one node"),
        (pd.DataFrame({"a": [1.2e18, 3], "b": [3, 4]}), "long id that was rounded"),
        (pl.DataFrame({"a": [1.2e18, 3.0], "b": [3, 4]}), "long id that was rounded"),
        (list(nx.MultiGraph([(0, 1), (0, 1), (1, 2)]).edges), "as a multigraph's keys do"),
        (nx.Graph([(0, 1, {"value": 2, "count": 3})]), "weight='count'; or weight='value'"),
        (LONG[["a", "b"]].add_prefix("end ").to_dict("list"), "pass a data frame"),
        ({2020: EDGES, 2021: EDGES}, "Graph.from_layers"),
        (MATRIX - 1, "objective='signed'"),
    ],
)
def test_refusal_names_the_cause(source, message):
    with pytest.raises(modmax.InputError, match=message):
        modmax.solve(source)


def test_a_graph_and_its_file_agree(read):
    for name in ("value", "length"):
        text = "\n".join(nx.generate_gml(with_values(name)))
        assert read(text, "a.gml").describe() == modmax.read(with_values(name)).describe()


def second_side(graph):
    return {node for node, is_second in zip(graph.nodes, graph.sides, strict=True) if is_second}


def test_sides(read):
    bees, web = set(VISITS["bee"]), nx.from_pandas_edgelist(VISITS, "bee", "plant")
    nx.set_node_attributes(web, {node: int(node in bees) for node in web}, "bipartite")
    typed = igraph.Graph.TupleList(web.edges)
    typed.vs["type"] = [name in bees for name in typed.vs["name"]]
    marked = read("\n".join(nx.generate_graphml(web)), "web.graphml")
    for source in (VISITS, VISITS.to_numpy().tolist(), web, typed, marked, PIVOT):
        assert second_side(modmax.read(source)) == bees
        assert modmax.Problem(source).objective == (
            "bipartite" if source is PIVOT else "modularity"
        )
    assert second_side(modmax.read(PIVOT).subgraph(["plant0", "bee0"])) == {"bee0"}
    assert modmax.read(modmax.read(PIVOT), weight=None).is_two_mode


def test_the_objective_bipartite_settles_the_sides():
    ratings = pd.DataFrame([edge[:2] for edge in WEB], columns=["user", "film"])
    assert modmax.Problem(ratings, objective="bipartite").graph.n_nodes == ratings.nunique().sum()
    assert second_side(modmax.Problem(COUNTS[:3], objective="bipartite").graph) == {3, 4, 5}
    for one_mode in (EDGES, MATRIX, NETWORK, LONG):
        with pytest.raises(modmax.InputError, match="needs two sides"):
            modmax.Problem(one_mode, objective="bipartite")
    assert modmax.read(EDGES, two_mode=True).n_nodes == 14


@pytest.mark.parametrize(
    "names",
    [
        ["9", "10", "11"],
        ["t9", "t10", "t11"],
        ["2019-12", "2020-01", "2020-02"],
        ["-1", "0", "1.5"],
    ],
)
def test_layers_are_in_the_order_of_their_numbers(names, read):
    text = f"source,target,when\na,b,{names[2]}\na,c,{names[0]}\nb,a,{names[1]}\n"
    graph = read(text, layer="when")
    assert graph.layers == tuple(names)
    assert {node for node, layer in graph.nodes if layer == names[0]} == {"a", "c"}


def test_layers_of_a_frame_are_those_of_its_parts():
    frame = LONG.assign(month=["May"] * 4 + ["June"] * 6)
    graph = modmax.read(frame, layer="month")
    parts = modmax.Graph.from_layers({"May": LONG[:4], "June": LONG[4:]})
    assert (graph.layers, shape_of(graph)) == (("May", "June"), shape_of(parts))
    assert modmax.read(graph, weight=None).layers == graph.layers
    with pytest.raises(modmax.InputError, match="needs a table of edges"):
        modmax.read(NETWORK, layer="month")
