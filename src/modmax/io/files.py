"""Reading a graph from a path."""

import gzip
import io
import os
import re
import sys
import zlib
from pathlib import Path

from modmax.core.errors import InputError
from modmax.core.graph import Graph
from modmax.io.listing import DEFAULT_WEIGHT

MAX_BYTES = 2**30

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

    try:
        data = _bytes_of(name)
        if suffix := _OTHER_SUFFIXES.search(name):
            raise InputError(f"this is a {suffix[0]} file. {_EDGE_LISTS_ONLY}")
        text = _decode(data, encoding)
        if opening := _OTHER_OPENINGS.search(text[:1000]):
            raise InputError(f"{opening[1]!r} begins another format. {_EDGE_LISTS_ONLY}")
        return parse_edge_list(text, None if simple else weight, header).graph(directed, simple)
    except InputError as error:
        raise InputError(f"{'standard input' if name == '-' else name}: {error}") from None


def _bytes_of(name: str) -> bytes:
    try:
        if name == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(name).expanduser().open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged ({error}). Get a new copy.") from None
    except OSError as error:
        raise InputError(f"{error.strerror}. Give the path of an edge-list file.") from None
    if len(data) > MAX_BYTES:
        raise InputError(
            "it holds over 1 GiB of text, which is the limit. Use modmax.Graph.from_edges."
        )
    return data


def _decode(data: bytes, encoding: str | None) -> str:
    if encoding is None:
        from charset_normalizer import from_bytes

        match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
        text = None if match is None else str(match)
    else:
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"cannot read it as {encoding!r} ({error}). Name another.") from None
    if text is None or "\0" in text:
        raise InputError(
            "this is not UTF-8, UTF-16 or Windows-1252 text. If it is an edge list, name its "
            "encoding with --encoding."
        )
    return text.removeprefix("\ufeff")
