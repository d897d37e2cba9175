"""The kernels that visit nodes, and move each to its best community.

A sweep either moves nodes at once, or only notes their wishes. Threads can note wishes side by
side, since that changes no community. The wishes are then granted in order, each if it still gains.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modmax.heuristics.communities import (
    AWAKE,
    MIN_GAIN,
    Communities,
    gain_to_found,
    gain_to_join,
    gain_to_stay,
    move,
    wake_neighbours,
)
from modmax.heuristics.limits import list_distant
from modmax.heuristics.term_sums import list_attracting
from modmax.model.objective import Objective
from modmax.model.tally import UNLISTED, add_weight
from modmax.runtime.arrays import Floats, Indices, Links
from modmax.runtime.jit import helper, kernel
from modmax.runtime.loops import keep_rolled
from modmax.runtime.prefetch import LEAST_PREFETCHED_NODES, look_ahead, prefetch
from modmax.runtime.randomness import RandomState, uniform

JOINED, LEFT = 1, 2  # What has happened to a community since the wishes were noted.


class Heat(NamedTuple):
    """With this, every gain gets a random bonus, whose mean is the temperature."""

    temperature: float
    random: RandomState


class Wishes(NamedTuple):
    """Moves that nodes would like to make."""

    nodes: Indices
    targets: Indices
    weights: (
        Floats  # (k, 2): to the node's own community, and to the target. NaN if some are negative.
    )

    @staticmethod
    def room_for(count: int) -> "Wishes":
        return Wishes(np.empty(count, np.uint32), np.empty(count, np.uint32), np.empty((count, 2)))

    def first(self, count: int) -> "Wishes":
        return Wishes(self.nodes[:count], self.targets[:count], self.weights[:count])


AT_ONCE = Wishes.room_for(0)


@helper
def _luck(heat: Heat | None, shortfall: float) -> float:
    """Draw the bonus of a gain that is this far behind the best, unless that is hopeless."""
    if heat is None:
        return -0.0  # Adding this is compiled away, unlike adding 0.
    if shortfall > 12 * heat.temperature:
        return 0.0
    return -heat.temperature * math.log(1 - uniform(heat.random))


@kernel
def sweep(
    objective: Objective,
    state: Communities,
    weight_to: Floats,
    nodes: Indices,
    times: int,
    wishes: Wishes,
    heat: Heat | None,
) -> int:
    """Visit the awake ones of `nodes`, up to so many times. Count the moves or the wishes.

    It notes wishes unless they are `AT_ONCE`. `weight_to` is scratch, all unlisted between calls.
    """
    indptr, indices, weights = links = Links(objective.indptr, objective.indices, objective.weights)
    labels, summed, sizes, _, slack, sums, loads = state
    count, moves = len(labels), np.uint64(0)
    nearby = np.empty(count + 1, np.uint32)
    # A neighbour's move can narrow a node's lead by twice their weight. Tolls change in any case.
    slack_per_lead = 0.5 / objective.total if loads is None else 0.0
    for _ in range(times):
        earlier_moves = moves
        for at, node in enumerate(nodes):
            if slack[node] >= 0 and heat is None:
                continue
            look_ahead(links, nodes, at, objective.strength, labels)
            if count > LEAST_PREFETCHED_NODES and at + 1 < len(nodes):
                for edge in range(indptr[nodes[at + 1]], indptr[nodes[at + 1] + 1]):
                    keep_rolled()
                    prefetch(weight_to, labels[indices[edge]])
                    prefetch(summed, labels[indices[edge]])
            current = labels[node]
            n_nearby, degree = add_weight(weight_to, nearby, np.uint64(0), current, 0.0), 0.0
            lowest = 0.0
            for edge in range(indptr[node], indptr[node + 1]):
                community, weight = labels[indices[edge]], weights[edge]
                n_nearby = add_weight(weight_to, nearby, n_nearby, community, weight)
                degree, lowest = degree + abs(weight), min(lowest, weight)
            n_nearby = list_attracting(sums, node, labels, weight_to, nearby, n_nearby)

            inside = weight_to[current] + MIN_GAIN * degree
            best_gain = gain_to_stay(objective, state, node, inside)
            n_nearby = list_distant(loads, best_gain >= 0, sizes, weight_to, nearby, n_nearby)
            best_gain += _luck(heat, 0.0)
            weight_to[current] = UNLISTED
            gain = gain_to_found(state, node)
            gain += _luck(heat, best_gain - gain)
            best, toward = np.uint32(count) if gain > best_gain else current, 0.0
            best_gain, next_gain = max(gain, best_gain), min(gain, best_gain)
            for index in range(np.uint64(1), n_nearby):
                keep_rolled()
                community = nearby[index]
                weight, weight_to[community] = weight_to[community], UNLISTED
                gain = gain_to_join(objective, state, node, community, weight)
                gain += _luck(heat, best_gain - gain)
                best = community if gain > best_gain else best
                toward = weight if gain > best_gain else toward
                best_gain, next_gain = max(gain, best_gain), max(next_gain, min(gain, best_gain))
            slack[node] = slack_per_lead * min(best_gain - next_gain, objective.total)

            if len(wishes.nodes):
                wishes.nodes[moves], wishes.targets[moves] = node, best
                wishes.weights[moves, 0] = inside if lowest >= 0 else np.nan
                wishes.weights[moves, 1] = toward
            elif best != current:
                move(objective, state, node, int(best))
                if heat is None:
                    wake_neighbours(objective, state, node)
            moves += np.uint64(best != current)
        if moves == earlier_moves:
            break
    return int(moves)


@kernel
def grant(
    objective: Objective,
    state: Communities,
    wishes: Wishes,
    changes: NDArray[np.uint8],
    wakes: bool,
) -> int:
    """Make each move that still gains, and count those. `changes` has one for each target."""
    labels, sizes, nodes, moves = state.labels, state.sizes, wishes.nodes, 0
    for at, node in enumerate(nodes):
        if at + 8 < len(nodes):
            prefetch(objective.indices, objective.indptr[nodes[at + 8]])
            prefetch(objective.weights, objective.indptr[nodes[at + 8]])
            for community in (labels[nodes[at + 8]], wishes.targets[at + 8]):
                prefetch(state.summed, community)
                prefetch(sizes, community)
        current, target = labels[node], wishes.targets[at]
        inside, toward = wishes.weights[at, 0], wishes.weights[at, 1]
        # Unless some are negative, noted weights can only have changed for the worse in these ways.
        if (changes[current] & JOINED) | (changes[target] & LEFT) | math.isnan(inside):
            inside, toward = _weights_to(objective, labels, node, target)
        if target == len(labels):
            gain = gain_to_found(state, node)
        else:
            gain = gain_to_join(objective, state, node, target, toward)
            gain = gain if sizes[target] else -np.inf
        if gain > gain_to_stay(objective, state, node, inside):
            move(objective, state, node, target)
            changes[current] |= LEFT
            changes[labels[node]] |= JOINED
            moves += 1
            if wakes:
                wake_neighbours(objective, state, node)
        else:
            state.slack[node] = AWAKE
    return moves


@helper
def _weights_to(
    objective: Objective, labels: Indices, node: int, target: int
) -> tuple[float, float]:
    """Add up a row of `Wishes.weights` afresh."""
    inside = toward = 0.0
    for edge in range(objective.indptr[node], objective.indptr[node + 1]):
        keep_rolled()
        community, weight = labels[objective.indices[edge]], objective.weights[edge]
        inside += weight * (community == labels[node]) + MIN_GAIN * abs(weight)
        toward += weight * (community == target)
    return inside, toward
