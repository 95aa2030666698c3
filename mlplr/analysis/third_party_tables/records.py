"""Convert a long or a wide table to *records*: a data frame with one row for each score.

The records' columns `dataset`, `method`, `metric`, `fold` and `repeat` hold text, which is empty if
the table does not say. The others are those of `cells.read_scores`. The index is the score's row in
the `Sheet`, which is the table as read from its file.
"""

from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._names import format_names, match_name
from mlplr.analysis.third_party_tables.cells import (
    is_numeric,
    is_rule,
    may_hold_scores,
    plain_name,
    read_scores,
    spells_numbers,
)
from mlplr.analysis.third_party_tables.columns import (
    COUNTER_ROLES,
    columns_with_role,
    has_role,
    has_role_after_prefix,
    is_description,
)
from mlplr.analysis.third_party_tables.layouts import Layout
from mlplr.errors import InputError
from mlplr.io.tables import Sheet

LAYOUT_ADVICE = (
    "give a column of datasets and a column of scores for each method, or else columns named "
    "dataset and method and a column of scores"
)


def read_records(layout: Layout, metric: str | None) -> tuple[pd.DataFrame, list[str]]:
    """Return the records of a table, and the names of the columns of text that it leaves out.

    `metric` chooses the rows by the table's column of metrics if it has one, and else a long
    table's column of scores.
    """
    sheet = layout.sheet
    chooses_column = layout.metric_column is None or (layout.is_long and _has_column(sheet, metric))
    text_columns: list[str] = []
    if layout.is_long:
        records = _long_table_records(layout, metric if chooses_column else None)
    elif metric and chooses_column:
        raise InputError(
            f"{sheet.path} seems to have one score in each cell: if it has a row for each dataset "
            "and method, name those columns with --dataset-column and --method-column; if not, "
            "leave out --metric"
        )
    else:
        records, text_columns = _wide_table_records(layout)

    # The column of metrics describes a column such as `value`, but not one such as `runtime`.
    is_other_metric = metric and chooses_column and not has_role(metric, "score")
    if layout.metric_column is not None and not is_other_metric:
        records["metric"] = sheet.text(layout.metric_column)[records.index]
    if metric and not chooses_column:
        chosen = match_name(metric, records["metric"].unique(), f"metric of {sheet.path}")
        records = records[records["metric"] == chosen]

    codes, names = sheet.distinct(layout.name_columns[0])
    is_rule_row = np.array([is_rule(name) for name in names])[codes]
    return records[~is_rule_row[records.index]], text_columns


def _long_table_records(layout: Layout, metric: str | None) -> pd.DataFrame:
    """Return a long table's records, with `n_folds` if it says how many folds a repeat has."""
    sheet = layout.sheet
    score_column = _find_score_column(layout, metric)
    [records] = read_scores(sheet, [score_column])
    records["dataset"] = _names_in(sheet, layout.dataset_columns)
    records["method"] = _names_in(sheet, layout.method_columns)
    records["metric"] = sheet.names[score_column]
    used_columns = {*layout.name_columns, score_column}
    for role in COUNTER_ROLES:
        counter_columns = [
            column
            for column, name in enumerate(sheet.names)
            if has_role_after_prefix(name, role) and column not in used_columns
        ]
        records[role] = _joined_text(sheet, counter_columns)
    # A results file that a spreadsheet has saved again has the number of folds in `folds`.
    if "fold" in sheet.names and "folds" in sheet.names:
        records["n_folds"] = sheet.numbers(sheet.names.index("folds"))
    return records


def _wide_table_records(layout: Layout) -> tuple[pd.DataFrame, list[str]]:
    """Return a wide table's records, and the names of its columns that hold no scores."""
    sheet = layout.sheet
    row_kind, column_kind = "dataset", "method"
    if layout.method_columns:
        row_kind, column_kind = column_kind, row_kind
    keys = {row_kind: _names_in(sheet, layout.name_columns), "metric": ""}
    used_columns = {*layout.name_columns, *columns_with_role(sheet, "dataset")}
    for role in COUNTER_ROLES:
        counter_columns = sorted({*columns_with_role(sheet, role)} - {*layout.name_columns})
        keys[role] = _joined_text(sheet, counter_columns)
        used_columns.update(counter_columns)
    if not sheet.names[0]:  # pandas and R write the row numbers first, under an empty name.
        used_columns.add(0)

    score_columns, text_columns = _split_columns(sheet, used_columns)
    if not score_columns:
        raise InputError(f"{sheet.path} has no column of scores: {LAYOUT_ADVICE}")
    frames = []
    for column, scores in zip(score_columns, read_scores(sheet, score_columns), strict=True):
        name = plain_name(sheet.names[column])
        frames.append(scores.assign(**keys, **{column_kind: name}))
    return pd.concat(frames), text_columns


def _split_columns(sheet: Sheet, used_columns: Collection[int]) -> tuple[list[int], list[str]]:
    """Return a wide table's columns of scores, and the names of its other unused columns."""
    score_columns = []
    text_columns = []
    for column, name in enumerate(sheet.names):
        if column in used_columns:
            continue
        # A size such as 7B, or a version such as 1d7fe4, only starts like a score.
        holds_scores = is_numeric if is_description(name) else may_hold_scores
        if not name and sheet.is_numeric(column):
            raise InputError(f"{sheet.place(column=column)} has no name: name it in the header")
        if name and holds_scores(sheet, column):
            score_columns.append(column)
        elif name:
            text_columns.append(name)
    if not score_columns:  # Beside numbers, a column of booleans more likely describes the rows.
        score_columns = list(_spelt_columns(sheet, used_columns).values())
        text_columns = [
            name for name in text_columns if sheet.names.index(name) not in score_columns
        ]
    return score_columns, text_columns


def _spelt_columns(sheet: Sheet, used_columns: Collection[int]) -> dict[str, int]:
    """Return by name the unused columns of booleans, durations, or numbers with a unit."""
    return {
        name: column
        for column, name in enumerate(sheet.names)
        if name and column not in used_columns and spells_numbers(sheet, column)
    }


def _find_score_column(layout: Layout, metric: str | None) -> int:
    """Return a long table's column of scores: `metric`, or else `tau`, or else the only one."""
    sheet = layout.sheet
    if metric in sheet.names and is_numeric(sheet, sheet.names.index(metric)):
        return sheet.names.index(metric)
    candidates = layout.numeric_columns
    if metric or not candidates:
        candidates |= _spelt_columns(sheet, layout.name_columns)
    if not candidates:
        raise InputError(f"{sheet.path} has no column of scores: {LAYOUT_ADVICE}")
    if metric:
        return candidates[match_name(metric, candidates, f"metric of {sheet.path}")]
    if "tau" in candidates:
        return candidates["tau"]
    if len(candidates) > 1:
        raise InputError(
            f"{sheet.path} has scores in {format_names(candidates)}: choose with --metric, or "
            "leave the others out with --ignore"
        )
    [only_column] = candidates.values()
    return only_column


def _has_column(sheet: Sheet, name: str | None) -> bool:
    return name is not None and name.casefold() in map(str.casefold, sheet.names)


def _names_in(sheet: Sheet, columns: list[int]) -> pd.Series:
    """Return each row's name: its cells in these columns, of which the filled are joined by /."""
    parts = []
    for column in columns:
        codes, values = sheet.distinct(column)
        parts.append(np.array([plain_name(value) for value in values], object)[codes])
    if len(parts) == 1:
        names = pd.Series(parts[0])
    else:
        names = pd.Series(["/".join(filter(None, cells)) for cells in zip(*parts, strict=True)])
    is_empty = names == ""
    if is_empty.any():
        raise InputError(f"{sheet.place(is_empty.idxmax(), columns[0])} is empty: name it")
    return names


def _joined_text(sheet: Sheet, columns: list[int]) -> NDArray[np.object_] | str:
    """Return each row's cells in these columns, joined by spaces, or "" if there are no columns."""
    if not columns:
        return ""
    joined = sheet.text(columns[0])
    for column in columns[1:]:
        joined = joined + " " + sheet.text(column)
    return joined
