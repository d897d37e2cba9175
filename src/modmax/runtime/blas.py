"""Keeping BLAS to one thread. More would fight ours for the cores, and change the rounding."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_limit = ExitStack()
_n_holders = 0


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (Its BLAS must be loaded to be found.)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last of several threads to leave lifts it."""
    global _n_holders
    with _lock:
        if _n_holders == 0:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _n_holders += 1
    try:
        yield
    finally:
        with _lock:
            _n_holders -= 1
            if _n_holders == 0:
                _limit.close()
