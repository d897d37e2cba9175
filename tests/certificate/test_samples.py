"""The samples that come with the format's specification get their verdicts."""

import json
from fractions import Fraction
from pathlib import Path

import pytest

import modmax

FOLDER = Path(__file__).parent.parent / "stored" / "certificates-3"
CASES = json.loads((FOLDER / "index.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["certificate"])
def test_a_sample_gets_its_verdict(case):
    table, path = FOLDER / case["graph"], FOLDER / case["certificate"]
    layer = "layer" if b"layer" in table.read_bytes().splitlines()[0] else None
    graph = modmax.read(
        table, weight="weight", layer=layer, directed=case["directed"], two_mode=case["two_mode"]
    )
    if case["accepted"]:
        verified = modmax.verify(graph, path)
        assert verified.optimal == case["optimal"]
        assert verified.exact_bound == Fraction(case["bound"])
        assert verified.quality == float(Fraction(case["quality"]))
    else:
        with pytest.raises(modmax.CertificateError, match=rf"^record {case['record']}\b") as caught:
            modmax.verify(graph, path)
        assert caught.value.record == case["record"]
