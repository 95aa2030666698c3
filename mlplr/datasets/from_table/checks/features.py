"""Check the features that were read, and ask about those that may not be what they seem."""

import logging
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr._names import format_names
from mlplr.datasets.from_table.checks.outcomes import ask_about_outcomes
from mlplr.datasets.from_table.checks.sentinels import ask_about_feature_sentinels
from mlplr.datasets.from_table.cleaning.units import MAX_LEVELS, check_one_unit, common_units
from mlplr.datasets.from_table.columns import as_flag_value
from mlplr.datasets.from_table.roles.ids import counts_rows, holds_unknown_dates
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.datasets.similarity import drifts
from mlplr.io.tables import Sheet
from mlplr.io.tables.quantities import split_quantity
from mlplr.preprocessing.categories import MAX_CATEGORIES
from mlplr.questions import ask

logger = logging.getLogger(__name__)


def check_features(
    sheet: Sheet,
    layout: Layout,
    features: dict[int, NDArray[Any]],
    near_copies: set[int],
    y: Floats,
) -> None:
    """Ask about suspicious features, except for those that `--keep` confirms.

    `features` holds values of shape (n_samples,), keyed by column. `near_copies` are the columns
    that nearly repeat the target `y`, which has shape (n_samples, n_labels).
    """
    if layout.coding == "scores":
        check_one_unit(sheet, layout.target)
    unconfirmed = features.keys() - set(layout.kept)
    ask_about_outcomes(sheet, layout.target, unconfirmed, near_copies & unconfirmed)
    numeric = {}
    for column, values in features.items():
        if pd.isna(values).all():
            logger.info("%s has no values", sheet.place(column=column))
        elif values.dtype == object:
            is_confirmed = column in layout.text or column in layout.kept
            if not is_confirmed and holds_unknown_dates(sheet, column):
                _ask_if_dates(sheet, column, values)
            is_declared = column in sheet.declared.text
            _check_categories(sheet, column, values, is_confirmed=is_confirmed or is_declared)
        elif column in unconfirmed:
            numeric[column] = values
    ask_about_feature_sentinels(sheet, numeric, layout.real_values)
    first_column = 0
    if first_column in unconfirmed and len(features) > 1:
        _ask_if_row_numbers(sheet, first_column, y)


def _check_categories(
    sheet: Sheet, column: int, values: NDArray[Any], *, is_confirmed: bool
) -> None:
    """Ask about measurements in mixed units, or log that there are too many categories."""
    place = sheet.place(column=column)
    categories = pd.Series(values).dropna().unique()
    units = [] if is_confirmed or len(categories) <= MAX_LEVELS else common_units(categories)
    if units:
        answers = {
            "write them all in one unit": "if they are numbers",
            "--missing VALUES": "if the other values mark missing ones",
            f"--text {as_flag_value(sheet, [column])}": "if they are categories",
        }
        others = [value for value in categories if split_quantity(value)[1] != units[0]]
        examples = format_names(map(repr, others), 3)
        ask(place, f"it has numbers in {units[0]}, but also {examples}", answers)
    elif len(categories) > MAX_CATEGORIES:
        message = "%s has %d categories: all but the %d commonest count as missing"
        logger.info(message, place, len(categories), MAX_CATEGORIES)


def _ask_if_dates(sheet: Sheet, column: int, values: NDArray[Any]) -> None:
    example = pd.Series(values).dropna().iloc[0]
    name = as_flag_value(sheet, [column])
    answers = {
        "--date-format FORMAT": "if they are dates that strptime can read, in English",
        "write them as 2024-01-31": "if they are other dates",
        f"--id {name}": "if they only name the rows",
        f"--text {name}": "if they are categories",
    }
    finding = f"{example!r} looks like a date, but its format is not known"
    ask(sheet.place(column=column), finding, answers)


def _ask_if_row_numbers(sheet: Sheet, column: int, y: Floats) -> None:
    """Ask about a column of row numbers, which leaks the target if the file is sorted by it."""
    if counts_rows(sheet, column) and drifts(y, sheet.numbers(column)):
        name = as_flag_value(sheet, [column])
        answers = {
            f"--id {name}": "if it only numbers the rows",
            f"--keep {name}": "if it is a feature",
        }
        ask(sheet.place(column=column), "it counts the rows, and the rankings follow it", answers)
