"""A file's own ways to write a gap or a place."""

import re
from collections.abc import Callable, Collection

from mlplr.datasets.from_table.columns import items
from mlplr.datasets.from_table.options import Names
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import to_number
from mlplr.io.tables.derived import rewritten

_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_PLACE = re.compile(
    r"(?:(?:choice|rank|place|position|#)\s?(\d+)|(\d+)(?:st|nd|rd|th)|"
    rf"({'|'.join(_WORDS)}))(?:\s\D*)?",
    re.IGNORECASE,
)
_EXPLAINED = re.compile(r"(\d+)(?:\.|\.?\s[-(=]\D*)")  # 1. or 1 (best)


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
    """Whether the cells mostly spell out a place, as `2nd choice` does."""
    words = {w for c in columns if not sheet.is_plain(c) for w in sheet.distinct(c)[1]}
    words = {word for word in words if not (is_missing(word) or word.isdecimal())}
    return 2 * sum(bool(_place(word)) for word in words) > len(words)


def with_places(sheet: Sheet, columns: Collection[int]) -> Sheet:
    """Return the sheet with such cells as their numbers."""
    return rewritten(sheet, columns, lambda cell: _place(cell) or cell)


def _place(cell: str) -> str:
    if not (found := _PLACE.fullmatch(cell) or _EXPLAINED.fullmatch(cell)):
        return ""
    place = next(filter(None, found.groups())).lower()
    return str(_WORDS.index(place) + 1) if place in _WORDS else place
