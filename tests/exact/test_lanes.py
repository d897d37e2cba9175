"""Rows with any counts, and their lanes."""

import networkx as nx
import numpy as np
import pytest
from brute_force import all_partitions

import modmax
from modmax.exact.bounds import lanes
from modmax.exact.bounds.lanes import Draft
from modmax.exact.bounds.rows import Rows, rename_nodes
from modmax.runtime.arrays import identity


@pytest.mark.parametrize("most_count", [1, 2, 3, 100])
def test_a_row_with_any_counts_is_true_also_after_merges(most_count, seeds):
    partitions = all_partitions(6)
    partitions = partitions[partitions.max(axis=1) < most_count]
    for seed in seeds:
        rng = np.random.default_rng(seed)
        counts = np.sort(rng.choice([-3, -2, -1, 1, 1, 1, 2], 7)).tolist()
        nodes = np.concatenate([rng.permutation(9)[:7] for _ in range(30)]).astype(np.uint32)
        rows = Rows.empty().followed_by([Rows.alike(nodes, counts)], 1.0)
        rows = rename_nodes(rows, rng.integers(7, size=9, dtype=np.uint32), 6)
        lane, _, first, second = Draft.of(rows, identity(30), 6, most_count)
        together = partitions[:, first[lane.slots]] == partitions[:, second[lane.slots]]
        sides = np.add.reduceat(together * lane.coefficients, lane.starts[:-1], axis=1)
        assert (sides <= lane.limits).all(), seed


def test_a_triangle_is_tight_and_kept_once():
    nodes = np.array([0, 1, 2, 0, 2, 1, 1, 0, 2], np.uint32)
    rows = Rows.empty().followed_by([Rows.alike(nodes, [-1, 1, 1])], 1.0)
    lane = Draft.of(rows, identity(3), 3, 100).lane
    assert lane.n_triangles == 2
    assert lane.multipliers.tolist() == [2, 1]
    assert lane.limits.tolist() == [1, 1]


def test_lanes_give_one_verified_proof_on_any_threads(monkeypatch):
    graph = nx.random_partition_graph([25] * 12, 0.25, 0.004, seed=1)
    whole = modmax.solve(graph)
    monkeypatch.setattr(lanes, "LEAST_ENTRIES", (100, 1000, 5000))
    monkeypatch.setattr("modmax.exact.bounds.subproblem.NODES_FOR_LANES", range(1000))
    divide, counts = lanes.divide, set()

    def counted(rows, regions):
        counts.add(len(divided := divide(rows, regions)))
        return divided

    monkeypatch.setattr("modmax.exact.bounds.relaxation.divide", counted)
    one, three = (modmax.solve(graph, threads=n, certificate=True) for n in (1, 3))
    assert 8 in counts
    assert one.modularity == whole.modularity
    assert one.communities == three.communities
    assert modmax.verify(graph, three.certificate).optimal


def test_hubs_with_many_like_leaves_are_proven_under_modularity():
    """Each leaf is a small star itself, too large to join its hub for certain."""
    graph, rng = nx.path_graph(6), np.random.default_rng(0)
    for hub in range(6):
        for leaf in range(9):
            graph.add_edge(hub, (hub, leaf))
            graph.add_edges_from(((hub, leaf), (hub, leaf, k)) for k in range(rng.integers(4, 6)))
    result = modmax.solve(graph, certificate=True)
    assert modmax.verify(graph, result.certificate).optimal
