"""Community detection with a proof: the partition of maximum modularity, or a certified gap."""

from importlib import import_module
from typing import TYPE_CHECKING

from modmax.core.errors import CertificateError, InputError

if TYPE_CHECKING:
    from modmax.auditing import Audit, audit
    from modmax.certificate.checker import Verification
    from modmax.certificate.records import Certificate
    from modmax.comparing import Comparison, compare
    from modmax.core.graph import Graph
    from modmax.core.result import Progress, Result
    from modmax.detecting import detect, edge_betweenness, split
    from modmax.enumerating import Optima, optima
    from modmax.io.files import read
    from modmax.loading import load
    from modmax.plotting import plot
    from modmax.profiling import Profile, ProfilePiece, resolution_profile
    from modmax.reporting import report
    from modmax.saving import write
    from modmax.scoring import modularity
    from modmax.solving import export_ip, solve
    from modmax.studying import Study, study
    from modmax.verifying import verify

__version__ = "0.1.0"
__all__ = [
    "Audit",
    "Certificate",
    "CertificateError",
    "Comparison",
    "Graph",
    "InputError",
    "Optima",
    "Profile",
    "ProfilePiece",
    "Progress",
    "Result",
    "Study",
    "Verification",
    "audit",
    "compare",
    "detect",
    "edge_betweenness",
    "export_ip",
    "load",
    "modularity",
    "optima",
    "plot",
    "read",
    "report",
    "resolution_profile",
    "solve",
    "split",
    "study",
    "verify",
    "write",
]

# Imported on first use, so that `modmax --help` does not wait for NumPy and Numba.
_MODULES = {
    "auditing": ["Audit", "audit"],
    "certificate.checker": ["Verification"],
    "certificate.records": ["Certificate"],
    "comparing": ["Comparison", "compare"],
    "core.graph": ["Graph"],
    "core.result": ["Progress", "Result"],
    "detecting": ["detect", "edge_betweenness", "split"],
    "enumerating": ["Optima", "optima"],
    "io.files": ["read"],
    "loading": ["load"],
    "plotting": ["plot"],
    "profiling": ["Profile", "ProfilePiece", "resolution_profile"],
    "reporting": ["report"],
    "saving": ["write"],
    "scoring": ["modularity"],
    "solving": ["export_ip", "solve"],
    "studying": ["Study", "study"],
    "verifying": ["verify"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"modmax.{module}"), name)
        raise AttributeError(f"module 'modmax' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
