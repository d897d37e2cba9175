"""The checkpoint file: a line with its version, records of numbers, and a checksum.

A record is a line of JSON, with named values and the shapes of named arrays, and then the arrays.
"""

import json
import math
import os
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from modmax.runtime.arrays import Indices
from modmax.runtime.errors import InputError
from modmax.runtime.output import replacing

SIGNATURE, VERSION = b"modmax-checkpoint ", b"1\n"
CHECKSUM_BYTES, CHUNK_BYTES = 4, 2**20
# What reading raises for records that are not as they should be.
FAULTS = (ValueError, TypeError, LookupError, OverflowError, RecursionError)


class Record(NamedTuple):
    values: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def indices(self, name: str, below: int, length: int | None = None) -> Indices:
        """Return an array that a kernel, which checks no index, can take safely."""
        array = self.arrays[name]
        fits = array.dtype == np.uint32 and (length is None or array.shape == (length,))
        if not fits or (array.size and array.max() >= below):
            raise ValueError(f"its {name} do not fit the problem")
        return array


def as_array(data: bytes) -> np.ndarray:
    return np.frombuffer(data, np.uint8)


def write_records(path: Path, records: Iterable[Record]) -> None:
    with replacing(path) as scratch, scratch.open("wb", CHUNK_BYTES) as file:
        checksum = 0
        for data in chain([SIGNATURE + VERSION], chain.from_iterable(map(_encoded, records))):
            file.write(data)
            checksum = zlib.crc32(data, checksum)
        file.write(checksum.to_bytes(CHECKSUM_BYTES, "little"))
        file.flush()
        os.fsync(file.fileno())  # Or a power cut could leave neither the old file nor the new.


def _encoded(record: Record) -> Iterator[Any]:
    arrays = {name: np.asarray(array) for name, array in record.arrays.items()}
    layout = [[name, array.dtype.str, array.shape] for name, array in arrays.items()]
    yield json.dumps([record.values, layout]).encode() + b"\n"
    yield from (array.ravel().data for array in arrays.values())


def check_signature(file: BinaryIO, path: Path) -> None:
    if file.read(len(SIGNATURE)) != SIGNATURE:
        raise InputError(f"{path} exists, and is not a checkpoint. Choose another name.")
    if file.readline(20) != VERSION:
        raise InputError(
            f"the checkpoint {path} is from a newer modmax, or is damaged. Upgrade modmax, or "
            "choose another name."
        )


def check_sum(file: BinaryIO) -> None:
    """Read the whole file, and return to where it stood."""
    place, checksum = file.tell(), 0
    end = file.seek(0, os.SEEK_END) - CHECKSUM_BYTES
    file.seek(0)
    while chunk := file.read(min(CHUNK_BYTES, end - file.tell())):
        checksum = zlib.crc32(chunk, checksum)
    if file.read() != checksum.to_bytes(CHECKSUM_BYTES, "little"):
        raise ValueError("its checksum is wrong")
    file.seek(place)


def read_record(file: BinaryIO) -> Record:
    values, layout = json.loads(file.readline())
    arrays = {}
    for name, kind, shape in layout:
        dtype = np.dtype(kind)
        size = math.prod(map(int, shape)) * dtype.itemsize
        if dtype.kind not in "biuf" or size > os.fstat(file.fileno()).st_size:
            raise ValueError("an array is malformed")
        array = np.frombuffer(file.read(size), dtype).reshape(shape)
        arrays[name] = array.astype(dtype.newbyteorder("="))
    return Record(dict(values), arrays)
