"""Telling a header from an edge, and what each column's name means."""

import re
from collections.abc import Sequence

import polars as pl

from modmax.core.errors import InputError
from modmax.io.numbers import is_number

Names = Sequence[str | None]

_NODE = "(node|vertex)?(id|name|label)?"
_SOURCE = re.compile(f"{_NODE}(source|src|from|start|origin|sender|citing){_NODE}")
_TARGET = re.compile(
    f"{_NODE}(target|tgt|trg|dst|dest|destination|to|end|receiver|recipient|cited){_NODE}"
)
_WEIGHT = re.compile(".*weights?.*|values?|strength|counts?|freq|frequency|w|wt")
_NEVER_WEIGHT = re.compile(
    "|.*id|.*index|idx|key|no|row|unnamed.*|.*year|.*date|time|timestamp|type|.*label"
)
_ROW_NUMBER = re.compile("|id|edgeid|index|idx|no|row|unnamed.*")


def plain(name: str | None) -> str:
    """Drop the letter case, spaces and punctuation of a column's name."""
    return re.sub(r"[\W_]", "", (name or "").casefold())


def _matching(pattern: re.Pattern[str], names: Names) -> list[int]:
    return [column for column, name in enumerate(names) if pattern.fullmatch(plain(name))]


def names_both_ends(names: Names) -> bool:
    return bool(_matching(_SOURCE, names) and _matching(_TARGET, names))


def end_columns(names: Names) -> tuple[int, int]:
    """Return the source and target columns: by name, or else the first two after a row number."""
    if names_both_ends(names):
        sources, targets = _matching(_SOURCE, names), _matching(_TARGET, names)
        # "start" and "end" are dates when "source" and "target" are there too.
        source = min(sources, key=lambda column: plain(names[column]) == "start")
        return source, min(targets, key=lambda column: plain(names[column]) == "end")
    others = [column for column in range(len(names)) if column not in weight_columns(names)]
    if len(others) > 2 and _ROW_NUMBER.fullmatch(plain(names[others[0]])):
        others = others[1:]
    return (others[0], others[1]) if len(others) > 1 else (0, 1)


def weight_columns(names: Names) -> list[int]:
    """Return the columns whose names suggest weights; just those called weight, if any are."""
    return _matching(re.compile("weights?"), names) or _matching(_WEIGHT, names)


def is_never_weight(name: str | None) -> bool:
    return _NEVER_WEIGHT.fullmatch(plain(name)) is not None


def _shape(name: str) -> str:
    """Reduce "gene17" and "gene4" to one form, and "a" and "b" to another."""
    return re.sub(r"\d+", "0", re.sub(r"^[^\W\d]$", "x", name))


def has_header(cells: pl.DataFrame) -> bool:
    """Say whether the first row names the columns. Refuse to guess when nothing shows it."""
    first, below = cells.row(0), cells.slice(1)
    if names_both_ends(first):
        return True
    if below.is_empty():
        return False
    ends = [name or "" for name in first[:2]]
    if first[0] is None and cells.width > 2:
        return True  # pandas and R leave the column of row numbers unnamed.
    if all(map(is_number, ends)):
        return False
    if any(column.is_in(ends).any() for column in below[:, :2]):
        return False
    sample = below.head(200)
    numeric = [all(map(is_number, column.drop_nulls())) for column in sample]
    if any(
        is_numeric and name and not is_number(name)
        for is_numeric, name in zip(numeric, first, strict=True)
    ):
        return True
    if [plain(name) for name in ends] in (["u", "v"], ["i", "j"]):
        return True
    shapes = {_shape(name) for column in sample[:, :2] for name in column.drop_nulls()}
    if any(_shape(name) in shapes for name in ends) or any(map(is_number, first)):
        return False
    one, other = map(plain, ends)
    if one[:-1] == other[:-1] and one[-1:] + other[-1:] in ("12", "ab"):
        return True
    raise InputError(
        f"the first row, {ends[0]!r} and {ends[1]!r}, may be a header or an edge. Say which with "
        "--header or --no-header, or name the columns source and target."
    )
