"""Check the features that were read, and ask about those that may not be what they seem.

Nothing is interactive: a question is reported as an error (`mlplr.questions`).
"""

import logging
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr.datasets.from_table.checks.outcomes import ask_about_outcomes
from mlplr.datasets.from_table.checks.sentinels import ask_about_feature_sentinels
from mlplr.datasets.from_table.cleaning.units import share_a_unit
from mlplr.datasets.from_table.columns import as_flag_value
from mlplr.datasets.from_table.roles.ids import counts_rows
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.datasets.similarity import drifts
from mlplr.io.tables import Sheet
from mlplr.preprocessing.categories import MAX_CATEGORIES
from mlplr.questions import ask

logger = logging.getLogger(__name__)

# A few levels with a unit, such as three doses, lose little by being read as categories.
MAX_LEVELS_WITH_UNIT = 10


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
    unconfirmed = features.keys() - set(layout.kept)
    ask_about_outcomes(sheet, layout.target, unconfirmed, near_copies & unconfirmed)
    numeric = {}
    for column, values in features.items():
        if pd.isna(values).all():
            logger.info("%s has no values", sheet.place(column=column))
        elif values.dtype == object:
            is_confirmed = column in {*layout.text, *layout.kept, *sheet.declared.text}
            _check_categories(sheet, column, values, is_confirmed=is_confirmed)
        elif column in unconfirmed and not sheet.holds_dates(column):
            numeric[column] = values
    ask_about_feature_sentinels(sheet, numeric, layout.real_values)
    first_column = 0
    if first_column in unconfirmed and len(features) > 1:
        _ask_if_row_numbers(sheet, first_column, y)


def _check_categories(
    sheet: Sheet, column: int, values: NDArray[Any], *, is_confirmed: bool
) -> None:
    """Ask about categories that look like measurements, or log that there are too many."""
    place = sheet.place(column=column)
    categories = pd.Series(values).dropna().unique()
    if not is_confirmed and len(categories) > MAX_LEVELS_WITH_UNIT and share_a_unit(categories):
        answers = {
            "move the unit into the header": "if they are numbers",
            f"--text {as_flag_value(sheet, [column])}": "if they are categories",
        }
        ask(place, f"values such as {categories[0]!r} all have the same unit", answers)
    elif len(categories) > MAX_CATEGORIES:
        message = "%s has %d categories: all but the %d commonest count as missing"
        logger.info(message, place, len(categories), MAX_CATEGORIES)


def _ask_if_row_numbers(sheet: Sheet, column: int, y: Floats) -> None:
    """Ask about a column of row numbers, which leaks the target if the file is sorted by it."""
    if counts_rows(sheet, column) and drifts(y, sheet.numbers(column)):
        name = as_flag_value(sheet, [column])
        answers = {
            f"--id {name}": "if it only numbers the rows",
            f"--keep {name}": "if it is a feature",
        }
        ask(sheet.place(column=column), "it counts the rows, and the rankings follow it", answers)
