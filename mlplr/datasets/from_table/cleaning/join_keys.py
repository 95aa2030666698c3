"""Find the columns on which two sheets are joined: by their names, or else by their values.

Each row of the `left` sheet is to be matched with one row of the `right` sheet, the joined file.
"""

from collections.abc import Callable
from itertools import filterfalse
from typing import NamedTuple

from mlplr.datasets.from_table.cleaning.keys import value_key
from mlplr.datasets.from_table.columns import find_column, quoted_names
from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.questions import ask


class _Match(NamedTuple):
    """A column of each sheet, and how well the right one serves to look up the left one."""

    left: int
    right: int
    share_found: float  # of the left column's distinct values
    is_unique: bool  # whether no value recurs in the right column

    @property
    def quality(self) -> tuple[float, bool]:
        return self.share_found, self.is_unique

    @property
    def is_perfect(self) -> bool:
        return self.share_found == 1 and self.is_unique


def find_key_columns(
    left: Sheet, right: Sheet, find_id: Callable[[], list[int]]
) -> tuple[list[int], list[int]]:
    """Return the key columns of both sheets: those with the same name in both.

    If there are none, the key is the column of `right` that holds the ids of `left`, or failing
    that, the values of one of its text columns. `find_id` returns the columns of the id.
    """
    left_on = []
    right_on = []
    for right_column, name in enumerate(right.names):
        left_column = find_column(left, name) if name else None
        if left_column is not None:
            left_on.append(left_column)
            right_on.append(right_column)
    if left_on:
        return left_on, right_on

    matches = _best_matches(left, right, find_id())
    if not matches:
        raise InputError(
            f"{right.path} shares no column with {left.path}, by name or by values: give the key "
            "the same name in both, or name it with --id, and spell its values alike"
        )
    if len(matches) > 1 and matches[0].is_perfect:
        _ask_which_key(left, right, matches)
    return [matches[0].left], [matches[0].right]


def _best_matches(left: Sheet, right: Sheet, id_columns: list[int]) -> list[_Match]:
    """Return the pairs of columns that are equally likely to be the key."""
    starts_with_row_numbers = not right.names[0] and right.is_numeric(0)  # as pandas saves them
    right_columns = list(range(1 if starts_with_row_numbers else 0, len(right.names)))

    # A key usually comes first. Then only a column of the same values can be mistaken for it, and
    # a wide file need not be searched.
    at_first_column = _find_matches(left, id_columns, right, right_columns[:1])
    if len(id_columns) == 1 and any(match.is_perfect for match in at_first_column):
        return at_first_column + _reorderings(right, at_first_column[0], right_columns[1:])

    matches = _find_matches(left, id_columns, right, right_columns)
    if not any(match.is_perfect for match in matches):
        # Numbers are left out, since two columns of small numbers often agree by chance.
        text_columns = list(filterfalse(left.is_numeric, range(len(left.names))))
        matches += _find_matches(left, text_columns, right, right_columns)
    best_quality = max((match.quality for match in matches), default=None)
    return [match for match in matches if match.quality == best_quality]


def _find_matches(
    left: Sheet, left_columns: list[int], right: Sheet, right_columns: list[int]
) -> list[_Match]:
    """Return the pairs of columns that have a value in common."""
    if not any(left.is_numeric(column) for column in left_columns):
        right_columns = list(filterfalse(right.is_parsed_as_numbers, right_columns))
    right.load_text(right_columns)
    left_values = {column: _keys(left, column) for column in left_columns}
    matches = []
    for right_column in right_columns:
        right_values = _keys(right, right_column)
        is_unique = len(right.values(right_column)) == len(right)
        for left_column, values in left_values.items():
            n_found = len(values & right_values)
            if n_found:
                matches.append(_Match(left_column, right_column, n_found / len(values), is_unique))
    return matches


def _reorderings(right: Sheet, match: _Match, columns: list[int]) -> list[_Match]:
    """Return a match for each of the columns that has the matched one's values in another order.

    A column that numbers the rows from 1 has the same values as ids from 1 in any order.
    """
    keys = _keys(right, match.right)
    reorderings = []
    for column in columns:
        starts_with_keys = all(value_key(cell) in keys for cell in right.head(column))
        if not starts_with_keys or _keys(right, column) != keys:
            continue
        if (right.text(column) != right.text(match.right)).any():
            reorderings.append(match._replace(right=column))
    return reorderings


def _keys(sheet: Sheet, column: int) -> set[str]:
    return {value_key(cell) for cell in sheet.values(column) if cell}


def _ask_which_key(left: Sheet, right: Sheet, matches: list[_Match]) -> None:
    answers = {}
    for match in matches:
        left_name = quoted_names(left, [match.left])
        right_name = quoted_names(right, [match.right])
        answers[f"give {right_name} the name of {left_name}"] = "if they are the key"
    columns = quoted_names(right, dict.fromkeys(match.right for match in matches))
    finding = f"it can be joined to {left.path} in several ways, on {columns}"
    ask(right.place(), finding, answers)
