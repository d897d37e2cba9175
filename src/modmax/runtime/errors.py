"""The errors that users are meant to see."""

from typing import Any


class InputError(ValueError):
    """A graph, partition, file or option is unusable. The message names the cause and a remedy."""


class InfeasibleError(InputError):
    """No partition meets the constraints."""


class NoPartitionError(InputError):
    """The search ended before it found a partition that meets the constraints. One may exist."""


class CertificateError(ValueError):
    """A certificate is damaged, is for another graph, or does not prove what it claims."""

    record: int | None = None  # The number of the record that fails, counted from 1.


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a call. `result` is what it would have returned, as far as it had come.

    It is None if there was nothing yet, as while the graph was being read.
    """

    def __init__(self, result: Any = None) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        if self.result is None:
            return "stopped before there was a result"
        return (
            "the best so far is this exception's `result`. In a notebook or at the prompt: "
            "import sys; result = sys.last_value.result"
        )
