"""Getting the text of a file, plain or compressed, or of standard input."""

import gzip
import io
import sys
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from modmax.core.errors import InputError

MAX_BYTES = 2**30


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Begin any input error with the name of the file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{'standard input' if name == '-' else name}: {error}") from None


def read_text(name: str, encoding: str | None) -> str:
    return normalised(_decode(_bytes_of(name), encoding))


def normalised(text: str) -> str:
    """Make names that look the same be the same."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def _bytes_of(name: str) -> bytes:
    try:
        if name == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(name).expanduser().open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"the gzip data is damaged ({error}). Get a new copy.") from None
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path.") from None
    if len(data) > MAX_BYTES:
        raise InputError(
            "it holds over 1 GiB of text, which is the limit. Use modmax.Graph.from_edges."
        )
    return data


def _decode(data: bytes, encoding: str | None) -> str:
    if encoding is None:
        from charset_normalizer import from_bytes

        match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
        text = None if match is None else str(match)
    else:
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"cannot read it as {encoding!r} ({error}). Name another.") from None
    if text is None or "\0" in text:
        raise InputError(
            "this is not UTF-8, UTF-16 or Windows-1252 text. If it is text, name its "
            "encoding with --encoding."
        )
    return text.removeprefix("\ufeff")
