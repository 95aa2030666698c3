"""Read one worksheet of an Excel or OpenDocument file as rows of text, with python-calamine."""

import logging
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from mlplr._names import format_names, match_name
from mlplr.errors import InputError
from mlplr.io.tables.cells import UNSAVED_FORMULA
from mlplr.io.tables.records import MAX_BYTES, Records, cell_text, check_size
from mlplr.io.tables.xlsx import check_no_stray_cells, find_unsaved_formulas


def read_spreadsheet(path: Path, sheet_name: str | None, decimal_mark: str) -> Records:
    """Return the records of the named worksheet, or of the first visible one with a table.

    The records hold text, in which numbers are written with `decimal_mark`.
    """
    from python_calamine import CalamineError

    check_size(path, path.stat().st_size, MAX_BYTES, "bytes")
    try:
        if not sheet_name:
            check_no_stray_cells(path)
        worksheet, candidate_names = _load_worksheet(path, sheet_name)
        unsaved_cells = find_unsaved_formulas(path, worksheet.name) if worksheet else []
    except (CalamineError, BadZipFile) as error:
        cure = "save it again as xlsx, without a password, or as CSV"
        raise InputError(f"{path} cannot be read as a spreadsheet ({error}): {cure}") from error
    if worksheet is None or worksheet.start is None:
        return Records.from_cells(path, [], file_separator=None)
    if len(candidate_names) > 1:
        message = "%s: reading the sheet %r; --sheet chooses among %s"
        choices = format_names(candidate_names)
        logging.getLogger(__name__).info(message, path, worksheet.name, choices)

    # calamine leaves out the empty rows above `top` and the empty columns before `left`.
    top, left = worksheet.start
    rows = worksheet.to_python()
    _fill_merged_cells(rows, worksheet.merged_cell_ranges or [], top, left)
    _mark_unsaved_formulas(rows, unsaved_cells, top, left)
    text_rows = ([cell_text(value, decimal_mark) for value in row] for row in rows)
    return Records.from_cells(path, enumerate(text_rows, start=top + 1), file_separator=None)


def _load_worksheet(path: Path, sheet_name: str | None) -> tuple[Any, list[str]]:
    """Return the worksheet to read, or None, and the names of those that it was chosen from."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
        if sheet_name:
            names = [match_name(sheet_name, workbook.sheet_names, f"sheet of {path}")]
        else:
            names = [
                metadata.name
                for metadata in workbook.sheets_metadata
                if metadata.visible == SheetVisibleEnum.Visible
            ]
        worksheets = (workbook.get_sheet_by_name(name) for name in names)
        return max(worksheets, key=_capped_size, default=None), names


def _capped_size(worksheet: Any) -> tuple[int, int]:
    """Return the width and height, capped at 2.

    All worksheets of at least 2 by 2 cells then tie, so `max` picks the first, and passes over one
    that holds only a note.
    """
    return min(worksheet.width, 2), min(worksheet.height, 2)


def _fill_merged_cells(
    rows: list[list[Any]],
    merged_ranges: list[tuple[tuple[int, int], tuple[int, int]]],
    top: int,
    left: int,
) -> None:
    """Copy the value of each merged cell to the rest of its range, in place.

    Above the first row with a number, it may be a title, so it is copied down but not across.
    """
    rows_with_numbers = (index for index, row in enumerate(rows) if float in map(type, row))
    first_data_row = next(rows_with_numbers, len(rows))
    for (range_top, range_left), (range_bottom, range_right) in merged_ranges:
        first_row = range_top - top
        last_row = range_bottom - top
        first_column = range_left - left
        last_column = min(range_right - left, len(rows[0]) - 1)
        if first_row < 0 or first_column < 0 or first_column > last_column:
            continue  # The range starts outside the table, so it is empty.
        if first_row < first_data_row:
            last_column = first_column
        for row in rows[first_row : last_row + 1]:
            for column in range(first_column, last_column + 1):
                row[column] = rows[first_row][first_column]


def _mark_unsaved_formulas(
    rows: list[list[Any]], unsaved_cells: list[tuple[int, int]], top: int, left: int
) -> None:
    """Put `UNSAVED_FORMULA` into these cells, in place."""
    n_columns = len(rows[0])
    for sheet_row, sheet_column in unsaved_cells:
        row = sheet_row - top
        column = sheet_column - left
        if row >= 0 and 0 <= column < n_columns:
            # calamine ends the table above any last rows that hold nothing but such formulas.
            while len(rows) <= row:
                rows.append([""] * n_columns)
            rows[row][column] = UNSAVED_FORMULA
