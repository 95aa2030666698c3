"""Search the XML within an xlsx file for stray cells and for formulas without a saved result.

python-calamine, which reads the values, reports neither. An xlsx file is a zip archive with an XML
file for each worksheet, in which a cell looks like <c r="B7"><f>formula</f><v>value</v></c>.
"""

import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from mlplr.errors import InputError

# calamine allocates every cell up to the farthest, so one stray cell can cost gigabytes. A
# worksheet is refused if it would allocate more cells than both of these limits allow.
_MAX_ALLOCATED_CELLS = 5_000_000
_MAX_ALLOCATED_PER_FILLED_CELL = 100
_MAX_SEARCHED_BYTES = 2 * 10**7  # Larger worksheets are not searched for stray cells.

# Both patterns capture a cell's column letters and its row number.
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')  # An empty cell's tag ends in />.
_UNSAVED_FORMULA_CELL = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*"str")[^>]*>'  # a cell, but not of text (which may be ""),
    rb"<f[^>]*(?:/>|>[^<]*</f>)"  # with a formula,
    rb"(?:<v ?/>|<v></v>)?</c>"  # and with an empty value or none
)


def find_unsaved_formulas(path: Path, sheet_name: str) -> list[tuple[int, int]]:
    """Return the row and column, from 0, of each formula in the worksheet that has no result.

    calamine gives these as empty cells. For a file in another format, return an empty list.
    """
    if not is_zipfile(path):
        return []
    with ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        xml = archive.read(_worksheet_member(archive, sheet_name))
    cells = _UNSAVED_FORMULA_CELL.findall(xml)
    return [(int(row) - 1, _column_number(letters) - 1) for letters, row in cells]


def _worksheet_member(archive: ZipFile, sheet_name: str) -> str:
    """Return the name of the archive's member that holds this worksheet.

    The workbook gives each worksheet an id, and a list of relationships gives each id's member.
    """
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheets = workbook.iterfind(".//{*}sheet")  # {*} matches any XML namespace.
    sheet = next(element for element in sheets if element.get("name") == sheet_name)
    sheet_id = next(value for key, value in sheet.items() if key.endswith("}id"))
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    relationship = next(element for element in relationships if element.get("Id") == sheet_id)
    target = relationship.attrib["Target"]
    if target.startswith("/"):
        return target.removeprefix("/")
    return f"xl/{target}"


def check_no_stray_cells(path: Path) -> None:
    """Raise an error if any worksheet of an xlsx file has a cell very far from all the others."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        for member in archive.infolist():
            if "/worksheets/" in member.filename and member.file_size < _MAX_SEARCHED_BYTES:
                _check_worksheet(path, archive.read(member))


def _check_worksheet(path: Path, xml: bytes) -> None:
    cells = _FILLED_CELL.findall(xml)
    if not cells:
        return
    lowest_letters, lowest_row = max(cells, key=lambda cell: int(cell[1]))
    rightmost_letters = max({letters for letters, _ in cells}, key=_column_number)
    n_rows = int(lowest_row)
    n_columns = _column_number(rightmost_letters)
    limit = max(_MAX_ALLOCATED_CELLS, _MAX_ALLOCATED_PER_FILLED_CELL * len(cells))
    if n_rows * n_columns > limit:
        raise InputError(
            f"{path} has a stray cell far from its table, near {lowest_letters.decode()}{n_rows} "
            f"or in column {rightmost_letters.decode()}: delete it, or name a sheet without one "
            "with --sheet"
        )


def _column_number(letters: bytes) -> int:
    """Return 1 for A, 26 for Z, and 27 for AA."""
    number = 0
    for letter in letters:
        number = 26 * number + (letter - ord("A") + 1)
    return number
