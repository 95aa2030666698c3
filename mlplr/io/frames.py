"""Data frames of any library: converting them to pandas, and matching one with another."""

import sys
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from mlplr.errors import InputError, format_names

# A text column gets an indicator for each of its commonest values, so its width is bounded.
MAX_CATEGORIES = 100
# In a DataFrame's `attrs`, the columns that a file wrote as 45%, and that now hold 0.45. Each has
# its largest value, so that any block of the rows is judged as the whole would be.
PERCENTAGES = "mlplr_percentages"


def as_pandas(table: Any) -> Any:
    """Convert a table of polars, pyarrow or the like to a DataFrame. Leave all else as it is."""
    if table is None or isinstance(table, np.ndarray | pd.DataFrame | list | tuple):
        return table
    import narwhals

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
    # Column by column, since converting the whole would take pyarrow.
    return pd.DataFrame({name: _column(frame[name]) for name in frame.columns})


def as_features(table: Any) -> Any:
    """Return a float array if all columns are numbers, or else a DataFrame."""
    frame = pd.DataFrame(table, copy=False)
    for index, dtype in enumerate(frame.dtypes):
        if is_decimal(dtype):
            frame.isetitem(index, frame.iloc[:, index].astype(np.float64))
    if all(dtype.kind in "biuf" for dtype in frame.dtypes):
        return np.require(frame.to_numpy(np.float64), requirements=["C", "W"])
    return frame


def is_decimal(dtype: Any) -> bool:
    """Tell whether this is pyarrow's decimal type, which has the `kind` of a text column."""
    return bool(dtype.kind == "O" and pd.api.types.is_numeric_dtype(dtype))


def column_names(table: Any) -> list[str] | None:
    """Return the names of a DataFrame's columns as text, or None for anything else."""
    if not isinstance(table, pd.DataFrame):
        return None
    return [str(name) for name in table.columns]


def are_default_names(names: Sequence[str]) -> bool:
    """Tell whether these are the names that pandas or polars gives to the columns of an array."""
    numbers = [name.removeprefix("column_") for name in names]
    return numbers == [str(number) for number in range(len(names))]


def has_names(table: Any) -> bool:
    """Tell whether this is a DataFrame whose columns somebody has named."""
    names = column_names(table)
    return names is not None and not are_default_names(names)


def match_columns(table: Any, names: Sequence[str] | None, what: str, owner: str) -> Any:
    """Put the columns of `table` in the order of `names`, or refuse a table with other names.

    If either side has no names, or only default ones, columns are matched by position.

    what, owner: how a message calls the table, and whatever `names` came from.
    """
    table = as_pandas(table)
    found = column_names(table)
    if found is None or names is None or found == list(names):
        return table
    if sorted(found) == sorted(names) and len(set(found)) == len(found):
        return table.set_axis(found, axis=1)[list(names)]
    if are_default_names(found) or are_default_names(names):
        return table
    raise InputError(
        f"the columns of {what} do not match {owner}: {_difference(found, names)}. Rename them, "
        "or pass an array, such as `.to_numpy()`, to match by position"
    )


def _difference(found: Sequence[str], wanted: Sequence[str]) -> str:
    missing = [repr(name) for name in wanted if name not in found]
    unknown = [repr(name) for name in found if name not in wanted]
    faults = []
    if missing:
        faults.append(f"it lacks {format_names(missing)}")
    if unknown:
        faults.append(f"it adds {format_names(unknown)}")
    return ", and ".join(faults) or f"a name occurs twice in {format_names(map(repr, found))}"


def check_row_order(**tables: Any) -> None:
    """Refuse pandas objects that have the same index in different orders.

    Rows are paired by position, as in scikit-learn. Aligning them by index would be a guess,
    because one index may only have been reset.
    """
    indexes = {
        name: table.index
        for name, table in tables.items()
        if isinstance(table, pd.DataFrame | pd.Series)
    }
    for (first, one), (second, other) in combinations(indexes.items(), 2):
        if len(one) != len(other) or one.equals(other) or set(one) != set(other):
            continue
        raise InputError(
            f"{first} and {second} have the same index in different orders "
            f"({format_names(one[:3])}, ... and {format_names(other[:3])}, ...). Pass "
            f"`{second}.loc[{first}.index]` to pair rows by index, or "
            f"`{second}.set_axis({first}.index)` to pair them by position"
        )


def _column(series: Any) -> Any:
    import narwhals

    if series.dtype.is_integer():  # pyarrow refuses to round those above 2**53.
        return series.to_numpy().astype(np.float64)
    if series.dtype.is_numeric() or series.dtype == narwhals.Boolean:
        return series.cast(narwhals.Float64).to_numpy()
    values = pd.Series(series.to_list(), dtype=object)
    is_category = series.dtype in (narwhals.Categorical, narwhals.Enum)
    return values.astype("category") if is_category else values


def note_percentages(table: pd.DataFrame, names: Iterable[str]) -> None:
    if largest := table.filter(list(names)).select_dtypes("number").abs().max().to_dict():
        table.attrs[PERCENTAGES] = largest
