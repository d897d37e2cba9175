"""Time Louvain and Leiden beside NetworKit on one generated graph, with each one's peak memory.

    python benchmarks/scale.py --nodes 2000000 --edges 20000000

Each run has a process of its own. Its peak covers loading the edges and building the graph too.
It also times modmax from a file and, on smaller graphs, from networkx.
"""

import argparse
import tempfile
from pathlib import Path

import networks
import numpy as np
from networks import in_own_process, peak_gigabytes

COMMUNITY_SIZES = (20, 2000)
MIXING = 0.2
MOST_NETWORKX_EDGES = 3_000_000


def generate(path, n_nodes, n_edges):
    """Save a simple graph with planted communities and shuffled node numbers."""
    rng = np.random.default_rng(0)
    sizes = np.exp(rng.uniform(*np.log(COMMUNITY_SIZES), n_nodes // 20)).astype(np.int64)
    ends = np.unique(np.minimum(np.cumsum(sizes), n_nodes))
    starts = np.append(0, ends[:-1])
    sources = rng.integers(n_nodes, size=int(1.05 * n_edges))
    home = np.searchsorted(ends, sources, "right")
    targets = rng.integers(starts[home], ends[home])
    strays = rng.random(len(sources)) < MIXING
    targets[strays] = rng.integers(n_nodes, size=strays.sum())
    pairs = np.sort(rng.permutation(n_nodes)[np.c_[sources, targets][sources != targets]])
    keys = np.sort(pairs @ [n_nodes, 1])
    keys = rng.permutation(keys[np.diff(keys, prepend=-1) > 0])[:n_edges]
    np.save(path, np.column_stack(np.divmod(keys, n_nodes)).astype(np.uint32))


def with_modmax(path, method, threads, source):
    import modmax

    modmax.detect("example:lesmis", method)
    if source == "memory":
        graph = modmax.Graph.from_edges(np.load(path))
    elif source == "networkx":
        graph = networks.networkx.Graph(np.load(path).tolist())
    else:
        graph = path.with_suffix(".tsv")
    result, seconds = networks.timed(modmax.detect, graph, method, threads=threads)
    return seconds, result.modularity, peak_gigabytes()


def with_networkit(path, method, threads, _source):
    import networkit

    networkit.setNumberOfThreads(threads)
    ends = tuple(end.astype(np.uint64) for end in np.load(path).T)
    graph = networkit.GraphFromCoo(ends, int(max(end.max() for end in ends)) + 1)
    del ends
    algorithm = {"louvain": networkit.community.PLM, "leiden": networkit.community.ParallelLeiden}
    found, seconds = networks.timed(lambda: algorithm[method](graph).run())
    peak = peak_gigabytes()
    return seconds, networkit.community.Modularity().getQuality(found.getPartition(), graph), peak


def write_text(path):
    import polars

    table = polars.DataFrame(np.load(path))
    table.write_csv(path.with_suffix(".tsv"), separator="\t", include_header=False)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nodes", type=int, default=2_000_000)
    parser.add_argument("--edges", type=int, default=20_000_000)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    sources = ["memory", "file"] + ["networkx"] * (options.edges <= MOST_NETWORKX_EDGES)
    runs = [("NetworKit", with_networkit, "memory"), *(("modmax", with_modmax, s) for s in sources)]
    networks.print_header("run", "from", "seconds", "Q", "peak GB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.npy"
        in_own_process(generate, path, options.nodes, options.edges)
        in_own_process(write_text, path)
        for method in ("louvain", "leiden"):
            for name, run, source in runs:
                seconds, modularity, peak = in_own_process(
                    run, path, method, options.threads, source
                )
                figures = f"{seconds:.2f}", f"{modularity:.4f}", f"{peak:.2f}"
                networks.print_row(f"{name} {method}", source, *figures)


if __name__ == "__main__":
    main()
