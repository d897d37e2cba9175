"""A problem stays whole when a result, a certificate or a table of constraints is passed on."""

import networkx as nx
import pytest
from command import run
from samples import workbook

import modmax

GRAPH = nx.barbell_graph(4, 1)


@pytest.mark.parametrize("options", [{"max_size": 5}, {"resolution": 1}])
def test_options_do_not_accept_a_proof_under_further_constraints(options):
    result = modmax.solve(GRAPH, max_size=5, together=[[0, 8]], certificate=True)
    assert modmax.verify(GRAPH, result.certificate, max_size=5, together=[[8, 0]]).optimal
    with pytest.raises(modmax.CertificateError, match="kept together"):
        modmax.verify(GRAPH, result.certificate, **options)


def test_a_saved_result_brings_its_problem(tmp_path):
    result = modmax.solve(GRAPH, objective="cpm", resolution=0.3, max_size=3)
    modmax.write(result, tmp_path / "result.json")
    for saved in (tmp_path / "result.json", modmax.load(tmp_path / "result.json")):
        assert modmax.quality(GRAPH, saved) == pytest.approx(result.quality)
        assert modmax.detect(GRAPH, start=saved).problem.record() == result.problem.record()


def test_fixed_nodes_come_in_any_form(tmp_path):
    result = modmax.solve(GRAPH, together=[[0, 8]])
    (tmp_path / "a.xlsx").write_bytes(workbook(A=[("node", "group"), *result.membership.items()]))
    for fixed in (result, result.to_pandas(), result.to_polars(), tmp_path / "a.xlsx"):
        assert modmax.solve(GRAPH, fixed=fixed).communities == result.communities


def test_a_second_table_of_constraints_is_not_dropped():
    done = run("solve", "example:karate", "--apart", "a.csv", "--apart", "b.csv")
    assert (done.returncode, "--apart takes one file" in done.stderr) == (2, True)
