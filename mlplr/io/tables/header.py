"""Build column names from a header of several rows, and recognise names such as A_std.

A column's headings are the header cells above it, from the top down. Here the last column has the
headings ["yield", "B"], because "yield" spans two columns:

    id,yield,
      ,A    ,B
"""

import re
from collections import Counter
from itertools import pairwise, zip_longest

# The end of a name such as A_std, "A (sd)" or "A ±".
_SPREAD_SUFFIX = re.compile(
    r"([\W_]+(sd|std(dev|ev|err)?|sem?|var|ci|err(or)?|n)"  # an abbreviation after a separator,
    r"|[\s_(]*(±|\+/?-))"  # or a plus-minus sign,
    r"\W*$",  # and then only punctuation
    re.IGNORECASE,
)


def column_headings(header_rows: list[list[str]]) -> list[list[str]]:
    """Return each column's headings. A heading spans the empty cells to its right."""
    headings = [list(cells) for cells in zip_longest(*header_rows, fillvalue="")]
    n_rows = len(header_rows)
    for left, current in pairwise(headings):
        # In a header of several rows, no heading spans a column whose own headings are all empty.
        if n_rows > 1 and not any(current):
            continue
        n_empty_above = next((row for row, heading in enumerate(current) if heading), n_rows)
        current[:n_empty_above] = left[:n_empty_above]
    return headings


def names_from_headings(headings: list[list[str]]) -> list[str]:
    """Name each column by as many of its headings as it takes to tell it from the others.

    Columns whose headings are all the same are numbered: "rank 1", "rank 2".
    """
    names = [column[0] for column in headings]
    n_rows = max(map(len, headings), default=0)
    # Each pass appends one more heading to the ambiguous names. The extra last pass numbers them.
    for row in range(1, n_rows + 1):
        n_columns_named = Counter(names)
        n_extended: Counter[str] = Counter()
        for column, name in enumerate(names):
            is_unique = bool(name) and n_columns_named[name] == 1
            if is_unique or not any(headings[column]):
                continue
            n_extended[name] += 1
            suffix = headings[column][row] if row < n_rows else n_extended[name]
            names[column] = f"{name} {suffix}".strip()
    return names


def spread_column_names(names: list[str]) -> list[str]:
    """Return the names that give another column's spread or sample size, as A_std does for A."""
    spread_names = []
    for name in names:
        stem = _SPREAD_SUFFIX.sub("", name)
        if stem != name and stem in names:
            spread_names.append(name)
    return spread_names
