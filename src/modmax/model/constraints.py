"""What a partition must obey: a number of communities, their sizes, and known memberships."""

import math
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from modmax.model.options import CONSTRAINT_NAMES, spelled
from modmax.model.wording import counted
from modmax.runtime.arrays import Floats, Indices, Integers, identity
from modmax.runtime.errors import InfeasibleError, InputError

Group = tuple[int, ...]  # Positions among the graph's nodes, in order.


class Units(NamedTuple):
    """Sizes and their limits as whole numbers, so that 0.1 + 0.2 is not above 0.3."""

    sizes: Integers
    least: int
    most: int


@dataclass(frozen=True, eq=False, repr=False)
class Constraints:
    """The constraints of a problem. It is false if there are none."""

    nodes: tuple[Hashable, ...]
    sizes: Floats | None = None  # None if all are 1.
    n_communities: int | None = None
    max_communities: int | None = None
    min_size: float | None = None
    max_size: float | None = None
    together: tuple[Group, ...] = ()
    apart: tuple[Group, ...] = ()  # No two nodes of a group share a community.
    fixed: tuple[Group, ...] = ()  # Each is together, and apart from the others.
    fixed_labels: tuple[Hashable, ...] = ()  # The caller's, for each of `fixed`.

    def __bool__(self) -> bool:
        return bool(self._given())

    def _given(self) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in CONSTRAINT_NAMES}
        return {name: value for name, value in values.items() if value not in (None, ())}

    @property
    def least_count(self) -> int:
        return self.n_communities or 1

    @property
    def most_count(self) -> int:
        return min(filter(None, [self.n_communities, self.max_communities, len(self.nodes)]))

    @property
    def limits_sizes(self) -> bool:
        return self.min_size is not None or self.max_size is not None

    @property
    def joined_groups(self) -> tuple[Group, ...]:
        return self.together + self.fixed

    @property
    def parted_groups(self) -> tuple[Group, ...]:
        leaders = tuple(group[0] for group in self.fixed)
        return self.apart + (leaders,) * (len(leaders) > 1)

    @cached_property
    def units(self) -> Units:
        sizes, scale = np.ones(len(self.nodes), np.int64), 1
        if self.sizes is not None and self.limits_sizes:
            distinct, which = np.unique(self.sizes, return_inverse=True)
            decimals = [Fraction(repr(size)) for size in distinct.tolist()]
            scale = math.lcm(*(decimal.denominator for decimal in decimals))
            if scale * Fraction(float(self.sizes.sum())) >= 2**52:
                raise InputError(
                    "the node sizes have too many digits to be added up exactly, as a size limit "
                    "needs. Round them, such as to 6 decimals."
                )
            sizes = np.array([int(decimal * scale) for decimal in decimals], np.int64)[which]
        total = int(sizes.sum())
        least = math.ceil(Fraction(repr(self.min_size or 0)) * scale)
        most = total if self.max_size is None else int(Fraction(repr(self.max_size)) * scale)
        return Units(sizes, min(least, total + 1), min(most, total))

    def blocks(self) -> tuple[Indices, int]:
        """Label and count the sets of nodes that must share a community, in order of appearance."""
        count = len(self.nodes)
        pairs = [(group[0], node) for group in self.joined_groups for node in group[1:]]
        if not pairs:
            return identity(count), count
        from scipy.sparse import coo_array, csgraph

        first, second = np.array(pairs).T
        links = coo_array((np.ones(len(pairs)), (first, second)), shape=(count, count))
        count, labels = csgraph.connected_components(links, directed=False)
        return labels.astype(np.uint32), int(count)

    def record(self) -> dict[str, Any]:
        """Return those that were given, for JSON. A group lists positions among the nodes."""
        return {
            name: list(map(list, value)) if isinstance(value, tuple) else value
            for name, value in self._given().items()
        }

    def options(self) -> dict[str, Any]:
        """Return those that were given, as the options of a call."""
        return named_groups(self._given() | {"fixed_labels": self.fixed_labels}, self.nodes)

    def describe(self) -> list[str]:
        """Return a phrase for each, to follow "with"."""
        phrases = {
            "n_communities": lambda k: f"exactly {counted(k, 'community', 'communities')}",
            "max_communities": lambda k: f"at most {counted(k, 'community', 'communities')}",
            "min_size": lambda size: f"sizes of at least {size:.12g}",
            "max_size": lambda size: f"sizes of at most {size:.12g}",
            "together": lambda groups: f"{counted(len(groups), 'group')} kept together",
            "apart": lambda groups: f"{counted(len(groups), 'group')} kept apart",
            "fixed": lambda groups: counted(sum(map(len, groups)), "fixed node"),
        }
        return [phrases[name](value) for name, value in self._given().items()]  # type: ignore[no-untyped-call]

    def broken_by(self, labels: Indices | Integers) -> list[str]:
        """Say which constraints a partition breaks. Each sentence starts with the option's name."""
        if not self:
            return []
        is_used = np.bincount(labels) > 0
        count, (sizes, least, most) = int(is_used.sum()), self.units
        loads = np.bincount(labels, sizes)[is_used]
        has = f"it has {counted(count, 'community', 'communities')}"
        small, large = (
            f"it has {counted(int(wrong.sum()), 'community', 'communities')}"
            for wrong in (loads < least, loads > most)
        )
        faults = {
            "n_communities": self.n_communities not in (None, count)
            and f"{has}, not {self.n_communities}",
            "max_communities": count > (self.max_communities or count)
            and f"{has}, more than {self.max_communities}",
            "min_size": loads.min() < least and f"{small} smaller than {self.min_size:.12g}",
            "max_size": loads.max() > most and f"{large} larger than {self.max_size:.12g}",
            "together": self._parted(self.together, labels),
            "apart": self._joined(self.apart, labels),
            "fixed": self._parted(self.fixed, labels)
            or self._joined(self.parted_groups[len(self.apart) :], labels),
        }
        return [f"{name}: {fault}" for name, fault in faults.items() if fault]

    def _parted(self, groups: Iterable[Group], labels: Indices | Integers) -> str | None:
        for first, *others in groups:
            for node in others:
                if labels[node] != labels[first]:
                    return f"{self.nodes[first]!r} and {self.nodes[node]!r} are apart"
        return None

    def _joined(self, groups: Iterable[Group], labels: Indices | Integers) -> str | None:
        for group in groups:
            holder: dict[int, int] = {}
            for node in group:
                if (other := holder.setdefault(int(labels[node]), node)) != node:
                    return f"{self.nodes[other]!r} and {self.nodes[node]!r} are together"
        return None

    def check(self) -> None:
        """Raise `InfeasibleError` for a conflict that is simple to name. Others need a search."""
        if self and (conflict := self._conflict()):
            raise InfeasibleError(f"no partition meets the constraints: {conflict}. Loosen one.")

    def _conflict(self) -> str | None:
        (blocks, n_blocks), (sizes, least, most) = self.blocks(), self.units
        loads, total = np.bincount(blocks, sizes), int(sizes.sum())
        n_parted = max(map(len, self.parted_groups), default=1)
        fewest, largest = max(self.least_count, n_parted), self.most_count
        counts = self._spelled("n_communities", "max_communities")
        if joined := self._joined(self.parted_groups, blocks):
            return f"{joined} by one constraint, and apart by another"
        if self.least_count > n_blocks:
            what = "node" if n_blocks == len(self.nodes) else "group of nodes"
            plural = "nodes" if what == "node" else "groups of nodes that must stay together"
            return f"{counts} is more than the {counted(n_blocks, what, plural)}"
        if self.least_count > largest:
            return f"{counts} contradict each other"
        if n_parted > largest:
            return f"{n_parted:,} nodes must all be apart, which is more than {counts} allows"
        if loads.max() > most:
            members = np.flatnonzero(blocks == loads.argmax())
            others = " with the nodes that must join it" * (len(members) > 1)
            return f"node {self.nodes[members[0]]!r}{others} exceeds {self._spelled('max_size')}"
        if max(fewest, -(-total // max(most, 1))) > min(
            largest, total // least if least else largest
        ):
            whole = len(self.nodes) if self.sizes is None else self.sizes.sum()
            limits = self._spelled("n_communities", "max_communities", "min_size", "max_size")
            parted = f", and {n_parted:,} nodes apart" * (n_parted > self.least_count)
            return f"a total size of {whole:.12g} cannot be divided with {limits}{parted}"
        return None

    def _spelled(self, *names: str) -> str:
        given = self._given()
        return " and ".join(spelled(**{name: given[name]}) for name in names if name in given)


def named_groups(record: Mapping[str, Any], nodes: tuple[Hashable, ...]) -> dict[str, Any]:
    """Turn the constraints of a record, whose groups are positions, into options."""
    options = {name: record[name] for name in CONSTRAINT_NAMES if record.get(name) is not None}
    for name in options.keys() & ("together", "apart", "fixed"):
        groups = options[name]
        if not isinstance(groups, list | tuple) or not all(
            isinstance(group, list | tuple)
            and all(type(node) is int and 0 <= node < len(nodes) for node in group)
            for group in groups
        ):
            raise InputError(f"its constraint {name} is not about the nodes of this graph")
        options[name] = [[nodes[node] for node in group] for group in groups]
    if "fixed" in options:
        labels = _distinct_labels(record.get("fixed_labels"), len(options["fixed"]))
        labelled = zip(labels, options["fixed"], strict=True)
        options["fixed"] = {node: label for label, group in labelled for node in group}
    return options


def _distinct_labels(recorded: Any, count: int) -> Iterable[Hashable]:
    """Labels only name the groups, so numbers do where a record has none that tell them apart."""
    with suppress(TypeError):
        if len(recorded) == len(set(recorded)) == count:
            return list(recorded)
    return range(count)
