"""The fewest datasets on which a significance test can reject, given the most favourable scores."""

import math
from collections.abc import Callable

from scipy import stats

from mlplr.analysis.significance import Comparison, nemenyi_quantile, rank_standard_error


def min_datasets_for_friedman(n_methods: int, alpha: float) -> int:
    """Return the fewest datasets on which the Friedman test can reject."""
    degrees_of_freedom = n_methods - 1

    def can_reject(n_datasets: int) -> bool:
        # The statistic is largest when every dataset orders the methods alike.
        largest_statistic = n_datasets * degrees_of_freedom
        return bool(stats.chi2.sf(largest_statistic, degrees_of_freedom) <= alpha)

    return _fewest_datasets(can_reject)


def min_datasets_for_post_hoc(comparison: Comparison, alpha: float, *, control: bool) -> int:
    """Return the fewest datasets on which a comparison's post-hoc test can reject.

    With `control`, each method is tested against one control method. Otherwise all pairs are.
    """
    n_methods = comparison.n_methods
    n_tests = n_methods - 1 if control else math.comb(n_methods, 2)
    if comparison.uses_wilcoxon:
        return _datasets_for_wilcoxon(n_tests, alpha)
    if control:
        critical_z = stats.norm.isf(alpha / n_tests / 2)  # two-sided, at Holm's strictest level
    else:
        critical_z = nemenyi_quantile(alpha, n_methods)
    return _datasets_for_average_ranks(n_methods, critical_z)


def _datasets_for_wilcoxon(n_tests: int, alpha: float) -> int:
    def can_reject(n_datasets: int) -> bool:
        # At best, one method wins on every dataset.
        smallest_p = 2 * 0.5**n_datasets
        # Holm's correction multiplies the smallest p-value by the number of tests.
        return n_tests * smallest_p <= alpha

    return _fewest_datasets(can_reject)


def _datasets_for_average_ranks(n_methods: int, critical_z: float) -> int:
    def can_reject(n_datasets: int) -> bool:
        # At best, one method is always first and another always last.
        largest_z = (n_methods - 1) / rank_standard_error(n_methods, n_datasets)
        return largest_z > critical_z

    return _fewest_datasets(can_reject)


def _fewest_datasets(can_reject: Callable[[int], bool]) -> int:
    n_datasets = 1
    while not can_reject(n_datasets):
        n_datasets += 1
    return n_datasets
