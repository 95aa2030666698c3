"""Names for the array types in signatures, and working through an array in blocks."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
# Rows of attributes: a 2-D array, or a DataFrame, which may hold text.
Features: TypeAlias = Any

# Rows are taken in blocks of about this many cells, so that rows x k x k is never held at once.
BLOCK_CELLS = 2**20


def in_blocks(
    function: Callable[[Floats], NDArray[Any]], X: Floats, cells: int = 0
) -> NDArray[Any]:
    """`function` of the rows of `X`, a block at a time. It adds so many `cells` to each."""
    rows = max(1, BLOCK_CELLS // (cells + X[:1].size + 256))
    starts = range(0, len(X) or 1, rows)
    return np.concatenate([function(X[start : start + rows]) for start in starts])
