"""The pieces from which the commands' summaries are made."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from modmax.model.wording import bound_text, node_text, quality_name, quality_text

if TYPE_CHECKING:
    from modmax import Audit, Result

SHOWN_ROWS = 12
LINE_WIDTH = 100


def fact_lines(facts: Mapping[str, str]) -> list[str]:
    width = max(map(len, facts))
    return [f"  {name:<{width}}  {value}" for name, value in facts.items()]


def table(titles: list[str], rows: Sequence[Sequence[Any]], most: int = SHOWN_ROWS) -> list[str]:
    """Lay out the first rows. A last cell that is a list holds nodes."""
    lines, shown = [""], [titles, *rows[:most]]
    widths = [
        max(6, *(len(str(cell)) for cell in column)) for column in [*zip(*shown, strict=True)][:-1]
    ]
    for *cells, last in shown:
        start = "".join(f"  {cell:>{width}}" for cell, width in zip(cells, widths, strict=True))
        end = _names(last, LINE_WIDTH - len(start) - 2) if isinstance(last, list) else last
        lines.append(f"{start}  {end}")
    if len(rows) > most:
        lines.append(f"  ... and {len(rows) - most:,} more. Save them all with -o FILE.")
    return lines


def printable(text: str) -> str:
    """Keep control characters from driving the terminal."""
    return text if text.isprintable() else repr(text)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lay out a table whose first and last columns are words, and the others numbers."""
    rows = [list(map(printable, row)) for row in rows]
    first, *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join(["", name.ljust(first), *map(str.rjust, numbers, widths), last]).rstrip()
        for name, *numbers, last in rows
    ]


def scores_of(scored: "Result | Audit") -> dict[str, str]:
    facts = {quality_name(scored.problem): quality_text(scored.quality)}
    if scored.disagreement is not None:
        facts["disagreement"] = f"{scored.disagreement:.10g}"
    return facts


def describe_result(verdict: str, result: "Result") -> str:
    facts = {
        "status": result.status,
        **scores_of(result),
        **({} if result.upper_bound is None else {"upper bound": bound_text(result.upper_bound)}),
        "communities": f"{result.n_communities:,}",
        "time": f"{result.seconds:.2f} s",
    }
    rows = [(number, len(members), members) for number, members in enumerate(result.members())]
    return "\n".join([verdict, *fact_lines(facts), *table(["community", "size", "nodes"], rows)])


def some_nodes(nodes: Collection[Hashable]) -> str:
    """Return "none", or a count and the first few names."""
    from modmax.model.names import in_order

    return f"{len(nodes):,}: {_names(in_order(nodes), 70)}" if nodes else "none"


def _names(nodes: list[Hashable], width: int) -> str:
    names = [node_text(node) for node in nodes[:width]]
    # A name's control characters must not drive the terminal.
    text = ", ".join(n if n.isprintable() and "," not in n else repr(n) for n in names)
    return text if len(text) <= width else text[: width - 5].rsplit(", ", 1)[0] + ", ..."
