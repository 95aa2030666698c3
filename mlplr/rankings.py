"""The rank convention.

`y[i, j]` is the position of label j in row i, and 1 is best. Equal numbers are ties, and NaN is
"not observed". Scores run the other way: higher is better.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlplr.arrays import Floats, Ints, Mask, in_blocks
from mlplr.errors import InputError
from mlplr.frames import as_pandas


def check_rankings(y: ArrayLike, name: str = "y") -> Floats:
    """`y` as a float matrix of positions. Numbers that cannot be positions are refused."""
    y = as_pandas(y)
    try:
        positions = _floats(y)
    except (TypeError, ValueError) as error:
        cure = "for rankings such as a>b>c, read the file with load_dataset"
        raise InputError(f"{name} must hold a position for each label ({error}): {cure}") from error
    if positions.ndim != 2 or positions.shape[1] < 2:
        raise InputError(
            f"{name} must have a row for each ranking and a column for each of at least 2 labels, "
            f"but its shape is {positions.shape}"
        )
    labels = positions.shape[1]
    if (impossible := no_positions(positions, labels)).any():
        row, label = np.argwhere(impossible)[0]
        raise InputError(
            f"{name}[{row}, {label}] is {positions[row, label]:g}, which is no position among "
            f"{labels} labels: mark unobserved labels with NaN, and convert scores with "
            "scores_to_ranks"
        )
    return positions


def as_numbers(table: Any, name: str) -> Floats:
    """Any table of numbers as floats. A gap becomes NaN, however its library marks it."""
    table = as_pandas(table)
    try:
        return _floats(table)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold a number for each label ({error})") from error


def check_not_ratings(positions: Floats) -> None:
    """Refuse ratings from 1 to k, which would pass for positions and be read backwards.

    Ratings give themselves away by a row that has ties, and holes that no tie accounts for.
    Holes alone do not count, because leaving a label out of a ranking makes them too.
    """
    tied = np.flatnonzero(in_blocks(_have_ties, positions))
    counts_from_zero = (positions < 1).any()
    odd = oddly_coded(positions[tied] + counts_from_zero)
    if not odd:
        return
    row = tied[odd[0]]
    values = ", ".join(f"{value:g}" for value in positions[row])
    raise InputError(
        f"y[{row}] is {values}, which looks like ratings: no rule for ties gives these positions. "
        "Pass `scores_to_ranks(y)` if higher is better, or `scores_to_ranks(-y)` if lower is"
    )


def oddly_coded(values: Floats) -> list[int]:
    """The complete rows that are not numbered from 1 under any rule for ties."""
    is_strict = (np.sort(values, axis=1) == np.arange(1, values.shape[1] + 1)).all(axis=1)
    if is_strict.all():
        return []
    rows = pd.DataFrame(values)[~is_strict].dropna()
    for ties in ("dense", "min", "average", "max"):
        rows = rows[(rows.rank(axis=1, method=ties) != rows).any(axis=1)]
    return list(rows.index)


def no_positions(values: Floats, labels: int) -> Mask:
    """Which numbers cannot be positions. Those may count from 0, and ties may share their mean."""
    impossible: Mask = in_blocks(
        lambda v: (v < 0) | (v > labels) | (np.ceil(2 * v) > 2 * v), values
    )
    return impossible


def scores_to_ranks(scores: Any) -> Any:
    """Positions from higher-is-better scores. Equal scores tie (1, 2, 2, 3), and NaN stays NaN.

    scores: a row for each case and a column for each label. A DataFrame gives a DataFrame, with
        the same names.
    """
    scores = as_pandas(scores)
    positions = _rank(-as_numbers(scores, "scores"), "dense")
    if isinstance(scores, pd.DataFrame):
        return pd.DataFrame(positions, scores.index, scores.columns)
    return positions


def dense_positions(y: Floats) -> Floats:
    """Positions among each row's observed labels, without holes: 1, 2, 2, 3."""
    return _rank(y, "dense")


def mean_positions(y: Floats) -> Floats:
    """Positions among each row's observed labels, ties sharing their mean: 1, 2.5, 2.5, 4."""
    return _rank(y, "average")


def strict_positions(scores: Floats) -> Ints:
    """Positions 1 to k from higher-is-better scores. Of equal scores the earlier label wins."""
    return np.argsort(-scores, axis=1, kind="stable").argsort(axis=1) + 1


def borda_votes(y: Floats) -> Floats:
    """Each row's votes, k for the first of k labels down to 1 for the last.

    A ranking of only m labels is stretched over the same range, and an absent label gets the
    middle (Cheng, Huehn and Huellermeier 2009).
    """
    labels = y.shape[1]
    observed = np.isfinite(y).sum(axis=1, keepdims=True)
    votes: Floats = (observed + 1 - mean_positions(y)) * (labels + 1) / (observed + 1)
    return np.nan_to_num(votes, nan=(labels + 1) / 2)


def mean_scores(scores: Floats) -> Floats:
    """Each label's mean over the rows that observe it. One that none does gets the worst score."""
    observed = np.isfinite(scores)
    worst = scores[observed].min() if observed.any() else 0.0
    totals, counts = np.nansum(scores, axis=0), observed.sum(axis=0)
    return np.where(counts > 0, totals / np.maximum(counts, 1), worst)


def best_shares(scores: Floats) -> Floats:
    """1 for each row's best label, shared among those that tie. A row without scores has none."""
    best = scores == np.fmax.reduce(scores, axis=1, keepdims=True)
    return np.asarray(best / np.maximum(best.sum(axis=1, keepdims=True), 1))


def _have_ties(positions: Floats) -> Mask:
    steps = np.diff(np.sort(positions, axis=1), axis=1)
    return np.asarray((steps == 0).any(axis=1))


def _floats(table: Any) -> Floats:
    cells = np.asarray(table)
    cells = np.where(pd.isna(cells), np.nan, cells) if cells.dtype == object else cells
    return np.require(cells, np.float64, ["C", "W", "E"])


def _rank(values: Floats, ties: str) -> Floats:
    return np.array(pd.DataFrame(values).rank(axis=1, method=ties), dtype=np.float64, order="C")
