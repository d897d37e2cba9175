"""The pairs of nodes that a relaxation stores."""

from typing import NamedTuple

import numpy as np

from modmax.runtime.arrays import Flags, Floats, Indices, Integers, concatenated
from modmax.runtime.jit import kernel


class Pairs(NamedTuple):
    """The stored pairs of nodes. Any other pair has no edge, is in no row, and has y = 0."""

    first: Indices
    second: Indices
    weights: Floats
    is_edge: Flags  # An edge's weight may be negative, or have cancelled to 0.
    apart: Flags  # Whether the two may not share a community.
    y: Floats  # How far the relaxation puts them together, from 0 to 1.

    def select(self, which: Flags) -> "Pairs":
        return Pairs._make(column[which] for column in self)

    def joined(self, more: Integers, *, is_apart: bool) -> "Pairs":
        """Add pairs of weight 0, as forbidden ones or else as edges."""
        first, second = more.T.astype(np.uint32)
        zeros, apart = np.zeros(len(more)), np.full(len(more), is_apart)
        return Pairs._make(concatenated(self, (first, second, zeros, ~apart, apart, zeros)))


@kernel
def all_pairs(count: int) -> tuple[Indices, Indices]:
    size, pair = count * (count - 1) // 2, 0
    lows, highs = np.empty(size, np.uint32), np.empty(size, np.uint32)
    for low in range(count):
        for high in range(low + 1, count):
            lows[pair], highs[pair], pair = low, high, pair + 1
    return lows, highs


def store_pairs(
    count: int, known: Pairs, first: list[Indices], second: list[Indices]
) -> tuple[Pairs, Indices]:
    """Store once each pair that is listed or still matters. Return where the listed ones went."""
    kept = (known.is_edge | known.apart | (known.y > 0)).nonzero()[0]
    lows, highs, places = number_pairs(
        count,
        np.concatenate([known.first[kept], *first]),
        np.concatenate([known.second[kept], *second]),
    )
    return _gathered(known, kept, places, lows, highs), places[len(kept) :]


@kernel
def number_pairs(count: int, first: Indices, second: Indices) -> tuple[Indices, Indices, Indices]:
    """Return the lower and higher nodes of the distinct pairs, and each given pair's number."""
    # A counting sort by the lower node. Taking the higher one along saves a cache miss later.
    starts = np.zeros(count + 2, np.uint32)
    for entry in range(len(first)):
        starts[min(first[entry], second[entry]) + 2] += 1
    for node in range(count):
        starts[node + 2] += starts[node + 1]
    entries = np.empty((len(first), 2), np.uint32)
    for entry in range(len(first)):
        one, other = first[entry], second[entry]
        index = starts[min(one, other) + 1]
        entries[index, 0], entries[index, 1] = entry, max(one, other)
        starts[min(one, other) + 1] += 1

    room = min(len(first), count * (count - 1) // 2) + 1
    lows, highs = np.empty(room, np.uint32), np.empty(room, np.uint32)
    numbers = np.empty(len(first), np.uint32)
    one_past = np.zeros(count, np.uint32)  # The latest pair with each higher node.
    size = np.uint64(0)
    for low in range(count):
        earlier = size
        for index in range(starts[low], starts[low + 1]):
            entry, high = entries[index, 0], entries[index, 1]
            lows[size], highs[size], is_new = low, high, np.uint64(one_past[high] <= earlier)
            size += is_new  # With no branch, since none could be foreseen.
            one_past[high] = max(np.uint64(one_past[high]), size * is_new)
            numbers[entry] = one_past[high] - 1
    return lows[:size], highs[:size], numbers


@kernel
def _gathered(
    known: Pairs, kept: Integers, places: Indices, lows: Indices, highs: Indices
) -> Pairs:
    """Repeats among the known pairs, which contraction leaves, add their weights and average y."""
    size = len(lows)
    weights, y = np.zeros(size, np.float64), np.zeros(size, np.float64)
    is_edge, apart = np.zeros(size, np.bool_), np.zeros(size, np.bool_)
    repeats, lost = np.zeros(size, np.uint32), np.zeros(size, np.float64)
    for index in range(len(kept)):
        pair, stored = np.uint64(kept[index]), places[index]
        if known.weights[pair] != 0:
            # Kahan's sum, whose error does not grow with the number of repeats.
            before, addend = weights[stored], known.weights[pair] + lost[stored]
            weights[stored] = before + addend
            lost[stored] = addend - (weights[stored] - before)
        is_edge[stored] |= known.is_edge[pair]
        apart[stored] |= known.apart[pair]
        repeats[stored] += 1
        y[stored] += (known.y[pair] - y[stored]) / repeats[stored]
    return Pairs(lows, highs, weights, is_edge, apart, y)
