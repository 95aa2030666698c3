"""From a user's attributes, with text and gaps, to the standardised numbers that methods see."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mlplr._arrays import Features, Floats, Ints, Mask
from mlplr._stored import Stored
from mlplr.errors import InputError
from mlplr.io.frames import MAX_CATEGORIES, PERCENTAGES
from mlplr.preprocessing.categories import as_text, category_codes, date_codes
from mlplr.preprocessing.conversion import find_text_columns, numeric_features
from mlplr.preprocessing.quantile import fit_quantile_transform
from mlplr.preprocessing.scaling import mean_and_inverse_scale

# A value is far if it lies beyond the training range by at least this many times its width.
MIN_FAR_WIDTHS = 2
FAR_Z_SCORE = 20  # For models of releases before 2.0, which did not store the range.


class Surprise(NamedTuple):
    """Cells in one column of new rows that are unlike the training data."""

    column: str
    rows: Ints  # positions among the new rows, from 0
    message: str  # what is odd about the cells, and what was done


@dataclass
class Preparation(Stored):
    """Numbers become z-scores or normal scores, and text 0/1 indicators. A gap becomes 0."""

    mean: Floats
    gain: Floats  # 1 / deviation; 0 for a constant column, which so never affects a prediction
    text_columns: list[int]
    categories: list[list[str]]
    # Release 1.0.0 counted time in whatever unit a column had, and read 45% in a file as 45.
    has_fixed_units: bool = False
    curves: tuple[tuple[int, Floats], ...] = ()  # each number that is evened out, and how
    ranges: Floats | None = None  # the lowest and highest training values, of shape (2, n_numeric)

    @classmethod
    def fit(cls, X: Features, *, quantile_transform: bool = False) -> Self:
        text_columns = find_text_columns(X)
        mean, gain = mean_and_inverse_scale(
            numbers := numeric_features(X, text_columns, in_seconds=True)
        )
        tried = enumerate(
            map(fit_quantile_transform, numbers.T, gain) if quantile_transform else ()
        )
        curves = tuple((column, curve) for column, curve in tried if curve is not None)
        # Commonest first, then first seen: the result does not depend on how values are spelt.
        counts = [Counter(as_text(X.iloc[:, column]).dropna()) for column in text_columns]
        categories = [[word for word, _ in count.most_common(MAX_CATEGORIES)] for count in counts]
        ranges = np.stack([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
        return cls(
            mean, gain, text_columns, categories, has_fixed_units=True, curves=curves, ranges=ranges
        )

    @property
    def width(self) -> int:
        """How many numbers a row becomes."""
        return len(self.mean) + sum(map(len, self.categories))

    def transform(self, X: Features) -> Floats:
        numbers = ((values := self._values(X)) - self.mean) * self.gain
        for column, curve in self.curves:
            numbers[:, column] = np.interp(values[:, column], *curve)
        numbers[np.isnan(numbers)] = 0
        indicators = [
            self.category_codes(pd.DataFrame(X).iloc[:, column], known)[:, None]
            == np.arange(len(known))
            for column, known in zip(self.text_columns, self.categories, strict=True)
        ]
        return np.ascontiguousarray(np.hstack([numbers, *indicators]) if indicators else numbers)

    def surprises(self, X: pd.DataFrame) -> Iterator[Surprise]:
        """Yield the unknown categories, empty columns and far-off numbers of new rows."""
        yield from self._unknown_categories(X)
        values = self._values(X)
        is_far = self._is_far(values)
        for index, name in enumerate(X.columns.delete(self.text_columns)):
            if not self.gain[index]:  # A constant feature never affects a prediction.
                continue
            if np.isnan(values[:, index]).all():
                message = "there is no value, so the training mean is used"
                yield Surprise(str(name), np.arange(len(X)), message)
            rows = np.flatnonzero(is_far[:, index])
            if len(rows):
                message = "values far outside the training range are taken as real"
                yield Surprise(str(name), rows, message)

    def _unknown_categories(self, X: pd.DataFrame) -> Iterator[Surprise]:
        for index, known in zip(self.text_columns, self.categories, strict=True):
            column = X.iloc[:, index]
            rows = np.flatnonzero(
                column.notna().to_numpy() & (self.category_codes(column, known) < 0)
            )
            if len(rows):
                kind = "new values" if len(known) < MAX_CATEGORIES else "values too rare to keep"
                yield Surprise(str(column.name), rows, f"{kind} are taken as missing")

    @np.errstate(all="ignore")
    def _is_far(self, values: Floats) -> Mask:
        """Tell which numbers, of shape (n_samples, n_numeric), lie far outside the training range.

        A heavy tail often throws up a new record. It shows in the z-score of the most extreme
        training value, so the margin on each side grows with the square of that.
        """
        if self.ranges is None:
            return np.abs((values - self.mean) * self.gain) > FAR_Z_SCORE
        low, high = self.ranges
        extremes = (self.ranges - self.mean) * self.gain
        below, above = np.maximum(extremes**2, MIN_FAR_WIDTHS) * (high - low)
        return np.asarray((values < low - below) | (values > high + above))

    def category_codes(self, column: pd.Series, known: list[str]) -> Any:
        """Return each value's index in `known`, or -1."""
        codes = category_codes(column, known)
        if self.has_fixed_units or column.dtype.kind != "f":
            return codes
        # Release 1.0.0 learnt a file's dates as categories, but a Dataset holds them as seconds.
        return np.where(codes < 0, date_codes(column, known), codes)

    def _values(self, X: Features) -> Floats:
        numbers = numeric_features(X, self.text_columns, in_seconds=self.has_fixed_units)
        if written := getattr(X, "attrs", {}).get(PERCENTAGES):
            for column, name in enumerate(X.columns.delete(self.text_columns)):
                if name in written and not self.has_fixed_units:
                    numbers[:, column] = (100 * numbers[:, column]).round(10)
                elif name in written and abs(self.mean[column]) > max(2, 10 * written[name]):
                    raise InputError(
                        f"column {name!r} has percentages, which count as fractions, but its "
                        f"training values average {self.mean[column]:.3g}: write both in the "
                        "same way"
                    )
        return numbers
