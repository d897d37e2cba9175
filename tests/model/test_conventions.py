"""The meaning of weights, loops, directions and names, on inputs that have tripped other tools."""

import copy
import math
import os
import random
import subprocess
import sys

import igraph
import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from brute_force import random_case
from graphs import BRIDGED, MAXIMA, TRIANGLES, renamed

import modmax


@pytest.mark.parametrize("engine", ["auto", "ip"])
@pytest.mark.parametrize("name", MAXIMA)
def test_known_maximum(name, engine):
    graph, options, maximum = MAXIMA[name]
    result = modmax.solve(graph, engine=engine, **options)
    assert (result.status, result.gap) == ("optimal", 0)
    assert result.modularity == pytest.approx(maximum, rel=1e-12, abs=1e-12)
    assert modmax.modularity(graph, result, **options) == result.modularity
    assert set().union(*result.communities) == {node for edge in graph for node in edge[:2]}


@pytest.mark.parametrize(
    ("name", "maximum", "count"),
    [
        ("karate", 0.4197896, 4),
        ("lesmis", 0.5600084, 6),
        ("florentine", 0.39875, 3),
        ("davis", 0.3360056, 3),
    ],
)
def test_examples_have_their_published_maxima(name, maximum, count):
    result = modmax.solve(f"example:{name}")
    assert result.modularity == pytest.approx(maximum, abs=1e-7)
    sizes = [len(community) for community in result.communities]
    assert (len(sizes), sizes) == (count, sorted(sizes, reverse=True))
    assert all(node in result.communities[c] for node, c in result.membership.items())


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_igraph_beyond_brute_force(seed):
    graph = nx.gnm_random_graph(17, 32, seed=seed, directed=seed % 2)
    weights = [random.Random(seed + index).randint(1, 4) for index in range(32)]
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    peer = igraph.Graph.from_networkx(graph).community_optimal_modularity(weights="weight")
    assert modmax.solve(graph).modularity == pytest.approx(peer.modularity, abs=1e-9)


def test_modularity_equals_that_of_networkx(seeds):
    for seed in seeds:
        graph, resolution = random_case(seed)
        rng = random.Random(seed)
        graph = nx.MultiDiGraph(graph) if graph.is_directed() else nx.MultiGraph(graph)
        graph.add_edges_from(rng.choices(list(graph.edges()), k=2))
        labels = {node: rng.choice("abc") for node in graph}
        groups = nx.utils.groups(labels).values()
        expected = pytest.approx(nx.community.modularity(graph, groups, resolution=resolution))
        assert modmax.modularity(graph, labels, resolution=resolution) == expected
        assert modmax.modularity(graph, groups, resolution=resolution) == expected


def test_every_form_of_a_graph_gives_the_same_result(seeds):
    for seed in seeds[:30]:
        graph, _ = random_case(seed)
        expected = modmax.solve(graph)
        dense, listed = nx.to_numpy_array(graph), list(graph.edges(data="weight"))
        for matrix in (dense, scipy.sparse.csr_array(dense), scipy.sparse.coo_matrix(dense)):
            result = modmax.solve(matrix, directed=graph.is_directed(), loops=True)
            assert result.modularity == pytest.approx(expected.modularity)
        forms = [listed, iter(listed), graph.edges(data=True), expected.graph]
        if len(listed) != 3:
            forms.append(np.array(listed))
        for form in forms:
            result = modmax.solve(form, directed=graph.is_directed())
            assert result.modularity == pytest.approx(expected.modularity), seed


def test_edge_arrays_keep_their_ids():
    array = np.array(renamed([30, 7, 10**12, -2, 0, 55]))
    for graph in (array, modmax.Graph.from_edges(array, np.full(7, 2.5))):
        assert modmax.solve(graph).communities == [{-2, 0, 55}, {30, 7, 10**12}]


def test_isolated_nodes_stay_alone():
    graph = nx.Graph(BRIDGED)
    graph.add_nodes_from([6, 7])
    assert modmax.solve(graph).communities == [{0, 1, 2}, {3, 4, 5}, {6}, {7}]
    assert modmax.solve(graph, resolution=0).communities == [set(range(6)), {6}, {7}]


def test_symmetric_listing_counts_each_edge_once():
    graph = modmax.solve([*BRIDGED, *((v, u) for u, v in BRIDGED), (0, 0)]).graph
    assert (graph.n_edges, graph.weighted, graph.reading.merged_repeats) == (8, False, 0)


def test_repeats_add_up_as_decimals():
    graph = modmax.Graph.from_edges([[0, 1], [0, 1], [1, 2]], [0.1, 0.2, 0.3])
    assert graph.edges().weights.tolist() == [0.3, 0.3]


def test_direction_can_be_overridden():
    arcs, looped = nx.DiGraph(BRIDGED), nx.Graph([*BRIDGED, (0, 0)])
    assert modmax.solve(arcs).modularity == pytest.approx(18 / 49)
    assert modmax.solve(arcs, directed=False).modularity == pytest.approx(5 / 14)
    assert modmax.solve(looped, directed=True).modularity == modmax.solve(looped).modularity


def test_weight_attribute_is_found_in_any_case_or_by_name():
    graph = nx.Graph(TRIANGLES)
    graph.add_edge(2, 3, Weight=5, years=1)
    assert modmax.solve(graph).modularity == pytest.approx(20 / 121)
    assert modmax.solve(graph, weight="years").modularity == pytest.approx(5 / 14)


def test_input_is_left_alone_and_graphs_are_immutable():
    graph = nx.les_miserables_graph()
    before, weights = copy.deepcopy(graph), np.ones(7)
    result = modmax.solve(graph)
    modmax.Graph.from_edges(BRIDGED, weights)
    assert nx.utils.graphs_equal(graph, before)
    assert weights.flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        result.graph.adjacency().values[0] = 2


def test_row_order_does_not_pick_among_tied_optima():
    ring = [(f"n{u}", f"n{(u + 1) % 23}") for u in range(23)]
    expected = modmax.solve(ring).membership
    for seed in range(5):
        shuffled = random.Random(seed).sample([edge[:: (-1) ** seed] for edge in ring], 23)
        assert modmax.solve(shuffled).membership == expected
        assert modmax.solve(nx.Graph(shuffled)).membership == expected


def test_hash_seed_does_not_pick_among_tied_optima():
    code = (
        "import modmax; ring = {(f'n{u}', f'n{(u + 1) % 23}') for u in range(23)};"
        "print(modmax.solve(ring).membership)"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}
        )
        for s in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.empty_graph(4), {}, "modularity undefined: total weight is zero"),
        ([], {}, "total weight is zero"),
        ([(0, 1, 0)], {}, "total weight is zero"),
        ([*TRIANGLES, (2, 3, -2)], {}, r"negative weight on edge \(2, 3\)"),
        ([*TRIANGLES, (2, 3, math.nan)], {}, r"non-finite weight on edge \(2, 3\)"),
        ([(0, 1, 1e308), (0, 1, 1e308)], {}, "non-finite weight"),
        ([(0, 1, 1), ("a", "b", "x")], {}, r"non-numeric weight on edge \('a', 'b'\)"),
        (nx.Graph([(0, 1, {"weight": None})]), {}, "non-numeric weight"),
        (np.array([[0, -1], [-1, 0]]), {}, "negative weight"),
        (np.array([[0, math.nan], [1, 0]]), {}, "non-finite weight"),
        (np.ones((5, 4)), {}, "shape"),
        (scipy.sparse.eye_array(3, dtype=complex), {}, "real numbers"),
        (["ab", "bc"], {}, "'ab' is not an edge"),
        ([(0, None)], {}, "None for a node"),
        ([([0], 1)], {}, "hashable"),
        (7, {}, "cannot use int"),
        ("example:nope", {}, "karate"),
        (nx.Graph(BRIDGED), {"weight": "cost"}, "no edge has the attribute 'cost'"),
        (BRIDGED, {"resolution": -1}, "resolution cannot be -1"),
        (BRIDGED, {"resolution": math.nan}, "resolution"),
        (BRIDGED, {"time_limit": "5"}, "time limit"),
        (BRIDGED, {"gap": 5}, "0.01 for 1%"),
        (BRIDGED, {"threads": 0}, "threads"),
        (BRIDGED, {"seed": 1.5}, "seed"),
        (BRIDGED, {"engine": "gurobi"}, "engine"),
        (nx.path_graph(2001), {"engine": "ip"}, "at most 2,000 nodes"),
    ],
)
def test_bad_input_is_explained(graph, options, message):
    with pytest.raises(modmax.InputError, match=message):
        modmax.solve(graph, **options)


@pytest.mark.parametrize(
    ("partition", "message"),
    [
        ([{0, 1, 2}, {3, 4}], "1 node missing: 5"),
        ([{0, 1, 2}, {3, 4, 5, "x"}], "lacks: 'x'"),
        ([{0, 1, 2}, {2, 3, 4, 5}], "repeats 2"),
        ([0, 0, 0, 1, 1], "5 labels cannot be one for each node"),
    ],
)
def test_bad_partition_is_explained(partition, message):
    with pytest.raises(modmax.InputError, match=message):
        modmax.modularity(BRIDGED, partition)
