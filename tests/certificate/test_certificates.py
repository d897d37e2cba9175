"""Every certificate that the solver writes is accepted, and nothing false is."""

import random
import subprocess
import sys
import zlib
from collections import Counter
from fractions import Fraction
from itertools import accumulate, cycle

import networkx as nx
import numpy as np
import pytest
from brute_force import Case, Oracle, all_modularities, at_least, random_case, varied_problem
from forgery import check_mutants, closed, lower, opened
from formulas import KINDS
from solver_stages import STRATEGIES

import modmax
from modmax import CertificateError
from modmax.exact.strategy import Strategy


@pytest.fixture
def certify(use_strategy):
    """Solve with a certificate, by the given strategy."""

    def certify(case, strategy, **options):
        use_strategy(strategy)
        return modmax.solve(case.graph, resolution=case.resolution, certificate=True, **options)

    return certify


@pytest.mark.parametrize("name", ["all", *STRATEGIES])
def test_proofs_verify(name, seeds, certify):
    for seed in seeds:
        case = random_case(seed)
        result = certify(case, STRATEGIES.get(name, Strategy()))
        verified = modmax.verify(case.graph, result.certificate)
        assert (verified.optimal, verified.resolution) == (True, case.resolution), seed
        assert verified.modularity == pytest.approx(result.modularity, abs=1e-12), seed
        assert all_modularities(case).max() - 1e-12 < verified.upper_bound, seed
        assert verified.upper_bound < result.upper_bound + 1e-12, seed


@pytest.mark.parametrize("name", ["reductions", "semidefinite", "branching"])
@pytest.mark.parametrize("options", [{"gap": 0.3}, {"gap": 0.02}, {"time_limit": 0}])
def test_unfinished_proofs_verify(name, options, certify):
    case = Case(nx.gnm_random_graph(*((20, 45) if name == "branching" else (45, 120)), seed=3), 1)
    result = certify(case, STRATEGIES[name], **options)
    verified = modmax.verify(case.graph, result.certificate)
    assert result.status != "optimal"
    assert not verified.optimal
    assert modmax.solve(case.graph).modularity - 1e-12 < verified.upper_bound <= result.upper_bound


@pytest.mark.parametrize("scale", [1e-200, 1e200])
@pytest.mark.parametrize("resolution", [1, 3.7, 1e9])
def test_extreme_numbers(scale, resolution):
    graph = [(u, v, w * scale) for u, v, w in nx.les_miserables_graph().edges(data="weight")]
    graph.append(("Valjean", "a speck", scale * 1e-90))
    result = modmax.solve(graph, resolution=resolution, certificate=True)
    assert modmax.verify(graph, result.certificate).optimal


KARATE = Case(nx.Graph(nx.karate_club_graph().edges), 1)


def first_with(contents, name):
    return next(record for record in contents if any(name in part for part in record))


def lower_the_bound(contents):
    del contents[0][0]["tolerance"]
    contents[0][0]["upper bound"] = "4197886/10000000"


def widen_the_tolerance(contents):
    contents[0][0]["tolerance"] = "2/1000000000"


def keep_a_node_with_itself(contents):
    contents[0][0]["together"] = [[0, 0]]


def lower_the_threshold(contents):
    lower(first_with(contents, "threshold")[0], "threshold", 0.01)


def drop_a_branch(contents):
    contents.pop()


def negate_a_multiplier(contents):
    first_with(contents, "multipliers 0")[1]["multipliers 0"][0] *= -1


def inflate_a_multiplier(contents):
    first_with(contents, "multipliers 0")[1]["multipliers 0"][:] = 2**60


def turn_a_hub_into_a_leaf(contents):
    first_with(contents, "coefficients 0")[1]["coefficients 0"][:, 0] = 1


def bound_a_part_twice(contents):
    start = [values["record"] for values, _ in contents].index("search")
    contents += contents[start:]


def merge_across_the_club(contents):
    first_with(contents, "merges")[1]["merges"][0] = 0, 31


def split_the_club(contents):
    first_with(contents, "parts")[1]["parts"][4] = 1


def fix_the_split_pair(contents):
    arrays = next(arrays for _, arrays in contents if len(arrays.get("split", [])))
    arrays["apart"] = np.concatenate([arrays["apart"], arrays["split"]])


@pytest.mark.parametrize(
    ("forge", "message"),
    [
        (lower_the_bound, "proves only"),
        (widen_the_tolerance, "tolerance is negative or too wide"),
        (keep_a_node_with_itself, "has a node twice"),
        (lower_the_threshold, "too high|a pair is fixed"),
        (drop_a_branch, "missing"),
        (negate_a_multiplier, "'multipliers 0' has an entry that is not from 0"),
        (inflate_a_multiplier, "too high|a pair is fixed"),
        (turn_a_hub_into_a_leaf, "too high|a pair is fixed"),
        (bound_a_part_twice, "bounded before"),
        (merge_across_the_club, "may keep apart"),
        (split_the_club, "splits an edge that gains"),
        (fix_the_split_pair, "a pair is fixed"),
    ],
)
def test_forgeries_are_rejected(forge, message, certify):
    contents = opened(certify(KARATE, Strategy(max_rounds=2)).certificate)
    assert modmax.verify(KARATE.graph, closed(contents)).optimal
    forge(contents)
    with pytest.raises(CertificateError, match=message):
        modmax.verify(KARATE.graph, closed(contents))


def test_another_graph_or_resolution_is_rejected():
    certificate = modmax.solve(KARATE.graph, certificate=True).certificate
    for graph in (nx.karate_club_graph(), KARATE.graph.to_directed(), nx.path_graph(34)):
        with pytest.raises(CertificateError, match="another graph"):
            modmax.verify(graph, certificate)
    with pytest.raises(CertificateError, match="resolution 1, not for resolution 2"):
        modmax.verify(KARATE.graph, certificate, resolution=2)


def test_no_mutation_makes_a_false_bound_pass(seeds, use_strategy):
    outcomes = Counter()
    for seed, kind in zip(at_least(40, seeds), cycle(KINDS.values())):
        problem, rng = varied_problem(kind, seed), random.Random(seed)
        use_strategy(rng.choice(list(STRATEGIES.values())))
        certificate = modmax.solve(problem, certificate=True).certificate
        outcomes += check_mutants(Oracle(problem), certificate, 10, rng)
    assert min(outcomes["accepted"], outcomes["rejected"], outcomes["lie rejected"]) > 10


def record_of(content):
    data = zlib.compress(content)
    return len(data).to_bytes(4, "little") + data


def test_damaged_files_get_a_clear_error(seeds, tmp_path):
    path = tmp_path / "proof"
    result = modmax.solve(KARATE.graph, certificate=True)
    result.certificate.save(path)
    whole, start = path.read_bytes(), b"modmax-certificate 3\n"
    assert modmax.verify(KARATE.graph, path).optimal
    damaged = [
        b"",
        whole.replace(b"certificate 3", b"certificate 99"),
        whole + b"more",
        start + b"\xff\xff\xff\xff",
        start + record_of(bytes(10**7)),
        start + record_of(b"[" * 60_000 + b"\n"),
        start + record_of(b"[]\n"),
        start + record_of(b'{"arrays": 1}\n'),
        start + record_of(b'{"arrays": [["a", [1], 0, 9]]}\n123456789'),
        start + record_of(b'{"arrays": [["a", [1], 0, 8]]}\n' + b"\xff" * 8),
        start + record_of(b'{"arrays": [["a", [99999999999], 0, 0]]}\n'),
        start + record_of(b'{"arrays": [["a", [0, 99999999999999999999], 0, 0]]}\n'),
    ]
    for seed in seeds:
        at = random.Random(seed).randrange(len(whole))
        damaged += [whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]]
    for content in damaged:
        path.write_bytes(content)
        with pytest.raises(CertificateError):
            modmax.verify(result.graph, path)


def test_the_checker_loads_nothing_of_the_solver():
    code = (
        "import sys, modmax; modmax.verify;"
        "print([m for m in sys.modules if m.startswith(('modmax.exact', 'modmax.heur', 'numba'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_verify_returns_the_partition_and_rejects_another():
    result = modmax.solve(KARATE.graph, certificate=True)
    renamed = {node: f"group {9 - label}" for node, label in result.membership.items()}
    verified = modmax.verify(KARATE.graph, result.certificate, renamed)
    assert (verified.communities, verified.tolerance) == (result.communities, 0)
    assert verified.exact_bound == Fraction(1277, 3042)
    for moved, how in (({1: "alone"}, "0 and 1 together"), ({33: renamed[0]}, "0 and 33 apart")):
        with pytest.raises(CertificateError, match=f"another partition, which has {how}"):
            modmax.verify(KARATE.graph, result.certificate, renamed | moved)


@pytest.mark.parametrize("form", ["result", "file", "saved"])
def test_a_result_as_the_partition_brings_its_problem(form, tmp_path):
    def in_form(result):
        modmax.write(result, path := tmp_path / "mine.json")
        return {"result": result, "file": path, "saved": modmax.load(path)}[form]

    mine = modmax.detect("example:karate", "cnm")
    pinned = modmax.solve("example:karate", fixed=mine.membership, certificate=True)
    assert modmax.verify("example:karate", pinned.certificate, mine.communities).optimal
    assert modmax.verify("example:karate", pinned.certificate, in_form(pinned)).optimal
    with pytest.raises(modmax.CertificateError, match="34 fixed nodes, not for"):
        modmax.verify("example:karate", pinned.certificate, in_form(mine))


def test_progress_counts_the_bytes(tmp_path):
    certificate = modmax.solve(KARATE.graph, certificate=True).certificate
    certificate.save(tmp_path / "proof")
    ends = accumulate(map(len, certificate.records), initial=0)
    expected, states = [(done, certificate.nbytes) for done in ends], []
    for source in (certificate, tmp_path / "proof"):
        modmax.verify(KARATE.graph, source, progress=lambda *state: states.append(state))
    assert states == 2 * expected
