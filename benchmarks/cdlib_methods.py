"""CDlib's eight methods of the published experiment, as functions for `modmax study`.

    cd benchmarks; modmax study FOLDER... --method cdlib_methods:cnm ...

Each calls CDlib with its defaults, on nodes numbered from 0, which some of its methods need.
"""

import networkx
from cdlib import algorithms


def _method(name, function):
    def run(graph):
        nodes = list(graph)
        found = getattr(algorithms, function)(networkx.convert_node_labels_to_integers(graph))
        return [[nodes[int(number)] for number in community] for community in found.communities]

    run.__name__ = f"cdlib {name}"
    return run


cnm = _method("cnm", "greedy_modularity")
louvain = _method("louvain", "louvain")
leicht_newman = _method("leicht-newman", "rb_pots")
combo = _method("combo", "pycombo")
belief = _method("belief", "belief")
paris = _method("paris", "paris")
leiden = _method("leiden", "leiden")
edmot = _method("edmot", "edmot")
