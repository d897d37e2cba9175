"""Reading a graph from a path."""

import os
import re
from pathlib import Path

from modmax.core.errors import InputError
from modmax.core.graph import Graph
from modmax.io.listing import DEFAULT_WEIGHT
from modmax.io.text import blaming, read_text

# Several of these would pass for an edge list, and be misread.
_OTHER_SUFFIXES = re.compile(
    r"\.(gml|graphml|gexf|xml|net|paj|mtx|graph|metis|dl|dot|gv|json|sif|lgl|adjlist"
    r"|xlsx?|ods|parquet|zip|tar|tgz|bz2|xz|zst)(\.gz)?$",
    re.IGNORECASE,
)
_OTHER_OPENINGS = re.compile(
    r"^\s*(<\?xml|<graphml|<gexf|%+MatrixMarket|\*vertices\s|%\s*bip\b|dl\s+n\s*=|graph\s*\["
    r"|(strict\s+)?(di)?graph\b[^\n,;]*\{)",
    re.IGNORECASE | re.MULTILINE,
)
_EDGE_LISTS_ONLY = (
    "modmax reads edge lists (CSV, TSV or space-separated, plain or gzip). Save it as one, or "
    "load it with networkx and pass the graph to modmax.solve."
)


def read(
    path: str | os.PathLike[str],
    *,
    weight: str | None = DEFAULT_WEIGHT,
    directed: bool | None = None,
    simple: bool = False,
    encoding: str | None = None,
    header: bool | None = None,
) -> Graph:
    """Read an edge list from a file, from standard input (`-`), or take `example:NAME`.

    `weight` names or numbers the weight column, and None ignores weights. `encoding` and
    `header` (whether the first row names the columns) are worked out unless given.

    >>> read("example:karate")
    <Graph: 34 nodes, 78 edges, undirected, unweighted, no loops, no repeats>
    """
    name = os.fspath(path)
    if name.startswith("example:"):
        from modmax.io.examples import example

        return example(name.removeprefix("example:")).graph(directed, simple)
    from modmax.io.edgelist import parse_edge_list

    with blaming(name):
        if (suffix := _OTHER_SUFFIXES.search(name)) and Path(name).expanduser().exists():
            raise InputError(f"this is a {suffix[0]} file. {_EDGE_LISTS_ONLY}")
        text = read_text(name, encoding)
        if opening := _OTHER_OPENINGS.search(text[:1000]):
            raise InputError(f"{opening[1]!r} begins another format. {_EDGE_LISTS_ONLY}")
        return parse_edge_list(text, None if simple else weight, header).graph(directed, simple)
