"""Edge lists in files: their headers and comments, and the ways of SNAP, KONECT and networkx."""

import re
from dataclasses import replace

import polars as pl

from modmax.io import vocabulary
from modmax.io.attributes import weight_attribute
from modmax.io.listing import Listing
from modmax.io.numbers import is_number
from modmax.io.options import DEFAULT_WEIGHT, ReadingOptions, yes_or_no
from modmax.io.tables.bulk import whole
from modmax.io.tables.cells import CELL_ERRORS, Table
from modmax.io.tables.columns import Column
from modmax.io.tables.edgelist import listing_of_columns
from modmax.io.tables.headers import has_header
from modmax.model.options import spelled
from modmax.model.wording import counted
from modmax.runtime.errors import InputError

_DECLARES_ARCS = re.compile(r"#\s*Directed graph|%\s*asym\b")
_KONECT = re.compile(r"%\s*(sym|asym|bip)\b")


def listing_of_edges(table: Table, options: ReadingOptions) -> Listing:
    if table.cells.width < 2:
        raise InputError(f"line {table.lines[0]} has one column. An edge needs two nodes.")
    if kind := konect_kind(table):  # A fourth column holds times.
        weight = (
            "3" if options.weight == DEFAULT_WEIGHT and table.cells.width > 2 else options.weight
        )
        two_mode = kind == "bip" if options.two_mode is None else options.two_mode
        options = replace(options, source="1", target="2", weight=weight, two_mode=two_mode)
    names: vocabulary.Names = [None] * table.cells.width
    if _has_header(table, options):
        names, table = _take_header(table)
    table = whole(_drop_comments(table))
    if table.cells.is_empty():
        raise InputError("it has a header but lists no edges. Add one edge per line.")
    columns = [Column(n + 1, name, table.cells.to_series(n)) for n, name in enumerate(names)]
    if not any(names):
        _check_bare_table(table, options)
    listing = listing_of_columns(table, columns, options)
    if not any(names) and options.header is None and _may_begin_as_pandas_does(table):
        listing = listing.noting("the first row, 0 and 1, taken for an edge and not a header")
    if titles := sum(not line.lstrip().startswith(("#", "%")) for line in table.above):
        listing = listing.noting(f"{counted(titles, 'title line')} skipped")
    if kind and options.two_mode:
        listing = listing.in_two_modes(prefixed=True)
    if any(map(_DECLARES_ARCS.match, table.above)):
        listing = listing._replace(directed=True)
    return listing


def konect_kind(table: Table) -> str | None:
    return next((found[1] for found in map(_KONECT.match, table.above) if found), None)


def has_attributes(text: str) -> bool:
    return re.search(r"(?m)[ \t,;]\{('.*)?\}$", text[:1000]) is not None


def from_networkx_text(text: str, options: ReadingOptions) -> tuple[str, ReadingOptions]:
    """Rewrite the lines "a b {'weight': 2}" of networkx's `write_edgelist` as "a b 2"."""
    present = set(re.findall(r"[{ ]'([^']+)': (?:np\.\w+\()?-?[\d.]", text[: 2**20]))
    name, _ = weight_attribute(
        present, present, DEFAULT_WEIGHT if options.weight == "3" else options.weight
    )
    if name is not None:
        text = re.sub(rf"(?m)\{{.*'{re.escape(name)}': (?:np\.\w+\()?([^,}})]+).*\}}$", r"\1", text)
    told = replace(options, source="1", target="2", weight=name and "3", header=False)
    return re.sub(r"(?m)\{('.*)?\}$", "1", text), told


def from_ncol(text: str, options: ReadingOptions) -> tuple[str, ReadingOptions]:
    """NCOL has no header, and a weight that is left out is 1."""
    if options.header is None and not vocabulary.names_both_ends(
        re.split(r"[\s,;]", text[:99])[:3]
    ):
        options = replace(options, header=False)
    if re.search(r"(?m)^[^#%\s]+[ \t]+\S+[ \t]+\S", text):
        text = re.sub(r"(?m)^([^#%\s]+([ \t])[ \t]*\S+)[ \t]*$", r"\1\g<2>1", text)
    return text, options


def _has_header(table: Table, options: ReadingOptions) -> bool:
    if options.header is not None:
        return options.header
    wanted = options.source, options.target, options.layer
    return any(not str(name).isdigit() for name in wanted if name) or has_header(table.cells)


def _keep(table: Table, rows: pl.Series) -> Table:
    return table._replace(cells=table.cells.filter(rows), lines=table.lines.filter(rows))


def _take_header(table: Table) -> tuple[vocabulary.Names, Table]:
    names = table.cells.row(0)
    if vocabulary.is_made_up(names) or all(is_number(name) for name in names if name):
        rest = table._replace(cells=table.cells.slice(1), lines=table.lines.slice(1))
        return ["" if n == 0 and name is None else None for n, name in enumerate(names)], rest
    # Files joined end to end repeat their header.
    forms = ([n and form(n) for form in (str, str.lower, str.upper, str.title)] for n in names)
    is_header = [
        pl.nth(n).is_in(form) if form[0] else pl.nth(n).is_null() for n, form in enumerate(forms)
    ]
    table = _keep(table, ~table.cells.select(pl.all_horizontal(is_header)).to_series())
    if names[-1] is None and Column(1, None, table.cells.to_series(0)).is_counter:
        names = (None, *names[:-1])  # R's write.table gives its row numbers no header cell.
    if names[-1] is None and not table.cells.is_empty():
        raise _too_many_columns(table, "the header")
    return [name or "" for name in names], table


def _too_many_columns(table: Table, than: str) -> InputError:
    return InputError(
        f"line {table.lines[table.cells.to_series(-1).is_not_null().arg_max() or 0]} has more "
        f"columns than {than}. Give every line the same columns, and put quotes around any value "
        f"that contains {table.separator!r}. For lists of neighbours, add "
        f"{spelled(format='adjlist')}."
    )


def _check_bare_table(table: Table, options: ReadingOptions) -> None:
    cells = table.cells
    if cells.width > 2 and 2 * cells.to_series(-1).null_count() > cells.height:
        raise _too_many_columns(table, "most")
    first = [str(cell) for cell in cells.row(0) if cell is not None]
    if options.header is None and cells.height > 4 and first[-1] == str(cells.height - 1):
        nodes = pl.concat(cells[1:, :2].cast(pl.String).get_columns())
        if first[0].isdigit() and nodes.n_unique() <= int(first[0]) <= 2 * nodes.n_unique():
            cause = f"the first row, {' '.join(first)!r}, may count the nodes and edges, or be one."
            raise yes_or_no(cause, "header")


def _may_begin_as_pandas_does(table: Table) -> bool:
    """Above nodes that count from 1, pandas' header 0,1 looks just like an edge to a leaf."""
    if table.separator != "," or not vocabulary.is_made_up([*map(str, table.cells.row(0))]):
        return False
    return not any("0" in ends.cast(pl.String) for ends in table.cells[1:, :2])


def _drop_comments(table: Table) -> Table:
    """Drop the lines such as "#note" that cannot be edges, or that stand among numbered nodes."""
    first, second = table.cells.to_series(0), table.cells.to_series(1)
    marked = first.str.starts_with("#") | first.str.starts_with("%")
    marked = (marked & ~first.is_in(CELL_ERRORS)).fill_null(False)
    if not marked.any():
        return table
    others = pl.concat([first.filter(~marked), second.filter(~marked)])
    numbered = len(others) > 0 and not others.cast(pl.Int64, strict=False).has_nulls()
    return _keep(table, ~(marked & (second.is_null() | numbered)))
