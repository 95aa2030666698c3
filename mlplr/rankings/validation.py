"""Check that an array holds positions, and not scores or ratings."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlplr._arrays import Floats, Mask, as_kernel_floats, in_blocks
from mlplr.errors import InputError
from mlplr.io.frames import as_pandas


def check_rankings(y: ArrayLike, name: str = "y") -> Floats:
    """Return `y` as floats of shape (n_samples, n_labels), or raise if they cannot be positions.

    `name` is what an error message calls the array.
    """
    y = as_pandas(y)
    try:
        positions = _as_floats(y)
    except (TypeError, ValueError) as error:
        cure = "for rankings such as a>b>c, read the file with load_dataset"
        raise InputError(f"{name} must hold a position for each label ({error}): {cure}") from error
    if positions.ndim != 2 or positions.shape[1] < 2:
        raise InputError(
            f"{name} must have a row for each ranking and a column for each of at least 2 labels, "
            f"but its shape is {positions.shape}"
        )
    n_labels = positions.shape[1]
    is_invalid = invalid_positions(positions, n_labels)
    if is_invalid.any():
        row, label = np.argwhere(is_invalid)[0]
        raise InputError(
            f"{name}[{row}, {label}] is {positions[row, label]:g}, which is no position among "
            f"{n_labels} labels: mark unobserved labels with NaN, and convert scores with "
            "scores_to_ranks"
        )
    return positions


def as_numbers(table: Any, name: str) -> Floats:
    """Return any table of numbers as floats, with NaN for whatever marks a missing value in it."""
    table = as_pandas(table)
    try:
        return _as_floats(table)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold a number for each label ({error})") from error


def check_not_ratings(positions: Floats) -> None:
    """Refuse ratings from 1 to `n_labels`, which would pass for positions and be read backwards.

    The sign of ratings is a row that has ties, and that skips positions which no tie accounts for.
    A skipped position alone does not count, because dropping a label from a ranking leaves one too.
    """
    tied_rows = np.flatnonzero(in_blocks(_has_ties, positions))
    tied_positions = positions[tied_rows]
    counts_from_zero = (positions < 1).any()
    if counts_from_zero:
        tied_positions = tied_positions + 1
    irregular = irregular_rows(tied_positions)
    if not irregular:
        return
    row = tied_rows[irregular[0]]
    values = ", ".join(f"{value:g}" for value in positions[row])
    raise InputError(
        f"y[{row}] is {values}, which looks like ratings: no rule for ties gives these positions. "
        "Pass `scores_to_ranks(y)` if higher is better, or `scores_to_ranks(-y)` if lower is"
    )


def irregular_rows(values: Floats) -> list[int]:
    """Return the indices of the rows without NaN that are not ranks from 1 under any rule for ties.

    For example, 1, 2, 2, 3 and 1, 2, 2, 4 are regular, but 1, 1, 4, 4 is not.
    """
    is_permutation = (np.sort(values, axis=1) == np.arange(1, values.shape[1] + 1)).all(axis=1)
    if is_permutation.all():
        return []
    unexplained = pd.DataFrame(values)[~is_permutation].dropna()
    for tie_method in ("dense", "min", "average", "max"):
        renumbered = unexplained.rank(axis=1, method=tie_method)
        unexplained = unexplained[(renumbered != unexplained).any(axis=1)]
    return list(unexplained.index)


def invalid_positions(values: Floats, n_labels: int) -> Mask:
    """Return a mask, shaped as `values`, of the numbers that cannot be positions. NaN is valid.

    Positions may count from 0. Ties may share their mean position, which is a multiple of 1/2.
    """

    @np.errstate(over="ignore")  # A value that overflows is out of range anyway.
    def is_invalid(block: Floats) -> Mask:
        is_out_of_range = (block < 0) | (block > n_labels)
        is_between_halves = np.ceil(2 * block) > 2 * block
        return np.asarray(is_out_of_range | is_between_halves)

    return in_blocks(is_invalid, values)


def _has_ties(positions: Floats) -> Mask:
    steps = np.diff(np.sort(positions, axis=1), axis=1)
    return np.asarray((steps == 0).any(axis=1))


def _as_floats(table: Any) -> Floats:
    cells = np.asarray(table)
    if cells.dtype == object:
        cells = np.where(pd.isna(cells), np.nan, cells)
    return as_kernel_floats(cells)
