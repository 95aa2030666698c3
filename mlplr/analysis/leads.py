"""Paired t-tests of two methods on a single dataset.

A method's *lead* over another is the mean difference of their scores, signed so that a positive
lead is better.

Folds share most of their training rows, so their scores vary less than those of new data would.
The corrected resampled t-test allows for that: Nadeau and Bengio, "Inference for the
Generalization Error", Machine Learning 52, 2003.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from mlplr._arrays import Floats, safe_mean
from mlplr.metrics.registry import is_cost
from mlplr.results.row_scores import unpack_row_scores

ALPHA = 0.05  # The confidence interval is a 95% one.
# Stored scores are rounded, so equal differences may disagree in their last digits.
_RELATIVE_TOLERANCE = 1e-9

BETTER = "better"
NOT_SHOWN = "not shown to be better"
WORSE = "worse"


@dataclass(frozen=True)
class Lead:
    """A mean difference of scores, its 95% confidence interval, and its two-sided p-value.

    `low` and `high` are NaN if the scores are too few to give an interval.
    """

    mean: float
    low: float = math.nan
    high: float = math.nan
    p: float = 1.0

    @property
    def verdict(self) -> str:
        """Return `BETTER` or `WORSE` if the interval excludes zero, and else `NOT_SHOWN`."""
        if self.low > 0:
            return BETTER
        if self.high < 0:
            return WORSE
        return NOT_SHOWN


@dataclass(frozen=True)
class PairedScores:
    """The scores of several methods on the same test rows of one dataset. Higher is better.

    A single test fold gives one score, which is too few for a t-test. Its *units* are paired
    instead: each unit is one test row, or one group of test rows.

    folds: scores with a column for each method, indexed by `repeat` and `test_set`. Folds that test
        the same rows have the same `test_set`.
    test_ratio: the number of test rows divided by the number of training rows.
    units: with a single test fold, the same for its units, indexed by `repeat` and `unit`.
    unit_sizes: with a single test fold, the number of test rows in each unit.
    """

    folds: pd.DataFrame
    test_ratio: float
    units: pd.DataFrame | None = None
    unit_sizes: pd.Series | None = None

    def renamed(self, names: Mapping[str, str]) -> "PairedScores":
        """Return a copy in which `names` maps each method's old name to its new one."""
        units = None if self.units is None else self.units.rename(columns=names)
        return replace(self, folds=self.folds.rename(columns=names), units=units)

    def negated(self) -> "PairedScores":
        """Return a copy with the sign of every score reversed."""
        units = None if self.units is None else -self.units
        return replace(self, folds=-self.folds, units=units)

    def lead(self, method: str, other: str) -> Lead:
        """Return how far `method` is ahead of `other`, over the folds where both have a score."""
        by_fold = _mean_differences(self.folds, method, other, level="test_set")
        if self.units is None or self.unit_sizes is None:
            return corrected_t_test(by_fold.to_numpy(), self.test_ratio)
        by_unit = _mean_differences(self.units, method, other, level="unit")
        sizes = self.unit_sizes[by_unit.index]
        return paired_t_test(float(by_fold.mean()), by_unit.to_numpy(), sizes.to_numpy())


def corrected_t_test(differences: Floats, test_ratio: float) -> Lead:
    """Run the corrected resampled t-test on differences of scores, of shape (n_folds,)."""
    n_folds = len(differences)
    mean = float(differences.mean()) if n_folds else math.nan
    if n_folds < 2 or _are_all_equal(differences):
        return _sign_test(mean, n_folds)
    # hypot gives the root of a sum of squares without underflow, however small the scores are.
    standard_deviation = math.hypot(*(differences - mean)) / math.sqrt(n_folds - 1)
    standard_error = standard_deviation * math.sqrt(1 / n_folds + test_ratio)
    return _t_test(mean, standard_error, degrees_of_freedom=n_folds - 1)


def paired_t_test(mean: float, differences: Floats, sizes: Floats) -> Lead:
    """Test the mean difference of scores within a single test fold.

    `differences` holds each unit's mean difference and `sizes` its number of rows, both of shape
    (n_units,). With units of one size this is the paired t-test. Otherwise the standard error is
    the cluster-robust one.
    """
    n_units = len(differences)
    if n_units < 2 or _are_all_equal(differences):
        return _sign_test(mean, n_units)
    weights = sizes / sizes.sum()
    weighted_mean = weights @ differences
    weighted_residuals = weights * (differences - weighted_mean)
    standard_error = math.hypot(*weighted_residuals) * math.sqrt(n_units / (n_units - 1))
    return _t_test(mean, standard_error, degrees_of_freedom=n_units - 1)


def single_best_regret(rows: pd.DataFrame) -> pd.Series:
    """Return what always picking the single best label loses, for each row of results."""
    return (rows["single_best"] - rows["virtual_best"]).abs()


def pair_results(results: pd.DataFrame, metric: str) -> PairedScores | None:
    """Return the paired scores in one dataset's results, in which no repeat may lack a fold.

    Return None for a single test fold without `row_scores`, which older results files lack.
    """
    results = results.astype({"method": str})
    mean_gap = safe_mean(single_best_regret(results).dropna().to_numpy())
    scored = results.assign(
        score=_signed_scores(results, metric, mean_gap), test_set=_test_set_keys(results)
    )
    folds = scored.groupby(["repeat", "test_set", "method"])["score"].mean().unstack()
    test_ratio = _test_ratio(results)
    if results["folds"].iloc[0] > 1:
        return PairedScores(folds, test_ratio)

    unit_tables = []
    for result in results.itertuples():
        table = unpack_row_scores(result.row_scores)
        if table is None:
            return None
        scores = _signed_scores(table, metric, mean_gap)
        unit_tables.append(table.assign(score=scores, method=result.method, repeat=result.repeat))
    stacked = pd.concat(unit_tables).rename_axis("unit").reset_index()
    units = stacked.pivot(index=["repeat", "unit"], columns="method", values="score")
    unit_sizes = stacked.groupby("unit")["test_rows"].first()
    return PairedScores(folds, test_ratio, units, unit_sizes)


def _signed_scores(rows: pd.DataFrame, metric: str, mean_gap: float) -> pd.Series:
    """Return each row's score, signed so that higher is better.

    `mean_gap` is the denominator of gap closed: the dataset's mean regret when always picking the
    single best label, which is the one that is best on average.
    """
    if metric != "gap_closed":
        return -rows[metric] if is_cost(metric) else rows[metric]
    regret = (rows["achieved"] - rows["virtual_best"]).abs()
    # A fold's own gap may be tiny, so divide by the mean gap, as the score table does.
    divisor = mean_gap if mean_gap != 0 else math.nan
    return (single_best_regret(rows) - regret) / divisor


def _test_set_keys(results: pd.DataFrame) -> pd.Series:
    """Return a key for each row of results, which is equal for folds that test the same rows."""
    if (results["test_digest"] != "").all():
        return results["test_digest"]
    # Older results files have no digest. Only shuffled folds, for which `split` is empty, and
    # grouped folds are drawn again for each repeat.
    split_type = results["split"].iloc[0].partition(" ")[0]
    if split_type in ("", "group"):
        return results["fold"] + results["repeat"] * results["folds"]
    return results["fold"]


def _test_ratio(results: pd.DataFrame) -> float:
    """Return the number of test rows divided by the number of training rows, over all folds."""
    n_folds = int(results["folds"].iloc[0])
    is_time_split = results["split"].iloc[0].startswith("time")
    if n_folds > 1 and not is_time_split:
        return 1 / (n_folds - 1)  # Each row is tested once, and trained on in all other folds.
    with_sizes = results.dropna(subset="test_rows")
    if with_sizes.empty:
        # Older results files hold no sizes, so assume equal spans of time: each fold tests one
        # span, and the folds train on 1, 2, ..., n_folds spans.
        return 2 / (n_folds + 1)
    return float(with_sizes["test_rows"].sum() / with_sizes["training_rows"].sum())


def _mean_differences(scores: pd.DataFrame, method: str, other: str, level: str) -> pd.Series:
    """Return a mean difference for each set of test rows: testing it again is no new evidence."""
    differences = (scores[method] - scores[other]).dropna()
    return differences.groupby(level=level).mean()


def _are_all_equal(differences: Floats) -> bool:
    return bool(np.ptp(differences) <= _RELATIVE_TOLERANCE * np.abs(differences).max())


def _sign_test(mean: float, n_differences: int) -> Lead:
    """Run the sign test on differences that all equal `mean`.

    They have no variance, so a t-test would call even two of them significant.
    """
    if mean == 0 and n_differences > 1:
        return Lead(mean=0.0, low=0.0, high=0.0)
    p = min(1.0, 2 * 0.5**n_differences)  # the probability that all have the same sign
    if p <= ALPHA:
        return Lead(mean, low=mean, high=mean, p=p)
    return Lead(mean, p=p)


def _t_test(mean: float, standard_error: float, degrees_of_freedom: int) -> Lead:
    # stdtr is the distribution function of Student's t, and stdtrit is its inverse.
    critical_t = float(special.stdtrit(degrees_of_freedom, 1 - ALPHA / 2))
    margin = critical_t * standard_error
    p = 2 * float(special.stdtr(degrees_of_freedom, -abs(mean) / standard_error))
    return Lead(mean, low=mean - margin, high=mean + margin, p=p)
