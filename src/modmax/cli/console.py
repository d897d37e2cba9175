"""What a person sees: notes and a live line on standard error, and the summary."""

import logging
import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from modmax import Progress, Result

SHOWN_COMMUNITIES = 12
LINE_WIDTH = 100
SECONDS_BETWEEN_LOG_LINES = 5.0

_VERDICTS = {
    "gap_reached": "Stopped at the requested gap",
    "time_limit": "Stopped at the time limit",
    "interrupted": "Interrupted",
}


def note(message: str) -> None:
    print(message, file=sys.stderr)


class _Notes(logging.Handler):
    """Looks up standard error at each message, because the live line redirects it."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def show_library_notes() -> None:
    log = logging.getLogger("modmax")
    log.handlers = [_Notes()]
    log.setLevel(logging.INFO)


def _percent(gap: float) -> str:
    return f"{100 * gap:.3g}%"


def _progress_text(state: "Progress") -> str:
    return (
        f"best Q {state.modularity:.7f}   bound {state.upper_bound:.7f}   "
        f"gap {_percent(state.gap)}   {state.seconds:.0f} s"
    )


@contextmanager
def live_progress() -> Iterator[Callable[["Progress"], None]]:
    """Yield a callback that redraws one line on a terminal, and adds a line at times to a log."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("Searching") as status:
            yield lambda state: status.update(_progress_text(state))
        return
    due = SECONDS_BETWEEN_LOG_LINES

    def log(state: "Progress") -> None:
        nonlocal due
        if state.seconds >= due:
            due = state.seconds + SECONDS_BETWEEN_LOG_LINES
            note(_progress_text(state))

    yield log


def summary(result: "Result") -> str:
    """Describe a result in a few lines."""
    if result.status == "optimal":
        verdict = "Proven optimal: no partition has a higher modularity."
    else:
        verdict = (
            f"{_VERDICTS[result.status]}: within {_percent(result.gap or 0)} of the best possible."
        )
    lines = [
        verdict,
        f"  status       {result.status}",
        f"  modularity   {result.modularity:.7f}",
        f"  upper bound  {result.upper_bound:.7f}",
        f"  communities  {result.n_communities:,}",
        f"  time         {result.seconds:.2f} s",
        "",
        "  community    size  nodes",
    ]
    for number, members in enumerate(result.members()[:SHOWN_COMMUNITIES]):
        start = f"  {number:>9}  {len(members):>6}  "
        lines.append(start + _names(members, LINE_WIDTH - len(start)))
    if (hidden := result.n_communities - SHOWN_COMMUNITIES) > 0:
        lines.append(f"  ... and {hidden:,} more. Save them all with -o FILE.csv.")
    return "\n".join(lines)


def _names(members: list[Hashable], width: int) -> str:
    names = [str(member) for member in members[:width]]
    # A name's control characters must not drive the terminal.
    text = ", ".join(
        name if name.isprintable() and "," not in name else repr(name) for name in names
    )
    text = text if len(text) <= width else text[: width - 5].rsplit(", ", 1)[0] + ", ..."
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
