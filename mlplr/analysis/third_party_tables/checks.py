"""Refuse the scores of third-party tables that cannot be compared as they stand.

`records` holds the scores of all the files, as the module of that name describes. Its columns
`file`, `row` and `column` give each score's place: `file` is an index into `layouts`.
"""

import shlex
from collections.abc import Sequence

import pandas as pd

from mlplr._names import excerpt, format_names
from mlplr.analysis.scores import DATASET_AND_METHOD
from mlplr.analysis.third_party_tables.cells import is_numeric
from mlplr.analysis.third_party_tables.layouts import Layout
from mlplr.errors import InputError


def check_readable(records: pd.DataFrame, layouts: Sequence[Layout]) -> None:
    """Refuse a cell that holds neither a score nor a missing value."""
    unreadable = records[records["is_unreadable"]]
    if len(unreadable):
        raise InputError(
            f"{_quote_cell(unreadable.iloc[0], layouts)} is not a number: correct it, leave it "
            "empty, or name its column or row in --ignore"
        )


def check_one_scale(records: pd.DataFrame, layouts: Sequence[Layout]) -> None:
    """Refuse a score such as 79 beside one such as 80%, which is read as 0.8."""
    datasets_in_percent = records.loc[records["is_percentage"], "dataset"].unique()
    lacks_sign = ~records["is_percentage"] & (records["score"].abs() > 1)
    suspects = records[lacks_sign & records["dataset"].isin(datasets_in_percent)]
    if len(suspects):
        first = suspects.iloc[0]
        raise InputError(
            f"{_quote_cell(first, layouts)} has no percent sign, unlike other scores on "
            f"{first['dataset']}: write it in all of them or in none"
        )


def check_one_metric(records: pd.DataFrame, layouts: Sequence[Layout]) -> None:
    """Refuse a dataset whose methods are measured by different metrics."""
    distinct = records.drop_duplicates(["dataset", "metric"])
    distinct = distinct[distinct["metric"] != ""]
    further = distinct[distinct.duplicated("dataset")]
    if len(further):
        file, row, dataset = further.iloc[0][["file", "row", "dataset"]]
        metrics = distinct.loc[distinct["dataset"] == dataset, "metric"]
        raise InputError(
            f"{layouts[file].sheet.place(row)} gives {dataset} a second metric "
            f"({format_names(metrics)}): choose one that all methods have with --metric"
        )


def check_no_duplicates(records: pd.DataFrame, layouts: Sequence[Layout]) -> None:
    """Refuse a second score for one method, dataset and run."""
    key = [*DATASET_AND_METHOD, "fold", "repeat"]
    duplicates = records[records.duplicated(key)]
    if duplicates.empty:
        return
    second = duplicates.iloc[0]
    first = records[(records[key] == second[key]).all(axis=1)].iloc[0]
    layout = layouts[second["file"]]
    if first["file"] == second["file"]:
        cure = _cure_within_file(layout, first["row"], second["row"], second["column"])
    else:
        cure = (
            f"{layouts[first['file']].sheet.path} has the first. Keep one, or number the runs in a "
            "column named run; if each file is one method, name the scores' column with --metric"
        )
    raise InputError(
        f"{layout.sheet.place(second['row'])} gives a second score for {second['method']} on "
        f"{second['dataset']}: {cure}"
    )


def _cure_within_file(layout: Layout, first_row: int, second_row: int, score_column: int) -> str:
    """Return the advice for two rows of one name, with the columns that would tell them apart."""
    sheet = layout.sheet
    cure = (
        "keep the rows of one metric and setting, and number any repeats in a column named run; "
        "in a long table, name the columns with --dataset-column and --method-column"
    )
    differing_columns = []
    for column, name in enumerate(sheet.names):
        cells = sheet.text(column)
        if name and column != score_column and cells[first_row] != cells[second_row]:
            differing_columns.append(column)
    settings = [column for column in differing_columns if not is_numeric(sheet, column)]
    if layout.is_long:
        settings = settings or differing_columns
    if not settings:
        return cure
    columns = [*(layout.method_columns or layout.dataset_columns), settings[0]]
    names = ",".join(sheet.names[column] or str(column + 1) for column in columns)
    return (
        f"if the rows are different methods, pass --method-column {shlex.quote(names)}; else {cure}"
    )


def _quote_cell(record: pd.Series, layouts: Sequence[Layout]) -> str:
    sheet = layouts[record["file"]].sheet
    cell = sheet.text(record["column"])[record["row"]]
    return f"{sheet.place(record['row'], record['column'])}: {excerpt(cell)}"
