"""Community detection with a proof: the partition of maximum modularity, or a certified gap."""

from importlib import import_module
from typing import TYPE_CHECKING

from modmax.core.errors import InputError

if TYPE_CHECKING:
    from modmax.core.graph import Graph
    from modmax.core.result import Progress, Result
    from modmax.io.files import read
    from modmax.io.results import write
    from modmax.scoring import modularity
    from modmax.solving import export_ip, solve

__version__ = "0.1.0"
__all__ = [
    "Graph",
    "InputError",
    "Progress",
    "Result",
    "export_ip",
    "modularity",
    "read",
    "solve",
    "write",
]

# Imported on first use, so that `modmax --help` does not wait for NumPy and Numba.
_HOMES = {
    "Graph": "core.graph",
    "Progress": "core.result",
    "Result": "core.result",
    "export_ip": "solving",
    "modularity": "scoring",
    "read": "io.files",
    "solve": "solving",
    "write": "io.results",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'modmax' has no attribute {name!r}")
        return getattr(import_module(f"modmax.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
