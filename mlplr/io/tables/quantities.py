"""Split a quantity, which is a number with a unit such as `6.69 mg` or `$12`, into those two."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from mlplr.io.tables.cells import is_numeral

_NUMBER = r"(?:\d++(?:[.,]\d++|['\s]\d{3})*+|[.,]\d++)(?:[eE][+-]?\d++)?+"
_SIGN = r"[+\-\N{MINUS SIGN}]?"
# A unit is one short word that starts with a letter or a symbol. In 4-Me, the 4 is no amount.
_UNIT = r"(?:[^\W\d_]|[°℃℉‰$€£¥₹])[^\s>=,;]{0,11}"
_UNIT_LAST = re.compile(rf"(?P<sign>{_SIGN})(?P<number>{_NUMBER})\s?(?P<unit>{_UNIT})")
_CURRENCY_FIRST = re.compile(rf"(?P<sign>{_SIGN})(?P<unit>[$€£¥₹])\s?(?P<number>{_SIGN}{_NUMBER})")
_ORDINAL_SUFFIXES = ("st", "nd", "rd", "th")
_PLURAL = re.compile(r"(?<=[a-z]{3})s$|(?<=^[hy]r)s$|(?<=^lb)s$")  # days and hrs, but not ms


def split_quantity(cell: str) -> tuple[str, str]:
    """Return the cell's number and its unit. Any other cell comes back whole, with no unit."""
    match = _UNIT_LAST.fullmatch(cell) or _CURRENCY_FIRST.fullmatch(cell)
    if not match or match["unit"] in _ORDINAL_SUFFIXES:
        return cell, ""
    # Normalising makes the micro sign and the Greek mu one letter.
    unit = unicodedata.normalize("NFKC", match["unit"])
    return match["sign"] + match["number"], _PLURAL.sub("", unit)


def commonest_unit(cells: Iterable[str]) -> str:
    """Return the commonest unit of the cells that are numbers, which is "" for plain ones."""
    quantities = map(split_quantity, cells)
    counts = Counter(unit for number, unit in quantities if is_numeral(number))
    return max(counts, key=lambda unit: counts[unit], default="")


def shared_unit(cells: Iterable[str]) -> str:
    """Return the unit that every one of the cells has, or "" if there is none."""
    shared = ""
    for cell in cells:
        _, unit = split_quantity(cell)
        if not unit or shared not in ("", unit):
            return ""
        shared = unit
    return shared
