"""Choose the reader for a file's format. Every table is opened through `read_sheet`."""

from collections.abc import Collection
from pathlib import Path
from zipfile import is_zipfile

from mlplr.errors import InputError
from mlplr.io.tables.arff import is_arff, read_arff
from mlplr.io.tables.cells import DECIMAL_MARKS
from mlplr.io.tables.delimited import parse_delimited
from mlplr.io.tables.extraction import extract_table
from mlplr.io.tables.records import read_lines
from mlplr.io.tables.sheet import Sheet
from mlplr.io.tables.spreadsheet import read_spreadsheet
from mlplr.io.writing import SPREADSHEET_SUFFIXES

_PREFLIB_SUFFIXES = {".soc", ".soi", ".toc", ".toi", ".cat", ".wmd"}
# A zip archive names its first member within this many bytes. In a model, that is model.json.
_ZIP_START_BYTES = 100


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
    """Read the table in a delimited text file, an ARFF file or a spreadsheet.

    `skip` holds the numbers of the lines to leave out, counted from 1. The other options are the
    command line's flags of the same names, so `sheet` names a worksheet of a spreadsheet. The
    encoding defaults to UTF-8, and any other option that is None is detected from the file.
    """
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        decimal_mark = DECIMAL_MARKS[decimal or "point"]
        records = read_spreadsheet(path, sheet, decimal_mark)
        return extract_table(records, decimal, header, header_rows, skip)
    _check_not_preflib_or_zip(path)
    lines = read_lines(path, encoding)
    if is_arff(lines):
        return read_arff(path, lines, decimal, skip)
    records = parse_delimited(path, lines)
    return extract_table(records, decimal, header, header_rows, skip)


def _check_not_preflib_or_zip(path: Path) -> None:
    """Raise a helpful error for the files that users are likely to mistake for a table."""
    if path.suffix.lower() in _PREFLIB_SUFFIXES:
        raise InputError(
            f"{path} is a PrefLib file, whose votes have no features to learn from: write a "
            "table with a row for each voter"
        )
    if path.is_file() and is_zipfile(path):
        with path.open("rb") as stream:
            is_model = b"model.json" in stream.read(_ZIP_START_BYTES)
        if is_model:
            raise InputError(f"{path} is a model, not a table: pass it to 'mlplr predict'")
        raise InputError(
            f"{path} is a zip archive: unpack it or, if it is a spreadsheet, name it .xlsx"
        )
