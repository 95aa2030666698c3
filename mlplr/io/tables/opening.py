"""From a file in any of the formats to its table. No other code opens one."""

from collections.abc import Collection
from pathlib import Path
from zipfile import is_zipfile

from mlplr.errors import InputError
from mlplr.io.tables.arff import is_arff, read_arff
from mlplr.io.tables.cells import DECIMAL_MARKS
from mlplr.io.tables.finding import find_table
from mlplr.io.tables.records import read_lines, split_lines
from mlplr.io.tables.sheet import Sheet
from mlplr.io.tables.spreadsheet import read_spreadsheet
from mlplr.io.writing import SPREADSHEETS

_PREFLIB = {".soc", ".soi", ".toc", ".toi", ".cat", ".wmd"}


def read_sheet(
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    skip: Collection[int] = (),
) -> Sheet:
    """The table in a text file, an ARFF file or a spreadsheet, without the lines `skip`.

    What is None is found out.
    """
    if path.suffix.lower() in SPREADSHEETS:
        records = read_spreadsheet(path, sheet, DECIMAL_MARKS[decimal or "point"])
        return find_table(records, decimal, header, header_rows, skip)
    _check_is_text(path)
    if is_arff(lines := read_lines(path, encoding)):
        return read_arff(path, lines, decimal, skip)
    return find_table(split_lines(path, lines), decimal, header, header_rows, skip)


def _check_is_text(path: Path) -> None:
    if path.suffix.lower() in _PREFLIB:
        raise InputError(
            f"{path} is a PrefLib file, whose votes have no attributes to learn from: write a "
            "table with a row for each voter"
        )
    if path.is_file() and is_zipfile(path):
        with path.open("rb") as stream:
            is_model = b"model.json" in stream.read(100)
        raise InputError(
            f"{path} is a model, not a table: pass it to 'mlplr predict'"
            if is_model
            else f"{path} is a zip archive: unpack it or, if it is a spreadsheet, name it .xlsx"
        )
