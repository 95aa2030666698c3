"""Choose the split for a table of counted rows, each of which stands for several copies."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats, Ints
from mlplr.datasets.dataset import SAME_FEATURES, Dataset
from mlplr.datasets.default_split import log_grouping
from mlplr.datasets.duplicates import group_counted_rows
from mlplr.datasets.from_table.columns import as_flag_value
from mlplr.datasets.similarity import drifts
from mlplr.io.tables import Sheet
from mlplr.questions import Question

MAX_SAMPLED_COPIES = 20_000


def with_split_for_copies(
    sheet: Sheet, dataset: Dataset, features: Mapping[int, NDArray[Any]], counts: Ints
) -> Dataset:
    """Return the dataset with a split that suits its copies, if its own rows called for none.

    Copies are separate voters, who may go to different folds. But if the features single out a row
    of the file, a model could look up its ranking, so its copies stay together.
    """
    if dataset.split or dataset.shuffle or dataset.split_questions:
        return dataset
    questions = _questions_about_drift(sheet, dataset.y, features, counts)
    if questions:
        return replace(dataset, split_questions=questions)
    groups = group_counted_rows(pd.DataFrame(dataset.X), counts)
    if groups is None:
        return replace(dataset, shuffle=True)
    log_grouping(sheet.place(), shared="all their features")
    return replace(dataset, groups=groups, split_name=SAME_FEATURES)


def _questions_about_drift(
    sheet: Sheet, y: Floats, features: Mapping[int, NDArray[Any]], counts: Ints
) -> tuple[Question, ...]:
    """Ask about a date along which the counts shift, as in a poll that is repeated every week."""
    step = 1 + counts.sum() // MAX_SAMPLED_COPIES
    rows = np.repeat(np.arange(len(counts)), counts)[::step]
    for column, values in features.items():
        if values.dtype != object and sheet.holds_dates(column) and drifts(y[rows], values[rows]):
            finding = "rows that are close in time have similar rankings"
            answers = {
                f"--time {as_flag_value(sheet, [column])}": "to estimate for rows that come later",
                "--shuffle": "if new rows will be like known ones",
            }
            return (Question(sheet.place(column=column), finding, answers),)
    return ()
