"""The certified gap and the peak memory of `modmax.solve` on graphs beyond a quick proof.

    python benchmarks/large.py FOLDER... --time-limit 120 --memory-limit 4

Each graph has a process of its own. With --verify, the certificate is checked too. --college adds
a generated graph with weak communities, like those of friendships at a college.
"""

from itertools import chain

import networks
import numpy as np

import modmax


def college(n_nodes=10_000, seed=1):
    """Students of uneven popularity meet in their year, in their house, in both, and by chance."""
    rng = np.random.default_rng(seed)
    year, house = rng.integers(5, size=n_nodes), rng.integers(60, size=n_nodes)
    popularity, edges = rng.lognormal(0, 0.8, n_nodes), []
    for groups, per_node in ((year, 24), (house, 6), (60 * year + house, 10), (0 * year, 16)):
        for group in np.unique(groups):
            members = np.flatnonzero(groups == group)
            odds = popularity[members] / popularity[members].sum()
            edges.append(rng.choice(members, (per_node * len(members), 2), p=odds))
    return modmax.Graph.from_edges(np.concatenate(edges), simple=True)


def solve(graph, options):
    networks.warm_up()
    limits = {"time_limit": options.time_limit, "memory_limit": options.memory_limit}
    result, seconds = networks.timed(modmax.solve, graph, certificate=options.verify, **limits)
    cells = [
        f"{result.modularity:.6f}",
        f"{result.upper_bound:.6f}",
        f"{result.gap:.3%}" if result.gap else "proven",
        f"{seconds:.1f}",
        f"{networks.peak_gigabytes():.2f}",
    ]
    if options.verify:
        _, seconds = networks.timed(modmax.verify, graph, result.certificate)
        cells += f"{result.certificate.nbytes / 1e6:.1f}", f"{seconds:.1f}"
    return cells


def main():
    parser = networks.parser(__doc__, time_limit=120.0)
    parser.add_argument("--memory-limit", type=float, default=4.0)
    parser.add_argument("--verify", action="store_true")
    parser.add_argument("--college", action="store_true")
    options = parser.parse_args()
    checks = ["proof MB", "check s"] * options.verify
    networks.print_header(
        "network", "nodes", "edges", "Q", "bound", "gap", "seconds", "GB", *checks
    )
    for name, graph in chain(
        networks.each(options), [("college", college())] if options.college else ()
    ):
        cells = networks.in_own_process(solve, graph, options)
        networks.print_row(name, graph.n_nodes, graph.n_edges, *cells)


if __name__ == "__main__":
    main()
