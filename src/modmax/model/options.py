"""Declaring, naming and checking the options that mean the same in every call."""

import math
import os
import shlex
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, cast

from modmax.runtime.errors import InputError

MAX_RESOLUTION = 1e12

on_command_line = ContextVar("on_command_line", default=False)


def option(default: Any, help: str, metavar: str | None = None, flags: tuple[str, ...] = ()) -> Any:
    """Declare a dataclass field that is a keyword in Python and a flag on the command line."""
    return field(default=default, metadata={"help": help, "metavar": metavar, "flags": flags})


@dataclass(frozen=True, kw_only=True)
class ProblemOptions:
    """What to maximise. An option that is None has its default, or that of a given problem."""

    objective: str | None = option(
        None,
        "modularity, bipartite, signed, signed-asymmetric, cpm or correlation. The default is "
        "bipartite for a two-mode input, and otherwise modularity.",
        "NAME",
    )
    resolution: float | str | None = option(
        None,
        "Lower values give larger communities. The default is 1, but cpm has none. With a number "
        "of communities, auto chooses one at which that many come naturally.",
        "GAMMA",
    )
    node_size: str | Mapping[Any, float] | None = option(
        None, "For cpm and size limits: the attribute with each node's size, else 1.", "NAME"
    )
    coupling: float | None = option(
        None, "The weight between a node's copies in two layers. The default is 1.", "WEIGHT"
    )
    ordered: bool | None = option(None, "Whether only consecutive layers are coupled, not all.")
    n_communities: int | None = option(None, "Exactly this many communities.", "N")
    max_communities: int | None = option(None, "At most this many communities.", "N")
    min_size: float | None = option(None, "The least size of every community.", "SIZE")
    max_size: float | None = option(None, "The largest size of any community.", "SIZE")
    together: str | Iterable[Iterable[Any]] | None = option(
        None, "Groups of nodes that each share a community. A file has one in each row.", "FILE"
    )
    apart: str | Iterable[Iterable[Any]] | None = option(
        None, "Groups of nodes, of which no two share a community. Likewise.", "FILE"
    )
    fixed: str | Mapping[Any, Any] | None = option(
        None, "Some nodes with labels. Equal labels are together, and others apart.", "FILE"
    )


CONSTRAINT_NAMES = (
    "n_communities",
    "max_communities",
    "min_size",
    "max_size",
    "together",
    "apart",
    "fixed",
)


def problem_and_reading(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Divide a call's keywords into the `ProblemOptions` that were given, and all the others."""
    names = [each.name for each in fields(ProblemOptions)]
    given = {name: options[name] for name in names if options.get(name) is not None}
    return given, {name: value for name, value in options.items() if name not in names}


def flag(name: str, is_on: bool = True) -> str:
    negation = "" if is_on else "un" if name == "directed" else "no-"
    return f"--{negation}{name.removeprefix('n_').replace('_', '-')}"


def spelled(**options: object) -> str:
    """Write options as the caller would type them: keywords in Python, flags in a shell."""
    if not on_command_line.get():
        return ", ".join(f"{name}={value!r}" for name, value in options.items())
    return " ".join(
        flag(name, value)
        if isinstance(value, bool)
        else f"{flag(name)} {'none' if value is None else shlex.quote(str(value))}"
        for name, value in options.items()
    )


def _number(name: str, value: object, highest: float, remedy: str) -> float:
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not 0 <= cast(float, value) <= highest
    ):
        raise InputError(f"{name} cannot be {value!r}: give {remedy}")
    return float(value)


def check_resolution(resolution: object) -> float:
    return _number("resolution", resolution, MAX_RESOLUTION, "a number from 0 to 1e12; 1 is usual")


def check_coupling(coupling: object) -> float:
    return _number("coupling", coupling, 1e12, "a weight from 0 to 1e12; 1 is usual")


def check_size(node: object, size: object) -> float:
    return _number(f"the size of node {node!r}", size, 1e12, "a number from 0 to 1e12")


def check_size_limit(name: str, size: object) -> float:
    limit = _number(name, size, 1e18, "a number of nodes or a sum of node sizes, up to 1e18")
    return int(limit) if limit.is_integer() else limit


def check_gap(gap: object) -> float:
    return _number("gap", gap, 1.0, "a fraction from 0 to 1, such as 0.01 for 1%")


def check_time_limit(time_limit: object) -> float:
    if time_limit is None:
        return math.inf
    return _number("time limit", time_limit, math.inf, "0 or more seconds, or inf for no limit")


def check_memory_limit(gigabytes: object) -> float | None:
    if gigabytes is None:
        return None
    return _number("memory limit", gigabytes, 1e6, "a number of gigabytes, such as 4")


def check_within(within: object) -> float:
    return _number("within", within, 1e13, "a loss of modularity, 0 or more, such as 0.001")


def check_whole(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} cannot be {value!r}: give a whole number, {least} or more")
    return int(value)


def check_seed(seed: object) -> int:
    return check_whole("seed", seed, 0)


def check_threads(threads: object) -> int:
    """Return the number of threads. None stands for the cores that this process may use."""
    if threads is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    return check_whole("threads", threads, 1)
