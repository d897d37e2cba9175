"""The bound from a flow holds, and its certificate cannot be forged."""

import random
import subprocess
import sys
from collections import Counter, deque
from itertools import cycle, product
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from brute_force import Oracle, at_least, varied_problem
from forgery import check_mutants, closed, opened
from formulas import KINDS

import modmax
from modmax import CertificateError
from modmax.api import solve as solving
from modmax.exact import memory
from modmax.exact.bounds import routing
from modmax.exact.bounds.flow import DROPPED_BITS, Flow, Layout, Sweep
from modmax.exact.search import schedule, tasks
from modmax.exact.search import tree as search
from modmax.exact.strategy import Strategy
from modmax.runtime.workers import ALONE

WITH_FLOWS = [name for name in KINDS if "layered" not in name and name != "correlation"]
CAVES = modmax.Problem(nx.connected_caveman_graph(12, 5))


@pytest.fixture
def solve_by_flow(monkeypatch, use_strategy):
    """Bound by a flow alone, from coarse sweeps to fine ones, and stop after so many tasks."""
    use_strategy(Strategy(merge=False, heuristics=False))
    monkeypatch.setattr(memory, "MAX_TERMS", 0)
    monkeypatch.setattr(search, "FLOW_GAP_SHARE", 1e9)
    monkeypatch.setattr(routing, "FIRST_TREES", 2)
    monkeypatch.setattr(tasks, "WORK_PER_ROUTING", 10**6)
    monkeypatch.setattr(schedule, "WORK_BEFORE_THREADS", 0)

    def solve(problem, n_tasks=6, **options):
        calls = iter(range(n_tasks))
        monkeypatch.setattr(solving, "watcher", lambda *_: lambda *_: next(calls, None) is None)
        return modmax.solve(problem, certificate=True, **options)

    return solve


def has_flow(certificate):
    return any("edges" in arrays for _, arrays in opened(certificate))


@pytest.mark.parametrize("kind", WITH_FLOWS)
def test_bounds_hold_and_verify(kind, few_seeds, solve_by_flow):
    n_flows = 0
    for seed in at_least(18, few_seeds):
        problem = varied_problem(KINDS[kind], seed)
        result, oracle = solve_by_flow(problem, seed=seed, threads=1), Oracle(problem)
        verified = modmax.verify(problem, result.certificate)
        assert float(oracle.maximum) <= verified.upper_bound, seed
        assert verified.upper_bound < result.upper_bound + oracle.rounding, seed
        n_flows += has_flow(result.certificate)
    assert n_flows > 1


def test_a_flow_cannot_stand_for_several_null_models(solve_by_flow):
    layer = nx.path_graph(3)
    flow = opened(solve_by_flow(modmax.Problem(nx.cycle_graph(6))).certificate)
    problem = modmax.Problem(modmax.Graph.from_layers({1: layer, 2: layer}))
    claim = opened(solve_by_flow(problem).certificate)[:1]
    with pytest.raises(CertificateError, match="exactly one null model"):
        modmax.verify(problem, closed(claim + flow[1:]))


def test_it_nears_the_maximum_whatever_the_threads(solve_by_flow):
    one, other = (solve_by_flow(CAVES, 150, threads=threads) for threads in (1, 3))
    assert one.upper_bound == other.upper_bound
    assert 0.9 - 1 / 12 <= one.upper_bound < 0.83


def test_loads_are_those_of_the_pairs_own_paths():
    tree, rng = nx.random_labeled_tree(30, seed=0), np.random.default_rng(0)
    edges = np.array(tree.edges)
    out, into = rng.integers(0, 2**25, (2, 30))
    tolls = np.zeros(29, np.int64)
    flow = Flow(Layout(edges, np.ones(29, np.int64), tolls, out, into), tolls)
    leader, roots = rng.choice([3, 7], 30).astype(np.uint32), np.array([3, 7, 3], np.uint32)
    deque(flow.add(Sweep(1, 1, 0, 99, leader, roots, np.full(3, 512, np.uint32)), ALONE))
    supply = np.where(leader == 3, out // 2 * 2, out)
    loads = dict.fromkeys(map(frozenset, edges.tolist()), 0)
    for i, j in product(tree, tree):
        for edge in nx.utils.pairwise(nx.shortest_path(tree, i, j)):
            loads[frozenset(edge)] += int(supply[i] * into[j])
    assert flow.sent == supply.sum() * into.sum()
    assert flow.loads.tolist() == [-(-load >> DROPPED_BITS) for load in loads.values()]


@pytest.mark.parametrize(
    ("name", "forged", "message"),
    [
        ("divisor", lambda divisor: divisor // 8, "more than a pair has"),
        ("out", lambda out: out + 10**4, "more than a node has"),
        ("divisor", lambda divisor: divisor * 2, "proves only"),
        ("edges", lambda edges: np.sort((edges + 7) % 60), "proves only"),
        ("edges", lambda edges: edges[[0, *range(len(edges) - 1)]], "listed twice"),
        ("sweeps", lambda _: 1, r"record 5: it must be of the kind search or flow"),
    ],
)
def test_forgeries_are_rejected(name, forged, message, solve_by_flow):
    contents = opened(solve_by_flow(CAVES, 20).certificate)
    fields = next(fields for record in contents for fields in record if name in fields)
    fields[name] = forged(fields[name])
    with pytest.raises(CertificateError, match=message):
        modmax.verify(CAVES.graph, closed(contents))


def test_no_mutation_makes_a_false_bound_pass(seeds, solve_by_flow):
    outcomes = Counter()
    for seed, kind in zip(at_least(40, seeds), cycle(WITH_FLOWS)):
        problem = varied_problem(KINDS[kind], seed)
        certificate = solve_by_flow(problem, 2, threads=1).certificate
        if has_flow(certificate):
            outcomes += check_mutants(Oracle(problem), certificate, 16, random.Random(seed))
    assert min(outcomes["accepted"], outcomes["rejected"], outcomes["lie rejected"]) > 3


def test_the_solver_and_the_checker_route_the_same_flow(solve_by_flow):
    """On a grid most paths tie, and this resolution leaves the bound next to no rounding."""
    problem = modmax.Problem(nx.grid_2d_graph(9, 9), resolution=1.0000001)
    result = solve_by_flow(problem, 30)
    assert has_flow(result.certificate)
    verified = modmax.verify(problem, result.certificate)
    assert 0 <= result.upper_bound - verified.upper_bound < 1e-8


def test_neither_runs_the_kernels_of_the_other():
    stored = Path(__file__).parent.parent / "stored" / "lesmis-flow-2.cert"
    code = (
        "import sys, modmax; {}; "
        "print([m for m in sys.modules if m.startswith(('modmax.exact.bounds.tr', '{}'))])"
    )
    solving, checking = (
        "import modmax.api.solve",
        f"modmax.verify('example:lesmis', {str(stored)!r})",
    )
    solver, checker = (
        subprocess.check_output([sys.executable, "-c", code.format(call, "modmax.certificate.tr")])
        for call in (solving, checking)
    )
    assert (b"exact" in solver, b"certificate" in solver) == (True, False)
    assert (b"exact" in checker, b"certificate" in checker) == (False, True)
