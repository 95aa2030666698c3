"""Find the columns of a score table, by what their names suggest or by what the user gave.

A *role* is what a column holds: "dataset" or "method" names, "fold" or "repeat" numbers, or a
"summary" of other scores. A `Sheet` is the table as read from its file, and its columns are given
by their index, from 0.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from mlplr._names import match_name
from mlplr.analysis.selection import split_lists
from mlplr.errors import InputError
from mlplr.io.tables import Sheet

# Each pattern must match a whole name, in lower case and with single spaces for any punctuation.
_NAME_PATTERN_BY_ROLE = {
    # Such as "Data set", "task_id" or "id".
    "dataset": r"(data ?sets?|data|tasks?|problems?|benchmarks?|instances?)( ?(name|id))?|id",
    # Such as "Algorithms" or "classifier_name".
    "method": r"(method|algorithm|algo|classifier|model|approach|learner|estimator|ranker)"
    r"(s|es)?( ?(name|id))?",
    # Such as "cv_fold" or "Split no.".
    "fold": r"(cv )?(fold|split)( ?(id|no|number))?",
    # Such as "seed" or "run_id".
    "repeat": r"(repeat|repetition|rep|run|seed|resample|iteration|trial)( ?(id|no|number))?",
    # Such as "Mean", "Avg. rank", or "R_j", which is the usual symbol for the average rank.
    "summary": r"(mean|average|avg|median|overall|total|sum|std|sd|wins|r j|ranks?)"
    r"( (ranks?|dev|score|tau|accuracy))?",
}
_PUNCTUATION_OR_SPACE = re.compile(r"[\W_]+")


def has_role(name: str, role: str) -> bool:
    """Return whether the name of a column or a row suggests this role."""
    normalized = _PUNCTUATION_OR_SPACE.sub(" ", name.casefold()).strip()
    return bool(re.fullmatch(_NAME_PATTERN_BY_ROLE[role], normalized))


def has_role_after_prefix(name: str, role: str) -> bool:
    """Return whether a name suggests this role, perhaps after a first word, as in `Key_Fold`."""
    without_first_word = _PUNCTUATION_OR_SPACE.split(name, maxsplit=1)[-1]
    return has_role(name, role) or has_role(without_first_word, role)


def columns_with_role(sheet: Sheet, role: str) -> list[int]:
    """Return the columns with this role. A bare `id` comes last: it may only number the rows."""
    columns = [column for column, name in enumerate(sheet.names) if has_role(name, role)]
    return sorted(columns, key=lambda column: sheet.names[column].casefold() == "id")


def find_column(sheet: Sheet, name_or_number: str) -> int:
    """Return the column that the user gave by its name, or by its number from 1."""
    is_number = name_or_number.isdecimal() and name_or_number not in sheet.names
    if is_number and 1 <= int(name_or_number) <= len(sheet.names):
        return int(name_or_number) - 1
    name = match_name(name_or_number, sheet.names, f"column of {sheet.path}")
    return sheet.names.index(name)


def column_name(sheet: Sheet, name_or_number: str | None) -> str | None:
    """Return the name of the column that the user gave, or the given number if it is unnamed."""
    if name_or_number is None:
        return None
    return sheet.names[find_column(sheet, name_or_number)] or name_or_number


def drop_ignored_columns(sheet: Sheet, ignore: Sequence[str]) -> tuple[Sheet, list[str]]:
    """Return the sheet without the columns in `--ignore`, and the names that match no column."""
    dropped = set()
    unmatched = []
    for pattern in split_lists(ignore, sheet.names):
        columns = _matching_columns(sheet, pattern)
        dropped.update(columns)
        if not columns:
            unmatched.append(pattern)
    kept = [column for column in range(len(sheet.names)) if column not in dropped]
    if not kept:
        raise InputError(f"--ignore leaves no column of {sheet.path}: name fewer")
    if dropped:
        sheet = sheet.select_columns(kept)
    return sheet, unmatched


def _matching_columns(sheet: Sheet, pattern: str) -> list[int]:
    """Return the columns that match a name, a number from 1, or a wildcard such as `*_std`."""
    # The exact name comes first, so "2" means a column named 2 rather than the second column.
    if pattern in sheet.names:
        return [sheet.names.index(pattern)]
    return [
        column
        for column, name in enumerate(sheet.names)
        if pattern == str(column + 1) or fnmatchcase(name.casefold(), pattern.casefold())
    ]
