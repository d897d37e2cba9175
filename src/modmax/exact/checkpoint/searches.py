"""A run's reduction and searches as records, and those made into a run again."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from modmax.exact.checkpoint.branches import branch_from, branch_record, warm_record, warmed
from modmax.exact.checkpoint.file import FAULTS, Record, as_array
from modmax.exact.checkpoint.flows import flow_from, flow_record
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.part import Piece, pieces
from modmax.exact.presolve.reduction import Pass, Reduction, reduce
from modmax.exact.search.decomposition import Decomposition
from modmax.exact.search.proof import Step
from modmax.exact.search.tree import Search
from modmax.exact.search.warm import WarmStarts
from modmax.exact.settings import Settings
from modmax.model.labels import after_merges
from modmax.model.objective import aggregate
from modmax.runtime.arrays import bytes_in, sum_by
from modmax.runtime.stop import Stop

# Branches were closed by these, so they hold for the rest of a search, whatever release runs it.
_PRECISION = ("reach", "guard", "slack")


def records_of(parts: Decomposition) -> Iterator[Record]:
    reduction, trees = parts.reduction, parts.trees()
    yield Record({"passes": len(reduction.passes)}, {"parts": reduction.part_of})
    for stage in reduction.passes:
        yield Record({}, stage._asdict())
    yield Record({"searches": [piece.number for piece, _ in trees]}, {})
    for _, search in trees:
        yield from _search_records(search)


def _search_records(search: Search) -> Iterator[Record]:
    part, branches, flow = search.part, search.open_branches(), search.flow_state
    values = {name: getattr(part.precision, name) for name in _PRECISION}
    values |= {"exponent": part.exponent, "branches": len(branches), "steps": len(search.proof)}
    yield Record(values | {"has flow": flow is not None}, {"best": search.best.labels})
    is_done = search.is_done
    for branch in branches:
        yield branch_record(part, branch)
        is_wanted = not is_done and branch.bound >= search.best.value + part.reach
        yield warm_record(branch) if is_wanted else Record({}, {})
    for step in search.proof:
        place = {"position": step.position.hex(), "is closing": step.is_closing}
        yield Record(place, {"record": as_array(step.record)})
    if flow is not None:
        yield flow_record(flow)


def reduction_from(records: Iterator[Record], instance: Instance) -> Reduction:
    """Repeat the merges that were made, since another release might find others."""
    header, reduction = next(records), reduce(instance, Stop(), merge=False)
    for record in islice(records, header.values["passes"]):
        count = reduction.objective.n_nodes
        stage = Pass._make(record.indices(name, count) for name in Pass._fields)
        groups = after_merges(count, np.concatenate([stage.merges, stage.followers]))
        reduction = reduction._replace(
            objective=aggregate(reduction.objective, groups, int(groups.max()) + 1),
            volumes=sum_by(groups, reduction.volumes),
            node_of=groups[reduction.node_of],
            passes=[*reduction.passes, stage],
        )
    count = reduction.objective.n_nodes
    return reduction._replace(part_of=header.indices("parts", count, count))


def resume_searches(
    records: Iterator[Record], parts: Decomposition, settings: Settings, has_less_memory: bool
) -> None:
    """Begin each search that the records have, and bring it to where it stood."""
    numbers = next(records).values["searches"]
    wanted = set(numbers)
    found = (each for each in pieces(parts.instance, parts.reduction) if each.number in wanted)
    piece_of = {piece.number: piece for piece in islice(found, len(wanted))}
    for number in numbers:
        header = next(records)
        search = parts.begin(_as_it_was(piece_of.pop(number), header), settings, WarmStarts())
        _resume(search, header, records, settings, has_less_memory)
        parts.update(search)


def _as_it_was(piece: Piece, header: Record) -> Piece:
    if header.values["exponent"] != piece.part.exponent:
        raise ValueError("a part has another scale")
    precision = piece.part.precision._replace(
        **{name: float(header.values[name]) for name in _PRECISION}
    )
    return piece._replace(part=piece.part._replace(precision=precision))


def _resume(
    search: Search,
    header: Record,
    records: Iterator[Record],
    settings: Settings,
    has_less_memory: bool,
) -> None:
    part, root, tier = search.part, search.warm_root, settings.strategy.root_tier(search.part)
    best, memory = header.indices("best", root.n_clusters, root.n_clusters), settings.memory
    search.clear([part.scored(best)] if part.allows(best) else [])
    for _ in range(header.values["branches"]):
        branch, warm = branch_from(next(records), root, tier), next(records)
        fits = not has_less_memory or memory.can_keep(bytes_in(*warm.arrays.values()))
        if fits and not memory.is_nearly_spent:
            with suppress(*FAULTS):  # It has none, or one that this release cannot use.
                branch = warmed(part, branch, warm)
        search.store(branch)
    search.proof.add(
        Step(bytes.fromhex(values["position"]), values["is closing"], arrays["record"].tobytes())
        for values, arrays in islice(records, header.values["steps"])
    )
    if header.values["has flow"]:
        search.resume_flow(flow_from(next(records)))
