"""A random generator for kernels (SplitMix64). NumPy's own takes seconds to compile."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from modmax.runtime.arrays import Indices
from modmax.runtime.jit import helper, kernel

RandomState = NDArray[np.uint64]


def random_state(*seeds: int) -> RandomState:
    """Return a generator's state that depends on all the given non-negative numbers."""
    return np.array([_mixed(seeds)], np.uint64)


@lru_cache(256)  # A small run asks for the same few again and again.
def _mixed(seeds: tuple[int, ...]) -> int:
    return int(np.random.SeedSequence(seeds).generate_state(1, np.uint64)[0])


def branched(state: RandomState, count: int) -> list[RandomState]:
    """Return this state and `count - 1` others, for threads to draw from."""
    return [state, *(random_state(int(state[0]), number) for number in range(1, count))]


@helper
def scramble(value: np.uint64) -> np.uint64:
    """Map nearby numbers to unrelated ones."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@helper
def uniform(state: RandomState) -> float:
    """Draw a number from [0, 1)."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    return float(scramble(state[0]) >> np.uint64(11)) * 2.0**-53


@kernel
def permutation(count: int, state: RandomState) -> Indices:
    """Draw an order of 0, ..., count - 1."""
    order = np.zeros(count, np.uint32)
    for last in range(count):
        other = int(uniform(state) * (last + 1))
        order[last] = order[other]
        order[other] = last
    return order
