"""What a run returns."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from modmax.model.builders import objective_of
from modmax.model.dendrogram import Dendrogram
from modmax.model.graph import Graph
from modmax.model.labels import common_pieces, composed
from modmax.model.names import of_one_type
from modmax.model.options import check_whole
from modmax.model.problem import Problem
from modmax.model.rounding import rounded_up
from modmax.model.wording import (
    ENDINGS,
    bound_text,
    counted,
    html_table,
    percent,
    proof_text,
    quality_text,
    tolerance_text,
)
from modmax.runtime.arrays import Floats, Indices, Integers
from modmax.runtime.errors import InputError

if TYPE_CHECKING:
    import polars
    from matplotlib.axes import Axes

    from modmax.certificate.records import Certificate

SHOWN = 12  # Communities, and nodes of each, in a notebook.

Status = Literal[
    "optimal",
    "gap_reached",
    "time_limit",
    "memory_limit",
    "precision_limit",
    "interrupted",
    "heuristic",
]


def relative_gap(quality: float, upper_bound: float) -> float:
    """Return (U - Q) / max(|U|, |Q|), which is defined also when the maximum is 0 or less."""
    if upper_bound <= quality:
        return 0.0
    size = Fraction(max(abs(upper_bound), abs(quality)))
    return rounded_up((Fraction(upper_bound) - Fraction(quality)) / size)


class Progress(NamedTuple):
    """The state of a running search."""

    quality: float
    upper_bound: float
    seconds: float

    @property
    def modularity(self) -> float:
        """Another name for `quality`."""
        return self.quality

    @property
    def gap(self) -> float:
        return relative_gap(self.quality, self.upper_bound)

    def __str__(self) -> str:
        return (
            f"best Q {self.quality:.7f}   bound {bound_text(self.upper_bound)}   "
            f"gap {percent(self.gap)}   {self.seconds:.0f} s"
        )


def by_size(labels: Indices | Integers) -> Integers:
    """Renumber communities from the largest down. Equal ones keep their order."""
    order = np.argsort(-np.bincount(labels), kind="stable")
    numbered = np.argsort(order).take(labels)
    numbered.flags.writeable = False
    return numbered


def members_of(graph: Graph, labels: Indices | Integers) -> list[list[Hashable]]:
    """List the nodes with each label."""
    members: list[list[Hashable]] = [[] for _ in range(int(labels.max()) + 1)]
    for node, label in zip(graph.nodes, labels.tolist(), strict=True):
        members[label].append(node)
    return members


def communities_of(graph: Graph, labels: Indices) -> list[set[Hashable]]:
    """Return the sets of the caller's nodes, largest first."""
    return [set(members) for members in members_of(graph, by_size(labels)) if members]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A partition, its quality, and what is known about the best possible one."""

    problem: Problem
    labels: Integers  # The community of each of `graph.nodes`, numbered from the largest down.
    quality: float  # The objective's value, to which `upper_bound` and `gap` refer.
    upper_bound: float | None
    status: Status
    method: str
    seed: int
    seconds: float
    certificate: "Certificate | None" = None  # If one was asked for.
    notes: tuple[str, ...] = ()
    trace: tuple[Progress, ...] = ()  # How the search of `solve` closed in.
    tolerance: float | None = None  # If optimal: the most by which a partition can be better.
    _levels: tuple[Indices, ...] = ()
    _dendrogram: Dendrogram | None = None

    @property
    def graph(self) -> Graph:
        return self.problem.graph

    @property
    def resolution(self) -> float:
        return self.problem.resolution

    @cached_property
    def modularity(self) -> float:
        """`quality`; but under cpm and correlation, the partition's modularity at resolution 1."""
        if self.problem.definition.is_modularity:
            return self.quality
        return self.problem.modularity(self.labels)

    @cached_property
    def disagreement(self) -> float | None:
        """Under correlation: the positive weight between communities and the negative inside."""
        is_defined = self.problem.objective == "correlation"
        return self.problem.disagreement(self.labels) if is_defined else None

    @property
    def gap(self) -> float | None:
        """How far below the maximum the quality can be, as a fraction. 0 when optimal."""
        if self.upper_bound is None:
            return None
        return 0.0 if self.status == "optimal" else relative_gap(self.quality, self.upper_bound)

    @property
    def verdict(self) -> str:
        """What is known about this partition, in a sentence."""
        goal = self.problem.describe()
        if self.status == "optimal":
            return f"Proven optimal: {proof_text(goal, self.tolerance)}."
        if self.gap is not None:
            return (
                f"{ENDINGS[self.status]}: within {percent(self.gap)} of the best possible {goal}."
            )
        ending = "Interrupted. " if self.status == "interrupted" else ""
        return f"{ending}Found by {self.method} for {goal}, with no proof."

    @property
    def n_communities(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def communities(self) -> list[set[Hashable]]:
        """The sets of the caller's own nodes, largest first."""
        return [set(members) for members in self.members()]

    @cached_property
    def membership(self) -> dict[Hashable, int]:
        """Each node's position in `communities`."""
        return dict(zip(self.graph.nodes, self.labels.tolist(), strict=True))

    def members(self) -> list[list[Hashable]]:
        """Return the communities as lists, each in the graph's order of nodes."""
        return members_of(self.graph, self.labels)

    def to_array(self, nodes: Iterable[Hashable] | None = None) -> Integers:
        """Return the community of each of `nodes`, by default in the order of the input's own."""
        if nodes is None:
            return self.labels[self.graph.input_order()]
        try:
            return np.array([self.membership[node] for node in nodes], np.int64)
        except KeyError as error:
            raise InputError(f"the graph has no node {error}") from None

    def to_pandas(self) -> Any:
        """Return a data frame with the columns `node` and `community`."""
        import pandas

        return pandas.DataFrame({"node": self._nodes_as_given(), "community": self.to_array()})

    def to_polars(self) -> "polars.DataFrame":
        """Like `to_pandas`. Nodes that are not all numbers of one type become text."""
        import polars

        nodes = of_one_type(self._nodes_as_given())
        return polars.DataFrame({"node": nodes, "community": self.to_array()})

    def plot(self, kind: str | None = None, *, ax: "Axes | None" = None, pos: Any = None) -> "Axes":
        """Draw on `ax`, or on a new figure that `pyplot.show()` shows, and return the axes.

        `kind` and `pos` are as for `modmax.plot`.
        """
        from modmax.api.plot import plot_with_pyplot

        return plot_with_pyplot(self, kind, ax, pos)

    def _nodes_as_given(self) -> list[Hashable]:
        return [self.graph.nodes[position] for position in self.graph.input_order().tolist()]

    @cached_property
    def levels(self) -> list[list[set[Hashable]]]:
        """For louvain and leiden: nested partitions, from the finest to `communities`."""
        objective = objective_of(self.problem)
        levels = (composed(self._levels[: depth + 1]) for depth in range(len(self._levels)))
        by_count = {n: labels for labels, n in (common_pieces(objective, each) for each in levels)}
        return [communities_of(self.graph, labels) for labels in by_count.values()]

    @cached_property
    def dendrogram(self) -> Floats | None:
        """For cnm, paris and girvan-newman: a SciPy linkage matrix over `graph.nodes`."""
        return None if self._dendrogram is None else self._dendrogram.linkage()

    def cut(self, n_communities: int) -> "Result":
        """Return the level of `dendrogram` that has this many communities."""
        if self._dendrogram is None:
            raise InputError(
                "only a whole run of cnm, paris or girvan-newman has a dendrogram to cut"
            )
        labels = self._dendrogram.cut(check_whole("n_communities", n_communities, 1))
        earlier, notes = map(self._dendrogram.notes, (self.n_communities, n_communities))
        notes = (*(note for note in self.notes if note not in earlier), *notes)
        quality = self.problem.quality(labels)
        is_asked_for = self.problem.constraints.n_communities == n_communities
        problem = self.problem if is_asked_for else self.problem.without_constraints()
        return replace(self, problem=problem, labels=by_size(labels), quality=quality, notes=notes)

    def __repr__(self) -> str:
        communities = counted(self.n_communities, "community", "communities")
        gap = f", gap {percent(self.gap)}" if self.gap else tolerance_text(self.tolerance)
        score = f"{self.problem.definition.title} {quality_text(self.quality)}"
        return f"<Result: {score}, {communities}, {self.status}{gap}>"

    def _repr_html_(self) -> str:
        communities = counted(self.n_communities, "community", "communities")
        rows = [
            (number, len(nodes), ", ".join(map(str, nodes[:SHOWN])) + ", …" * (len(nodes) > SHOWN))
            for number, nodes in enumerate(self.members()[:SHOWN])
        ]
        caption = f"{self.verdict} Quality {quality_text(self.quality)}, {communities}."
        caption += f" The graph: {self.graph.describe()}."
        more = [("…", "", "")] * (self.n_communities > SHOWN)
        return html_table(caption, ["community", "size", "nodes"], [*rows, *more])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Consensus(Result):
    """A result that sums up many runs."""

    stability: dict[Hashable, float]  # The share of runs that place each node as this does.
    runs: int

    @property
    def verdict(self) -> str:
        ending = "Interrupted. " if self.status == "interrupted" else ""
        runs, goal = counted(self.runs, "run"), self.problem.describe()
        return f"{ending}The consensus of {runs} of leiden for {goal}, with no proof."
