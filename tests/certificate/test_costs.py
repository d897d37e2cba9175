"""A proof is small and waits on disk, and a small file cannot make the checker do much."""

import pickle
import tempfile
import tracemalloc
import zlib

import networkx as nx
import numpy as np
import pytest
from forgery import opened

import modmax
from modmax import Certificate, CertificateError
from modmax.certificate import spool
from modmax.certificate.claim import pack_claim
from modmax.certificate.records import pack
from modmax.exact.bounds import coarse_duals

KARATE = modmax.Problem("example:karate")
RING = modmax.Problem(nx.cycle_graph(3000))
SPARSE = modmax.Problem(nx.connected_watts_strogatz_graph(200, 4, 0.1, seed=1))
NO_PAIRS = np.zeros((0, 2), int)
SEARCH = pack({"record": "search", "part": 0, "threshold": "0"}, {})


def unpadded(record):
    """Compress a record as far as zlib can, and leave it no more room than that gives."""
    data = zlib.compress(zlib.decompressobj().decompress(record[4:]), 9)
    return len(data).to_bytes(4, "little") + data


def rejection(problem, *records):
    """Return why these records fail for one part of all nodes, and the most memory in use."""
    count = problem.graph.n_nodes
    claim = pack_claim(problem, np.arange(count), 1e9, relaxed=False, constrained=False)
    parts = pack({"record": "parts"}, {"parts": np.zeros(count, int)})
    tracemalloc.start()
    try:
        with pytest.raises(CertificateError) as caught:
            modmax.verify(problem, Certificate([claim, parts, *records]))
        return str(caught.value), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def closing(n_rows, length, **more):
    arrays = {
        "entries 0": np.zeros((n_rows, length), np.int8),
        "coefficients 0": np.ones((1, length), np.int8),
        "multipliers 0": np.ones(n_rows, np.int8),
    }
    values = {"record": "close", "rows": ["vector"], "unit": "1", "factor unit": "1"}
    return unpadded(pack(values, arrays | more))


@pytest.mark.parametrize(
    ("problem", "shape", "more", "message"),
    [
        (KARATE, (67_000, 32), {}, "more integers than its length allows"),
        (KARATE, (200, 255), {}, "more terms than its length allows"),
        (KARATE, (1, 30_000), {}, "more terms than its length allows"),
        (KARATE, (1, 3), {"spare": np.arange(10**6) % 2}, "more bytes than its length allows"),
        (RING, (1, 3), {"factor": np.ones((3000, 1), int)}, "more terms than its length allows"),
    ],
    ids=["rows", "terms", "one long row", "bytes", "a thin factor"],
)
def test_a_small_step_cannot_stand_for_a_large_one(problem, shape, more, message):
    step = closing(*shape, **more)
    fault, peak = rejection(problem, SEARCH, step)
    assert len(step) < 3000
    assert message in fault
    assert peak < 10**7


@pytest.mark.parametrize(
    ("n_edges", "message"), [(4_000_000, "more integers than"), (79, "more edges than the part")]
)
def test_a_flow_has_no_more_edges_than_the_graph(n_edges, message):
    rejection(KARATE, pack({"record": "flow", "part": 0}, {}))  # So that Numba is loaded.
    values = {"record": "flow", "part": 0, "sweeps": 0, "divisor": 1}
    fault, peak = rejection(KARATE, unpadded(pack(values, {"edges": np.zeros((n_edges, 2), "i1")})))
    assert message in fault
    assert peak < 10**7


def test_waiting_branches_take_no_copy_of_the_graph():
    values = {"record": "branch", "rows": [], "unit": "1"}
    step = pack(values, {"together": NO_PAIRS, "apart": NO_PAIRS, "split": np.array([[0, 1]])})
    (_, shallow), (fault, deep) = (rejection(RING, SEARCH, *[step] * depth) for depth in (2, 40))
    assert "record 44: it is missing" in fault
    assert deep - shallow < 38 * 3000


def test_a_version_2_record_has_a_limited_room_too(tmp_path):
    header = b'{"values": {}, "arrays": [["rows 0", "<u1", [100000, 32]]]}\n'
    data = zlib.compress(header + bytes(3_200_000))
    path = tmp_path / "old.cert"
    path.write_bytes(b"modmax-certificate 2\n" + len(data).to_bytes(4, "little") + data)
    with pytest.raises(CertificateError, match="more bytes than its length allows"):
        modmax.verify(KARATE, path)


def test_multipliers_are_rounded_coarsely_and_the_search_is_the_same(monkeypatch):
    coarse = modmax.solve(SPARSE, certificate=True)
    monkeypatch.setattr(coarse_duals, "LEAST_ROWS", 10**9)
    plain = modmax.solve(SPARSE, certificate=True)
    assert modmax.verify(SPARSE, coarse.certificate, modmax.solve(SPARSE)).optimal
    assert len(opened(coarse.certificate)) == len(opened(plain.certificate))
    assert coarse.certificate.nbytes < 0.85 * plain.certificate.nbytes


def test_a_proof_waits_on_disk_and_survives_pickling(monkeypatch):
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 1)
    certificate = modmax.solve(SPARSE, certificate=True).certificate
    in_memory = sum(len(record) for record in certificate.records if isinstance(record, bytes))
    assert in_memory < 0.1 * certificate.nbytes
    assert modmax.verify(SPARSE, pickle.loads(pickle.dumps(certificate))).optimal


def test_no_room_for_the_proof_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(modmax.InputError, match="Set TMPDIR"):
        modmax.solve(KARATE, certificate=True)
