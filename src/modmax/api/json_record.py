"""The outcome of any call as one JSON object. `docs/formats.md` describes the fields."""

from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

import modmax
from modmax.certificate.records import fingerprint
from modmax.io.writing.results import (
    FORMAT_VERSION,
    communities_in_json,
    name_in_json,
    nodes_in_json,
)
from modmax.model.problem import Problem
from modmax.model.result import Result, by_size
from modmax.runtime.errors import InputError

if TYPE_CHECKING:
    from modmax import (
        Audit,
        Comparison,
        Consensus,
        Description,
        Optima,
        Profile,
        Significance,
        Verification,
    )

    Outcome = (
        Result | Optima | Profile | Audit | Verification | Comparison | Significance | Description
    )

Record = dict[str, Any]


def as_record(outcome: "Outcome") -> Record:
    if isinstance(outcome, Result):
        kind, fields = "result", _result_fields(outcome)
    elif isinstance(outcome, modmax.Optima):
        kind, fields = "optima", _optima_fields(outcome)
    elif isinstance(outcome, modmax.Profile):
        kind, fields = "profile", _profile_fields(outcome)
    elif isinstance(outcome, modmax.Audit):
        kind, fields = "audit", _audit_fields(outcome)
    elif isinstance(outcome, modmax.Verification):
        kind, fields = "verification", _verification_fields(outcome)
    elif isinstance(outcome, modmax.Comparison):
        kind, fields = "comparison", _comparison_fields(outcome)
    elif isinstance(outcome, modmax.Significance):
        kind, fields = "significance", _significance_fields(outcome)
    elif isinstance(outcome, modmax.Description):
        kind, fields = "description", _description_fields(outcome)
    else:
        raise InputError(f"cannot save {type(outcome).__name__}. Pass what a modmax call returned.")
    versions = {"format_version": FORMAT_VERSION, "modmax_version": modmax.__version__}
    return {"format": f"modmax-{kind}", **versions, **fields}


def _problem_fields(problem: Problem) -> Record:
    graph, labels = problem.graph, problem.constraints.fixed_labels
    return {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        **_picked(graph, "directed weighted"),
        **({"layers": list(map(name_in_json, graph.layers))} if graph.layers else {}),
        "reading": graph.describe(),
        "fingerprint": fingerprint(graph),
        **problem.record(),
        **({"fixed_labels": list(map(name_in_json, labels))} if labels else {}),
    }


def _scores(result: Result) -> Record:
    has_disagreement = result.disagreement is not None
    return _picked(
        result, "quality modularity upper_bound tolerance" + " disagreement" * has_disagreement
    )


def _picked(source: object, names: str) -> Record:
    return {name: getattr(source, name) for name in names.split()}


def _result_fields(result: Result) -> Record:
    return {
        **_problem_fields(result.problem),
        **_picked(result, "method seed status gap seconds"),
        **_scores(result),
        "notes": result.notes,
        "communities": communities_in_json(result.graph, result.labels),
        **(_stability_fields(result) if isinstance(result, modmax.Consensus) else {}),
    }


def _stability_fields(result: "Consensus") -> Record:
    stability = {str(node): share for node, share in result.stability.items()}
    if len(stability) < len(result.stability):
        raise InputError("two nodes are written alike, such as 1 and '1'. Rename one to save this.")
    return {"runs": result.runs, "stability": stability}


def _optima_fields(found: "Optima") -> Record:
    graph, listed = found.best.graph, found.partitions
    return {
        **_problem_fields(found.problem),
        **_scores(found.best),
        "seed": found.best.seed,
        **_picked(found, "status within complete count_is_exact seconds qualities modularities"),
        # Few programs, Python among them, read a number with thousands of digits.
        "count": found.count if found.count < 10**300 else found.describe_count(),
        "ambiguous_nodes": nodes_in_json(graph, found.ambiguous_nodes),
        "cores": [nodes_in_json(graph, core) for core in found.cores],
        "partitions": [communities_in_json(graph, listed.labels(i)) for i in range(len(listed))],
    }


def _profile_fields(profile: "Profile") -> Record:
    pieces = [
        {
            **_picked(piece, "low high proven"),
            "tolerance": 0.0 if piece.proven else None,
            "exact_low": str(piece.exact_low),
            "exact_high": str(piece.exact_high),
            "quality_at_low": piece.quality_at(piece.low),
            "quality_at_high": piece.quality_at(piece.high),
            "modularity_at_low": piece.modularity_at(piece.low),
            "modularity_at_high": piece.modularity_at(piece.high),
            "communities": communities_in_json(piece.graph, piece.labels),
        }
        for piece in profile
    ]
    shared = _problem_fields(profile[0].problem)
    del shared["resolution"]
    return {**shared, "status": profile.status, "pieces": pieces}


def _fraction_text(exact: Fraction) -> str:
    """Python refuses to write an integer of thousands of digits, unless as a Decimal."""
    return f"{Decimal(exact.numerator)}/{Decimal(exact.denominator)}"


def _verification_fields(verified: "Verification") -> Record:
    return {
        **_picked(verified, "upper_bound modularity optimal quality tolerance"),
        **verified.problem.record(),
        "exact_bound": _fraction_text(verified.exact_bound),
        "communities": communities_in_json(verified.problem.graph, by_size(verified.labels)),
    }


def _audit_fields(report: "Audit") -> Record:
    best, listed = report.optima.best, partial(nodes_in_json, report.problem.graph)
    disagreement = {} if report.disagreement is None else _picked(report, "disagreement")
    return {
        **_problem_fields(report.problem),
        "seed": best.seed,
        **_picked(report, "status quality modularity upper_bound tolerance gop ami ami_is_exact"),
        **disagreement,
        "broken_constraints": report.broken_constraints,
        "best_quality": best.quality,
        "best_modularity": best.modularity,
        "misplaced_nodes": listed(report.misplaced_nodes),
        "disconnected_communities": list(map(listed, report.disconnected_communities)),
        "closest": list(map(listed, report.closest)),
    }


def _comparison_fields(comparison: "Comparison") -> Record:
    best = comparison.optima.best
    methods = [
        {
            **_picked(row, "method status quality modularity gop ami ami_is_exact seconds note"),
            "communities": []
            if row.labels is None
            else communities_in_json(best.graph, row.labels),
        }
        for row in comparison.rows
    ]
    test = getattr(comparison, "significance", None)  # A report has one.
    return {
        **_problem_fields(best.problem),
        **_scores(best),
        **_picked(best, "seed gap"),
        "status": comparison.status,
        "methods": methods,
        **({} if test is None else {"significance": _significance_fields(test)}),
    }


def _significance_fields(test: "Significance") -> Record:
    return {
        **_problem_fields(test.problem),
        **_picked(test, "method seed status seconds notes verdict is_significant p_value z_score"),
        **_picked(test, "quality null_model samples null_qualities"),
    }


def _description_fields(described: "Description") -> Record:
    """Its table of nodes takes the place of their count."""
    return {
        **_problem_fields(described.problem),
        **_picked(described, "notes unmatched_rows unmatched_nodes"),
        **{name: table.to_dicts() for name, table in described.tables().items()},
    }
