"""Ask about sentinel values: numbers such as -99 or 9999 that may stand for a missing value.

Throughout, `distinct` holds the distinct values in ascending order, `counts` says how often each
occurs, and `real_values` are the numbers that `--keep` says are not sentinels.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from mlplr._arrays import Floats
from mlplr._names import format_names
from mlplr.datasets.from_table.columns import as_flag_value, quoted_names
from mlplr.io.tables import Sheet
from mlplr.questions import ask

logger = logging.getLogger(__name__)

# An outlier lies more than this many times as far from the median as any ordinary value.
OUTLIER_RATIO = 30
MAX_OUTLIERS = 3
# With fewer values, or fewer distinct ones, a column may hold the levels of a designed experiment.
MIN_VALUES = 10
# How far a conventional sentinel such as -99 must lie outside the other values, as a multiple of
# their range. 99 and 99.9 are also common percentages, so they must lie further out.
MIN_DISTANCE = 0.5
MIN_DISTANCE_OF_PERCENTAGE = 3
_REPEATED_DIGIT = re.compile(r"-?(\d)\1\1+")  # 777 or -8888
# Nines such as 99 or -999.9, the -999.25 of borehole data, and negative numbers such as -777.
_CONVENTIONAL_SENTINEL = re.compile(r"-?99+(\.9+)?|-999\.25|-(\d)\2\2+")


def ask_about_feature_sentinels(
    sheet: Sheet, features: Mapping[int, Floats], real_values: set[float]
) -> None:
    """Ask about the sentinels in numeric features, and log any other outliers.

    `features` holds one-dimensional values, keyed by column.
    """
    columns_by_sentinel: dict[float, list[int]] = defaultdict(list)
    outliers_by_column: dict[int, set[float]] = {}
    for column, values in features.items():
        if sheet.column_type(column).formats:  # No cell spells the seconds of a date or a duration.
            continue
        sentinels, outliers = _feature_sentinels_and_outliers(values)
        for sentinel in sentinels - real_values:
            columns_by_sentinel[sentinel].append(column)
        other_outliers = outliers - sentinels - real_values
        if other_outliers:
            outliers_by_column[column] = other_outliers

    for sentinel, columns in columns_by_sentinel.items():
        is_sentinel = [sheet.numbers(column) == sentinel for column in columns]
        place = sheet.place(int(is_sentinel[0].argmax()), columns[0])
        answers = {
            f"--missing {_format(sentinel)}": "if it marks a missing value in any feature",
            f"--keep {as_flag_value(sheet, columns)}": "if the values are all real",
        }
        ask(place, _describe([sentinel], int(np.sum(is_sentinel))), answers)
    if outliers_by_column:
        _log_outliers(sheet, outliers_by_column)


def mask_score_sentinels(
    sheet: Sheet, columns: list[int], scores: Floats, *, best: str | None, real_values: set[float]
) -> Floats:
    """Ask about the sentinels among scores, and return the scores with NaN in their place.

    `scores` holds the values of `columns`, and has shape (n_rows, n_columns).
    """
    distinct, counts = _value_counts(scores)
    suspects = _conventional_sentinels(distinct)
    # An extremely bad score is plausible, as the cost of a timeout. An extremely good one is not.
    suspects |= _outliers_at_good_end(distinct, counts, best)
    suspects |= _lone_negative(distinct, counts)
    sentinels = sorted(suspects - real_values)
    if not sentinels:
        return scores

    is_sentinel = np.isin(scores, sentinels)
    row, index = np.argwhere(is_sentinel)[0]
    for_unranked = ",".join(_format(value) for value in sentinels)
    for_keep = ",".join(_format_for_keep(sheet, value) for value in sentinels)
    answers = {
        f"--unranked {for_unranked}": "if it marks a missing score",
        f"--keep {for_keep}": "if it is a real score, or the cost of a failure",
    }
    ask(sheet.place(row, columns[index]), _describe(sentinels, is_sentinel.sum()), answers)
    return np.where(is_sentinel, np.nan, scores)


def _feature_sentinels_and_outliers(values: Floats) -> tuple[set[float], set[float]]:
    distinct, counts = _value_counts(values)
    outliers = _outliers(distinct, counts)
    sentinels = _conventional_sentinels(distinct)
    for value in outliers:
        # Real outliers are seldom whole numbers that recur twice as often as a typical value.
        is_whole = value % 1 == 0
        is_frequent = counts[distinct == value][0] >= 2 * np.median(counts)
        if (is_whole and is_frequent) or _REPEATED_DIGIT.fullmatch(_format(value)):
            sentinels.add(value)
    return sentinels, outliers


def _value_counts(values: Floats) -> tuple[Floats, Floats]:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return distinct, counts.astype(float)


def _outliers(distinct: Floats, counts: Floats) -> set[float]:
    """Return the few values that lie many times as far from the median as any other."""
    if counts.sum() < MIN_VALUES:
        return set()
    median = distinct[(len(distinct) - 1) // 2]
    # Halving first keeps the largest floats from overflowing.
    distances = np.abs(distinct / 2 - median / 2)
    nearest_first = distances.argsort()
    max_outliers = min(MAX_OUTLIERS, len(distinct) - 2)
    for n_outliers in range(max_outliers, 0, -1):
        farthest = nearest_first[-n_outliers:]
        next_farthest = nearest_first[-n_outliers - 1]
        # With only a few levels, such as doses, far values in over a fifth of the rows are real.
        are_common = counts[farthest].sum() > counts.sum() / 5
        if are_common and len(distinct) <= MIN_VALUES:
            continue
        if distances[farthest[0]] / OUTLIER_RATIO > distances[next_farthest]:
            return set(distinct[farthest].tolist())
    return set()


def _outliers_at_good_end(distinct: Floats, counts: Floats, best: str | None) -> set[float]:
    outliers = _outliers(distinct, counts)
    if not outliers:
        return set()
    median = distinct[len(distinct) // 2]
    if best == "high":
        return {value for value in outliers if value > median}
    return {value for value in outliers if value < median}


def _conventional_sentinels(distinct: Floats) -> set[float]:
    """Return the values such as -99 and 999 that stand well apart from all the others."""
    extremes = {*distinct[:MAX_OUTLIERS].tolist(), *distinct[-MAX_OUTLIERS:].tolist()}
    candidates = {value for value in extremes if _CONVENTIONAL_SENTINEL.fullmatch(_format(value))}
    others = distinct[~np.isin(distinct, list(candidates))]
    if len(others) < 2:
        return set()
    low = float(others[0])
    high = float(others[-1])
    sentinels = set()
    for value in candidates:
        distance = max(low - value, value - high)
        min_distance = MIN_DISTANCE_OF_PERCENTAGE if 0 < value < 100 else MIN_DISTANCE
        is_only_negative = value < 0 <= low
        if distance > min_distance * (high - low) or is_only_negative:
            sentinels.add(value)
    return sentinels


def _lone_negative(distinct: Floats, counts: Floats) -> set[float]:
    """Return {-1} or {-9}, two common codes, if it recurs as the only negative of many scores."""
    if len(distinct) <= MIN_VALUES:
        return set()
    lowest = float(distinct[0])
    if lowest in (-1, -9) and counts[0] >= 2 and distinct[1] >= 0:
        return {lowest}
    return set()


def _log_outliers(sheet: Sheet, outliers_by_column: dict[int, set[float]]) -> None:
    """Log one message, which quotes the first outlier and names the other columns that have any."""
    column, *other_columns = outliers_by_column
    is_outlier = np.isin(sheet.numbers(column), list(outliers_by_column[column]))
    row = int(is_outlier.argmax())
    message = f"the outlier {sheet.text(column)[row]} is read as it is written"
    if other_columns:
        names = quoted_names(sheet, other_columns, limit=3)
        message += f", as are those in {names}"
    logger.info("%s: %s", sheet.place(row, column), message)


def _describe(sentinels: list[float], n_cells: int) -> str:
    subject = "1 cell holds" if n_cells == 1 else f"{n_cells:,} cells hold"
    return f"{subject} {format_names(map(_format, sentinels))}, unlike all other values"


def _format(value: float) -> str:
    """Return a number with all its digits, and without a decimal point if it is whole."""
    return f"{value:.15g}"


def _format_for_keep(sheet: Sheet, value: float) -> str:
    """Return a number so that `--keep` does not take it for a column's number: 5.0, not 5."""
    return str(value) if 0 < value <= sheet.n_file_columns else _format(value)
