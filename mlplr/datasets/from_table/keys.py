"""Compare the cells of id, group, fold and join columns as values, so that 3 equals 3.0."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, time

from mlplr.io.tables import Sheet
from mlplr.io.tables.cells import is_date, to_seconds
from mlplr.io.tables.derived import rewritten

# A padded number such as 007 is a code, and a comma before three digits may mark thousands.
_DECIMAL = re.compile(r"(?P<whole>-?(?:0|[1-9]\d*))(?:\.|,(?!\d{3}$))(?P<fraction>\d*)")


def value_key(cell: str) -> str:
    """Return one text for all spellings of a number or a date. Other cells stay as they are."""
    number = _DECIMAL.fullmatch(cell)
    if number:
        fraction = number["fraction"].rstrip("0")
        return f"{number['whole']}.{fraction}" if fraction else number["whole"]
    seconds = to_seconds(cell) if ":" in cell and is_date(cell) else None
    if seconds is None:
        return cell
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.date().isoformat() if moment.time() == time.min else moment.isoformat()


def with_one_spelling(sheet: Sheet, columns: Iterable[int]) -> Sheet:
    """Return the sheet with each value of these columns spelt as it is where it first occurs."""
    for column in columns:
        sheet = _respelt(sheet, column)
    return sheet


def _respelt(sheet: Sheet, column: int) -> Sheet:
    first_spelling: dict[str, str] = {}
    return rewritten(sheet, [column], lambda cell: first_spelling.setdefault(value_key(cell), cell))
