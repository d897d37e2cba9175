"""Small graphs with known answers, and ways to look at a graph."""

import networkx as nx

TRIANGLES = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)]
BRIDGED = [*TRIANGLES, (2, 3)]


def edges(text, weight=1):
    """Read "04 12:3" as the edges (0, 4, weight) and (1, 2, 3)."""
    return [(int(word[0]), int(word[1]), float(word[3:] or weight)) for word in text.split()]


def renamed(names):
    return [(names[u], names[v]) for u, v in BRIDGED]


MAXIMA = {
    "tied moves": (edges("04:.3 06:.3 05:.1 12:.2 14:.2 25:.1 26:.2 34:.1"), {}, 59 / 450),
    "directed": (edges("04 06 03 12 21 32 46 54 53 63 65 64", 0.1), {"directed": True}, 1 / 4),
    "low resolution": (BRIDGED, {"resolution": 0.1}, 9 / 10),
    "zero resolution": (TRIANGLES, {"resolution": 0}, 1),
    "huge resolution": (TRIANGLES, {"resolution": 6e9}, -1e9),
    "loops": ([*BRIDGED, (0, 0, 3), (2, 2, 5)], {}, 67 / 150),
    "only a loop": ([(0, 0)], {}, 0),
    "weights": ([*TRIANGLES, (2, 3, 5)], {}, 20 / 121),
    "weights ignored": ([*TRIANGLES, (2, 3, 5)], {"weight": None}, 5 / 14),
    "repeats add up": ([*TRIANGLES, (2, 3, 4), (3, 2, 1)], {}, 20 / 121),
    "zero is no edge": ([*BRIDGED, (0, 5, 0)], {}, 5 / 14),
    "simple": ([*BRIDGED, (3, 2, 9), (1, 1)], {"simple": True, "directed": True}, 5 / 14),
    "components share m": (edges("01 12 23 45:100"), {}, 600 / 10609),
    "heavy ties": (edges("01 12 02 34 45 35 03:40 14:40 25:40", 8), {}, 8 / 21),
    "false optimum": (
        edges("07 05 06 04 12 15 18 23 28 26 24 34 46 45 48 58 56 57 68"), {}, 91 / 722,
    ),
    "mixed names": (renamed(["a", 1, "b", "1", 2.5, (0, "z")]), {}, 5 / 14),
    "spread weights": ([*((u, v, 1e200) for u, v in BRIDGED), (5, 6, 1e-100)], {}, 5 / 14),
    **{
        f"scale {scale}": ([(u, v, scale) for u, v in BRIDGED], {}, 5 / 14)
        for scale in (1e-200, 1e-9, 10**10, 1e200)
    },
}  # fmt: skip


HOSTILE = ["</script><img src=x onerror=alert(1)>", "=1+1", r"$\frac$"]


BARBELL = nx.relabel_nodes(nx.barbell_graph(4, 1), dict(zip((0, 4, 8), HOSTILE, strict=True)))


def weights_of(graph):
    rows = zip(*(column.tolist() for column in graph.edges()), strict=True)
    return {frozenset((graph.nodes[u], graph.nodes[v])): w for u, v, w in rows}


def arcs_of(graph):
    rows = zip(*(column.tolist() for column in graph.edges()), strict=True)
    return {(graph.nodes[u], graph.nodes[v]): w for u, v, w in rows}
