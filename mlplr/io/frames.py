"""Convert data frames of any library to pandas, and match the columns or rows of two frames."""

import sys
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from mlplr._names import format_names
from mlplr.errors import InputError

# The key in a DataFrame's `attrs` under which `record_percentages` records its columns.
PERCENTAGES = "mlplr_percentages"


def as_pandas(table: Any) -> Any:
    """Convert a table of polars, pyarrow or the like to a DataFrame. Return all else unchanged."""
    if table is None or isinstance(table, np.ndarray | pd.DataFrame | list | tuple):
        return table
    import narwhals

    # pyarrow is optional. If nothing has imported it, `table` cannot be one of its types.
    pyarrow = sys.modules.get("pyarrow")
    if pyarrow and isinstance(table, pyarrow.RecordBatch):  # narwhals knows only whole tables.
        table = pyarrow.Table.from_batches([table])
    frame = narwhals.from_native(table, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        # Two lazy queries need not give their rows in the same order.
        raise InputError(
            f"got a {type(table).__name__}, whose rows are not computed yet: "
            "collect it first, as with `.collect()`"
        )
    if not isinstance(frame, narwhals.DataFrame):
        return table
    # Converting the whole frame at once would need pyarrow.
    return pd.DataFrame({name: _convert_column(frame[name]) for name in frame.columns})


def _convert_column(series: Any) -> Any:
    """Convert a narwhals Series to a float array if it is numeric, or else to a pandas Series."""
    import narwhals

    if series.dtype.is_integer():  # pyarrow's own cast refuses to round integers above 2**53.
        return series.to_numpy().astype(np.float64)
    if series.dtype.is_numeric() or series.dtype == narwhals.Boolean:
        return series.cast(narwhals.Float64).to_numpy()
    values = pd.Series(series.to_list(), dtype=object)
    is_categorical = series.dtype in (narwhals.Categorical, narwhals.Enum)
    return values.astype("category") if is_categorical else values


def as_features(table: Any) -> Any:
    """Return a float array if all columns are numeric, or else a DataFrame.

    Either has the shape (n_samples, n_features).
    """
    frame = pd.DataFrame(table, copy=False)
    for index, dtype in enumerate(frame.dtypes):
        if is_decimal(dtype):
            frame.isetitem(index, frame.iloc[:, index].astype(np.float64))
    numeric_kinds = "biuf"  # NumPy's codes for Boolean, signed, unsigned and floating-point
    if all(dtype.kind in numeric_kinds for dtype in frame.dtypes):
        return np.require(frame.to_numpy(np.float64), requirements=["C_CONTIGUOUS", "WRITEABLE"])
    return frame


def is_decimal(dtype: Any) -> bool:
    """Tell whether this is pyarrow's decimal type, whose `dtype.kind` is that of a text column."""
    return bool(dtype.kind == "O" and pd.api.types.is_numeric_dtype(dtype))


def column_names(table: Any) -> list[str] | None:
    """Return the names of a DataFrame's columns as text, or None for anything else."""
    if not isinstance(table, pd.DataFrame):
        return None
    return [str(name) for name in table.columns]


def are_default_names(names: Sequence[str]) -> bool:
    """Tell whether these are pandas' default names (0, 1, ...) or polars' (column_0, ...)."""
    numbers = [name.removeprefix("column_") for name in names]
    return numbers == [str(number) for number in range(len(names))]


def has_names(table: Any) -> bool:
    """Tell whether this is a DataFrame whose column names are not the default ones."""
    names = column_names(table)
    return names is not None and not are_default_names(names)


def match_columns(table: Any, names: Sequence[str] | None, what: str, owner: str) -> Any:
    """Return `table` with its columns in the order of `names`. Raise an error if names differ.

    If either side has no names, or only default ones, the columns are matched by position.
    The error message calls the table `what`, and calls the source of the names `owner`.
    """
    table = as_pandas(table)
    actual_names = column_names(table)
    if actual_names is None or names is None or actual_names == list(names):
        return table
    are_unique = len(set(actual_names)) == len(actual_names)
    if are_unique and sorted(actual_names) == sorted(names):
        with_text_names = table.set_axis(actual_names, axis=1)
        return with_text_names[list(names)]
    if are_default_names(actual_names) or are_default_names(names):
        return table
    raise InputError(
        f"the columns of {what} do not match {owner}: {_describe_mismatch(actual_names, names)}. "
        "Rename them, or pass an array, such as `.to_numpy()`, to match by position"
    )


def _describe_mismatch(actual_names: Sequence[str], expected_names: Sequence[str]) -> str:
    missing = [repr(name) for name in expected_names if name not in actual_names]
    unexpected = [repr(name) for name in actual_names if name not in expected_names]
    differences = []
    if missing:
        differences.append(f"it lacks {format_names(missing)}")
    if unexpected:
        differences.append(f"it adds {format_names(unexpected)}")
    if differences:
        return ", and ".join(differences)
    return f"a name occurs twice in {format_names(map(repr, actual_names))}"


def check_row_order(**tables: Any) -> None:
    """Raise an error if two pandas objects have the same index values in different orders.

    Rows are paired by position, as in scikit-learn. Aligning them by index would be a guess,
    because one index may only have been reset. The keywords name the tables in the message.
    """
    indexes = {
        name: table.index
        for name, table in tables.items()
        if isinstance(table, pd.DataFrame | pd.Series)
    }
    for first, second in combinations(indexes, 2):
        if _is_reordered(indexes[first], indexes[second]):
            first_values = format_names(indexes[first][:3])
            second_values = format_names(indexes[second][:3])
            raise InputError(
                f"{first} and {second} have the same index in different orders "
                f"({first_values}, ... and {second_values}, ...). Pass "
                f"`{second}.loc[{first}.index]` to pair rows by index, or "
                f"`{second}.set_axis({first}.index)` to pair them by position"
            )


def _is_reordered(index: pd.Index, other: pd.Index) -> bool:
    return len(index) == len(other) and not index.equals(other) and set(index) == set(other)


def record_percentages(table: pd.DataFrame, names: Iterable[str]) -> None:
    """Record in `table.attrs` the columns that a file wrote as 45%, and that now hold 0.45.

    At prediction, `Preparation` in `mlplr.rankers.preparation` refuses such a column if its
    training values look like 45. That check needs the column's largest absolute value, which is
    recorded here so that every batch of rows gets the same verdict as the whole table.
    """
    percentage_columns = table.filter(list(names)).select_dtypes("number")
    largest_values = percentage_columns.abs().max().to_dict()
    if largest_values:
        table.attrs[PERCENTAGES] = largest_values
