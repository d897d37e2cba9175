"""Count how often the memetic heuristic reaches a proven optimum within its time.

python benchmarks/memetic.py FOLDER... --reference index.tsv
"""

import networks

import modmax

if __name__ == "__main__":
    parser = networks.parser(__doc__, time_limit=1.0)
    parser.add_argument("--reference", nargs="+", required=True, help="tables of known values")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    known, reached = networks.references(options.reference), []
    modmax.detect("example:lesmis", "memetic")
    networks.print_header("network", "Q", "maximum", "seconds")
    for name, graph in networks.each(options):
        maximum, is_proven = known.get(name, (None, False))
        if is_proven:
            result = modmax.detect(
                graph, "memetic", time_limit=options.time_limit, seed=options.seed
            )
            reached.append(result.modularity > maximum - 1e-8)
            cells = f"{result.modularity:.9f}", "reached" if reached[-1] else f"{maximum:.9f}"
            networks.print_row(name, *cells, f"{result.seconds:.3f}")
    print(f"\nReached {sum(reached)} of {len(reached)} proven optima.")
