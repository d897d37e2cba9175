"""A run's checkpoint: whether the file is this run's to use, and when to write it."""

import hashlib
import json
import logging
import math
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, repeat
from pathlib import Path
from typing import BinaryIO

from modmax.certificate.claim import structure
from modmax.certificate.records import fingerprint
from modmax.exact.checkpoint import file, searches
from modmax.exact.checkpoint.file import Record
from modmax.exact.presolve.instance import Instance
from modmax.exact.presolve.reduction import Reduction
from modmax.exact.search.decomposition import Decomposition
from modmax.exact.settings import Settings
from modmax.heuristics.memetic import Candidate
from modmax.model.labels import tidied
from modmax.model.problem import Problem
from modmax.runtime import interrupts
from modmax.runtime.arrays import Indices
from modmax.runtime.errors import InputError
from modmax.runtime.output import check_output

# The interval is a share of the time so far, within these seconds. It is longer where writing
# would otherwise take more than its own share.
SHORTEST_INTERVAL, LONGEST_INTERVAL, SHARE_AT_RISK = 1.0, 60.0, 0.1
WRITING_SHARE = 0.02

log = logging.getLogger("modmax")


@contextmanager
def checkpoint_at(
    path: str | os.PathLike[str] | None, problem: Problem, instance: Instance, settings: Settings
) -> Iterator["Checkpoint | None"]:
    """Open a checkpoint, or refuse it. While it is open, SIGTERM waits until it is written."""
    if path is None:
        yield None
        return
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"checkpoint cannot be {path!r}: give the name of a file")
    checkpoint = Checkpoint(check_output(path, (), problem.graph.origins), problem, instance)
    with ExitStack() as stack, interrupts.termination_postponed():
        if checkpoint.exists():
            with checkpoint.reading():
                checkpoint.load(stack.enter_context(checkpoint.path.open("rb")), settings)
        yield checkpoint


class Checkpoint:
    """`first`, `has_searches` and `has_proof` say what the file held when the run began."""

    def __init__(self, path: Path, problem: Problem, instance: Instance) -> None:
        self.path, self._problem, self._instance = path, problem, instance
        self.first: Indices | None = None
        self.has_searches = self.has_proof = False
        options = [problem.record(), structure(problem.graph, problem.objective)]
        self._identity = {
            "graph": fingerprint(problem.graph),
            "problem": hashlib.sha256(json.dumps(options, sort_keys=True).encode()).hexdigest(),
        }
        self._left_out = [instance.drops_attraction, instance.drops_constraints]
        self._records: Iterator[Record] = iter(())
        self._has_less_memory = self._was_finished = self._has_failed = False
        self._earlier_seconds, self._started = 0.0, time.monotonic()
        self._due = self._started + SHORTEST_INTERVAL

    def exists(self) -> bool:
        """An empty file, as programs make to reserve a name, holds nothing to lose."""
        return self.path.exists() and self.path.stat().st_size > 0

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"cannot read the checkpoint {self.path}: {error.strerror}") from None
        except file.FAULTS as error:
            raise InputError(
                f"the checkpoint {self.path} is damaged ({error}). Put back a copy of it, or "
                "delete it to start again."
            ) from None

    def load(self, source: BinaryIO, settings: Settings) -> None:
        """Check the file, and read its first record. The others are read as they are needed."""
        file.check_signature(source, self.path)
        file.check_sum(source)
        self._records = map(file.read_record, repeat(source))
        header = next(self._records)
        self._check_problem(header)
        values, count = header.values, self._problem.graph.n_nodes
        if "first" in header.arrays:
            self.first = header.indices("first", count, count)
        self._earlier_seconds = float(values["seconds"])
        self.has_searches = bool(values["has searches"])
        if self.has_searches:
            self.has_proof = bool(values["has proof"])
            self._check_options(header, settings)
            self._has_less_memory = settings.memory.max_terms < values["max terms"]
        log.info("Going on from %s, after %.0f s of search.", self.path, self._earlier_seconds)

    def _check_problem(self, header: Record) -> None:
        if header.values["graph"] != self._identity["graph"]:
            raise InputError(
                f"the checkpoint {self.path} is for another graph. Choose another name, or read "
                "the input with the same options as before."
            )
        if header.values["problem"] != self._identity["problem"]:
            raise InputError(
                f"the checkpoint {self.path} is for another problem on this graph: "
                f"{header.values['title']}. Choose another name, or give the same objective and "
                "constraints as before."
            )

    def _check_options(self, header: Record, settings: Settings) -> None:
        if settings.certify and not self.has_proof:
            raise InputError(
                f"the checkpoint {self.path} was begun without a certificate, so it lacks the "
                "proof so far. Leave the certificate out, or choose another name to start again."
            )
        if header.values["left out"] != self._left_out:
            raise InputError(
                f"the checkpoint {self.path} was begun with a memory limit that gives another kind "
                "of bound. Give the same limit as before, or choose another name to start again."
            )

    def reduction(self) -> Reduction:
        with self.reading():
            return searches.reduction_from(self._records, self._instance)

    def resume(self, parts: Decomposition, settings: Settings) -> None:
        with self.reading():
            searches.resume_searches(self._records, parts, settings, self._has_less_memory)
        self._was_finished = parts.is_done and not self._instance.is_relaxed

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def write(self, best: Candidate, parts: Decomposition, settings: Settings) -> None:
        """Call it between tasks. If it fails, the file stays as it was, and the run goes on."""
        if self._was_finished:
            return
        began = time.monotonic()
        try:
            self._check_still_ours()
            header = self._header(best, parts, settings)
            file.write_records(self.path, chain([header], searches.records_of(parts)))
            self._has_failed = False
        except InputError as error:
            if not self._has_failed:
                log.warning("The search is not being saved: %s", error)
            self._has_failed = True
        now = time.monotonic()
        interval = min(SHARE_AT_RISK * (now - self._started), LONGEST_INTERVAL)
        self._due = now + max(SHORTEST_INTERVAL, interval, (now - began) / WRITING_SHARE)

    def _check_still_ours(self) -> None:
        """Several jobs that start at once may have been given one name."""
        with self.reading():
            if self.exists():
                with self.path.open("rb") as source:
                    file.check_signature(source, self.path)
                    self._check_problem(file.read_record(source))

    def _header(self, best: Candidate, parts: Decomposition, settings: Settings) -> Record:
        values = {
            "title": self._problem.describe(),
            "seconds": self._earlier_seconds + time.monotonic() - self._started,
            "has searches": bool(parts.trees()),
            "has proof": settings.certify,
            "left out": self._left_out,
            "max terms": settings.memory.max_terms,
        }
        arrays = {}
        if best.value > -math.inf:  # As a result has it, so that no later result is worse.
            arrays["first"] = tidied(self._problem.constraints, self._instance.target, best.labels)
        return Record(self._identity | values, arrays)
