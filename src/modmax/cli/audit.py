"""`modmax audit`."""

from typing import TYPE_CHECKING, Annotated

import typer

from modmax.cli import options
from modmax.cli.console import deliver, live_line
from modmax.cli.wording import ENDINGS, fact_lines, progress_text, some_nodes

if TYPE_CHECKING:
    from modmax import Audit


def audit(
    graph: options.GraphName,
    partition: Annotated[
        str, typer.Argument(help="A table of nodes and communities, or a result's .json file.")
    ],
    time_limit: options.TimeLimit = 60.0,
    resolution: options.Resolution = 1.0,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    directed: options.Directed = None,
    weight: options.Weight = "weight",
    simple: options.Simple = False,
    encoding: options.Encoding = None,
    header: options.Header = None,
    json: options.Json = False,
    output: options.JsonOutput = None,
) -> None:
    """Say how far a partition from any tool is from the best one."""
    import modmax
    from modmax.io.partitions import read_partition

    options.check_outputs([graph, partition], (output, (".json",)))
    network = options.read_graph(graph, weight, directed, simple, encoding, header)
    communities = read_partition(partition, network, encoding)
    with live_line() as show:
        report = modmax.audit(
            network,
            communities,
            time_limit=time_limit,
            resolution=resolution,
            seed=seed,
            threads=threads,
            progress=lambda state: show(progress_text(state)),
        )
    deliver(report, summary, json, output)


def summary(report: "Audit") -> str:
    best, gop = report.optima.modularity, report.gop
    if isinstance(gop, tuple):
        verdict = f"{ENDINGS[report.status]} with no proof, so this compares with the best found."
        gop_text = f"between {gop[0]:.6f} and {gop[1]:.6f}"
    else:
        verdict = "This partition is optimal."
        if gop < 1:
            shortfall = best - report.modularity
            verdict = f"This partition is not optimal: the maximum is {shortfall:.3g} higher."
        gop_text = f"{gop:.6f}"
    broken = report.disconnected_communities
    facts = {
        "modularity": f"{report.modularity:.7f}",
        "best found": f"{best:.7f}",
        "upper bound": f"{report.upper_bound:.7f}",
        "GOP": gop_text,
        "AMI": f"{report.ami:.4f}" + ("" if report.ami_is_exact else " (not all optima are known)"),
        "misplaced nodes": some_nodes(report.misplaced_nodes),
        "disconnected communities": f"{len(broken) or 'none'}",
        **{f"  {number}.": some_nodes(nodes) for number, nodes in enumerate(broken[:5], 1)},
    }
    return "\n".join([verdict, *fact_lines(facts)])
