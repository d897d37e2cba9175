"""Time heuristics beside the fastest of their peers on folders of undirected edge lists.

    python benchmarks/heuristics.py FOLDER... --methods louvain leiden

Each side gets the graph in its own type. Times are medians and modularities are means over the
seeds. VieClus gets `--time-limit`, and memetic half of that.
"""

import statistics
import time
from functools import partial

import networks
import networkx
from peers import PEERS

import modmax


def measure(run, score, seeds):
    time.sleep(0.02)  # OpenMP threads spin for a while after their work.
    runs = [networks.timed(run, seed) for seed in range(seeds)]
    mean = statistics.mean(score(outcome) for outcome, _ in runs)
    return statistics.median(seconds for _, seconds in runs), mean


def fastest_peer(method, graph, options):
    """Return the seconds, the modularity and the name of the fastest peer that works."""
    measured = []
    for name, prepare in PEERS[method].items():
        run, labels = prepare(graph, options.threads, options.time_limit)

        def score(outcome, labels=labels):
            return modmax.modularity(graph, dict(zip(graph.nodes, labels(outcome), strict=True)))

        try:
            measured.append((*measure(run, score, options.seeds), name))
        except Exception as error:
            print(f"{name} failed: {error!r}"[:200])
    return min(measured, default=None)


def compare(method, options):
    print(f"\n{method}\n")
    networks.print_header(
        "network", "edges", "seconds", "Q", "peer", "its seconds", "its Q", "lead"
    )
    limit = options.time_limit / 2 if method == "memetic" else None
    detect = partial(modmax.detect, method=method, threads=options.threads, time_limit=limit)
    detect(networkx.powerlaw_cluster_graph(300, 3, 0.5, seed=0), time_limit=1)  # Loads kernels.
    leads, slow_leads, excesses = [], [], []
    for name, graph in networks.each(options):
        seconds, modularity = measure(
            lambda seed, graph=graph: detect(graph, seed=seed),
            lambda r: r.modularity,
            options.seeds,
        )
        if peer := fastest_peer(method, graph, options):
            leads.append(peer[0] / seconds)
            slow_leads += leads[-1:] if peer[0] > 0.1 else []
            excesses.append(modularity - peer[1])
            networks.print_row(
                name, graph.n_edges, f"{seconds:.4f}", f"{modularity:.6f}",
                peer[2], f"{peer[0]:.4f}", f"{peer[1]:.6f}", f"{leads[-1]:.1f}x",
            )  # fmt: skip
    if not leads:
        raise SystemExit(f"No peer of {method} ran. See docs/benchmarks.md for what to install.")
    as_good = sum(excess > -1e-9 for excess in excesses)
    print(f"\n{method}: {networks.describe_ratios(leads)}.", end=" ")
    print(f"Mean Q {statistics.mean(excesses):+.5f} beside the peer's, and as good on {as_good}.")
    print(f"Where the peer took over 0.1 s: {networks.describe_ratios(slow_leads)}.")


def main():
    parser = networks.parser(__doc__)
    parser.add_argument("--methods", nargs="+", choices=PEERS, default=["louvain", "leiden"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    for method in options.methods:
        compare(method, options)


if __name__ == "__main__":
    main()
