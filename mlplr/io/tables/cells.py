"""Parse the text of one cell as a number, a date or a missing value.

A numeral is text that is meant as a number in some country's notation, such as 1.234,5 or $12.
Not every numeral can be parsed, but a column of numerals must not be mistaken for categories.
"""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

from mlplr.io.csv_output import unescape_formula

# Stands for a spreadsheet formula that was saved without its result. It counts as a missing value,
# and is an error only in a column that is used.
UNSAVED_FORMULA = "#unsaved!"
DECIMAL_MARKS = {"point": ".", "comma": ","}
N_HEAD_CELLS = 20  # A quick look at a column takes this many of its first values.

_SPREADSHEET_ERRORS = {
    "#div/0!",
    "#n/a",
    "#name?",
    "#null!",
    "#num!",
    "#ref!",
    "#value!",
    "#spill!",
    "#calc!",
}
_MISSING_VALUES = {"", "?", "-", "\N{EN DASH}", "na", "n/a", "<na>", "nan", "null"}
_MISSING_VALUES |= {UNSAVED_FORMULA, *_SPREADSHEET_ERRORS}

# In these patterns, ++ and *+ never backtrack, which keeps them fast on very long cells.
# A number as Python writes it, such as -1.5, .5, 2e-3 or inf.
_FLOAT = re.compile(r"[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?|inf|infinity)", re.IGNORECASE)
_NUMERAL = re.compile(
    r"[(+\-\N{MINUS SIGN}]?[$€£]? ?"  # a sign or an accountant's bracket, and a currency
    r"(?:[.,]?\d++(?:[.,]\d*+|['\s]\d{3})*+"  # digits, with any decimal or thousands separators,
    r"(?:e[+-]?\d++)?|inf|infinity)"  # and an exponent; or else infinity
    r"\s?[%$€£)\-]?",  # a percent sign, a currency, the closing bracket or a trailing minus
    re.IGNORECASE,
)
# For each decimal mark, a number with thousands separators, such as 1,234.5 or 1 234,5.
_WITH_THOUSANDS = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[,'\s]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[.'\s]\d{3})+(?:,\d*)?"),
}
_BYTE = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IP_ADDRESS = re.compile(rf"{_BYTE}(?:\.{_BYTE}){{3}}")
_POINTS_AS_THOUSANDS = re.compile(r"\D*\d{1,3}(?:\.\d{3})++(?:,\d*)?\D*")  # such as 1.234.567,8
# Up to three digits, a point or a comma, and exactly three digits.
_AMBIGUOUS_NUMBER = re.compile(r"[+\-\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}")
_ISO_DATE = re.compile(
    r"\d{4}-\d\d-\d\d"  # the day
    r"([ T]\d\d:\d\d(:\d\d(\.\d+)?)?"  # optionally a time,
    r" ?(Z|[+-]\d\d:?\d\d)?)?"  # which may name its zone
)
_SPACE_BEFORE_ZONE = re.compile(r" (?=[Z+-])")


def clean(cell: str) -> str:
    """Return the cell without outer spaces or formula escaping, and with its accents composed."""
    return unescape_formula(unicodedata.normalize("NFC", cell.strip()))


def is_missing(cell: str) -> bool:
    """Tell whether the cell is empty, or is a usual spelling of a missing value, such as NA."""
    return cell.casefold() in _MISSING_VALUES and cell != "Na"  # Na is sodium.


def is_numeral(cell: str) -> bool:
    """Tell whether the cell is meant as a number, in any country's notation."""
    if not _NUMERAL.fullmatch(cell):
        return False
    if cell.count(".") < 2:
        return True
    # Dates, versions and addresses have several points too.
    return bool(_POINTS_AS_THOUSANDS.fullmatch(cell)) and not _IP_ADDRESS.fullmatch(cell)


def is_iso_date(cell: str) -> bool:
    """Tell whether the cell is an ISO 8601 date. `dates.py` reads the other spellings."""
    return bool(_ISO_DATE.fullmatch(cell))


def iso_date_to_seconds(cell: str) -> float | None:
    """Return an ISO 8601 date as seconds since 1970, or else None. The default zone is UTC."""
    try:
        moment = datetime.fromisoformat(_SPACE_BEFORE_ZONE.sub("", cell))
    except ValueError:
        return None
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp()


def is_ambiguous(cell: str) -> bool:
    """Tell whether a number's one separator could mark either decimals or thousands: 1,234."""
    return bool(_AMBIGUOUS_NUMBER.fullmatch(cell))


def required_decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the decimal marks that the cells require: 1.5 requires a point, and 1,234 neither."""
    required_marks = set()
    for cell in filter(is_numeral, cells):
        numeral = cell.rstrip("% ")
        possible_marks = [mark for mark in ".," if to_number(numeral, mark) is not None]
        if len(possible_marks) == 1:
            required_marks.add(possible_marks[0])
    return required_marks


def to_number(cell: str, decimal_mark: str) -> float | None:
    """Return the cell's value, NaN if it is missing, or None if it is no number with this mark."""
    if is_missing(cell):
        return float("nan")
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if _WITH_THOUSANDS[decimal_mark].fullmatch(cell):
        # The thousands separators are all that is not a digit, a sign or the decimal mark.
        cell = re.sub(rf"[^\d+\-{decimal_mark}]", "", cell)
    if decimal_mark == "," and "." in cell:
        return None
    cell = cell.replace(decimal_mark, ".")
    return float(cell) if _FLOAT.fullmatch(cell) else None
