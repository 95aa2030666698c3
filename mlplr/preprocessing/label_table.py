"""Validate a table of label features, and put its rows in the order of the labels."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from mlplr._names import default_label_names, format_names
from mlplr.errors import InputError
from mlplr.io.frames import are_default_names
from mlplr.preprocessing.conversion import as_table


def as_label_table(label_features: Any, labels: Sequence[str]) -> pd.DataFrame:
    """Return a DataFrame with a row for each of `labels`, which are its index.

    Rows are found by the table's index. If either side has no names, they are taken in order.
    """
    table = pd.DataFrame(as_table(label_features)).rename(columns=str)
    names = table.index.map(str)
    if names.is_unique and set(labels) <= set(names):
        return table.set_axis(names).loc[list(labels)]

    has_default_labels = list(labels) == default_label_names(len(labels))
    is_unnamed = are_default_names(names) or are_default_names(labels) or has_default_labels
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
