"""Time the proofs under each objective and constraint, and check them against known values.

    python benchmarks/proofs.py NETWORKS [--suites NAME...] [--only NAME...] [--verify]

NETWORKS is a folder with `problems.tsv`, `small/` and `clique/index.tsv`. It exits with 1 if a
result contradicts a known value, or if a suite proves fewer problems than it should.
"""

import argparse
import csv
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import networks

import modmax

LIMITS = ("max_communities", "n_communities", "max_size")


class Case(NamedTuple):
    path: Path
    options: dict
    known: float | None = None
    is_maximum: bool = False

    @property
    def name(self):
        return self.path.name.split(".")[0]


class Suite(NamedTuple):
    cases: list[Case]
    time_limit: float
    may_miss: int = 0


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def parsed(words):
    """Read "coupling=0.25 directed weight=none" as keyword arguments."""
    options = {}
    for word in words.split():
        name, _, text = word.partition("=")
        options[name] = {"": True, "none": None}.get(text, text)
        if name in ("resolution", "coupling"):
            options[name] = float(text)
        elif name in LIMITS:
            options[name] = int(text)
    return options


def suites(folder):
    """Each listed problem is in one suite."""
    groups = defaultdict(list)
    for row in rows(folder / "problems.tsv"):
        options, is_maximum = parsed(row["options"]), row["status"] == "optimal"
        case = Case(folder / row["file"], options, float(row["quality"]), is_maximum)
        if row["published"]:
            groups["beckett"].append(case)
        elif ".csv" in row["file"]:
            groups["matrices"].append(case)
        elif "layer" in options and is_maximum:
            groups["layers"].append(case)
        elif case.name in ("macrophage", "toll_like") and options["objective"] == "correlation":
            groups["multicut"].append(case)
        elif "max_communities" in options:
            groups[f"at-most-{options['max_communities']}"].append(case)
        elif limits := options.keys() & LIMITS:
            groups[limits.pop()].append(case)
        else:
            groups["others"].append(case)
    cpm = {"objective": "cpm", "resolution": 0.1}
    small = [Case(path, cpm) for path in sorted((folder / "small").iterdir())]
    cliques = {True: [], False: []}
    for row in rows(folder / "clique" / "index.tsv"):
        path, is_solved = next(folder.glob(f"clique/{row['name']}.*")), row["proven"] == "yes"
        case = Case(path, {"objective": "correlation"}, float(row["best"]), is_solved)
        cliques[is_solved].append(case)
    return {
        "beckett": Suite(groups["beckett"], 2),
        "matrices": Suite(groups["matrices"], 1),
        "layers": Suite(groups["layers"], 10),
        "cpm": Suite(small, 10, may_miss=len(small) - 105),
        "clique": Suite(cliques[True], 60),
        "multicut": Suite(groups["multicut"], 30),
        "at-most-2": Suite(groups["at-most-2"], 10, may_miss=1),
        "at-most-4": Suite(groups["at-most-4"], 10, may_miss=4),
        "exact-count": Suite(groups["n_communities"], 10, may_miss=10),
        "max-size": Suite(groups["max_size"], 10, may_miss=20),
        "others": Suite(groups["others"], 2, may_miss=len(groups["others"])),
        "open-clique": Suite(cliques[False], 1, may_miss=len(cliques[False])),
    }


def contradicts(result, case):
    if case.known is None:
        return False
    too_high = case.is_maximum and result.quality > case.known + 1e-8
    return too_high or result.upper_bound < case.known - 1e-8


def run(case, time_limit, options):
    """Print a row. Return the seconds if it is proven in time, and whether anything is wrong."""
    problem, started = modmax.Problem(case.path, **case.options), time.process_time()
    result, seconds = networks.timed(
        modmax.solve,
        problem,
        time_limit=time_limit,
        threads=options.threads,
        seed=options.seed,
        certificate=options.verify,
    )
    processor_seconds, is_proven = time.process_time() - started, result.status == "optimal"
    is_wrong = contradicts(result, case)
    if options.verify:
        is_wrong |= is_proven and not modmax.verify(problem, result.certificate).optimal
        is_wrong |= not is_proven and contradicts(modmax.verify(problem, result.certificate), case)
    if is_wrong or not is_proven or seconds >= options.show_from:
        settings = [str(v) for n, v in case.options.items() if n not in ("layer", "directed")]
        networks.print_row(
            " ".join([case.name, *settings]),
            problem.graph.n_nodes,
            f"{result.quality:.9g}",
            "" if case.known is None else f"{case.known:.9g}",
            "WRONG" if is_wrong else "proven" if is_proven else f"{result.gap:.3%}",
            f"{seconds:.2f}",
            f"{processor_seconds:.2f}",
        )
    return seconds if is_proven and seconds <= time_limit else None, is_wrong


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suites", nargs="+", help="by default, all")
    parser.add_argument("--only", nargs="+", default=[], help="names of networks to run")
    parser.add_argument("--time-limit", type=float, help="in place of each suite's own")
    parser.add_argument("--show-from", type=float, default=0.5, help="hide quicker proofs")
    parser.add_argument("--verify", action="store_true", help="check a certificate of each")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def warm_up():
    networks.warm_up()
    edges = [(i, j, (i * j) % 5 - 2) for i in range(20) for j in range(i)]
    modmax.solve(modmax.Graph.from_layers({1: edges, 2: edges}), objective="signed", time_limit=1)
    modmax.solve("example:karate", n_communities=5, max_size=8, time_limit=1)


def main():
    options, has_failed = parse_arguments(), False
    warm_up()
    for name, suite in suites(options.folder).items():
        cases = [case for case in suite.cases if case.name in (options.only or [case.name])]
        if name not in (options.suites or [name]) or not cases:
            continue
        networks.print_header(name, "nodes", "quality", "known", "gap", "seconds", "processor")
        time_limit = options.time_limit or suite.time_limit
        times, wrong = zip(*(run(case, time_limit, options) for case in cases), strict=True)
        proven = [seconds for seconds in times if seconds is not None]
        print(
            f"\n{name}: proved {len(proven)} of {len(cases)} within {time_limit:g} s each, the "
            f"slowest in {max(proven, default=0):.2f} s. Contradictions: {sum(wrong)}.\n"
        )
        has_failed |= any(wrong) or len(cases) - len(proven) > suite.may_miss
    return has_failed


if __name__ == "__main__":
    sys.exit(main())
