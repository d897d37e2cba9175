"""Every method on one network, beside the optimum."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from modmax.analysis.measures import gop_of
from modmax.analysis.studies.scores import Score, titles_for
from modmax.analysis.studies.trials import (
    Methods,
    Trial,
    applies,
    named_methods,
    rehearse,
    run_trial,
)
from modmax.api.calls import public_call
from modmax.api.optima import Optima, optima
from modmax.model import options
from modmax.model.problem import Problem, as_problem
from modmax.model.result import Status
from modmax.model.wording import html_table, tolerance_text
from modmax.runtime import interrupts

if TYPE_CHECKING:
    import polars


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The optimum, or the best partition found, and a score for each method."""

    optima: Optima
    scores: dict[str, Score]
    status: Status

    @property
    def problem(self) -> Problem:
        return self.optima.best.problem

    @property
    def best(self) -> Score:
        """The exact search as a row like the others."""
        best, reference = self.optima.best, self.optima.as_reference()
        name, note = "optimum", tolerance_text(best.tolerance).strip()
        if not reference.is_proven:
            name, note = "best found", ", ".join(["not proven", *best.notes])
        gop, labels = gop_of(best.quality, True, reference), reference.partitions[0]
        found = self.problem, labels, best.quality, gop, 1.0, reference.is_proven
        return Score(name, "ok", best.seconds, note, *found)

    @property
    def rows(self) -> list[Score]:
        return [self.best, *self.scores.values()]

    def cells(self) -> list[list[str]]:
        """Return the table as text, with its titles first."""
        return [titles_for(self.problem), *(row.cells() for row in self.rows)]

    def columns(self) -> dict[str, list[Any]]:
        rows = [row.fields() for row in self.rows]
        return {name: [row[name] for row in rows] for name in rows[0]}

    def to_polars(self) -> "polars.DataFrame":
        import polars

        return polars.DataFrame(self.columns())

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(self.columns())

    def __repr__(self) -> str:
        if self.optima.best.status != "optimal":
            return f"<Comparison: {len(self.scores)} methods, with no proven optimum>"
        n_optimal = sum(score.gop == 1 for score in self.scores.values())
        optimum = f"the optimum{tolerance_text(self.optima.best.tolerance)}"
        return f"<Comparison: {n_optimal} of {len(self.scores)} methods reach {optimum}>"

    def _repr_html_(self) -> str:
        titles, *rows = self.cells()
        caption = f"{self.optima.best.verdict} The graph: {self.problem.graph.describe()}."
        return html_table(caption, titles, rows)


@public_call
def compare(
    graph: object,
    methods: Methods = None,
    *,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    method_time_limit: float | None = 10.0,
    progress: bool | Callable[[str], None] | None = None,
    **shared: Any,
) -> Comparison:
    """Run every method, and measure each against all optimal partitions.

    Args:
        graph: As for `solve`, like `seed` and `threads`.
        methods: As for `study`, but they run in this process.
        time_limit: Seconds for the search for the optima.
        method_time_limit: Seconds for each of our methods. It cannot stop a function of yours.
        progress: Gets a few words on what is running.

    >>> compare("example:karate", ["cnm", "memetic"]).scores["cnm"].gop
    0.9068...
    """
    named, limit = named_methods(methods), options.check_time_limit(method_time_limit)
    problem = as_problem(graph, **shared)
    report = progress if callable(progress) else lambda _text: None
    rehearse(None)
    found = optima(
        problem,
        seed=seed,
        threads=threads,
        time_limit=time_limit,
        progress=lambda state: report(str(state)),
    )
    trials: dict[str, Trial] = {}
    for name, method in named.items():
        if methods is not None or applies(method, problem):
            trials[name] = Trial("interrupted")
            if not interrupts.was_interrupted():
                report(f"running {name}")
                rehearse(method)
                trials[name] = run_trial(problem, method, seed, threads, limit)
    for name, trial in trials.items():
        found = found.improved(trial.labels, f"found by {name}")
    reference = found.as_reference()
    reference = reference._replace(partitions=list(reference.partitions))
    scores = {name: Score.of(name, trial, problem, reference) for name, trial in trials.items()}
    return Comparison(
        found, scores, "interrupted" if interrupts.was_interrupted() else found.status
    )
