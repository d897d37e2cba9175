"""A flow as a record. It goes on from its last whole sweep."""

import numpy as np

from modmax.exact.bounds.flow import Layout
from modmax.exact.bounds.routing import Routed, RoutingState
from modmax.exact.checkpoint.file import Record, as_array

_NUMBERS = ("n_sweeps", "finest_bounds", "sent", "weight")


def flow_record(state: RoutingState) -> Record:
    values = {name: getattr(state, name) for name in _NUMBERS}
    values |= {"best": state.best._asdict(), "records": list(map(len, state.records))}
    arrays = {
        "loads": state.loads,
        "tolls": state.tolls,
        "records": as_array(b"".join(map(bytes, state.records))),
    }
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
        **{name: values[name] for name in _NUMBERS},
    )
