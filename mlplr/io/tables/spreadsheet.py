"""From a spreadsheet to records."""

import logging
import re
from itertools import product
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile, is_zipfile

from mlplr.errors import InputError, format_names, match_name
from mlplr.io.tables.cells import UNSAVED
from mlplr.io.tables.records import CELL_END, MAX_BYTES, ROW_END, Records, check_size

# The reader holds every cell up to the farthest, so one stray cell can cost gigabytes.
MAX_EMPTY_CELLS = 5_000_000
_MAX_PART_SEARCHED = 2 * 10**7
_UNSAVED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*"str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read_spreadsheet(path: Path, name: str | None, mark: str) -> Records:
    """The records of the named sheet, or of the first that holds more than a note."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_size(path, path.stat().st_size, MAX_BYTES, "bytes")
    try:
        if not name:
            _check_no_strays(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            names = [match_name(name, book.sheet_names, f"sheet of {path}")] if name else shown
            sheets = map(book.get_sheet_by_name, names)
            sheet = max(sheets, key=lambda s: (min(s.width, 2), min(s.height, 2)), default=None)
        unsaved = _unsaved_formulas(path, sheet.name) if sheet else []
    except (CalamineError, BadZipFile) as error:
        cure = "save it again as xlsx, without a password, or as CSV"
        raise InputError(f"{path} cannot be read as a spreadsheet ({error}): {cure}") from error
    if sheet is None or sheet.start is None:
        return Records.of_cells(path, [], None)
    if len(names) > 1:
        message = "%s: reading the sheet %r; --sheet chooses among %s"
        logging.getLogger(__name__).info(message, path, sheet.name, format_names(names))
    values = _unmerged(sheet)
    _mark_unsaved(values, unsaved, *sheet.start)
    rows = ([_spelling(value, mark) for value in row] for row in values)
    return Records.of_cells(path, enumerate(rows, sheet.start[0] + 1), None)


def _unmerged(sheet: Any) -> list[list[Any]]:
    """A merged cell's value fills its range. Above all numbers it may be a title: only down."""
    rows: list[list[Any]] = sheet.to_python()
    top, left = sheet.start
    body = next((i for i, row in enumerate(rows) if float in map(type, row)), len(rows))
    for (first, start), (last, stop) in sheet.merged_cell_ranges or []:
        across = range(start - left, min(stop + 1 - left, len(rows[0])))
        across = across if first - top >= body else across[:1]
        if first >= top and across and across[0] >= 0:
            for row, column in product(rows[first - top : last + 1 - top], across):
                row[column] = rows[first - top][across[0]]
    return rows


def _unsaved_formulas(path: Path, name: str) -> list[tuple[int, int]]:
    """Return the row and column, from 0, of each formula without a result in an xlsx sheet.

    The reader gives these as empty cells.
    """
    if not is_zipfile(path):
        return []
    with ZipFile(path) as book:
        if "xl/workbook.xml" not in book.namelist():
            return []
        sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        sheet = next(each.attrib for each in sheets if each.get("name") == name)
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        part = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        xml = book.read(part[1:] if part.startswith("/") else f"xl/{part}")
    return [(int(row) - 1, _column_number(letters) - 1) for letters, row in _UNSAVED.findall(xml)]


def _mark_unsaved(rows: list[list[Any]], cells: list[tuple[int, int]], top: int, left: int) -> None:
    width = len(rows[0])
    for row, column in cells:
        if row >= top and 0 <= column - left < width:
            # The reader ends the table above rows that hold nothing but such formulas.
            rows += [[""] * width for _ in range(row - top + 1 - len(rows))]
            rows[row - top][column - left] = UNSAVED


def _check_no_strays(path: Path) -> None:
    """Refuse an xlsx file that would cost the reader gigabytes for one stray cell."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as book:
        sheets = (part for part in book.infolist() if "/worksheets/" in part.filename)
        for xml in (book.read(part) for part in sheets if part.file_size < _MAX_PART_SEARCHED):
            cells = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>', xml)
            _check_filled(path, [(letters, int(row)) for letters, row in cells])


def _check_filled(path: Path, cells: list[tuple[bytes, int]]) -> None:
    if not cells:
        return
    letters, row = max(cells, key=lambda cell: cell[1])
    widest = max({cell[0] for cell in cells}, key=lambda name: (len(name), name))
    width = _column_number(widest)
    if row * width > max(MAX_EMPTY_CELLS, 100 * len(cells)):
        raise InputError(
            f"{path} has a stray cell far from its table, near {letters.decode()}{row} or in "
            f"column {widest.decode()}: delete it, or name a sheet without one with --sheet"
        )


def _column_number(letters: bytes) -> int:
    """Return 1 for A, and 27 for AA."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _spelling(value: object, mark: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", mark)
    return str(value).replace(CELL_END, " ").replace(ROW_END, " ").replace("\0", "")
