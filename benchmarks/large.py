"""The certified gap and the peak memory of `modmax.solve` on graphs beyond a quick proof.

    python benchmarks/large.py FOLDER... --time-limit 120 --memory-limit 4

Each graph has a process of its own. With --verify, the certificate is checked too.
"""

import networks

import modmax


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
    options = parser.parse_args()
    checks = ["proof MB", "check s"] * options.verify
    networks.print_header(
        "network", "nodes", "edges", "Q", "bound", "gap", "seconds", "GB", *checks
    )
    for name, graph in networks.each(options):
        cells = networks.in_own_process(solve, graph, options)
        networks.print_row(name, graph.n_nodes, graph.n_edges, *cells)


if __name__ == "__main__":
    main()
