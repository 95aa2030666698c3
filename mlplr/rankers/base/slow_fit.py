"""The notice that a method gives before it works through very many pairs of labels."""

import math
from typing import Any


class SlowFitWarning(UserWarning):
    """The fit is about to take long."""


def slow_fit_message(ranker: Any, labels: int, name: str) -> str | None:
    """A ranker whose cost is quadratic in the labels has `_slow_from`, a number of them."""
    if labels < getattr(ranker, "_slow_from", math.inf):
        return None
    return (
        f"{name} works on all {math.comb(labels, 2):,} pairs of the {labels} labels, and will be "
        "slow: auto and deep do not"
    )
