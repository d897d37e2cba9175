"""A search that goes on from a checkpoint gives a true proof, and no other file is touched."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from brute_force import Oracle, at_least
from command import COMMAND, run
from constrained import cases
from processes import wait_until
from solver_stages import STRATEGIES

import modmax
from modmax import InfeasibleError, InputError
from modmax.exact import memory
from modmax.exact.bounds import routing
from modmax.exact.checkpoint import file, searches
from modmax.exact.checkpoint.branches import warmed
from modmax.exact.memory import Memory
from modmax.exact.search import branch, pacing, tasks, tree
from modmax.exact.strategy import Strategy
from modmax.runtime.errors import NoPartitionError

STORED = Path(__file__).parent.parent / "stored"
BRANCHING = [STRATEGIES[name] for name in STRATEGIES if name.endswith("branching")]
GRAPH = nx.gnm_random_graph(14, 36, seed=2)
HARD = nx.gnm_random_graph(150, 900, seed=1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.ckpt"


@pytest.fixture
def solve_for(monkeypatch):
    """Solve until so many tasks, of one round each, are done. Others are out at that moment."""
    monkeypatch.setattr(branch, "WORK_PER_TASK", 1)
    monkeypatch.setattr(os, "fsync", lambda _file: None)

    def solve(n_tasks, problem, **options):
        calls = count()
        with monkeypatch.context() as patch:
            patch.setattr("modmax.api.solve.watcher", lambda *_: lambda *_: next(calls) >= n_tasks)
            return modmax.solve(problem, **options)

    return solve


def records_in(path):
    with path.open("rb") as source:
        source.readline()
        while source.tell() < path.stat().st_size - file.CHECKSUM_BYTES:
            yield file.read_record(source)


def left_cold(_part, cold, _record):
    return cold


def in_stages(solve_for, n_tasks, problem, draw, monkeypatch, **options):
    """Yield the results of ever longer runs, each with other settings, until one is a proof."""
    for stage in range(200):
        monkeypatch.setattr(searches, "warmed", warmed if draw.random() < 0.85 else left_cold)
        settings = {"seed": draw.randrange(9), "threads": draw.randint(1, 3), **options}
        try:
            yield (result := solve_for(n_tasks + stage**2, problem, certificate=True, **settings))
        except NoPartitionError:
            continue
        if result.status == "optimal":
            return
    pytest.fail("the search makes no headway")


def test_every_stage_agrees_with_brute_force(seeds, path, use_strategy, solve_for, monkeypatch):
    n_resumed = 0
    for seed, loose, options, constrained in cases(at_least(20, seeds[::5])):
        draw = random.Random(seed)
        use_strategy(draw.choice([Strategy(), Strategy(heuristics=False), *BRANCHING * 2]))
        if constrained is None:
            for _ in range(2):
                with pytest.raises(InfeasibleError):
                    modmax.solve(loose, checkpoint=path, **options)
            path.unlink(missing_ok=True)
        for oracle in filter(None, [constrained, Oracle(loose)]):
            most, results = float(oracle.maximum), []
            n_tasks, problem = draw.randint(2, 9), oracle.problem
            for result in in_stages(
                solve_for, n_tasks, problem, draw, monkeypatch, checkpoint=path
            ):
                verified = modmax.verify(problem, result.certificate)
                assert verified.optimal == (result.status == "optimal"), seed
                assert oracle.allows(result.labels), seed
                assert most <= result.upper_bound + oracle.rounding, seed
                for earlier in results[-1:]:
                    assert earlier.quality <= result.quality + 1e-9 * oracle.scale, seed
                    assert result.upper_bound <= earlier.upper_bound + 1e-9 * oracle.scale, seed
                results.append(result)
            assert results[-1].quality == pytest.approx(most, abs=1e-9 * oracle.scale), seed
            n_resumed += len(results) - 1
            path.unlink()
    assert n_resumed > 10


def test_many_parts_on_an_executor(path, use_strategy, solve_for, monkeypatch):
    graph = nx.disjoint_union_all(nx.gnm_random_graph(8, 14, seed=seed) for seed in range(12))
    problem = modmax.Problem(graph, objective="cpm", resolution=0.4)
    maximum = modmax.solve(problem).quality
    use_strategy(STRATEGIES["branching"]._replace(merge=True))
    monkeypatch.setattr(pacing, "SHORTEST_TASK", 0.002)
    with ThreadPoolExecutor(2) as pool:
        options = {"checkpoint": path, "executor": pool}
        results = list(in_stages(solve_for, 7, problem, random.Random(0), monkeypatch, **options))
    assert len(results) > 2
    assert results[-1].quality == pytest.approx(maximum)
    verified = [modmax.verify(problem, result.certificate) for result in results]
    assert verified[-1].optimal


def test_a_flow_goes_on(path, use_strategy, solve_for, monkeypatch):
    use_strategy(Strategy(heuristics=False))
    monkeypatch.setattr(memory, "MAX_TERMS", 0)
    monkeypatch.setattr(tree, "FLOW_GAP_SHARE", 1e9)
    monkeypatch.setattr(routing, "FIRST_TREES", 30)
    monkeypatch.setattr(tasks, "WORK_PER_ROUTING", 1)
    graph, bounds, states = nx.gnm_random_graph(60, 150, seed=1), [], []
    for _ in range(25):
        result = solve_for(2, graph, checkpoint=path, certificate=True)
        bounds.append(modmax.verify(graph, result.certificate).upper_bound)
        states.append(list(records_in(path))[-1].values)
    assert bounds == sorted(bounds, reverse=True)
    assert bounds[0] > bounds[12] > bounds[-1]
    # No run is long enough for one of the finest sweeps.
    assert states[-1]["finest_bounds"]
    assert len({state["sweep"]["routed"] for state in states if "sweep" in state}) > 2


@pytest.mark.parametrize("limits", [{}, {"max_size": 4}])
def test_the_duals_are_kept(limits, path, use_strategy, solve_for):
    use_strategy(STRATEGIES["semidefinite-branching"])

    def duals():
        solve_for(0, HARD.subgraph(range(40)), checkpoint=path, start=range(40), **limits)
        arrays = [(n, a) for each in records_in(path) for n, a in each.arrays.items()]
        return [(n, a.sum()) for n, a in arrays if n.startswith("block") or "multipliers" in n]

    solve_for(6, HARD.subgraph(range(40)), checkpoint=path, start=range(40), **limits)
    first = duals()
    assert first == duals()
    assert len({name for name, total in first if total}) >= 3 + bool(limits)


def test_a_finished_search_is_not_repeated(path, use_strategy, monkeypatch):
    use_strategy(STRATEGIES["branching"])
    first = modmax.solve(GRAPH, checkpoint=path, certificate=True)
    content = path.read_bytes()
    monkeypatch.setattr(branch.BranchTask, "run", None)
    again = modmax.solve(GRAPH, checkpoint=path, certificate=True, seed=1, time_limit=0)
    assert (again.status, again.communities) == ("optimal", first.communities)
    assert modmax.verify(GRAPH, again.certificate).optimal
    assert path.read_bytes() == content


def test_a_run_without_a_certificate_keeps_the_proof(path, use_strategy, solve_for):
    use_strategy(STRATEGIES["branching"])
    solve_for(5, GRAPH, checkpoint=path, certificate=True)
    assert solve_for(5, GRAPH, checkpoint=path).certificate is None
    result = modmax.solve(GRAPH, checkpoint=path, certificate=True, memory_limit=0.6)
    assert modmax.verify(GRAPH, result.certificate).optimal


def test_a_bound_that_ignores_the_constraints_goes_on(path, solve_for, monkeypatch):
    monkeypatch.setattr(Memory, "has_room_for_limits", lambda *_: False)
    options = {"checkpoint": path, "certificate": True, "max_communities": 2}
    first = solve_for(0, "example:karate", **options)
    for _ in range(2):
        result = modmax.solve("example:karate", **options)
        assert (result.n_communities, result.quality >= first.quality) == (2, True)
        assert modmax.verify(result, result.certificate).upper_bound == pytest.approx(0.4197896)


def test_a_later_start_counts(path, use_strategy, solve_for):
    best = modmax.solve(GRAPH)
    use_strategy(STRATEGIES["branching"])
    assert solve_for(2, GRAPH, checkpoint=path).quality < best.quality
    assert solve_for(0, GRAPH, checkpoint=path, start=best).quality == pytest.approx(best.quality)
    assert solve_for(0, GRAPH, checkpoint=path).quality == pytest.approx(best.quality)


@pytest.mark.parametrize(
    ("name", "limits", "bound", "maximum"),
    [
        ("karate-branches-1", {}, 0.4211884, 0.4197896),
        ("florentine-limits-1", {"max_size": 4}, 0.3820217, 0.38),
        ("lesmis-flow-1", {}, 0.5892016, 0.5600084),
    ],
)
def test_stored_checkpoints_go_on(name, limits, bound, maximum, path):
    shutil.copy(STORED / f"{name}.ckpt", path)
    problem = modmax.Problem(f"example:{name.split('-')[0]}", **limits)
    for time_limit, expected in ((0, bound), (None, maximum)):
        result = modmax.solve(problem, checkpoint=path, certificate=True, time_limit=time_limit)
        assert result.upper_bound == pytest.approx(expected)
        assert modmax.verify(problem, result.certificate).optimal == (time_limit is None)


def check_refused(path, words, graph=GRAPH, **options):
    content = path.read_bytes()
    with pytest.raises(InputError, match=words):
        modmax.solve(graph, checkpoint=path, **options)
    assert path.read_bytes() == content


def test_a_checkpoint_of_another_run_is_refused(path, solve_for, monkeypatch):
    solve_for(1, GRAPH, checkpoint=path, max_size=3)
    check_refused(path, "another graph", nx.gnm_random_graph(14, 36, seed=3), max_size=3)
    for options in ({}, {"max_size": 4}, {"max_size": 3, "resolution": 2}):
        check_refused(path, "another problem.*at most 3", **options)
    check_refused(path, "without a certificate", max_size=3, certificate=True)
    check_refused(path, "ip engine has no checkpoint", engine="ip")
    monkeypatch.setattr(Memory, "has_room_for_limits", lambda *_: False)
    check_refused(path, "memory limit", max_size=3)


def test_a_damaged_file_is_refused(path, use_strategy, solve_for):
    use_strategy(STRATEGIES["branching"])
    solve_for(5, GRAPH, checkpoint=path, certificate=True)
    content, draw = path.read_bytes(), random.Random(0)
    for place in [*range(1, 24), *draw.sample(range(24, len(content)), 20), len(content) - 1]:
        flipped = content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :]
        for damaged in (content[:place], flipped, content + content[:place]):
            path.write_bytes(damaged)
            check_refused(path, "damaged|not a checkpoint")
    path.write_bytes(content.replace(b"checkpoint 1", b"checkpoint 2"))
    check_refused(path, "newer modmax")


def test_indices_out_of_range_reach_no_kernel(path, use_strategy, solve_for):
    use_strategy(STRATEGIES["branching"]._replace(merge=True))
    graph = nx.Graph([*GRAPH.edges, (0, 14)])
    solve_for(5, graph, checkpoint=path)
    records, tried = list(records_in(path)), set()
    for number, (values, arrays) in enumerate(records):
        for name, array in arrays.items():
            if array.dtype == np.uint32 and array.size and name not in tried:
                tried.add(name)
                forged = file.Record(values, arrays | {name: array + 10**6})
                file.write_records(path, [*records[:number], forged, *records[number + 1 :]])
                if "tier" in values:  # A warm start is just dropped.
                    assert modmax.solve(graph, checkpoint=path).status == "optimal"
                else:
                    check_refused(path, "damaged", graph)
    assert tried >= {"first", "parts", "merges", "best", "clusters", "apart", "rows nodes"}


def test_a_file_that_another_run_has_taken_is_left_to_it(path, caplog):
    def take(_state):
        if not path.exists():
            modmax.solve("example:karate", checkpoint=path)

    assert modmax.solve(GRAPH, checkpoint=path, progress=take).status == "optimal"
    assert "not being saved" in caplog.text
    check_refused(path, "another graph")


def test_a_full_disk_loses_neither_the_file_nor_the_result(path, solve_for, monkeypatch, caplog):
    def refuse(_file):
        raise OSError(28, "No space left on device")

    solve_for(1, GRAPH, checkpoint=path)
    content = path.read_bytes()
    monkeypatch.setattr(os, "fsync", refuse)
    assert modmax.solve(GRAPH, checkpoint=path).status == "optimal"
    assert "No space left" in caplog.text
    assert (path.read_bytes(), list(path.parent.iterdir())) == (content, [path])


def test_the_command_refuses_a_name_that_is_in_use(tmp_path):
    edges, proof = tmp_path / "edges.csv", tmp_path / "proof"
    edges.write_text("a,b\nb,c\n")
    assert "is the input file" in run("solve", edges, "--checkpoint", edges).stderr
    refused = run("solve", edges, "--checkpoint", proof, "--certificate", proof)
    assert (refused.returncode, "another output" in refused.stderr) == (2, True)


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("caller", "name", "code"),
    [("command", "SIGKILL", -9), ("command", "SIGTERM", 130), ("python", "SIGTERM", -15)],
)
def test_a_run_survives_a_signal(caller, name, code, tmp_path, path):
    edges, proof = tmp_path / "edges.csv", tmp_path / "proof.cert"
    nx.write_edgelist(HARD, edges, delimiter=",", data=False)
    arguments = ["solve", edges, "--checkpoint", path, "--certificate", proof, "--threads", "1"]
    command = [*COMMAND, *arguments, "--time-limit", "inf"]
    if caller == "python":
        call = f"solve({str(edges)!r}, checkpoint={str(path)!r}, certificate=True, time_limit=None)"
        command = [sys.executable, "-c", f"import modmax; modmax.{call}"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        wait_until(path.exists)
        written = path.read_bytes()
        process.send_signal(getattr(signal, name))
        assert process.wait(300) == code
    finally:
        process.kill()
        process.wait()
    assert name == "SIGKILL" or path.read_bytes() != written
    resumed = run(*arguments, "--time-limit", "0", "--json")
    assert "Going on from" in resumed.stderr
    bound = json.loads(resumed.stdout)["upper_bound"]
    assert modmax.verify(edges, proof).upper_bound <= bound
    assert bound < modmax.solve(edges, time_limit=0).upper_bound
