"""Ctrl-C. Once a call has something to lose, the first one asks it to finish early.

Signals reach only the main thread, so calls on other threads take no part in any of this.
"""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass
class _Call:
    is_deferring: bool = False
    was_interrupted: bool = False


_outermost: _Call | None = None


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _handle(number: int, _frame: object) -> None:
    if (call := _outermost) is None:  # The command is over, and only tidies up.
        return
    is_repeated, call.was_interrupted = call.was_interrupted, True
    # A person presses Ctrl-C again to insist. A scheduler may just send its signal twice.
    if number == signal.SIGINT if is_repeated else not call.is_deferring:
        raise KeyboardInterrupt


@contextmanager
def call_scope() -> Iterator[bool]:
    """Enclose a public call or a command. Yield whether it is the outermost, which must raise."""
    global _outermost
    if _outermost is not None or not _on_main_thread():
        yield False
        return
    is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    try:
        _outermost = _Call()
        if is_ours:
            signal.signal(signal.SIGINT, _handle)
        yield True
    finally:
        _outermost = None
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def treat_termination_as_ctrl_c() -> None:
    """For the command only. In a library, it would keep a pool from ending its workers."""
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _handle)


@contextmanager
def termination_postponed() -> Iterator[None]:
    """Let SIGTERM ask the call to finish, and end the process only once this block is left."""
    if not _on_main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    process, was_sent = os.getpid(), False

    def terminate() -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    def handle(number: int, frame: object) -> None:
        nonlocal was_sent
        if os.getpid() != process:  # A forked worker has inherited this handler.
            terminate()
        was_sent = True
        _handle(number, frame)

    signal.signal(signal.SIGTERM, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if was_sent:
            terminate()


def defer(is_wanted: bool = True) -> bool:
    """For the rest of the call, only note a first Ctrl-C. Say whether one can reach this thread."""
    if _outermost is None or not _on_main_thread():
        return False
    _outermost.is_deferring = is_wanted
    return True


def was_interrupted() -> bool:
    """Say whether this thread's call has been asked to finish."""
    return _on_main_thread() and main_call_was_interrupted()


def main_call_was_interrupted() -> bool:
    """The same for the threads that work for the main one."""
    return _outermost is not None and _outermost.was_interrupted
