"""Versions 1 and 2, translated record by record into those of version 3.

Three differences remain for the checker: a claim's bound has only the digits of a float, a
threshold includes the value of leaving every node alone, and a flow grows its trees by older rules.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from modmax.certificate.records import Record, checked_size, decoding, inflate, require
from modmax.runtime.arrays import Integers

TYPES = ("<u1", "<u2", "<i4", "<i8")
EXTRA_ROOM = 2**20  # These records have no padding, and a thin factor has many terms.


def translated(frames: Iterator[bytes]) -> Iterator[Record]:
    records = map(_unpack, frames)
    for claim in records:
        values = {name: claim.values.get(name) for name in ("graph", "resolution")}
        values |= {"objective": "modularity", "relaxed": False, "constrained": False}
        yield _as("claim", claim, values | {"upper bound": _fraction(claim, "upper bound")})
        break
    for old in records:
        if "merges" in old.arrays:
            yield _as("reduction", old, {}, followers=np.zeros((0, 2), np.int64))
        elif "parts" in old.arrays:
            yield _as("parts", old, {})
        elif "threshold" not in old.values:
            yield _as("sweep", old, old.values) if "roots" in old.arrays else _step(old)
        elif (first := next(records, None)) is not None and "edges" in first.arrays:
            shares = {"in": first.array("into", (None,), 0, 2**30)}
            yield _as("flow", first, first.values | old.values, **shares)
        else:
            yield _as("search", old, old.values | {"threshold": _fraction(old, "threshold")})
            yield from [] if first is None else [_step(first)]


def _unpack(frame: bytes) -> Record:
    with decoding():
        header, body, room = inflate(frame)
        arrays, room_left = {}, room
        for name, kind, shape in header["arrays"]:
            require(type(name) is str and kind in TYPES, "an array is malformed")
            array = np.frombuffer(body, kind, checked_size(shape, room_left))
            arrays[name] = array.astype(np.int64).reshape(shape, order="F")
            body, room_left = body[array.nbytes :], room_left - array.size
        require(len(body) == 0, "it has bytes to spare")
        return Record(dict(header["values"]), arrays, room + EXTRA_ROOM)


def _as(kind: str, old: Record, values: dict[str, Any], **arrays: Integers) -> Record:
    return Record(values | {"record": kind}, old.arrays | arrays, old.room)


def _number(old: Record, name: str) -> float:
    value = old.values.get(name)
    require(isinstance(value, float) and math.isfinite(value), f"its {name} is not a number")
    return float(old.values[name])


def _fraction(old: Record, name: str) -> str:
    return str(Fraction(_number(old, name)))


def _step(old: Record) -> Record:
    """Every row had its hubs first, with a coefficient of -1, and then its leaves."""
    n_groups, arrays = old.whole("groups", 0, 2**10), {}
    values = {
        "rows": ["vector"] * n_groups,
        "unit": f"1/{2 ** old.whole('multiplier bits', 0, 200)}",
    }
    for group in range(n_groups):
        rows = old.array(f"rows {group}", (None, None), 0, 2**31)
        require(rows.size, "a group has no rows")
        is_hub = np.arange(rows.shape[1]) < old.whole(f"hubs {group}", 0, rows.shape[1])
        arrays[f"entries {group}"] = np.diff(rows, axis=0, prepend=0)
        arrays[f"coefficients {group}"] = np.where([is_hub], -1, 1)
    if "factors" in old.arrays:
        arrays["factor"] = old.arrays["factors"]
        values["factor unit"] = f"1/{4 ** old.whole('factor bits', 0, 200)}"
    return _as("branch" if "together" in old.arrays else "close", old, values, **arrays)


class FloatTolls:
    """How the edges of a flow of version 2 change their lengths. `flows.Tolls` has the methods."""

    breaks_ties = False  # A node's parent was the first that the search reached it from.

    def __init__(self, flow: Record, n_edges: int) -> None:
        self._capacities = flow.array("capacities", (n_edges,), 1, 2**62).astype(np.float64)
        self._tolls = flow.array("lengths", (n_edges,), 0, 512) / 512
        self._pace = 0.0

    def start(self, sweep: Record, roots: Integers, count: int) -> tuple[Integers, int, int]:
        self._pace = _number(sweep, "pace")
        require(0 <= self._pace <= 1, "its pace is not from 0 to 1")
        radii = sweep.array("radii", (count,), 1, 512)[roots]
        return radii, max(math.ceil(len(roots) / 64), 16), sweep.whole("reach", 0, 2**40)

    def adjust(self, loads: Integers, n_trees: int, n_roots: int) -> None:
        excess = loads / self._capacities - n_trees / n_roots
        self._tolls = np.maximum(self._tolls + self._pace * excess, 0.0)

    def lengths(self) -> np.ndarray:
        return 1 + (np.minimum(self._tolls, 1.0) * 512).astype(np.uint16)
