"""Validate a table of label features, and put its rows in the order of the labels."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from mlplr._names import format_names
from mlplr.errors import InputError
from mlplr.io.frames import are_default_names
from mlplr.preprocessing.conversion import as_table


def as_label_table(
    label_features: Any, labels: Sequence[str], *, by_name: bool = True
) -> pd.DataFrame:
    """Return a DataFrame with a row for each of `labels`, which are its index.

    Rows are found by the table's index. They are taken in order if that has no names, or if the
    labels have only default ones and so `by_name` is false.
    """
    table = pd.DataFrame(as_table(label_features)).rename(columns=str)
    names = table.index.map(str)
    if by_name and names.is_unique and set(labels) <= set(names):
        return table.set_axis(names).loc[list(labels)]

    is_unnamed = are_default_names(names) or not by_name
    if is_unnamed and len(table) == len(labels):
        return table.set_axis(list(labels))
    if is_unnamed:
        raise InputError(
            f"label_features has {len(table)} rows, but there are {len(labels)} labels: give it "
            "one row for each"
        )
    absent = [repr(label) for label in labels if label not in names]
    problem = f"lacks {format_names(absent)}" if absent else "names a label twice"
    raise InputError(f"the index of label_features {problem}: give it one row for each label")


def new_label_table(label_features: Any) -> pd.DataFrame:
    """Return the features of labels to add, with their names and those of the columns as text."""
    index = label_features.index if isinstance(label_features, pd.DataFrame) else None
    if index is None or isinstance(index, pd.RangeIndex) or not index.is_unique:
        raise InputError("new labels need a pandas DataFrame whose index names each of them once")
    return label_features.rename(index=str, columns=str)
