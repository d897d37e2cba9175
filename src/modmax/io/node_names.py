"""Which of a graph's nodes a name in a table, or in a saved result, stands for."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from modmax.io.text import normalised
from modmax.io.writing.results import unguarded
from modmax.model.names import is_missing
from modmax.runtime.errors import InputError
from modmax.runtime.garbage import collection_paused

Form = Callable[[Any], str]

_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+)(\.0*)?", re.ASCII)


def _as_text(name: object) -> str:
    return normalised(str(name))


def _as_cell(name: object) -> str:
    """A table's cells lose their outer spaces, and their lines all end alike."""
    return _as_text(name).replace("\r\n", "\n").replace("\r", "\n").strip()


def _loosely(name: object) -> str:
    """Write a whole number in one way, and drop the guards of a name that looks like a formula."""
    if number := _WHOLE_NUMBER.fullmatch(text := _as_cell(name)):
        return number[1] + number[2]
    return text if unguarded(text) == text else text.lstrip("'").strip()


class NodeFinder:
    """Compares names ever more loosely, so that `7`, `"7"`, `"7.0"` and `"007"` can all meet.

    A node that one name matches closely is not given to another that matches it loosely.

    Args:
        names: That of each node.
        are_typed: Whether the names to find keep their types, which tells `7` from `"7"`.
        are_pairs: Whether each name is two, a node's and its layer's.
    """

    def __init__(
        self, names: Sequence[Any], *, are_typed: bool = False, are_pairs: bool = False
    ) -> None:
        self._names, self._are_pairs = names, are_pairs
        self._forms: list[Form] = [_as_text, _as_cell, _loosely]
        if are_typed:
            self._forms.insert(0, repr)
        self._indexes: dict[Form, dict[Hashable, list[int]]] = {}

    def _key(self, form: Form, name: Any) -> Hashable:
        return tuple(map(form, name)) if self._are_pairs and type(name) is tuple else form(name)

    def _index(self, form: Form) -> dict[Hashable, list[int]]:
        if form not in self._indexes:
            index = self._indexes[form] = {}
            with collection_paused():
                for node, name in enumerate(self._names):
                    index.setdefault(self._key(form, name), []).append(node)
        return self._indexes[form]

    def count(self, names: Iterable[Any]) -> int:
        """Say how many different nodes these name."""
        keys = {self._key(_loosely, name) for name in names if name is not None}
        return len(keys & self._index(_loosely).keys())

    def __contains__(self, name: object) -> bool:
        return self.count([name]) > 0

    def positions(self, names: Sequence[Any]) -> list[Sequence[int]]:
        """List, for each name, the nodes that it may stand for."""
        found: list[Sequence[int]] = [()] * len(names)
        waiting = [row for row, name in enumerate(names) if not is_missing(name)]
        taken: set[int] = set()
        with collection_paused():
            for form in self._forms:
                for row in waiting:
                    nodes = self._index(form).get(self._key(form, names[row]), ())
                    found[row] = [node for node in nodes if node not in taken] if taken else nodes
                taken.update(node for row in waiting for node in found[row])
                waiting = [row for row in waiting if not found[row]]
        return found

    def nodes(self, names: Sequence[Any], among: Sequence[Hashable] = ()) -> list[Any]:
        """Replace each name by its node, and leave those that have none.

        `among` holds the nodes, if they are not their own names.
        """
        nodes, found = among or self._names, self.positions(names)
        for name, own in zip(names, found, strict=True):
            if len(own) > 1:
                raise InputError(
                    f"two nodes are written {name!r}: {nodes[own[0]]!r} and {nodes[own[1]]!r}. "
                    "Rename one, or pass a Python object in the place of this file."
                )
        return [nodes[own[0]] if own else name for name, own in zip(names, found, strict=True)]
