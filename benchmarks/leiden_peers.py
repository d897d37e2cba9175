"""Time Leiden on large graphs beside two parallel peers, and measure its serial share.

    python benchmarks/leiden_peers.py FOLDER... [--generated]

It takes the networks of over 100,000 edges. One iteration is set beside one of
sc-cluster-libreville's, and the default beside NetworKit's ParallelLeiden. Times are medians and
modularities are means over the seeds. The serial share is that of one iteration's CPU time which
is spent outside the work that `Workers.map` shares out.
"""

import statistics
import time
from contextlib import nullcontext
from functools import partial
from unittest import mock

import networks
import numpy as np
import peers
from scipy.spatial import KDTree

import modmax
from modmax.runtime.workers import Workers

LEAST_EDGES = 100_000


def generated(seed):
    """Yield graphs of five kinds, with names."""
    import networkit
    from networkit import generators

    networkit.setNumberOfThreads(1)
    networkit.setSeed(seed, False)
    for mixing in (0.3, 0.6):
        lfr = generators.LFRGenerator(60_000)
        lfr.generatePowerlawDegreeSequence(20, 200, -2)
        lfr.generatePowerlawCommunitySizeSequence(50, 1000, -1)
        lfr.setMu(mixing)
        yield f"LFR, mixing {mixing}", list(lfr.generate().iterEdges())
    yield (
        "hyperbolic",
        list(generators.HyperbolicGenerator(100_000, 10, 2.7, 0.5).generate().iterEdges()),
    )
    yield (
        "Barabasi-Albert",
        list(generators.BarabasiAlbertGenerator(5, 60_000).generate().iterEdges()),
    )
    yield (
        "small world",
        list(generators.WattsStrogatzGenerator(100_000, 4, 0.2).generate().iterEdges()),
    )
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(80_000, 5)) + rng.choice(2 * rng.normal(size=(20, 5)), 80_000)
    nearest = KDTree(points).query(points, 16)[1][:, 1:]
    yield "nearest neighbours", np.column_stack([np.arange(80_000).repeat(15), nearest.ravel()])


def graphs(options):
    yield from (each for each in networks.each(options) if each[1].n_edges > LEAST_EDGES)
    for name, edges in generated(options.first_seed) if options.generated else ():
        yield name, modmax.Graph.from_edges(edges, simple=True)


class SerialClock(Workers):
    """Cuts work up as for two threads, does it all on one, and times what they would share."""

    shared_seconds = 0.0

    def map(self, function, items):
        started = time.thread_time()
        outcomes = [function(item) for item in items]
        self.shared_seconds += (time.thread_time() - started) * (len(items) > 1)
        return outcomes


def serial_share(graph, seed):
    clock, started = SerialClock(2), time.thread_time()
    with mock.patch.object(Workers, "start", return_value=nullcontext(clock)):
        modmax.detect(graph, iterations=1, seed=seed)
    return 1 - clock.shared_seconds / (time.thread_time() - started)


def compare(graph, prepare, seeds, options, **settings):
    """Return our seconds, our lead, and our modularity less the peer's. The two take turns."""
    peer, labels = prepare(graph, options.threads, None)
    detect, rows = partial(modmax.detect, graph, threads=options.threads, **settings), []
    for seed in seeds:
        time.sleep(0.02)  # The peers' threads spin for a while after their work.
        result, seconds = networks.timed(detect, seed=seed)
        outcome, its_seconds = networks.timed(peer, seed)
        its_quality = modmax.modularity(graph, np.array(labels(outcome)))
        rows.append((seconds, its_seconds, result.modularity - its_quality))
    assert detect(seed=seed, threads=options.threads + 1).membership == result.membership
    seconds, its_seconds, _ = np.median(rows, axis=0)
    return seconds, its_seconds / seconds, np.mean(rows, axis=0)[2]


def main():
    parser = networks.parser(__doc__)
    parser.add_argument("--generated", action="store_true", help="also run six generated graphs")
    parser.add_argument("--seeds", type=int, default=5, help="four times as many on small graphs")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    networks.print_header(
        "network", "edges", "iteration s", "libreville", "Q less its",
        "default s", "NetworKit", "Q less its", "serial",
    )  # fmt: skip
    rows = []
    for name, graph in graphs(options):
        count = options.seeds * (4 if graph.n_edges < 2 * LEAST_EDGES else 1)
        seeds = range(options.first_seed, options.first_seed + count)
        modmax.detect(graph, threads=options.threads)  # Loads the kernels.
        once = compare(graph, peers.libreville, seeds, options, iterations=1)
        default = compare(graph, peers.PEERS["leiden"]["NetworKit"], seeds, options)
        serial = statistics.median(serial_share(graph, seed) for seed in seeds[:3])
        rows.append((*once, *default, serial))
        formats = ["{:.4f}", "{:.1f}x", "{:+.4f}"] * 2 + ["{:.0%}"]
        networks.print_row(name, graph.n_edges, *map(str.format, formats, rows[-1]))
    _, leads, excesses, _, default_leads, default_excesses, serial = zip(*rows, strict=True)
    print(f"\nOne iteration: {networks.describe_ratios(leads)}; Q {np.mean(excesses):+.4f}.")
    print(
        f"Default: {networks.describe_ratios(default_leads)}; Q {np.mean(default_excesses):+.4f}."
    )
    print(f"Serial share: {min(serial):.0%} to {max(serial):.0%}.")


if __name__ == "__main__":
    main()
