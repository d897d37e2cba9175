"""What is to be maximised: a graph, an objective with its settings, and constraints."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from modmax.model import options as checks
from modmax.model.constraint_options import constraints_of
from modmax.model.constraints import Constraints, named_groups
from modmax.model.definitions import OBJECTIVES, Definition
from modmax.model.graph import Graph
from modmax.model.options import ProblemOptions, problem_and_reading, spelled
from modmax.model.wording import number_text
from modmax.runtime.arrays import Flags, Floats, Indices, Integers
from modmax.runtime.errors import InputError


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Problem:
    """A graph, an objective and constraints. Any call takes one in the place of its graph.

    Args:
        graph: A graph in any form that `read` takes; or a problem or a result, whose options
            hold unless they are given here.
        options: `objective`, `resolution`, `node_size`, `coupling`, `ordered`; the constraints
            `n_communities`, `max_communities`, `min_size`, `max_size`, `together`, `apart` and
            `fixed`; and the options of `read`. `help(solve)` describes each.

    >>> Problem("example:karate", resolution=2)
    <Problem: modularity at resolution 2; 34 nodes, 78 edges, ...>
    """

    graph: Graph
    objective: str
    resolution: float  # 1 for an objective that has none.
    sizes: Floats | None  # Of each of `graph.nodes`. None if all are 1.
    coupling: float
    ordered: bool
    constraints: Constraints
    chose_resolution: bool  # Whether it was asked for as "auto".

    def __init__(self, graph: object, **options: Any) -> None:
        vars(self).update(_settled(graph, problem_in(graph), options))

    @staticmethod
    def from_record(graph: Graph, record: Mapping[str, Any]) -> "Problem":
        """Undo `record`. A record that names no objective is of plain modularity."""
        options = {each.name: record.get(each.name) for each in fields(ProblemOptions)}
        options["objective"] = record.get("objective", "modularity")
        if (sizes := options["node_size"]) is not None:
            if not isinstance(sizes, list) or len(sizes) != graph.n_nodes:
                raise InputError("its node sizes are not those of this graph")
            options["node_size"] = dict(zip(graph.nodes, sizes, strict=True))
        if isinstance(options["resolution"], str):
            raise InputError("its resolution is not a number")
        return Problem(graph, **options | named_groups(record, graph.nodes))

    @property
    def definition(self) -> Definition:
        return OBJECTIVES[self.objective]

    @property
    def sides(self) -> Flags | None:
        """The graph's sides, if it declares them or the objective uses them."""
        is_two_mode = self.graph.is_two_mode or self.objective == "bipartite"
        return self.graph.sides if is_two_mode else None

    @property
    def has_resolution(self) -> bool:
        return self.definition.has_resolution

    @property
    def is_plain(self) -> bool:
        """Whether this is Newman's modularity of a graph without layers."""
        return self.objective == "modularity" and not self.graph.layers

    def record(self) -> dict[str, Any]:
        """Return the options that apply, for JSON. Sizes are in the order of `graph.nodes`."""
        record: dict[str, Any] = {"objective": self.objective, "resolution": self.resolution}
        if self.sizes is not None:
            record["node_size"] = self.sizes.tolist()
        if self.graph.layers:
            record |= {"coupling": self.coupling, "ordered": self.ordered}
        return record | self.constraints.record()

    def without_constraints(self) -> "Problem":
        if not self.constraints:
            return self
        sizes = self.sizes if self.definition.takes_sizes else None
        return _made(vars(self) | {"sizes": sizes, "constraints": Constraints(self.graph.nodes)})

    def describe(self, with_resolution: bool = True) -> str:
        """Name what is maximised, as in "no partition has a higher ..."."""
        words = self.definition.title
        if self.has_resolution and with_resolution:
            words += f" at resolution {number_text(self.resolution)}"
        details = ["node sizes"] * (self.sizes is not None)
        if self.graph.layers:
            which = "consecutive" if self.ordered else "all"
            details.append(f"a coupling of {number_text(self.coupling)} between {which} layers")
        *others, last = [*details, *self.constraints.describe()] or [""]
        listed = f"{', '.join(others)} and {last}" if others else last
        return f"{words}, with {listed}" if listed else words

    def quality(self, labels: Indices | Integers) -> float:
        """Return the objective's value, given the community of each of `graph.nodes`."""
        # Imported late, so that checking a certificate does not wait for Numba.
        from modmax.model.builders import objective_of
        from modmax.model.labels import compact
        from modmax.model.scoring import quality_of

        if np.shape(labels) != (self.graph.n_nodes,):
            raise InputError(
                f"give one label for each of the {self.graph.n_nodes:,} nodes. For a partition in "
                "any other form, use modmax.quality(problem, partition)."
            )
        return quality_of(self, objective_of(self), compact(labels))

    def modularity(self, labels: Indices | Integers) -> float:
        """Return `quality` if that is a modularity, and otherwise the one at resolution 1."""
        if self.definition.is_modularity:
            return self.quality(labels)
        name = "signed" if self.graph.signed else "modularity"
        return Problem(self.without_constraints(), objective=name).quality(labels)

    def disagreement(self, labels: Indices | Integers) -> float:
        """Return the positive weight between communities plus the negative weight inside them."""
        edges = self.graph.edges()
        is_inside = labels[edges.sources] == labels[edges.targets]
        amount = float(np.abs(edges.weights[is_inside == (edges.weights < 0)]).sum())
        if self.graph.layers:
            from modmax.model.coupling import Copies, count_parted

            n_parted = count_parted(Copies.of(self.graph), labels, self.ordered)
            amount += n_parted * self.coupling * (2 if self.graph.directed else 1)
        return amount

    def __repr__(self) -> str:
        return f"<Problem: {self.describe()}; {self.graph.describe()}>"


def as_problem(source: object, like: object = None, /, **options: Any) -> Problem:
    """Return the problem that a public call was given.

    Options that are not given come from `source` if it is a problem or a result, and otherwise
    from `like`, such as the call's partition, if that is.
    """
    return _made(_settled(source, problem_in(source) or problem_in(like), options))


def _made(settled: dict[str, Any]) -> Problem:
    problem = object.__new__(Problem)
    vars(problem).update(settled)
    return problem


def problem_in(source: object) -> Problem | None:
    found = getattr(source, "problem", source)
    return found if isinstance(found, Problem) else None


def _settled(source: object, earlier: Problem | None, options: dict[str, Any]) -> dict[str, Any]:
    """Read the graph, fill in the options that were not given, and check them all."""
    from modmax.io.objects.adapters import as_graph

    given, reading = problem_and_reading(options)
    own = problem_in(source)
    expects_sides = given.get("objective", earlier and earlier.objective) == "bipartite"
    graph = as_graph(source if own is None else own.graph, expects_sides=expects_sides, **reading)
    if earlier is not None and graph is earlier.graph and not given:
        return vars(earlier)
    chose_resolution = False
    if earlier is not None:
        chose_resolution = earlier.chose_resolution and not given.keys() & {
            "resolution",
            "objective",
        }
        given = _inherited(earlier, graph, given.get("objective")) | given
    chosen = ProblemOptions(**given)
    name = _objective(graph, chosen)
    coupling, ordered = _coupling(graph, chosen)
    sizes, is_auto = _sizes(graph, name, chosen), _is_auto(name, chosen)
    settled = {
        "graph": graph,
        "objective": name,
        "resolution": 1.0 if is_auto else _resolution(name, chosen.resolution),
        "sizes": sizes,
        "coupling": coupling,
        "ordered": ordered,
        "constraints": constraints_of(graph, sizes, chosen),
        "chose_resolution": is_auto or chose_resolution,
    }
    if is_auto:
        from modmax.heuristics.natural_resolution import natural_resolution

        settled["resolution"] = natural_resolution(_made(settled))
    return settled


def _inherited(earlier: Problem, graph: Graph, objective: object) -> dict[str, Any]:
    """A resolution belongs to one objective, and so do sizes that no limit needs."""
    options, is_same = earlier.constraints.options(), objective in (None, earlier.objective)
    if graph.layers:
        options |= {"coupling": earlier.coupling, "ordered": earlier.ordered}
    if is_same:
        options |= {"objective": earlier.objective, "resolution": earlier.resolution}
    if earlier.sizes is not None and (is_same or earlier.constraints.limits_sizes):
        options["node_size"] = dict(zip(earlier.graph.nodes, earlier.sizes.tolist(), strict=True))
    return options


def _objective(graph: Graph, chosen: ProblemOptions) -> str:
    default = "bipartite" if graph.is_two_mode else "modularity"
    name = default if chosen.objective is None else chosen.objective
    if not isinstance(name, str) or name not in OBJECTIVES:
        raise InputError(f"there is no objective {name!r}. Choose from: {', '.join(OBJECTIVES)}")
    if not OBJECTIVES[name].takes_negative_weights:
        graph.check_unsigned()
    if graph.layers and not OBJECTIVES[name].takes_layers:
        takers = ", ".join(other for other, each in OBJECTIVES.items() if each.takes_layers)
        raise InputError(f"the objective {name} has no form for layers. These have one: {takers}")
    if name == "bipartite" and graph.sides is None:
        raise InputError(
            "the objective bipartite needs two sides, with every edge between them, and this "
            "graph has none. Give a table of two columns, a matrix, or a graph with networkx's "
            f"attribute bipartite or igraph's type. With {spelled(two_mode=True)}, a name on "
            "both sides is two nodes."
        )
    return name


def _is_auto(name: str, chosen: ProblemOptions) -> bool:
    if not isinstance(chosen.resolution, str) or chosen.resolution != "auto":
        return False
    if chosen.n_communities is None:
        raise InputError(
            f"{spelled(resolution='auto')} needs a number of communities to aim at, such as "
            f"{spelled(n_communities=5)}."
        )
    if not OBJECTIVES[name].has_resolution:
        raise InputError(f"the objective {name} has no resolution to choose. Leave it out.")
    return True


def _resolution(name: str, given: object) -> float:
    if given is None and OBJECTIVES[name].needs_resolution:
        raise InputError(
            f"the objective {name} has no default resolution. Give the least density of a "
            f"community, such as {spelled(resolution=0.1)}."
        )
    resolution = 1.0 if given is None else checks.check_resolution(given)
    if resolution != 1 and not OBJECTIVES[name].has_resolution:
        raise InputError(
            f"the objective {name} has no resolution. Leave out {spelled(resolution=given)}, or "
            f"choose {spelled(objective='cpm')}, which charges that much for each pair."
        )
    return resolution


def _coupling(graph: Graph, chosen: ProblemOptions) -> tuple[float, bool]:
    if chosen.ordered not in (None, True, False):
        raise InputError(f"ordered cannot be {chosen.ordered!r}: give True or False")
    coupling = 1.0 if chosen.coupling is None else checks.check_coupling(chosen.coupling)
    if not graph.layers and (coupling != 1 or chosen.ordered):
        option = spelled(ordered=True) if chosen.ordered else spelled(coupling=chosen.coupling)
        raise InputError(
            f"{option} is for a graph with layers, and this one has none. Name the column "
            f"that holds them, as in {spelled(layer='year')}."
        )
    return coupling, bool(chosen.ordered)


def _sizes(graph: Graph, name: str, chosen: ProblemOptions) -> Floats | None:
    given: Any = chosen.node_size
    if given is None:
        return None
    if not OBJECTIVES[name].takes_sizes and chosen.min_size is None and chosen.max_size is None:
        raise InputError(
            f"the objective {name} has no node sizes. Leave them out, give a size limit, or "
            f"choose {spelled(objective='cpm')}."
        )
    given = graph.node_values(given) if isinstance(given, str) else given
    if not hasattr(given, "items"):
        raise InputError(
            f"node_size cannot be {given!r}: give a node attribute's name, or {{node: size, ...}}"
        )
    size_of = dict(given.items())

    def size(node: Any) -> float:
        key: Hashable = node[0] if graph.layers and node not in size_of else node
        if key not in size_of:
            raise InputError(f"node {node!r} has no size. Give one for every node.")
        return checks.check_size(node, size_of[key])

    sizes = np.fromiter(map(size, graph.nodes), np.float64)
    sizes.flags.writeable = False
    return None if (sizes == 1).all() else sizes
