"""The certificate file: a line with its version, then compressed records of integer arrays.

`docs/certificates.md` describes the format. Nothing in a file is trusted.
"""

import hashlib
import io
import json
import math
import os
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from modmax.certificate.spool import Packed
from modmax.model.graph import Graph
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import CertificateError, InputError
from modmax.runtime.output import check_output, replacing

SIGNATURE = b"modmax-certificate "
VERSION = b"3\n"
READABLE_VERSIONS = (b"1\n", b"2\n", VERSION)  # Version 2 adds flows, and 3 the problem.
MAX_RECORD_BYTES = 2**28
MAX_HEADER_BYTES = 2**16
MAX_RECORD_INTEGERS = 2**26
MAX_BLOCK_SIZE = 2**10  # The rows of a semidefinite factor.
MAX_CYCLE_NODES = 255
MAX_ATTRACTED_PAIRS = 2**21  # Beyond one for each edge.
TYPES = ("<u1", "<u2", "<i4", "<i8")


def require(condition: object, fault: str) -> None:
    if not condition:
        raise CertificateError(fault)


def fingerprint(graph: Graph) -> str:
    """Identify a graph's edges and weights, by the positions of its nodes."""
    digest = hashlib.sha256(b"directed" if graph.directed else b"undirected")
    digest.update(graph.n_nodes.to_bytes(8, "little"))
    for array, kind in zip(graph.edges(), ("<u4", "<u4", "<f8"), strict=True):
        digest.update(np.asarray(array, kind).tobytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class Record:
    """Named values and named arrays. Every accessor checks what it returns."""

    values: dict[str, Any]
    arrays: dict[str, Integers]

    def number(self, name: str) -> float:
        value = self.values.get(name)
        require(isinstance(value, float) and math.isfinite(value), f"{name} is not a number")
        return float(self.values[name])

    def whole(self, name: str, most: int) -> int:
        value = self.values.get(name)
        require(type(value) is int and 0 <= value <= most, f"{name} is not from 0 to {most}")
        return int(self.values[name])

    def flag(self, name: str) -> bool:
        return name in self.values and bool(self.whole(name, 1))

    def array(self, name: str, shape: Sequence[int | None], least: int, most: int) -> Integers:
        """Return an array of that shape, where None is any length, with entries in that range."""
        require(name in self.arrays, f"a record lacks its {name}")
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        require(fits, f"the {name} have the wrong shape")
        in_range = array.size == 0 or least <= array.min() <= array.max() <= most
        require(in_range, f"the {name} are not all from {least} to {most}")
        return array


def pack(values: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    """Encode a record, with each array in the smallest type that holds it."""
    layout, contents = [], []
    for name, array in arrays.items():
        least, most = (array.min(), array.max()) if array.size else (0, 0)
        kind = next(t for t in TYPES if np.iinfo(t).min <= least and most <= np.iinfo(t).max)
        layout.append([name, kind, array.shape])
        contents.append(array.astype(kind).tobytes(order="F"))
    header = json.dumps({"values": values, "arrays": layout}).encode()
    # Little but the skewed use of bytes is there to exploit, and this strategy is the fastest.
    compressor = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    data = compressor.compress(b"".join([header, b"\n", *contents])) + compressor.flush()
    return len(data).to_bytes(4, "little") + data


def read_records(file: BinaryIO) -> Iterator[Record]:
    """Decode the records one at a time."""
    require(file.read(len(SIGNATURE)) == SIGNATURE, "this is not a modmax certificate")
    require(
        file.readline(20) in READABLE_VERSIONS,
        "its format is newer than this modmax, or is damaged",
    )
    while prefix := file.read(4):
        length = int.from_bytes(prefix, "little")
        require(length <= MAX_RECORD_BYTES, "it is damaged, or has a record of over 256 MiB")
        try:
            yield _unpack(file.read(length))
        except (
            zlib.error,
            ValueError,
            TypeError,
            KeyError,
            OverflowError,
            RecursionError,
        ) as error:
            raise CertificateError(f"it is damaged ({error})") from None


def next_record(records: Iterator[Record]) -> Record:
    record = next(records, None)
    if record is None:
        raise CertificateError("it ends before the proof does: a branch or a record is missing")
    return record


def _unpack(data: bytes) -> Record:
    decompressor = zlib.decompressobj()
    content = decompressor.decompress(data, MAX_RECORD_BYTES)
    require(decompressor.eof and not decompressor.unused_data, "a record is cut short or too long")
    offset = content.index(b"\n", 0, MAX_HEADER_BYTES) + 1
    header, arrays, n_integers = json.loads(content[:offset]), {}, 0
    for name, kind, shape in header["arrays"]:
        sizes_are_whole = all(type(length) is int and length >= 0 for length in shape)
        require(type(name) is str and kind in TYPES and sizes_are_whole, "an array is malformed")
        n_integers += math.prod(shape)
        require(n_integers <= MAX_RECORD_INTEGERS, "a record holds too many integers")
        array = np.frombuffer(content, kind, math.prod(shape), offset)
        arrays[name] = array.astype(np.int64).reshape(shape, order="F")
        offset += array.nbytes
    require(offset == len(content), "a record has bytes to spare")
    return Record(dict(header["values"]), arrays)


def check_replaceable(target: Path) -> Path:
    """A certificate's name can end in anything, so a slip of the pen could hit any file."""
    start = b""
    with suppress(OSError), target.open("rb") as file:
        start = file.read(len(SIGNATURE))
    if not SIGNATURE.startswith(start):
        raise InputError(f"{target} exists, and is not a certificate. Choose another name.")
    return target


@dataclass(frozen=True, repr=False)
class Certificate:
    """A proof of a result's upper bound, for `modmax.verify`."""

    records: Sequence[Packed]

    def save(self, path: str | os.PathLike[str]) -> None:
        with (
            replacing(check_replaceable(check_output(path))) as scratch,
            scratch.open("wb") as file,
        ):
            file.write(SIGNATURE + VERSION)
            file.writelines(map(bytes, self.records))

    def open(self) -> BinaryIO:
        return io.BytesIO(b"".join([SIGNATURE, VERSION, *map(bytes, self.records)]))

    def __repr__(self) -> str:
        return f"<Certificate: {sum(map(len, self.records)):,} bytes>"
