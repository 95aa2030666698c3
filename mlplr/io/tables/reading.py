"""Choose the reader for a file's format. Every table is opened through `read_sheet`."""

from collections.abc import Collection, Sequence
from pathlib import Path

from mlplr.io.tables.arff import is_arff, read_arff
from mlplr.io.tables.cells import DECIMAL_MARKS
from mlplr.io.tables.dates import check_date_format
from mlplr.io.tables.delimited import parse_delimited
from mlplr.io.tables.extraction import extract_table
from mlplr.io.tables.json_lines import is_json_lines, read_json_lines
from mlplr.io.tables.parquet import is_parquet, read_parquet
from mlplr.io.tables.records import decode_lines
from mlplr.io.tables.sheet import Sheet
from mlplr.io.tables.source import read_content, shown_path, unpacked_path
from mlplr.io.tables.spreadsheet import read_spreadsheet
from mlplr.io.tables.typed import sheet_from_columns
from mlplr.io.tables.unsupported import check_not_json_document, check_not_zip, check_suffix
from mlplr.io.writing import SPREADSHEET_SUFFIXES


def read_sheet(
    path: Path,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_format: str | Sequence[str] | None = None,
    header: bool | None = None,
    header_rows: int | None = None,
    skip: Collection[int] = (),
) -> Sheet:
    """Read the table in delimited text, ARFF, JSON Lines, Parquet or a spreadsheet.

    All but a spreadsheet may be gzipped, and are read from standard input if `path` is -.
    `skip` holds the numbers of the lines to leave out, counted from 1. The other options are the
    command line's flags of the same names, so `sheet` names a worksheet of a spreadsheet. The
    encoding defaults to UTF-8, and any other option that is None is detected from the file.
    """
    check_suffix(path)
    named_formats = (date_format,) if isinstance(date_format, str) else tuple(date_format or ())
    for named_format in named_formats:
        check_date_format(named_format)
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        records = read_spreadsheet(path, sheet, DECIMAL_MARKS[decimal or "point"])
        return extract_table(records, decimal, named_formats, header, header_rows, skip)

    suffix = unpacked_path(path).suffix.lower()
    content = read_content(path)
    path = shown_path(path)
    if suffix == ".parquet" or is_parquet(content):
        return sheet_from_columns(path, read_parquet(path, content), decimal, named_formats, skip)
    check_not_zip(path, content)
    lines = decode_lines(path, content, encoding)
    del content  # It may take gigabytes.

    check_not_json_document(path, lines)
    if suffix in (".jsonl", ".ndjson") or is_json_lines(lines):
        columns = read_json_lines(path, lines, skip)
        return sheet_from_columns(path, columns, decimal, named_formats, skip)
    if is_arff(lines):
        return read_arff(path, lines, decimal, named_formats, skip)
    records = parse_delimited(path, lines)
    return extract_table(records, decimal, named_formats, header, header_rows, skip)
