"""Each heuristic against an independent implementation, a plain one, or a worked example."""

import math
import random
from itertools import combinations, pairwise

import igraph
import networkx as nx
import numpy as np
import pytest
from scipy.cluster import hierarchy

import modmax

KARATE = nx.Graph(nx.karate_club_graph().edges)
SEEDS = pytest.mark.parametrize("seed", range(5))


def without_ties(seed, count=30):
    graph, rng = nx.connected_watts_strogatz_graph(count, 4, 0.3, seed=seed), random.Random(seed)
    nx.set_edge_attributes(graph, {edge: 1 + rng.random() for edge in graph.edges}, "weight")
    return graph


def as_sets(communities):
    return set(map(frozenset, communities))


def score(graph, communities):
    return nx.community.modularity(graph, [c for c in communities if c])


@SEEDS
@pytest.mark.parametrize("resolution", [0.5, 1, 2])
def test_cnm_equals_that_of_networkx(seed, resolution):
    graph = without_ties(seed)
    result = modmax.detect(graph, "cnm", resolution=resolution)
    greedy = nx.community.greedy_modularity_communities
    assert as_sets(result.communities) == as_sets(greedy(graph, "weight", resolution))
    two = greedy(graph, "weight", resolution, cutoff=2, best_n=2)
    assert as_sets(result.cut(2).communities) == as_sets(two)


@SEEDS
def test_paris_equals_merging_the_closest_pair_each_time(seed):
    graph = without_ties(seed)
    clusters, heights, best = [{node} for node in graph], [], None

    def height(pair):
        volumes = math.prod(nx.volume(graph, cluster, "weight") for cluster in pair)
        return volumes / (2 * graph.size("weight") * nx.cut_size(graph, *pair, "weight") or 1e-99)

    while len(clusters) > 1:
        pair = min(combinations(clusters, 2), key=height)
        heights.append(height(pair))
        best = best or (clusters if heights[-1] >= 1 else None)
        clusters = [c for c in clusters if c not in pair] + [pair[0] | pair[1]]
    result = modmax.detect(graph, "paris")
    assert result.dendrogram[:, 2] == pytest.approx(heights)
    assert as_sets(result.communities) == as_sets(best)


def with_hubs(seed, directed):
    rng, graph = random.Random(seed), nx.DiGraph() if directed else nx.Graph()
    pairs = [(hub, node) for hub in range(3) for node in range(3, 220) if rng.random() < 0.5]
    for pair in pairs + [rng.sample(range(220), 2) for _ in range(60 * seed)]:
        graph.add_edge(*rng.sample(pair, 2), weight=1 + rng.random())
    return graph


@SEEDS
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("method", ["cnm", "paris"])
def test_each_merge_at_a_hub_is_the_best_one(seed, directed, method):
    graph = with_hubs(seed, directed)
    result = modmax.detect(graph, method, resolution=1 + seed % 2)
    arcs = nx.to_numpy_array(graph, result.graph.nodes)
    arcs, count = np.pad(arcs / arcs.sum(), (0, len(graph))), len(graph)
    for step in range(count - nx.number_connected_components(graph.to_undirected())):
        null = np.outer(arcs.sum(axis=1), arcs.sum(axis=0))
        null, weights = null + null.T, arcs + arcs.T
        np.fill_diagonal(weights, 0)
        scores = weights - result.resolution * null if method == "cnm" else weights / (null + 1e-99)
        pair = result.dendrogram[step, :2].astype(int)
        assert scores[*pair] == pytest.approx(scores[weights > 0].max(), rel=1e-7)
        for rows in (arcs, arcs.T):
            rows[count + step], rows[pair] = rows[pair].sum(axis=0), 0


@pytest.mark.parametrize("method", ["cnm", "paris"])
@pytest.mark.parametrize("shape", ["star", "two stars", "two hubs", "wheel"])
@pytest.mark.parametrize("kind", ["plain", "weighted", "directed"])
def test_hubs_do_not_make_the_work_quadratic(method, shape, kind):
    from modmax.heuristics import clusters

    rng, leaves = np.random.default_rng(0), np.arange(2, 20_002)
    ends = {
        "star": [0 * leaves],
        "two stars": [leaves % 2],
        "two hubs": [0 * leaves, 0 * leaves + 1],
        "wheel": [0 * leaves, np.roll(leaves, 1)],
    }
    edges = np.concatenate([np.column_stack([end, leaves]) for end in ends[shape]])
    graph = modmax.Graph.from_edges(
        rng.permuted(edges, axis=1),
        weights=1 + rng.random(len(edges)) if kind == "weighted" else None,
        directed=kind == "directed",
    )
    calls = []  # Each reads a fixed number of slots.
    modmax.detect(graph, method, progress=calls.append)
    assert len(calls) * clusters.SLOTS_PER_CALL <= len(leaves) ** 2 / 5


@pytest.mark.parametrize("method", ["cnm", "paris", "girvan-newman"])
def test_a_cut_says_when_components_have_shaped_it(method):
    graph = nx.disjoint_union_all([KARATE, *[nx.path_graph(2)] * 8])
    result = modmax.detect(graph, method, n_communities=7)
    assert "9 separate components" in result.notes[-1]
    (note,) = result.cut(10).notes
    assert "a cut into 10 spends" in note
    assert not modmax.detect(KARATE, method, n_communities=7).notes


@SEEDS
def test_girvan_newman_equals_that_of_networkx(seed):
    graph = without_ties(seed)

    def busiest(remaining):
        counts = nx.edge_betweenness_centrality(remaining)
        return max(counts, key=lambda edge: counts[edge] / graph.edges[edge]["weight"])

    levels = [[set(graph)], *nx.community.girvan_newman(graph, busiest)]
    result = modmax.detect(graph, "girvan-newman")
    assert as_sets(result.communities) == as_sets(max(levels, key=lambda c: score(graph, c)))
    assert all(as_sets(result.cut(len(level)).communities) == as_sets(level) for level in levels)
    peak = next(a for a, b in pairwise(levels) if score(graph, b) <= score(graph, a))
    early = modmax.detect(graph, "girvan-newman", first_peak=True)
    assert as_sets(early.communities) == as_sets(peak)


@SEEDS
def test_edge_betweenness_equals_that_of_networkx(seed):
    graph = nx.gnm_random_graph(60, 60 + 30 * seed, seed=seed)
    expected = nx.edge_betweenness_centrality(graph, normalized=False)
    assert modmax.edge_betweenness(graph) == pytest.approx(expected)


def test_edge_betweenness_with_more_paths_than_a_float_can_count():
    diamonds = [
        (3 * i + end, 3 * i + side) for i in range(1100) for end in (0, 3) for side in (1, 2)
    ]
    with pytest.raises(modmax.InputError, match="too many"):
        modmax.edge_betweenness(diamonds)


@pytest.mark.parametrize("method", ["cnm", "paris", "girvan-newman"])
def test_dendrograms_suit_scipy(method):
    graph = nx.disjoint_union_all([KARATE, nx.path_graph(5), nx.empty_graph(2)])
    result = modmax.detect(graph, method, n_communities=7)
    assert hierarchy.is_valid_linkage(result.dendrogram, throw=True)
    assert hierarchy.is_monotonic(result.dendrogram)
    assert result.dendrogram[-1, 3] == len(graph)
    labels = dict(enumerate(hierarchy.cut_tree(result.dendrogram, 7).ravel()))
    assert as_sets(result.communities) == as_sets(nx.utils.groups(labels).values())
    assert result.modularity == pytest.approx(score(graph, result.communities))
    with pytest.raises(modmax.InputError, match="Ask for fewer"):
        result.cut(42)


def test_leicht_newman_reaches_the_published_value_on_karate():
    # Newman (2006) gives 0.419, where bisection without the single moves gives 0.393.
    assert modmax.detect(KARATE, "leicht-newman").modularity == pytest.approx(0.419, abs=5e-4)


@SEEDS
def test_leicht_newman_bisects_by_the_leading_eigenvector(seed):
    from modmax.heuristics.leicht_newman import _leading_vector
    from modmax.heuristics.run import Run
    from modmax.model.builders import objective_of
    from modmax.runtime.randomness import random_state
    from modmax.runtime.stop import Stop

    # Nearly bipartite, so that the eigenvalue of largest size is negative.
    graph = nx.planted_partition_graph(2, 20, 0.05, 0.4, seed=seed, directed=True)
    matrix = nx.directed_modularity_matrix(graph, range(40))
    objective = objective_of(modmax.Problem(graph))
    vector = _leading_vector(objective, np.zeros(40), Run(random_state(seed), Stop()))
    expected = np.linalg.eigh(matrix + matrix.T).eigenvectors[:, -1]
    assert abs(vector @ expected) / np.linalg.norm(vector) > 0.999


@SEEDS
def test_combo_leaves_no_small_transfer_that_gains(seed):
    graph = without_ties(seed, 16)
    result = modmax.detect(graph, "combo", seed=seed)
    for source in result.communities:
        transfers = [source, *(set(nodes) for k in (1, 2) for nodes in combinations(source, k))]
        for target in [*(c for c in result.communities if c != source), set()]:
            rest = [c for c in result.communities if c not in (source, target)]
            best = max(score(graph, [*rest, source - moved, target | moved]) for moved in transfers)
            assert best <= result.modularity + 1e-12


def test_combo_reaches_the_maximum_of_karate():
    assert modmax.detect(KARATE, "combo").modularity == pytest.approx(0.4197896)


def test_belief_finds_the_two_factions_and_no_structure_in_noise():
    # Zhang and Moore give 2 groups and 0.371 for this network.
    factions = modmax.detect(KARATE, "belief")
    assert (factions.n_communities, factions.modularity) == (2, pytest.approx(0.371, abs=1e-3))
    for graph in (nx.complete_graph(30), nx.Graph([(0, 1), (2, 3)])):
        result = modmax.detect(graph, "belief")
        assert as_sets(result.communities) == as_sets(nx.connected_components(graph))
        assert "no significant structure" in result.notes[0]


def test_belief_does_not_take_a_failure_to_converge_for_a_lack_of_structure(monkeypatch):
    monkeypatch.setattr("modmax.heuristics.belief.TOLERANCE", 0.0)
    (note,) = modmax.detect(KARATE, "belief").notes
    assert "did not converge" in note
    assert "no significant" not in note


def test_edmot_keeps_the_motif_modules_whole():
    # Each clique is a module, and Louvain alone prefers the heavy edge between them.
    graph = nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(4))
    graph.add_edge(3, 4, weight=10)
    assert {3, 4} in modmax.detect(graph, "louvain").communities
    assert as_sets(modmax.detect(graph, "edmot").communities) == as_sets([range(4), range(4, 8)])
    assert "no triangles" in modmax.detect(nx.grid_2d_graph(4, 4), "edmot").notes[0]


@pytest.mark.parametrize("method", ["louvain", "leiden"])
def test_mean_modularity_matches_that_of_igraph(method):
    graph = nx.powerlaw_cluster_graph(1500, 3, 0.7, seed=0)
    peer = igraph.Graph.from_networkx(graph)
    run = (
        peer.community_multilevel
        if method == "louvain"
        else lambda: peer.community_leiden("modularity")
    )
    random.seed(0)
    theirs = np.mean([run().modularity for _ in range(10)])
    ours = np.mean([modmax.detect(graph, method, seed=seed).modularity for seed in range(10)])
    assert ours == pytest.approx(theirs, abs=0.006)


@SEEDS
def test_stable_leiden_leaves_no_move_that_gains(seed):
    graph = without_ties(seed)
    result = modmax.detect(graph, "leiden", seed=seed, iterations=math.inf)
    for node in graph:
        for label in range(result.n_communities + 1):
            moved = result.membership | {node: label}
            assert modmax.modularity(result.graph, moved) <= result.modularity + 1e-12


@pytest.mark.parametrize("method", ["louvain", "leiden"])
def test_levels_are_nested_and_end_in_the_result(method):
    result = modmax.detect(nx.grid_2d_graph(20, 20), method)
    assert len(result.levels) > 1
    assert result.levels[-1] == result.communities
    for finer, coarser in pairwise(result.levels):
        assert len(finer) > len(coarser)
        assert all(any(part <= whole for whole in coarser) for part in finer)


@pytest.mark.parametrize("method", ["louvain", "leiden", "memetic"])
def test_a_starting_partition_is_never_made_worse(method):
    graph = nx.cycle_graph(100)  # Its ten optima differ by rotation, so only the start picks one.
    start = [{(node + 3) % 100 for node in range(low, low + 10)} for low in range(0, 100, 10)]
    assert as_sets(modmax.detect(graph, method, start=start).communities) == as_sets(start)


@SEEDS
def test_memetic_reaches_the_proven_maximum(seed):
    graph = nx.gnm_random_graph(40, 100, seed=seed)
    assert modmax.detect(graph, "memetic").modularity == pytest.approx(
        modmax.solve(graph).modularity
    )


def test_split_finds_what_the_resolution_limit_hides():
    ring = nx.ring_of_cliques(30, 5)
    pair = modmax.solve(ring).communities[0]
    assert sorted(map(len, modmax.split(ring, pair).communities)) == [5, 5]
    with pytest.raises(modmax.InputError, match="no node 'x'"):
        modmax.split(ring, [0, "x"])


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (KARATE, {"method": "infomap"}, "Choose from: cnm, louvain"),
        (KARATE, {"method": "cnm", "start": [KARATE]}, "These have it: louvain, leiden, memetic"),
        (KARATE, {"method": "combo", "n_communities": 3}, "These have it: cnm, louvain, paris"),
        (KARATE, {"iterations": 0}, "iterations cannot be 0"),
        (nx.path_graph(10_002), {"method": "girvan-newman"}, "10,000 edges.*Use leiden"),
        (nx.path_graph(10_002), {"method": "combo"}, "10,000 nodes.*Use leiden"),
    ],
)
def test_bad_options_are_explained(graph, options, message):
    with pytest.raises(modmax.InputError, match=message):
        modmax.detect(graph, **options)


def test_nodes_with_no_edge_between_them_join_when_that_gains():
    enemies = [("hub", leaf, -1) for leaf in "abcde"]
    for method in ("louvain", "leiden"):
        found = modmax.detect(enemies, method, objective="signed")
        assert found.communities == [set("abcde"), {"hub"}]
