"""Extract the table from a file's records, which are its non-empty rows.

This names the columns, and drops any title above the table and any empty column.
"""

import logging
from collections.abc import Collection

from mlplr._names import default_feature_names
from mlplr.errors import InputError
from mlplr.io.tables.header import column_headings, names_from_headings
from mlplr.io.tables.header_detection import (
    Header,
    check_header_ends,
    detect_header,
    starts_with_types_or_units,
)
from mlplr.io.tables.records import MAX_COLUMNS, Records, check_size
from mlplr.io.tables.shape import make_rectangular
from mlplr.io.tables.shape_line import read_shape_line
from mlplr.io.tables.sheet import Sheet


def extract_table(
    records: Records,
    decimal: str | None,
    named_formats: tuple[str, ...],
    header: bool | None,
    header_rows: int | None,
    skip: Collection[int],
) -> Sheet:
    """Return the table that these records hold. The options are those of `read_sheet`."""
    if not records.rows:
        raise InputError(f"{records.path} is empty: check that it was saved or copied whole")
    check_size(records.path, records.rows[-1].count(records.separator) + 1, MAX_COLUMNS, "columns")
    shape = read_shape_line(records)
    if shape:
        records = records.without_first(1)

    detected = detect_header(records, header, header_rows)
    has_header = detected.n_rows > 0
    names, headings = _read_names_and_headings(records, detected)
    body = records.without_first(detected.start + detected.n_rows)
    if has_header and starts_with_types_or_units(body):
        body = body.without_first(1)
    elif has_header and header is None and header_rows is None:
        check_header_ends(body)
    if skip:
        body = body.without_lines(skip)

    sheet = Sheet(
        body, names, has_header, decimal, shape, headings=headings, named_formats=named_formats
    )
    make_rectangular(sheet)
    sheet = _drop_empty_columns(sheet)
    if not has_header:
        sheet.names = default_feature_names(len(sheet.names))
    if shape and shape.n_rows != len(sheet) + len(skip):
        raise InputError(
            f"{records.path} has {len(sheet)} rows, but its first line promises {shape.n_rows}: "
            "copy the file again, or correct that line"
        )
    if detected.start > 0:
        logging.getLogger(__name__).info(
            "%s: the table starts on line %d, and what is above is taken as a title "
            "(if it belongs to the header, pass --header-rows)",
            records.path,
            records.lines[detected.start],
        )
    return sheet


def _read_names_and_headings(records: Records, header: Header) -> tuple[list[str], list[list[str]]]:
    """Return the values of `Sheet.names` and `Sheet.headings`. Without a header, names are ""."""
    if header.n_rows == 0:
        n_columns = len(records.cells(header.start))
        return [""] * n_columns, []
    header_rows = []
    for row in range(header.start, header.start + header.n_rows):
        # A line break or a run of spaces within a name becomes one space.
        header_rows.append([" ".join(cell.split()) for cell in records.cells(row)])
    if header.n_rows == 1 and not header.is_spanning:
        return header_rows[0], []
    headings = column_headings(header_rows)
    return names_from_headings(headings), headings


def _drop_empty_columns(sheet: Sheet) -> Sheet:
    """Return the sheet without the columns that have neither a name nor any value.

    Without a header, a column is known by its position, so only the last ones can be dropped.
    """
    n_columns = len(sheet.names)
    empty_columns = {column for column, name in enumerate(sheet.names) if not name}
    for row in sheet.records.rows:
        can_drop_any = bool(empty_columns) if sheet.has_header else n_columns - 1 in empty_columns
        if not can_drop_any:
            return sheet
        cells = row.split(sheet.records.separator)
        empty_columns = {column for column in empty_columns if not cells[column].strip()}
    used_columns = [column for column in range(n_columns) if column not in empty_columns]
    if sheet.has_header:
        return sheet.select_columns(used_columns)
    return sheet.select_columns(range(used_columns[-1] + 1))
