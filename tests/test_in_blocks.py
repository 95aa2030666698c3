"""Working through the rows of an array in blocks."""

import numpy as np
from scipy.special import expit

from mlplr import _arrays as arrays


def test_blocks_cover_every_row(monkeypatch):
    monkeypatch.setattr(arrays, "BLOCK_CELLS", 1000)
    X = np.arange(20.0).reshape(10, 2)
    np.testing.assert_array_equal(arrays.in_blocks(expit, X, cells_per_row=9), expit(X))
