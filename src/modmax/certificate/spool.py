"""Keeping a proof's records in a temporary file, so that they take no memory."""

import os
import tempfile
import threading
import weakref
from dataclasses import dataclass

from modmax.runtime.errors import InputError

BYTES_IN_MEMORY = 2**20  # A smaller proof needs no file.


class Spool:
    """A file that only grows. It goes when the last of its records does."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(BYTES_IN_MEMORY, prefix="modmax-")  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def keep(self, record: bytes) -> "Spooled":
        try:
            with self._lock:
                start = self._file.seek(0, os.SEEK_END)
                self._file.write(record)
                self._file.flush()
        except OSError as error:
            raise InputError(
                f"cannot keep the certificate in the folder for temporary files: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from None
        return Spooled(self, start, len(record))

    def read(self, start: int, length: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(length)


@dataclass(frozen=True, slots=True)
class Spooled:
    """A record in a spool. `bytes` reads it, and so does pickling."""

    spool: Spool
    start: int
    length: int

    def __bytes__(self) -> bytes:
        return self.spool.read(self.start, self.length)

    def __len__(self) -> int:
        return self.length

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes(self),)


Packed = bytes | Spooled
