"""A file's own ways to write a gap or a place."""

import re
from collections.abc import Callable, Collection

from mlplr.datasets.table.columns import items
from mlplr.datasets.table.options import Names
from mlplr.sheets import Sheet, is_missing
from mlplr.sheets.cells import to_number
from mlplr.sheets.widened import rewritten

_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_PLACE = re.compile(
    r"(?:(?:choice|rank|place|position|#) ?(\d+)|(\d+)(?:st|nd|rd|th|\.)?|"
    rf"({'|'.join(_WORDS)}))(?: \D*)?",
    re.IGNORECASE,
)


def marked(marks: Names | None) -> Callable[[str], bool]:
    """A test for these values, whatever their letter case. -99 also matches -99.0."""
    words = {mark.casefold() for mark in items(marks)}
    numbers = {to_number(word, ".") for word in words} - {None}
    return lambda cell: (
        cell.casefold() in words
        or (bool(numbers) and to_number(re.sub(r",(?=\d{1,2}$)", ".", cell), ".") in numbers)
    )


def blanked(sheet: Sheet, columns: Collection[int], marks: Names | None) -> Sheet:
    is_marked = marked(marks)
    return rewritten(sheet, columns, lambda c: "" if is_marked(c) else c) if marks else sheet


def names_places(sheet: Sheet, columns: Collection[int]) -> bool:
    """Whether all cells spell out a place, as `2nd choice` does, and not all by a bare number."""
    words = {w for c in columns if not sheet.is_plain(c) for w in sheet.distinct(c)[1]}
    words = {word for word in words if not is_missing(word)}
    if all(word.replace(".", "").isdecimal() for word in words) or not all(map(_place, words)):
        return False
    # Each place has one spelling, and one is the first: 5 ml and 10 ml are no places.
    places = {int(_place(word)) for word in words}
    return min(places) == 1 and max(places) <= len(columns) and len(places) == len(words)


def with_places(sheet: Sheet, columns: Collection[int]) -> Sheet:
    return rewritten(sheet, columns, lambda cell: _place(cell) or cell)


def _place(cell: str) -> str:
    if not (found := _PLACE.fullmatch(cell)):
        return ""
    return found[1] or found[2] or str(_WORDS.index(found[3].lower()) + 1)
