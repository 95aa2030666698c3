"""Find the columns of a score table, by what their names suggest or by what the user gave.

A *role* is what a column holds: "dataset", "method" or "metric" names, "fold" or "repeat" numbers,
a "score" of any metric, or a "description" of the row, such as a model's size. A `Sheet` is the
table as read from its file, and its columns are given by their index, from 0.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from mlplr._names import match_name, split_lists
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
    "metric": r"(metric|measure)( ?name)?",
    "score": r"(metric )?(score|value|result|mean)",
    # Such as "#Params", "Max Tokens" or "No. of classes".
    "description": r"((n|no|num|number|of|total|active|trainable|max|model|hub|embed\w*) )*"
    r"(n|no|param(eter)?s?|size|dim(ension)?s?|tokens|layers|context( length| window)?|[gmt]?flops"
    r"|memory( usage)?|co[2₂]( cost)?|price|year|version|revision|sha|generation|zero shot"
    r"|hub|likes|downloads|votes|95 ci"
    r"|instances|samples|examples|rows|features|attributes|classes|labels)( [kmb]| [mg]b)?",
}
COUNTER_ROLES = ("fold", "repeat")  # the kinds of column that number the runs
_PUNCTUATION_OR_SPACE = re.compile(r"[\W_]+")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


def words_of(name: str) -> list[str]:
    """Return the words of a name in lower case: `testRMSE_1` has test and rmse."""
    spaced = _CAMEL_CASE_BOUNDARY.sub(" ", name)
    return re.findall(r"[^\W\d_]+", spaced.casefold())


def without_brackets(name: str) -> str:
    """Return a name without what it has in brackets, such as a unit."""
    return _IN_BRACKETS.sub(" ", name)


def has_role(name: str, role: str) -> bool:
    """Return whether the name of a column or a row suggests this role."""
    normalized = _PUNCTUATION_OR_SPACE.sub(" ", name.casefold()).strip()
    return bool(re.fullmatch(_NAME_PATTERN_BY_ROLE[role], normalized))


def has_role_after_prefix(name: str, role: str) -> bool:
    """Return whether a name suggests this role, perhaps after a first word, as in `Key_Fold`."""
    without_first_word = _PUNCTUATION_OR_SPACE.split(name, maxsplit=1)[-1]
    return has_role(name, role) or has_role(without_first_word, role)


def is_description(name: str) -> bool:
    """Return whether a column's name suggests a fact about its row, such as `Params (B)`."""
    return name == "#" or has_role(without_brackets(name), "description")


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


def column_names(sheet: Sheet, given: Sequence[str]) -> list[str]:
    """Return the names of the columns that the user listed. An unnamed one keeps its number."""
    items = split_lists(given, sheet.names)
    return [sheet.names[find_column(sheet, item)] or item for item in items]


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
