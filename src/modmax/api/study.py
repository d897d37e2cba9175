"""Every method on many networks, measured against the optimum."""

import logging
import os
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from modmax.analysis.measures import Reference
from modmax.analysis.studies import summaries
from modmax.analysis.studies.networks import BUILT_IN, NamedNetwork, gather
from modmax.analysis.studies.plan import Plan
from modmax.analysis.studies.runner import run_tasks
from modmax.analysis.studies.store import Store, has_no_result
from modmax.analysis.studies.summaries import Finding
from modmax.analysis.studies.tasks import Outcome
from modmax.analysis.studies.trials import Methods
from modmax.api.calls import public_call
from modmax.io.writing.results import write_csv
from modmax.model import options
from modmax.model.problem import as_problem
from modmax.model.wording import counted, tolerance_text
from modmax.runtime.errors import InputError
from modmax.runtime.executors import check_executor
from modmax.runtime.forks import polars_is_stuck
from modmax.runtime.output import replacing

TABLES = ("runs", "networks", "success")
FIGURES = ("success", "gop-ami", "multiplicity", "optima", "time")
OUTPUTS = [
    *(f"{name}.csv" for name in TABLES),
    *(f"{name}.{suffix}" for name in FIGURES for suffix in ("png", "pdf")),
    "summary.html",
]


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """Three polars frames. `docs/studies.md` describes their columns."""

    runs: pl.DataFrame  # A row for each network, method and seed.
    networks: pl.DataFrame  # The optimum of each network.
    success: pl.DataFrame  # How often each method reached it.
    objectives: list[str]  # What was maximised, in words.
    n_reused: int  # The tasks that were taken from the folder, and not run.
    _example: tuple[NamedNetwork, Reference] | None  # A network with several optima.
    _plan: Plan

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables as CSV, the figures as PNG and PDF, and `summary.html`."""
        from modmax.views.figures.canvas import save
        from modmax.views.figures.studies import study_figures
        from modmax.views.pages.study import study_page

        Store.open(folder, OUTPUTS)
        place = Path(folder).expanduser()
        for name in TABLES:
            with replacing(place / f"{name}.csv") as scratch:
                write_csv(getattr(self, name).to_dict(as_series=False), scratch)
        figures = study_figures(self.runs, self.networks, self.success, self._example)
        for name in FIGURES:
            for path in (place / f"{name}.png", place / f"{name}.pdf"):
                if name in figures:
                    save(figures[name], path)
                else:  # An earlier study in this folder may have had it.
                    path.unlink(missing_ok=True)
        images = {name: (place / f"{name}.png").read_bytes() for name in figures}
        with replacing(place / "summary.html") as scratch:
            tables = self.runs, self.networks, self.success
            page = study_page(*tables, images, self.objectives, self._plan)
            scratch.write_text(page, "utf-8", "backslashreplace")

    @property
    def tolerance(self) -> float:
        """The widest tolerance of the networks' proofs."""
        return max(self.networks["tolerance"].drop_nulls().to_list(), default=0.0)

    def __repr__(self) -> str:
        proven = f"{self.networks['proven'].sum()} of {self.networks.height} networks proven"
        proven += tolerance_text(self.tolerance)
        reused = f", {counted(self.n_reused, 'task')} reused" if self.n_reused else ""
        return f"<Study: {self.runs.height:,} runs, {proven}{reused}>"

    def _repr_html_(self) -> str:
        return self.success._repr_html_()


@public_call
def study(
    graphs: Any = None,
    methods: Methods = None,
    *,
    seeds: int | Iterable[int] = 1,
    labels: Any = None,
    out: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    seed: int = 0,
    threads: int | None = None,
    time_limit: float | None = 60.0,
    method_time_limit: float | None = 60.0,
    retry: bool = False,
    progress: bool | Callable[[int, int], None] | None = None,
    **shared: Any,
) -> Study:
    """Run each method with each seed on each network, and measure it against all optima.

    Args:
        graphs: A list of graphs, problems, paths, folders and `random:FAMILY`, or a mapping
            from names to graphs. None is a built-in set.
        methods: A list of our methods' names, functions and "package.module:function", or a
            mapping from names to those. None is all of ours that have a form for the problem.
            A function gets a networkx graph, and `seed`, `resolution`, `objective` and `problem`
            if it has such parameters, and returns a partition.
        seeds: How many seeds, counted from `seed`, or the seeds themselves.
        labels: Known labels: a mapping from networks' names to partitions or files, or a folder
            of files that are named like the networks.
        out: A folder for the tables and figures. Each finished task is kept there, so the same
            call resumes a study that was stopped, as far as its code is the same.
        executor: Runs the tasks. None is a local pool of `threads` processes.
        seed: The first seed, and that of the searches for the optima.
        threads: None uses the cores that this process may use.
        time_limit: Seconds for each network's optima.
        method_time_limit: Seconds for each run of a method.
        retry: Run stored tasks that gave no result again.
        progress: Gets the number of finished tasks, and that of all.
    """
    if polars_is_stuck():
        raise InputError(
            "a study cannot run in a forked process. Call it from the main one, and give the pool "
            "as its executor."
        )
    check_executor(executor)
    plan = Plan.checked(methods, seeds, seed, time_limit, method_time_limit)
    threads = options.check_threads(threads)
    networks = gather(BUILT_IN if graphs is None else graphs, labels, partial(as_problem, **shared))
    store = Store(None) if out is None else Store.open(out, OUTPUTS)
    tasks = [plan.tasks_for(network.problem) for network in networks]
    all_tasks = {key: task for own in tasks for key, task in own.items()}
    outcomes = _reused(store, all_tasks, retry)
    n_reused, report = len(outcomes), progress if callable(progress) else lambda *_: None
    report(n_reused, len(all_tasks))
    missing = {key: task for key, task in all_tasks.items() if key not in outcomes}
    with closing(run_tasks(missing, store, executor or threads)) as finishing:
        for key, outcome in finishing:
            outcomes[key] = outcome
            report(len(outcomes), len(all_tasks))
    findings = [
        Finding.of(network, [(task, outcomes[key]) for key, task in own.items()])
        for network, own in zip(networks, tasks, strict=True)
    ]
    runs = summaries.runs_table(findings)
    tables = runs, summaries.networks_table(findings), summaries.success_table(runs)
    goals = list(dict.fromkeys(network.problem.describe() for network in networks))
    finished = Study(*tables, goals, n_reused, _example(findings), plan._replace(methods={}))
    if out is not None:
        finished.save(out)
    return finished


def _reused(store: Store, keys: Collection[str], retry: bool) -> dict[str, Outcome]:
    """Take what the folder has of these tasks, and say how much that is."""
    stored = ((key, store.get(key)) for key in keys)
    outcomes = {
        key: found for key, found in stored if found and not (retry and has_no_result(found))
    }
    if store.n_stored:
        text = f"Reused {len(outcomes):,} of {counted(len(keys), 'task')} from the folder."
        if store.changed:
            text += f" This code has changed: {', '.join(sorted(store.changed))}."
        if unused := store.n_stored - len(outcomes):
            text += f" It keeps {counted(unused, 'other')}, not known to be the same."
        logging.getLogger("modmax").info(text)
    return outcomes


def _example(findings: list[Finding]) -> tuple[NamedNetwork, Reference] | None:
    """Choose a network whose optima fill a figure: about four of them, and a readable size."""
    several = [
        (network, optimum)
        for network, optimum, _ in findings
        if isinstance(optimum, Reference) and len(optimum.partitions) > 1
    ]
    return min(
        several,
        key=lambda pair: (abs(len(pair[1].partitions) - 4), abs(pair[0].graph.n_nodes - 150)),
        default=None,
    )
