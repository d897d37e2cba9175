"""Studies give one table, however they are run, stopped or resumed."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import networkx as nx
import polars as pl
import pytest
from processes import dask_cluster, wait_until
from scipy.stats import binomtest

import modmax
from modmax.analysis.studies.networks import gather
from modmax.analysis.studies.summaries import wilson

# It logs each call, and waits at the fourth network for as long as the file "hold" exists.
LOGGED_METHOD = """
import os, pathlib, random, time
HERE = pathlib.Path(__file__).parent

def halves(graph):
    with (HERE / "calls").open("a") as log:
        print(graph.number_of_edges(), len(graph), os.getppid(), file=log)
    while (HERE / "hold").exists() and len((HERE / "calls").read_text().splitlines()) > 3:
        time.sleep(0.02)
    print("noise")
    return {node: random.randrange(2) for node in graph}
"""
ARGUMENTS = ["study", "random:planted:6", "--method", "louvain", "--method", "logged:halves"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "logged.py").write_text(LOGGED_METHOD)
    return tmp_path


def start(folder, *flags):
    command = [sys.executable, "-m", "modmax", *ARGUMENTS, *flags]
    with (folder / "notes").open("w") as notes:
        return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=notes)


def calls(folder):
    path = folder / "calls"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def table_in(folder):
    return pl.read_csv(folder / "modmax-study" / "runs.csv").drop("seconds")


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serial")
    (folder / "logged.py").write_text(LOGGED_METHOD)
    assert start(folder, "--threads", "1").wait() == 0
    table = table_in(folder)
    assert table["status"].to_list() == ["ok"] * 12
    assert table.filter(method="louvain")["label_ami"].min() > 0.5
    return table


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_a_killed_study_resumes_and_repeats_nothing_finished(folder, serial):
    (folder / "hold").touch()
    process = start(folder, "--threads", "1")
    # Six searches, six runs of Louvain, and three of the other method.
    wait_until(
        lambda: len(list(folder.glob("modmax-study/tasks/*.json"))) == 15 and calls(folder)[3:]
    )
    process.kill()
    process.wait()
    (folder / "hold").unlink()
    assert start(folder).wait() == 0
    assert table_in(folder).equals(serial)
    assert len(calls(folder)) == 6 + 1
    assert start(folder).wait() == 0
    assert len(calls(folder)) == 6 + 1


@pytest.fixture
def on_dask(folder):
    """Start a study that waits at its fourth network. Yield the scheduler, workers and study."""
    with dask_cluster(folder) as (address, processes):
        (folder / "hold").touch()
        processes.append(start(folder, "--scheduler", address))
        wait_until(lambda: calls(folder)[3:])
        yield processes


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_a_study_survives_the_loss_of_a_dask_worker(folder, serial, on_dask):
    victim = next(worker for worker in on_dask if worker.pid == int(calls(folder)[3][2]))
    victim.send_signal(signal.SIGKILL)
    victim.wait()
    (folder / "hold").unlink()
    assert on_dask[-1].wait(300) == 0
    assert table_in(folder).equals(serial)


def test_the_loss_of_the_scheduler_is_explained(folder, on_dask):
    on_dask[0].kill()
    assert on_dask[-1].wait(300) == 2
    assert "scheduler was lost" in (folder / "notes").read_text()
    assert "Traceback" not in (folder / "notes").read_text()


def test_a_crash_or_a_hang_is_one_failed_row():
    methods = {
        "exits": lambda graph: os._exit(3),
        "hangs": lambda graph: time.sleep(1000),
        "threads": lambda graph: dict.fromkeys(
            graph, 1 / (int(os.environ["OMP_NUM_THREADS"]) == 1)
        ),
    }
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        study = modmax.study([nx.complete_graph(4)], methods, method_time_limit=2, executor=pool)
    assert study.runs["status"].to_list() == ["failed", "timed out", "ok"]
    assert study.runs["note"][0] == "its process ended with code 3"
    assert study.success["success_rate"].to_list() == [0, 0, 1]


def test_only_what_changed_is_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr(modmax.Study, "save", lambda *_: None)

    def n_stored_before(graphs, **options):
        counts = []
        modmax.study(graphs, "cnm", out=tmp_path, progress=lambda *n: counts.append(n), **options)
        return counts[0]

    graphs = {"path": nx.path_graph(5), "ring": nx.cycle_graph(5)}
    assert n_stored_before(graphs) == (0, 4)
    graphs["ring"].edges[0, 1]["weight"] = 2
    assert n_stored_before(graphs, seeds=2) == (2, 6)
    next(tmp_path.glob("tasks/*")).write_text("{")
    assert n_stored_before(graphs, seeds=2, resolution=2)[0] == 0


def test_an_unproven_network_never_counts():
    graphs = {"hard": nx.gnm_random_graph(150, 900, seed=1), "easy": nx.path_graph(2)}
    labels = {"hard": {node: node % 2 for node in range(100)}}
    study = modmax.study(graphs, "leiden", time_limit=0.2, labels=labels)
    hard, easy = study.runs.to_dicts()
    assert (hard["proven"], hard["gop"], hard["ami_is_exact"]) == (False, None, False)
    assert hard["optimal"] is not True
    assert study.networks["quality"][0] >= hard["quality"] - 1e-12
    assert hard["gop_low"] < hard["gop_high"]
    assert abs(hard["label_ami"]) < 0.1
    assert (easy["optimal"], study.success["networks"][0]) == (True, 1)


def test_the_network_that_cannot_meet_the_constraints_is_named():
    with pytest.raises(modmax.InfeasibleError, match=r"^pair: no partition meets"):
        modmax.study({"ring": nx.cycle_graph(5), "pair": nx.path_graph(2)}, n_communities=3)


def test_a_conflict_that_needs_a_search_is_a_note(tmp_path):
    ring = nx.cycle_graph(5)  # Two communities cannot part the neighbours on an odd ring.
    study = modmax.study([ring], "leiden", max_communities=2, apart=list(ring.edges), out=tmp_path)
    assert "no partition meets the constraints" in study.networks["note"][0]
    assert study.runs["status"].to_list() == ["failed"]


@pytest.mark.parametrize(("hits", "count"), [(0, 80), (44, 80), (7, 7)])
def test_intervals_are_wilsons(hits, count):
    expected = binomtest(hits, count).proportion_ci(method="wilson")
    assert wilson(hits / count, count) == pytest.approx(tuple(expected))


def test_random_families_are_seeded_and_of_the_papers_size():
    one, other = (
        gather(["random:er", "random:ba", "random:lfr:1"], None, modmax.Problem) for _ in "ab"
    )
    assert all(125 <= network.graph.n_edges <= 153 for network in one[:20])
    assert [n.graph.edges().targets.tolist() for n in one] == [
        n.graph.edges().targets.tolist() for n in other
    ]
    assert [network.family for network in one[9:11]] == ["er", "ba"]


def test_other_peoples_files_are_not_replaced(tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(modmax.InputError, match="would replace"):
        modmax.study(["example:karate"], out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["runs.csv"]
