"""How constraints are given, checked, described and saved."""

import json

import polars as pl
import pytest
from command import run

import modmax
from modmax import Graph, InfeasibleError, InputError, Problem

PATH = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]
ALL = {
    "n_communities": 2,
    "max_communities": 3,
    "min_size": 2,
    "max_size": 3,
    "together": [["b", "a"]],
    "apart": [{"a", "e"}],
    "fixed": {"d": "x", "e": "x", "b": "y"},
}


@pytest.mark.parametrize(
    ("options", "conflict"),
    [
        ({"n_communities": 6}, "n_communities=6 is more than the 5 nodes"),
        ({"n_communities": 4, "together": [["a", "b", "c"]]}, "3 groups of nodes that must stay"),
        ({"n_communities": 3, "max_communities": 2}, "contradict each other"),
        ({"together": [["a", "b"], ["b", "c"]], "apart": [["a", "c"]]}, "'a' and 'c' are together"),
        ({"together": [["a", "b"]], "fixed": {"a": 1, "b": 2}}, "'a' and 'b' are together"),
        ({"max_communities": 2, "apart": [["a", "b", "c"]]}, "3 nodes must all be apart"),
        (
            {"max_size": 2, "together": [["a", "b", "c"]]},
            "'a' with the nodes .* exceeds max_size=2",
        ),
        ({"max_size": 2, "max_communities": 2}, "total size of 5 cannot be divided"),
        ({"min_size": 3, "max_size": 4}, "min_size=3 and max_size=4"),
        ({"min_size": 6}, "total size of 5"),
    ],
)
def test_simple_conflicts_are_named(options, conflict):
    with pytest.raises(InfeasibleError, match=conflict):
        Problem(PATH, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_communities": 0}, "n_communities cannot be 0"),
        ({"max_size": "big"}, "max_size cannot be 'big'"),
        ({"together": ["a", "b"]}, "together must be a list of groups"),
        ({"together": [["a", "z"]]}, "names the node 'z'"),
        ({"apart": [["a", "a"]]}, "lists 'a' twice"),
        ({"fixed": [["a", "b"]]}, "fixed must be a mapping"),
        ({"fixed": {"a": float("nan")}}, "Leave a free node out"),
        ({"resolution": "auto"}, "needs a number of communities"),
        ({"resolution": "auto", "n_communities": 2, "objective": "correlation"}, "no resolution"),
        ({"max_size": 2, "node_size": dict.fromkeys("abcde", 2 / 7)}, "too many digits"),
    ],
)
def test_bad_constraints_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Problem(PATH, **options)


def test_sizes_add_up_as_decimals():
    sizes = {"a": 0.1, "b": 0.2, "c": 0.3, "d": 0.15, "e": 0.15}
    found = modmax.detect(PATH, node_size=sizes, min_size=0.3, max_size=0.3)
    assert found.communities == [{"a", "b"}, {"d", "e"}, {"c"}]


def test_each_broken_constraint_is_named():
    constraints = Problem(PATH, **ALL).constraints
    assert constraints.broken_by([0, 0, 0, 1, 1]) == []
    faults = constraints.broken_by([0, 1, 2, 3, 0]) + constraints.broken_by([0, 0, 0, 0, 1])
    assert {fault.split(":")[0] for fault in faults} == set(ALL)
    assert "apart: 'a' and 'e' are together" in faults


def test_a_saved_result_keeps_its_constraints(tmp_path):
    result = modmax.detect(PATH, **ALL)
    assert "exactly 2 communities, at most 3 communities" in result.verdict
    assert "1 group kept apart and 3 fixed nodes" in result.verdict
    for name in ("result.json", "result.csv"):
        modmax.write(result, tmp_path / name)
    assert modmax.load(tmp_path / "result.json", PATH).verdict == result.verdict
    assert modmax.load(tmp_path / "result.json", PATH).problem.record() == result.problem.record()
    with pytest.raises(InputError, match="breaks max_size"):
        modmax.load(tmp_path / "result.csv", PATH, max_size=2)


@pytest.mark.parametrize("form", [dict, lambda fixed: pl.DataFrame([*fixed.items()], orient="row")])
def test_fixed_nodes_keep_their_labels(form, tmp_path):
    modmax.write(modmax.detect(PATH, fixed=form(ALL["fixed"])), path := tmp_path / "result.json")
    assert (modmax.load(path).fixed, modmax.load(path).fixed_labels) == ([[1], [3, 4]], ["y", "x"])
    assert modmax.load(path, PATH).problem.constraints.options() == {"fixed": ALL["fixed"]}


def test_a_record_cannot_name_other_nodes():
    with pytest.raises(InputError, match="not about the nodes of this graph"):
        Problem.from_record(modmax.read(PATH), {"apart": [[0, -1]]})


def test_only_some_methods_take_constraints():
    with pytest.raises(InputError, match=r"cnm has no option max_size.* louvain, leiden, memetic"):
        modmax.detect(PATH, "cnm", max_size=2)
    cut = modmax.detect(PATH, "cnm", n_communities=3)
    assert (cut.n_communities, cut.problem.constraints.n_communities) == (3, 3)
    assert not cut.cut(2).problem.constraints


def test_split_constrains_the_sub_communities_only():
    whole = modmax.detect(PATH, max_communities=1)
    assert modmax.split(whole, "abcd").n_communities == 2
    assert modmax.split(whole, "abcd", n_communities=3).n_communities == 3


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("together", "a,b\nc,d,e\n", [[0, 1], [2, 3, 4]]),
        ("together", "node\tgroup\na\t1\nc\t2\nb\t1\nd\t2\n", [[0, 1], [2, 3]]),
        ("apart", "source,target\na,b\n", [[0, 1]]),
        ("apart", "a b c\n", [[0, 1, 2]]),
        ("fixed", "a,left\ne,right\nb,left\n", [[0, 1], [4]]),
        ("fixed", "node,party\na,left\n", [[0]]),
    ],
)
def test_tables(name, text, expected, tmp_path):
    (tmp_path / "table.csv").write_text(text)
    assert Problem(PATH, **{name: tmp_path / "table.csv"}).record()[name] == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("together", "a,g1\nb,g1\n", "no node 'g1'. Give a group in each row"),
        ("fixed", "z,left\na,left\n", "no node 'z'"),
        ("fixed", "a,left\na,right\n", "two labels"),
        ("fixed", "a\n", "Give a node and its label"),
    ],
)
def test_bad_tables(name, text, message, tmp_path):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        Problem(PATH, **{name: tmp_path / "table.csv"})


def test_a_table_names_a_copy_by_its_layer(tmp_path):
    (tmp_path / "table.csv").write_text("node,layer,group\na,2020,x\nb,2021,x\n")
    graph = Graph.from_layers({2020: PATH, 2021: PATH})
    constraints = Problem(graph, apart=tmp_path / "table.csv").constraints
    assert constraints.options() == {"apart": [[("a", 2020), ("b", 2021)]]}


def test_the_command_takes_flags_and_tables(tmp_path):
    table = tmp_path / "apart.csv"
    table.write_text("0,1\n")
    flags = "--communities", 3, "--resolution", "auto", "--apart", table, "--json"
    record = json.loads(run("detect", "example:karate", *flags).stdout)
    assert (record["n_communities"], len(record["communities"])) == (3, 3)
    assert not any({0, 1} <= set(community) for community in record["communities"])
    assert 0.3 < record["resolution"] < 1
    refused = run("detect", "example:karate", "--apart", table, "-o", table)
    assert (refused.returncode, table.read_text()) == (2, "0,1\n")
    impossible = run("detect", "example:karate", "--communities", 2, "--max-size", 10)
    assert "--communities 2 and --max-size 10" in impossible.stderr
