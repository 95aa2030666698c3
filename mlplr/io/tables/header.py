"""Where a table starts: below any title, with or without a row of names."""

import logging
import re
from collections import Counter
from itertools import pairwise, takewhile, zip_longest
from typing import NamedTuple

from mlplr.errors import InputError
from mlplr.io.tables.cells import is_missing, is_numeral
from mlplr.io.tables.records import Records

ROWS_SEEN = 30
_NOTE = re.compile(r"double|numeric|integer|real|nominal|string|-|\(.*\)|\[.*\]", re.IGNORECASE)
_WHOLE = re.compile(r"\d{1,9}(\.0)?")


class Counts(NamedTuple):
    """The first line of scikit-lr's files. The labels' columns come last."""

    rows: int
    attributes: int
    labels: int


def find_counts(records: Records) -> Counts | None:
    first = list(filter(None, records.cells(0)))
    if len(records.rows) < 2 or len(first) != 3 or not all(map(_WHOLE.fullmatch, first)):
        return None
    counts, second = Counts(*(int(float(cell)) for cell in first)), records.cells(1)
    width = counts.attributes + counts.labels
    fits = counts.labels > 1 and width <= len(second) and not any(second[width:])
    # In a table as wide as the line, it may well be a row of data.
    narrower = len(records.cells(0)) < len(second)
    return counts if fits and (narrower or counts.rows == len(records.rows) - 1) else None


class Header(NamedTuple):
    start: int
    rows: int
    is_sparse: bool = False  # One row, whose names each span several columns.


def find_header(records: Records, header: bool | None, header_rows: int | None) -> Header:
    """Where the table starts, and how many rows of names it has. The arguments settle that.

    Names give themselves away by standing over numbers or rankings without being such.
    """
    rows, usual = _sample(records)
    if header_rows is not None and header_rows > 1:
        return _declared_header(records, header_rows)
    header = header if header_rows is None else bool(header_rows)
    start = _below_title(rows, usual)
    holds_names = _holds_names(rows[start], rows[start + 1 :], usual)
    if start and header is not False and holds_names is False and _is_spread_out(rows[start - 1]):
        return Header(start - 1, 1, is_sparse=True)
    if (header := holds_names if header is None else header) is None:
        raise InputError(
            f"{records.path}, line {records.lines[start]} could be the columns' names or a row of "
            "data: say which with --header or --no-header"
        )
    # Without a header to mark the start, a row that is mostly gaps is still data.
    while not header and start:
        fitting, unfitting = _fit(rows[start - 1], usual)
        if unfitting or not fitting:
            break
        start -= 1
    return Header(start, int(header))


def check_header_ends(body: Records) -> None:
    """Refuse further rows of names: words in every column that holds numbers further down."""
    rows, usual = _sample(body)
    fits = [_fit(row, usual) for row in rows[:5]]
    if more := len(list(takewhile(lambda fit: fit[0] == 0 and fit[1] > 1, fits))):
        raise InputError(
            f"{body.path}, line {body.lines[0]} has words where the rows below have numbers: if "
            f"the header has several rows, pass --header-rows {1 + more}, or else --header"
        )


def spanned(rows: list[list[str]]) -> list[list[str]]:
    """Each column's headings, from the top. One that is followed by empty cells spans them."""
    columns = [list(parts) for parts in zip_longest(*rows, fillvalue="")]
    for before, column in pairwise(columns):
        if len(rows) == 1 or any(column):
            own = next((row for row, part in enumerate(column) if part), len(rows))
            column[:own] = before[:own]
    return columns


def names_of(headings: list[list[str]]) -> list[str]:
    """Of each column's headings, as many as it takes to tell it from the others."""
    names, depth = [parts[0] for parts in headings], max(map(len, headings), default=0)
    for row in range(1, depth + 1):
        counts, seen = Counter(names), Counter[str]()
        for column, name in enumerate(names):
            if (counts[name] > 1 or not name) and any(headings[column]):
                seen[name] += 1
                more = headings[column][row] if row < depth else seen[name]
                names[column] = f"{name} {more}".strip()
    return names


def named_as_spreads(names: list[str]) -> list[str]:
    """Such as `A_std` beside `A`."""
    suffix = r"(?i)([\W_]+(sd|std(dev|ev|err)?|sem?|var|ci|err(or)?|n)|[\s_(]*(±|\+/?-))\W*$"
    stems = [re.sub(suffix, "", name) for name in names]
    return [name for name, stem in zip(names, stems, strict=True) if stem != name and stem in names]


def _sample(records: Records) -> tuple[list[list[str]], list[str]]:
    """The first rows, and the kind of cell that each column has further down."""
    rows = [records.cells(row) for row in range(min(ROWS_SEEN, len(records.rows)))]
    lower = zip_longest(*rows[len(rows) // 2 :], fillvalue="")
    return rows, [_usual_kind(cells) for cells in lower]


def _declared_header(records: Records, size: int) -> Header:
    """So many rows above the first of data. Any above those are a title."""
    if size >= len(records.rows):
        raise InputError(f"{records.path} has no rows below {size} of header: lower --header-rows")
    rows, usual = _sample(records.skip(size))
    fits = [_fit(records.cells(row), usual) for row in range(size + len(rows))]
    first = next((row for row in range(size, len(fits)) if fits[row][0] >= fits[row][1]), size)
    if first == size and fits[size - 1][0] > fits[size - 1][1]:
        message = "%s: the header ends on line %d, as --header-rows says, and holds numbers"
        logging.getLogger(__name__).info(message, records.path, records.lines[size - 1])
    return Header(first - size, size)


def _is_spread_out(row: list[str]) -> bool:
    """A title keeps to the left, where names that span their columns leave holes between them."""
    filled = [column for column, cell in enumerate(row) if cell]
    return (
        len(filled) > 2 and filled[-1] - filled[0] >= len(filled) and not any(map(is_numeral, row))
    )


def has_subheader(body: Records) -> bool:
    """Whether the first row gives the columns' types, as KEBI's files do, or their units."""
    row = body.cells(0) if body.rows else []
    notes = [cell for cell in row if cell == "-" or not is_missing(cell)]
    is_notes = bool(notes) and all(_NOTE.fullmatch(n) and not is_numeral(n) for n in notes)
    # Among columns of text, "real" or "(R)" may be a value.
    return is_notes and len(body.rows) > 1 and any(map(is_numeral, body.cells(1)))


def _kind(cell: str) -> str:
    if is_missing(cell):
        return "missing"
    return "number" if is_numeral(cell) else "ranking" if ">" in cell or "=" in cell else "text"


def _usual_kind(cells: tuple[str, ...]) -> str:
    kinds = Counter(kind for kind in map(_kind, reversed(cells)) if kind != "missing")
    return kinds.most_common(1)[0][0] if kinds else "missing"


def _fit(row: list[str], usual: list[str]) -> tuple[int, int]:
    """How many cells in the columns of numbers or rankings are such, and how many are not."""
    fits = [
        kind == expected
        for kind, expected in zip(map(_kind, row), usual, strict=False)
        if expected in ("number", "ranking") and kind != "missing"
    ]
    return sum(fits), len(fits) - sum(fits)


def _below_title(rows: list[list[str]], usual: list[str]) -> int:
    """Pass over rows that fill half of the table's width at most, or that stand over its names."""
    width = sum(kind != "missing" for kind in usual)
    # pandas and R leave the first column, of row names, without a name.
    filled = [sum(map(bool, row)) + (not row[0] and all(row[1:width])) for row in rows]
    start = next((row for row, count in enumerate(filled) if 2 * count > width), 0)
    for above, below in pairwise(rows[start:]):
        fitting, unfitting = _fit(below, usual)
        if fitting >= unfitting or len(set(above) - {""}) >= len(set(below) - {""}):
            break
        start += 1
    return start


def _holds_names(row: list[str], below: list[list[str]], usual: list[str]) -> bool | None:
    """None where it cannot be told."""
    fitting, unfitting = _fit(row, usual)
    if unfitting:
        return True if unfitting > fitting else None
    words = [(column, cell) for column, cell in enumerate(row) if _kind(cell) == "text"]
    if any(other[column : column + 1] == [cell] for column, cell in words for other in below):
        return False
    if not fitting:
        return bool(words)
    # Names such as `solvent,20,40,60`, and the `0,1,2` that pandas writes, look like data.
    rest = [cell for cell in row if _kind(cell) in ("number", "ranking")]
    rising = all(map(str.isdecimal, rest)) and all(float(a) < float(b) for a, b in pairwise(rest))
    return None if below and len(rest) > 1 and rising and (words or rest[0] == "0") else False
