"""Type aliases for arrays, and a way to process an array in blocks of rows."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
# Features of shape (n_samples, n_features): an array, or a DataFrame, which may hold text.
Features: TypeAlias = Any
# What a function gives for a block of rows: an array, or a tuple of them, with the rows on axis 0.
ByRow = TypeVar("ByRow", NDArray[Any], tuple[NDArray[Any], ...])

# The arrays for one block of rows have about this many cells (elements), so that an array of shape
# (n_samples, n_labels, n_labels) is never held whole.
BLOCK_CELLS = 2**20
# An allowance for the temporary arrays that a caller does not count.
_OVERHEAD_CELLS_PER_ROW = 256
_MAX_SAFE_EXPONENT = 480  # Squares of 2**480 can be summed over any number of rows.


def as_kernel_floats(values: Any) -> Floats:
    """Return the one kind of float array that kernels take. Any other would be compiled anew."""
    return np.require(values, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ENSUREARRAY"])


def overflow_scale(values: Floats) -> float:
    """Return a power of two to divide by, so that sums and squares of `values` stay finite.

    It is 1 unless some value is huge, such as 1e308 for a timeout.
    """
    largest = np.abs(values).max(initial=0, where=np.isfinite(values))
    _, exponent = np.frexp(largest)
    return 2.0 ** max(int(exponent) - _MAX_SAFE_EXPONENT, 0)


@np.errstate(over="ignore", invalid="ignore")
def safe_mean(values: Floats) -> float:
    """Return the mean of all the values, even if their sum would overflow. NaN if none."""
    if not values.size:
        return np.nan
    mean = float(values.mean())
    if math.isfinite(mean):
        return mean
    scale = overflow_scale(values)
    return float((values / scale).mean() * scale)


def in_blocks(function: Callable[[Floats], ByRow], X: Floats, cells_per_row: int = 0) -> ByRow:
    """Apply `function` to one block of rows of `X` at a time, and concatenate the results.

    `cells_per_row` is how many array elements `function` allocates for each row.
    """
    input_cells_per_row = X[:1].size
    cells_per_row += input_cells_per_row + _OVERHEAD_CELLS_PER_ROW
    block_size = max(1, BLOCK_CELLS // cells_per_row)
    # An empty `X` is one empty block, which gives the result its shape and dtype.
    starts = range(0, max(len(X), 1), block_size)
    results = [function(X[start : start + block_size]) for start in starts]
    return concatenate_blocks(results)


def concatenate_blocks(results: list[ByRow]) -> ByRow:
    """Join the results for consecutive blocks of rows. Tuples are joined element by element."""
    if isinstance(results[0], tuple):
        return tuple(np.concatenate(parts) for parts in zip(*results, strict=True))
    return np.concatenate(results)
