"""Matrix Market files, which SciPy reads."""

import io
import re

import numpy as np
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from modmax.io.adjacency import listing_of_entries
from modmax.io.listing import Listing, declared_count, numerals
from modmax.io.options import ReadingOptions
from modmax.io.text import decoded
from modmax.io.unpacking import Content
from modmax.model.edges import Edges
from modmax.runtime.errors import InputError

_REMEDY = "Correct it, or get a whole copy."
# SciPy reads a number up to the first character that does not fit, and skips the rest of a line.
_REAL = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_VALUES = {
    "pattern": "",
    "integer": r"-?\d+",
    "unsigned-integer": r"\d+",
    "real": _REAL,
    "double": _REAL,
}


def read_matrix_market(content: Content, options: ReadingOptions) -> Listing:
    # Network Repository's files begin with a single %.
    text = "%%" + decoded(content.data, options.encoding).strip().lstrip("%") + "\n"
    try:
        data = text.encode()
        *sizes, layout, field, _ = mminfo(io.BytesIO(data))
        sizes_line = re.search(r"(?m)^[ \t]*[^%\s].*", text)
        start = sizes_line.end() if sizes_line else len(text)
        line = text.count("\n", 0, start) + 1
        n_rows, n_columns, _ = (declared_count(str(size), len(text), line) for size in sizes)
        _check_entries(text, start, layout, field)
        entries = coo_array(mmread(io.BytesIO(data), spmatrix=False), dtype=np.float64)
    except InputError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"the matrix is damaged ({str(error).rstrip('.')}). {_REMEDY}") from None
    entries.sum_duplicates()
    edges = Edges(entries.row.astype(np.uint32), entries.col.astype(np.uint32), entries.data)
    columns = None if n_rows == n_columns else numerals(n_columns)
    return listing_of_entries(edges, numerals(n_rows), columns, options)


def _check_entries(text: str, start: int, layout: str, field: str) -> None:
    value = _VALUES.get(field)
    if value is None:
        raise InputError(f"its entries are {field}. Weights must be real numbers.")
    entry = r"[ \t]+".join(filter(None, [r"\d+[ \t]+\d+" * (layout == "coordinate"), value]))
    if field == "pattern":  # Some programs write values all the same.
        entry += rf"([ \t]+{_REAL})?"
    if wrong := re.compile(rf"\n(?![ \t]*+({entry})?[ \t]*(\n|\Z))(.*)").search(text, start):
        line = text.count("\n", 0, wrong.end()) + 1
        raise InputError(f"line {line}, {wrong[0].strip()[:40]!r}, is no {field} entry. {_REMEDY}")
