"""Under constraints, optima, infeasibility and certificates equal those of brute force."""

import random
from collections import Counter
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from brute_force import Oracle, all_partitions, as_sets, at_least
from constrained import cases
from forgery import check_mutants, closed, opened
from solver_stages import STRATEGIES

import modmax
from modmax import CertificateError, InfeasibleError
from modmax.certificate.limits import Limits, RowKind
from modmax.exact.memory import Memory
from modmax.exact.strategy import Strategy
from modmax.runtime.errors import NoPartitionError

IN_TURN = [Strategy(), Strategy(), *STRATEGIES.values()]


def test_optima_infeasibility_and_certificates(seeds, use_strategy):
    for seed, loose, options, oracle in cases(seeds):
        use_strategy(random.Random(seed).choice(IN_TURN))
        if oracle is None:
            with pytest.raises(InfeasibleError):
                modmax.solve(loose, **options)
            continue
        states, most, rounding = [], float(oracle.maximum), oracle.rounding
        result = modmax.solve(oracle.problem, certificate=True, progress=states.append)
        verified = modmax.verify(loose.graph, result.certificate)
        assert (result.status, verified.optimal) == ("optimal", True), seed
        assert oracle.allows(result.labels), seed
        assert most - 1e-9 * oracle.scale < verified.quality <= most <= verified.upper_bound, seed
        assert result.quality == pytest.approx(verified.quality, abs=rounding), seed
        assert all(s.quality - rounding < most < s.upper_bound + rounding for s in states), seed
        assert verified.problem.record() == oracle.problem.record(), seed

        within = 0.02 * (seed % 7 == 0)
        expected, found = oracle.optima(within), modmax.optima(result, within=within, limit=60)
        listed = {as_sets(found.partitions.labels(n)) for n in range(len(found.partitions))}
        assert listed <= set(expected), seed
        assert (found.complete, len(listed)) == (len(expected) <= 60, min(len(expected), 60)), seed


def test_a_certificate_never_passes_for_a_looser_problem(seeds):
    n_tighter = 0
    for *_, oracle in cases(at_least(30, seeds[::3])):
        if oracle is None or not oracle.problem.constraints:
            continue
        certificate = modmax.solve(oracle.problem, certificate=True).certificate
        loose = oracle.problem.without_constraints()
        with pytest.raises(CertificateError, match="it is for"):
            modmax.verify(loose, certificate)
        if Oracle(loose).maximum > oracle.maximum + Fraction(1, 10**6):
            contents, n_tighter = opened(certificate), n_tighter + 1
            for name in oracle.problem.constraints.record():
                contents[0][0].pop(name)
            if loose.sizes is None:
                contents[0][0].pop("node_size", None)
            with pytest.raises(CertificateError):
                modmax.verify(loose, closed(contents))
    assert n_tighter > 5


def test_no_mutation_makes_a_false_bound_pass(seeds, use_strategy):
    outcomes = Counter()
    for seed, _, _, oracle in cases(at_least(40, seeds[::2])):
        if oracle is not None:
            use_strategy(random.Random(seed).choice(IN_TURN))
            certificate = modmax.solve(oracle.problem, certificate=True).certificate
            outcomes += check_mutants(oracle, certificate, 8, random.Random(seed))
    assert min(outcomes["accepted"], outcomes["rejected"], outcomes["lie rejected"]) > 3


def test_every_row_holds_for_every_partition_within_the_limits(seeds):
    partitions = all_partitions(7)
    members, counts = partitions[:, :, None] == np.arange(7), partitions.max(axis=1) + 1
    for seed in seeds:
        rng = np.random.default_rng(seed)
        sizes = rng.integers(0, rng.choice([2, 5, 10**4]), 7) + seed % 2
        least, most = np.sort(rng.integers(0, sizes.sum() + 1, 2)).tolist()
        limits = Limits(sizes, least // 3, most, *np.sort(rng.integers(1, 8, 2)).tolist())
        loads = sizes @ members
        fits = (loads <= most) & ((loads >= limits.least) | ~members.any(axis=1))
        allowed = partitions[fits.all(axis=1) & (limits.least_count <= counts)]
        for kind in RowKind:
            entries = rng.permutation(7)[: rng.integers(1, 8)]
            if kind in (RowKind.MOST_SIZE, RowKind.LEAST_SIZE):
                entries = entries[:1]
            if kind == RowKind.TREE:
                entries = np.append(entries, rng.integers(0, np.arange(1, len(entries))))
            if kind == RowKind.GROUPS:
                entries = rng.integers(0, rng.integers(1, 5), 7)
            row = limits.row(kind, entries)
            assert len(row.first) == limits.count_terms(kind, entries)
            sums = (allowed[:, row.first] == allowed[:, row.second]) @ row.coefficients
            assert (sums <= row.limit).all(), (seed, kind)


def test_a_partition_that_breaks_a_constraint_is_rejected():
    contents = opened(modmax.solve("example:karate", max_size=9, certificate=True).certificate)
    contents[0][1]["communities"] = np.array(modmax.solve("example:karate").labels)
    with pytest.raises(CertificateError, match="breaks the constraint max_size"):
        modmax.verify("example:karate", closed(contents))


def test_a_graph_too_large_for_the_constraints_gets_the_bound_without_them(monkeypatch):
    maximum = modmax.solve("example:karate", max_communities=2).quality
    monkeypatch.setattr(Memory, "has_room_for_limits", lambda *_: False)
    result = modmax.solve("example:karate", max_communities=2, certificate=True)
    assert (result.status, result.n_communities) == ("memory_limit", 2)
    assert "ignores them" in result.notes[0]
    verified = modmax.verify(result, result.certificate)
    assert result.quality <= maximum < verified.upper_bound == pytest.approx(0.4197896)
    assert modmax.solve("example:karate", max_communities=4).status == "optimal"


def test_running_out_of_time_is_not_infeasibility(use_strategy):
    use_strategy(Strategy(heuristics=False))
    ring = [[node, (node + 1) % 7] for node in range(7)]
    with pytest.raises(NoPartitionError, match="more time"):
        modmax.solve(nx.path_graph(7), apart=ring, max_communities=2, time_limit=0)
    with pytest.raises(InfeasibleError):
        modmax.solve(nx.path_graph(7), apart=ring, max_communities=2)


def test_the_integer_program_refuses_constraints(tmp_path):
    with pytest.raises(modmax.InputError, match="takes no constraints"):
        modmax.solve("example:karate", max_size=9, engine="ip")
    with pytest.raises(modmax.InputError, match="takes no constraints"):
        modmax.export_ip("example:karate", tmp_path / "program.lp", max_size=9)
