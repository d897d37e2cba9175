"""Time one proof on one and on two Dask workers, or estimate it on many from its task tree.

    python benchmarks/workers.py time FILE... [--objective correlation] [--verify]
    python benchmarks/workers.py estimate FILE... [--workers 2 16 64] [--scale 1 100]

`time` starts a cluster on this machine, and exits with 1 if a second worker gains too little.

`estimate` records the processor time and the children of every round of a proof on one thread,
and plays that tree through the solver's own pacing. The tree is taken to be the same on any number
of workers, which holds once the best partition is known. `--scale` makes each round that many times
as long. The roots count as serial, and the heuristic as running beside them.
"""

import argparse
import heapq
import itertools
import statistics
import sys
import time
from collections import deque
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import networks

import modmax
from modmax.exact.search.branch import BranchTask
from modmax.exact.search.pacing import Pacing

LEAST_GAIN = 1.7
# Seconds for each task: on its way there and back, and of the one process that hands all out.
LATENCY, HANDLING = 0.02, 0.005


@dataclass(eq=False)
class Round:
    bound: float
    is_root: bool
    seconds: float = 0.0  # It stays 0 for a branch that a better partition made needless.
    children: list = field(default_factory=list)


def record(problem, time_limit):
    """Return the result, and the first round of each part."""
    firsts, waiting, run_round = [], {}, BranchTask._round

    def timed_round(task, branch):
        if (this := waiting.pop(id(branch), (None, None))[1]) is None:
            firsts.append(this := Round(branch.bound, branch.is_root))
        started = time.thread_time()
        branches = run_round(task, branch)
        this.seconds = time.thread_time() - started
        this.children = [Round(each.bound, each.is_root) for each in branches]
        for each, child in zip(branches, this.children, strict=True):
            waiting[id(each)] = each, child  # Holding a branch keeps its id its own.
        return branches

    with mock.patch.object(BranchTask, "_round", timed_round):
        return modmax.solve(problem, threads=1, time_limit=time_limit), firsts


def explore(stack, seconds, scale, goes_on=lambda _round: True):
    """Go depth first, as a task does. Return the time that it takes, and the rounds it leaves."""
    spent = 0.0
    while stack and spent < seconds and goes_on(stack[0]):
        spent += scale * stack[0].seconds
        stack[:1] = stack[0].children
    return spent, stack


def simulate(firsts, n_workers, scale):
    """Return the seconds until the last task is back."""
    now, open_rounds, tickets = 0.0, [], itertools.count()

    def store(rounds):
        for each in rounds:
            heapq.heappush(open_rounds, (-each.bound, next(tickets), each))

    for first in firsts:
        spent, left = explore([first], float("inf"), scale, lambda each: each.is_root)
        now += spent
        store(left)
    pacing, free_at, out = Pacing(), [0.0] * n_workers, []
    while open_rounds or out:
        count = max(min(pacing.window - len(out), len(open_rounds)), 0)
        is_full = len(out) + count >= pacing.window
        for _ in range(count):
            now += HANDLING
            seconds = pacing.seconds(now, float("inf"), is_full=is_full)
            ran, left = explore([heapq.heappop(open_rounds)[2]], seconds, scale)
            ends = max(heapq.heappop(free_at), now + LATENCY / 2) + ran
            heapq.heappush(free_at, ends)
            heapq.heappush(out, (ends + LATENCY / 2, next(tickets), now, ran, is_full, left))
        back, _, sent, ran, was_full, left = heapq.heappop(out)
        now = max(now, back)
        pacing.adjust(now - sent - ran, ran, was_full=was_full)
        store(left)
    return now


def all_rounds(firsts):
    waiting = deque(firsts)
    while waiting:
        yield (this := waiting.popleft())
        waiting += this.children


def longest_chain(firsts):
    """No number of workers can be quicker than this."""
    seconds = {}
    for each in reversed(list(all_rounds(firsts))):
        seconds[each] = each.seconds + max(map(seconds.get, each.children), default=0.0)
    return max(map(seconds.get, firsts))


def estimate(problems, options):
    gains = [f"{count} workers" for count in options.workers]
    networks.print_header("network", "status", "rounds", "seconds", "of roots", *gains, "at most")
    for name, problem in problems.items():
        result, firsts = record(problem, options.time_limit)
        rounds = list(all_rounds(firsts))
        seconds = sum(each.seconds for each in rounds)
        for scale in options.scale:
            one = simulate(firsts, 1, scale)
            networks.print_row(
                name,
                result.status,
                f"{len(rounds):,}",
                f"{scale * seconds:.1f}",
                f"{scale * sum(each.seconds for each in rounds if each.is_root):.1f}",
                *(f"{one / simulate(firsts, count, scale):.1f}x" for count in options.workers),
                f"{seconds / longest_chain(firsts):.0f}x",
            )
    return False


def on_cluster(problem, n_workers, options):
    from distributed import Client

    local = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=n_workers, **local) as client:
        client.run(lambda: modmax.solve(problem, threads=1, time_limit=1).status)  # Loads kernels.
        result, seconds = networks.timed(
            modmax.solve,
            problem,
            executor=client,
            time_limit=options.time_limit,
            certificate=options.verify,
        )
    if result.status != "optimal":
        sys.exit(f"no proof within {options.time_limit:g} s")
    if options.verify and not modmax.verify(problem, result.certificate).optimal:
        sys.exit("the certificate proves no optimum")
    return seconds


def time_workers(problems, options):
    networks.print_header("network", "one worker", "two workers", "gain")
    gains = []
    for name, problem in problems.items():
        one, two = (on_cluster(problem, count, options) for count in (1, 2))
        gains.append(one / two)
        networks.print_row(name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}x")
    print(f"\nA second worker gains {statistics.geometric_mean(gains):.2f}x in geometric mean.")
    return statistics.geometric_mean(gains) < LEAST_GAIN


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=["time", "estimate"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--objective")
    parser.add_argument("--time-limit", type=float, default=600)
    parser.add_argument("--verify", action="store_true", help="keep and check a certificate")
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 16, 64])
    parser.add_argument("--scale", type=float, nargs="+", default=[1])
    options = parser.parse_args()
    problems = {
        path.name.split(".")[0]: modmax.Problem(path, objective=options.objective)
        for path in options.files
    }
    for problem in problems.values():
        modmax.solve(problem, time_limit=1)  # Compiles or loads the kernels.
    return {"time": time_workers, "estimate": estimate}[options.task](problems, options)


if __name__ == "__main__":
    sys.exit(main())
