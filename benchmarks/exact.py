"""Time `modmax.solve` beside other exact solvers on folders of edge lists, and print a table.

    python benchmarks/exact.py FOLDER... --time-limit 20 --reference index.tsv

Everything runs in turn, from a graph in memory, with kernels compiled. It exits with 1 if a
result contradicts a reference value or a peer.
"""

import math
import multiprocessing
import sys
import tempfile
import time

import networks

import modmax
from modmax.exact.ip import highs
from modmax.exact.ip import program as ip
from modmax.exact.memory import Memory
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.part import pieces
from modmax.exact.presolve.reduction import reduce
from modmax.exact.search.decomposition import Decomposition
from modmax.exact.settings import Settings
from modmax.exact.solver import Answer, first_partition
from modmax.runtime.stop import Stop


def run_ip(graph, resolution, pipe):
    """The reference program on HiGHS. Finding its separators is not timed."""
    modmax.solve("example:karate", engine="ip")  # Loads the kernels.
    instance = Instance.of(modmax.Problem(graph, resolution=resolution), Memory())
    first = first_partition(instance.target, Settings.checked(0, 1, None))
    parts = Decomposition(instance, reduce(instance, Stop(), merge=False), first)
    programs = [
        (piece, ip.build_program(piece.part.objective, Stop()))
        for piece in pieces(instance, parts.reduction)
    ]
    pipe.send("started")
    for piece, program in programs:
        parts.add(piece, search := ip.ProgramSearch(piece.part, parts.first_of(piece)))
        search.run(program, lambda: False, highs.run_here)
    answer = Answer.of(parts)
    return None if answer.excess is None else float(instance.quality(answer.labels))


def run_igraph(graph, resolution, pipe):
    converted, weights = networks.to_igraph(graph)
    if resolution != 1:
        raise modmax.InputError("igraph's Python interface has no resolution here")
    pipe.send("started")
    return converted.community_optimal_modularity(weights=weights).modularity


def run_scip(graph, resolution, pipe):
    """The same program on SCIP, which reads it from a file before the clock starts."""
    from pyscipopt import Model

    model = Model()
    model.hideOutput()
    with tempfile.TemporaryDirectory() as folder:
        modmax.export_ip(graph, f"{folder}/program.mps", resolution=resolution)
        model.readProblem(f"{folder}/program.mps")
    # Like HiGHS, it may stop within one step of the grid.
    step = Instance.of(modmax.Problem(graph, resolution=resolution), Memory()).step
    model.setParam("limits/absgap", 0.85 * step)
    pipe.send("started")
    model.optimize()
    return model.getObjVal()


PEERS = {"ip": run_ip, "scip": run_scip, "igraph": run_igraph}


def _in_child(peer, graph, resolution, pipe):
    try:
        pipe.send(PEERS[peer](graph, resolution, pipe))
    except modmax.InputError:
        pipe.send(None)


def time_peer(peer, graph, resolution, time_limit):
    """Return the peer's seconds and maximum, or (inf, None). A child process enforces the limit."""
    context = multiprocessing.get_context("spawn")  # A fork would slow this process's next run.
    ours, theirs = context.Pipe()
    child = context.Process(target=_in_child, args=(peer, graph, resolution, theirs))
    child.start()
    theirs.close()
    try:
        if ours.recv() == "started":
            started = time.perf_counter()
            if ours.poll(time_limit) and (maximum := ours.recv()) is not None:
                return time.perf_counter() - started, maximum
    except EOFError:
        print(f"{peer} crashed", file=sys.stderr)
    finally:
        child.kill()
        child.join()
    return math.inf, None


def contradicts(result, value, is_maximum):
    tolerance = 1e-6 if round(value, 6) == value else 1e-8
    too_high = is_maximum and result.modularity > value + tolerance
    return too_high or result.upper_bound < value - tolerance


def parse_arguments():
    parser = networks.parser(__doc__)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--reference", nargs="+", default=[], help="tables of known values")
    parser.add_argument("--resolution", type=float, default=1.0)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--race", nargs="*", default=["igraph"], choices=PEERS,
        help="peers to stop once they have taken 1 s and 3 times as long as modmax",
    )  # fmt: skip
    return parser.parse_args()


def main():
    options = parse_arguments()
    known = networks.references(options.reference)
    networks.warm_up()
    networks.print_header("network", "nodes", "edges", "Q", "gap", "seconds", *options.peers)
    ours, theirs, wrong = {}, {peer: {} for peer in options.peers}, []
    for name, graph in networks.each(options):
        result, seconds = networks.timed(
            modmax.solve,
            graph,
            time_limit=options.time_limit,
            resolution=options.resolution,
            threads=options.threads,
            seed=options.seed,
        )
        ours[name] = seconds if result.status == "optimal" else math.inf
        values, cells = [known[name]] if name in known else [], []
        for peer in options.peers:
            limit = options.time_limit
            if peer in options.race:
                limit = min(limit, max(1.0, 3 * seconds))
            theirs[peer][name], maximum = time_peer(peer, graph, options.resolution, limit)
            values += [] if maximum is None else [(maximum, True)]
            cells.append(f"over {limit:.3g}" if maximum is None else f"{theirs[peer][name]:.3f}")
        if any(contradicts(result, *value) for value in values):
            wrong.append(name)
        gap = f"{result.gap:.3%}" if result.gap else "proven"
        sizes = graph.n_nodes, graph.n_edges
        networks.print_row(name, *sizes, f"{result.modularity:.9f}", gap, f"{seconds:.3f}", *cells)
    summarise(ours, theirs)
    print("Contradictions:", ", ".join(wrong) or "none")
    return bool(wrong)


def summarise(ours, theirs):
    proven = [seconds for seconds in ours.values() if seconds < math.inf]
    within = ", ".join(f"{sum(s <= t for s in proven)} within {t} s" for t in (0.1, 1, 5))
    print(f"\nmodmax proved {len(proven)} of {len(ours)}: {within}.")
    if {"ip", "scip"} <= theirs.keys():
        fastest = {
            name: min(seconds, theirs["scip"][name]) for name, seconds in theirs["ip"].items()
        }
        theirs = theirs | {"The faster of ip and scip": fastest}
    for peer, times in theirs.items():
        print(f"{peer} proved {sum(seconds < math.inf for seconds in times.values())}.")
        for least in (0.1, 1):
            ratios = [s / min(ours[n], 1e9) for n, s in times.items() if least < s < math.inf]
            print(f"  Lead where it took over {least} s: {networks.describe_ratios(ratios)}.")


if __name__ == "__main__":
    sys.exit(main())
