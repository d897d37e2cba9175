"""An open branch as a record: its decisions and its bound, and apart from those, a warm start."""

from typing import Any

import numpy as np

from modmax.exact.bounds.limit_rows import NO_LIMIT_ROWS
from modmax.exact.bounds.pairs import store_pairs
from modmax.exact.bounds.relaxation import Tier
from modmax.exact.bounds.rows import Rows, rename_nodes
from modmax.exact.bounds.subproblem import Block, Subproblem
from modmax.exact.checkpoint.file import Record, as_array
from modmax.exact.presolve.part import Part
from modmax.exact.search.branch import Branch
from modmax.exact.search.proof import ProofState, Step
from modmax.model.labels import named_after_members
from modmax.runtime.arrays import Integers, identity


def branch_record(part: Part, branch: Branch) -> Record:
    subproblem, pairs = branch.subproblem, branch.subproblem.pairs
    values: dict[str, Any] = {"bound": branch.bound, "is root": branch.is_root}
    apart = np.column_stack([pairs.first[pairs.apart], pairs.second[pairs.apart]])
    arrays: dict[str, np.ndarray] = {"clusters": subproblem.cluster_of, "apart": apart}
    if branch.proof is not None:
        closing = branch.proof.closed(part)
        values |= {"position": branch.proof.position.hex(), "closes at": closing.position.hex()}
        arrays["closing"] = as_array(closing.record)
    return Record(values, arrays)


def branch_from(record: Record, root: Subproblem, tier: Tier) -> Branch:
    """Make the record's decisions on the root of its part."""
    values, count = record.values, root.n_clusters
    cluster_of = record.indices("clusters", count, count)
    links = np.column_stack([identity(count), named_after_members(cluster_of)])
    pairs = root.pairs.joined(links.astype(np.int64), is_apart=False)
    united = root._replace(pairs=pairs).unite(np.arange(len(pairs.y)) >= len(root.pairs.y))
    if united is None or not np.array_equal(united.cluster_of, cluster_of):
        raise ValueError("a branch's clusters do not fit the problem")
    apart = record.indices("apart", united.n_clusters).astype(np.int64)
    subproblem = united._replace(pairs=united.pairs.joined(apart, is_apart=True))
    proof = None
    if "closing" in record.arrays:
        closing = Step(bytes.fromhex(values["closes at"]), True, record.arrays["closing"].tobytes())
        proof = ProofState(bytes.fromhex(values["position"]), closing=closing)
    return Branch(subproblem, float(values["bound"]), tier, proof, bool(values["is root"]))


def warm_record(branch: Branch) -> Record:
    """Any rows and duals give a true bound, so a later release may use what it knows of these."""
    subproblem, pairs = branch.subproblem, branch.subproblem.pairs
    values = {"tier": branch.tier.name, "history": branch.history, "rounds": branch.rounds}
    support = pairs.y > 0
    arrays = {name: getattr(pairs, name)[support] for name in ("first", "second", "y")}
    arrays |= {f"rows {name}": field for name, field in subproblem.rows._asdict().items()}
    if subproblem.block is not None:
        arrays |= {f"block {name}": field for name, field in subproblem.block._asdict().items()}
    if (used := subproblem.limit_rows.in_use()).rows:
        values["limit rows"] = [(int(kind), len(entries)) for kind, entries in used.rows]
        arrays["limit entries"] = as_array(b"".join(entries for _, entries in used.rows))
        arrays["limit multipliers"] = used.multipliers
    return Record(values, arrays)


def warmed(part: Part, branch: Branch, record: Record) -> Branch:
    values, arrays, subproblem = record.values, record.arrays, branch.subproblem
    count, known = subproblem.n_clusters, subproblem.pairs
    first, second = (record.indices(name, count, len(arrays["y"])) for name in ("first", "second"))
    if (first == second).any() or (known.first == known.second).any():
        raise ValueError("a cluster is paired with itself")
    pairs, places = store_pairs(count, known, [first], [second])
    pairs.y[:] = 0.0
    pairs.y[places] = arrays["y"]
    block, limit_rows = None, NO_LIMIT_ROWS
    if all(f"block {name}" in arrays for name in Block._fields):
        block = _block(record, count)
    if part.limits is not None and "limit rows" in values:
        kinds, lengths = zip(*values["limit rows"], strict=True)
        entries = np.split(arrays["limit entries"], np.cumsum(lengths)[:-1])
        listed = [(kind, each.view(np.int64)) for kind, each in zip(kinds, entries, strict=True)]
        limit_rows = limit_rows.extended(part.limits, listed)
        limit_rows.multipliers[:] = arrays["limit multipliers"]
    subproblem = subproblem._replace(
        pairs=pairs, rows=_rows(record, count), block=block, limit_rows=limit_rows
    )
    history, rounds = tuple(map(float, values["history"])), int(values["rounds"])
    return branch._replace(
        subproblem=subproblem, tier=Tier[values["tier"]], history=history, rounds=rounds
    )


def _block(record: Record, count: int) -> Block:
    block = Block._make(record.arrays[f"block {name}"][()] for name in Block._fields)
    size = len(members := record.indices("block members", count, len(block.factor)))
    if block.primal.shape != (size, size) or (members[1:] <= members[:-1]).any():
        raise ValueError("a block is malformed")
    return block


def _rows(record: Record, count: int) -> Rows:
    rows = Rows._make(record.arrays[f"rows {name}"] for name in Rows._fields)
    n_rows, n_nodes = len(rows.multipliers), len(rows.nodes)
    record.indices("rows nodes", count, n_nodes)
    starts = record.indices("rows starts", n_nodes + 1, n_rows + 1).astype(np.int64)
    lengths: Integers = starts[1:] - starts[:-1]
    is_sound = len(rows.counts) == n_nodes and rows.counts.dtype == np.int8
    if not is_sound or (lengths < 0).any() or (lengths * lengths).sum(dtype=float) >= 2**32:
        raise ValueError("a row is malformed")
    return rename_nodes(rows, identity(count), count)  # This leaves no node twice in a row.
