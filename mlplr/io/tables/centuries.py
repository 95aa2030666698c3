"""Choose the hundred years that a column's two-digit years stand for, by naming the last one."""

from collections.abc import Collection
from itertools import pairwise

DEFAULT_LAST_YEAR = 2049  # As in spreadsheets, 50 is 1950. For `strptime`, it is 2050.
_MIN_BREAK = 21  # Two years that are this far apart, with none between, may be a column's ends.


def full_year(year: int, last_year: int) -> int:
    """Return the latest year up to `last_year` that ends in the same two digits as `year`."""
    return last_year - (last_year - year) % 100


def find_last_year(years: Collection[int]) -> int | None:
    """Return the last of the hundred years that centre on these, or None if they have no break.

    The years stay from 1950 to 2049, unless that would part neighbours such as 48 and 52.
    """
    ordered = sorted({full_year(year, DEFAULT_LAST_YEAR) for year in years})
    start, end = ordered[-1], ordered[0] + 100
    if end - start < _MIN_BREAK:
        start, end = max(pairwise(ordered), key=lambda pair: pair[1] - pair[0])
    if end - start < _MIN_BREAK:
        return None
    return (start + end) // 2
