"""A partition, a constraint and a node table all find a node by the same rules."""

import networkx as nx
import pytest

import modmax


def found_by_each_table(graph, cells, tmp_path):
    """Return the first two nodes of a table, as a partition, a constraint and attributes see it."""
    path = tmp_path / "table.csv"
    rows = (f"{cell},{'ab'[row > 1]}" for row, cell in enumerate(cells))
    path.write_text("\n".join(["node,group", *rows]), "utf-8")
    groups = modmax.Problem(graph, together=path).constraints.options()["together"]
    described = modmax.describe(graph, path, partition=[graph]).nodes["group"]
    return [
        min(modmax.load(path, graph).communities, key=len),
        set(min(groups, key=len)),
        {
            node
            for node, group in zip(modmax.read(graph).nodes, described, strict=True)
            if group == "a"
        },
    ]


@pytest.mark.parametrize(
    ("nodes", "cells"),
    [
        ([7, 8], ["007", "8.0"]),
        (["007", "8"], ["7", "8"]),
        ([" Ann ", "Zoe\u0308"], ["Ann", "Zoë"]),
        (["=a", "'=b"], ["'=a", "'=b"]),
        (["01", "x", "1"], ["01", "x", "1"]),
        ([(0, 1), "y"], ['"(0, 1)"', "y"]),
    ],
)
def test_tables_agree(nodes, cells, tmp_path):
    graph = nx.cycle_graph([*nodes, *"pqr"])
    assert found_by_each_table(graph, [*cells, *"pqr"], tmp_path) == [set(nodes[:2])] * 3


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
def test_names_that_differ_by_a_guard_come_back(suffix, tmp_path):
    graph = [("=a", "b"), ("'=a", "c"), ("''=a", "d")]
    modmax.write(result := modmax.detect(graph), path := tmp_path / f"saved.{suffix}")
    assert modmax.load(path, graph).communities == result.communities


@pytest.mark.parametrize("twins", [(1, "1"), ("01", "001")])
def test_a_name_for_two_nodes_is_refused(twins, tmp_path):
    (path := tmp_path / "table.csv").write_text("a,x\n1,y\n")
    graph = [("a", twin) for twin in twins]
    with pytest.raises(modmax.InputError, match="two nodes are written '1'"):
        modmax.Problem(graph, fixed=path)
    with pytest.raises(modmax.InputError, match="two nodes are written '1'"):
        modmax.load(path, graph)
