"""Getting the bytes of a file or of standard input, out of any compression or archive."""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from modmax.runtime.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_BYTES = 2**30
# Networks shrink 3 to 40 times, and a file made to exhaust the memory a thousand times or more.
FREE_BYTES, MAX_EXPANSION = 2**26, 50
MAX_MEMBERS = 10_000
CHUNK_BYTES = 2**24

_DECOMPRESSORS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9]1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
    "zstd": (rb"\x28\xb5\x2f\xfd", zstd.open),
}
_PACKING_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_BESIDE_THE_DATA = re.compile(r"\.|readme|licen[cs]e|meta\.|ent\.", re.IGNORECASE)
_DAMAGE = (
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError, IndexError),
    *(zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile, tarfile.TarError),
)


class Content(NamedTuple):
    """What a file holds. Only a workbook, or an edge table with a node table, has `members`."""

    name: str  # Without the suffix of any compression.
    data: bytes
    members: dict[str, bytes]

    @property
    def is_workbook(self) -> bool:
        return "xl/workbook.xml" in self.members


def allowance(n_bytes: int) -> int:
    """Return how far a file of this size may expand."""
    return min(FREE_BYTES + MAX_EXPANSION * n_bytes, MAX_BYTES)


def too_large(limit: int) -> InputError:
    if limit >= MAX_BYTES:
        return InputError("it holds over 1 GiB, which is the limit. Use modmax.Graph.from_edges.")
    return InputError(
        f"it expands to over {limit >> 20} MiB, which is the limit for a file of its size. If it "
        "is a real network, give it as a plain text file."
    )


def origins_of(name: object) -> tuple[os.stat_result, ...]:
    """Identify any regular file behind an input, so that no output replaces it."""
    if not isinstance(name, str | os.PathLike):
        return ()
    try:
        status = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).expanduser().stat()
    except OSError:
        return ()
    return (status,) if stat.S_ISREG(status.st_mode) else ()


def unpacked(name: str) -> Content:
    """Read a path, or `-` for standard input."""
    try:
        if name == "-":
            data = _at_most(sys.stdin.buffer, MAX_BYTES)
        else:
            with Path(name).expanduser().open("rb") as file:
                data = _at_most(file, MAX_BYTES)
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path.") from None
    limit, name = allowance(len(data)), _PACKING_SUFFIX.sub("", name)
    for kind, (magic, decompressor) in _DECOMPRESSORS.items():
        if re.match(magic, data):
            with _intact(kind):
                data = _at_most(decompressor(io.BytesIO(data)), limit)
            break
    if data.startswith(b"PK\x03\x04"):
        with _intact("zip"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = (entry for entry in archive.infolist() if not entry.is_dir())
            members = _members(((entry.filename, archive.open(entry)) for entry in entries), limit)
    elif data[257:263] in (b"ustar\0", b"ustar ") and b"\0" in data[:257]:
        with _intact("tar"), tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
            members = _members(((e.name, tar.extractfile(e)) for e in tar if e.isfile()), limit)
    else:
        return Content(name, data, {})
    whole = Content(name, data, members)
    return whole if whole.is_workbook else _network_among(members)


@contextmanager
def _intact(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"the {kind} data is damaged ({error}). Get a new copy.") from None


def _at_most(file: IO[bytes], limit: int) -> bytes:
    data = io.BytesIO()
    while chunk := file.read(CHUNK_BYTES):
        if data.tell() + len(chunk) > limit:
            raise too_large(limit)
        data.write(chunk)
    return data.getvalue()


def _members(files: Iterable[tuple[str, Any]], limit: int) -> dict[str, bytes]:
    members: dict[str, bytes] = {}
    size = 0
    for count, (name, file) in enumerate(files):
        if count == MAX_MEMBERS:
            raise InputError(f"it holds over {MAX_MEMBERS:,} files. Unpack it, and name one.")
        try:
            members[name] = _at_most(file, limit - size)
        except InputError:
            raise too_large(limit) from None
        size += len(members[name])
    return members


def _network_among(members: dict[str, bytes]) -> Content:
    named = [(PurePosixPath(path).name, data) for path, data in members.items()]
    named = [(name, data) for name, data in named if not _BESIDE_THE_DATA.match(name)]
    names = [name.lower() for name, _ in named]
    if names.count("edges.csv") == 1:
        tables = {name.lower(): data for name, data in named}
        return Content("edges.csv", tables["edges.csv"], tables)
    # A text file beside another kind describes it.
    named = [entry for entry in named if not entry[0].lower().endswith(".txt")] or named
    if len(named) != 1:
        listed = ", ".join(repr(name) for name, _ in named[:5]) or "no network"
        raise InputError(f"the archive holds {listed}. Unpack it, and name one file.")
    return Content(*named[0], {})
