"""What every heuristic is given, and what it gives back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from modmax.model.objective import Objective
from modmax.runtime.arrays import Floats, Indices
from modmax.runtime.randomness import RandomState
from modmax.runtime.stop import Stop
from modmax.runtime.workers import ALONE, Workers


class Run(NamedTuple):
    random: RandomState
    stop: Stop
    workers: Workers = ALONE
    report: Callable[[str], None] = lambda _text: None  # Told how far a long run has come.


class Found(NamedTuple):
    """A partition, and what else the method knows."""

    labels: Indices
    levels: tuple[Indices, ...] = ()  # Each maps the previous level's communities to its own.
    merges: np.ndarray | None = None  # (k, 2): a node of each of the clusters that a step unites.
    heights: Floats | None = None
    note: str | None = None
    is_connected: bool = False  # Whether every community is known to be.
    coarsest: Objective | None = None  # The graph whose nodes the last level labels.
