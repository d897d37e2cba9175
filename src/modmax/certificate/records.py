"""The certificate file: a line with its version, then compressed records of integer arrays.

`docs/certificate-format.md` specifies the format. Nothing in a file is trusted.
"""

import hashlib
import json
import math
import os
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from modmax.certificate.spool import Packed
from modmax.model.graph import Graph
from modmax.runtime.arrays import Integers
from modmax.runtime.errors import CertificateError, InputError
from modmax.runtime.output import check_output, replacing

SIGNATURE, VERSION = b"modmax-certificate ", 3
# A record's *room* limits what it may unpack to, so that a small file cannot cause much work.
FREE_ROOM, ROOM_PER_BYTE, MAX_ROOM = 2**16, 64, 2**29
MAX_CYCLE_NODES = 255
MAX_ATTRACTED_PAIRS = 2**21  # Beyond two for each edge.
LARGE_CONTENT = 2**15
BROKEN_FRAME = "it is cut short or longer than 512 MiB, or stray bytes follow the last record"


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
    arrays: dict[str, np.ndarray]
    room: int

    @property
    def kind(self) -> object:
        return self.values.get("record")

    def whole(self, name: str, least: int, most: int) -> int:
        value = self.values.get(name)
        is_whole = type(value) is int and least <= value <= most
        require(is_whole, f"its {name} is not a whole number from {least} to {most}")
        return int(self.values[name])

    def fraction(self, name: str) -> Fraction:
        text, form = self.values.get(name), "-?[0-9]{1,1000}(/[1-9][0-9]{0,999})?"
        require(isinstance(text, str) and re.fullmatch(form, text), f"its {name} is not a fraction")
        return Fraction(self.values[name])

    def unit(self, name: str) -> Fraction:
        require(self.fraction(name) > 0, f"its {name} is not positive")
        return self.fraction(name)

    def flag(self, name: str) -> bool:
        require(isinstance(self.values.get(name), bool), f"its {name} is not true or false")
        return bool(self.values[name])

    def array(self, name: str, shape: Sequence[int | None], least: int, most: int) -> Integers:
        """Return an array of that shape, where None is any length, with entries in that range."""
        return self.narrow_array(name, shape, least, most).astype(np.int64, copy=False)

    def narrow_array(
        self, name: str, shape: Sequence[int | None], least: int, most: int
    ) -> np.ndarray:
        """Like `array`, but in 32 bits if those are enough."""
        require(name in self.arrays, f"it lacks the array {name!r}")
        array = self.arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, array.shape, strict=True)
        )
        require(fits, f"its array {name!r} has the wrong shape")
        in_range = array.size == 0 or least <= int(array.min()) <= int(array.max()) <= most
        require(in_range, f"its array {name!r} has an entry that is not from {least} to {most}")
        return array


def pack(values: Mapping[str, Any], arrays: Mapping[str, np.ndarray], n_terms: int = 0) -> bytes:
    """Encode a record, and pad it until it has room for its content and for so many terms."""
    layout: list[object] = []
    planes: list[bytes] = []
    for name, array in arrays.items():
        least, most = (int(array.min()), int(array.max())) if array.size else (0, 0)
        width = ((most - least).bit_length() + 7) // 8
        size = 4 if width <= 4 else 8
        above = array.astype(f"<u{size}", order="F").ravel(order="F")
        above -= least % 256**size  # Both wrap around, and the difference is right.
        planes += [above.view(np.uint8)[plane::size].tobytes() for plane in range(width)]
        layout.append([name, array.shape, least, width])
    header = json.dumps({**values, "arrays": layout}, separators=(",", ":")).encode()
    content = b"".join([header, b"\n", *planes])
    # Large arrays have runs and a skewed use of bytes, and no repeats that are worth a search.
    strategy = zlib.Z_RLE if len(content) > LARGE_CONTENT else zlib.Z_DEFAULT_STRATEGY
    compressor = zlib.compressobj(1, strategy=strategy)
    data = compressor.compress(content) + compressor.flush()
    needed = max(len(content), sum(array.size for array in arrays.values()), n_terms)
    data = data.ljust(math.ceil((needed - FREE_ROOM) / ROOM_PER_BYTE), b"\0")
    return len(data).to_bytes(4, "little") + data


def read_version(file: BinaryIO) -> int:
    require(file.read(len(SIGNATURE)) == SIGNATURE, "this is not a modmax certificate")
    line, known = file.readline(20), [b"%d\n" % number for number in range(1, VERSION + 1)]
    require(line in known, "its format is newer than this modmax, or is damaged")
    return int(line)


def read_frames(file: BinaryIO) -> Iterator[bytes]:
    """Yield each record as it is stored, with its length before it."""
    while prefix := file.read(4):
        length = int.from_bytes(prefix, "little")
        frame = prefix + file.read(min(length, MAX_ROOM))
        require(len(frame) == 4 + length, BROKEN_FRAME)
        yield frame


@contextmanager
def decoding() -> Iterator[None]:
    """Turn whatever damaged bytes can raise into a rejection."""
    try:
        yield
    except CertificateError:
        raise
    except (zlib.error, ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise CertificateError(f"it is damaged ({error})") from None


def inflate(frame: bytes) -> tuple[Any, memoryview, int]:
    """Return a record's header, the bytes that follow it, and its room."""
    room = min(FREE_ROOM + ROOM_PER_BYTE * (len(frame) - 4), MAX_ROOM)
    inflater = zlib.decompressobj()
    content = inflater.decompress(memoryview(frame)[4:], room + 1)
    require(len(content) <= room, "it unpacks to more bytes than its length allows")
    require(inflater.eof and not inflater.unused_data.strip(b"\0"), "its data is damaged")
    end = content.index(b"\n")
    return json.loads(content[:end].decode()), memoryview(content)[end + 1 :], room


def checked_size(shape: Sequence[Any], room: int) -> int:
    """Return the number of integers in an array of this shape."""
    is_shape = len(shape) in (1, 2) and all(type(each) is int and each >= 0 for each in shape)
    require(is_shape, "an array's shape is malformed")
    require(math.prod(shape) <= room, "it holds more integers than its length allows")
    return int(math.prod(shape))


def unpack(frame: bytes) -> Record:
    with decoding():
        values, body, room = inflate(frame)
        require(isinstance(values, dict), "its header is not a JSON object")
        arrays, room_left = dict[str, np.ndarray](), room
        for name, shape, least, width in values.pop("arrays"):
            is_sound = type(least) is int and type(width) is int and 0 <= width <= 8
            require(is_sound and type(name) is str and name not in arrays, "an array is malformed")
            size = checked_size(shape, room_left)
            planes = np.frombuffer(body, np.uint8, width * size).reshape(width, size)
            arrays[name] = _from_planes(planes, least).reshape(shape, order="F")
            body, room_left = body[planes.size :], room_left - size
        require(len(body) == 0, "it has bytes to spare")
        return Record(values, arrays, room)


def _from_planes(planes: np.ndarray, least: int) -> np.ndarray:
    """Put integers together from their bytes. A large factor must fit in 32 bits throughout."""
    size = 4 if len(planes) <= 4 else 8
    above = np.zeros(planes.shape[1], f"<u{size}")
    for place, plane in enumerate(planes):
        above.view(np.uint8)[place::size] = plane
    most = least + int(above.max(initial=0))
    require(-(2**63) <= least <= most < 2**63, "an array's entries are beyond 64 bits")
    if not -(2**31) <= least <= most < 2**31:
        size, above = 8, above.astype("<u8", copy=False)
    above += least % 256**size
    return above.view(f"<i{size}")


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
    """A proof of a result's upper bound, for `modmax.verify`.

    A large one waits in a temporary file until it is saved.
    """

    records: Sequence[Packed]

    @property
    def nbytes(self) -> int:
        """The size of its records."""
        return sum(map(len, self.records))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a file, which must be new or a certificate."""
        with (
            replacing(check_replaceable(check_output(path))) as scratch,
            scratch.open("wb") as file,
        ):
            file.write(b"%s%d\n" % (SIGNATURE, VERSION))
            file.writelines(map(bytes, self.records))

    def __repr__(self) -> str:
        return f"<Certificate: {self.nbytes:,} bytes>"
