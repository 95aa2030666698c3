"""Tests for comparing methods over several datasets.

Demsar, "Statistical Comparisons of Classifiers over Multiple Data Sets", JMLR 7, 2006. Wilcoxon
tests as the post-hoc step follow Benavoli, Corani and Mangili, JMLR 17, 2016.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from mlplr.analysis.scores import Scores

Pair = tuple[str, str]
# Beyond this many datasets, the normal approximation stands in for the exact Wilcoxon test.
_MAX_EXACT = 50


@dataclass(frozen=True)
class Omnibus:
    statistic: float
    p: float


@dataclass(frozen=True)
class Contrast:
    """A two-sided test of two methods. `adjusted` allows for the other tests of its family."""

    ahead: str
    behind: str
    p: float
    adjusted: float = math.nan


class Comparison:
    """The tests on the datasets that have every method. Check `can_compare` first."""

    def __init__(self, scores: Scores, post_hoc: str = "nemenyi") -> None:
        self.gains = scores.gains.loc[scores.complete]
        self.ranks = scores.ranks.loc[scores.complete]
        self.average_ranks = scores.average_ranks
        self.methods: list[str] = list(self.average_ranks.index)
        self.n, self.k = self.gains.shape
        # On two methods, a test of ranks would only count wins.
        self.post_hoc = "wilcoxon" if self.k == 2 else post_hoc

    @cached_property
    def friedman(self) -> Omnibus:
        """Corrected for ties. Unlike scipy's, it takes two methods, and a table of ties alone."""
        centred = self.ranks.to_numpy() - (self.k + 1) / 2
        between, total = (centred.sum(axis=0) ** 2).sum(), (centred**2).sum()
        statistic = float((self.k - 1) * between / total) if total else 0.0
        return Omnibus(statistic, float(stats.chi2.sf(statistic, self.k - 1)))

    @property
    def iman_davenport(self) -> Omnibus:
        """Infinite when all datasets order the methods alike."""
        chi_square, freedom = self.friedman.statistic, self.k - 1
        rest = self.n * freedom - chi_square
        statistic = (self.n - 1) * chi_square / rest if rest > 1e-9 else math.inf
        return Omnibus(statistic, float(stats.f.sf(statistic, freedom, freedom * (self.n - 1))))

    def critical_difference(self, alpha: float) -> float:
        """Nemenyi's: average ranks that lie further apart than this differ."""
        return nemenyi_quantile(alpha, self.k) * self._rank_error

    @cached_property
    def wilcoxon(self) -> list[Contrast]:
        """Signed-rank tests of all pairs, with Holm's correction."""
        return holm([self._signed_rank(*pair) for pair in combinations(self.methods, 2)])

    def against(self, control: str) -> list[Contrast]:
        """Each other method against one, with Holm's correction."""
        test = self._signed_rank if self.post_hoc == "wilcoxon" else self._mean_rank
        return holm([test(control, other) for other in self.methods if other != control])

    def allows_post_hoc(self, alpha: float) -> bool:
        return self.k == 2 or self.friedman.p <= alpha

    def significant(self, contrasts: list[Contrast], alpha: float) -> list[Pair]:
        found = [(test.ahead, test.behind) for test in contrasts if test.adjusted <= alpha]
        return found if self.allows_post_hoc(alpha) else []

    def differences(self, alpha: float) -> list[Pair]:
        """The pairs that the post-hoc test tells apart, the better method first."""
        if not self.allows_post_hoc(alpha):
            return []
        if self.post_hoc == "wilcoxon":
            return self.significant(self.wilcoxon, alpha)
        rank, least = self.average_ranks.to_dict(), self.critical_difference(alpha)
        return [(a, b) for a, b in combinations(self.methods, 2) if rank[b] - rank[a] > least]

    def groups(self, alpha: float) -> list[list[str]]:
        """Every largest set of two or more methods of which no two differ, the best first."""
        return alike_groups(self.methods, self.differences(alpha))

    @property
    def _rank_error(self) -> float:
        return math.sqrt(self.k * (self.k + 1) / (6 * self.n))

    def _mean_rank(self, a: str, b: str) -> Contrast:
        z = (self.average_ranks[b] - self.average_ranks[a]) / self._rank_error
        p = float(2 * stats.norm.sf(abs(z)))
        return Contrast(a, b, p) if z >= 0 else Contrast(b, a, p)

    def _signed_rank(self, a: str, b: str) -> Contrast:
        lead, p = signed_rank(self.gains[a], self.gains[b])
        return Contrast(a, b, p) if lead >= 0 else Contrast(b, a, p)


def can_compare(scores: Scores) -> bool:
    return len(scores.complete) > 1 and len(scores.table.columns) > 1


def alike_groups(methods: list[str], differences: list[Pair]) -> list[list[str]]:
    """Return every largest set of two or more methods without a pair that differs."""
    place = {method: i for i, method in enumerate(methods)}
    apart: dict[int, set[int]] = defaultdict(set)
    for better, worse in differences:
        apart[place[better]].add(place[worse])
    groups = {frozenset(range(len(methods)))}
    for method, others in apart.items():
        torn = {group for group in groups if method in group and group & others}
        parts = {group - cut for group in torn for cut in ({method}, others)}
        groups = (groups - torn) | parts
        groups -= {part for part in parts if any(part < group for group in groups)}
    ordered = sorted(sorted(group) for group in groups if len(group) > 1)
    return [[methods[i] for i in group] for group in ordered]


def signed_rank(first: pd.Series, second: pd.Series) -> tuple[float, float]:
    """Wilcoxon's sum of signed ranks, positive when `first` leads, and its exact two-sided p.

    Zero differences are dropped. scipy's test is approximate or slow once differences tie, as
    they do in any table of rounded figures.
    """
    # In binary, 0.9 - 0.8 and 0.8 - 0.7 are not the tie that they are on paper.
    gaps = np.array([float(f"{gap:.9g}") for gap in first.to_numpy() - second.to_numpy() if gap])
    doubled = (2 * stats.rankdata(np.abs(gaps))).astype(int)
    lead = float(doubled @ np.sign(gaps)) / 2
    if len(gaps) > _MAX_EXACT:
        return lead, float(2 * stats.norm.sf(2 * abs(lead) / np.linalg.norm(doubled)))
    # The chance of each sum of positive ranks, doubled so that shared ranks are whole numbers.
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1
    for rank in doubled:
        chances = (chances + np.roll(chances, rank)) / 2
    smaller = min(doubled[gaps > 0].sum(), doubled[gaps < 0].sum())
    return lead, min(1.0, float(2 * chances[: smaller + 1].sum()))


def holm(contrasts: list[Contrast]) -> list[Contrast]:
    """The same tests in the same order, with step-down adjusted p-values."""
    p = np.array([test.p for test in contrasts])
    order = p.argsort(kind="stable")
    p[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return [replace(test, adjusted=q) for test, q in zip(contrasts, p.tolist(), strict=True)]


@cache
def nemenyi_quantile(alpha: float, k: int) -> float:
    return float(stats.studentized_range.ppf(1 - alpha, k, np.inf)) / math.sqrt(2)
