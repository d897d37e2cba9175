"""Time the memetic heuristic to the best known values of clique partitioning instances.

    python benchmarks/memetic_cliques.py FOLDER

The folder has an `index.tsv` with the columns `name`, `nodes` and `best`. An instance of up to 100
nodes has 2 s to reach its best value, and one of up to 500 has 10 s to come within 0.1% of it. A
run ends once it is there.
"""

import csv
import time
from pathlib import Path

import networks
import numpy as np

import modmax


class ReachedError(Exception):
    """Ends a run, with its quality."""


def run(problem, target, **options):
    def watch(text):
        if text.startswith("best Q") and (quality := float(text.split()[2])) >= target:
            raise ReachedError(quality)

    try:
        return modmax.detect(problem, "memetic", progress=watch, **options).quality
    except ReachedError as reached:
        return reached.args[0]


def main():
    parser = networks.parser(__doc__, time_limit=None)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    with Path(options.folders[0], "index.tsv").open() as file:
        rows = {row["name"]: row for row in csv.DictReader(file, delimiter="\t")}
    noise = np.triu(np.random.default_rng(0).normal(size=(60, 60)), 1)
    modmax.detect(noise + noise.T, "memetic", objective="correlation", time_limit=0.5)  # Compiles.
    networks.print_header("instance", "nodes", "best known", "found", "seconds")
    reached = {2: [], 10: []}
    for name, path in networks.paths(options):
        if name not in rows or (nodes := int(rows[name]["nodes"])) > 500:
            continue
        problem, best = modmax.Problem(path, objective="correlation"), float(rows[name]["best"])
        limit, target = (2, best) if nodes <= 100 else (10, 0.999 * best)
        for seed in range(options.seeds):
            started, allowed = time.perf_counter(), options.time_limit or limit
            found = run(problem, target, seed=seed, threads=options.threads, time_limit=allowed)
            seconds = time.perf_counter() - started
            reached[limit].append(found >= target)
            shown = f"{found:.0f}" + ("" if found >= target else " (short)")
            networks.print_row(name, nodes, f"{best:.0f}", shown, f"{seconds:.2f}")
    print(f"\nUp to 100 nodes: the best value in {sum(reached[2])} of {len(reached[2])} runs.")
    print(f"Up to 500 nodes: within 0.1% in {sum(reached[10])} of {len(reached[10])} runs.")


if __name__ == "__main__":
    main()
