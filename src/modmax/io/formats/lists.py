"""Formats that list neighbours: adjacency lists, Cytoscape's SIF, and LGL."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from modmax.io.listing import Listing
from modmax.io.numbers import is_number, weight_on_line
from modmax.io.objects.libraries import number_ends
from modmax.io.options import ReadingOptions, question
from modmax.io.tables.separators import filled, separator_of, split
from modmax.io.text import decoded
from modmax.io.unpacking import Content
from modmax.io.vocabulary import names_both_ends
from modmax.model.edges import Edges
from modmax.model.graph import Reading
from modmax.runtime.errors import InputError

SAMPLE_CHARACTERS = 2**12
_LGL_HEADING = re.compile(r"(?m)^# *(\S+) *$")


def read_adjacency_list(content: Content, options: ReadingOptions) -> Listing:
    rows = _rows(decoded(content.data, options.encoding))[bool(options.header) :]
    edges = [(first, other, 1.0) for first, *others in rows for other in others]
    listed = {row[0] for row in rows}
    return _listing([edge for edge in edges if edge[1] != "NA" or "NA" in listed], listed)


def read_sif(content: Content, options: ReadingOptions) -> Listing:
    """Each line has a node, a kind of interaction, and any number of other nodes."""
    text = decoded(content.data, options.encoding)
    rows = _rows(text, "\t" if "\t" in text else " ")[bool(options.header) :]
    if short := next((row for row in rows if len(row) == 2), None):
        raise InputError(f"{' '.join(short)[:60]!r} needs a node, an interaction and another node.")
    edges = [(row[0], other, 1.0) for row in rows for other in row[2:]]
    return _listing(edges, (row[0] for row in rows))


def read_lgl(content: Content, options: ReadingOptions) -> Listing:
    """A line "# a" is followed by a line for each neighbour of a, with any weight."""
    edges, nodes = [], []
    for number, line in enumerate(decoded(content.data, options.encoding).split("\n"), 1):
        words = line.split()
        if heading := _LGL_HEADING.match(line):
            nodes.append(heading[1])
        elif len(words) > 2 or (words and not nodes):
            raise InputError(f"line {number} needs '# node', or a neighbour and its weight.")
        elif words:
            weight = words[1] if words[1:] and options.weight is not None else 1
            edges.append((nodes[-1], words[0], weight_on_line(weight, number)))
    return _listing(edges, nodes)


def check_not_neighbour_lists(text: str) -> None:
    """Ask before lists of neighbours, which have no opening of their own, are taken for edges."""
    sample = text if len(text) < SAMPLE_CHARACTERS else text[:SAMPLE_CHARACTERS].rpartition("\n")[0]
    headings = set(_LGL_HEADING.findall(sample))
    neighbours = re.findall(r"(?m)^([^#\s]+)(?: \S+)?$", sample)
    if len(headings) > 1 and not headings.isdisjoint(neighbours):
        cause = "its lines with '#' may begin lists of neighbours, or be comments."
        raise question(cause, {"format": "lgl"}, {"format": "edgelist"})
    rows = _rows("\n".join(sample.split("\n")[:40]))
    if len(rows) < 3 or names_both_ends(rows[0]):
        return
    firsts, widths = {row[0] for row in rows}, Counter(map(len, rows))
    is_ragged = len(widths) > 2 and max(widths.values()) <= 0.7 * len(rows)
    are_nodes = len(firsts) == len(rows) and any(firsts.intersection(r[2:]) for r in rows[1:])
    if is_ragged and are_nodes and not re.search(r"[,;\t]{2}\w", sample):  # A matrix has gaps.
        has_header = not (is_number(rows[0][0]) or any(set(rows[0]) & set(row) for row in rows[1:]))
        raise question(
            "its lines differ in length. Each may be a node and its neighbours.",
            {"format": "adjlist"} | ({"header": True} if has_header else {}),
            {"format": "matrix"},
            {"format": "edgelist"},
        )


def _rows(text: str, separator: str | None = None) -> list[list[str]]:
    lines = [
        line for line in text.split("\n") if line.strip() and not re.match(r"[#%](\W|$)", line)
    ]
    longer = [line for line in lines[:200] if re.search(r"[^\s,;|][\s,;|]+[^\s,;|]", line)]
    separator = separator or (separator_of(longer) if longer else " ")
    return [row for line in lines if (row := filled(split(line, separator)))]


def _listing(edges: list[tuple[str, str, float]], listed: Iterable[str]) -> Listing:
    firsts, seconds, weights = zip(*edges, strict=True) if edges else ((), (), ())
    nodes, sources, targets = number_ends([*firsts], [*seconds], listed)
    return Listing(nodes, Edges(sources, targets, np.array(weights, np.float64)), None, Reading())
