"""Dividing a run's memory limit, by estimates that do not depend on the machine or the threads."""

import math

from modmax.certificate.records import MAX_ATTRACTED_PAIRS
from modmax.model.graph import Graph
from modmax.runtime.errors import InputError

GB = 10**9
DEFAULT_LIMIT = 4 * GB
# Python with its libraries and the compiler; and the graph with its partitions and a flow.
FIXED_BYTES, BYTES_PER_EDGE, BYTES_PER_NODE = 450_000_000, 400, 500
LEAST_SPARE_BYTES = 50_000_000
# A round of a relaxation needs this much per term, which is this many times what it keeps.
BYTES_PER_TERM, WORKING_FACTOR = 130, 6
# More would lengthen the time between looks at the clock.
MAX_TERMS = 28_000_000
MAX_BLOCK_SIZE = 1_200  # Its eigenvalues then cost about as much as a large relaxation's rows.
MAX_LIMITED_NODES = 1_024  # Under a limit on the count or the sizes, every round visits all pairs.


class Memory:
    """What the searches hold: half for running tasks, half for waiting branches."""

    def __init__(self, spare: float = DEFAULT_LIMIT - FIXED_BYTES) -> None:
        self.working = self.held = 0
        self._half = spare / 2

    @staticmethod
    def within(gigabytes: float | None, graph: Graph) -> "Memory":
        """None stands for the default limit, or for more if the graph alone needs most of that."""
        base = FIXED_BYTES + BYTES_PER_EDGE * graph.n_edges + BYTES_PER_NODE * graph.n_nodes
        if gigabytes is None:
            return Memory(max(DEFAULT_LIMIT - base, GB))
        if gigabytes * GB < base + LEAST_SPARE_BYTES:
            least = math.ceil((base + LEAST_SPARE_BYTES) / GB * 10) / 10
            raise InputError(
                f"{gigabytes:g} GB is too low a memory limit for this graph: give {least} or more"
            )
        return Memory(gigabytes * GB - base)

    @property
    def max_terms(self) -> int:
        """The size past which a root gets no more rows. It has both halves, as no branch waits."""
        return int(min(MAX_TERMS, 2 * self._half / BYTES_PER_TERM))

    @property
    def max_block_size(self) -> int:
        return min(MAX_BLOCK_SIZE, math.isqrt(self.max_terms // 2))

    @property
    def max_added_pairs(self) -> int:
        """How many pairs with no edge may be stored as if they had one."""
        return int(self._half / BYTES_PER_EDGE)

    def has_room_for_attraction(self, n_pairs: int, objective_entries: int) -> bool:
        """Say whether the pairs that attract each other fit, here and in a certificate."""
        return n_pairs <= min(MAX_ATTRACTED_PAIRS, self.max_added_pairs) + objective_entries

    def has_room_for_limits(self, count: int) -> bool:
        return count <= min(MAX_LIMITED_NODES, self.max_block_size)

    def can_keep(self, nbytes: int) -> bool:
        """Say whether a relaxation of this size could have grown within the limit."""
        return WORKING_FACTOR * nbytes <= self.max_terms * BYTES_PER_TERM

    def can_work_on(self, nbytes: int) -> bool:
        return self.working == 0 or WORKING_FACTOR * (self.working + nbytes) <= self._half

    @property
    def is_short(self) -> bool:
        """Whether to go depth first, so that few more branches wait."""
        return self.held > self._half / 2

    @property
    def is_nearly_spent(self) -> bool:
        """Whether waiting branches must forget their duals, which makes the search far slower."""
        return self.held > 0.8 * self._half

    @property
    def is_spent(self) -> bool:
        return self.held > self._half
