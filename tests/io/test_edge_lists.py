"""Files as people save them give the same graph, or a message that names the cause."""

import gzip
import random

import networkx as nx
import pandas as pd
import pytest
from graphs import weights_of

import modmax

ROWS = [
    ("Zoë", "Muñoz", 1.5),
    ("Muñoz", "NA", 2),
    ("NA", "Zoë", 1),
    ("NA", "007", 3),
    ("007", "7", 1),
]
EXPECTED = {frozenset(row[:2]): row[2] for row in ROWS}
NUMBERED = {frozenset("12"): 1, frozenset("23"): 1, frozenset("34"): 1}


def lines(template, decimal="."):
    return "".join(
        template.format(u=u, v=v, w=str(w).replace(".", decimal), n=n) + "\n"
        for n, (u, v, w) in enumerate(ROWS, 1)
    )


PLAIN = "source,target,weight\n" + lines("{u},{v},{w}")


SAME = {
    "plain": PLAIN,
    "no header": lines("{u},{v},{w}"),
    "no final newline": PLAIN.rstrip(),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "spaces": lines("{u} {v} {w}"),
    "aligned": lines("  {u:8}\t{v:8} {w}  ").replace("\t", " "),
    "spaces, decimal commas": lines("{u} {v} {w}", ","),
    "semicolons, decimal commas": "Source;Target;Weight\n" + lines("{u};{v};{w}", ","),
    "quoted decimal commas": "SOURCE,TARGET,WEIGHT\n" + lines('{u},{v},"{w}"', ","),
    "all quoted": '"from","to","value"\n' + lines('"{u}", "{v}", "{w}"'),
    "padded": PLAIN.replace(",", " , "),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "windows-1252": PLAIN.encode("cp1252"),
    "utf-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": PLAIN.replace("ë", "e\u0308", 1),
    "gzip": gzip.compress(PLAIN.encode(), mtime=0),
    "blank rows": "\n\n" + PLAIN.replace("\n", "\n\n,,\n"),
    "titles": 'Friends, 2024\nThe "real" ones,,\n\n' + PLAIN,
    "title, no header": "My network of friends\n" + lines("{u},{v},{w}"),
    "excel's separator line": "sep=;\n" + PLAIN.replace(",", ";"),
    "comments": "# a, b\n% c\n" + PLAIN.replace("\nNA", '\n# 5" note\nNA'),
    "commented header": "# source, target, weight\n" + lines("{u},{v},{w}"),
    "repeated header": PLAIN.replace("\n007", "\nsource,target,weight\n007"),
    "empty columns": ",source,target,weight,\n" + lines(",{u},{v},{w},"),
    "other order": "Year,Weight,Target,Id,Source\n" + lines("1999,{w},{v},{n},{u}"),
    "other names": "Person,Friend,Count\n" + lines("{u},{v},{w}"),
    "pandas index": ",a,b,weight\n" + lines("{n},{u},{v},{w}"),
    "row names from R": '"from" "to" "weight"\n' + lines('"{n}" "{u}" "{v}" {w}'),
    "R's own names": '"V1" "V2" "weight"\n' + lines('"{n}0" "{u}" "{v}" {w}'),
    "semicolons in a column": "source,target,weight,tags\n" + lines("{u},{v},{w},work;gym"),
    "bars in a column": "a,b,weight,tags\n" + lines("{u},{v},{w},work|gym"),
    "start and end are years": "a,b,weight,start,end\n" + lines("{u},{v},{w},200{n},2020"),
    "names beside ids": "from_name,from_id,to_id,to_name,weight\n" + lines("{u},1,2,{v},{w}"),
    "paired names": "year,name1,id1,name2,id2,weight\n" + lines("1999,{u},1,{v},2,{w}"),
    "networkx, other case": lines("{u} {v} {{'size': 9, 'Weight': {w}}}"),
    "networkx": lines("{u} {v} {{'weight': {w}}}"),
}


@pytest.mark.parametrize("name", SAME)
def test_same_graph(name, read):
    graph = read(SAME[name])
    assert (weights_of(graph), graph.n_nodes, graph.directed) == (EXPECTED, 5, False)


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3\n3 4\n",
        "1\t2 \r\n2\t3\t\r\n3\t4\r\n",
        "1 2\n2\t3\n3 4\n",
        "Karate club\nWayne Zachary\n1 2\n2 3\n3 4\n",
        "#made today\n1 2\n#8 9\n2 3\n3 4\n",
        "# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t4\n",
        "pupil,friend\n1,2\n2,3\n3,4\n",
        "id,from,to,year\n1,1,2,1999\n2,2,3,2001\n3,3,4,2005\n",
        "1 2 {}\n2 3 {}\n3 4 {}\n",
    ],
)
def test_numbered_nodes(text, read):
    assert weights_of(read(text)) == NUMBERED


def test_names_are_text(read):
    graph = read('#metoo,C#\nC#,"Li, Na"\nNA,007\n007,7\nd"e,"say ""hi"""\n1.0,Ann Lee\n')
    assert set(graph.nodes) == {
        "#metoo", "C#", "Li, Na", "NA", "007", "7", 'd"e', 'say "hi"', "1.0", "Ann Lee",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("text", "n_edges"),
    [
        ("a,b\nc,d\n", 2),
        ("gene1,gene2\ngene3,gene4\n", 2),
        ("gene1,gene2\nTP53,MDM2\n", 1),
        ("u,v\nAnn,Bob\n", 1),
        ("Ann Lee,Bob Ray\nBob Ray,Cy Young\n", 2),
        ("Lee, Ann;Ray, Bob\nRay, Bob;Young, Cy\n", 2),
        ("Ann,Bob\n", 1),
        ("0,1,2\nAnn,Bob,5\n", 1),
        (",0,1\n0,a,b\n1,b,c\n", 2),
    ],
)
def test_header_or_edge(text, n_edges, read):
    assert read(text).n_edges == n_edges


KARATE = list(nx.karate_club_graph().edges)
SHUFFLED = random.Random(0).sample(KARATE[1:], 77)


@pytest.mark.parametrize("rows", [KARATE, SHUFFLED, [(*edge, 0.5) for edge in KARATE[1:]]])
def test_the_header_of_pandas_gets_a_question(rows, read):
    text = pd.DataFrame(rows).to_csv(index=False)
    with pytest.raises(modmax.InputError, match="may be a header or an edge"):
        read(text)
    assert read(text, header=True).n_edges == len(rows)


def test_lists_that_begin_with_the_first_two_nodes_get_no_question(read):
    as_they_come = nx.convert_node_labels_to_integers(nx.Graph(SHUFFLED)).edges
    for rows in (KARATE, sorted([*KARATE, *((v, u) for u, v in KARATE)]), as_they_come):
        assert "header" not in read("".join(f"{u},{v}\n" for u, v in rows)).describe()
    assert "0 and 1, taken for an edge" in read("0,1\n1,2\n1,3\n").describe()


@pytest.mark.parametrize(
    ("cells", "weights"),
    [
        (["1.234,5", "2"], [1234.5, 2]),
        (["1,234.5", "2"], [1234.5, 2]),
        (["1 234,5", "1e2"], [1234.5, 100]),
        (["1,250", "0,5"], [1.25, 0.5]),
        (["1.250", "0.5"], [1.25, 0.5]),
        (["1,234,567", "2,000"], [1234567, 2000]),
    ],
)
def test_the_column_decides_what_a_comma_means(cells, weights, read):
    assert read(f"a;b;{cells[0]}\nb;c;{cells[1]}\n").edges().weights.tolist() == weights


def test_options(read):
    text = "from,to,calls,minutes\na,b,2,30\nb,a,3,40\n"
    assert read(text, weight="Calls").edges().weights.tolist() == [5]
    assert read(text, weight="4", directed=True).edges().weights.tolist() == [30, 40]
    assert read(text, simple=True).edges().weights.tolist() == [1]
    assert read("Pupil,Friend\nAnn,Bob\n", header=True).n_edges == 1
    assert read("Pupil,Friend\nAnn,Bob\n", header=False).n_edges == 2
    assert read("Иван,Пётр\n".encode("cp1251"), encoding="cp1251").nodes == ("Иван", "Пётр")


def test_declared_direction(read):
    assert read("# Directed graph: x.txt\n1\t2\n").directed
    mixed = read("Source,Target,Type\na,b,Directed\nb,c,Undirected\n")
    assert (mixed.directed, mixed.n_edges) == (True, 3)


def test_a_file_and_a_graph_of_numbers_give_the_same_partition(read):
    ring = nx.cycle_graph(23)
    from_file = modmax.solve(read("\n".join(nx.generate_edgelist(ring))))
    assert from_file.labels.tolist() == modmax.solve(ring).labels.tolist()


def test_names_that_differ_slightly_are_pointed_out(read):
    assert "'ANN' and 'Ann' kept as two nodes" in read("Ann,Bob\nBob,ANN\n").describe()


def test_the_reading_is_described(read):
    graph = read("Title\nfrom,to,Weight\na,b,1\na,b,2\nc,c,1\nc,d,0\n")
    assert graph.describe() == (
        "4 nodes, 2 edges, undirected, weights from column 'Weight', 1 loop, 1 repeat merged, "
        "1 title line skipped, 1 edge of weight 0 dropped"
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "lists no edges"),
        ("source,target\n", "lists no edges"),
        (",1\n1,2\n2,3\n", "line 1, ',1', does not name two nodes"),
        ("1,2\n#N/A,3\n2,3\n", "line 2.*spreadsheet error"),
        ("a\nb\n", "does not have two columns"),
        (PLAIN + "x,y,NaN\n", "line 7 has a non-finite weight"),
        (PLAIN + "x,y,lots\n", "line 7 has a non-numeric weight, 'lots'"),
        (PLAIN + "x,y\n", "line 7 has no weight"),
        ("a,b\nb,c,2\nc,a,3\n", "line 1 has no weight"),
        ("a,b,x\nb,c,2\nc,a,3\n", "line 1 has a non-numeric weight"),
        (PLAIN + "Total,,8.5\n", "line 7, 'Total,,8.5', does not name two nodes"),
        (PLAIN + "x,y,1,5\n", "line 7 has more columns than the header"),
        ("1 2\n" * 300 + "2 3 4 5 6\n", "line 301 has more columns"),
        (PLAIN + '"x,y,1\nz,w,2\n"q,r,1\n', "line 7.*opens a quote"),
        ("a;b;1,250\nb;c;3\n", "'1,250' on line 1 may mean 1250 or 1.25"),
        ("from,to,score\na,b,2\n", "does the column 'score' hold the weights"),
        ("1 2 1 1700000000\n", "weight=3; or .*weight=4; or .*weight=None"),
        ("".join(f"{n} 9 {1990 + n}\n" for n in range(8)), "may hold years"),
        ("user1,user2\nuser10,user20\n", "may be a header or an edge"),
        ("".join(f"{n},{n % 9},{n % 11}\n" for n in range(40)), "source=2, target=3, weight=None"),
        ("Pupil,Friend\nAnn,Bob\n", "may be a header or an edge"),
        (b"a,\x00\x00\x81\x8d", "encoding="),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "gzip data is damaged"),
    ],
)
def test_refusal_names_the_cause(content, message, read):
    with pytest.raises(modmax.InputError, match=message):
        read(content)


@pytest.mark.parametrize("template", ["{u} {v}\n", "{u},{v},{w}\r\n", "{u}\t{v}\t{w}\n"])
@pytest.mark.parametrize("header", ["", "# A comment\n", "source target weight", "to from weight"])
@pytest.mark.parametrize(
    "odd", ["7", "007", "+7", " 7", "x", "7.0", "", "7\n", "#7", '"7"', "9" * 11]
)
def test_the_quick_way_for_long_files_changes_nothing(template, header, odd, read, monkeypatch):
    if header[:1].isalpha():
        header = template.format(**dict(zip("uvw", header.split(), strict=True)))
    rows = [(n, n * n % 31, n / 4) for n in range(1, 60)] + [(odd, 3, 1), (3, 4, 2)]
    text = header + "".join(template.format(u=u, v=v, w=w) for u, v, w in rows)

    def outcome():
        try:
            graph = read(text, directed=True)
        except modmax.InputError as error:
            return str(error)
        return graph.nodes, [column.tolist() for column in graph.edges()], graph.describe()

    expected = outcome()
    monkeypatch.setattr("modmax.io.tables.readers.HEAD_BYTES", 150)
    assert outcome() == expected


def test_source_and_target_can_be_named(read):
    text = "day,caller,callee,minutes\nMon,a,b,30\nTue,b,c,40\n"
    graph = read(text, source="Callee", target="2", weight="minutes", directed=True)
    assert [column.tolist() for column in graph.edges()] == [[1, 2], [0, 1], [30, 40]]
    with pytest.raises(modmax.InputError, match=r"no source column 'who'.*'day', 'caller'"):
        read(text, source="who")


def test_damaged_files_raise_only_input_errors(read, seeds):
    texts = [text for text in SAME.values() if isinstance(text, str)]
    outcomes = set()
    for seed in range(5 * seeds.start, 5 * seeds.stop):
        rng = random.Random(seed)
        text = list(rng.choice(texts))[: rng.randint(1, 200)]
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(text) + 1)
            text[at : at + rng.choice([0, 1, 9])] = rng.choice(',;\t \n"#%.-1e\xa0\x0c')
        try:
            outcomes.add(type(read("".join(text))))
        except modmax.InputError:
            outcomes.add(modmax.InputError)
    assert outcomes == {modmax.Graph, modmax.InputError}
