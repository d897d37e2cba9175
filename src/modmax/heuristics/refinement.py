"""Leiden's refinement: cutting each community into well-connected parts."""

from typing import NamedTuple

import numpy as np

from modmax.heuristics.moves import visiting_order
from modmax.heuristics.run import Run
from modmax.heuristics.term_sums import TermSums, charge, record_move, term_sums
from modmax.model.grouping import entries_before
from modmax.model.labels import renumber
from modmax.model.objective import Objective, expected, shift
from modmax.model.tally import UNLISTED, add_weight
from modmax.runtime.arrays import Flags, Floats, Indices, Links, identity
from modmax.runtime.jit import helper, kernel
from modmax.runtime.loops import keep_rolled
from modmax.runtime.prefetch import look_ahead

SINGLE = np.inf  # The outward weight of a part of one node, which is always well connected.


class _Parts(NamedTuple):
    """Each part is named after its first node. Communities use disjoint entries."""

    part_of: Indices
    # A row for each part, which one fetch from memory brings whole: its strength out and in, its
    # weight to the rest of the community, and its `weight_to`.
    table: Floats
    is_counted: Flags  # Whether that weight includes the first node's, which is seldom needed.
    term_sums: TermSums | None
    is_signed: bool


def refine(
    objective: Objective, labels: Indices, count: int, is_signed: bool, run: Run
) -> tuple[Indices, int]:
    """Label and count the parts of `count` communities."""
    order, alone = visiting_order(len(labels), run.random), identity(len(labels))
    sums = term_sums(objective, alone, run.random[0])
    parts = _Parts(
        alone, np.empty((len(labels), 4)), np.zeros(len(labels), np.bool_), sums, is_signed
    )
    spans, objective = [(0, count)], objective.bare()  # No part of a community exceeds a limit.
    if sums is None and run.workers.can_share(len(objective.indices)):  # Sums cannot be shared.
        spans = run.workers.spans(entries_before(objective.indptr, labels, count))
    run.workers.map(lambda span: _grow(objective, labels, *span, order, parts), spans)
    return renumber(parts.part_of)


@kernel
def _grow(
    objective: Objective, labels: Indices, low: int, high: int, order: Indices, parts: _Parts
) -> None:
    """Refine the communities from `low` to `high`.

    Each node that is still alone joins the best part of its community, if that gains and is well
    connected; the random order gives the variety. A part is well connected when it would not gain
    by leaving the community. After the moves, every node is. That test leaves out further terms.
    """
    indptr, indices, weights = links = Links(objective.indptr, objective.indices, objective.weights)
    strength, factor = objective.strength, objective.resolution / objective.total
    part_of, table, is_counted, sums, is_signed = parts
    outward, weight_to = table[:, 2], table[:, 3]
    # Going through all the communities at once keeps memory access as orderly as `order` is.
    nodes: Indices = np.empty(len(order), np.uint32)
    size = np.uint64(0)
    for node in order:
        nodes[size] = node
        size += np.uint64((low <= labels[node]) & (labels[node] < high))
    nodes, nearby = nodes[:size], np.empty(len(order) + 1, np.uint32)
    whole = np.zeros((high, 2), np.float64)
    for node in nodes:
        table[node, 0], table[node, 1] = strength[node, 0], strength[node, 1]
        outward[node], weight_to[node] = SINGLE, UNLISTED
        shift(whole, labels[node], strength, node, 1.0)

    for at in range(len(nodes)):
        node = nodes[at]
        look_ahead(links, nodes, at, strength, labels)
        look_ahead(links, nodes, at, table, part_of)
        if outward[node] != SINGLE:
            continue
        label, n_nearby = labels[node], np.uint64(0)
        weight_to[node] = 0.0  # Its own row takes the edges that leave, and so is never listed.
        for edge in range(indptr[node], indptr[node + 1]):
            part = part_of[indices[edge]]
            part = part if labels[indices[edge]] == label else node
            n_nearby = add_weight(weight_to, nearby, n_nearby, part, weights[edge])
        weight_to[node] = UNLISTED

        best, best_gain, best_weight, inward = node, 0.0, 0.0, 0.0
        for index in range(n_nearby):
            keep_rolled()
            part = nearby[index]
            weight, weight_to[part] = weight_to[part], UNLISTED
            gain = weight - factor * expected(strength, node, table, part)
            gain -= charge(sums, node, part, False)
            best = part if gain > best_gain else best
            best_weight = weight if gain > best_gain else best_weight
            best_gain, inward = gain if gain > best_gain else best_gain, inward + weight
        if best == node:
            continue
        null = factor * (expected(table, best, whole, label) - expected(table, best, table, best))
        # With no negative weight, this node's edges alone are often enough to connect it well.
        if (is_signed or best_weight < null) and outward[best] != SINGLE:
            if not is_counted[best]:
                outward[best] += _weight_inside(links, labels, best)
                is_counted[best] = True
            if outward[best] < null * (1 - 1e-9):
                table[best, 0] = table[best, 1] = np.inf  # No later node will gain by joining.
                continue
        outward[best] = (
            (outward[best] if outward[best] != SINGLE else 0.0) + inward - 2 * best_weight
        )
        part_of[node] = best
        shift(table, best, strength, node, 1.0)
        record_move(sums, part_of, node, node)


@helper
def _weight_inside(links: Links, labels: Indices, node: int) -> float:
    weight = 0.0
    for edge in range(links.indptr[node], links.indptr[node + 1]):
        keep_rolled()
        weight += links.values[edge] * (labels[links.indices[edge]] == labels[node])
    return weight
