"""Tell measurements that are written with a unit, such as `6.69 mg`, from names such as `3a`."""

import re
from collections import Counter
from collections.abc import Collection

from mlplr.errors import InputError
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.quantities import split_quantity

# Values that may be names or measurements lose little as categories, if there are only this many.
MAX_LEVELS = 10
MAX_MIXED_UNITS = 3  # such as kg, g and mg. Words after numbers that vary more are no units.
# Such as the compound 3a, 2D or 5G. After a whole number, only g, h, m and s are usually units.
_NUMBER_AND_LETTER = re.compile(r"\d+(?![ghms])[A-Za-z]")


def holds_measurements(sheet: Sheet, column: int) -> bool:
    """Return whether a column holds durations, or numbers that all have the same unit."""
    column_type = sheet.column_type(column)
    if not column_type.unit:
        return False
    cells = sheet.values(column)
    if column_type.kind == "duration":
        may_be_names = len(column_type.formats) > 1  # 70:30 may be a ratio.
    else:
        may_be_names = may_be_codes(cells)
    return not may_be_names or len(cells) > MAX_LEVELS


def may_be_codes(cells: Collection[str]) -> bool:
    """Return whether all the values are like `3a`."""
    return all(is_missing(cell) or _NUMBER_AND_LETTER.fullmatch(cell) for cell in cells)


def common_units(cells: Collection[str]) -> list[str]:
    """Return the few units that most of the cells have, the commonest first, or else none."""
    units = [split_quantity(cell)[1] for cell in cells if not _NUMBER_AND_LETTER.fullmatch(cell)]
    commonest = Counter(filter(None, units)).most_common(MAX_MIXED_UNITS)
    recurring = {unit: count for unit, count in commonest if count > 1}
    return list(recurring) if sum(recurring.values()) > len(cells) / 2 else []


def check_one_unit(sheet: Sheet, columns: Collection[int]) -> None:
    """Refuse columns of scores that do not all have the same unit. Empty ones do not count."""
    units = {column: sheet.column_type(column).unit for column in sorted(columns)}
    with_unit = [column for column, unit in units.items() if unit]
    if not with_unit:
        return
    first = with_unit[0]
    for column, unit in units.items():
        if unit != units[first] and not all(map(is_missing, sheet.values(column))):
            raise InputError(
                f"{sheet.place(column=first)} is in {units[first]}, but {sheet.names[column]!r} "
                f"is {f'in {unit}' if unit else 'not'}: write all the scores in one unit"
            )
