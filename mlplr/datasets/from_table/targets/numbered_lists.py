"""Remove the numbers from rankings such as `1. Tea; 2. Milk`, or lines such as `Rank 1: Tea`."""

import re
from collections import defaultdict
from itertools import chain
from typing import NamedTuple

from mlplr.datasets.from_table.labels import MAX_SAMPLED_CELLS
from mlplr.rankings.notation import in_quotes

_NUMBERED_ITEM = re.compile(
    r"""
    (?: [^\W\d]+ \s )? \#?                       # Rank 1, #1
    (?P<number> \d{1,3} )
    (?: (?:st|nd|rd|th) (?: \s [^\W\d]+ )? )?    # 1st, 1st choice
    (?:
        \s? [:.)] (?: \s+ | (?=\D) | $ )         # The point in 1.5 ends no number,
      | \s [-\u2013] (?: \s+ | $ )               # and nor does the dash in 2-butanol.
    )
    (?P<label> .* )
    """,
    re.VERBOSE,
)


class _Item(NamedTuple):
    number: int
    label: str


def are_numbered(cells: list[str], separator: str) -> bool:
    """Return whether cells have items with numbers, and those numbers are positions.

    In `Plan 2: rent; Plan 1: buy` they may be part of the names. So either the numbers must follow
    the order of the items, or some label must have different numbers in different cells.
    """
    lists = [_numbered_items(cell, separator) for cell in cells[:MAX_SAMPLED_CELLS]]
    numbers_by_cell = [[item.number for item in items] for items in lists if items]
    if all(len(set(numbers)) < 2 for numbers in numbers_by_cell):
        return False
    if all(numbers[0] <= 1 and numbers == sorted(numbers) for numbers in numbers_by_cell):
        return True
    distinct_items = set(chain.from_iterable(lists))
    distinct_labels = {item.label for item in distinct_items}
    return len(distinct_items) > len(distinct_labels)


def without_numbering(cell: str, separator: str) -> str:
    """Turn `1. Tea; 2. Milk; 2. Soda` into `Tea;Milk=Soda`. Return any other cell unchanged."""
    items = _numbered_items(cell, separator)
    if not items:
        return cell
    labels_by_number = defaultdict(list)
    for number, label in sorted(items):
        if label:  # A form may list the positions that were left empty.
            labels_by_number[number].append(in_quotes(label) if separator in label else label)
    return separator.join("=".join(labels) for labels in labels_by_number.values())


def _numbered_items(cell: str, separator: str) -> list[_Item]:
    """Return a cell's items, or none if it does not start with a number.

    A part without a number belongs to the label before it, as in `1. Fast, free, 2. Cheap`.
    """
    items = []
    for part in filter(str.strip, cell.split(separator)):
        match = _NUMBERED_ITEM.fullmatch(part.strip())
        if match:
            items.append(_Item(int(match["number"]), match["label"]))
        elif items:
            number, label = items.pop()
            items.append(_Item(number, f"{label}{separator}{part}".strip()))
        else:
            break
    return items
