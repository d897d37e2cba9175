"""Finding violated rows of more than three nodes: stars, and rows with several hubs.

Many small, varied rows lower a bound far faster than a few strongly violated ones, because each
pair can absorb only a little dual weight. So every attempt searches a fresh random pool of nodes,
and stops about as soon as its row is violated.

A row's slack is (b'Yb - sum(b)) / 2. Raising a node's count by one adds its *field*, its entry of
Yb, to that. Lowering it adds one less the field.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modmax.exact.bounds.rows import Rows
from modmax.runtime.arrays import Floats, Indices, Links
from modmax.runtime.jit import helper, inexact_kernel, kernel
from modmax.runtime.randomness import RandomState, uniform

ONE = 255  # A y of 1 in the table, and the unit of slacks and fields.
MAX_ATTEMPTS = 200_000  # Keeps one call short on any graph.
MAX_TABLE_BYTES = 2**27
POOL, NEAR = 48, 32  # The first nodes of a pool are the hub and others that are partly with it.
BARRED = 2**20  # The cost of a move that may not be made.


class Effort(NamedTuple):
    """How hard to look."""

    attempts: float  # Around a hub of average strength.
    misses: int  # Failures in a row after which a hub is left.
    least_y: float  # With the hub, for a node to enter the pool.
    far: int  # Pool nodes that are partly with the first leaf.
    counts: tuple[int, int]  # The least and the most that the search may give a node.
    most_nodes: int
    detours: int  # Steps that gain nothing.
    worthwhile: int  # The gain for which a violated row still grows.
    tabu: int = 3
    most_y: float = 0.98
    least_violation: int = 5
    rivals: int = 0  # Further draws for each place in the pool, of which the heaviest wins.


STARS = Effort(100.0, 12, 0.15, far=0, counts=(0, 1), most_nodes=12, detours=0, worthwhile=BARRED)
HUBS = Effort(
    40.0, 20, 0.1, far=POOL - NEAR, counts=(-2, 2), most_nodes=12, detours=3, worthwhile=25
)
# What is left of a large relaxation's gap is spread thinly, over many y that are nearly whole.
FINE_HUBS = HUBS._replace(attempts=100.0, misses=60, least_y=0.01, most_y=0.995, least_violation=2)


class _Pool(NamedTuple):
    nodes: Indices
    y: NDArray[np.int32]  # With the node that moved last.
    counts: NDArray[np.int32]
    fields: NDArray[np.int32]
    tabu_until: NDArray[np.int32]


class Table(NamedTuple):
    """y to one byte. Pairs of a large graph share slots, which only makes the search miss."""

    slots: NDArray[np.uint8]
    n_nodes: int


@helper
def _slot(table: Table, i: int, j: int) -> np.uint64:
    return np.uint64((i * table.n_nodes + j) & (len(table.slots) - 1))


@kernel
def tabulate(support: Links) -> Table:
    count, n_slots = len(support.indptr) - 1, 1
    while n_slots < count * count and n_slots < MAX_TABLE_BYTES:
        n_slots *= 2
    table = Table(np.zeros(n_slots, np.uint8), count)
    for i in range(count):
        for entry in range(support.indptr[i], support.indptr[i + 1]):
            table.slots[_slot(table, i, support.indices[entry])] = ONE * support.values[entry] + 0.5
    return table


@helper
def _move(table: Table, pool: _Pool, size: int, moved: int, change: int) -> None:
    node = pool.nodes[moved]
    for index in range(size):
        pool.y[index] = table.slots[_slot(table, node, pool.nodes[index])]
    pool.y[moved] = ONE
    pool.counts[moved] += change
    for index in range(POOL):
        pool.fields[index] += np.int32(change) * pool.y[index]


@helper
def _cheapest_move(pool: _Pool, effort: Effort, step: int, is_full: bool) -> tuple[int, int, int]:
    """Return the least that one move adds to the slack, its node, and its change of the count."""
    best = np.int32(2**31 - 1)
    least, most = np.int32(effort.counts[0]), np.int32(effort.counts[1])
    # All three are packed into 32 bits, and the loop has no branch, so that it is vectorised.
    for index in range(POOL):
        count, field = pool.counts[index], pool.fields[index]
        is_barred = (pool.tabu_until[index] > np.int32(step)) | (is_full & (count == 0))
        # Without its hub, a walk would end at a row of one node, whose slack is 0.
        up = np.int32(BARRED if is_barred | (count >= most) | (index == 0) else field)
        down = np.int32(BARRED if is_barred | (count <= least) else ONE - field)
        best = min(best, np.int32(up * 128 + 2 * index + 1), np.int32(down * 128 + 2 * index))
    return int(best >> 7), int(best & 127) >> 1, int(best & 1) * 2 - 1


@helper
def _search(table: Table, pool: _Pool, size: int, effort: Effort) -> bool:
    """Walk from the hub and the next node of the pool to a violated row, left in `pool.counts`."""
    for index in range(POOL):
        pool.counts[index] = pool.fields[index] = 0
        pool.tabu_until[index] = 0 if index < size else BARRED
    _move(table, pool, size, 0, -1)
    cost, moved, change = int(pool.fields[1]), 1, 1
    slack, n_nodes, detours = ONE, 1, 0
    for step in range(1, 5 * effort.most_nodes):
        n_nodes += int(pool.counts[moved] == 0) - int(pool.counts[moved] == -change)
        _move(table, pool, size, moved, change)
        slack, pool.tabu_until[moved] = slack + cost, step + effort.tabu
        cost, moved, change = _cheapest_move(pool, effort, step, n_nodes == effort.most_nodes)
        violated = slack < -effort.least_violation and n_nodes > 3
        detours += cost > -effort.least_violation
        if (violated and -cost < effort.worthwhile) or detours > effort.detours or cost == BARRED:
            return violated
    return False


@inexact_kernel
def violated_stars(
    support: Links,
    table: Table,
    hubs: Indices,
    attempts: Floats,
    effort: Effort,
    room: int,
    random: RandomState,
) -> Rows:
    """Search around each of the hubs, with its own number of attempts, for up to `room` rows."""
    count, work = len(attempts), np.zeros((4, POOL), np.int32)
    pool = _Pool(np.empty(POOL, np.uint32), work[0], work[1], work[2], work[3])
    starts, nodes = np.zeros(room + 1, np.uint32), np.empty(room * effort.most_nodes, np.uint32)
    counts = np.empty(len(nodes), np.int8)
    partners, pooled_in = np.empty(count, np.uint32), np.zeros(count, np.uint32)
    n_rows = attempt = end = 0
    for hub in hubs:
        n_partners = misses = 0
        for entry in range(support.indptr[hub], support.indptr[hub + 1]):
            partners[n_partners] = support.indices[entry]
            n_partners += effort.least_y < support.values[entry] < effort.most_y
        for _ in range(int(attempts[hub] + uniform(random))):
            if (
                n_partners < 3
                or misses == effort.misses
                or n_rows == room
                or attempt == MAX_ATTEMPTS
            ):
                break
            attempt += 1
            # A row's nodes must be distinct for it to be valid.
            pool.nodes[0], pooled_in[hub], size = hub, attempt, min(NEAR, n_partners + 1)
            for index in range(size - 1):
                other = index + int(uniform(random) * (n_partners - index))
                for _ in range(min(n_partners // NEAR, effort.rivals)):
                    rival = index + int(uniform(random) * (n_partners - index))
                    if attempts[partners[rival]] > attempts[partners[other]]:
                        other = rival
                partners[index], partners[other] = partners[other], partners[index]
                pool.nodes[index + 1], pooled_in[partners[index]] = partners[index], attempt
            first, last = support.indptr[partners[0]], support.indptr[partners[0] + 1]
            for _ in range(effort.far):
                node = support.indices[first + int(uniform(random) * (last - first))]
                pool.nodes[size] = node
                size, pooled_in[node] = size + (pooled_in[node] != attempt), attempt
            if not _search(table, pool, size, effort):
                misses += 1
                continue
            for side in (-1, 1):
                for index in range(size):
                    if pool.counts[index] * side > 0:
                        nodes[end], counts[end] = pool.nodes[index], pool.counts[index]
                        end += 1
            n_rows, misses = n_rows + 1, 0
            starts[n_rows] = end
    return Rows(starts[: n_rows + 1], nodes[:end], counts[:end], np.zeros(n_rows, np.float64))
