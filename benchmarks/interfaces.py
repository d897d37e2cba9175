"""Time every public function, input type, file format and command on graphs made for the purpose.

    python benchmarks/interfaces.py [--nodes 50000] [--first-run]

The small graph has 60 nodes. On the large one, exact calls get a limit of 1 s, so what shows is
the time around the search. Commands are whole processes.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import igraph
import networks
import networkx
import numpy as np
import pandas
import polars
from scipy.io import mmwrite

import modmax
from modmax.runtime.jit import compile_clock

SECONDS = 1.0


def planted(n_nodes, size):
    count = n_nodes // size
    return networkx.planted_partition_graph(count, size, 6 / size, 2 / n_nodes, seed=n_nodes)


def objects(graph, folder):
    edges = np.array(graph.edges)
    for kind, source in {
        "modmax.Graph": modmax.Graph.from_edges(edges),
        "networkx": graph,
        "igraph": igraph.Graph(edges.tolist()),
        "SciPy": networkx.to_scipy_sparse_array(graph),
        "array": edges,
        "list": list(graph.edges),
        "pandas": pandas.DataFrame(edges),
        "pandas, names": pandas.DataFrame(np.char.add("n", edges.astype(str))),
        "polars": polars.DataFrame(edges),
        "polars, lazy": polars.LazyFrame(edges),
        "pyarrow": polars.DataFrame(edges).to_arrow(),
        "dict": networkx.to_dict_of_lists(graph),
    }.items():
        yield f"louvain from {kind}", lambda source=source: modmax.detect(source, "louvain")


def files(graph, folder):
    table = polars.DataFrame(np.array(graph.edges), ["source", "target"])
    bare, converted = networkx.Graph(graph.edges), igraph.Graph(list(graph.edges))
    for name, write in {
        "a.csv": table.write_csv,
        "quoted.csv": lambda path: table.write_csv(path, quote_style="always"),
        "a.parquet": table.write_parquet,
        "a.xlsx": table.write_excel,
        "a.graphml": converted.write,
        "a.gexf": lambda path: networkx.write_gexf(bare, path),
        "a.gml": converted.write,
        "a.net": converted.write,
        "a.dot": converted.write,
        "a.mtx": lambda path: mmwrite(path, networkx.to_scipy_sparse_array(bare)),
    }.items():
        write(str(folder / name))
        yield f"read {name}", lambda name=name: modmax.read(folder / name)


def functions(graph, folder):
    graph = modmax.Graph.from_edges(np.array(graph.edges))
    result = modmax.solve(graph, time_limit=SECONDS, certificate=True)
    limits = {"time_limit": SECONDS, "method_time_limit": SECONDS / 10}
    yield "solve", lambda: modmax.solve(graph, time_limit=SECONDS)
    solve = partial(modmax.solve, graph, time_limit=SECONDS)
    yield "solve, certificate", partial(solve, certificate=True)
    yield "solve, start", partial(solve, start=result)
    yield "solve, checkpoint", lambda: solve(checkpoint=Path(tempfile.mkdtemp(dir=folder), "a"))
    solve(checkpoint=folder / "resumed")
    yield "solve, resumed", partial(solve, checkpoint=folder / "resumed")
    with ThreadPoolExecutor(2) as pool:
        yield "solve, executor", partial(solve, executor=pool)
    yield "significance, 19 samples", lambda: modmax.significance(result, 19)
    yield "consensus, 10 runs", lambda: modmax.consensus(graph, 10)
    yield "describe", lambda: modmax.describe(result)
    yield "optima", lambda: modmax.optima(graph, time_limit=SECONDS)
    yield "audit", lambda: modmax.audit(graph, result, time_limit=SECONDS)
    yield "resolution_profile", lambda: modmax.resolution_profile(graph, 0.5, 2, time_limit=SECONDS)
    yield "verify", lambda: modmax.verify(graph, result.certificate)
    yield "modularity", lambda: modmax.modularity(graph, result.communities)
    yield "split", lambda: modmax.split(graph, result.communities[0])
    yield "compare", lambda: modmax.compare(graph, **limits)
    yield "report", lambda: modmax.report(graph, folder / "out.html", **limits)
    yield "study", lambda: modmax.study([graph], "leiden", **limits)
    if graph.n_nodes < 100:
        yield "edge_betweenness", lambda: modmax.edge_betweenness(graph)
        yield "export_ip", lambda: modmax.export_ip(graph, folder / "out.lp")
    for suffix in ("json", "csv", "xlsx", "clu", "graphml", "gexf", "png", "svg", "pdf"):
        path = folder / f"out.{suffix}"
        yield f"write {suffix}", lambda path=path: modmax.write(result, path)
        if suffix not in ("png", "svg", "pdf"):
            yield f"load {suffix}", lambda path=path: modmax.load(path, graph)


def problems(graph, _folder):
    edges, count = np.array(graph.edges), len(graph)
    rng, plain = np.random.default_rng(0), modmax.Graph.from_edges(edges)
    signs = np.where(rng.random(len(edges)) < 0.15, -1, 1)
    signed = modmax.Graph.from_edges(edges, signs)
    two_mode = modmax.read(polars.DataFrame(edges, ["left", "right"]), two_mode=True)
    layers = modmax.Graph.from_layers({year: edges[year::3] for year in range(3)})
    for name, (source, options) in {
        "bipartite": (two_mode, {}),
        "signed": (signed, {"objective": "signed"}),
        "correlation": (signed, {"objective": "correlation"}),
        "cpm": (plain, {"objective": "cpm", "resolution": 0.1 if count < 100 else 0.01}),
        "layers": (layers, {}),
        "n_communities": (plain, {"n_communities": 3}),
        "max_size": (plain, {"max_size": 20 if count < 100 else 150}),
        "together": (plain, {"together": [[0, count - 1]]}),
        "auto": (plain, {"resolution": "auto", "n_communities": 5}),
    }.items():
        yield f"leiden, {name}", partial(modmax.detect, source, **options)
        yield f"solve, {name}", partial(modmax.solve, source, time_limit=SECONDS, **options)


def commands(graph, folder):
    np.savetxt(
        folder / "a.csv", np.array(graph.edges), "%d", ",", header="source,target", comments=""
    )
    for line in (
        "--help",
        "detect a.csv -o found.csv",
        "solve a.csv --certificate proof --time-limit 1",
        "verify a.csv proof",
        "audit a.csv found.csv --time-limit 1",
        "significance a.csv --samples 19",
        "consensus a.csv --runs 10",
        "describe a.csv --time-limit 1",
        "optima a.csv --time-limit 1",
        "profile a.csv --low 0.5 --high 2 --time-limit 1",
        "compare a.csv --time-limit 1 --method-time-limit 0.1",
        "report a.csv -o out.html --time-limit 1 --method-time-limit 0.1",
        "study a.csv --method leiden --time-limit 1 --out",
    ):
        yield f"modmax {line.split()[0]}", lambda line=line: run(line, folder)


def run(line, folder, **variables):
    arguments = line.split() + [tempfile.mkdtemp(dir=folder)] * line.endswith("--out")
    command, environment = [sys.executable, "-m", "modmax", *arguments], os.environ | variables
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


GROUPS = {group.__name__: group for group in (objects, files, functions, problems, commands)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--nodes", type=int, default=50_000)
    parser.add_argument("--first-run", action="store_true", help="time compilation instead")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        if options.first_run:
            for name in ("detect", "solve", "compare"):
                line, cache = f"{name} example:karate", f"{small}/{name}"
                seconds = networks.timed(run, line, small, MODMAX_CACHE_DIR=cache)[1]
                print(f"modmax {line}, with nothing compiled: {seconds:.1f} s")
            return
        graphs = {Path(small): planted(60, 15), Path(large): planted(options.nodes, 200)}
        networks.print_header("seconds", *(f"{g.number_of_edges()} edges" for g in graphs.values()))
        for group in map(GROUPS.get, options.groups):
            times = {}
            for folder, graph in graphs.items():
                for name, call in group(graph, folder):
                    compiled, (_, seconds) = compile_clock.seconds(), networks.timed(call)
                    if len(graph) < 100 or compile_clock.seconds() > compiled:
                        _, seconds = networks.timed(call)  # Without imports and compilation.
                    times.setdefault(name, []).append(f"{seconds:.3f}")
            for name, cells in times.items():
                networks.print_row(name, *cells)


if __name__ == "__main__":
    main()
