"""When a run must end: a deadline, or Ctrl-C."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from modmax.runtime import interrupts
from modmax.runtime.jit import compile_clock


def _now() -> float:
    # The clock pauses for compilation, so a first run gives the same answer as a later one.
    return time.perf_counter() - compile_clock.seconds()


class Stop:
    """Tells long loops, on any thread, that it is time to return what they have."""

    def __init__(self, time_limit: float = math.inf, parent: "Stop | None" = None) -> None:
        self.time_limit = time_limit
        self._heeds_ctrl_c = False
        self._parent = parent
        self._cancelled = False
        self._started = _now()

    def __reduce__(self) -> tuple[type["Stop"], tuple[float]]:
        """Another process has another clock, so a copy for it keeps just the time that is left."""
        return Stop, (self.remaining,)

    @property
    def interrupted(self) -> bool:
        return self._heeds_ctrl_c and interrupts.main_call_was_interrupted()

    @property
    def elapsed(self) -> float:
        return _now() - self._started

    @property
    def remaining(self) -> float:
        return max(self.time_limit - self.elapsed, 0.0)

    def due(self) -> bool:
        return self._was_ended() or self.elapsed >= self.time_limit

    def _was_ended(self) -> bool:
        inherited = self._parent is not None and self._parent._was_ended()
        return self.interrupted or self._cancelled or inherited

    def share(self, seconds: float) -> "Stop":
        """Return a stop that is due after `seconds`, or when this one is."""
        return Stop(min(seconds, self.remaining), self)

    def with_grace(self, seconds: float) -> "Stop":
        """Return a stop that is due a little later, for work without which there is no answer."""
        return Stop(self.time_limit - self.elapsed + seconds, self)

    def cancel(self) -> None:
        self._cancelled = True

    @contextmanager
    def on_interrupt(self) -> Iterator[None]:
        """From here to the end of the public call, let a first Ctrl-C make this stop due."""
        self._heeds_ctrl_c = interrupts.defer()
        yield
