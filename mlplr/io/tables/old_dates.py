"""Read the dates of an ARFF file for a model of release 1.0.0 or 1.1.0.

Release 1.1.0 took a date's year from `strptime`, which differs from WEKA where a pattern has a
two-digit year or none. Release 1.0.0 ignored the pattern, and learnt each date as it was spelt.
"""

from collections.abc import Collection

from mlplr.errors import InputError
from mlplr.io.tables.cells import is_iso_date
from mlplr.io.tables.centuries import full_year
from mlplr.io.tables.derived import rewrite_columns
from mlplr.io.tables.sheet import Sheet

_ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"  # Only these dates keep their spelling in a sheet.
_DEFAULT_YEAR = 1900
_LAST_YEAR_OF_STRPTIME = 2068  # It reads 69 as 1969.


def with_dates_of_release(sheet: Sheet, columns: Collection[int], release: str) -> Sheet:
    """Return the sheet with the dates in these columns as `release` read them, or else refuse."""
    for column, date_format in sheet.declared.date_formats.items():
        if column not in columns or date_format.pattern == _ISO_PATTERN:
            continue
        if release == "1.0.0":
            raise InputError(
                f"{sheet.place(column=column)} is declared as a date, but this model is of release "
                "1.0.0, which learnt dates as text: declare it as a string, or train again"
            )
        if date_format.year_digits == 0:
            sheet = rewrite_columns(sheet, [column], _in_default_year)
        elif date_format.year_digits == 2:
            sheet = rewrite_columns(sheet, [column], _in_strptime_century)
    return sheet


def _in_default_year(cell: str) -> str:
    return f"{_DEFAULT_YEAR}{cell[4:]}" if is_iso_date(cell) else cell


def _in_strptime_century(cell: str) -> str:
    if not is_iso_date(cell):
        return cell
    year = full_year(int(cell[:4]), _LAST_YEAR_OF_STRPTIME)
    return f"{year}{cell[4:]}"
