"""Keys: the values of id, group, fold and join columns, which say which rows belong together.

Numbers and dates are normalised, so that 3 equals 3.0. One key may be made of several columns.
"""

import re
from collections.abc import Callable, Hashable, Iterable
from datetime import UTC, datetime, time

from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.io.tables.cells import is_iso_date, iso_date_to_seconds
from mlplr.io.tables.derived import rewrite_columns, with_text_column

KEY_SEPARATOR = "/"  # A combined key is `B1/water`, in a column named `base/solvent`.
# A number with a decimal point or comma. A zero-padded one such as 007 is a code, and a comma
# before exactly three digits may mark thousands, so neither matches.
_DECIMAL = re.compile(r"(?P<whole>-?(?:0|[1-9]\d*))(?:\.|,(?!\d{3}$))(?P<fraction>\d*)")


def value_key(cell: str) -> str:
    """Return a number or a date in a canonical form, such as 3 for 3.0. Other cells stay."""
    number = _DECIMAL.fullmatch(cell)
    if number:
        fraction = number["fraction"].rstrip("0")
        return f"{number['whole']}.{fraction}" if fraction else number["whole"]
    has_time_of_day = ":" in cell and is_iso_date(cell)
    seconds = iso_date_to_seconds(cell) if has_time_of_day else None
    if seconds is None:
        return cell
    moment = datetime.fromtimestamp(seconds, UTC)
    is_midnight = moment.time() == time.min
    return moment.date().isoformat() if is_midnight else moment.isoformat()


def with_one_spelling(
    sheet: Sheet, columns: Iterable[int], key: Callable[[str], Hashable] = value_key
) -> Sheet:
    """Return the sheet with cells of equal `key`, such as 3 and 3.0, spelt as the first of them."""
    for column in columns:
        first_spellings: dict[Hashable, str] = {}
        spellings = {
            cell: first_spellings.setdefault(key(cell), cell) for cell in sheet.values(column)
        }
        sheet = rewrite_columns(sheet, [column], spellings.__getitem__)
    return sheet


def with_key_column(sheet: Sheet, parts: list[int]) -> tuple[Sheet, int]:
    """Return the sheet, and the one column that holds the key made of the columns in `parts`.

    If there are several parts, that column is appended, with values such as `B1/water`. A blank
    part is a value of its own, as in the control `B1/`.
    """
    if len(parts) == 1:
        return sheet, parts[0]
    sheet.load_text(parts)
    rows = list(zip(*(sheet.text(column) for column in parts), strict=True))
    for row, cells in enumerate(rows):
        if not any(cells):
            raise InputError(
                f"{sheet.place(row, parts[0])} is empty, and so is the rest of its key: fill it "
                "in, with a word such as none if the row is a control"
            )
    keys = [KEY_SEPARATOR.join(cells) for cells in rows]
    name = KEY_SEPARATOR.join(sheet.names[column] for column in parts)
    if len(set(keys)) < len(set(rows)):
        raise InputError(
            f"{sheet.path}: {KEY_SEPARATOR} in the values of {name} makes different keys look the "
            "same: replace it"
        )
    key_column = len(sheet.names)
    return with_text_column(sheet, name, keys), key_column
