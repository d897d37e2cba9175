"""Writing the outcome of any call to a file of the kind that its suffix names."""

import json
import logging
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import modmax
from modmax.api.json_record import as_record
from modmax.api.outcomes import input_files
from modmax.io.writing.results import Columns, memberships, write_clu, write_csv, write_xlsx
from modmax.model.result import Result
from modmax.runtime.errors import InputError
from modmax.runtime.garbage import collection_paused
from modmax.runtime.output import FIGURE_SUFFIXES, PARTITION_SUFFIXES, check_output, replacing

if TYPE_CHECKING:
    from modmax.api.json_record import Outcome


def write(outcome: "Outcome", path: str | os.PathLike[str], *, figure: str | None = None) -> None:
    """Save an outcome, whole or not at all. `load` opens it again.

    The path's suffix says what the file holds.

    - .json: everything
    - .csv, .xlsx: each node's communities, or the tables of `compare`, `describe` and the like
    - .clu: one partition, for Pajek
    - .graphml, .gexf: the graph with one partition and the input's attributes
    - .png, .svg, .pdf: a figure, of the `kind` in `plot` that `figure` names

    Args:
        outcome: What any call returned.
        path: A file that is not the graph's own. One that exists is replaced.
        figure: The kind of figure, by default the first that `plot` lists.
    """
    target = check_output(path, PARTITION_SUFFIXES, input_files(outcome))
    if target.suffix.lower() in FIGURE_SUFFIXES:
        drawn: Any = outcome
        modmax.plot(drawn, target, kind=figure)
        return
    if target.suffix.lower() == ".csv":
        _write_tables(outcome, target)
        return
    with replacing(target) as scratch, collection_paused():
        if scratch.suffix == ".json":
            scratch.write_text(json.dumps(as_record(outcome)) + "\n", encoding="utf-8")
        elif scratch.suffix == ".xlsx":
            write_xlsx(_tables(outcome), scratch)
        else:
            _write_partition(outcome, scratch)


def _write_tables(outcome: "Outcome", target: Path) -> None:
    """A CSV file holds one table, so any further ones go beside it."""
    (_, first), *others = _tables(outcome).items()
    beside = {target.with_stem(f"{target.stem}-{name}"): table for name, table in others}
    for path in beside:
        check_output(path, (), input_files(outcome))
    for path, table in {target: first, **beside}.items():
        with replacing(path) as scratch, collection_paused():
            write_csv(table, scratch)
        if path in beside:
            logging.getLogger("modmax").info("Wrote %s", path)


def _tables(outcome: "Outcome") -> dict[str, Columns]:
    if isinstance(outcome, Result) or not isinstance(outcome, modmax.Description):
        return {"modmax": _columns(outcome)}
    return {name: table.to_dict(as_series=False) for name, table in outcome.tables().items()}


def _columns(outcome: "Outcome") -> Columns:
    if isinstance(outcome, Result):
        columns = memberships(outcome.graph, {"community": outcome.labels})
        if isinstance(outcome, modmax.Consensus):
            return {**columns, "stability": list(outcome.stability.values())}
        return columns
    if isinstance(outcome, modmax.Optima):
        listed = outcome.partitions
        partitions = {f"partition {i}": listed.labels(i) for i in range(len(listed))}
        return memberships(outcome.best.graph, partitions)
    if isinstance(outcome, modmax.Profile):
        pieces = {f"resolution {piece.low} to {piece.high}": piece.labels for piece in outcome}
        return memberships(outcome[0].graph, pieces)
    if isinstance(outcome, modmax.Comparison):
        return outcome.columns()
    if isinstance(outcome, modmax.Significance):
        graphs = ["network", *["random"] * outcome.samples]
        return {"graph": graphs, "quality": [outcome.quality, *outcome.null_qualities]}
    raise InputError(f"{type(outcome).__name__} is not a table of nodes. Save it as .json.")


def _write_partition(result: object, path: Path) -> None:
    if not isinstance(result, Result):
        raise InputError(f"{type(result).__name__} is not one partition. Save it as .json.")
    if path.suffix == ".clu":
        write_clu(result.graph, result.labels, path)
    else:
        from modmax.io.writing.exports import write_graph

        write_graph(result.graph, result.labels, path)
