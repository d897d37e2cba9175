"""Where text goes: notes and a live line to standard error, and results to standard output."""

import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

SECONDS_BETWEEN_LOG_LINES = 5.0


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


@contextmanager
def live_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that redraws one line on a terminal, and adds one at times to a log."""
    if sys.stderr.isatty():
        from rich.console import Console

        with Console(stderr=True).status("Searching") as status:
            yield status.update
        return
    last = time.monotonic()

    def log(text: str) -> None:
        nonlocal last
        if time.monotonic() >= last + SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            note(text)

    yield log


@contextmanager
def delivering(
    outcome: Any, summary: Callable[[Any], str], as_json: bool, output: Path | None
) -> Iterator[None]:
    """Save and print an outcome, even if a write fails, and exit with 130 if it was interrupted."""
    from modmax.saving import as_record, write

    try:
        if output is not None:
            write(outcome, output)
            note(f"Wrote {output}")
        yield
    finally:
        text = json.dumps(as_record(outcome)) if as_json else summary(outcome)
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding))
    if getattr(outcome, "status", None) == "interrupted":
        raise typer.Exit(130)


def deliver(
    outcome: Any, summary: Callable[[Any], str], as_json: bool, output: Path | None
) -> None:
    with delivering(outcome, summary, as_json, output):
        pass
