"""A result as one HTML page."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from modmax.analysis.studies.trials import Methods
from modmax.api.calls import public_call
from modmax.api.compare import Comparison, compare
from modmax.api.describe import Description, describe
from modmax.api.significance import Significance, significance
from modmax.io.node_attributes import attributes_of
from modmax.io.unpacking import origins_of
from modmax.io.writing.results import Columns, memberships
from modmax.model import options
from modmax.model.options import spelled
from modmax.model.problem import Problem, as_problem
from modmax.runtime import interrupts
from modmax.runtime.errors import InputError
from modmax.runtime.forks import polars_is_stuck
from modmax.runtime.output import check_output, replacing

# With more edges for each second of its limit, the test would end with too few samples.
TESTED_EDGES_PER_SECOND = 15_000
MAX_INLINE_CHARACTERS = 10_000_000  # A notebook keeps its outputs, and slows down with large ones.


@dataclass(frozen=True, eq=False, repr=False)
class Report(Comparison):
    """A comparison, with all else that its page shows. A notebook shows the page itself."""

    significance: Significance | None
    chance: str  # Its verdict, or why there was no test.
    description: Description | None  # None in a forked process, where polars cannot run.
    name: str | None  # Of the network, for the title.

    @cached_property
    def html(self) -> str:
        from modmax.views.pages.report import Chance, report_page

        found, test = self.optima, self.significance
        optima = {
            "count": found.describe_count(),
            "is_unique": found.complete and found.count == 1,
            "is_whole": found.count_is_exact,
        }
        chance = Chance(self.chance)
        if test is not None and test.is_significant is not None:
            sentence = (
                f" Compared with {test.samples:,} {test.null_model}, each searched by "
                f"{test.method} as the network was, it had p = {test.p_value:.3g}."
            )
            chance = Chance(self.chance, not test.is_significant, sentence)
        notes = [
            note for each in (found.best, test, self.description) if each for note in each.notes
        ]
        page = report_page(
            self.name, found.first, found.ambiguous_nodes, optima, self.cells(), chance,
            self._tables(), notes,
        )  # fmt: skip
        return page.encode("utf-8", "backslashreplace").decode()

    def _tables(self) -> dict[str, Columns]:
        tables: dict[str, Columns] = {"methods": self.columns()}
        if self.description is None:
            labels = self.optima.first.labels
            sizes = np.bincount(labels).tolist()
            tables["nodes"] = memberships(self.problem.graph, {"community": labels})
            return tables | {"communities": {"community": range(len(sizes)), "size": sizes}}
        frames = self.description.tables().items()
        return tables | {n: frame.to_dict(as_series=False) for n, frame in frames if frame.height}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page, to a file whose name ends in .html."""
        table_origins = self.description.origins if self.description else ()
        target = check_output(path, (".html",), (*self.problem.graph.origins, *table_origins))
        with replacing(target) as scratch:
            scratch.write_text(self.html, "utf-8")

    def _repr_html_(self) -> str:
        if len(self.html) > MAX_INLINE_CHARACTERS:
            advice = "The page is too large for a notebook. Write it with .save('report.html')."
            return f"<p>{advice}</p>{super()._repr_html_()}"
        # The frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe title="modmax report" sandbox="allow-scripts allow-downloads" '
            f'style="width: 100%; height: 760px; border: 0" srcdoc="{escape(self.html)}"></iframe>'
        )


@public_call
def report(
    graph: object,
    path: str | os.PathLike[str] | None = None,
    *,
    methods: Methods = None,
    attributes: Any = None,
    id_column: str | None = None,
    samples: int = 199,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    method_time_limit: float | None = 10.0,
    significance_time_limit: float | None = 10.0,
    progress: bool | Callable[[str], None] | None = None,
    **shared: Any,
) -> Report:
    """Solve a graph, test it against chance, run every heuristic, and make a page about it all.

    Args:
        graph: As for `compare`, like the options that are not listed here.
        path: The page's file, whose name ends in .html. A notebook needs none.
        attributes: A node table, as for `describe`, like `id_column`.
        samples: How many random graphs `significance` draws. 0 leaves the test out.
        significance_time_limit: Seconds for that test. A graph that is too large for them is
            not tested.
    """
    problem, encoding = as_problem(graph, **shared), shared.get("encoding")
    samples = options.check_whole("samples", samples, 0)
    limit = options.check_time_limit(significance_time_limit)
    if attributes is not None:  # A fault in the table must show before the long work.
        attributes_of(problem.graph, attributes, id_column, encoding)
    if path is not None:
        check_output(path, (".html",), problem.graph.origins + origins_of(attributes))
    say = progress if callable(progress) else lambda _text: None
    compared = compare(
        problem,
        methods,
        seed=seed,
        threads=threads,
        time_limit=time_limit,
        method_time_limit=method_time_limit,
        progress=say,
    )
    test, description = None, None
    if not (reason := _reason_not_to_test(problem, samples, limit)):
        try:
            test = significance(
                problem,
                samples,
                seed=seed,
                threads=threads,
                time_limit=limit,
                progress=lambda done, count: say(f"{done:,} of {count:,} random graphs searched"),
            )
        except InputError as error:  # The search before it must not be lost.
            reason = str(error).rstrip(".")
    if not polars_is_stuck():
        best = compared.optima.first
        description = describe(best, attributes, id_column=id_column, encoding=encoding)
    made = Report(
        compared.optima,
        compared.scores,
        "interrupted" if interrupts.was_interrupted() else compared.status,
        significance=test,
        chance=_finding(test) if test else f"Not tested against chance: {reason}.",
        description=description,
        name=Path(graph).name if isinstance(graph, str | os.PathLike) else None,
    )
    if path is not None:
        made.save(path)
    return made


def _finding(test: Significance) -> str:
    """Beside the search's verdict, "Stopped at the time limit" would seem to be about that."""
    return replace(test, status="complete").verdict


def _reason_not_to_test(problem: Problem, samples: int, limit: float) -> str:
    if interrupts.was_interrupted():
        return "the run was interrupted"
    if samples == 0:
        return "no samples were asked for"
    if problem.graph.n_edges > TESTED_EDGES_PER_SECOND * limit:
        option = spelled(significance_time_limit=2 + problem.graph.n_edges // 5000)
        return f"a network of this size needs more time, such as {option}"
    return ""
