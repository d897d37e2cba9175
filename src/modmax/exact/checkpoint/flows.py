"""A flow as a record."""

import numpy as np

from modmax.exact.bounds.flow import Layout, Sweep, UnderWay
from modmax.exact.bounds.routing import Routed, RoutingState
from modmax.exact.bounds.trees import FULL_LENGTH
from modmax.exact.checkpoint.file import Record, as_array

_NUMBERS = ("n_sweeps", "finest_bounds", "sent", "weight")
_OF_A_SWEEP = ("weight", "slowness", "relief", "reach")


def flow_record(state: RoutingState) -> Record:
    values = {name: getattr(state, name) for name in _NUMBERS}
    values |= {"best": state.best._asdict(), "records": list(map(len, state.records))}
    arrays = {
        "loads": state.loads,
        "tolls": state.tolls,
        "records": as_array(b"".join(map(bytes, state.records))),
    }
    if state.under_way is not None:
        sweep, n_routed, sent, arrays["sweep loads"] = state.under_way
        values["sweep"] = {name: getattr(sweep, name) for name in _OF_A_SWEEP}
        values["sweep"] |= {"routed": n_routed, "sent": sent}
        arrays |= {"leader": sweep.leader, "roots": sweep.roots, "radii": sweep.radii}
    return Record(values, arrays | state.layout._asdict())


def flow_from(record: Record) -> RoutingState:
    values, arrays = record
    records = np.split(arrays["records"], np.cumsum(values["records"], dtype=np.int64))[:-1]
    return RoutingState(
        layout=Layout._make(arrays[name] for name in Layout._fields),
        best=Routed(**values["best"]),
        records=[each.tobytes() for each in records],
        loads=arrays["loads"],
        tolls=arrays["tolls"],
        under_way=_under_way(record) if "sweep" in values else None,
        **{name: values[name] for name in _NUMBERS},
    )


def _under_way(record: Record) -> UnderWay:
    values, count = record.values["sweep"], len(record.arrays["out"])
    roots = record.indices("roots", count, record.arrays["roots"].size)
    sweep = Sweep(
        leader=record.indices("leader", count, count),
        roots=roots,
        radii=record.indices("radii", FULL_LENGTH + 1, len(roots)),
        **{name: int(values[name]) for name in _OF_A_SWEEP},
    )
    loads = record.arrays["sweep loads"].astype(np.int64).reshape(len(record.arrays["edges"]))
    return UnderWay(sweep, int(values["routed"]), int(values["sent"]), loads)
