"""A study's three tables: runs, networks and success rates."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from modmax.analysis.measures import Reference
from modmax.analysis.similarity import adjusted_mutual_information
from modmax.analysis.studies.networks import NamedNetwork
from modmax.analysis.studies.scores import Score, problem_fields
from modmax.analysis.studies.tasks import Outcome, Task
from modmax.analysis.studies.trials import Trial
from modmax.model.labels import compact

Row = dict[str, Any]

NORMAL_QUANTILE = 1.959963984540054  # For 95%.
_NETWORK: Row = {"network": str, "family": str, "nodes": int, "edges": int}
_SCORES: Row = {
    "status": str,
    "modularity": float,
    "communities": int,
    "optimal": bool,
    "gop": float,
    "gop_low": float,
    "gop_high": float,
    "ami": float,
    "ami_is_exact": bool,
    "seconds": float,
    "note": str,
}
_GOAL: Row = {"quality": float, "objective": str, "resolution": float}
_RUNS: Row = {
    **_NETWORK,
    "proven": bool,
    "method": str,
    "seed": int,
    **_SCORES,
    "label_ami": float,
    **_GOAL,
}
_NETWORKS: Row = {
    **_NETWORK,
    "proven": bool,
    "modularity": float,
    "upper_bound": float,
    "communities": int,
    "optima": float,
    "optima_are_counted": bool,
    "least_ami_with_first": float,
    "label_ami": float,
    "seconds": float,
    "note": str,
    **_GOAL,
    "tolerance": float,
}


class Finding(NamedTuple):
    """The outcomes of one network's tasks."""

    network: NamedNetwork
    optimum: Outcome  # Without a proof, it is the best that any of the tasks found.
    runs: list[tuple[Task, Trial]]

    @staticmethod
    def of(network: NamedNetwork, outcomes: list[tuple[Task, Outcome]]) -> "Finding":
        (_, optimum), *others = outcomes
        runs = [(task, trial) for task, trial in others if isinstance(trial, Trial)]
        if isinstance(optimum, Reference):
            optimum = optimum.improved(network.problem, (trial.labels for _, trial in runs))
        return Finding(network, optimum, runs)


def _scores(network: NamedNetwork, method: str, trial: Trial, reference: Outcome) -> Row:
    """A run below the best found is a miss. One that equals it is a hit only with a proof."""
    found = reference if isinstance(reference, Reference) else None
    row = Score.of(method, trial, network.problem, found).fields()
    is_known = (found and found.is_proven) or (row["gop_high"] is not None and row["gop_high"] < 1)
    return row | {"optimal": row["gop"] == 1 if is_known else None}


def _described(network: NamedNetwork, reference: Outcome) -> Row:
    sizes = {"nodes": network.graph.n_nodes, "edges": network.graph.n_edges}
    is_proven = isinstance(reference, Reference) and reference.is_proven
    named = {"network": network.name, "family": network.family}
    return named | sizes | {"proven": is_proven} | problem_fields(network.problem)


def _label_ami(network: NamedNetwork, labels: np.ndarray | None) -> float | None:
    if network.known is None or labels is None:
        return None
    is_known = network.known >= 0
    return adjusted_mutual_information(compact(labels[is_known]), compact(network.known[is_known]))


def _table(rows: list[Row], schema: Row) -> pl.DataFrame:
    table = pl.DataFrame(rows, schema)
    return table if table["label_ami"].is_not_null().any() else table.drop("label_ami")


def runs_table(findings: Iterable[Finding]) -> pl.DataFrame:
    rows = [
        _described(network, reference)
        | {"seed": task.seed, "label_ami": _label_ami(network, trial.labels)}
        | _scores(network, task.name, trial, reference)
        for network, reference, runs in findings
        for task, trial in runs
    ]
    return _table(rows, _RUNS)


def networks_table(findings: Iterable[Finding]) -> pl.DataFrame:
    rows = []
    for network, reference, _ in findings:
        rows.append(_described(network, reference) | {"seconds": reference.seconds})
        if isinstance(reference, Trial):
            rows[-1]["note"] = f"the search failed: {reference.note}"
            continue
        first, *others = reference.partitions
        similarities = [adjusted_mutual_information(other, first) for other in others]
        rows[-1] |= {
            "quality": reference.quality,
            "modularity": network.problem.modularity(first),
            "upper_bound": reference.upper_bound,
            "tolerance": reference.tolerance,
            "communities": int(first.max()) + 1,
            "optima": float(min(reference.n_optima, 10**300)) if reference.is_proven else None,
            "optima_are_counted": reference.count_is_exact,
            "least_ami_with_first": min(similarities, default=None),
            "label_ami": _label_ami(network, first),
        }
    return _table(rows, _NETWORKS)


def success_table(runs: pl.DataFrame) -> pl.DataFrame:
    """Give each method's share of optimal runs on the proven networks. A failed run is a miss."""
    rows = []
    for (method,), all_runs in runs.group_by("method", maintain_order=True):
        counted = all_runs.filter("proven")
        count, rate = counted["network"].n_unique(), counted["optimal"].mean()
        # Runs on one network are alike, so the sample is the networks.
        low, high = wilson(rate, count) if isinstance(rate, float) else (None, None)
        rows.append(
            {"method": method, "networks": count, "success_rate": rate, "low": low, "high": high}
            | {f"mean_{name}": counted[name].mean() for name in ("gop", "ami")}
            | {"median_seconds": all_runs["seconds"].median()}
            | {"runs_without_result": int((all_runs["status"] != "ok").sum())}
        )
    return pl.DataFrame(rows, infer_schema_length=None).cast({pl.Null: pl.Float64})


def wilson(rate: float, count: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a share."""
    prior = NORMAL_QUANTILE**2 / count
    centre = (rate + prior / 2) / (1 + prior)
    spread = math.sqrt(prior * rate * (1 - rate) + prior**2 / 4) / (1 + prior)
    return max(min(centre - spread, rate), 0.0), min(max(centre + spread, rate), 1.0)


def uniqueness(networks: pl.DataFrame) -> tuple[int, int]:
    """Count the networks with one optimum, and those known to have one or several."""
    is_unique = (pl.col("optima") == 1) & pl.col("optima_are_counted")
    return networks.filter(is_unique).height, networks.filter(
        is_unique | (pl.col("optima") > 1)
    ).height
