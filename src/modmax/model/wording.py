"""Phrases that the command, the pages and the library share."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from html import escape
from typing import TYPE_CHECKING

from modmax.model.rounding import digits_up

if TYPE_CHECKING:
    from modmax.model.problem import Problem

OUTWARD = ROUND_FLOOR, ROUND_CEILING
ENDINGS = {
    "gap_reached": "Stopped at the requested gap",
    "time_limit": "Stopped at the time limit",
    "memory_limit": "Stopped at the memory limit",
    "precision_limit": "Stopped at the limit of double precision",
    "interrupted": "Interrupted",
}


def counted(count: int, noun: str, plural: str = "") -> str:
    """Return "no loops", "1 loop" or "1,200 loops"."""
    number = f"{count:,}" if count else "no"
    return f"{number} {noun if count == 1 else plural or noun + 's'}"


def quality_name(problem: "Problem") -> str:
    """Return a short heading for a problem's qualities."""
    return "modularity" if problem.definition.is_modularity else "quality"


def quality_text(value: float, decimals: int = 7) -> str:
    """Write a modularity, or a quality in the unit of the weights, which can have any size."""
    if abs(value) >= 10:
        return f"{value:.{decimals + 3}g}"
    return f"{value:.{decimals}g}" if 1e-14 < abs(value) < 1e-6 else f"{value:z.{decimals}f}"


def number_text(number: float) -> str:
    """Write a problem's number in full, since a proof is about exactly that one."""
    return f"{number:.12g}" if float(f"{number:.12g}") == number else repr(float(number))


def bound_text(bound: float, decimals: int = 7) -> str:
    """Write an upper bound like a quality, but rounded up, so that it is still a bound."""
    if abs(bound) >= 10 or 1e-14 < abs(bound) < 1e-6:
        return quality_text(digits_up(bound, decimals + 3 * (abs(bound) >= 10)), decimals)
    return _fixed(bound, decimals, ROUND_CEILING)


def tolerance_text(tolerance: float | None) -> str:
    """Return what follows the word "optimal" or "proven": nothing, or " to within 8e-10"."""
    return f" to within {digits_up(tolerance, 2):.2g}" if tolerance else ""


def proof_text(goal: str, tolerance: float | None) -> str:
    """Say what a proof shows. `goal` is from `Problem.describe`."""
    if not tolerance:
        return f"no partition has a higher {goal}"
    return f"no partition is better by more than {digits_up(tolerance, 2):.2g} in {goal}"


def node_text(node: object) -> str:
    """Write a node for people. A node with its layer is "a (2020)"."""
    is_named_pair = isinstance(node, tuple) and len(node) == 2 and isinstance(node[0], str)
    return "{} ({})".format(*node) if is_named_pair else str(node)  # type: ignore[misc]


def percent(fraction: float) -> str:
    """Round up to three digits, since "within 2%" is a promise."""
    return f"{100 * digits_up(fraction, 3):.3g}%"


def html_table(caption: str, titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Make a table for a notebook. These classes keep dollar signs from being set as formulas."""

    def line(tag: str, cells: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"

    lines = "".join([line("th", titles), *(line("td", row) for row in rows)])
    classes = "tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}"><p>{escape(caption)}</p><table>{lines}</table></div>'


def interval(value: float | tuple[float, float], digits: int) -> str:
    """Write a GOP, or the two ends between which it lies, which are rounded outward."""
    ends = (
        [(value, ROUND_HALF_EVEN)]
        if not isinstance(value, tuple)
        else zip(value, OUTWARD, strict=True)
    )
    # Rounding must not make a miss look like the optimum.
    return " to ".join(
        _fixed(min(end, round(1 - 10**-digits, digits)) if end < 1 else end, digits, way)
        for end, way in ends
    )


def _fixed(number: float, decimals: int, rounding: str) -> str:
    return f"{Decimal(repr(float(number))).quantize(Decimal(10) ** -decimals, rounding):zf}"
