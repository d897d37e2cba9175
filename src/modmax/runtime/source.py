"""Telling whether another process has the very same modmax."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.parent.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
