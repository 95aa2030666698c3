"""Recognise positions that are written in words, such as `2nd choice`, and make them numbers."""

import re
from collections.abc import Collection

from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.derived import rewrite_columns

_WORDS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
# Each alternative captures the position.
_ORDINAL = re.compile(
    r"(?:(?:choice|rank|place|position|#)\s?(\d+)"  # choice 2
    r"|(\d+)(?:st|nd|rd|th)"  # 2nd
    rf"|({'|'.join(_WORDS)}))"  # second
    r"(?:\s\D*)?",  # Any words may follow.
    re.IGNORECASE,
)
_NUMBER_WITH_CAPTION = re.compile(r"(\d+)(?:\.|\.?\s[-(=]\D*)")  # `1.`, `1 (best)` or `1 - Poor`


def holds_ordinals(sheet: Sheet, columns: Collection[int]) -> bool:
    """Return whether most of the distinct texts in these columns are ordinals."""
    cells = {cell for column in columns for cell in sheet.unparsed_values(column)}
    texts = [cell for cell in cells if not (is_missing(cell) or cell.isdecimal())]
    ordinals = [text for text in texts if _position_in(text)]
    return len(ordinals) > len(texts) / 2


def with_ordinals_as_numbers(sheet: Sheet, columns: Collection[int]) -> Sheet:
    """Return the sheet with `2` in place of `2nd choice`, and so on, in these columns."""
    return rewrite_columns(sheet, columns, lambda cell: _position_in(cell) or cell)


def _position_in(cell: str) -> str | None:
    """Return the digits of the position that an ordinal names, or None for any other cell."""
    match = _ORDINAL.fullmatch(cell) or _NUMBER_WITH_CAPTION.fullmatch(cell)
    if not match:
        return None
    position = next(group for group in match.groups() if group).lower()
    if position in _WORDS:
        return str(_WORDS.index(position) + 1)
    return position
