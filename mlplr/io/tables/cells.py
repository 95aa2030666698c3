"""What one cell says: a text, a number, or nothing."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

from mlplr.io.writing import unescape_formula

_ERRORS = {"#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!", "#spill!", "#calc!"}
# Stands in a cell whose formula has no saved result. Only a column in use is refused for it.
UNSAVED = "#unsaved!"
MISSING_WORDS = {"", "?", "-", "\N{EN DASH}", "na", "n/a", "<na>", "nan", "null", UNSAVED, *_ERRORS}
DECIMAL_MARKS = {"point": ".", "comma": ","}

_PLAIN = re.compile(r"[+-]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[+-]?\d++)?|inf|infinity)", re.IGNORECASE)
# Wider than what is read: a column of these is meant as numbers, and must not pass for text.
_NUMERAL = re.compile(
    r"[(+\-\N{MINUS SIGN}]?[$€£]? ?"
    r"(?:[.,]?\d++(?:[.,]\d*+|['\s]\d{3})*+(?:e[+-]?\d++)?|inf|infinity)"
    r"\s?[%$€£)\-]?",
    re.IGNORECASE,
)
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[,'\s]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[.'\s]\d{3})+(?:,\d*)?"),
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[+-]\d\d:?\d\d)?)?")
_EITHER_WAY = re.compile(r"[+\-\N{MINUS SIGN}]?[1-9]\d{0,2}[.,]\d{3}")


def clean(cell: str) -> str:
    """Without outer spaces or the apostrophe that guards a formula, and with accents composed."""
    return unescape_formula(unicodedata.normalize("NFC", cell.strip()))


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING_WORDS and cell != "Na"  # That one is sodium.


def is_numeral(cell: str) -> bool:
    """Whether a cell is meant as a number, in any country's spelling."""
    return bool(_NUMERAL.fullmatch(cell))


def is_date(cell: str) -> bool:
    """Only ISO 8601 counts, since 01/02/2024 has two meanings."""
    return bool(_DATE.fullmatch(cell))


def to_seconds(cell: str) -> float | None:
    """A date as seconds since 1970, in UTC unless it names its zone. None if it is no date."""
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", cell))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def is_ambiguous(cell: str) -> bool:
    """Whether a number's one mark could set off either decimals or thousands, as in 1,234."""
    return bool(_EITHER_WAY.fullmatch(cell))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell needs in order to be a number."""
    numerals = (cell.rstrip("% ") for cell in cells if is_numeral(cell))
    readings = ([mark for mark in ".," if to_number(cell, mark) is not None] for cell in numerals)
    return {marks[0] for marks in readings if len(marks) == 1}


def to_number(cell: str, mark: str) -> float | None:
    """A cell's value under a decimal mark: NaN if it is missing, None if it is no number."""
    if is_missing(cell):
        return float("nan")
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^\d+\-{mark}]", "", cell)
    if mark == "," and "." in cell:
        return None
    cell = cell.replace(mark, ".")
    return float(cell) if _PLAIN.fullmatch(cell) else None
