"""Edge lists: which columns hold the nodes, the weights and the direction."""

import re

import numpy as np
import polars as pl

from modmax.core.arrays import Indices
from modmax.core.edges import Edges, ones
from modmax.core.errors import InputError
from modmax.core.graph import Reading, counted, number_integers
from modmax.core.names import name_key
from modmax.io import headers
from modmax.io.listing import DEFAULT_WEIGHT, Listing
from modmax.io.numbers import is_number, parse_weights
from modmax.io.table import Table, parse_table

_CHOOSE_WEIGHT = "Choose with --weight COLUMN (a name or a number from 1), or --weight none."
_CELL_ERRORS = ["#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"]
# How SNAP and KONECT files say it.
_DECLARES_ARCS = re.compile(r"#\s*Directed graph|%\s*asym\b")


def parse_edge_list(text: str, weight: str | None, header: bool | None) -> Listing:
    """Read delimited text with one edge per row."""
    table = parse_table(_unwrap_attributes(text))
    if table.cells.width < 2:
        raise InputError(f"line {table.lines[0]} has one column. An edge needs two nodes.")
    names: headers.Names | None = None
    if headers.has_header(table.cells) if header is None else header:
        names, table = _take_header(table)
    table = _drop_comments(table)
    if table.cells.is_empty():
        raise InputError("it has a header but lists no edges. Add one edge per line.")
    _refuse_matrix(table, names)
    ends = (0, 1) if names is None else headers.end_columns(names)
    nodes, numbers = _number_nodes(table, ends)

    column = _weight_column(table, names, ends, weight)
    weights, weight_name = ones(table.cells.height), None
    if column is not None:
        weights = parse_weights(table.cells.to_series(column), table.lines, table.separator)
        weight_name = f"column {names[column]!r}" if names else f"column {column + 1}"
    edges, directed = _directions(table, names, Edges(numbers[:, 0], numbers[:, 1], weights))

    notes = []
    if titles := sum(not line.lstrip().startswith(("#", "%")) for line in table.above):
        notes.append(f"{counted(titles, 'title line')} skipped")
    if names and not headers.names_both_ends(names):
        notes.append(f"nodes from columns {names[ends[0]]!r} and {names[ends[1]]!r}")
    if alike := _alike(nodes):
        notes.append(f"{alike[0]!r} and {alike[1]!r} kept as two nodes")
    return Listing(nodes, edges, directed, Reading(weight_name, notes=tuple(notes)))


def _unwrap_attributes(text: str) -> str:
    """Rewrite the lines "a b {'weight': 2}" of networkx's `write_edgelist` as "a b 2"."""
    if not re.match(r".*[ \t,;]\{('.*)?\}\r?$", text[:1000], re.MULTILINE):
        return text
    text = re.sub(r"(?m)\{.*'weight': (?:np\.\w+\()?([^,})]+).*\}(?=\r?$)", r"\1", text)
    return re.sub(r"(?m)\{('.*)?\}(?=\r?$)", "1", text)


def _keep(table: Table, rows: pl.Series) -> Table:
    return table._replace(cells=table.cells.filter(rows), lines=table.lines.filter(rows))


def _take_header(table: Table) -> tuple[headers.Names, Table]:
    names = table.cells.row(0)
    first_column = table.cells.to_series(0).slice(1)
    if names[-1] is None and _counts_rows(first_column):
        names = (None, *names[:-1])  # R's write.table gives its row numbers no header cell.
    # Files joined end to end repeat their header.
    is_header = [pl.nth(i).eq_missing(name) for i, name in enumerate(table.cells.row(0))]
    table = _keep(table, ~table.cells.select(pl.all_horizontal(is_header)).to_series())
    if names[-1] is None and not table.cells.is_empty():
        row = table.cells.to_series(-1).is_not_null().arg_max() or 0
        raise InputError(
            f"line {table.lines[row]} has more columns than the header. Name every column, and "
            f"put quotes around any value that contains {table.separator!r}."
        )
    return names, table


def _counts_rows(column: pl.Series) -> bool:
    numbers = column.cast(pl.Int64, strict=False)
    return numbers.first() in (0, 1) and bool(numbers.diff().slice(1).eq_missing(1).all())


def _drop_comments(table: Table) -> Table:
    """Drop the lines such as "#note" that cannot be edges, or that stand among numbered nodes."""
    first, second = table.cells.to_series(0), table.cells.to_series(1)
    marked = first.str.starts_with("#") | first.str.starts_with("%")
    marked = (marked & ~first.is_in(_CELL_ERRORS)).fill_null(False)
    if not marked.any():
        return table
    others = pl.concat([first.filter(~marked), second.filter(~marked)])
    numbered = len(others) > 0 and not others.cast(pl.Int64, strict=False).has_nulls()
    return _keep(table, ~(marked & (second.is_null() | numbered)))


def _refuse_matrix(table: Table, names: headers.Names | None) -> None:
    cells = table.cells
    if cells.width < 4 or (names and headers.names_both_ends(names)):
        return
    values = [value for row in cells.head(50).rows() for value in row[1:]]
    is_square = cells.width - cells.height in (0, 1)
    mostly_zero = sum(value in ("0", "0.0") for value in values) > len(values) / 3
    if all(map(is_number, filter(None, values))) and (is_square or mostly_zero):
        raise InputError(
            "this looks like a matrix. Save it with one edge per line under the header "
            "source,target,weight, or pass it to modmax.solve as a NumPy array."
        )


def _number_nodes(table: Table, ends: tuple[int, int]) -> tuple[list[str], Indices]:
    """Return the names in order, and the (m, 2) positions of the edges' ends among them."""
    columns = [table.cells.to_series(end) for end in ends]
    for column in columns:
        for bad, fault in (
            (column.is_null(), "does not name two nodes. Complete it or remove it"),
            (column.is_in(_CELL_ERRORS), "has a spreadsheet error for a node. Correct it"),
            (column.str.contains("\n", literal=True), "opens a quote that runs on. Close it"),
        ):
            if bad.any():
                row = bad.arg_true()[0]
                shown = table.separator.join(cell or "" for cell in table.cells.row(row))
                raise InputError(f"line {table.lines[row]}, {shown.strip()[:60]!r}, {fault}.")
    names = pl.concat(columns)
    integers = names.cast(pl.UInt32, strict=False)
    if not integers.has_nulls() and integers.cast(pl.String).equals(names):
        # Plain numerals are in the order of `name_key` when sorted as numbers, which is faster.
        values, numbers = number_integers(integers.to_numpy())
        nodes = pl.Series(values).cast(pl.String).to_list()
    else:
        nodes = sorted(names.unique().to_list(), key=name_key)
        numbers = names.cast(pl.Enum(nodes)).to_physical().to_numpy().astype(np.uint32)
    return nodes, numbers.reshape(2, -1).T


def _alike(nodes: list[str]) -> list[str]:
    """Find two names that may be one mistyped, as "Ann" and "ANN", or "7" and "7.0"."""
    names = pl.Series(nodes)
    forms = names.str.to_lowercase().str.strip_suffix(".0").str.strip_suffix(".")
    if forms.equals(names) or not (repeated := forms.is_duplicated()).any():
        return []
    return names.filter(forms == forms.filter(repeated)[0]).to_list()


def _weight_column(
    table: Table, names: headers.Names | None, ends: tuple[int, int], weight: str | None
) -> int | None:
    """Return the column that holds the weights. Ask rather than take a year or an id for one."""
    others = [column for column in range(table.cells.width) if column not in ends]
    if weight is None:
        return None
    if weight != DEFAULT_WEIGHT:
        return _chosen_column(names, others, str(weight))
    if names is None:
        _check_third_column(table)
        return 2 if others else None
    named = [column for column in headers.weight_columns(names) if column in others]
    if len(named) == 1:
        return named[0]
    unclear = named or [
        column
        for column in others
        if not headers.is_never_weight(names[column])
        and any(map(is_number, table.cells.to_series(column).drop_nulls().head(1)))
    ]
    if unclear:
        listed = " or ".join(repr(names[column]) for column in unclear[:8])
        raise InputError(f"does the column {listed} hold the weights? {_CHOOSE_WEIGHT}")
    return None


def _chosen_column(names: headers.Names | None, others: list[int], weight: str) -> int:
    labels = {column: (names[column] or "") if names else "" for column in others}
    for matches in (
        [column for column in others if labels[column] == weight],
        [column for column in others if labels[column].casefold() == weight.casefold()],
        [column for column in others if str(column + 1) == weight],
    ):
        if matches:
            return matches[0]
    choices = ", ".join(repr(labels[column] or column + 1) for column in others) or "none"
    raise InputError(f"there is no weight column {weight!r}. Columns beside the nodes: {choices}.")


def _check_third_column(table: Table) -> None:
    """Refuse a file with no header unless its third column, if it has one, can only be weights."""
    cells = table.cells
    if cells.width > 2 and (last := cells.to_series(-1)).null_count() > len(last) / 2:
        line = table.lines[last.is_not_null().arg_true()[0]]
        raise InputError(
            f"line {line} has more columns than most. Give every line the same columns, and put "
            f"quotes around any value that contains {table.separator!r}."
        )
    if cells.width > 3:
        raise InputError(f"it has {cells.width} columns and no header. {_CHOOSE_WEIGHT}")
    if cells.width < 3 or cells.height < 6:
        return
    numbers = cells.to_series(2).cast(pl.Int64, strict=False)
    varies = not numbers.has_nulls() and numbers.n_unique() > 1
    for looks_so, kind in (
        (varies and numbers.is_between(1800, 2100).all(), "years"),
        (varies and numbers.is_between(6 * 10**8, 22 * 10**8).all(), "times"),
        (cells.height > 20 and _counts_rows(cells.to_series(2)), "row numbers"),
    ):
        if looks_so:
            raise InputError(f"column 3 may hold {kind} rather than weights. {_CHOOSE_WEIGHT}")


def _directions(
    table: Table, names: headers.Names | None, edges: Edges
) -> tuple[Edges, bool | None]:
    """Apply Gephi's Type column or a comment that declares the direction."""
    if any(map(_DECLARES_ARCS.match, table.above)):
        return edges, True
    for column, name in zip(table.cells, names or (), strict=False):
        if headers.plain(name) == "type":
            kinds = column.str.to_lowercase()
            is_arc = kinds.eq_missing("directed").to_numpy()
            if kinds.is_in(["directed", "undirected", "mutual"]).all() and is_arc.any():
                return edges.select(is_arc).joined(edges.select(~is_arc).as_arcs()), True
    return edges, None
