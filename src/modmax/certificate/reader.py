"""Taking a certificate's records one at a time, and naming the one that fails."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from modmax.certificate import legacy
from modmax.certificate.records import (
    VERSION,
    Certificate,
    Record,
    read_frames,
    read_version,
    require,
    unpack,
)
from modmax.runtime.errors import CertificateError

Watcher = Callable[[int, int], None]  # Takes the bytes that are checked, and those of all records.


class Reader:
    """`number` is that of the record in hand, counted from 1."""

    def __init__(self, frames: Iterator[bytes], version: int, size: int, watch: Watcher) -> None:
        self.is_legacy = version < VERSION
        self.number, self.kind = 0, ""
        frames = self._counted(frames, size, watch)
        self._records = legacy.translated(frames) if self.is_legacy else map(unpack, frames)

    def _counted(self, frames: Iterator[bytes], size: int, watch: Watcher) -> Iterator[bytes]:
        done = 0
        while True:
            self.number, self.kind = self.number + 1, ""
            watch(done, max(size, done))
            if (frame := next(frames, None)) is None:
                return
            done += len(frame)
            yield frame

    def take_any(self, *kinds: str) -> Record | None:
        """Return the next record, which must be of one of these kinds, or None at the end."""
        if (record := next(self._records, None)) is not None:
            require(record.kind in kinds, f"it must be of the kind {' or '.join(kinds)}")
            self.kind = str(record.kind)
        return record

    def take(self, *kinds: str) -> Record:
        if (record := self.take_any(*kinds)) is None:
            raise CertificateError("it is missing: the certificate ends before the proof does")
        return record

    def blame_claim(self) -> None:
        self.number, self.kind = 1, "claim"


@contextmanager
def reading(source: Certificate | str | os.PathLike[str], watch: Watcher) -> Iterator[Reader]:
    """Open a certificate. A rejection while it is open names the record in hand."""
    if isinstance(source, Certificate):
        yield from _naming(Reader(map(bytes, source.records), VERSION, source.nbytes, watch))
        return
    with Path(source).expanduser().open("rb") as file:
        version = read_version(file)
        size = os.fstat(file.fileno()).st_size - (file.tell() if file.seekable() else 0)
        yield from _naming(Reader(read_frames(file), version, size, watch))


def _naming(reader: Reader) -> Iterator[Reader]:
    try:
        yield reader
    except CertificateError as error:
        kind = f" ({reader.kind})" if reader.kind else ""
        named = CertificateError(f"record {reader.number}{kind}: {error}")
        named.record = reader.number
        raise named from None
