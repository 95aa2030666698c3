"""The lead of one method over another on a single dataset, with its interval and its test.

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

from mlplr._arrays import Floats
from mlplr.metrics.registry import is_cost
from mlplr.results.row_scores import unpack_row_scores

ALPHA = 0.05  # The interval is a 95% one.
BETTER, NOT_SHOWN, WORSE = "better", "not shown to be better", "worse"


@dataclass(frozen=True)
class Lead:
    """A mean difference, its 95% interval, and the two-sided p of no difference.

    The interval is NaN where the scores are too few to give one.
    """

    mean: float
    low: float = math.nan
    high: float = math.nan
    p: float = 1.0

    @property
    def verdict(self) -> str:
        if self.low > 0:
            return BETTER
        return WORSE if self.high < 0 else NOT_SHOWN


@dataclass(frozen=True)
class PairedScores:
    """The scores of several methods on the same test rows of one dataset. Higher is better.

    folds: a column for each method, indexed by `repeat` and `test_set`. Folds that test the same
        rows have the same `test_set`.
    test_ratio: test rows over training rows.
    rows: with a single test fold, the scores of its rows or groups, indexed by `repeat` and `line`.
    sizes: how many test rows each of those lines stands for.
    """

    folds: pd.DataFrame
    test_ratio: float
    rows: pd.DataFrame | None = None
    sizes: pd.Series | None = None

    def renamed(self, names: Mapping[str, str]) -> "PairedScores":
        rows = None if self.rows is None else self.rows.rename(columns=names)
        return replace(self, folds=self.folds.rename(columns=names), rows=rows)

    def negated(self) -> "PairedScores":
        return replace(self, folds=-self.folds, rows=None if self.rows is None else -self.rows)

    def lead(self, method: str, other: str) -> Lead:
        """Return how far `method` is ahead of `other`, over the folds where both have a score."""
        by_fold = _differences(self.folds, method, other, "test_set")
        if self.rows is None or self.sizes is None:
            return corrected_t_test(by_fold.to_numpy(), self.test_ratio)
        by_line = _differences(self.rows, method, other, "line")
        sizes = self.sizes[by_line.index]
        return paired_t_test(float(by_fold.mean()), by_line.to_numpy(), sizes.to_numpy())


def corrected_t_test(differences: Floats, test_ratio: float) -> Lead:
    """Return the lead for the paired differences of J folds, of shape (J,)."""
    count = len(differences)
    mean = float(differences.mean()) if count else math.nan
    if count < 2 or _are_all_equal(differences):
        return _sign_test(mean, count)
    deviation = math.hypot(*(differences - mean)) / math.sqrt(count - 1)
    standard_error = deviation * math.sqrt(1 / count + test_ratio)
    return _t_test(mean, standard_error, count - 1)


def paired_t_test(mean: float, differences: Floats, sizes: Floats) -> Lead:
    """Return the lead `mean` within one test fold, from its groups' mean differences and sizes.

    With groups of one size this is the paired t-test. Otherwise its error is cluster-robust.
    """
    count = len(differences)
    if count < 2 or _are_all_equal(differences):
        return _sign_test(mean, count)
    shares = sizes / sizes.sum()
    residuals = shares * (differences - shares @ differences)
    standard_error = math.hypot(*residuals) * math.sqrt(count / (count - 1))
    return _t_test(mean, standard_error, count - 1)


def pair_results(results: pd.DataFrame, metric: str) -> PairedScores | None:
    """Return the paired scores in one dataset's finished rows of a results file.

    Return None for a single test fold whose rows lack `row_scores`, as older formats do.
    """
    results = results.astype({"method": str})
    gap = (results["single_best"] - results["virtual_best"]).abs().mean()
    folds = results.assign(gain=_gains(results, metric, gap), test_set=_test_sets(results))
    table = folds.groupby(["repeat", "test_set", "method"])["gain"].mean().unstack()
    paired = PairedScores(table, _test_ratio(results))
    if results["folds"].iloc[0] > 1:
        return paired
    parts = []
    for row in results.itertuples():
        lines = unpack_row_scores(row.row_scores)
        if lines is None:
            return None
        gains = _gains(lines, metric, gap)
        parts.append(lines.assign(gain=gains, method=row.method, repeat=row.repeat))
    lines = pd.concat(parts).rename_axis("line").reset_index()
    rows = lines.pivot(index=["repeat", "line"], columns="method", values="gain")
    return replace(paired, rows=rows, sizes=lines.groupby("line")["test_rows"].first())


def _gains(rows: pd.DataFrame, metric: str, gap: float) -> pd.Series:
    """Return each row's score, signed so that higher is better."""
    if metric != "gap_closed":
        return -rows[metric] if is_cost(metric) else rows[metric]
    # A fold's own gap may be tiny, so each is measured against the mean gap, as the score is.
    single_best_loss = (rows["single_best"] - rows["virtual_best"]).abs()
    loss = (rows["achieved"] - rows["virtual_best"]).abs()
    return (single_best_loss - loss) / (gap or math.nan)


def _test_sets(results: pd.DataFrame) -> pd.Series:
    """Return a key for each row, which is equal for folds that test the same rows."""
    if (results["test_digest"] != "").all():
        return results["test_digest"]
    kind = results["split"].iloc[0].partition(" ")[0]
    is_dealt_anew = kind in ("", "group")
    return results["fold"] + results["repeat"] * results["folds"] * is_dealt_anew


def _test_ratio(results: pd.DataFrame) -> float:
    folds = int(results["folds"].iloc[0])
    if folds > 1 and not results["split"].iloc[0].startswith("time"):
        return 1 / (folds - 1)  # Each row is tested once, and trained on in all other folds.
    sized = results.dropna(subset="test_rows")
    if sized.empty:  # Older formats hold no sizes, so take the spans of time to be equal.
        return 2 / (folds + 1)
    return float(sized["test_rows"].sum() / sized["training_rows"].sum())


def _differences(scores: pd.DataFrame, method: str, other: str, level: str) -> pd.Series:
    """Return a mean difference for each set of test rows: testing it again is no new evidence."""
    differences = (scores[method] - scores[other]).dropna()
    return differences.groupby(level=level).mean()


def _are_all_equal(differences: Floats) -> bool:
    # Stored scores are rounded, so equal differences may disagree in their last digits.
    return bool(np.ptp(differences) <= 1e-9 * np.abs(differences).max())


def _sign_test(mean: float, count: int) -> Lead:
    """Return the lead for equal differences, of which a t-test would be certain, however few."""
    if mean == 0 and count > 1:
        return Lead(0.0, 0.0, 0.0)
    p = min(1.0, 2 * 0.5**count)
    return Lead(mean, mean, mean, p) if p <= ALPHA else Lead(mean, p=p)


def _t_test(mean: float, standard_error: float, freedom: int) -> Lead:
    margin = float(special.stdtrit(freedom, 1 - ALPHA / 2)) * standard_error
    p = 2 * float(special.stdtr(freedom, -abs(mean) / standard_error))
    return Lead(mean, mean - margin, mean + margin, p)
