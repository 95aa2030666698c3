"""Empty the cells that hold a marker: a file's own code for a missing value, such as -99.

`--missing` names the markers in features, and `--unranked` those in the target.
"""

import re
from collections.abc import Callable, Collection

from mlplr.datasets.from_table.cleaning.units import holds_measurements
from mlplr.datasets.from_table.columns import as_list
from mlplr.datasets.from_table.options import Names
from mlplr.io.tables import Sheet
from mlplr.io.tables.cells import to_number
from mlplr.io.tables.derived import rewrite_columns
from mlplr.io.tables.quantities import split_quantity

# The comma in -99,0. One that is followed by three digits may be a thousands separator.
_DECIMAL_COMMA = re.compile(r",(?=\d{1,2}$)")


def marker_matcher(markers: Names | None, *, with_units: bool = False) -> Callable[[str], bool]:
    """Return a function that tells whether a cell is one of the markers.

    Letter case is ignored, and numbers compare as values, so -99 also matches -99.0. With
    `with_units`, it matches `-99 mg` too.
    """
    spellings = {marker.casefold() for marker in as_list(markers)}
    numbers = {to_number(spelling, ".") for spelling in spellings} - {None}

    def is_marker(cell: str) -> bool:
        if cell.casefold() in spellings:
            return True
        if not numbers:
            return False
        number, unit = split_quantity(cell)
        if unit and not with_units:
            return False
        return to_number(_DECIMAL_COMMA.sub(".", number), ".") in numbers

    return is_marker


def without_markers(sheet: Sheet, columns: Collection[int], markers: Names | None) -> Sheet:
    """Return the sheet with an empty cell in place of each marker in these columns."""
    if not markers:
        return sheet
    sheet = _emptied(sheet, columns, marker_matcher(markers))
    # In a column of categories, such as `0 days` and `never`, the 0 is part of a name.
    quantities = [column for column in columns if holds_measurements(sheet, column)]
    return _emptied(sheet, quantities, marker_matcher(markers, with_units=True))


def _emptied(sheet: Sheet, columns: Collection[int], is_marker: Callable[[str], bool]) -> Sheet:
    return rewrite_columns(sheet, columns, lambda cell: "" if is_marker(cell) else cell)
