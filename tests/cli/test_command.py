"""The command, run as users run it."""

import json
import os
import subprocess
import sys
from fractions import Fraction
from itertools import chain

import pytest
from command import EDGES, run

import modmax


def test_summary():
    done = run("solve", "example:karate")
    assert done.returncode == 0
    assert "34 nodes, 78 edges, undirected, unweighted" in done.stderr
    assert "Proven optimal" in done.stdout
    assert "0.4197896" in done.stdout


def test_json_from_standard_input_and_to_a_file(tmp_path):
    done = run("solve", "-", "--json", "-o", tmp_path / "out.json", input=EDGES)
    record = json.loads(done.stdout)
    assert record == json.loads((tmp_path / "out.json").read_text())
    assert record["modularity"] == record["upper_bound"] == pytest.approx(5 / 14)
    assert record["communities"] == [["a", "b", "c"], ["d", "e", "f"]]
    expected = {"nodes": 6, "edges": 7, "gap": 0, "status": "optimal", "format_version": 2}
    assert record.items() >= expected.items()


def test_certificate_is_written_verified_and_rejected_for_another_graph(tmp_path):
    proof = tmp_path / "karate.cert"
    assert run("solve", "example:karate", "--certificate", proof).returncode == 0
    assert "its partition is optimal" in run("verify", "example:karate", proof).stdout
    assert json.loads(run("verify", "example:karate", proof, "--json").stdout)["optimal"] is True
    rejected = run("verify", "example:davis", proof)
    assert (rejected.returncode, rejected.stdout) == (1, "")
    assert "record 1 (claim): it is for another graph" in rejected.stderr


def test_verify_insists_on_a_partition_and_on_an_optimum(tmp_path):
    proof, groups = tmp_path / "bound.cert", tmp_path / "groups.csv"
    run("solve", "example:karate", "--gap", 0.5, "--certificate", proof, "-o", groups)
    flags = ["verify", "example:karate", proof, "--partition", groups]
    done = run(*flags, "--require-optimal", "--json")
    record = json.loads(done.stdout)
    assert (done.returncode, record["optimal"], record["tolerance"]) == (1, False, None)
    assert record["quality"] < Fraction(record["exact_bound"]) <= record["upper_bound"]
    assert sum(map(len, record["communities"])) == 34
    groups.write_text("node,community\n" + "".join(f"{node},0\n" for node in range(34)))
    rejected = run(*flags)
    assert (rejected.returncode, "another partition" in rejected.stderr) == (1, True)


def test_optima(tmp_path):
    ring = "a,b\nb,c\nc,d\nd,e\ne,a\n"
    done = run("optima", "-", "-o", tmp_path / "all.csv", input=ring)
    assert "Optimal partitions: 5. The list is complete." in done.stdout
    assert (tmp_path / "all.csv").read_text().startswith("node,partition 0,partition 1,")
    record = json.loads(run("optima", "-", "--json", "--limit", 2, input=ring).stdout)
    assert (record["complete"], record["count_is_exact"], len(record["partitions"])) == (
        False,
        False,
        2,
    )


def test_audit(tmp_path):
    (tmp_path / "mine.csv").write_text("a,1\nb,1\nc,2\nd,2\ne,2\nf,2\n")
    done = run("audit", "-", tmp_path / "mine.csv", "-o", tmp_path / "audit.json", input=EDGES)
    assert "not optimal" in done.stdout
    record = json.loads((tmp_path / "audit.json").read_text())
    assert (record["gop"], record["misplaced_nodes"]) == (pytest.approx(12 / 35), ["c"])


def test_profile(tmp_path):
    done = run("profile", "-", "--low", 0, "--high", 1, "-o", tmp_path / "p.json", input=EDGES)
    assert "Proven pieces: 2 of 2." in done.stdout
    assert json.loads((tmp_path / "p.json").read_text())["pieces"][0]["exact_high"] == "2/7"


def test_detect_and_split(tmp_path):
    done = run("detect", "example:karate", "--method", "paris", "--communities", 2, "--json")
    record = json.loads(done.stdout)
    assert (record["status"], record["upper_bound"], record["gap"]) == ("heuristic", None, None)
    assert (record["method"], len(record["communities"])) == ("paris", 2)
    (tmp_path / "start.json").write_text(done.stdout)
    done = run(
        "detect", "example:karate", "--start", tmp_path / "start.json", "--split", 0, "--json"
    )
    assert sorted(chain(*json.loads(done.stdout)["communities"])) == record["communities"][0]
    assert "Found by leiden" in run("detect", "example:karate", "--iterations", "inf").stdout


def test_from_a_spreadsheet_to_several_files_in_one_command(tmp_path):
    (tmp_path / "calls.csv").write_text(
        "day;who;whom\n" + "".join(f"Mon;{e[0]};{e[2]}\n" for e in EDGES.split())
    )
    outputs = ["a.svg", "a.xlsx", "a.gexf", "a.clu"]
    flags = ["--source", "who", "--target", "whom", *chain(*(("-o", name) for name in outputs))]
    assert run("solve", "calls.csv", *flags, cwd=tmp_path).returncode == 0
    assert "proven optimal" in (tmp_path / "a.svg").read_text()
    for name in outputs[1:]:
        loaded = modmax.load(tmp_path / name, [edge.split(",") for edge in EDGES.split()])
        assert loaded.communities == [set("abc"), set("def")]


def test_one_output_that_fails_does_not_lose_the_others(tmp_path):
    flags = ["--figure", "dendrogram", "-o", "tree.png", "-o", "out.csv"]
    done = run("detect", "-", *flags, input=EDGES, cwd=tmp_path)
    assert (done.returncode, [path.name for path in tmp_path.iterdir()]) == (2, ["out.csv"])
    assert "cnm, paris or girvan-newman" in done.stderr


def test_compare_and_report(tmp_path):
    done = run("compare", "-", "--method", "cnm", "--json", "-o", tmp_path / "t.csv", input=EDGES)
    rows = json.loads(done.stdout)["methods"]
    assert [(row["method"], row["gop"], row["ami"]) for row in rows] == [
        ("optimum", 1, 1),
        ("cnm", 1, 1),
    ]
    assert (tmp_path / "t.csv").read_text().startswith("method,status,modularity,communities,gop,")
    done = run("report", "-", "-o", tmp_path / "page.html", input=EDGES)
    assert "girvan-newman" in done.stdout
    assert "Proven optimal" in (tmp_path / "page.html").read_text()
    assert "-o FILE.html" in run("report", "example:karate").stderr


def test_export(tmp_path):
    assert run("export", "-", "-o", tmp_path / "model.lp", input=EDGES).returncode == 0
    assert "x_0_1" in (tmp_path / "model.lp").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "missing.csv: No such file"),
        (["edges.csv", "--resolution", "-1"], "resolution cannot be -1"),
        (["edges.csv", "-o", "edges.csv"], "is the input file"),
        (["edges.csv", "-o", "no/out.csv"], "create the folder"),
        (["edges.csv", "-o", "out.doc"], ".csv, .xlsx, .json"),
    ],
)
def test_bad_input_exits_with_2_and_changes_nothing(arguments, message, tmp_path):
    (tmp_path / "edges.csv").write_text(EDGES)
    done = run("solve", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == [EDGES]


def test_help_imports_nothing_heavy():
    code = "import sys, modmax.cli; print({'numpy', 'numba', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_works_without_a_writable_cache_and_says_that_it_compiles(tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"MODMAX_CACHE_DIR": str(tmp_path / "file")}
    done = run("solve", "-", input="a,b\n", env=environment)
    assert "Set MODMAX_CACHE_DIR" in done.stderr
    assert "Compiling" in done.stderr
    assert "Proven optimal" in done.stdout


def test_a_saved_result_brings_its_objective_to_an_audit():
    signed = "a,b,1\nb,c,1\na,c,-5\n"
    flags = ["--objective", "correlation", "--json"]
    record = json.loads(run("solve", "-", *flags, input=signed).stdout)
    assert record.items() >= {"objective": "correlation", "quality": 1, "disagreement": 1}.items()
    saved = run("detect", "example:karate", "--resolution", 2, "--json").stdout
    done = run("audit", "example:karate", "-", input=saved)
    assert "modularity at resolution 2" in done.stdout
