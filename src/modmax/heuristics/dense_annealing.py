"""Annealing over a table of each node's gain to each community.

With few communities, reading the table costs far less than adding up a node's edges, and a move
changes just two of its rows. It takes memory for all pairs of nodes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modmax.heuristics.annealing import tempered
from modmax.heuristics.run import Run
from modmax.model.grouping import group_by
from modmax.model.labels import compact
from modmax.model.objective import Objective, edge_sources
from modmax.runtime.arrays import Floats, Indices, Integers, identity
from modmax.runtime.jit import kernel
from modmax.runtime.randomness import RandomState, random_state, uniform

MOST_NODES, LEAST_DENSITY = 1500, 0.05
STEPS = 12  # Calls of the kernel. Each makes the table afresh, so that rounding cannot build up.
# Good partitions form in a narrow range of temperatures, which differs from graph to graph. So
# the temperature is steered by the share of visits that end in a losing move.
MELTING_SHARE, LEAST_FIRST_SHARE = 0.22, 0.05
LAST_LOSING_MOVES = 3  # In a sweep. With more, the best partition would seldom be met exactly.
FIRST_TEMPERATURE = 0.08  # In spreads.
NOISE_OFFSETS = 4096

Singles = NDArray[np.float32]


class _Chain(NamedTuple):
    """Communities are numbered without a gap, so that the row after the last is an empty one."""

    gains: Singles  # Of each pair of nodes.
    noise: Singles  # With Gumbel noise on each gain, the highest is a draw from the heat bath.
    labels: Indices
    best_labels: Indices
    random: RandomState


def suits_table(objective: Objective, labels: Indices) -> bool:
    """Say whether a graph is small and dense, with few communities beside a node's friends."""
    count, weights = objective.n_nodes, objective.weights
    if (
        objective.limits is not None
        or count > MOST_NODES
        or len(weights) < LEAST_DENSITY * count**2
    ):
        return False
    return len(np.unique(labels)) <= 2 * int(np.count_nonzero(weights > 0)) / count


class DenseAnnealer(NamedTuple):
    """Three ways to a new partition, each of which ends in annealing."""

    gains: Singles  # Of each pair of nodes, from -1 to 1.
    spread: float  # Of a typical node's gains.

    @staticmethod
    def of(objective: Objective) -> "DenseAnnealer":
        objective, spread = tempered(objective)
        gains = _pair_gains(objective)
        scale = float(np.abs(gains).max()) or 1.0
        return DenseAnnealer((gains / scale).astype(np.float32), min(spread / scale, 1e3) or 1.0)

    def melted(self, sweeps: int, run: Run) -> Indices:
        """Start from single nodes."""
        return self._cooled(identity(len(self.gains)), MELTING_SHARE, 2 * sweeps, run)

    def grafted(self, labels: Indices, donor: Indices, sweeps: int, run: Run) -> Indices:
        """Start from a partition with one community of another put into it."""
        choices = _generator(run)
        start = np.where(donor == choices.choice(donor), len(labels), labels)
        return self._cooled(start, choices.uniform(LEAST_FIRST_SHARE, MELTING_SHARE), sweeps, run)

    def remelted(self, labels: Indices, sweeps: int, run: Run) -> Indices:
        """Keep one community while the other nodes melt and cool, and then let all settle."""
        is_melted, start = labels != _generator(run).choice(labels), np.full(len(labels), -1)
        if is_melted.any():
            rest = self._replace(gains=self.gains[np.ix_(is_melted, is_melted)])
            start[is_melted] = rest.melted(sweeps // 2, run)
        return self._cooled(start, LEAST_FIRST_SHARE, sweeps // 4, run)

    def _cooled(self, start: Indices | Integers, share: float, sweeps: int, run: Run) -> Indices:
        """Return the best partition that it meets, once it has had time to leave the start."""
        noise = _generator(run).gumbel(size=NOISE_OFFSETS + len(start) + 1).astype(np.float32)
        labels = compact(start)
        chain = _Chain(self.gains, noise, labels, labels.copy(), run.random)
        last_share = min(LAST_LOSING_MOVES / len(labels), LEAST_FIRST_SHARE)
        shares = np.geomspace(share, last_share, STEPS * (1 + sweeps // STEPS))
        temperature, best_value = FIRST_TEMPERATURE * self.spread, -np.inf
        for step, stage in enumerate(shares.reshape(STEPS, -1)):
            if run.stop.due():
                break
            to_beat = best_value if step > STEPS // 4 else -np.inf
            temperature, best_value = _cool(chain, stage, shares.size**-0.5, temperature, to_beat)
        return chain.best_labels


def _generator(run: Run) -> np.random.Generator:
    run.random[:] = random_state(int(run.random[0]))
    return np.random.default_rng(run.random)


def _pair_gains(objective: Objective) -> Floats:
    out, into = objective.strength.T
    null = np.outer(objective.resolution / objective.total * out, into)
    if (terms := objective.terms) is not None:
        owners, factors = terms.owners(), terms.factors(objective.resolution)
        starts, entries = group_by(terms.ids, len(factors))
        for factor, own in zip(factors, np.split(entries, starts[1:-1]), strict=True):
            out, into = terms.strength[own].T
            null[np.ix_(owners[own], owners[own])] += np.outer(factor * out, into)
    gains: Floats = -(null + null.T)
    gains[edge_sources(objective), objective.indices] += objective.weights
    np.fill_diagonal(gains, 0.0)
    return gains


@kernel
def _cool(
    chain: _Chain, losing_shares: Floats, steering: float, temperature: float, best_value: float
) -> tuple[float, float]:
    """Sweep once for each of the shares. Return the new temperature and best value."""
    gains, noise, labels, best_labels, random = chain
    count, n_used, value = len(labels), 0, 0.0
    table, sizes = np.zeros((count + 1, count), np.float32), np.zeros(count + 1, np.uint32)
    for node in range(count):
        value += table[labels[node], node]
        for other in range(count):
            table[labels[node], other] += gains[node, other]
        n_used += sizes[labels[node]] == 0
        sizes[labels[node]] += 1
    for share in losing_shares:
        n_losing, heat = 0, np.float32(temperature)
        for node in range(np.uint64(count)):
            offset, current = np.uint64(uniform(random) * NOISE_OFFSETS), labels[node]
            target, highest = np.uint64(0), np.float32(-np.inf)
            for community in range(np.uint64(n_used + (sizes[current] > 1))):
                luck = table[community, node] + heat * noise[offset + community]
                target = np.uint64(community) if luck > highest else target
                highest = max(luck, highest)
            if target == current:
                continue

            gain = table[target, node] - table[current, node]
            n_losing += gain < -0.01 * heat
            if gain < 0 and value > best_value:
                best_value = value
                for other in range(count):
                    best_labels[other] = labels[other]
            value, labels[node] = value + gain, target
            joined, left, own = table[target], table[current], gains[node]
            for other in range(count):
                joined[other] += own[other]
                left[other] -= own[other]
            n_used += sizes[target] == 0
            sizes[target] += 1
            sizes[current] -= 1
            if sizes[current] == 0:  # The last community takes its number.
                n_used -= 1
                sizes[current], sizes[n_used] = sizes[n_used], 0
                for other in range(count):
                    table[current, other], table[n_used, other] = table[n_used, other], 0.0
                    labels[other] = current if labels[other] == n_used else labels[other]
        temperature *= 1 + steering * max(1 - n_losing / (share * count), -1.0)
        temperature = min(temperature, float(count))  # If no move can lose, it must not overflow.
    return temperature, best_value
