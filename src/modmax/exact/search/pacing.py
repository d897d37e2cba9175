"""How many subtrees an executor gets at a time, and how long each may run.

An executor does not say how many workers it has, and a cluster may gain and lose some. So the
window grows while tasks start at once, and shrinks while they have to queue.
"""

NARROWEST_WINDOW = 4
SHORT_WAIT = 0.25  # Seconds.
# Longer tasks send less, but leave workers idle at the end, and learn of a better partition later.
SHORTEST_TASK, LONGEST_TASK, SHARE_OF_RUN = 0.2, 5.0, 0.05


class Pacing:
    def __init__(self) -> None:
        self.window = NARROWEST_WINDOW
        self._started: float | None = None

    def seconds(self, now: float, remaining: float, *, is_full: bool) -> float:
        """Return how long a task may run. While branches are scarce, it must soon return some."""
        self._started = now if self._started is None else self._started
        longest = min(SHARE_OF_RUN * (now - self._started), LONGEST_TASK, remaining / 3)
        return max(longest, SHORTEST_TASK) if is_full else SHORTEST_TASK

    def adjust(self, waited: float, ran: float, *, was_full: bool) -> None:
        """Take the seconds that a task ran, and those that it spent in queues and on its way."""
        if waited > max(SHORT_WAIT, ran / 2):
            self.window = max(self.window - 1, NARROWEST_WINDOW)
        elif was_full:
            self.window += 1
