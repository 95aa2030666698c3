"""Find numbers that may stand for a missing value, such as -99 or 9999, and ask about them."""

import logging
import re
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from mlplr._arrays import Floats
from mlplr.datasets.from_table.columns import argument
from mlplr.errors import format_names
from mlplr.io.tables import Sheet
from mlplr.questions import ask

# An outlier lies this many times as far from the median as any ordinary value.
OUTLIER_RATIO = 30
MAX_OUTLIERS = 3
# With fewer values, or fewer distinct ones, a column may be the levels of a design.
MIN_VALUES = 10
_REPEATED_DIGIT = re.compile(r"-?(\d)\1\1+")
# Nines, the -999.25 of well logs, and a negative number of one repeated digit.
_USUAL_SENTINEL = re.compile(r"-?99+(\.9+)?|-999\.25|-(\d)\2\2+")


def ask_about_sentinels(sheet: Sheet, features: Mapping[int, Floats], real: set[float]) -> None:
    """Ask about the sentinels in numeric features, and note any other outliers.

    `features` is keyed by column. The `real` values are neither.
    """
    columns_with: dict[float, list[int]] = defaultdict(list)
    outliers_in: dict[int, set[float]] = {}
    for column, values in features.items():
        sentinels, outliers = _suspect_values(values)
        for sentinel in sentinels - real:
            columns_with[sentinel].append(column)
        if outliers - sentinels - real:
            outliers_in[column] = outliers - sentinels - real
    for sentinel, columns in columns_with.items():
        cells = [sheet.numbers(column) == sentinel for column in columns]
        ask(
            sheet.place(int(cells[0].argmax()), columns[0]),
            _finding([sentinel], int(np.sum(cells))),
            {
                f"--missing {sentinel:.15g}": "if it marks a missing value in any feature",
                f"--keep {argument(sheet, columns)}": "if the values are all real",
            },
        )
    if outliers_in:
        column, outliers = next(iter(outliers_in.items()))
        row = int(np.isin(sheet.numbers(column), list(outliers)).argmax())
        others = format_names((repr(sheet.names[other]) for other in list(outliers_in)[1:]), most=3)
        logging.getLogger(__name__).info(
            "%s: the outlier %s is read as it is written%s",
            sheet.place(row, column),
            sheet.text(column)[row],
            f", as are those in {others}" if others else "",
        )


def _suspect_values(values: Floats) -> tuple[set[float], set[float]]:
    """Return a feature's likely sentinels, and its outliers."""
    distinct, counts = _tally(values)
    outliers = _outliers(distinct, counts)
    sentinels = _nines(distinct)
    for value in outliers:
        # A measurement rarely lands far off on one whole number more often than on a usual value.
        is_frequent = value % 1 == 0 and counts[distinct == value] >= 2 * np.median(counts)
        if is_frequent or _REPEATED_DIGIT.fullmatch(f"{value:.15g}"):
            sentinels.add(value)
    return sentinels, outliers


def without_sentinels(
    sheet: Sheet, columns: list[int], values: Floats, *, best: str | None, real: set[float]
) -> Floats:
    """Ask about sentinels among scores of shape (n_rows, n_columns), and return them as NaN."""
    distinct, counts = _tally(values)
    # An outlier at the bad end is the cost of a failure, such as a timeout.
    sign = 1 if best == "high" else -1
    median = distinct[len(distinct) // 2] if len(distinct) else 0
    too_good = {value for value in _outliers(distinct, counts) if sign * value > sign * median}
    sentinels = sorted((_nines(distinct) | too_good | _only_negative(distinct, counts)) - real)
    if not sentinels:
        return values
    cells = np.isin(values, sentinels)
    row, index = np.argwhere(cells)[0]
    marks = ",".join(f"{value:.15g}" for value in sentinels)
    # With a decimal point, a number is not taken for the number of a column.
    kept = ",".join(f"{v}" if 0 < v <= sheet.own_width else f"{v:.15g}" for v in sentinels)
    ask(
        sheet.place(row, columns[index]),
        _finding(sentinels, cells.sum()),
        {
            f"--unranked {marks}": "if it marks a missing score",
            f"--keep {kept}": "if it is a real score, or the cost of a failure",
        },
    )
    return np.where(cells, np.nan, values)


def _tally(values: Floats) -> tuple[Floats, Floats]:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return distinct, counts.astype(float)


def _outliers(distinct: Floats, counts: Floats) -> set[float]:
    """Return the few values that lie many times as far from the median as any other."""
    if counts.sum() < MIN_VALUES:
        return set()
    # Halving first keeps the largest floats from overflowing.
    distances = np.abs(distinct / 2 - distinct[(len(distinct) - 1) // 2] / 2)
    order = distances.argsort()
    for n_outliers in range(min(MAX_OUTLIERS, len(distinct) - 2), 0, -1):
        far, next_farthest = order[-n_outliers:], order[-n_outliers - 1]
        # Among a few levels, such as doses, a common one that is far off is no accident.
        is_level = counts[far].sum() > counts.sum() / 5 and len(distinct) <= MIN_VALUES
        if not is_level and distances[far[0]] / OUTLIER_RATIO > distances[next_farthest]:
            return set(distinct[far].tolist())
    return set()


def _nines(distinct: Floats) -> set[float]:
    """Return the values such as -99 and 999 that stand well apart from all the others."""
    ends = {*distinct[:MAX_OUTLIERS].tolist(), *distinct[-MAX_OUTLIERS:].tolist()}
    nines = {value for value in ends if _USUAL_SENTINEL.fullmatch(f"{value:.15g}")}
    others = distinct[~np.isin(distinct, list(nines))]
    if len(others) < 2:
        return set()
    low, high = float(others[0]), float(others[-1])
    sentinels = set()
    for value in nines:
        distance = max(low - value, value - high)
        # 99 and 99.9 are also common percentages, so they must stand further apart.
        min_distance = (3 if 0 < value < 100 else 0.5) * (high - low)
        if distance > min_distance or value < 0 <= low:
            sentinels.add(value)
    return sentinels


def _only_negative(distinct: Floats, counts: Floats) -> set[float]:
    """Return -1 or -9, if it recurs among many scores of which no other is negative."""
    if len(distinct) <= MIN_VALUES or distinct[1] < 0 or counts[0] < 2:
        return set()
    return {-1.0, -9.0} & {float(distinct[0])}


def _finding(sentinels: list[float], n_cells: int) -> str:
    cells = "1 cell holds" if n_cells == 1 else f"{n_cells:,} cells hold"
    return (
        f"{cells} {format_names(f'{value:.15g}' for value in sentinels)}, unlike all other values"
    )
