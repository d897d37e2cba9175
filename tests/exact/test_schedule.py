"""A search uses as many threads as it is given, and their number does not show in its result."""

import threading

import networkx as nx
import pytest
from solver_stages import STRATEGIES

import modmax
from modmax.exact.search import schedule
from modmax.exact.settings import Settings


@pytest.fixture(autouse=True)
def widen_quickly(monkeypatch):
    monkeypatch.setattr(schedule, "WORK_PER_PLACE", 100_000)
    monkeypatch.setattr(schedule, "WORK_BEFORE_THREADS", -1)


class Meeting:
    """A search whose later tasks end only if 24 of them run at once."""

    is_done, work = False, 10**7

    def __init__(self):
        self.numbers, self.barrier = iter(range(8 + 24)), threading.Barrier(24, timeout=60)
        self.started = iter(range(8 + 24))

    def next_task(self):
        return None if next(self.numbers, None) is None else self

    def run(self, _workers):
        if next(self.started) >= 8:
            self.barrier.wait()

    def finish(self, _task):
        pass


def test_more_than_eight_threads_work_at_once():
    advancing = schedule.run_searches(iter([Meeting()]), Settings.checked(0, 24, None))
    assert len(list(advancing)) == 8 + 24


def test_a_wide_window_gives_the_same_proof_on_any_threads(use_strategy):
    use_strategy(STRATEGIES["branching"])
    graph = nx.gnm_random_graph(15, 40, seed=2)
    one, many = (modmax.solve(graph, threads=n, certificate=True) for n in (1, 20))
    assert one.status == "optimal"
    assert list(map(bytes, one.certificate.records)) == list(map(bytes, many.certificate.records))
