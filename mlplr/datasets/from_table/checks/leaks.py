"""Find target leakage: columns that repeat the target, and so must not be features.

A column that merely predicts the target well is not a leak. So each rule here needs the column to
hold the labels' names, their positions or their scores. A rule gives an agreement, which is the
share of the rows in which the column repeats the target. High agreement makes the column a copy,
which is dropped. Slightly less makes it a near copy, which the user must confirm or ignore.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr.datasets.from_table.checks.summaries import ROW_STATISTICS
from mlplr.datasets.from_table.columns import normalize_name
from mlplr.rankings.validation import invalid_positions

MAX_SAMPLED_ROWS = 300
COPY_AGREEMENT = 0.98  # It is below 1, since a few rows of a copy may have been corrected.
NEAR_COPY_AGREEMENT = 0.9
LABEL_NAME_AGREEMENT = 0.75  # This is enough for a near copy if the column holds label names.
# For speed, a set of columns is tested in full only if it agrees this well on the first rows.
N_SCREENING_ROWS = 6
MIN_SCREENING_AGREEMENT = 0.5
MIN_COPY_CORRELATION = 0.9999
# Constant values contradict no ranking. So from one position to the next, the values must strictly
# rise in more than this share of all steps.
MIN_RISING_SHARE = 0.6
MIN_INFORMATIVE_ROWS = 3  # rows in which a column differs from its median
_WINNER_NAME = re.compile(r"\b(best|winner|winning|chosen|selected|top|favou?rite)\b")

# Columns that may repeat the target together, and their agreement.
_Suspect = tuple[list[int], float]


class Leaks(NamedTuple):
    """The columns that repeat the target, and those that nearly do."""

    copies: set[int]
    near_copies: set[int]  # These may just be good forecasts of the target.


def find_leaks(
    column_names: Sequence[str],
    features: dict[int, NDArray[Any]],
    y: Floats,
    scores: Floats | None,
    label_names: list[str],
) -> Leaks:
    """Return the features that repeat the target, judged on a sample of the rows.

    `features` holds values of shape (n_samples,), keyed by column. `y` and `scores` have shape
    (n_samples, n_labels).
    """
    leaks = Leaks(copies=set(), near_copies=set())
    # A row that orders no pair of labels would agree with anything.
    last_positions = np.fmax.reduce(y, axis=1)  # `fmax` skips NaN.
    usable_rows = np.flatnonzero(last_positions > 1)
    step = 1 + len(usable_rows) // MAX_SAMPLED_ROWS
    rows = usable_rows[::step]
    if len(rows) < 2:
        return leaks

    y = y[rows]
    scores = None if scores is None else scores[rows]
    features = {column: values[rows] for column, values in features.items()}
    numeric = {column: values for column, values in features.items() if values.dtype != object}
    names = {column: normalize_name(column_names[column]) for column in features}
    labels = [normalize_name(label) for label in label_names]
    suspects = chain(
        _columns_of_label_names(features, labels, y),
        _columns_of_winner_codes(features, names, y),
        _column_sets_with_the_ranking(numeric, names, labels, y, scores),
        _columns_of_target_values(numeric, names, labels, y, scores),
    )
    # Sums of huge scores, such as 1e308 for a timeout, overflow and then equal no feature.
    with np.errstate(over="ignore", invalid="ignore"):
        for columns, agreement in suspects:
            if agreement >= COPY_AGREEMENT:
                leaks.copies.update(columns)
            elif agreement >= NEAR_COPY_AGREEMENT:
                leaks.near_copies.update(columns)
    return leaks


def _columns_of_label_names(
    features: dict[int, NDArray[Any]], labels: list[str], y: Floats
) -> Iterator[_Suspect]:
    """Yield the text columns that name the label at one position, such as the winner."""
    for column, values in features.items():
        if values.dtype == object:
            measure = partial(_label_name_agreement, values, labels)
            agreement = _agreement_beyond_chance(measure, y, LABEL_NAME_AGREEMENT)
            if agreement:
                # Raise it to the level that `find_leaks` counts as a near copy.
                yield [column], max(agreement, NEAR_COPY_AGREEMENT)


def _columns_of_winner_codes(
    features: dict[int, NDArray[Any]], names: dict[int, str], y: Floats
) -> Iterator[_Suspect]:
    """Yield the columns named like `best` that encode the winner, as near copies at most."""
    for column, values in features.items():
        if _WINNER_NAME.search(names[column]):
            measure = partial(_winner_code_agreement, values)
            agreement = _agreement_beyond_chance(measure, y, NEAR_COPY_AGREEMENT)
            yield [column], min(agreement, NEAR_COPY_AGREEMENT)


def _column_sets_with_the_ranking(
    numeric: dict[int, Floats],
    names: dict[int, str],
    labels: list[str],
    y: Floats,
    scores: Floats | None,
) -> Iterator[_Suspect]:
    """Yield the sets of columns, one for each label, that give the whole ranking."""
    column_named = {names[column]: column for column in numeric}
    column_sets = chain(
        _sets_named_after_labels(column_named, labels),
        _runs_of_position_columns(numeric, len(labels)),
    )
    for columns in column_sets:
        block = np.column_stack([numeric[column] for column in columns])
        screening = _ranking_agreement(block[:N_SCREENING_ROWS], y[:N_SCREENING_ROWS])
        if screening >= MIN_SCREENING_AGREEMENT:
            measure = partial(_ranking_agreement, block)
            agreement = _agreement_beyond_chance(measure, y, NEAR_COPY_AGREEMENT)
            if not _could_be_a_copy(block, agreement, scores):
                agreement = min(agreement, NEAR_COPY_AGREEMENT)
            yield columns, agreement


def _columns_of_target_values(
    numeric: dict[int, Floats],
    names: dict[int, str],
    labels: list[str],
    y: Floats,
    scores: Floats | None,
) -> Iterator[_Suspect]:
    """Yield the columns that equal one label's position or score, or a statistic of the scores."""
    for column, values in numeric.items():
        mentioned = [
            index for index, label in enumerate(labels) if _text_around(label, names[column])
        ]
        if mentioned:
            positions = y[:, mentioned]
            counted_from_1_or_0 = np.hstack([positions, positions - 1])
            yield [column], _equality_agreement(values, counted_from_1_or_0)
    if scores is None:
        return
    statistics = [pd.DataFrame(scores).agg(statistic, axis=1) for statistic in ROW_STATISTICS]
    # Signs are ignored, since the scores are negated where low is best.
    references = np.abs(np.column_stack([scores, *statistics]))
    for column, values in numeric.items():
        yield [column], _equality_agreement(np.abs(values), references)


def _agreement_beyond_chance(
    measure: Callable[[Floats], float], y: Floats, min_agreement: float
) -> float:
    """Return `measure(y)`, or 0 if it is too low or could well be chance.

    Where most rows have the same ranking, a column agrees with other rows' rankings as well. So it
    must disagree with its own rows less than half as often as with a shifted `y`.
    """
    agreement = measure(y)
    if agreement < min_agreement:
        return 0.0
    # Two fixed shifts, by 2/7 and 3/7 of the rows, stand in for shuffling.
    shifts = [max(len(y) * sevenths // 7, 1) for sevenths in (2, 3)]
    by_chance = np.mean([measure(np.roll(y, shift, axis=0)) for shift in shifts])
    return agreement if 1 - agreement < 0.5 * (1 - by_chance) else 0.0


def _could_be_a_copy(block: Floats, agreement: float, scores: Floats | None) -> bool:
    """Return whether a block of shape (n_rows, n_labels) may be a copy, and not just a forecast.

    Valid positions may be a copy. Other numbers must be a monotone transform of each label's
    scores, or a linear one of each row's. Without scores, they must give every row's ranking.
    """
    if not invalid_positions(block, block.shape[1]).any():
        return True
    if scores is None:
        return agreement == 1
    block_frame = pd.DataFrame(block)
    score_frame = pd.DataFrame(scores)
    with np.errstate(all="ignore"):
        spearman_by_label = block_frame.rank().corrwith(score_frame.rank())
        if spearman_by_label.abs().min() > MIN_COPY_CORRELATION:
            return True
        if block.shape[1] <= 2:  # Two points always lie on a line.
            return False
        pearson_by_row = block_frame.corrwith(score_frame, axis=1)
        return bool(pearson_by_row.abs().min() > MIN_COPY_CORRELATION)


def _text_around(label: str, name: str) -> tuple[str, str] | None:
    """Return the text before and after `label` in `name`, if it occurs there as a whole word."""
    if label not in name:
        return None
    letter_or_digit = r"[^\W_]"
    match = re.search(rf"(?<!{letter_or_digit}){re.escape(label)}(?!{letter_or_digit})", name)
    if not match:
        return None
    return name[: match.start()], name[match.end() :]


def _sets_named_after_labels(
    column_named: dict[str, int], labels: list[str]
) -> Iterator[list[int]]:
    """Yield sets of columns such as `rank a`, `rank b` and `rank c`, in the order of the labels."""
    for name in column_named:
        around = _text_around(labels[0], name)
        if around is None:
            continue
        before, after = around
        expected_names = [before + label + after for label in labels]
        if all(expected in column_named for expected in expected_names):
            yield [column_named[expected] for expected in expected_names]


def _runs_of_position_columns(numeric: dict[int, Floats], n_labels: int) -> Iterator[list[int]]:
    """Yield each run of `n_labels` neighbouring columns that hold nothing but valid positions."""
    if n_labels <= 2:  # Two such columns may well be a one-hot encoding.
        return
    run: list[int] = []
    for column, values in numeric.items():
        if invalid_positions(values, n_labels).any():
            run = []
            continue
        run.append(column)
        if len(run) >= n_labels:
            yield run[-n_labels:]


def _ranking_agreement(block: Floats, y: Floats) -> float:
    """Return the share of rows in which `block` gives `y`, as positions, scores or an ordering.

    `block` and `y` have shape (n_rows, n_labels).
    """
    ordering = y.argsort(axis=1, kind="stable")
    as_ordering_from_0 = float((block == ordering).all(axis=1).mean())
    as_ordering_from_1 = float((block == ordering + 1).all(axis=1).mean())
    as_positions = _share_of_rising_rows(block, y)
    as_scores = _share_of_rising_rows(-block, y)
    return max(as_positions, as_scores, as_ordering_from_0, as_ordering_from_1)


def _share_of_rising_rows(block: Floats, y: Floats) -> float:
    """Return the share of rows whose values never fall as the positions in `y` rise.

    Labels that `y` ties may have their values in any order.
    """
    order = np.lexsort((block, y), axis=1)
    value_steps = np.diff(np.take_along_axis(block, order, axis=1), axis=1)
    position_steps = np.diff(np.take_along_axis(y, order, axis=1), axis=1)
    should_rise = position_steps > 0
    if (value_steps[should_rise] > 0).mean() <= MIN_RISING_SHARE:
        return 0.0
    row_falls = (should_rise & (value_steps < 0)).any(axis=1)
    return float(1 - row_falls.mean())


def _equality_agreement(values: Floats, references: Floats) -> float:
    """Return how often `values`, of shape (n_rows,), equal the closest column of `references`.

    Two nearly constant columns are mostly equal by chance. So the share is also measured on just
    the rows that differ from the median, and the lower of the two counts.
    """
    median = np.sort(values)[len(values) // 2]
    is_informative = np.isfinite(values) & (values != median)
    if is_informative.sum() < MIN_INFORMATIVE_ROWS:
        return 0.0
    is_equal = np.isclose(values[:, None], references, rtol=1e-4, equal_nan=True)
    in_all_rows = is_equal.mean(axis=0)
    in_informative_rows = is_equal[is_informative].mean(axis=0)
    return float(np.minimum(in_all_rows, in_informative_rows).max())


def _label_name_agreement(values: NDArray[Any], labels: list[str], y: Floats) -> float:
    """Return how often a text column names the label at one fixed position, such as the first."""
    label_indices = np.array([_label_index(value, labels) for value in values])
    rows = np.flatnonzero(label_indices >= 0)
    named_labels = label_indices[rows]
    mostly_names_labels = len(rows) >= NEAR_COPY_AGREEMENT * pd.notna(values).sum()
    if not mostly_names_labels or len(set(named_labels)) < 2:
        return 0.0
    positions = y[rows, named_labels]
    is_at_position = np.sort(y[rows], axis=1) == positions[:, None]
    is_last = positions == np.fmax.reduce(y[rows], axis=1)
    return float(max(is_at_position.mean(axis=0).max(), is_last.mean()))


def _winner_code_agreement(values: NDArray[Any], y: Floats) -> float:
    """Return how often a column with no more values than labels tells which label is first."""
    winners = np.nan_to_num(y, nan=np.inf).argmin(axis=1)
    counts = pd.crosstab(values, winners)  # a row for each distinct value
    if not 1 < len(counts) <= y.shape[1]:
        return 0.0
    return float(counts.max(axis=1).sum() / len(y))


def _label_index(value: object, labels: list[str]) -> int:
    """Return the index of the label that a value names, as `oak` or as `yield oak`, or -1."""
    if not isinstance(value, str):
        return -1
    name = normalize_name(value)
    if name not in labels:
        _, _, name = name.partition(" ")
    return labels.index(name) if name in labels else -1
