"""Stopping early, and running on several threads."""

import signal

import networkx as nx
import numpy as np
import pytest

import modmax
from modmax.exact import memory
from modmax.exact.bounds import separation
from modmax.exact.search import schedule, tasks

HARD = nx.gnm_random_graph(150, 900, seed=1)  # Far beyond any proof.
MEDIUM = nx.gnm_random_graph(45, 120, seed=3)
ENGINES = pytest.mark.parametrize("engine", ["auto", "ip"])


def check_unproven(result, graph, status):
    assert result.status == status
    assert result.modularity == pytest.approx(nx.community.modularity(graph, result.communities))
    assert 0.1 < result.modularity < result.upper_bound <= 1
    assert result.gap == pytest.approx(1 - result.modularity / result.upper_bound)


@ENGINES
@pytest.mark.parametrize("time_limit", [0, 0.3])
def test_time_limit(engine, time_limit):
    check_unproven(modmax.solve(HARD, time_limit=time_limit, engine=engine), HARD, "time_limit")


@pytest.mark.parametrize(("engine", "gap"), [("auto", 0.3), ("auto", 0.05), ("ip", 0.3)])
def test_gap(engine, gap):
    result = modmax.solve(MEDIUM, gap=gap, engine=engine)
    check_unproven(result, MEDIUM, "gap_reached")
    assert result.gap <= gap
    assert result.upper_bound >= modmax.solve(MEDIUM).modularity


@ENGINES
def test_ctrl_c(engine):
    sent = []

    def interrupt_once(_state):
        if not sent:
            sent.append(True)
            signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(modmax.Interrupted) as raised:
            modmax.solve(MEDIUM, engine=engine, progress=interrupt_once)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, previous)
    check_unproven(raised.value.result, MEDIUM, "interrupted")


def test_progress_closes_in_on_the_maximum():
    states = []
    maximum = modmax.solve(MEDIUM, progress=states.append).modularity
    assert len(states) > 2
    assert all(s.modularity - 1e-12 <= maximum <= s.upper_bound + 1e-12 for s in states)
    assert states[-1].gap < 1e-9 < states[0].gap


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(schedule, "WORK_BEFORE_THREADS", 0)
    monkeypatch.setattr(separation, "LEAST_SHARED_TERMS", 0)
    monkeypatch.setattr(tasks, "CROSSING_SHARE", 5)
    graph = nx.disjoint_union(nx.grid_2d_graph(9, 9), nx.dodecahedral_graph())  # Many optima.
    runs = []
    for threads in (1, 2, 5):
        states = []
        result = modmax.solve(graph, threads=threads, resolution=3, progress=states.append)
        assert result.status == "optimal"
        runs.append((result.membership, [state[:2] for state in states]))
    assert runs[0] == runs[1] == runs[2]


def test_a_relaxation_that_outgrows_its_room_gives_a_weaker_bound(monkeypatch):
    maximum = modmax.solve(MEDIUM).modularity
    monkeypatch.setattr(memory, "MAX_TERMS", 300)
    result = modmax.solve(MEDIUM, time_limit=0.3)
    check_unproven(result, MEDIUM, "time_limit")
    assert result.upper_bound > maximum


def test_a_proof_that_outgrows_the_memory_ends_with_a_valid_bound(monkeypatch):
    maximum = modmax.solve(MEDIUM).modularity
    monkeypatch.setattr(memory.Memory, "is_spent", property(lambda self: self.held > 50_000))
    result = modmax.solve(MEDIUM, certificate=True)
    check_unproven(result, MEDIUM, "memory_limit")
    assert maximum < modmax.verify(MEDIUM, result.certificate).upper_bound <= result.upper_bound


def test_memory_limit():
    assert modmax.solve(MEDIUM, memory_limit=0.6).status == "optimal"
    with pytest.raises(modmax.InputError, match=r"0\.1 GB is too low .* give 0\.6 or more"):
        modmax.solve(MEDIUM, memory_limit=0.1)


def test_weights_of_very_different_sizes_need_few_tasks():
    for seed in range(10):
        graph, tasks = nx.gnm_random_graph(100, 900, seed=seed), []
        weights = np.random.default_rng(seed).lognormal(0, 4, 900)
        edges = [(*edge, weight) for edge, weight in zip(graph.edges, weights, strict=True)]
        assert modmax.solve(edges, progress=tasks.append).status == "optimal"
        assert len(tasks) < 50, seed


def test_many_components():
    graph = nx.disjoint_union_all([nx.karate_club_graph()] * 40)
    result = modmax.solve(graph, weight=None, resolution=40)
    assert (result.status, result.n_communities) == ("optimal", 160)
    assert result.modularity == pytest.approx(0.4197896, abs=1e-7)
