"""Significance tests that compare methods over several datasets.

The Friedman test asks whether any methods differ. If it rejects, a post-hoc test finds the pairs
that do: Demsar, "Statistical Comparisons of Classifiers over Multiple Data Sets", JMLR 7, 2006.
Wilcoxon tests as the post-hoc step follow Benavoli, Corani and Mangili, JMLR 17, 2016.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from mlplr._arrays import Ints
from mlplr.analysis.scores import Scores, round_off_noise

Pair = tuple[str, str]
# With more nonzero differences than this, the Wilcoxon test uses the normal approximation.
_MAX_DATASETS_FOR_EXACT_TEST = 50
_ROUNDING_TOLERANCE = 1e-9


@dataclass(frozen=True)
class OmnibusTest:
    """The result of a test of whether any of the methods differ."""

    statistic: float
    p: float


@dataclass(frozen=True)
class PairTest:
    """The result of a two-sided test of two methods, of which `ahead` did better than `behind`.

    `adjusted` is the p-value after Holm's adjustment for multiple comparisons.
    """

    ahead: str
    behind: str
    p: float
    adjusted: float = math.nan


class Comparison:
    """The tests of a score table, on the datasets that have every method.

    Check `can_compare` first. `methods` lists the best first. `post_hoc` is "wilcoxon", or
    "nemenyi" for tests of average ranks. Code that reads `uses_wilcoxon` assumes just these two.
    """

    def __init__(self, scores: Scores, post_hoc: str = "nemenyi") -> None:
        self.signed_table = scores.signed_table.loc[scores.complete_datasets]
        self.ranks = scores.ranks.loc[scores.complete_datasets]
        self.average_ranks = scores.average_ranks
        self.methods: list[str] = list(self.average_ranks.index)
        self.n_datasets, self.n_methods = self.signed_table.shape
        # On two methods, a test of average ranks would only count wins.
        self.post_hoc = "wilcoxon" if self.n_methods == 2 else post_hoc
        self.uses_wilcoxon = {"wilcoxon": True, "nemenyi": False}[self.post_hoc]

    @cached_property
    def friedman(self) -> OmnibusTest:
        """Return the Friedman test, corrected for ties.

        Unlike scipy's, it accepts two methods, and a table in which all scores tie.
        """
        degrees_of_freedom = self.n_methods - 1
        centred_ranks = self.ranks.to_numpy() - (self.n_methods + 1) / 2
        squares_between_methods = (centred_ranks.sum(axis=0) ** 2).sum()
        total_squares = (centred_ranks**2).sum()
        if total_squares:
            statistic = float(degrees_of_freedom * squares_between_methods / total_squares)
        else:
            statistic = 0.0
        return OmnibusTest(statistic, float(stats.chi2.sf(statistic, degrees_of_freedom)))

    @property
    def iman_davenport(self) -> OmnibusTest:
        """Return Iman and Davenport's F-test. F is infinite if all datasets rank methods alike."""
        chi_square = self.friedman.statistic
        largest_chi_square = self.n_datasets * (self.n_methods - 1)
        shortfall = largest_chi_square - chi_square
        if shortfall > _ROUNDING_TOLERANCE:
            statistic = (self.n_datasets - 1) * chi_square / shortfall
        else:
            statistic = math.inf
        p = stats.f.sf(statistic, self.n_methods - 1, (self.n_methods - 1) * (self.n_datasets - 1))
        return OmnibusTest(statistic, float(p))

    def critical_difference(self, alpha: float) -> float:
        """Return the distance of two average ranks beyond which the Nemenyi test rejects."""
        standard_error = rank_standard_error(self.n_methods, self.n_datasets)
        return nemenyi_quantile(alpha, self.n_methods) * standard_error

    @cached_property
    def wilcoxon(self) -> list[PairTest]:
        """Return the Wilcoxon signed-rank tests of all pairs, with Holm-adjusted p-values."""
        pairs = combinations(self.methods, 2)
        return holm([self._signed_rank_test(first, second) for first, second in pairs])

    def against(self, control: str) -> list[PairTest]:
        """Return the test of every other method against `control`, with Holm-adjusted p-values."""
        test = self._signed_rank_test if self.uses_wilcoxon else self._average_rank_test
        return holm([test(control, other) for other in self.methods if other != control])

    def allows_post_hoc(self, alpha: float) -> bool:
        """Return whether pairs may be tested: with over two methods, Friedman must reject first."""
        return self.n_methods == 2 or self.friedman.p <= alpha

    def significant(self, tests: list[PairTest], alpha: float) -> list[Pair]:
        """Return the pairs among `tests` that differ significantly, the better method first."""
        if not self.allows_post_hoc(alpha):
            return []
        return [(test.ahead, test.behind) for test in tests if test.adjusted <= alpha]

    def significant_pairs(self, alpha: float) -> list[Pair]:
        """Return all the pairs that differ by the post-hoc test, the better method first."""
        if not self.allows_post_hoc(alpha):
            return []
        if self.uses_wilcoxon:
            return self.significant(self.wilcoxon, alpha)
        average_rank = self.average_ranks.to_dict()
        critical_difference = self.critical_difference(alpha)
        return [
            (better, worse)
            for better, worse in combinations(self.methods, 2)
            if average_rank[worse] - average_rank[better] > critical_difference
        ]

    def groups(self, alpha: float) -> list[list[str]]:
        """Return the groups that a critical-difference diagram joins by bars, the best first."""
        return indistinguishable_groups(self.methods, self.significant_pairs(alpha))

    def _average_rank_test(self, first: str, second: str) -> PairTest:
        difference = self.average_ranks[second] - self.average_ranks[first]
        z = difference / rank_standard_error(self.n_methods, self.n_datasets)
        p = float(2 * stats.norm.sf(abs(z)))
        return PairTest(first, second, p) if z >= 0 else PairTest(second, first, p)

    def _signed_rank_test(self, first: str, second: str) -> PairTest:
        statistic, p = signed_rank_test(self.signed_table[first], self.signed_table[second])
        return PairTest(first, second, p) if statistic >= 0 else PairTest(second, first, p)


def can_compare(scores: Scores) -> bool:
    """Return whether there are at least two methods, and two datasets that have them all."""
    return len(scores.complete_datasets) > 1 and len(scores.table.columns) > 1


def indistinguishable_groups(methods: list[str], significant_pairs: list[Pair]) -> list[list[str]]:
    """Return every maximal set of two or more methods without any of `significant_pairs`.

    The groups, and the methods within each, follow the order of `methods`.
    """
    index_of = {method: index for index, method in enumerate(methods)}
    losers_by_winner: dict[int, set[int]] = defaultdict(set)
    for better, worse in significant_pairs:
        losers_by_winner[index_of[better]].add(index_of[worse])

    # Start with one group of all methods. A group that holds both a winner and a method that it
    # beats splits in two: one without the winner, and one without those that it beats.
    groups = {frozenset(range(len(methods)))}
    for winner, losers in losers_by_winner.items():
        to_split = {group for group in groups if winner in group and group & losers}
        without_winner = {group - {winner} for group in to_split}
        without_losers = {group - losers for group in to_split}
        new_groups = without_winner | without_losers
        groups = (groups - to_split) | new_groups
        not_maximal = {new for new in new_groups if any(new < group for group in groups)}
        groups -= not_maximal

    ordered = sorted(sorted(group) for group in groups if len(group) > 1)
    return [[methods[index] for index in group] for group in ordered]


def signed_rank_test(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """Run the Wilcoxon signed-rank test on two methods' scores, each of shape (n_datasets,).

    Return the sum of signed ranks, which is positive if `first` is higher, and the two-sided
    p-value. Zero differences are dropped. scipy's test is approximate or slow once differences tie,
    as they do in any table of rounded scores.
    """
    raw_differences = first.to_numpy() - second.to_numpy()
    nonzero = raw_differences[raw_differences != 0]
    # In floating point, 0.9 - 0.8 and 0.8 - 0.7 differ, although they should tie.
    differences = np.array([round_off_noise(difference) for difference in nonzero])
    # Tied differences may share a rank such as 2.5. Doubling makes every rank a whole number.
    doubled_ranks = (2 * stats.rankdata(np.abs(differences))).astype(int)
    statistic = float(doubled_ranks @ np.sign(differences)) / 2
    if len(differences) > _MAX_DATASETS_FOR_EXACT_TEST:
        z = 2 * abs(statistic) / np.linalg.norm(doubled_ranks)
        return statistic, float(2 * stats.norm.sf(z))
    positive_sum = doubled_ranks[differences > 0].sum()
    negative_sum = doubled_ranks[differences < 0].sum()
    one_sided_p = _rank_sum_cdf(doubled_ranks, min(positive_sum, negative_sum))
    return statistic, min(1.0, 2 * one_sided_p)


def _rank_sum_cdf(ranks: Ints, rank_sum: int) -> float:
    """Return the probability that the ranks with a plus sign sum to at most `rank_sum`.

    `ranks` has shape (n_ranks,). Each gets a plus or a minus sign with equal probability.
    """
    probability_of_sum = np.zeros(ranks.sum() + 1)
    probability_of_sum[0] = 1
    for rank in ranks:
        with_rank_added = np.roll(probability_of_sum, rank)
        probability_of_sum = (probability_of_sum + with_rank_added) / 2
    return float(probability_of_sum[: rank_sum + 1].sum())


def holm(tests: list[PairTest]) -> list[PairTest]:
    """Return the same tests in the same order, with Holm's step-down adjusted p-values."""
    p_values = np.array([test.p for test in tests])
    order = p_values.argsort(kind="stable")
    # The smallest p-value is multiplied by the number of tests, the next by one less, and so on.
    multipliers = np.arange(len(p_values), 0, -1)
    non_decreasing = np.maximum.accumulate(p_values[order] * multipliers)
    adjusted = np.empty_like(p_values)
    adjusted[order] = non_decreasing.clip(max=1)
    return [replace(test, adjusted=p) for test, p in zip(tests, adjusted.tolist(), strict=True)]


def rank_standard_error(n_methods: int, n_datasets: int) -> float:
    """Return the standard error of the difference between two methods' average ranks."""
    return math.sqrt(n_methods * (n_methods + 1) / (6 * n_datasets))


@cache
def nemenyi_quantile(alpha: float, n_methods: int) -> float:
    """Return the critical value of the Nemenyi test, in standard errors."""
    return float(stats.studentized_range.ppf(1 - alpha, n_methods, np.inf)) / math.sqrt(2)
