"""Other libraries' heuristics.

Each function converts a graph to the library's own type, off the clock. It returns a function of
the seed, which is timed, and one that turns that function's outcome into a label per node.
"""

import os
import random
import sys
from contextlib import contextmanager
from pathlib import Path

import networks
import networkx
import numpy as np
import scipy.sparse


def _networkit(name):
    def prepare(graph, threads, _seconds):
        import networkit

        networkit.setNumberOfThreads(threads)
        sources, targets, weights = graph.edges()
        ends = sources.astype(np.uint64), targets.astype(np.uint64)
        listed = (weights.copy(), ends) if graph.weighted else ends
        converted = networkit.GraphFromCoo(listed, graph.n_nodes, weighted=graph.weighted)

        def run(seed):
            networkit.setSeed(seed, True)
            return getattr(networkit.community, name)(converted).run()

        return run, lambda algorithm: algorithm.getPartition().getVector()

    return prepare


def _matrix(graph):
    indptr, indices, weights = graph.adjacency()
    arrays = weights.copy(), indices.astype(np.int32), indptr.astype(np.int32)
    return scipy.sparse.csr_matrix(arrays, shape=(graph.n_nodes, graph.n_nodes))


def libreville(graph, threads, _seconds):
    """One iteration of Leiden. Its check of the matrix is left out, like our check of a graph."""
    import cluster_libreville

    matrix = _matrix(graph)
    options = {"n_iterations": 1, "threads": threads, "check_symmetry": False}
    return lambda seed: cluster_libreville.leiden(matrix, seed=seed, **options), np.asarray


def sknetwork_louvain(graph, _threads, _seconds):
    from sknetwork.clustering import Louvain

    matrix = _matrix(graph)
    lean = {"modularity": "newman", "return_probs": False, "return_aggregate": False}
    return lambda seed: Louvain(random_state=seed, **lean).fit_predict(matrix), np.asarray


def sknetwork_paris(graph, _threads, _seconds):
    from sknetwork.hierarchy import Paris, cut_straight

    matrix = _matrix(graph)
    return lambda _: Paris().fit_predict(matrix), lambda tree: cut_straight(tree, threshold=1.0)


def _igraph(method, **options):
    def prepare(graph, _threads, _seconds):
        converted, weights = networks.to_igraph(graph)

        def run(seed):
            random.seed(seed)
            found = getattr(converted, f"community_{method}")(weights=weights, **options)
            return found.as_clustering() if hasattr(found, "as_clustering") else found

        return run, lambda clustering: clustering.membership

    return prepare


def _networkx(graph):
    converted = networkx.empty_graph(graph.n_nodes)
    converted.add_weighted_edges_from(zip(*(c.tolist() for c in graph.edges()), strict=True))
    return converted


def pycombo(graph, _threads, _seconds):
    import pycombo

    converted = _networkx(graph)
    return (
        lambda seed: pycombo.execute(converted, random_seed=seed + 1)[0],
        lambda membership: [membership[node] for node in converted],
    )


def _cdlib(method):
    def prepare(graph, _threads, _seconds):
        with silence():
            from cdlib import algorithms

        converted = _networkx(graph)

        def labels(clustering):
            label_of = {node: n for n, nodes in enumerate(clustering.communities) for node in nodes}
            return [label_of.get(node, -1 - node) for node in converted]

        return lambda _: getattr(algorithms, method)(converted), labels

    return prepare


def vieclus(graph, _threads, seconds):
    import vieclus

    matrix, sizes = _matrix(graph), np.ones(graph.n_nodes, np.int32)
    arrays = sizes, matrix.indptr, matrix.data.astype(np.int32), matrix.indices

    def run(seed):
        with silence():
            return vieclus.cluster(*arrays, seed=seed, time_limit=seconds)[1]

    return run, np.asarray


@contextmanager
def silence():
    """Keep a library's chatter, from Python or from C, out of the table."""
    saved = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            sys.stdout.flush()
            os.dup2(saved, 1)
            os.close(saved)


PEERS = {
    "louvain": {"NetworKit": _networkit("PLM"), "sknetwork": sknetwork_louvain},
    "leiden": {
        "NetworKit": _networkit("ParallelLeiden"),
        "igraph": _igraph("leiden", objective_function="modularity"),
    },
    "cnm": {"igraph": _igraph("fastgreedy")},
    "leicht-newman": {"igraph": _igraph("leading_eigenvector")},
    "girvan-newman": {"igraph": _igraph("edge_betweenness")},
    "paris": {"sknetwork": sknetwork_paris},
    "combo": {"pycombo": pycombo},
    "belief": {"CDlib": _cdlib("belief")},
    "edmot": {"CDlib": _cdlib("edmot")},
    "memetic": {"VieClus": vieclus},
}
