"""Small random problems with constraints, and which partitions meet those."""

import random
from itertools import combinations, cycle

import numpy as np
from brute_force import Oracle, all_partitions, varied_problem
from formulas import KINDS

from modmax import Problem


def drawn_constraints(problem, rng):
    """Draw one to three constraints as options, and flag the partitions that meet them."""
    nodes, partitions = problem.graph.nodes, all_partitions(problem.graph.n_nodes)
    names = [
        "n_communities",
        "max_communities",
        "min_size",
        "max_size",
        "together",
        "apart",
        "fixed",
    ]
    chosen, options = rng.sample(names, rng.choice([1, 1, 2, 3])), {}
    sizes = np.ones(len(nodes)) if problem.sizes is None else problem.sizes
    if problem.sizes is None and {"min_size", "max_size"} & set(chosen) and rng.random() < 0.4:
        sizes = np.array(
            rng.choices(rng.choice([[0, 1, 2], [0.1, 0.2, 0.3], [0.731, 1.009]]), k=len(nodes))
        )
        options["node_size"] = dict(zip(nodes, sizes.tolist(), strict=True))
    members = partitions[:, :, None] == np.arange(len(nodes))
    loads, counts = np.rint(1000 * sizes) @ members, partitions.max(axis=1) + 1
    allowed = np.ones(len(partitions), bool)
    for name in chosen:
        group = rng.sample(range(len(nodes)), min(rng.randint(2, 4), len(nodes)))
        if name.endswith("communities"):
            options[name] = count = rng.randint(1, 5)
            allowed &= counts == count if name == "n_communities" else counts <= count
        elif name.endswith("size"):
            options[name] = limit = round(float(sizes[group].sum()), 3) or 1.0
            fits = (
                loads <= round(1000 * limit) if name == "max_size" else loads >= round(1000 * limit)
            )
            allowed &= (fits | ~members.any(axis=1)).all(axis=1)
        else:
            label = {"together": lambda _: 0, "apart": int, "fixed": lambda _: rng.randrange(3)}[
                name
            ]
            labels = {node: label(node) for node in group}
            named = {nodes[node]: each for node, each in labels.items()}
            options[name] = named if name == "fixed" else [list(named)]
            for u, v in combinations(group, 2):
                allowed &= (partitions[:, u] == partitions[:, v]) == (labels[u] == labels[v])
    return options, allowed


def cases(seeds):
    """Yield the seed, a problem without its constraints, those, and the oracle if feasible."""
    for seed, kind in zip(seeds, cycle(KINDS.values())):
        loose = varied_problem(kind, seed)
        options, allowed = drawn_constraints(loose, random.Random(seed))
        oracle = None
        if allowed.any():
            oracle = Oracle(Problem(loose, **options), allowed)
        yield seed, loose, options, oracle
