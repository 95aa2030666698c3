"""Recognise measurements that are written with their unit, such as `6.69 mg`."""

import re
from collections.abc import Iterable

# A number, then a unit of up to six characters, of which the first is not a digit.
_NUMBER_WITH_UNIT = re.compile(r"[+-]?\d+(?:[.,]\d+)? ?(?P<unit>[^\d\s].{0,5})")


def share_a_unit(cells: Iterable[str]) -> bool:
    """Return whether every cell is a number followed by one and the same unit."""
    units = set()
    for cell in cells:
        match = _NUMBER_WITH_UNIT.fullmatch(cell)
        if not match:
            return False
        units.add(match["unit"])
    return len(units) == 1
