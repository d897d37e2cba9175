"""Telling a header from an edge."""

import re
from itertools import combinations

import numpy as np
import polars as pl

from modmax.io.numbers import is_number
from modmax.io.options import yes_or_no
from modmax.io.tables.columns import JUDGED_ROWS
from modmax.io.vocabulary import is_called, is_made_up, names_both_ends, pairing, plain
from modmax.runtime.errors import InputError


def _shape(name: str) -> str:
    """Reduce "gene17" and "gene4" to one form, and "a" and "b" to another."""
    return re.sub(r"\d+", "0", re.sub(r"^[^\W\d]$", "x", name))


def has_header(cells: pl.DataFrame) -> bool:
    """Say whether the first row names the columns. Refuse to guess when nothing shows it."""
    first, below = cells.row(0), cells.slice(1)
    if names_both_ends(first) or below.is_empty():
        return names_both_ends(first)
    if first[0] is None and cells.width > 2:
        return True  # pandas and R leave the column of row numbers unnamed.
    ends, sample = [name or "" for name in first[:2]], below.head(200)
    if all(map(is_number, ends)):
        are_numbers = any(map(is_number, sample.to_series(0)))
        if are_numbers and is_made_up(first) and _is_unlike_the_edges(below):
            raise _doubt(ends)
        return is_made_up(first) and not are_numbers
    words = {n: name for n, name in enumerate(first[:50]) if name and not is_number(name)}
    recurs = any(name in below.to_series(n) for n, name in words.items())
    if recurs or any(column.is_in(ends).any() for column in below[:, :2]):
        return False
    if any(all(map(is_number, sample.to_series(n).drop_nulls())) for n in words):
        return True
    are_dates = (sample.to_series(n).str.contains(r"^\d+[-/:]\d").all() for n in words)
    if cells.width > 2 and any(are_dates) and not any(name[0].isdigit() for name in words.values()):
        return True
    shapes = {_shape(name) for column in sample[:, :50] for name in column.drop_nulls()}
    if any(plain(ends[0]) + plain(ends[1]) == pair for pair in ("uv", "ij")):
        return True
    looks_like_nodes = any(_shape(name) in shapes for name in ends)
    if not looks_like_nodes and any(pairing(*pair) for pair in combinations(words.values(), 2)):
        return True
    is_common_header = pairing(*ends) and is_called(ends[0], "(node|user|id|name)1")
    if (looks_like_nodes and not is_common_header) or any(map(is_number, first)):
        return False
    if cells.width > 2 and any(3 * sample.to_series(n).n_unique() <= len(sample) for n in words):
        return True  # It has a word of its own above a column of a few categories.
    raise _doubt(ends)


def _is_unlike_the_edges(below: pl.DataFrame) -> bool:
    """Say whether a first row 0,1 may be the header that pandas gives to columns with no names.

    Most lists of numbered nodes truly begin so, which makes it an edge unless something shows.
    """
    ends = below[:JUDGED_ROWS, :2].cast(pl.Float64, strict=False).to_numpy()
    if not np.isin(ends, [0, 1, 2]).any():
        return True
    # A list begins with the first two nodes if it is sorted, or numbers its nodes as they come.
    if ends[0].min() > 2 and (np.diff(ends, axis=0) < 0).any(axis=0).all():
        return True
    if below.width > 2 and below[:200, 2].str.contains(r"\.").all():
        return True  # Only its weight, 2, has no decimal point.
    pairs = np.sort(ends, axis=1)
    is_repeated = (pairs == [0, 1]).all(axis=1).any()
    return bool(is_repeated and len(np.unique(pairs, axis=0)) == len(pairs) > 5)


def _doubt(ends: list[str]) -> InputError:
    cause = f"the first row, {ends[0]!r} and {ends[1]!r}, may be a header or an edge."
    return yes_or_no(cause, "header")
