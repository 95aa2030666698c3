"""Recognise the first line of scikit-lr's data files, such as 150,4,3, which gives their shape."""

import re
from typing import NamedTuple

from mlplr.io.tables.records import Records

_WHOLE_NUMBER = re.compile(r"\d{1,9}(\.0)?")  # such as 150 or 150.0


class DeclaredShape(NamedTuple):
    """The numbers of rows, features and labels. The labels' columns follow the features'."""

    n_rows: int
    n_features: int
    n_labels: int


def read_shape_line(records: Records) -> DeclaredShape | None:
    """Return the shape in the first row, or None if that row is anything else."""
    first_row = records.cells(0)
    values = [cell for cell in first_row if cell]
    if len(records.rows) < 2 or len(values) != 3 or not all(map(_WHOLE_NUMBER.fullmatch, values)):
        return None
    n_rows, n_features, n_labels = (int(float(value)) for value in values)
    n_columns = n_features + n_labels
    second_row = records.cells(1)
    matches_second_row = len(second_row) >= n_columns and not any(second_row[n_columns:])
    if n_labels < 2 or not matches_second_row:
        return None
    # If the first row is as wide as the table, it may well be data, so its row count must be right.
    if len(first_row) >= len(second_row) and n_rows != len(records.rows) - 1:
        return None
    return DeclaredShape(n_rows, n_features, n_labels)
