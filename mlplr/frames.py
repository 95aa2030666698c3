"""Other libraries' tables as pandas', so that all are matched by their columns' names."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

# A text column gets an indicator for each of its commonest values, so its width is bounded.
MOST_CATEGORIES = 100
# In a DataFrame's `attrs`, the columns that a file wrote as 45%, and that now hold 0.45. Each has
# its largest value, so that any block of the rows is judged as the whole would be.
PERCENTAGES = "mlplr_percentages"


def as_pandas(table: Any) -> Any:
    """A table of polars, pyarrow or the like as a DataFrame. Anything else stays as it is."""
    if table is None or isinstance(table, np.ndarray | pd.DataFrame | list | tuple):
        return table
    import narwhals

    frame = narwhals.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, narwhals.DataFrame):
        return table
    # Column by column, since converting the whole would take pyarrow.
    return pd.DataFrame({name: _column(frame[name]) for name in frame.columns})


def warn_of_row_order(one: Any, other: Any) -> None:
    """Rows are paired by place, as in scikit-learn, which two DataFrames may not expect."""
    if not (isinstance(one, pd.DataFrame) and isinstance(other, pd.DataFrame)):
        return
    if not one.index.equals(other.index) and set(one.index) == set(other.index):
        message = "two tables have the same index in another order, but rows are paired by place"
        warnings.warn(f"{message}: align them with .loc", stacklevel=4)


def _column(series: Any) -> Any:
    import narwhals

    if series.dtype.is_numeric() or series.dtype == narwhals.Boolean:
        return series.cast(narwhals.Float64).to_numpy()
    values = pd.Series(series.to_list(), dtype=object)
    is_category = series.dtype in (narwhals.Categorical, narwhals.Enum)
    return values.astype("category") if is_category else values


def note_percentages(table: pd.DataFrame, names: Iterable[str]) -> None:
    if largest := table.filter(list(names)).select_dtypes("number").abs().max().to_dict():
        table.attrs[PERCENTAGES] = largest
