"""The arguments and flags that commands share."""

import functools
import inspect
from collections.abc import Callable, Sequence
from contextvars import copy_context
from dataclasses import Field, asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from modmax import InputError
from modmax.cli.console import note
from modmax.io.options import ReadingOptions
from modmax.model.options import ProblemOptions, flag, on_command_line, option
from modmax.runtime.output import check_output

if TYPE_CHECKING:
    from modmax import Problem


_TABLES = ("together", "apart", "fixed")


def _option(*names: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default="[default" not in help)


GraphName = Annotated[
    str,
    typer.Argument(
        metavar="GRAPH",
        help="A network file, - for standard input, netzschleuder:NAME, or example:NAME "
        "(karate, lesmis, florentine, davis).",
    ),
]
TimeLimit = Annotated[
    float, _option(metavar="SECONDS", help="Stop after this long; inf for never.")
]
MethodTimeLimit = Annotated[float, _option(metavar="SECONDS", help="For each run of a heuristic.")]
Column = Annotated[
    str | None,
    _option(metavar="NAME", help="The column of communities, if the partition's file has several."),
]
NodeTable = Annotated[
    str | None,
    _option("--nodes", "--attributes", metavar="FILE", help="A table of node attributes."),
]
IdColumn = Annotated[
    str | None, _option(metavar="NAME", help="Its column of nodes. [default: the one that fits]")
]
Methods = Annotated[
    list[str] | None,
    _option(
        "--method",
        metavar="NAME",
        help="A heuristic, or your own as package.module:function. Repeat it for several. "
        "[default: all that have a form for the objective]",
    ),
]


@dataclass
class Computing:
    seed: int = option(0, "The same seed gives the same partition.", "N")
    threads: int | None = option(None, "[default: all cores]", "N")


@dataclass(frozen=True)
class Input(ReadingOptions):
    def keywords(self, goal: ProblemOptions) -> dict[str, Any]:
        """Return these flags and the goal's as the keywords of a call."""
        weight = None if str(self.weight).lower() == "none" else self.weight
        return asdict(self) | {"weight": weight} | asdict(goal)

    def problem(self, name: str | Path, goal: ProblemOptions) -> "Problem":
        from modmax import Problem

        return announced(name, Problem(name, **self.keywords(goal)))

    def with_partition(
        self, name: str, goal: ProblemOptions, partition: str | None, column: str | None
    ) -> tuple["Problem", Any]:
        """Read a partition too. A saved result brings its problem."""
        from modmax.api.partitioned import with_partition

        problem, communities = with_partition(name, partition, column, **self.keywords(goal))
        return announced(name, problem), communities


def announced(name: str | Path, problem: "Problem") -> "Problem":
    """Say how a graph was understood."""
    note(f"Read {name}: {problem.graph.describe()}")
    return problem


Goal = ProblemOptions


@dataclass
class Output:
    json: bool = option(False, "Print the result as one JSON object.")
    paths: list[Path] | None = option(
        None,
        "Save the result in the format that the suffix names. Repeat it for several.",
        "FILE",
        ("-o", "--output"),
    )
    tables = ()  # Those that constraints are read from. It has no annotation, and so is no flag.

    def check(
        self,
        suffixes: Sequence[str],
        inputs: list[str],
        certificate: Path | None = None,
        checkpoint: Path | None = None,
    ) -> None:
        """Refuse, before any work, files that cannot be written or that would replace an input."""
        from modmax.certificate.records import check_replaceable
        from modmax.io.unpacking import origins_of

        origins = [origin for name in (*inputs, *self.tables) for origin in origins_of(name)]
        targets = [check_output(path, suffixes, origins) for path in self.paths or ()]
        if certificate is not None:
            targets.append(check_replaceable(check_output(certificate, (), origins)))
        if checkpoint is not None:
            targets.append(check_output(checkpoint, (), origins))
        for number, target in enumerate(targets):
            if target.resolve() in (earlier.resolve() for earlier in targets[:number]):
                raise InputError(f"{target} is another output. Choose another name for it.")


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _only_table(name: str, paths: list[str] | None) -> str | None:
    """Of a flag that is repeated, only the last would count, and constraints would be lost."""
    if paths and len(paths) > 1:
        raise InputError(f"{flag(name)} takes one file. Put all of its rows in one.")
    return paths[0] if paths else None


def _flag(declared: Field[Any]) -> inspect.Parameter:
    name, about = declared.name, declared.metadata
    names = about["flags"] or [flag(name)]
    if declared.type == bool | None:
        names = [f"{flag(name)}/{flag(name, False)}"]
    shown = _option(*names, metavar=about["metavar"], help=about["help"])
    if declared.type == float | str | None:
        shown.parser = _number_or_word
    # Of an option that Python takes in several forms, a shell can give the text.
    kind: Any = str | None if str in get_args(declared.type) else declared.type
    kind = list[str] | None if name in _TABLES else kind
    annotation = Annotated[kind, shown]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=declared.default, annotation=annotation
    )


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer each field of a parameter like `Input` as a flag of its own."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in parameters.items() if is_dataclass(each.annotation)
    }
    flags = {
        name: {each.name: _flag(each) for each in fields(group)} for name, group in groups.items()
    }

    @functools.wraps(command)
    def call(**values: Any) -> None:
        values |= {name: _only_table(name, values[name]) for name in _TABLES if name in values}
        filled = {
            name: group(**{key: values.pop(key) for key in flags[name]})
            for name, group in groups.items()
        }
        if (goal := filled.get("goal")) and "output" in groups:
            filled["output"].tables = tuple(filter(None, (goal.together, goal.apart, goal.fixed)))
        context = copy_context()
        context.run(on_command_line.set, True)
        context.run(command, **values, **filled)

    listed = [each for name, each in parameters.items() if name not in groups]
    listed += [each for group in flags.values() for each in group.values()]
    listed = [each.replace(kind=each.KEYWORD_ONLY) for each in listed]
    call.__signature__ = inspect.Signature(listed)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in listed}
    return call
