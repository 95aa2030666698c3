"""From a file in any of the formats to its table. No other code opens one."""

from pathlib import Path

from mlplr.files import SPREADSHEETS
from mlplr.sheets.arff import is_arff, read_arff
from mlplr.sheets.cells import DECIMAL_MARKS
from mlplr.sheets.records import read_lines, read_spreadsheet, split_lines
from mlplr.sheets.sheet import Sheet, find_table


def read_sheet(
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Sheet:
    """The table in a text file, an ARFF file or a spreadsheet. What is None is found out."""
    if path.suffix.lower() in SPREADSHEETS:
        records = read_spreadsheet(path, sheet, DECIMAL_MARKS[decimal or "point"])
    elif is_arff(lines := read_lines(path, encoding)):
        return read_arff(path, lines, decimal)
    else:
        records = split_lines(path, lines)
    return find_table(records, decimal, header)
