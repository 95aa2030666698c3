"""The table among a file's records, without its title and its unused columns."""

import logging
from collections.abc import Collection

from mlplr.errors import InputError
from mlplr.io.tables.header import (
    check_header_ends,
    find_counts,
    find_header,
    has_subheader,
    names_of,
    spanned,
)
from mlplr.io.tables.records import Records
from mlplr.io.tables.sheet import Sheet, rectangular

MAX_COLUMNS = 10_000


def find_table(
    records: Records,
    decimal: str | None,
    header: bool | None,
    header_rows: int | None,
    skip: Collection[int],
) -> Sheet:
    if not records.rows:
        raise InputError(f"{records.path} is empty: check that it was saved or copied whole")
    if (width := records.rows[-1].count(records.separator) + 1) > MAX_COLUMNS:
        raise InputError(
            f"{records.path} has {width:,} columns, and the limit is {MAX_COLUMNS:,}: remove some"
        )
    if counts := find_counts(records):
        records = records.skip(1)
    start, size, is_sparse = find_header(records, header, header_rows)
    rows = [[" ".join(cell.split()) for cell in records.cells(start + i)] for i in range(size)]
    body = records.skip(start + size)
    if size and has_subheader(body):
        body = body.skip(1)
    elif size == 1 and header is None and header_rows is None:
        check_header_ends(body)
    headings = spanned(rows) if size > 1 or is_sparse else []
    names = names_of(headings) or (rows[0] if size else [""] * len(records.cells(start)))
    body = body.without(skip) if skip else body
    sheet = Sheet(body, names, bool(size), decimal, counts, headings=headings)
    sheet = _without_unused_columns(rectangular(sheet))
    if not size:
        sheet.names = [f"A{column + 1}" for column in range(len(sheet.names))]
    if counts and counts.rows != len(sheet) + len(skip):
        raise InputError(
            f"{records.path} has {len(sheet)} rows, but its first line promises {counts.rows}: "
            "copy the file again, or correct that line"
        )
    if start:
        logging.getLogger(__name__).info(
            "%s: the table starts on line %d, and what is above is taken as a title "
            "(--header-rows takes in more)",
            *(records.path, records.lines[start]),
        )
    return sheet


def _without_unused_columns(sheet: Sheet) -> Sheet:
    """Drop those with neither name nor values. Without a header, only the last ones can go."""
    rows, separator = sheet.records.rows, sheet.records.separator
    unused = {column for column, name in enumerate(sheet.names) if not name}
    for row in rows:
        if not (unused if sheet.has_header else len(sheet.names) - 1 in unused):
            return sheet
        found = row.split(separator)
        unused = {column for column in unused if not found[column].strip()}
    used = [column for column in range(len(sheet.names)) if column not in unused]
    return sheet.only(used if sheet.has_header else range(used[-1] + 1))
