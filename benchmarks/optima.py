"""Time `optima` beside `solve` on folders of edge lists, or the resolution profile of each.

python benchmarks/optima.py FOLDER...
python benchmarks/optima.py FOLDER... --profile 0.25 4
"""

import statistics

import networks

import modmax


def time_optima(options):
    networks.print_header("network", "optima", "complete", "optima s", "solve s", "ratio")
    ratios, n_networks = [], 0
    for name, graph in networks.each(options):
        found, listing = networks.timed(modmax.optima, graph, time_limit=options.time_limit)
        n_networks += 1
        if not found.count_is_exact:
            networks.print_row(name, f"{found.count}+", "no", f"{listing:.3f}", "", "")
            continue
        _, solving = networks.timed(modmax.solve, graph, time_limit=None)
        ratios.append(listing / solving)
        figures = (f"{figure:.3f}" for figure in (listing, solving, ratios[-1]))
        networks.print_row(name, found.count, "yes" if found.complete else "counted", *figures)
    print(f"\nCounted all optima of {len(ratios)} of {n_networks} networks,", end=" ")
    print(f"at a median cost of {statistics.median(ratios):.2f}x solve.")


def solve_each(graph, resolutions):
    return [modmax.solve(graph, resolution=resolution) for resolution in resolutions]


def time_profiles(options):
    networks.print_header("network", "pieces", "proven", "profile s", "scratch s")
    for name, graph in networks.each(options):
        runs = []
        while len(runs) < 15 and sum(map(sum, runs)) < 3:  # Short times need a median.
            pieces, seconds = networks.timed(
                modmax.resolution_profile, graph, *options.profile, time_limit=options.time_limit
            )
            _, scratch = networks.timed(solve_each, graph, [piece.low for piece in pieces[1:]])
            runs.append((seconds, scratch))
        seconds, scratch = map(statistics.median, zip(*runs, strict=True))
        proven = sum(piece.proven for piece in pieces)
        networks.print_row(name, len(pieces), proven, f"{seconds:.3f}", f"{scratch:.3f}")


if __name__ == "__main__":
    parser = networks.parser(__doc__, time_limit=60.0)
    parser.add_argument("--profile", nargs=2, type=float, metavar=("LOW", "HIGH"))
    arguments = parser.parse_args()
    networks.warm_up()
    modmax.optima("example:davis")
    (time_profiles if arguments.profile else time_optima)(arguments)
