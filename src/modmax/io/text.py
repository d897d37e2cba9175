"""Turning bytes into text, and naming the file in errors."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from modmax.model.options import spelled
from modmax.runtime.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # The last fits nearly any bytes.


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Begin any input error with the name of the file."""
    shown = "standard input" if name == "-" else name
    try:
        yield
    except InputError as error:
        raise type(error)(f"{shown}: {error}") from None
    except MemoryError:
        raise InputError(f"{shown}: there is not enough memory to read it. Free some.") from None


def normalised(text: str) -> str:
    """Make names that look the same be the same."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=10)
    if not matches:
        raise _not_text()
    return min((match.encoding for match in matches), key=ENCODINGS.index)


def decoded(data: bytes, encoding: str | None) -> str:
    """Return normalised text whose lines end in a line feed."""
    try:
        text = data.decode(encoding or encoding_of(data))
    except (LookupError, UnicodeError) as error:
        raise InputError(f"cannot read it as {encoding!r} ({error}). Name another.") from None
    if "\0" in text:
        raise _not_text()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return normalised(text.replace("\ufeff", ""))  # Joined files have several byte-order marks.


def _not_text() -> InputError:
    return InputError(
        "this is not UTF-8, UTF-16 or Windows-1252 text. If it is text, name its encoding, as "
        f"with {spelled(encoding='cp1251')}."
    )
