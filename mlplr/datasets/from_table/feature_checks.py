"""Check the features that were read, and ask about those that may not be what they seem."""

import logging
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr.datasets.from_table.columns import argument
from mlplr.datasets.from_table.features import check_categories, counts_rows
from mlplr.datasets.from_table.layout import Layout
from mlplr.datasets.from_table.outcomes import ask_about_outcomes
from mlplr.datasets.from_table.sentinels import ask_about_sentinels
from mlplr.datasets.similarity import drifts
from mlplr.io.tables import Sheet
from mlplr.questions import ask


def check_features(
    sheet: Sheet, layout: Layout, values: dict[int, NDArray[Any]], near_copies: set[int], y: Floats
) -> None:
    """Ask about the features in `values`, which are keyed by column. `--keep` vouches for one."""
    doubted = values.keys() - set(layout.kept)
    ask_about_outcomes(sheet, layout.target, doubted, near_copies & doubted)
    numeric = {}
    for column, cells in values.items():
        if pd.isna(cells).all():
            logging.getLogger(__name__).info("%s has no values", sheet.place(column=column))
        elif cells.dtype == object:
            is_declared = column in {*layout.text, *layout.kept, *sheet.declared.text}
            check_categories(sheet, column, cells, is_declared=is_declared)
        elif column in doubted and not sheet.holds_dates(column):
            numeric[column] = cells
    ask_about_sentinels(sheet, numeric, layout.real_values)
    # Row numbers do harm only if the file is sorted, so that they give the ranking away.
    if 0 in doubted and len(values) > 1 and counts_rows(sheet, 0) and drifts(y, sheet.numbers(0)):
        answers = {
            f"--id {argument(sheet, [0])}": "if it only numbers the rows",
            f"--keep {argument(sheet, [0])}": "if it is a feature",
        }
        ask(sheet.place(column=0), "it counts the rows, and the rankings follow it", answers)
