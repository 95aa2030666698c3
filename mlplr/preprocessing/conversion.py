"""Convert a table of features to numbers, and find its categorical columns."""

from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from mlplr._arrays import Features, Floats, as_kernel_floats
from mlplr.errors import InputError
from mlplr.io.frames import as_pandas, is_decimal
from mlplr.io.tables.cells import is_iso_date

# Values of `dtype.kind`.
_NUMERIC_KINDS = "biuf"  # boolean, signed, unsigned and floating
_TIME_KINDS = "mM"  # timedelta and datetime
_TEXT_KINDS = "OU"  # object and string


def is_finite_matrix(X: Any) -> bool:
    """Tell whether `X` is a 2-D float64 array that is not empty, and has only finite values."""
    is_matrix = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == np.float64
    return bool(is_matrix and X.size and np.isfinite(X).all())


def as_table(X: Any) -> Features:
    """Return the features as a DataFrame or as floats, of shape (n_samples, n_features).

    A DataFrame stays one, and an array that holds text or times becomes one.
    """
    X = as_pandas(X)
    if isinstance(X, pd.Series):
        raise InputError("X must be a table. Reshape your data: one row is X.iloc[[row]]")
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if isinstance(X, list):
        X = np.array(X, dtype=object)  # Otherwise one string would turn every number into text.
    if isinstance(X, np.ndarray) and X.ndim == 2:
        if X.dtype.kind in _TIME_KINDS:
            return pd.DataFrame(X)
        if X.dtype.kind in _TEXT_KINDS:
            frame = pd.DataFrame(X).infer_objects()
            if find_text_columns(frame):
                return frame
    return _as_floats(X)


def find_text_columns(X: Features) -> list[int]:
    """Return the indices of the categorical columns of a table from `as_table`."""
    if not isinstance(X, pd.DataFrame):
        return []
    return [index for index, (_, column) in enumerate(X.items()) if _is_text(column)]


def numeric_features(X: Features, text_columns: list[int], *, in_seconds: bool) -> Floats:
    """Return all columns but `text_columns` as floats, of shape (n_samples, n_numeric_features).

    A missing value is NaN. With `in_seconds`, dates and durations are converted to seconds, and
    otherwise they keep the unit of their dtype.
    """
    if isinstance(X, np.ndarray) and not text_columns:
        return X
    frame = pd.DataFrame(X)
    columns = [column for i, (_, column) in enumerate(frame.items()) if i not in text_columns]
    numbers = np.empty((len(frame), len(columns)))
    for index, column in enumerate(columns):
        values = _times_to_seconds(column) if in_seconds else column
        numbers[:, index] = pd.to_numeric(values, errors="coerce").astype(np.float64)
        is_missing = column.isna().to_numpy()
        numbers[is_missing, index] = np.nan  # pandas turns NaT into the lowest integer.
        is_invalid = ~is_missing & ~np.isfinite(numbers[:, index])
        if is_invalid.any():
            example = str(column[is_invalid].iloc[0])
            raise InputError(
                f"column {column.name!r} needs finite numbers, but holds {example!r}: "
                "correct it, or leave it empty"
            )
    return numbers


def _as_floats(X: Any) -> Floats:
    if is_finite_matrix(X):  # On a small fold, scikit-learn's check takes longer than the training.
        return as_kernel_floats(X)
    numbers: Floats = check_array(
        X, dtype=np.float64, order="C", ensure_all_finite="allow-nan", input_name="X"
    )
    return numbers


def _is_text(column: pd.Series) -> bool:
    if column.dtype != object:
        return column.dtype.kind in _TEXT_KINDS and not is_decimal(column.dtype)
    if any(isinstance(value, str) for value in column):
        return True
    # A text column that is mostly missing may have no value at all in the training rows.
    return bool(column.isna().all())


def _times_to_seconds(column: pd.Series) -> pd.Series:
    """Convert dates and durations of any type to seconds. Other columns keep their values."""
    if column.dtype.kind in _NUMERIC_KINDS or column.isna().all():
        return column
    values = column.astype(object)
    first_value = column.dropna().iloc[0]
    is_date_text = isinstance(first_value, str) and is_iso_date(first_value)
    if is_date_text or isinstance(first_value, date | np.datetime64):
        timestamps = pd.to_datetime(values, utc=True, format="ISO8601", errors="coerce")
        unix_epoch = pd.Timestamp(0, tz="UTC").as_unit("s")
        return (timestamps - unix_epoch).dt.total_seconds()
    if isinstance(first_value, timedelta | np.timedelta64):
        return pd.to_timedelta(values, errors="coerce").dt.total_seconds()
    return values
