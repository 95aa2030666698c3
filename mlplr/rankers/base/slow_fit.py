"""The warning that a ranker gives before it works through very many pairs of labels."""

import math
from typing import Any


class SlowFitWarning(UserWarning):
    """The fit is about to take a long time."""


def slow_fit_message(ranker: Any, n_labels: int, name: str) -> str | None:
    """Return the text of the warning for the method `name`, or None if it will not be slow.

    A ranker whose cost is quadratic in the number of labels has the attribute
    `_slow_from_n_labels`: the number of labels from which it warns.
    """
    if n_labels < getattr(ranker, "_slow_from_n_labels", math.inf):
        return None
    n_pairs = math.comb(n_labels, 2)
    return (
        f"{name} works on all {n_pairs:,} pairs of the {n_labels} labels, and will be slow: "
        "auto and deep do not"
    )
