"""One search on an executor gives a true proof, whatever becomes of its tasks."""

import json
import multiprocessing
import random
import signal
from concurrent.futures import Executor, Future, ProcessPoolExecutor

import networkx as nx
import pytest
from brute_force import Oracle, at_least
from command import run
from constrained import cases
from processes import dask_cluster, wait_until
from solver_stages import STRATEGIES

import modmax
from modmax.exact.search import pacing, remote

BRANCHING = [STRATEGIES[name] for name in STRATEGIES if name.endswith("branching")]
GRAPH = nx.gnm_random_graph(14, 36, seed=2)


class Unreliable(Executor):
    """Runs a task at once, unless `fate()` says that it is "lost", "cancelled" or "stuck"."""

    def __init__(self, fate):
        self.fate, self.futures = fate, []

    def submit(self, function, *arguments):
        self.futures.append(future := Future())
        match self.fate():
            case "lost":
                future.set_exception(ConnectionError("its worker died"))
            case "cancelled":
                future.cancel()
            case "done":
                future.set_result(function(*arguments))
        return future


def check_proof(result):
    verified = modmax.verify(result.problem, result.certificate)
    assert (result.status, verified.optimal) == ("optimal", True)


def test_proofs_equal_brute_force_though_tasks_are_lost(seeds, use_strategy, monkeypatch):
    monkeypatch.setattr(pacing, "SHORTEST_TASK", 0.002)
    monkeypatch.setattr(remote, "SECONDS_BETWEEN_LOOKS", 0.001)
    draw = random.Random(0)
    executor = Unreliable(lambda: draw.choice(["done", "done", "done", "lost", "cancelled"]))
    for seed, loose, options, constrained in cases(at_least(20, seeds[::2])):
        use_strategy(random.Random(seed).choice(BRANCHING))
        if constrained is None:
            with pytest.raises(modmax.InfeasibleError):
                modmax.solve(loose, executor=executor, **options)
        for oracle in filter(None, [constrained, Oracle(loose)]):
            result = modmax.solve(oracle.problem, executor=executor, certificate=True)
            check_proof(result)
            assert result.quality == pytest.approx(float(oracle.maximum), abs=1e-9 * oracle.scale)
    assert len(executor.futures) > 20


@pytest.mark.parametrize("fault", ["lost", "shut down", "another version"])
def test_the_search_goes_on_without_an_executor_that_fails(
    fault, use_strategy, monkeypatch, caplog
):
    use_strategy(STRATEGIES["branching"])
    executor = Unreliable(lambda: "lost")
    if fault == "shut down":
        (executor := ProcessPoolExecutor(1)).shutdown()
    elif fault == "another version":
        executor.submit = lambda function, _source, packed: function("other", packed)
    check_proof(modmax.solve(GRAPH, executor=executor, certificate=True, threads=1))
    assert caplog.text.count("The executor failed") == 1


@pytest.mark.parametrize("status", ["time_limit", "interrupted"])
def test_tasks_that_never_return_do_not_hold_up_the_end(status, use_strategy, monkeypatch):
    use_strategy(STRATEGIES["branching"])
    monkeypatch.setattr(pacing, "SHORTEST_TASK", 0.002)
    clock = [0.0]
    monkeypatch.setattr("modmax.runtime.stop._now", lambda: clock[0])

    def fate():
        if len(executor.futures) == 2 and status == "interrupted":
            signal.raise_signal(signal.SIGINT)
        elif len(executor.futures) == 2:
            clock[0] = 100.0
        return "stuck"

    executor = Unreliable(fate)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        result = modmax.solve(GRAPH, executor=executor, certificate=True)
    except modmax.Interrupted as stopped:
        result = stopped.result
    finally:
        signal.signal(signal.SIGINT, previous)
    assert result.status == status
    assert [future.cancelled() for future in executor.futures] == [True, True]
    assert modmax.verify(GRAPH, result.certificate).upper_bound > modmax.solve(GRAPH).quality


def test_the_window_follows_the_workers():
    paced = pacing.Pacing()
    for n_workers in (64, 3):
        for _ in range(200):
            paced.adjust(max(paced.window / n_workers - 1, 0.0), 1.0, was_full=True)
        assert n_workers < paced.window < 2 * n_workers


def test_a_process_pool_is_an_executor(use_strategy, caplog):
    use_strategy(STRATEGIES["branching"])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        check_proof(modmax.solve(GRAPH, executor=pool, certificate=True, time_limit=None))
    assert "executor failed" not in caplog.text


def n_tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.filterwarnings("ignore")
def test_a_proof_on_dask_survives_the_loss_of_a_worker(tmp_path, use_strategy, caplog):
    from distributed import Client

    use_strategy(STRATEGIES["branching"])
    with dask_cluster(tmp_path) as (address, processes), Client(address) as client:
        client.wait_for_workers(2)
        executor, futures = client.get_executor(pure=False), []
        submit = executor.submit

        def submit_and_kill(*arguments):
            futures.append(submit(*arguments))
            if len(futures) == 2:  # Each worker has a task, and must first load modmax.
                wait_until(lambda: all(client.processing().values()) or futures[0].done())
                processes[1].kill()
            return futures[-1]

        executor.submit = submit_and_kill
        check_proof(modmax.solve(GRAPH, executor=executor, certificate=True, time_limit=None))
        assert len(client.nthreads()) == 1
        assert "executor failed" not in caplog.text

        hard = tmp_path / "hard.csv"
        nx.write_edgelist(nx.gnm_random_graph(40, 200, seed=1), hard, delimiter=",", data=False)
        before = n_tasks_run(client)
        done = run("solve", hard, "--scheduler", address, "--json", "--time-limit", "inf")
        assert json.loads(done.stdout)["status"] == "optimal"
        assert "executor failed" not in done.stderr
        assert n_tasks_run(client) > before


@pytest.mark.filterwarnings("ignore")
def test_a_proof_on_dask_survives_the_loss_of_the_scheduler(tmp_path, use_strategy, caplog):
    from distributed import Client

    use_strategy(STRATEGIES["branching"])
    with dask_cluster(tmp_path) as (address, processes), Client(address, timeout=5) as client:
        processes[0].kill()
        wait_until(lambda: client.status != "running")  # It takes tasks while it tries again.
        check_proof(modmax.solve(GRAPH, executor=client, certificate=True))
    assert "scheduler was lost" in caplog.text
    assert "calling callback" not in caplog.text


def test_what_is_no_executor_is_refused():
    with pytest.raises(modmax.InputError, match="not a concurrent"):
        modmax.solve(GRAPH, executor="tcp://127.0.0.1:8786")
    with pytest.raises(modmax.InputError, match="ip engine has no executor"):
        modmax.solve(GRAPH, executor=Executor(), engine="ip")


def test_a_class_is_no_executor():
    with pytest.raises(modmax.InputError, match="Give an instance"):
        modmax.solve("example:karate", executor=ProcessPoolExecutor)
