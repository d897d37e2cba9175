"""Community detection with a proof: the partition of maximum modularity, or a certified gap.

Quick start
-----------
A graph is a file's path, a networkx or igraph graph, a data frame of edges, a matrix, an AnnData
or a list of pairs.

>>> import modmax
>>> result = modmax.solve("example:karate")
>>> result
<Result: modularity 0.4197896, 4 communities, optimal>
>>> sorted(result.communities[3])
[4, 5, 6, 10, 16]
>>> modmax.significance(result).is_significant  # More modular than chance?
True
>>> modmax.describe(result).nodes.columns
['node', 'community', 'strength', 'participation', 'within_z', 'role', 'club']

`result.plot()` draws it, `result.to_pandas()` is a table, and `modmax.write(result, "x.xlsx")`
saves it. `modmax.report(graph, "report.html")` makes a page to explore.

For other kinds of data, add an option::

    objective="bipartite"              plants and pollinators, or people and events
    objective="signed"                 negative weights, such as correlations
    objective="cpm", resolution=0.1    small communities in a large graph
    layer="year"                       a table of edges over time

What to call next, each with its own `help`::

    detect, consensus                  quick partitions of large graphs, and each node's stability
    optima, resolution_profile         every best partition, and the best at every resolution
    audit, compare, study              how far a partition or a heuristic is from the best
    annotate                           clusters of single cells, as scanpy's `leiden` writes them
    verify                             the check of a proof from `solve(certificate=True)`
"""

from importlib import import_module
from typing import TYPE_CHECKING

from modmax.runtime import forks as _forks  # noqa: F401 (it must see any fork)
from modmax.runtime.errors import (
    CertificateError,
    InfeasibleError,
    InputError,
    Interrupted,
    NoPartitionError,
)

if TYPE_CHECKING:
    from modmax.api.audit import Audit, audit
    from modmax.api.compare import Comparison, compare
    from modmax.api.consensus import consensus
    from modmax.api.describe import Description, describe
    from modmax.api.detect import detect, edge_betweenness, split
    from modmax.api.load import Saved, load
    from modmax.api.modularity import modularity, quality
    from modmax.api.optima import Optima, optima
    from modmax.api.plot import plot
    from modmax.api.read import read
    from modmax.api.report import Report, report
    from modmax.api.resolution_profile import Profile, ProfilePiece, resolution_profile
    from modmax.api.significance import Significance, significance
    from modmax.api.solve import export_ip, solve
    from modmax.api.study import Study, study
    from modmax.api.verify import verify
    from modmax.api.write import write
    from modmax.certificate.records import Certificate
    from modmax.certificate.verification import Verification
    from modmax.integrations.single_cells import annotate
    from modmax.model.graph import Graph
    from modmax.model.problem import Problem
    from modmax.model.result import Consensus, Progress, Result

__version__ = "0.1.0"
__all__ = [
    "Audit",
    "Certificate",
    "CertificateError",
    "Comparison",
    "Consensus",
    "Description",
    "Graph",
    "InfeasibleError",
    "InputError",
    "Interrupted",
    "NoPartitionError",
    "Optima",
    "Problem",
    "Profile",
    "ProfilePiece",
    "Progress",
    "Report",
    "Result",
    "Saved",
    "Significance",
    "Study",
    "Verification",
    "annotate",
    "audit",
    "compare",
    "consensus",
    "describe",
    "detect",
    "edge_betweenness",
    "export_ip",
    "load",
    "modularity",
    "optima",
    "plot",
    "quality",
    "read",
    "report",
    "resolution_profile",
    "significance",
    "solve",
    "split",
    "study",
    "verify",
    "write",
]

# Imported on first use, so that `modmax --help` does not wait for NumPy and Numba.
_MODULES = {
    "api.audit": ["Audit", "audit"],
    "certificate.verification": ["Verification"],
    "certificate.records": ["Certificate"],
    "api.compare": ["Comparison", "compare"],
    "model.graph": ["Graph"],
    "model.problem": ["Problem"],
    "model.result": ["Consensus", "Progress", "Result"],
    "api.detect": ["detect", "edge_betweenness", "split"],
    "api.describe": ["Description", "describe"],
    "api.significance": ["Significance", "significance"],
    "api.consensus": ["consensus"],
    "integrations.single_cells": ["annotate"],
    "api.optima": ["Optima", "optima"],
    "api.read": ["read"],
    "api.load": ["Saved", "load"],
    "api.plot": ["plot"],
    "api.resolution_profile": ["Profile", "ProfilePiece", "resolution_profile"],
    "api.report": ["Report", "report"],
    "api.write": ["write"],
    "api.modularity": ["modularity", "quality"],
    "api.solve": ["export_ip", "solve"],
    "api.study": ["Study", "study"],
    "api.verify": ["verify"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"modmax.{module}"), name)
        raise AttributeError(f"module 'modmax' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
