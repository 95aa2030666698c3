"""Counted rows: a row of the file stands for several rows, as in a tally of ballots.

The table is read, checked and split as the file has it. Only then is each row repeated, so that
the checks do not take the copies for evidence, and everything downstream sees ordinary rows.
"""

import logging
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Ints
from mlplr.datasets.dataset import Dataset, take_rows
from mlplr.datasets.from_table.columns import as_flag_value, normalize_name
from mlplr.datasets.from_table.labels import MAX_TARGET_SIZE
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.io.tables.arff import WEIGHT_COLUMN
from mlplr.io.tables.records import MAX_ROWS
from mlplr.questions import ask

logger = logging.getLogger(__name__)

# `count`, `votes`, `number of voters`
_COUNT_NAME = re.compile(
    r"((n|num|number of|vote|ballot) )?(counts?|votes|voters|ballots|respondents)"
)
# These are often features, so they suggest counts only in a table that looks like a tally.
_POSSIBLE_COUNT_NAME = re.compile(r"n|num|number|total|freq|frequency|weights?|wt")
MIN_ROWS_PER_GROUP = 2  # on average, among the rows of a tally that have the same features


def read_counts(sheet: Sheet, layout: Layout) -> Ints | None:
    """Return how many rows each sample stands for, of shape (n_samples,), or None for one each."""
    column = layout.count
    if column is None:
        return None
    cure = "write how many rows this one stands for, as a whole number from 0 up"
    counts = sheet.numbers(column, cure)
    is_invalid = np.isnan(counts) | (counts < 0)
    if is_invalid.any():
        cell = sheet.text(column)[is_invalid.argmax()]
        raise sheet.row_error(is_invalid, column, f": {cell!r} is not a count: {cure}")
    is_fraction = counts % 1 > 0
    if is_fraction.any():
        _ask_about_fraction(sheet, int(is_fraction.argmax()), column)
        return None

    id_groups = layout.id_groups(sheet)
    if id_groups:
        counts = id_groups.one_value_per_id(sheet, column, counts, "give each id one count")
    if not counts.any():
        raise InputError(f"{sheet.place(column=column)} is 0 throughout: {cure}")
    # The largest count is checked first, since the sum may overflow.
    if counts.max() > MAX_ROWS or counts.sum() > MAX_ROWS:
        raise InputError(
            f"{sheet.place(column=column)} adds up to more than the limit of {MAX_ROWS:,} rows: "
            "divide the counts by a common factor, and round them"
        )
    return counts.astype(np.intp)


def ask_about_count_columns(
    sheet: Sheet, layout: Layout, features: Mapping[int, NDArray[Any]]
) -> None:
    """Ask about a feature that is named like a count. `features` holds values, keyed by column."""
    for column, values in features.items():
        is_joined = column >= sheet.n_file_columns
        if is_joined or column in layout.kept or values.dtype == object:
            continue
        if not _may_be_counts(sheet, layout, features, column):
            continue
        if np.nanmax(values, initial=0) > 0 and not (values == 1).all():
            name = as_flag_value(sheet, [column])
            answers = {
                f"--count {name}": "if each row stands for that many rows",
                f"--keep {name}": "if it is a feature",
            }
            ask(sheet.place(column=column), "it may count the rows that are alike", answers)


def repeat_rows(dataset: Dataset, counts: Ints | None, place: str) -> Dataset:
    """Return the dataset with each row as often as `counts` says, which may be not at all.

    Each copy keeps its row's id, its number in the file, and its group, time or fold.
    """
    if counts is None:
        return dataset
    n_rows = int(counts.sum())
    n_columns = max(len(dataset.feature_names), len(dataset.label_names))
    if n_rows * n_columns > MAX_TARGET_SIZE:
        raise InputError(
            f"{place} stands for {n_rows:,} rows of {n_columns:,} features or labels, and the "
            f"limit on their product is {MAX_TARGET_SIZE:,}: divide the counts by a common "
            "factor, and round them"
        )
    logger.info("%s: its %d rows stand for %d", place, len(counts), n_rows)
    return take_rows(dataset, np.repeat(np.arange(len(counts)), counts))


def _may_be_counts(
    sheet: Sheet, layout: Layout, features: Mapping[int, NDArray[Any]], column: int
) -> bool:
    name = normalize_name(sheet.names[column])
    if not _POSSIBLE_COUNT_NAME.fullmatch(name):
        return bool(_COUNT_NAME.fullmatch(name))
    values = features[column]
    has_fractions = (values % 1 > 0).any()
    if (values < 0).any() or (has_fractions and not _are_shares(values)):
        return False
    others = [features[other] for other in features if other != column]
    return _looks_like_tally(sheet, layout, others)


def _looks_like_tally(sheet: Sheet, layout: Layout, features: list[NDArray[Any]]) -> bool:
    """Return whether the features form groups of rows, and no group has a ranking twice.

    The rows of an ordinary table have an id, scores or features of their own, or else they repeat.
    """
    has_named_id = layout.id is not None and sheet.names[layout.id] != ""  # unlike R's row numbers
    if has_named_id or layout.is_long or layout.coding == "scores":
        return False
    # A tally may give each count as a percentage too.
    factors = [values for values in features if not _are_shares(values)]
    n_groups = len(pd.DataFrame(dict(enumerate(factors))).drop_duplicates()) if factors else 1
    if len(sheet) < MIN_ROWS_PER_GROUP * n_groups:
        return False
    sheet.load_text(layout.target)
    rankings = [sheet.text(column) for column in layout.target]
    return not pd.DataFrame(dict(enumerate(factors + rankings))).duplicated().any()


def _are_shares(values: NDArray[Any]) -> bool:
    """Return whether the values add up to 1 or to 100, but for rounding."""
    return values.dtype != object and bool(np.isclose(values.sum(), [1, 100], rtol=0.02).any())


def _ask_about_fraction(sheet: Sheet, row: int, column: int) -> None:
    without_counts = f"--ignore {as_flag_value(sheet, [column])} in place of --count"
    if sheet.names[column] == WEIGHT_COLUMN:
        without_counts = "--count none"
    answers = {
        "scale them to whole numbers": "if some rows count more than others",
        without_counts: "if all rows count the same",
    }
    finding = f"a row cannot stand for {sheet.text(column)[row]} rows"
    ask(sheet.place(row, column), finding, answers)
