"""Repeated bisection by the leading eigenvector (Newman, 2006; Leicht and Newman, 2008)."""

import numpy as np
from scipy.linalg import lapack

from modmax.heuristics.communities import MIN_GAIN
from modmax.heuristics.moves import MAX_SWEEPS
from modmax.heuristics.run import Found, Run
from modmax.model.grouping import group_by
from modmax.model.labels import connected_components
from modmax.model.objective import Objective
from modmax.model.restriction import restrict
from modmax.runtime.arrays import Floats
from modmax.runtime.jit import inexact_kernel, kernel
from modmax.runtime.randomness import RandomState, uniform

STEPS_PER_CHECK = 12
MAX_STEPS, MAX_RESTARTS = 96, 4
TOLERANCE = 1e-3  # Of the residual, relative to the eigenvalue.


def leicht_newman(objective: Objective, run: Run) -> Found:
    """Split each community in two while that gains, starting from the connected components."""
    labels, count = connected_components(objective)
    starts, members = group_by(labels, count)
    sizes = np.diff(starts)
    pending = [members[starts[c] : starts[c + 1]] for c in np.flatnonzero(sizes > 1)]
    while pending and not run.stop.due():
        run.report(f"{count:,} communities, {len(pending):,} left to try")
        nodes = pending.pop()
        part = restrict(objective, nodes)
        row_sums = np.zeros(len(nodes))
        _multiply(part, row_sums.copy(), np.ones(len(nodes)), row_sums)
        signs = np.where(_leading_vector(part, row_sums, run) > 0, 1.0, -1.0)
        if _refine(part, row_sums, signs) > MIN_GAIN * part.strength.sum():
            labels[nodes[signs > 0]], count = count, count + 1
            pending += [half for half in (nodes[signs > 0], nodes[signs < 0]) if len(half) > 1]
    return Found(labels)


@inexact_kernel
def _multiply(part: Objective, row_sums: Floats, vector: Floats, product: Floats) -> None:
    """Multiply by the matrix of the pairs' gains, less its row sums on the diagonal."""
    indptr, indices, weights = part.indptr, part.indices, part.weights
    strength, factor = part.strength, part.resolution / part.total
    out = into = 0.0
    for node in range(len(vector)):
        out += factor * strength[node, 0] * vector[node]
        into += factor * strength[node, 1] * vector[node]
    for node in range(len(vector)):
        entry = -strength[node, 0] * into - strength[node, 1] * out - row_sums[node] * vector[node]
        for edge in range(indptr[node], indptr[node + 1]):
            entry += weights[edge] * vector[indices[edge]]
        product[node] = entry


def _leading_vector(part: Objective, row_sums: Floats, run: Run) -> Floats:
    """Approach the eigenvector of the algebraically largest eigenvalue, by Lanczos's method.

    SciPy's solver would call back into Python for every product.
    """
    most = min(MAX_STEPS, part.n_nodes)
    basis, (diagonal, beside) = np.empty((most + 1, part.n_nodes)), np.zeros((2, most))
    vector = _noise(part.n_nodes, run.random)
    scale = float(part.strength.sum()) / part.n_nodes
    for _ in range(MAX_RESTARTS):
        basis[0], size = vector / np.sqrt(vector @ vector), 0
        while True:
            goal = min(size + STEPS_PER_CHECK, most)
            size = _extend(part, row_sums, basis, diagonal, beside, size, goal, 1e-9 * scale)
            # The last eigenpair only. LAPACK overwrites its second argument.
            _, values, vectors, _ = lapack.dstemr(
                diagonal[:size], beside[:size].copy(), 2, 0, 0, size, size
            )
            residual = abs(beside[size - 1] * vectors[size - 1, 0])
            is_done = size < goal or residual < TOLERANCE * max(values[0], 0.01 * scale)
            if is_done or size == most or run.stop.due():
                break
        vector = vectors[:, 0] @ basis[:size]
        if is_done or run.stop.due():
            break
    return vector


@kernel
def _noise(count: int, random: RandomState) -> Floats:
    noise = np.empty(count, np.float64)
    for node in range(count):
        noise[node] = uniform(random) - 0.5
    return noise


@inexact_kernel
def _extend(
    part: Objective,
    row_sums: Floats,
    basis: Floats,
    diagonal: Floats,
    beside: Floats,
    size: int,
    goal: int,
    negligible: float,
) -> int:
    """Grow the tridiagonal matrix to `goal`, or until the basis spans all that it can."""
    for step in range(size, goal):
        current, following = basis[step], basis[step + 1]
        previous, coupling = basis[max(step - 1, 0)], beside[step - 1] if step else 0.0
        _multiply(part, row_sums, current, following)
        along = length = 0.0
        for node in range(len(current)):
            along += current[node] * following[node]
        for node in range(len(current)):
            following[node] -= along * current[node] + coupling * previous[node]
            length += following[node] ** 2
        diagonal[step], beside[step] = along, np.sqrt(length)
        if beside[step] <= negligible:
            return step + 1
        for node in range(len(current)):
            following[node] /= beside[step]
    return goal


@kernel
def _refine(part: Objective, row_sums: Floats, signs: Floats) -> float:
    """Flip single nodes while that gains, in place. Return what the split gains."""
    indptr, indices, weights = part.indptr, part.indices, part.weights
    strength, factor = part.strength, part.resolution / part.total
    out = into = 0.0
    for node in range(len(signs)):
        out, into = out + strength[node, 0] * signs[node], into + strength[node, 1] * signs[node]
    gain = 0.0
    for _ in range(MAX_SWEEPS):
        flips, gain = 0, 0.0
        for node in range(len(signs)):
            pull = -factor * (strength[node, 0] * into + strength[node, 1] * out)
            for edge in range(indptr[node], indptr[node + 1]):
                pull += weights[edge] * signs[indices[edge]]
            gain += (signs[node] * pull - row_sums[node]) / 4
            loyalty = signs[node] * pull + 2 * factor * strength[node, 0] * strength[node, 1]
            if loyalty < -1e-9 * (strength[node, 0] + strength[node, 1]):
                signs[node], flips = -signs[node], flips + 1
                out += 2 * strength[node, 0] * signs[node]
                into += 2 * strength[node, 1] * signs[node]
        if flips == 0:
            break
    return gain
