"""The inputs that a network sees in place of the standardised attributes.

`plain` leaves them alone. `squares` reins in outliers and adds each attribute's square, from
which a boundary between two bell-shaped groups is one linear step away. `bins` adds to that a
ramp over each quantile interval (Gorishniy, Rubachev and Babenko 2022), for sharp local effects.
"""

from typing import Any

import numpy as np

from mlplr._arrays import Floats

ENCODINGS = ("plain", "squares", "bins")
MAX_RAMPS = 256  # in all, which bounds the cost of a step
ROWS_PER_RAMP = 12
REACH = 3  # deviations: the bound that an outlier approaches


def learn_encoding(name: str, X: Floats) -> dict[str, Any]:
    """Plain data for `encode`. A ramp rises by 1 as its column goes from `start` to `stop`."""
    ramps = min(MAX_RAMPS // max(X.shape[1], 1), len(X) // ROWS_PER_RAMP)
    if name != "bins" or ramps < 2:
        ramps = 0
    levels = np.linspace(0, 1, ramps + 1)
    edges = np.quantile(X, levels, axis=0).astype(np.float32) if ramps else np.empty((1, 0))
    interval, column = np.nonzero(edges[1:] > edges[:-1])
    return {
        "name": name,
        "column": column,
        "start": edges[interval, column],
        "stop": edges[interval + 1, column],
        "mean": 1 - (interval + 0.5) / max(ramps, 1),
    }


def encode(encoding: dict[str, Any], X: Floats) -> Floats:
    """The inputs, each centred near 0, in single precision."""
    X = np.clip(X, -1e30, 1e30).astype(np.float32)
    if encoding["name"] == "plain":
        return X
    bounded = REACH * X / np.hypot(REACH, X)
    ramps = X[:, encoding["column"]].clip(encoding["start"], encoding["stop"])
    ramps -= encoding["start"]
    ramps /= encoding["stop"] - encoding["start"]
    ramps -= encoding["mean"]
    return np.ascontiguousarray(np.hstack([bounded, (bounded**2 - 1) / 2, ramps]), np.float32)
