"""What is saved opens again, in modmax and in other programs, and names stay text."""

import csv
import pickle
import re
from pathlib import Path
from xml.etree import ElementTree

import igraph
import networkx as nx
import pytest
from graphs import HOSTILE
from python_calamine import CalamineWorkbook
from samples import FILES

import modmax

NAMES = [
    *HOSTILE, "{=A1}", "http://x", "'=z", "007", "7", "NA", "Li, Na", 'say "hi"', " padded ",
    "#x", "# y", "sp|P1|A", "a\tb", "two\nlines", "Zoë", "李", "node", "-3", "a&amp;b", "1e5",
]  # fmt: skip
RING = nx.cycle_graph(NAMES)
STORED = Path(__file__).parent.parent / "stored"


@pytest.mark.parametrize("suffix", ["json", "csv", "xlsx", "clu", "graphml", "gexf"])
@pytest.mark.parametrize("graph", [RING, nx.grid_2d_graph(3, 4), nx.karate_club_graph()])
def test_round_trip(graph, suffix, tmp_path):
    result = modmax.solve(graph)
    modmax.write(result, tmp_path / f"saved.{suffix}")
    loaded = modmax.load(tmp_path / f"saved.{suffix}", graph)
    assert sorted(map(str, loaded.members())) == sorted(map(str, result.members()))
    assert loaded.modularity == pytest.approx(result.modularity)
    assert loaded.status == ("optimal" if suffix == "json" else "heuristic")


def test_a_bound_is_not_loaded_for_another_graph(tmp_path):
    modmax.write(modmax.solve(nx.karate_club_graph()), tmp_path / "saved.json")
    with pytest.raises(modmax.InputError, match="another graph"):
        modmax.load(tmp_path / "saved.json", nx.karate_club_graph(), weight=None)


def test_no_name_is_a_formula_in_a_workbook(tmp_path):
    modmax.write(modmax.solve(RING), tmp_path / "saved.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "saved.xlsx") as book:
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert {row[0] for row in rows[1:]} == set(NAMES)


def test_names_stay_text_in_csv(tmp_path):
    names = ["=1+1", "+1", "@x", "-x", " =y", "'=z", "-3", "Zoë", "a;=b", "Li, Na"]
    modmax.write(modmax.solve([("hub", name) for name in names]), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        written = {row["node"] for row in csv.DictReader(file)}
    assert written == {"hub", *(f"'{name}" for name in names[:6]), *names[6:]}


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(_columns, path):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr("modmax.api.write.write_csv", fail)
    with pytest.raises(modmax.InputError, match="No space left"):
        modmax.write(modmax.solve([(0, 1)]), tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_clu_follows_the_order_of_the_pajek_file(read, tmp_path):
    result = modmax.solve(read(FILES["a.net"], "a.net"))
    modmax.write(result, tmp_path / "a.clu")
    expected = [result.membership[name] + 1 for name in ("Zoë", "Al B", "C", "D", "E")]
    assert (tmp_path / "a.clu").read_text().split() == ["*Vertices", "5", *map(str, expected)]


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_exports_keep_attributes_of_any_type(suffix, tmp_path):
    graph = nx.MultiDiGraph(
        [("a", "b", {"type": "call"}), ("a", "b", {"type": "mail", "Weight": 2})]
    )
    graph.add_node("a", age=3, pos=(1, 2), community="old", note=None, member=True)
    graph.add_node("b", age=4.5, label="Bee", start="May")
    modmax.write(modmax.solve(graph), path := tmp_path / f"saved.{suffix}")
    opened = getattr(nx, f"read_{suffix}")(path)
    old = "original_" if suffix == "graphml" else "original "
    assert opened.nodes["a"] == {
        "label": "a", "community": 0, "age": 3.0, "pos": "(1, 2)", f"{old}community": "old",
        "member": True,
    }  # fmt: skip
    assert opened.nodes["b"].items() >= {f"{old}label": "Bee", f"{old}start": "May"}.items()
    assert opened.edges["a", "b"].items() >= {"weight": 3, f"{old}type": "call | mail"}.items()
    assert modmax.load(path).graph.describe().startswith("2 nodes, 1 edge, directed, weights")


def test_exports_keep_the_columns_of_a_table(read, tmp_path):
    result = modmax.solve(read("from,to,year,code,Weight\na,b,1999,007,2\nb,c,2001,1,3\n"))
    modmax.write(result, tmp_path / "saved.graphml")
    edges = igraph.Graph.Read_GraphML(str(tmp_path / "saved.graphml")).es
    assert (edges["year"], edges["code"], edges["weight"]) == ([1999, 2001], ["007", "1"], [2, 3])


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_other_libraries_read_the_same_names_and_weights(suffix, tmp_path):
    graph = nx.Graph((u, v, {"weight": 0.1 ** len(u), "note": u}) for u, v in RING.edges)
    modmax.write(modmax.solve(graph), path := tmp_path / f"saved.{suffix}")
    opened = getattr(nx, f"read_{suffix}")(path)
    opened = nx.relabel_nodes(opened, dict(opened.nodes(data="label")))
    assert list(opened) == list(graph)
    assert all(opened.edges[u, v].items() >= data.items() for u, v, data in graph.edges(data=True))


def test_graphml_meets_the_schema_and_leaves_the_styling_to_gephi(tmp_path):
    graph = nx.path_graph(["Li Na", "b", "O'Neil"])
    fields = {"size": "large", "r": 0.5, "home town": "Ur", "home_town": "Os", "id": 3, "x": 1.0}
    graph.nodes["b"].update(fields)
    modmax.write(result := modmax.solve(graph), path := tmp_path / "saved.graphml")
    elements = list(ElementTree.parse(path).iter())
    for name in ("id", "source", "target", "attr.name"):
        assert all(re.fullmatch(r"[\w.:-]+", each.get(name, "absent")) for each in elements)
    assert nx.read_graphml(path).nodes["n1"] == {
        "community": result.membership["b"], "label": "b", "original_size": "large",
        "original_r": 0.5, "original_id": 3, "x": 1.0, "home_town_": "Ur", "home_town": "Os",
    }  # fmt: skip
    assert modmax.load(path).communities == result.communities


def test_a_name_that_xml_cannot_hold_is_refused(tmp_path):
    with pytest.raises(modmax.InputError, match="cannot hold"):
        modmax.write(modmax.solve([("a\x01", "b")]), tmp_path / "saved.gexf")
    assert not list(tmp_path.iterdir())


def test_a_notebook_shows_names_as_text():
    page = ElementTree.fromstring(modmax.solve([("hub", name) for name in HOSTILE])._repr_html_())
    assert all(name in "".join(page.itertext()) for name in HOSTILE)
    assert page.find(".//img") is None


def test_results_pickle_whatever_the_attributes():
    graph = nx.Graph([("b", "a", {"callback": lambda: None})])
    assert list(pickle.loads(pickle.dumps(modmax.solve(graph))).to_pandas()["node"]) == ["b", "a"]


def test_files_of_format_version_1_still_open():
    assert modmax.verify("example:davis", STORED / "davis-1.cert").optimal
    expected = modmax.solve("example:florentine")
    for name in ("florentine-1.json", "florentine-1.csv"):
        assert modmax.load(STORED / name, "example:florentine").communities == expected.communities
    saved = modmax.load(STORED / "florentine-1.json")
    assert (saved.status, saved.membership) == ("optimal", expected.membership)
    assert modmax.load(STORED / "florentine-optima-1.json").partitions[0] == expected.communities
    pieces = modmax.load(STORED / "florentine-profile-1.json").pieces
    assert next(p for p in pieces if p.low < 1 < p.high).communities == expected.communities


def test_a_stored_flow_of_version_2_is_routed_as_it_was():
    verified = modmax.verify("example:lesmis", STORED / "lesmis-flow-2.cert")
    assert verified.upper_bound == pytest.approx(0.620086490)
