"""Rankers as other people write them, with no help from mlplr."""

import os
import time
from pathlib import Path

from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge


class Linear(BaseEstimator):
    search_space = {"alpha": [1e9, 1.0]}  # noqa: RUF012

    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, y):
        self.ridge_ = Ridge(self.alpha).fit(X, y)
        return self

    def predict(self, X):
        return self.ridge_.predict(X).argsort().argsort() + 1


class Fragile(Linear):
    """Fails on wide data until MENDED is set."""

    def fit(self, X, y):
        if X.shape[1] > 4 and "MENDED" not in os.environ:
            raise RuntimeError("too\nwide")
        return super().fit(X, y)


class Crashing(Linear):
    def fit(self, X, y):
        os._exit(1)


class Gated(Linear):
    """Says which process has begun a fit, and finishes it only once the gate is open."""

    def __init__(self, alpha=1.0, folder=""):
        self.alpha, self.folder = alpha, folder

    def fit(self, X, y):
        Path(self.folder, f"{os.getpid()}.pid").touch()
        deadline = time.monotonic() + 120
        while not Path(self.folder, "open").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return super().fit(X, y)


class Stuck(Linear):
    """Begins a file, then enters a compiled loop that never ends."""

    def fit(self, X, y):
        import numba

        from mlplr.io.writing import replacing

        @numba.njit("void(float64[:])", nogil=True)
        def spin(numbers):
            while numbers[0] >= 0:
                numbers[0] = numbers[0] % 7 + 1

        with replacing(Path("output")):
            spin(abs(X[0]))


class Greedy(Linear):
    def fit(self, X, y):
        raise MemoryError
