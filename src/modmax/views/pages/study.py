"""The summary page of a study."""

from typing import Any

import polars as pl

from modmax.analysis.studies.plan import Plan
from modmax.analysis.studies.summaries import uniqueness
from modmax.model.wording import bound_text, quality_text, tolerance_text
from modmax.views.pages.rendering import render

Row = dict[str, Any]


def study_page(
    runs: pl.DataFrame,
    networks: pl.DataFrame,
    success: pl.DataFrame,
    images: dict[str, bytes],
    objectives: list[str],
    plan: Plan,
) -> str:
    n_unique, n_counted = uniqueness(networks)
    ranked = success.sort("success_rate", descending=True, maintain_order=True)
    listed = [_network_cells(row, len(objectives) > 1) for row in networks.to_dicts()]
    failures = [
        (row["network"], row["method"], row["seed"], f"{row['status']}: {row['note']}")
        for row in runs.filter(pl.col("status") != "ok").to_dicts()
    ]
    return render(
        "study.html",
        title="Methods against the optimum",
        networks=_titles_and_rows(listed),
        n_networks=networks.height,
        n_proven=networks["proven"].sum(),
        tolerance=tolerance_text(max(networks["tolerance"].drop_nulls().to_list(), default=0.0)),
        n_unique=n_unique,
        n_counted=n_counted,
        success=_titles_and_rows(list(map(_success_cells, ranked.to_dicts()))),
        failures=failures,
        images=images,
        objectives=objectives,
        seeds=plan.seeds,
        time_limit=plan.time_limit,
    )


def _titles_and_rows(rows: list[Row]) -> tuple[list[str], list[list[Any]]]:
    return list(rows[0] if rows else ()), [list(row.values()) for row in rows]


def _number(value: float | None, form: str) -> str:
    return "" if value is None else form.format(value)


def _success_cells(row: Row) -> Row:
    return {
        "method": row["method"],
        "success": _number(row["success_rate"], "{:.1%}"),
        "95% interval": _number(row["low"], "{:.0%} to ") + _number(row["high"], "{:.0%}"),
        "mean GOP": _number(row["mean_gop"], "{:.5f}"),
        "mean AMI": _number(row["mean_ami"], "{:.3f}"),
        "median seconds": _number(row["median_seconds"], "{:.4f}"),
        "runs without a result": row["runs_without_result"],
    }


def _network_cells(row: Row, names_objective: bool) -> Row:
    at_least = "" if row["optima_are_counted"] else "at least "
    bound = f"proven{tolerance_text(row['tolerance'])}"
    bound = bound if row["proven"] else row["note"] or bound_text(row["upper_bound"])
    return {
        "network": row["network"],
        "nodes": _number(row["nodes"], "{:,}"),
        "edges": _number(row["edges"], "{:,}"),
        **({"objective": row["objective"] or ""} if names_objective else {}),
        "quality": "" if row["quality"] is None else quality_text(row["quality"]),
        "upper bound": bound,
        "communities": _number(row["communities"], "{:,}"),
        "optima": _number(row["optima"], at_least + "{:,.10g}"),
        "seconds": _number(row["seconds"], "{:.2f}"),
    }
