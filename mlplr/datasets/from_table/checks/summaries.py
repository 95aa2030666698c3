"""Ask about score columns that summarise other scores, and so are not labels.

A glob such as `yield *` easily takes in a column such as `yield max` or `yield a sd`.
"""

import re

import numpy as np
import pandas as pd

from mlplr._arrays import Floats
from mlplr._names import format_names
from mlplr.datasets.from_table.columns import as_flag_value, normalize_name
from mlplr.io.tables import Sheet
from mlplr.io.tables.header import spread_column_names
from mlplr.questions import ask

ROW_STATISTICS = ("max", "min", "mean", "sum")  # what people add beside a row of scores
MAX_SAMPLED_ROWS = 200
# A column with this few distinct values, such as a rating, can equal a statistic by chance.
MAX_RATING_LEVELS = 10
# How far a column may be from the statistic, in standard deviations of the column. One that is
# named as a summary may have been rounded more.
TOLERANCE = 0.01
TOLERANCE_IF_NAMED = 0.1
# A row supports a statistic if the column is this many times nearer to it than to some other score.
MIN_DISTANCE_RATIO = 10
MAX_MAGNITUDE = 1e150  # Larger scores, which stand for timeouts, would overflow when squared.
_SUMMARY_NAME = re.compile(r"\b(total|sum|mean|average|avg|median|max|min|best|worst)\b")


def ask_about_summaries(sheet: Sheet, columns: list[int], scores: Floats) -> None:
    """Ask about the target `columns` named like `a sd`, or equal to a statistic of the others.

    `scores` holds their values, and has shape (n_samples, n_columns).
    """
    spreads = spread_column_names([sheet.names[column] for column in columns])
    if spreads:
        finding = f"the names {format_names(map(repr, spreads))} suggest a spread, not a label"
        spread_columns = [sheet.names.index(name) for name in spreads]
        _ask_if_labels(sheet, sheet.place(), finding, spread_columns)
    if len(columns) <= 2:
        return
    sample = pd.DataFrame(np.clip(scores[:MAX_SAMPLED_ROWS], -MAX_MAGNITUDE, MAX_MAGNITUDE))
    for index, column in enumerate(columns):
        statistic = _matching_statistic(sample, index, sheet.names[column])
        if statistic:
            finding = f"it is the {statistic} of the other scores"
            _ask_if_labels(sheet, sheet.place(column=column), finding, [column])
            return


def _matching_statistic(scores: pd.DataFrame, index: int, name: str) -> str | None:
    """Return the statistic of the other columns that column `index` equals in every row, if any."""
    values = scores[index]
    if values.nunique() <= MAX_RATING_LEVELS:
        return None
    is_named_as_summary = _SUMMARY_NAME.search(normalize_name(name))
    if is_named_as_summary:
        statistics = [*ROW_STATISTICS, "median"]
        tolerance = TOLERANCE_IF_NAMED * values.std()
    else:
        statistics = list(ROW_STATISTICS)
        tolerance = TOLERANCE * values.std()
    other_scores = scores.drop(columns=index)
    for statistic in statistics:
        distances = (values - other_scores.agg(statistic, axis=1)).abs()
        if not (distances <= tolerance).all():
            continue
        if is_named_as_summary or _is_more_than_a_tie(values, other_scores, distances):
            return statistic
    return None


def _is_more_than_a_tie(
    values: pd.Series, other_scores: pd.DataFrame, distances: pd.Series
) -> bool:
    """Return whether `values` lie near a statistic, by `distances`, in rows whose scores differ.

    If a row's scores are tied, each is the maximum of the others. Nearly the same holds if they
    differ little beside the differences between rows, as when some rows have huge timeouts.
    """
    farthest = other_scores.sub(values, axis=0).abs().max(axis=1)
    is_untied = farthest > 0
    is_support = farthest > MIN_DISTANCE_RATIO * distances
    most_rows_support = is_support.sum() > is_untied.sum() / 2
    return bool(most_rows_support and values[is_support].nunique() > MAX_RATING_LEVELS)


def _ask_if_labels(sheet: Sheet, place: str, finding: str, columns: list[int]) -> None:
    answers = {
        f"--ignore {as_flag_value(sheet, columns)}": "if it is not a label",
        "--labels NAMES": "listing every label, if this is a real label",
    }
    ask(place, finding, answers)
