"""A partition while its nodes move: what a move would gain, and making it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modmax.heuristics.limits import (
    Loads,
    founding_toll,
    joining_toll,
    leaving_toll,
    loads_of,
    move_load,
)
from modmax.heuristics.term_sums import TermSums, charge, record_move, term_sums
from modmax.model.objective import Objective, expected, shift
from modmax.runtime.arrays import Floats, Indices
from modmax.runtime.jit import helper, kernel
from modmax.runtime.loops import keep_rolled

# A move must gain this share of the terms in its gain. Less could be rounding, and never end.
MIN_GAIN = 1e-12
AWAKE = -1.0  # The slack of a node that may want to move.


class Communities(NamedTuple):
    """As the target of a move, the number of nodes stands for a new community."""

    labels: Indices
    summed: Floats  # Each community's strength.
    sizes: Indices
    unused: Indices  # A stack of the empty communities, with its height in the last entry.
    # For each node, the share of all weight that may still move nearby before it looks again.
    slack: NDArray[np.float32]
    term_sums: TermSums | None
    loads: Loads | None

    @staticmethod
    def of(objective: Objective, labels: Indices, salt: np.uint64, is_hot: bool) -> "Communities":
        """Moves change `labels` in place."""
        # NumPy asks for huge pages, unlike Numba, and these arrays are read at random.
        count = len(labels)
        sizes, unused = np.zeros(count, np.uint32), np.zeros(count + 1, np.uint32)
        summed, slack = np.zeros((count, 2)), np.empty(count, np.float32)
        _tally(objective.strength, labels, summed, sizes, unused)
        slack.fill(AWAKE)
        sums, loads = term_sums(objective, labels, salt), loads_of(objective, labels, is_hot)
        return Communities(labels, summed, sizes, unused, slack, sums, loads)


@kernel
def _tally(
    strength: Floats, labels: Indices, summed: Floats, sizes: Indices, unused: Indices
) -> None:
    for node, label in enumerate(labels):
        sizes[label] += 1
        shift(summed, label, strength, node, 1.0)
    height = np.uint64(0)
    for label in range(len(labels)):
        unused[height] = label
        height += np.uint64(sizes[label] == 0)
    unused[len(labels)] = height


@helper
def gain_to_stay(objective: Objective, state: Communities, node: int, weight: float) -> float:
    """Return what a move must beat, for a node with this weight to its own community."""
    strength, factor = objective.strength, objective.resolution / objective.total
    current, count = state.labels[node], len(state.labels)
    null = factor * expected(strength, node, state.summed, current)
    further = charge(state.term_sums, node, current, True)
    gain = weight - null - further + factor * expected(strength, node, strength, node)
    n_used = count - int(state.unused[count])
    toll = leaving_toll(state.loads, node, current, state.sizes[current] == 1, n_used)
    return gain + toll + MIN_GAIN * (null + abs(further) + abs(toll))


@helper
def gain_to_join(
    objective: Objective, state: Communities, node: int, community: int, weight: float
) -> float:
    factor = objective.resolution / objective.total
    gain = weight - factor * expected(objective.strength, node, state.summed, community)
    further = charge(state.term_sums, node, community, False)
    return gain - (further + joining_toll(state.loads, node, community))


@helper
def gain_to_found(state: Communities, node: int) -> float:
    count = len(state.labels)
    toll = founding_toll(state.loads, node, count - int(state.unused[count]))
    return -toll if state.sizes[state.labels[node]] > 1 else -np.inf


@helper
def move(objective: Objective, state: Communities, node: int, target: int) -> None:
    labels, summed, sizes, unused, _, sums, loads = state
    count, current = len(labels), labels[node]
    labels[node] = joined = unused[unused[count] - 1] if target == count else target
    shift(summed, current, objective.strength, node, -1.0)
    shift(summed, joined, objective.strength, node, 1.0)
    record_move(sums, labels, node, current)
    move_load(loads, node, current, joined)
    unused[count] -= sizes[joined] == 0
    sizes[joined] += 1
    sizes[current] -= 1
    unused[unused[count]] = current
    unused[count] += sizes[current] == 0


@helper
def wake_neighbours(objective: Objective, state: Communities, node: int) -> None:
    """Use up some slack of each neighbour that has a reason to mind this node's move."""
    labels, joined, unit = state.labels, state.labels[node], 1 / objective.total
    for edge in range(objective.indptr[node], objective.indptr[node + 1]):
        keep_rolled()
        other, weight = objective.indices[edge], objective.weights[edge]
        minds = (labels[other] != joined) | (weight < 0)
        state.slack[other] -= np.float32(abs(weight) * unit) * np.float32(minds)
