"""Convert a long or a wide table to *records*: a data frame with one row for each score.

A long table has a column of method names, and a wide table has a column of scores for each method.
The records' columns are `dataset`, `method`, `fold`, `repeat` and `score`. All but `score` hold
text, which for `fold` and `repeat` is empty if the table has no such column. The index is the
score's row in the `Sheet`, which is the table as read from its file.
"""

import re

import pandas as pd

from mlplr._names import format_names, match_name
from mlplr.analysis.third_party_tables.columns import columns_with_role, has_role_after_prefix
from mlplr.errors import InputError
from mlplr.io.tables import Sheet

LAYOUT_ADVICE = (
    "give a column of datasets and a column of scores for each method, or else columns named "
    "dataset and method and a column of scores"
)
_COUNTER_ROLES = ("fold", "repeat")  # the kinds of column that number the runs
# Such as "0.83 (2)" or "*0.83": text that is meant as a score, though it is not a number.
_STARTS_WITH_NUMBER = re.compile(r"\W*\d")


def long_table_records(
    sheet: Sheet, metric: str | None, dataset_column: int, method_column: int
) -> tuple[pd.DataFrame, str]:
    """Return the records of a long table, and the name of its metric.

    If the table says how many folds each repeat should have, the column `n_folds` holds that.
    """
    score_column = _find_score_column(sheet, metric, {dataset_column, method_column})
    records = pd.DataFrame(
        {"dataset": _names_in(sheet, dataset_column), "method": _names_in(sheet, method_column)}
    )
    used_columns = {dataset_column, method_column, score_column}
    for role in _COUNTER_ROLES:
        counter_columns = [
            column
            for column, name in enumerate(sheet.names)
            if has_role_after_prefix(name, role) and column not in used_columns
        ]
        records[role] = _joined_text(sheet, counter_columns)
    records["score"] = sheet.numbers(score_column)
    # A results file that a spreadsheet has saved again has the number of folds in `folds`.
    if "fold" in sheet.names and "folds" in sheet.names:
        records["n_folds"] = sheet.numbers(sheet.names.index("folds"))
    return records, sheet.names[score_column] or "score"


def wide_table_records(sheet: Sheet, name_columns: list[int]) -> tuple[pd.DataFrame, list[str]]:
    """Return the records of a wide table, and notes on any columns that were left out.

    The first of `name_columns` names the datasets, and the others are skipped. If there is none,
    the column of datasets is guessed.
    """
    dataset_column = name_columns[0] if name_columns else _guess_dataset_column(sheet)
    keys = pd.DataFrame({"dataset": _names_in(sheet, dataset_column)})
    used_columns = {dataset_column, *name_columns}
    for role in _COUNTER_ROLES:
        counter_columns = columns_with_role(sheet, role)
        keys[role] = _joined_text(sheet, counter_columns)
        used_columns.update(counter_columns)
    if not sheet.names[0]:  # pandas and R write the row numbers first, under an empty name.
        used_columns.add(0)

    records_of_methods = []
    text_columns = []
    for column, name in enumerate(sheet.names):
        if column in used_columns:
            continue
        if not name:
            raise InputError(f"{sheet.place(column=column)} has no name: name its method")
        if _holds_scores(sheet, column):
            records_of_methods.append(keys.assign(method=name, score=sheet.numbers(column)))
        else:
            text_columns.append(name)
    if not records_of_methods:
        raise InputError(f"{sheet.path} has no column of scores: {LAYOUT_ADVICE}")
    notes = []
    if text_columns:
        notes.append(f"Left out for holding no numbers: {format_names(text_columns)}.")
    return pd.concat(records_of_methods), notes


def _find_score_column(sheet: Sheet, metric: str | None, name_columns: set[int]) -> int:
    """Return a long table's column of scores: `metric`, or else `tau`, or else the only one."""
    used_columns = {*name_columns, *columns_with_role(sheet, "dataset")}
    candidates = {}
    for column, name in enumerate(sheet.names):
        if not name or column in used_columns:
            continue
        is_counter = any(has_role_after_prefix(name, role) for role in _COUNTER_ROLES)
        if is_counter and name != metric:
            continue
        if sheet.is_numeric(column):
            candidates[name] = column

    if not candidates:
        raise InputError(f"{sheet.path} has no column of scores: {LAYOUT_ADVICE}")
    if metric:
        return candidates[match_name(metric, candidates, "metric")]
    if "tau" in candidates:
        return candidates["tau"]
    if len(candidates) > 1:
        raise InputError(
            f"{sheet.path} has scores in {format_names(candidates)}: choose with --metric"
        )
    [only_column] = candidates.values()
    return only_column


def _guess_dataset_column(sheet: Sheet) -> int:
    """Return the column that names a wide table's rows, when no column's name says so."""
    if not sheet.is_numeric(0):
        return 0
    if sheet.names[0]:
        raise InputError(
            f"{sheet.place(column=0)} holds numbers, where the names of the datasets belong: add a "
            "column of names, or pass --dataset-column 1 if these are the names"
        )
    # The first column holds row numbers. They serve as names, unless text follows them.
    if len(sheet.names) > 1 and not sheet.is_numeric(1):
        return 1
    return 0


def _holds_scores(sheet: Sheet, column: int) -> bool:
    if sheet.is_numeric(column):
        return True
    # Malformed scores must be refused when they are read, rather than left out as a text column.
    _, distinct_cells = sheet.distinct(column)
    return any(_STARTS_WITH_NUMBER.match(cell) for cell in distinct_cells)


def _names_in(sheet: Sheet, column: int) -> pd.Series:
    """Return a column of names. Those that differ only in letter case get the first spelling."""
    names = pd.Series(sheet.text(column))
    is_empty = names == ""
    if is_empty.any():
        raise InputError(f"{sheet.place(is_empty.idxmax(), column)} is empty: name it")
    return names.groupby(names.str.casefold()).transform("first")


def _joined_text(sheet: Sheet, columns: list[int]) -> list[str]:
    """Return each row's cells in these columns, joined by spaces."""
    if not columns:
        return [""] * len(sheet)
    texts = [sheet.text(column) for column in columns]
    return [" ".join(cells) for cells in zip(*texts, strict=True)]
