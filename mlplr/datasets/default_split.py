"""Choose how to split a dataset when the user has not, so that no test score is optimistic.

A *case* is an entity that several rows describe, such as a patient with three visits. Shuffled
folds would test a model on cases that it was trained on, so the rows of one case become a group and
stay in one fold. Where it is unclear what the cases are, the dataset carries a `Question`: a
cross-validation then stops with an error that lists the flags to choose from.

Cases are recognised by an id that recurs, by a column that determines more than half of the other
varying features, or by rows of features that repeat. These weaker signs raise the question:

- A recurring column determines a third of the other features.
- A column of names has few rows for each, and their rankings agree.
- The id has several columns.
- The rankings drift along a date.
"""

import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from shlex import quote
from typing import Any

import pandas as pd

from mlplr._arrays import Floats, Ints
from mlplr._names import format_names
from mlplr.datasets.dataset import SAME_FEATURES, Dataset
from mlplr.datasets.duplicates import find_duplicates
from mlplr.datasets.recurring import (
    MIN_CASES,
    RecurringColumn,
    coarsest,
    group_by_value,
    recurring_features,
    recurring_id,
    recurs_often,
)
from mlplr.datasets.similarity import drifts, groups_agree
from mlplr.questions import Question

# A column with more rows for each value is an ordinary categorical feature, and no identifier.
MAX_ROWS_PER_IDENTIFIER = 6


@dataclass(frozen=True)
class Hints:
    """What a file says about its columns that its `Dataset` does not hold.

    Attributes
    ----------
    place : str
        What messages call the file.
    id_name : str
        The name of the id column.
    ids : array-like of shape (n_samples,) or None
        The id of each row, with one spelling for each value, and None where it is empty.
    id_parts : collection of str
        The columns that make up the id, if there are several.
    codes : collection of str
        The categorical features, including those that look like numbers, such as 007.
    dates : dict of str to ndarray of shape (n_samples,)
        The columns that hold dates, as numbers that sort in the order of time.
    """

    place: str
    id_name: str
    ids: Any = None
    id_parts: Collection[str] = ()
    codes: Collection[str] = ()
    dates: Mapping[str, Floats] = field(default_factory=dict)


def with_default_split(dataset: Dataset, hints: Hints | None = None) -> Dataset:
    """Return the dataset with its cases as groups, or with its questions about the split."""
    if dataset.split or dataset.shuffle or dataset.split_questions:
        return dataset
    X = pd.DataFrame(dataset.X, copy=False)
    X.columns = dataset.feature_names
    hints = hints or _hints_without_a_file(dataset, X)
    recurring = recurring_features(X, hints.codes)
    case_column = _case_column(recurring_id(hints.id_name, hints.ids), recurring)
    # If only a few rows share an id, the others may still depend on each other in another way.
    if case_column is None or not recurs_often(case_column.groups):
        dataset = replace(dataset, split_questions=_split_questions(dataset, X, recurring, hints))

    if case_column is not None:
        log_grouping(hints.place, shared=f"a value of {case_column.name!r}")
        return replace(dataset, groups=case_column.groups, split_name=case_column.name)
    if dataset.split_questions:
        return dataset
    duplicates = find_duplicates(X, dataset.y)
    if duplicates is None:
        return dataset
    but_one = f" but {duplicates.varying_feature!r}" if duplicates.varying_feature else ""
    log_grouping(hints.place, shared=f"all their features{but_one}")
    return replace(dataset, groups=duplicates.groups, split_name=SAME_FEATURES)


def find_cases(dataset: Dataset, rows: Ints) -> Ints | None:
    """Return an integer code for the case of each of `rows`, or None if no cases are found.

    `rows` index the training rows followed by any test set. The dataset's own split is ignored.
    """
    all_rows = dataset.with_test
    X = pd.DataFrame(all_rows.X).take(rows).reset_index(drop=True)
    X.columns = dataset.feature_names
    all_ids = list(dataset.ids or [""] * len(dataset.y))
    if dataset.test:
        all_ids += dataset.test.ids or [""] * len(dataset.test.y)
    ids = [all_ids[row] or None for row in rows]

    recurring = recurring_features(X, identifier_columns=())
    case_column = _case_column(recurring_id("id", ids), recurring)
    if case_column is not None:
        return case_column.groups
    duplicates = find_duplicates(X, all_rows.y[rows])
    return None if duplicates is None else duplicates.groups


def _case_column(
    id_column: RecurringColumn | None, features: list[RecurringColumn]
) -> RecurringColumn | None:
    """Return the column that identifies the cases: the id, or one that determines most features."""
    candidates = [] if id_column is None else [id_column]
    for column in features:
        if column.n_values >= MIN_CASES and column.n_determined > column.n_varying / 2:
            candidates.append(column)
    return coarsest(candidates) if candidates else None


def _hints_without_a_file(dataset: Dataset, X: pd.DataFrame) -> Hints:
    date_columns = X.select_dtypes(["datetime", "datetimetz"])
    dates = {name: column.rank().to_numpy() for name, column in date_columns.items()}
    ids = None
    if dataset.ids is not None:
        ids = [None if row_id == "" else row_id for row_id in dataset.ids]
    return Hints(dataset.name, dataset.id_name or "id", ids=ids, dates=dates)


def log_grouping(place: str, shared: str) -> None:
    """Log that the default split keeps together the rows that have `shared` in common."""
    message = "%s: rows that share %s stay in one fold (--shuffle turns this off)"
    logging.getLogger(__name__).info(message, place, shared)


def _split_questions(
    dataset: Dataset, X: pd.DataFrame, recurring: list[RecurringColumn], hints: Hints
) -> tuple[Question, ...]:
    """Return one question that lists all signs of dependent rows, or none if there is no sign."""
    findings = []
    answers = {}
    for name, times in hints.dates.items():
        if drifts(dataset.y, times):
            findings.append(f"rows that are close in {name!r} have similar rankings")
            answers[f"--time {quote(name)}"] = "to estimate for rows that come later"
            answers["--group COLUMN"] = "if such rows share a case that this column names"

    group_columns = list(hints.id_parts)
    if group_columns:
        findings.append(f"each row is a combination of {format_names(map(repr, group_columns))}")
    if recurring:
        column = coarsest(recurring)
        findings.append(
            f"rows that share one of the {column.n_values:,} values of {column.name!r} also share "
            f"{column.n_determined} of {column.n_varying} other features"
        )
        group_columns.append(column.name)
        if column.name in hints.dates:
            answers[f"--time {quote(column.name)}"] = "to estimate for rows that come later"
    if not findings:
        leaking_column = _column_that_gives_away_rankings(X, dataset.y, hints.codes)
        if not leaking_column:
            return ()
        findings.append(f"the few rows of each {leaking_column!r} have nearly the same ranking")
        group_columns.append(leaking_column)

    for name in group_columns:
        answers[f"--group {quote(name)}"] = f"to estimate for a new {name}"
    answers["--shuffle"] = "if the rows are independent, or new rows will be like known ones"
    finding = f"{', and '.join(findings)}, so shuffled folds may overrate a model"
    return (Question(hints.place, finding, answers),)


def _column_that_gives_away_rankings(
    X: pd.DataFrame, y: Floats, identifier_columns: Collection[str]
) -> str | None:
    """Return a column with many values, each in a few rows of nearly the same ranking."""
    for name, values in X.items():
        is_text = values.dtype.kind == "O"
        if not is_text and name not in identifier_columns:
            continue
        min_values = max(MIN_CASES, values.count() / MAX_ROWS_PER_IDENTIFIER)
        if values.nunique() >= min_values and groups_agree(y, group_by_value(values)):
            return str(name)
    return None
