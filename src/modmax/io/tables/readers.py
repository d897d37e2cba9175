"""Files that hold a table: delimited text, workbooks and Parquet."""

import io
import json
import re
from dataclasses import replace

import polars as pl

from modmax.io.formats.lists import check_not_neighbour_lists
from modmax.io.formats.node_table import with_node_table
from modmax.io.listing import Listing
from modmax.io.options import ReadingOptions
from modmax.io.tables.bulk import with_numbered_rest
from modmax.io.tables.cells import Table, parse_table
from modmax.io.tables.dialects import (
    from_ncol,
    from_networkx_text,
    has_attributes,
    konect_kind,
    listing_of_edges,
)
from modmax.io.tables.layouts import SAMPLE_SIDE, Outline, is_matrix
from modmax.io.tables.matrices import listing_of_matrix
from modmax.io.tables.workbooks import sheet_text
from modmax.io.text import decoded
from modmax.io.unpacking import Content, allowance, too_large
from modmax.runtime.errors import InputError

# In a longer file, this much is enough to show how the rest is laid out.
HEAD_BYTES = 2**20
BYTES_PER_CELL = 2  # The least that a cell takes in a text file.


def read_delimited(content: Content, options: ReadingOptions) -> Listing:
    data, table = content.data, None
    head_end = data.find(b"\n", HEAD_BYTES) + 1
    if head_end and re.match(rb"\d+[\t ,;|]\d+\b", data[head_end : head_end + 50]):
        head = decoded(data[:head_end], options.encoding)
        if options.format != "matrix" and not has_attributes(head):
            table = with_numbered_rest(parse_table(head), data, head_end)
    if table is None:
        text = decoded(data, options.encoding)
        if content.name.lower().endswith(".ncol"):
            text, options = from_ncol(text, options)
        elif has_attributes(text):
            text, options = from_networkx_text(text, options)
        elif options.format is None:
            check_not_neighbour_lists(text)
        table = parse_table(text)
    listing = _listing(table, options)
    if "nodes.csv" in content.members:
        return with_node_table(listing, decoded(content.members["nodes.csv"], options.encoding))
    return listing


def read_workbook(content: Content, options: ReadingOptions) -> Listing:
    return _listing(parse_table(sheet_text(content, options.sheet), "\t"), options)


def node_table_in(content: Content, encoding: str | None) -> Table:
    """Return a workbook's or a text file's table that has a row for each node."""
    if content.is_workbook:
        return parse_table(sheet_text(content, None, of_nodes=True), "\t")
    return parse_table(decoded(content.data, encoding))


def read_parquet(content: Content, options: ReadingOptions) -> Listing:
    try:
        scan = pl.scan_parquet(io.BytesIO(content.data))
        n_cells = scan.select(pl.len()).collect().item() * len(scan.collect_schema())
        if BYTES_PER_CELL * n_cells > allowance(len(content.data)):
            raise too_large(allowance(len(content.data)))
        plain = ~(pl.selectors.nested() | pl.selectors.binary())
        frame = scan.select(plain.cast(pl.String)).collect()
        of_pandas = pl.read_parquet_metadata(io.BytesIO(content.data)).get("pandas", "")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).split("\n")[0]
        raise InputError(f"the Parquet data is damaged ({cause}). Get a new copy.") from None
    if frame.is_empty():
        raise InputError("it lists no edges. Add one edge per row.")
    # pandas keeps its index in a last column, and a matrix's row labels belong first.
    listed = re.match(r'\{"index_columns": \[("[^\]]*")\]', of_pandas)
    index = [name for name in frame.columns if listed and json.dumps(name) in listed[1]]
    frame = frame.select(*index, pl.exclude(index))
    header = pl.DataFrame(
        {n: [None if n.startswith("__index_") else n] for n in frame.columns}, frame.schema
    )
    cells = pl.concat([header, frame])
    table = Table(cells, pl.int_range(cells.height, eager=True).alias("row"), "\t", [])
    return _listing(table, replace(options, header=True))


def _listing(table: Table, options: ReadingOptions) -> Listing:
    cells = table.cells
    side = cells.to_series(0).slice(1, max(cells.width, SAMPLE_SIDE)).to_list()
    inner = [cell for column in cells[1 : SAMPLE_SIDE + 1, 1:SAMPLE_SIDE] for cell in column]
    outline = Outline(cells.row(0), side, inner, cells.height)
    if table.rest is None and not konect_kind(table) and is_matrix(outline, options):
        return listing_of_matrix(table, options)
    return listing_of_edges(table, options)
