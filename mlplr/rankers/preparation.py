"""The preprocessing that every ranker fits: standardising, imputing and one-hot encoding.

Pickles of released versions name `mlplr.rankers.preparation.Preparation`. That is why the class has
this name, and why it is here and not in `mlplr.preprocessing`, whose functions it combines.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mlplr._arrays import Features, Floats, Ints, Mask
from mlplr._stored import Stored
from mlplr.errors import InputError
from mlplr.io.frames import PERCENTAGES
from mlplr.preprocessing.categories import MAX_CATEGORIES, as_text, category_codes, number_codes
from mlplr.preprocessing.conversion import find_text_columns, numeric_features
from mlplr.preprocessing.quantile import fit_quantile_transform
from mlplr.preprocessing.scaling import mean_and_inverse_scale

# An outlier lies beyond the training range by at least this many times the width of that range.
MIN_OUTLIER_WIDTHS = 2
OUTLIER_Z_SCORE = 20  # For models of releases before 2.0, which did not store the range.
# New rows read 45% as 0.45. The training rows probably wrote it as 45, which is an error, if their
# mean exceeds both the first limit and the second times the largest new value.
MAX_MEAN_OF_FRACTIONS = 2
MAX_MEAN_TO_NEW_RATIO = 10


class UnusualCells(NamedTuple):
    """Cells in one column of new rows that are unlike the training data."""

    column: str
    rows: Ints  # indices among the new rows, from 0
    message: str  # what is unusual about the cells, and what was done with them


@dataclass
class Preparation(Stored):
    """A fitted transform from a user's features to a matrix of finite numbers.

    A numeric feature is standardised or quantile-transformed, and a missing value is imputed with
    the mean, which is then 0. A categorical feature is one-hot encoded, and a missing or unknown
    category is all zeros. The numeric features come first in the output.

    Attributes
    ----------
    mean : ndarray of shape (n_numeric,)
        The training mean of each numeric feature.
    gain : ndarray of shape (n_numeric,)
        The inverse of its standard deviation. A constant feature has 0, and so never affects a
        prediction.
    text_columns : list of int
        The indices of the categorical features.
    categories : list of list of str
        For each categorical feature, the categories that get a one-hot column.
    has_fixed_units : bool
        Whether dates count in seconds, and percentages as fractions. It is False for a model of
        release 1.0.0, which counted time in whatever unit a column had, and read 45% as 45.
    curves : tuple of (int, ndarray of shape (2, n_knots))
        For each quantile-transformed feature, its index among the numeric ones, and the inputs and
        outputs between which the transform interpolates.
    ranges : ndarray of shape (2, n_numeric) or None
        The lowest and the highest training values. Models of releases before 2.0 have None, as
        do the folds of MLP-LR that are trained in one batch.
    """

    mean: Floats
    gain: Floats
    text_columns: list[int]
    categories: list[list[str]]
    has_fixed_units: bool = False
    curves: tuple[tuple[int, Floats], ...] = ()
    ranges: Floats | None = None

    @classmethod
    def fit(cls, X: Features, *, quantile_transform: bool = False) -> Self:
        """Learn the transform. `quantile_transform` affects only features dominated by outliers."""
        text_columns = find_text_columns(X)
        values = numeric_features(X, text_columns, in_seconds=True)
        mean, inverse_scale = mean_and_inverse_scale(values)
        return cls(
            mean=mean,
            gain=inverse_scale,
            text_columns=text_columns,
            categories=[_frequent_categories(X.iloc[:, column]) for column in text_columns],
            has_fixed_units=True,
            curves=_quantile_curves(values, inverse_scale) if quantile_transform else (),
            ranges=np.stack([np.fmin.reduce(values), np.fmax.reduce(values)]),
        )

    @property
    def n_categories(self) -> list[int]:
        """The number of one-hot columns of each categorical feature."""
        return [len(categories) for categories in self.categories]

    @property
    def n_features_out(self) -> int:
        """The number of columns that `transform` returns."""
        return len(self.mean) + sum(self.n_categories)

    def transform(self, X: Features) -> Floats:
        """Return the preprocessed features, of shape (n_samples, n_features_out)."""
        values = self._numeric_values(X)
        scaled = (values - self.mean) * self.gain
        for column, (inputs, outputs) in self.curves:
            scaled[:, column] = np.interp(values[:, column], inputs, outputs)
        scaled[np.isnan(scaled)] = 0

        one_hot = []
        for column, categories in zip(self.text_columns, self.categories, strict=True):
            codes = self._category_codes(pd.DataFrame(X).iloc[:, column], categories)
            one_hot.append(codes[:, None] == np.arange(len(categories)))
        return np.ascontiguousarray(np.hstack([scaled, *one_hot]) if one_hot else scaled)

    def unusual_cells(self, X: pd.DataFrame) -> Iterator[UnusualCells]:
        """Yield the unknown categories, the empty columns and the outliers of new rows."""
        yield from self._unknown_categories(X)
        values = self._numeric_values(X)
        is_outlier = self._is_outlier(values)
        for index, name in enumerate(X.columns.delete(self.text_columns)):
            if not self.gain[index]:  # A constant feature never affects a prediction.
                continue
            if np.isnan(values[:, index]).all():
                message = "there is no value, so the training mean is used"
                yield UnusualCells(str(name), np.arange(len(X)), message)
            rows = np.flatnonzero(is_outlier[:, index])
            if len(rows):
                message = "values far outside the training range are taken as real"
                yield UnusualCells(str(name), rows, message)

    def _unknown_categories(self, X: pd.DataFrame) -> Iterator[UnusualCells]:
        for index, categories in zip(self.text_columns, self.categories, strict=True):
            column = X.iloc[:, index]
            has_no_code = self._category_codes(column, categories) < 0
            rows = np.flatnonzero(column.notna().to_numpy() & has_no_code)
            if len(rows):
                has_all_categories = len(categories) < MAX_CATEGORIES
                subject = "new values" if has_all_categories else "values too rare to keep"
                yield UnusualCells(str(column.name), rows, f"{subject} are taken as missing")

    @np.errstate(all="ignore")
    def _is_outlier(self, values: Floats) -> Mask:
        """Tell which values, of shape (n_samples, n_numeric), lie far outside the training range.

        A heavy-tailed feature often exceeds its training range. So the margin on each side, in
        widths of that range, is the squared z-score of the most extreme training value there.
        """
        if self.ranges is None:
            return np.abs((values - self.mean) * self.gain) > OUTLIER_Z_SCORE
        low, high = self.ranges
        extreme_z_scores = (self.ranges - self.mean) * self.gain
        margins_in_widths = np.maximum(extreme_z_scores**2, MIN_OUTLIER_WIDTHS)
        margin_below, margin_above = margins_in_widths * (high - low)
        return np.asarray((values < low - margin_below) | (values > high + margin_above))

    def _category_codes(self, column: pd.Series, categories: list[str]) -> Any:
        """Return each value's index in `categories`, or -1, of shape (n_samples,)."""
        codes = category_codes(column, categories)
        if column.dtype.kind != "f" or (codes >= 0).all():
            return codes
        # Earlier releases learnt dates, durations and `6.69 mg` as categories, but a Dataset now
        # holds them as numbers.
        return np.where(codes < 0, number_codes(column, categories), codes)

    def _numeric_values(self, X: Features) -> Floats:
        """Return the numeric features in the units of training, of shape (n_samples, n_numeric)."""
        values = numeric_features(X, self.text_columns, in_seconds=self.has_fixed_units)
        # The columns that a file wrote as 45%, each with its largest value as a fraction.
        largest_fractions = getattr(X, "attrs", {}).get(PERCENTAGES)
        if not largest_fractions:
            return values
        for column, name in enumerate(X.columns.delete(self.text_columns)):
            if name not in largest_fractions:
                continue
            if self.has_fixed_units:
                _check_trained_on_fractions(name, self.mean[column], largest_fractions[name])
            else:  # Release 1.0.0 read 45% as 45. Rounding removes the floating-point error.
                values[:, column] = (100 * values[:, column]).round(10)
        return values


def _frequent_categories(column: pd.Series) -> list[str]:
    """Return at most MAX_CATEGORIES values: the most frequent first, and then the first seen.

    Unlike an alphabetical order, this does not depend on how the values are spelt.
    """
    counts = Counter(as_text(column).dropna())
    return [category for category, _ in counts.most_common(MAX_CATEGORIES)]


def _quantile_curves(values: Floats, inverse_scale: Floats) -> tuple[tuple[int, Floats], ...]:
    """Return the index and the quantile transform of each numeric feature that needs one."""
    curves = []
    for column in range(values.shape[1]):
        curve = fit_quantile_transform(values[:, column], inverse_scale[column])
        if curve is not None:
            curves.append((column, curve))
    return tuple(curves)


def _check_trained_on_fractions(name: str, training_mean: float, largest_fraction: float) -> None:
    max_mean = max(MAX_MEAN_OF_FRACTIONS, MAX_MEAN_TO_NEW_RATIO * largest_fraction)
    if abs(training_mean) > max_mean:
        raise InputError(
            f"column {name!r} has percentages, which count as fractions, but its training values "
            f"average {training_mean:.3g}: write both in the same way"
        )
