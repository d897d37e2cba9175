"""Time what must grow linearly: cnm and paris on hubs, and an audit of many components."""

import numpy as np
from networks import cpu_seconds

import modmax


def with_hubs(shape, count, weighted):
    leaves = np.arange(2, count + 2)
    ends = {
        "star": [0 * leaves],
        "two hubs": [0 * leaves, 0 * leaves + 1],
        "wheel": [0 * leaves, np.roll(leaves, 1)],
    }
    edges = np.concatenate([np.column_stack([end, leaves]) for end in ends[shape]])
    weights = 1 + np.random.default_rng(0).random(len(edges)) if weighted else None
    return modmax.Graph.from_edges(edges, weights)


def triangles(count):
    corners = 3 * np.arange(count)[:, None]
    sides = np.array([[0, 1], [1, 2], [0, 2]])
    graph = modmax.Graph.from_edges(np.concatenate([corners + side for side in sides]))
    return graph, {node: (node + 1) // 3 for node in graph.nodes}


def seconds(call, *arguments):
    return f"{cpu_seconds(call, *arguments, threads=1):.2f}"


def main():
    sizes = 20_000, 80_000
    print("CPU seconds", *sizes, sep="\t")
    for method in ("cnm", "paris"):
        modmax.detect("example:karate", method)
        for shape in ("star", "two hubs", "wheel"):
            for weighted in (False, True):
                graphs = (with_hubs(shape, count, weighted) for count in sizes)
                name = f"{method}, {'weighted ' * weighted}{shape}"
                print(name, *(seconds(modmax.detect, graph, method) for graph in graphs), sep="\t")
    modmax.audit(*triangles(10))
    print("audit, triangles", *(seconds(modmax.audit, *triangles(n)) for n in sizes), sep="\t")


if __name__ == "__main__":
    main()
