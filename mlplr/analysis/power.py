"""How many datasets a test over datasets needs before any scores at all can make it reject."""

import math
from collections.abc import Callable
from itertools import count

from scipy import stats

from mlplr.analysis.significance import nemenyi_quantile


def datasets_for_friedman(methods: int, alpha: float) -> int:
    """Return the fewest datasets on which the Friedman test can reject."""
    # The statistic is largest when every dataset orders the methods alike.
    return _fewest(lambda n: stats.chi2.sf(n * (methods - 1), methods - 1) <= alpha)


def datasets_for_post_hoc(post_hoc: str, methods: int, alpha: float, *, control: bool) -> int:
    """Return the fewest datasets on which the tests of all pairs, or with a control, can reject."""
    tests = methods - 1 if control else math.comb(methods, 2)
    if post_hoc == "wilcoxon":  # At best, one method wins on every dataset.
        return _fewest(lambda n: tests * 2 * 0.5**n <= alpha)
    least_z = stats.norm.isf(alpha / tests / 2) if control else nemenyi_quantile(alpha, methods)
    # At best, one method is always first and another always last.
    return _fewest(lambda n: (methods - 1) / math.sqrt(methods * (methods + 1) / (6 * n)) > least_z)


def _fewest(is_enough: Callable[[int], bool]) -> int:
    return next(filter(is_enough, count(1)))
