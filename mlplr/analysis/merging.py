"""Merge several results files, after checking that their scores can be compared."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from mlplr.errors import InputError
from mlplr.results.schema import ADDED, COLUMNS, KEY, ROW_DIGEST_COLUMN, SCORE_COLUMNS

# The columns that determine a dataset's folds, and what a message calls each.
_PROTOCOL_COLUMNS = {
    "split": "split",
    "checksum": "data",
    "folds": "number of folds",
    "seed": "seed",
}
_SCORES_IN_EVERY_FILE_VERSION = [name for name in SCORE_COLUMNS if name not in ADDED]


def merge_results(results_by_path: Mapping[Path, pd.DataFrame]) -> pd.DataFrame:
    """Return the rows of all the files. A row that several files hold counts once.

    The files must agree on the scores of such a row, and on the folds of each dataset.
    """
    if len(results_by_path) == 1:
        [results] = results_by_path.values()
        return results
    tables = [
        results[list(COLUMNS)].assign(file=str(path)) for path, results in results_by_path.items()
    ]
    rows = pd.concat(tables, ignore_index=True)
    _check_same_folds(rows)
    _check_same_scores(rows)
    # Older files leave these columns empty, so this order puts a row's most complete copy last.
    most_complete_last = rows.sort_values(["test_digest", ROW_DIGEST_COLUMN, "alias"])
    distinct = most_complete_last.drop_duplicates(KEY, keep="last")
    return distinct.sort_index(ignore_index=True).drop(columns="file")


def _check_same_folds(rows: pd.DataFrame) -> None:
    for column, description in _PROTOCOL_COLUMNS.items():
        conflict = _first_conflict(rows, ["dataset"], [column])
        if not conflict.empty:
            files = " and ".join(conflict["file"])
            dataset = conflict["dataset"].iloc[0]
            raise InputError(
                f"{files} differ in the {description} of {dataset}, so their scores cannot be "
                "compared: run the methods on the same folds"
            )


def _check_same_scores(rows: pd.DataFrame) -> None:
    conflict = _first_conflict(rows, KEY, _SCORES_IN_EVERY_FILE_VERSION)
    if not conflict.empty:
        files = " and ".join(conflict["file"])
        dataset, method = conflict[["dataset", "method"]].iloc[0]
        raise InputError(
            f"{files} have different scores for {method} on {dataset}: give only one of the files"
        )


def _first_conflict(rows: pd.DataFrame, key: list[str], values: list[str]) -> pd.DataFrame:
    """Return two rows that agree in the `key` columns and differ in `values`, or else no rows."""
    distinct = rows.drop_duplicates([*key, *values])
    conflicting = distinct[distinct.duplicated(key, keep=False)]
    return conflicting.sort_values(key, kind="stable").head(2)
