"""Check that an array holds positions, and not scores or ratings."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlplr._arrays import Floats, Mask, in_blocks
from mlplr.errors import InputError
from mlplr.io.frames import as_pandas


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
    if (impossible := invalid_positions(positions, labels)).any():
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
    odd = irregular_rows(positions[tied] + counts_from_zero)
    if not odd:
        return
    row = tied[odd[0]]
    values = ", ".join(f"{value:g}" for value in positions[row])
    raise InputError(
        f"y[{row}] is {values}, which looks like ratings: no rule for ties gives these positions. "
        "Pass `scores_to_ranks(y)` if higher is better, or `scores_to_ranks(-y)` if lower is"
    )


def irregular_rows(values: Floats) -> list[int]:
    """The complete rows that are not numbered from 1 under any rule for ties."""
    is_strict = (np.sort(values, axis=1) == np.arange(1, values.shape[1] + 1)).all(axis=1)
    if is_strict.all():
        return []
    rows = pd.DataFrame(values)[~is_strict].dropna()
    for ties in ("dense", "min", "average", "max"):
        rows = rows[(rows.rank(axis=1, method=ties) != rows).any(axis=1)]
    return list(rows.index)


def invalid_positions(values: Floats, labels: int) -> Mask:
    """Which numbers cannot be positions. Those may count from 0, and ties may share their mean."""
    impossible: Mask = in_blocks(
        lambda v: (v < 0) | (v > labels) | (np.ceil(2 * v) > 2 * v), values
    )
    return impossible


def _have_ties(positions: Floats) -> Mask:
    steps = np.diff(np.sort(positions, axis=1), axis=1)
    return np.asarray((steps == 0).any(axis=1))


def _floats(table: Any) -> Floats:
    cells = np.asarray(table)
    cells = np.where(pd.isna(cells), np.nan, cells) if cells.dtype == object else cells
    return np.require(cells, np.float64, ["C", "W", "E"])
