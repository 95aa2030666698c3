"""Combine replicates, which are repeated measurements of one sample and label."""

import pandas as pd

from mlplr._arrays import Floats, Ints


def combine_replicates(values: Floats, keys: Ints, method: str, *, low_is_best: bool) -> Floats:
    """Return for each row the "mean", "median" or "best" of the values that share its key.

    `values`, `keys` and the result have shape (n_rows,). Missing values are skipped, and the result
    is NaN where a key has no other.
    """
    if method == "best":
        method = "min" if low_is_best else "max"
    combined: Floats = pd.Series(values).groupby(keys).transform(method).to_numpy()
    return combined
