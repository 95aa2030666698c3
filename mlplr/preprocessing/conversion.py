"""Convert a table of features to numbers, and find its categorical columns."""

from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from mlplr._arrays import Features, Floats
from mlplr.errors import InputError
from mlplr.io.frames import as_pandas, is_decimal
from mlplr.io.tables.cells import is_date


def is_plain(X: Any) -> bool:
    """Whether the attributes are a matrix of floats without gaps."""
    is_matrix = isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype == np.float64
    return bool(is_matrix and X.size and np.isfinite(X).all())


def as_table(X: Any) -> Features:
    """A DataFrame as it is, an array that holds text as a DataFrame, anything else as floats."""
    if isinstance(X := as_pandas(X), pd.Series):
        raise InputError("X must be a table. Reshape your data: one row is X.iloc[[row]]")
    if isinstance(X, list):
        X = np.array(X, dtype=object)
    if isinstance(X, np.ndarray) and X.dtype.kind in "mM" and X.ndim == 2:
        return pd.DataFrame(X)
    if isinstance(X, np.ndarray) and X.dtype.kind in "OU" and X.ndim == 2:
        frame = pd.DataFrame(X).infer_objects()
        return frame if find_text_columns(frame) else _floats(X)
    return X if isinstance(X, pd.DataFrame) and X.size else _floats(X)


def _floats(X: Any) -> Floats:
    if is_plain(X):  # On a small fold, scikit-learn's check takes longer than the training.
        return np.require(X, np.float64, ["C", "W", "E"])
    numbers: Floats = check_array(
        X, dtype=np.float64, order="C", ensure_all_finite="allow-nan", input_name="X"
    )
    return numbers


def find_text_columns(X: Features) -> list[int]:
    if not isinstance(X, pd.DataFrame):
        return []
    return [index for index, (_, column) in enumerate(X.items()) if _is_text(column)]


def _is_text(column: pd.Series) -> bool:
    if column.dtype != object:
        return bool(column.dtype.kind in "OU") and not is_decimal(column.dtype)
    # The training rows of a sparse text column may hold nothing at all.
    return any(isinstance(value, str) for value in column) or bool(column.isna().all())


def numeric_features(X: Features, text_columns: list[int], *, in_seconds: bool) -> Floats:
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
