"""From a user's attributes, with text and gaps, to the standardised numbers that methods see."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from mlplr.arrays import Attributes, Floats, Ints, Mask
from mlplr.compiled import inlined, kernel
from mlplr.errors import InputError
from mlplr.frames import MOST_CATEGORIES, PERCENTAGES, as_pandas, is_decimal
from mlplr.notation import spelling_key
from mlplr.rankers.evening import evening_curve
from mlplr.sheets.cells import is_date, to_seconds

# A value is far if it lies beyond the training range by at least this many times its width.
MIN_FAR_WIDTHS = 2
FAR_Z_SCORE = 20  # For models of releases before 2.0, which did not store the range.


class Surprise(NamedTuple):
    """Cells in one column of new rows that are unlike the training data."""

    column: str
    rows: Ints  # positions among the new rows, from 0
    message: str  # what is odd about the cells, and what was done


@dataclass
class Preparation:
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
    def learn(cls, X: Attributes, *, even_out: bool = False) -> Self:
        text_columns = _text_columns(X)
        mean, gain = _moments(numbers := _numbers(X, text_columns, in_seconds=True))
        tried = enumerate(map(evening_curve, numbers.T, gain) if even_out else ())
        curves = tuple((column, curve) for column, curve in tried if curve is not None)
        # Commonest first, then first seen: the result does not depend on how values are spelt.
        counts = [Counter(_words(X.iloc[:, column]).dropna()) for column in text_columns]
        categories = [[word for word, _ in count.most_common(MOST_CATEGORIES)] for count in counts]
        ranges = np.stack([np.fmin.reduce(numbers), np.fmax.reduce(numbers)])
        return cls(
            mean, gain, text_columns, categories, has_fixed_units=True, curves=curves, ranges=ranges
        )

    @property
    def width(self) -> int:
        """How many numbers a row becomes."""
        return len(self.mean) + sum(map(len, self.categories))

    def apply(self, X: Attributes) -> Floats:
        numbers = ((values := self._values(X)) - self.mean) * self.gain
        for column, curve in self.curves:
            numbers[:, column] = np.interp(values[:, column], *curve)
        numbers[np.isnan(numbers)] = 0
        indicators = [
            self._codes(pd.DataFrame(X).iloc[:, column], known)[:, None] == np.arange(len(known))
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
            rows = np.flatnonzero(column.notna().to_numpy() & (self._codes(column, known) < 0))
            if len(rows):
                kind = "new values" if len(known) < MOST_CATEGORIES else "values too rare to keep"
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

    def _codes(self, column: pd.Series, known: list[str]) -> Any:
        """Return each value's index in `known`, or -1."""
        codes = _codes(column, known)
        if self.has_fixed_units or column.dtype.kind != "f":
            return codes
        # Release 1.0.0 learnt a file's dates as categories, but a Dataset holds them as seconds.
        return np.where(codes < 0, _date_codes(column, known), codes)

    def _values(self, X: Attributes) -> Floats:
        numbers = _numbers(X, self.text_columns, in_seconds=self.has_fixed_units)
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


def is_plain(X: Any) -> bool:
    """Whether the attributes are a matrix of floats without gaps."""
    is_matrix = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == np.float64
    return bool(is_matrix and X.size and np.isfinite(X).all())


def as_table(X: Any) -> Attributes:
    """A DataFrame as it is, an array that holds text as a DataFrame, anything else as floats."""
    if isinstance(X := as_pandas(X), pd.Series):
        raise InputError("X must be a table. Reshape your data: one row is X.iloc[[row]]")
    if isinstance(X, list):
        X = np.array(X, dtype=object)
    if isinstance(X, np.ndarray) and X.dtype.kind in "mM" and X.ndim == 2:
        return pd.DataFrame(X)
    if isinstance(X, np.ndarray) and X.dtype.kind in "OU" and X.ndim == 2:
        frame = pd.DataFrame(X).infer_objects()
        return frame if _text_columns(frame) else _floats(X)
    return X if isinstance(X, pd.DataFrame) and X.size else _floats(X)


def _floats(X: Any) -> Floats:
    if is_plain(X):  # On a small fold, scikit-learn's check takes longer than the training.
        return np.require(X, np.float64, ["C", "W", "E"])
    numbers: Floats = check_array(
        X, dtype=np.float64, order="C", ensure_all_finite="allow-nan", input_name="X"
    )
    return numbers


def _text_columns(X: Attributes) -> list[int]:
    if not isinstance(X, pd.DataFrame):
        return []
    return [index for index, (_, column) in enumerate(X.items()) if _is_text(column)]


def _is_text(column: pd.Series) -> bool:
    if column.dtype != object:
        return bool(column.dtype.kind in "OU") and not is_decimal(column.dtype)
    # The training rows of a sparse text column may hold nothing at all.
    return any(isinstance(value, str) for value in column) or bool(column.isna().all())


def _numbers(X: Attributes, text_columns: list[int], *, in_seconds: bool) -> Floats:
    if isinstance(X, np.ndarray) and not text_columns:
        return X
    frame = pd.DataFrame(X)
    columns = [column for i, (_, column) in enumerate(frame.items()) if i not in text_columns]
    numbers = np.empty((len(frame), len(columns)))
    for index, column in enumerate(columns):
        values = _seconds(column) if in_seconds else column
        numbers[:, index] = pd.to_numeric(values, errors="coerce").astype(np.float64)
        numbers[column.isna(), index] = np.nan  # A missing date would be the lowest integer.
        if (bad := column.notna().to_numpy() & ~np.isfinite(numbers[:, index])).any():
            raise InputError(
                f"column {column.name!r} needs finite numbers, but holds "
                f"{str(column[bad].iloc[0])!r}: correct it, or leave it empty"
            )
    return numbers


def _seconds(column: pd.Series) -> pd.Series:
    """Dates and durations in seconds, whatever their type. Other columns stay as they are."""
    if column.dtype.kind in "biuf" or column.isna().all():
        return column
    values, first = column.astype(object), column.dropna().iloc[0]
    if isinstance(first, date | np.datetime64) or (isinstance(first, str) and is_date(first)):
        moments = pd.to_datetime(values, utc=True, format="ISO8601", errors="coerce")
        return (moments - pd.Timestamp(0, tz="UTC").as_unit("s")).dt.total_seconds()
    if isinstance(first, timedelta | np.timedelta64):
        return pd.to_timedelta(values, errors="coerce").dt.total_seconds()
    return values


def _moments(numbers: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and the inverse of its deviation, over its observed values."""
    sums = np.zeros((5, numbers.shape[1]))
    _add_up(numbers, *sums)
    unit, count, _, mean, squares = sums
    with np.errstate(all="ignore"):
        gain = np.where(squares > 0, np.sqrt(count / squares) * unit, 0)
    return mean / unit, gain.clip(max=np.finfo(float).max)


@kernel
def _add_up(
    numbers: Floats, unit: Floats, count: Floats, origin: Floats, mean: Floats, squares: Floats
) -> None:
    rows, columns = numbers.shape
    _set_units(numbers, unit)
    for row in range(rows):
        for i in range(columns):
            if not np.isnan(numbers[row, i]):
                # Summing distances from the first value gives a constant its exact mean.
                origin[i] = origin[i] if count[i] else numbers[row, i] * unit[i]
                mean[i] += numbers[row, i] * unit[i] - origin[i]
                count[i] += 1
    for i in range(columns):
        mean[i] = origin[i] + (mean[i] / count[i] if count[i] else 0)
    for row in range(rows):
        for i in range(columns):
            distance = numbers[row, i] * unit[i] - mean[i]
            squares[i] += 0 if np.isnan(distance) else distance * distance


@inlined
def _set_units(numbers: Floats, unit: Floats) -> None:
    """Factors that bring each column near 1, so that its squares neither overflow nor vanish.

    They are powers of two, and so change no digit.
    """
    for row in range(len(numbers)):
        for i in range(len(unit)):
            unit[i] = abs(numbers[row, i]) if abs(numbers[row, i]) > unit[i] else unit[i]
    for i in range(len(unit)):
        unit[i] = math.ldexp(1.0, -math.frexp(unit[i] + 1e-305)[1])


def _words(column: pd.Series) -> pd.Series:
    return column.astype(object).map(str, na_action="ignore")


def _value_key(word: str) -> str:
    """The category 1 is the same as an integer, a float or a text."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", spelling_key(word))


def _codes(column: pd.Series, known: list[str]) -> Any:
    """Each value's index in `known`, or -1. Spelling counts only where it tells values apart."""
    exact = {word: index for index, word in enumerate(known)}
    folded = {_value_key(word): index for word, index in reversed(exact.items())}
    is_all_text = pd.api.types.infer_dtype(column) == "string"
    rows, words = pd.factorize(column if is_all_text else _words(column))
    codes = [exact.get(word, folded.get(_value_key(word), -1)) for word in words]
    return np.array([*codes, -1])[rows]


def _date_codes(seconds: pd.Series, known: list[str]) -> Any:
    """Return the index of the date in `known` that each number of seconds stands for, or -1."""
    indices: dict[float | None, int] = {}
    for index, word in enumerate(known):
        if is_date(word):
            indices.setdefault(to_seconds(word), index)
    return np.array([indices.get(value, -1) for value in seconds], dtype=np.intp)
