"""What every part of one run shares."""

from typing import NamedTuple

from modmax.exact.memory import Memory
from modmax.exact.strategy import Strategy
from modmax.model import options
from modmax.runtime.arrays import Indices
from modmax.runtime.stop import Stop


class Settings(NamedTuple):
    seed: int
    threads: int
    stop: Stop
    memory: Memory
    strategy: Strategy = Strategy()
    certify: bool = False
    start: Indices | None = None  # The caller's partition, which may break the constraints.
    executor: object = None  # Runs the subtrees, if the caller brings one.

    @staticmethod
    def checked(seed: object, threads: object, time_limit: object) -> "Settings":
        """Check a caller's options, and start the clock."""
        stop = Stop(options.check_time_limit(time_limit))
        return Settings(options.check_seed(seed), options.check_threads(threads), stop, Memory())
