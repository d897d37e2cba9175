"""Measure significance, consensus and describe.

python benchmarks/meaning.py calibration [GRAPHS] [SAMPLES]
python benchmarks/meaning.py uniformity [DRAWS]
python benchmarks/meaning.py time FILE_OR_FOLDER...
python benchmarks/meaning.py r TABLE_OF_COUNTS      (needs Rscript, with the package bipartite)
python benchmarks/meaning.py cost FILE...
python benchmarks/meaning.py lfr [GRAPHS]
python benchmarks/meaning.py bctpy FILE_OR_FOLDER...
"""

import subprocess
import sys
import tempfile
import tracemalloc
from itertools import count, islice
from pathlib import Path
from statistics import fmean

import networkx
import numpy as np
from networks import cpu_seconds, print_header, print_row, timed

import modmax

sys.path.append(str(Path(__file__).parent.parent / "tests" / "support"))

R_RUNS = 3
R_SCRIPT = """
suppressMessages(library(bipartite))
web <- as.matrix(read.csv("web.csv", header = FALSE))
dimnames(web) <- list(paste0("r", 1:nrow(web)), paste0("c", 1:ncol(web)))
for (null in nullmodel(web, N = RUNS, method = "r2d")) cat(system.time(computeModules(null))[1], "")
"""


def files(names):
    return [file for n in map(Path, names) for file in (sorted(n.iterdir()) if n.is_dir() else [n])]


def dense(graph):
    matrix, edges = np.zeros((graph.n_nodes, graph.n_nodes)), graph.edges()
    matrix[edges.sources, edges.targets] = edges.weights
    return matrix + matrix.T


def calibration(graphs=1000, samples=19):
    """The share of p <= 0.05, on graphs that are drawn without modmax's samplers."""
    from chance import CHANCE, p_values

    graphs, samples = int(graphs), int(samples)
    print(f"Two standard errors around 5% are {2 * (0.05 * 0.95 / graphs) ** 0.5:.1%}.")
    print_header("kind", "by chance", "mean p", "planted")
    for kind in CHANCE:
        null, planted = (
            p_values(kind, range(graphs), samples),
            p_values(kind, range(50), samples, 3),
        )
        shares = [f"{(each <= 0.05).mean():.1%}" for each in (null, planted)]
        print_row(kind, shares[0], f"{null.mean():.3f}", shares[1])


def uniformity(draws=10_000):
    """A chi-squared test of each sampler, against a list of all the graphs that it may draw."""
    import chance

    print_header("kind", "graphs", "p of fit")
    for kind in chance.SMALL:
        n_graphs, fit = chance.uniformity(kind, int(draws))
        print_row(kind, n_graphs, f"{fit:.3f}")


def timing(*names):
    """Wall seconds for 199 samples, with reading. It prints lesmis and the slowest."""
    rows = [(path.stem, *timed(modmax.significance, path)) for path in files(names)]
    rows.sort(key=lambda row: -row[2])
    print_header("network", "seconds", "p", "z")
    for name, test, seconds in rows[:3] + [row for row in rows[3:] if row[0] == "lesmis"]:
        print_row(name, f"{seconds:.2f}", f"{test.p_value:.3f}", f"{test.z_score or 0:.1f}")
    print(f"{sum(test.is_significant for _, test, _ in rows)} of {len(rows)} are significant.")


def against_r(name):
    """CPU seconds for a test with 100 samples. R's are scaled up from a few."""
    problem = modmax.Problem(name, objective="bipartite")
    ours, sides = cpu_seconds(modmax.significance, problem, 100), problem.graph.sides
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder) / "web.csv", dense(problem.graph)[~sides][:, sides], "%d", ",")
        command = ["Rscript", "-e", R_SCRIPT.replace("RUNS", str(R_RUNS))]
        each = list(map(float, subprocess.check_output(command, cwd=folder).split()))
    theirs = 101 * fmean(each)
    print(f"modmax {ours:.2f} s; R {theirs:.0f} s, from runs of {each}: {theirs / ours:.0f} times")


def cost(*names):
    """A consensus of 100 runs in single runs' CPU time, and its peak memory, on one thread."""
    print_header("network", "edges", "one run, s", "in runs", "bytes/edge")
    for path in files(names):
        graph = modmax.read(path)
        single = fmean(cpu_seconds(modmax.detect, graph, seed=n, threads=1) for n in range(10))
        total = cpu_seconds(modmax.consensus, graph, threads=1)
        # Tracing is slow, so it follows a few runs. Each further one keeps only its labels.
        tracemalloc.start()
        labels = modmax.consensus(graph, 4, threads=1).labels
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        peak += 96 * labels.astype(np.min_scalar_type(labels.max())).nbytes
        cells = f"{single:.4f}", f"{total / single:.0f}", f"{peak / graph.n_edges:.0f}"
        print_row(path.name, f"{graph.n_edges:,}", *cells)


def lfr_graphs(mixing):
    sizes = {"average_degree": 15, "max_degree": 50, "min_community": 20, "max_community": 60}
    for seed in count():
        try:
            graph = networkx.LFR_benchmark_graph(1000, 2.5, 1.5, mixing, seed=seed, **sizes)
        except networkx.ExceededMaxIterations:
            continue
        planted = [min(graph.nodes[node]["community"]) for node in sorted(graph)]
        yield modmax.read(graph, loops=False), planted


def lfr(graphs=5):
    """The AMI with the planted partition."""
    from sklearn.metrics import adjusted_mutual_info_score as ami

    print_header("mixing", "single run", "consensus", "closer", "further")
    for mixing in (0.1, 0.2, 0.3, 0.4, 0.5):
        single, agreed = [], []
        for graph, planted in islice(lfr_graphs(mixing), int(graphs)):
            runs = (modmax.detect(graph, seed=seed) for seed in range(20))
            single.append(fmean(ami(planted, run.labels) for run in runs))
            agreed.append(ami(planted, modmax.consensus(graph).labels))
        gains = np.subtract(agreed, single)
        means = f"{fmean(single):.4f}", f"{fmean(agreed):.4f}"
        print_row(mixing, *means, int((gains > 1e-9).sum()), int((gains < -1e-9).sum()))


def bctpy(*names):
    """The largest difference in participation and in z."""
    import bct

    peers = {"participation": bct.participation_coef, "within_z": bct.module_degree_zscore}
    worst = dict.fromkeys(peers, 0.0)
    for path in files(names):
        result = modmax.detect(path)
        nodes, matrix = modmax.describe(result).nodes, dense(result.graph)
        for column, peer in peers.items():
            with np.errstate(invalid="ignore"):
                differences = nodes[column].to_numpy() - peer(matrix, result.labels)
            worst[column] = max(worst[column], float(np.abs(differences).max()))
    print(f"On {len(files(names))} networks: {worst}")


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (calibration, uniformity, cost, lfr, bctpy)}
    modmax.significance(modmax.consensus("example:karate", 2), 2)  # Loads the kernels.
    (tasks | {"time": timing, "r": against_r})[sys.argv[1]](*sys.argv[2:])
