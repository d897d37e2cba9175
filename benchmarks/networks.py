"""The networks of a benchmark, their reference values, and the printing of a table."""

import argparse
import csv
import multiprocessing
import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import networkx

import modmax


def parser(description, time_limit=20.0, tasks=()):
    """Return a parser with the arguments that every benchmark has."""
    result = argparse.ArgumentParser(description=description.splitlines()[0])
    if tasks:
        result.add_argument("task", choices=tasks)
    result.add_argument("folders", nargs="+")
    result.add_argument("--only", nargs="+", default=[], help="names of networks to run")
    result.add_argument("--skip", nargs="+", default=[], help="names of networks to leave out")
    result.add_argument("--time-limit", type=float, default=time_limit)
    return result


def paths(options):
    """Yield the chosen files with their names, smallest first."""
    found = [path for folder in options.folders for path in Path(folder).iterdir()]
    for path in sorted(found, key=lambda path: (path.suffix == ".gz", path.stat().st_size, path)):
        name = Path(path.name.removesuffix(".gz")).stem
        if path.is_file() and name in (options.only or [name]) and name not in options.skip:
            yield name, path


def each(options):
    """Yield the names and graphs. `roads.directed.tsv` is directed."""
    for name, path in paths(options):
        yield name, modmax.read(path, directed=True if ".directed" in name else None)


def warm_up():
    """A weakly modular graph reaches every kernel, so none is compiled or loaded on the clock."""
    modmax.solve(networkx.gnp_random_graph(80, 0.2, seed=0), time_limit=1)
    modmax.solve("example:davis")


def timed(function, *arguments, **options):
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def cpu_seconds(function, *arguments, **options):
    started = time.process_time()
    function(*arguments, **options)
    return time.process_time() - started


def in_own_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def references(paths):
    """Read {name: (modularity, is it the maximum)} from tab-separated files.

    They have the columns `name` or `file`, `modularity` and, for mere records, `status`.
    """
    known = {}
    for path in paths:
        with Path(path).open() as file:
            for row in csv.DictReader(file, delimiter="\t"):
                if row["modularity"]:
                    name = row.get("name") or Path(row["file"]).stem
                    is_maximum = row.get("status", "optimal") == "optimal"
                    known[name] = float(row["modularity"]), is_maximum
    return known


def to_igraph(graph):
    import igraph

    sources, targets, weights = graph.edges()
    edges = list(zip(sources.tolist(), targets.tolist(), strict=True))
    converted = igraph.Graph(graph.n_nodes, edges, directed=graph.directed)
    return converted, weights.tolist() if graph.weighted else None


def print_row(name, *cells):
    print(f"| {name:<32} |", *(f"{cell:>11} |" for cell in cells), flush=True)


def print_header(*titles):
    print_row(*titles)
    print_row("-" * 32, *["-" * 10 + ":"] * (len(titles) - 1))


def describe_ratios(ratios):
    if not ratios:
        return "no networks"
    mean = statistics.geometric_mean(ratios)
    return f"{mean:.1f}x in geometric mean over {len(ratios)} networks, {min(ratios):.1f}x at least"
