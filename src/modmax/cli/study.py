"""`modmax study`."""

import json as json_module
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from modmax.cli import options
from modmax.cli.cluster import Scheduler, executor_at
from modmax.cli.compare import importable
from modmax.cli.console import live_line, note, print_result
from modmax.cli.wording import aligned
from modmax.model.wording import tolerance_text

if TYPE_CHECKING:
    from modmax import Study


def study(
    run: options.Computing,
    goal: options.Goal,
    reading: options.Input,
    graphs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[GRAPH_OR_FOLDER]...",
            help="Networks as for solve, folders of them, or random:FAMILY[:COUNT] (er, ba, "
            "planted, lfr). With none, a built-in set.",
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="For the tables, figures and finished tasks.")
    ] = Path("modmax-study"),
    methods: options.Methods = None,
    seeds: Annotated[int, typer.Option(metavar="N", help="Run this many, from --seed on.")] = 1,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Known labels, in files named like the networks."),
    ] = None,
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="For each network's optima.")
    ] = 60.0,
    method_time_limit: options.MethodTimeLimit = 60.0,
    scheduler: Scheduler = None,
    retry: Annotated[bool, typer.Option("--retry", help="Run failed tasks again.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Print the tables as JSON.")] = False,
) -> None:
    """Measure methods against the optimum on many networks. Run it again to resume."""
    import modmax
    from modmax.analysis.studies.networks import BUILT_IN, gather

    def convert(source: Any) -> "modmax.Problem":
        if isinstance(source, str | Path):
            return reading.problem(source, goal)
        return modmax.Problem(source, simple=reading.simple, **asdict(goal))

    networks = gather(graphs or BUILT_IN, labels, convert)
    try:
        with executor_at(scheduler) as executor, live_line() as show:
            finished = modmax.study(
                networks,
                importable(methods),
                seeds=seeds,
                out=out,
                executor=executor,
                time_limit=time_limit,
                method_time_limit=method_time_limit,
                retry=retry,
                progress=lambda done, count: show(f"{done:,} of {count:,} tasks finished"),
                **asdict(run),
            )
    except KeyboardInterrupt:
        note(f"Interrupted. The finished tasks are in {out}: run the same command to resume.")
        raise typer.Exit(130) from None
    note(f"Wrote {out / 'summary.html'}, with the tables and figures beside it")
    tables = {name: getattr(finished, name).to_dicts() for name in ("success", "networks", "runs")}
    print_result(
        json_module.dumps(tables | {"reused": finished.n_reused}) if json else summary(finished)
    )


def summary(finished: "Study") -> str:
    rows: list[tuple[str, ...]] = [
        ("method", "optimal", "95% interval", "mean GOP", "mean AMI", "")
    ]
    for row in finished.success.sort("success_rate", descending=True).iter_rows(named=True):
        cells = (
            "" if row[key] is None else form.format(**row)
            for key, form in (
                ("success_rate", "{success_rate:.1%}"),
                ("low", "{low:.0%} to {high:.0%}"),
                ("mean_gop", "{mean_gop:.5f}"),
                ("mean_ami", "{mean_ami:.3f}"),
            )
        )
        failed = row["runs_without_result"]
        rows.append((row["method"], *cells, f"{failed} without a result" if failed else ""))
    proven = f"{finished.networks['proven'].sum()} of {finished.networks.height} networks"
    verdict = f"The maximum of {'; or of '.join(finished.objectives)} is proven for {proven}"
    verdict += f"{tolerance_text(finished.tolerance)}."
    return "\n".join([f"{verdict} On those:", "", *aligned(rows)])
