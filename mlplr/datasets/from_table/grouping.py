"""Give a table that names no split its default one, from what the file says of its columns."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr.datasets.dataset import Dataset
from mlplr.datasets.default_split import MIN_CASES, Hints, with_default_split
from mlplr.datasets.from_table.columns import fold
from mlplr.datasets.from_table.features import is_code, is_named_as_id
from mlplr.datasets.from_table.keys import value_key
from mlplr.datasets.from_table.layout import Layout
from mlplr.io.tables import Sheet, is_missing
from mlplr.io.tables.cells import is_date, to_seconds

_DATE_NAME = re.compile(r"\b(date|datetime|timestamp|day)\b")
MAX_CYCLE = 31  # With no more values, it may be the day of a week or of a month.


def split_by_cases(
    sheet: Sheet, layout: Layout, dataset: Dataset, features: dict[int, NDArray[Any]]
) -> tuple[Dataset, Layout]:
    """Return the dataset with its default split, and the layout with the column of its cases.

    A column that names the cases stops being a feature, as under `--group`, since a new case has
    a new name. A measurement that tells them apart stays one.
    """
    id_column = _recurring_id_column(sheet, layout, features) if layout.id is None else layout.id
    names = {c for c, cells in features.items() if cells.dtype == object or is_code(sheet, c)}
    is_wide = layout.label is None
    hints = Hints(
        sheet.place(),
        id_name="id" if id_column is None else sheet.names[id_column] or "id",
        ids=_id_values(sheet, id_column, layout) if is_wide and id_column is not None else None,
        id_parts=[sheet.names[column] for column in layout.id_parts if len(layout.id_parts) > 1],
        codes={sheet.names[column] for column in names},
        dates=_dates(sheet, layout, dataset, features),
    )
    dataset = with_default_split(dataset, hints)
    user_kept = set(layout.kept) - set(layout.id_parts)
    column = next((c for c in names - user_kept if sheet.names[c] == dataset.split_name), None)
    if column is None or len(features) == 1:
        return dataset, layout
    layout = replace(layout, split=column, id=column if layout.id is None else layout.id)
    X = dataset.frames()[0].drop(columns=dataset.split_name).reset_index(drop=True)
    id_name = dataset.id_name or dataset.split_name
    dataset = replace(dataset, X=X, feature_names=list(X), id_name=id_name, ids=layout.ids(sheet))
    return dataset, layout


def _recurring_id_column(sheet: Sheet, layout: Layout, features: Collection[int]) -> int | None:
    """Return a column such as `patient_id`, which was not taken for the id because it recurs."""
    for column in features:
        if column not in layout.kept and is_named_as_id(sheet, column):
            values = sheet.distinct(column)[1]
            is_measured = any("." in value_key(value) for value in values)
            if len(values) >= MIN_CASES and not (is_measured and sheet.is_numeric(column)):
                return column
    return None


def _id_values(sheet: Sheet, column: int, layout: Layout) -> Any:
    codes, words = sheet.distinct(column)
    as_spelt = column in layout.text
    keys = [word if as_spelt else value_key(word) for word in words]
    known = [None if is_missing(word) else key for word, key in zip(words, keys, strict=True)]
    return pd.Series(known, dtype=object).to_numpy()[codes]


def _is_date(sheet: Sheet, column: int, numbers: Floats) -> bool:
    """Tell whether a numeric feature is a date, perhaps written as 20240131 or as a day number."""
    is_named = _DATE_NAME.search(fold(sheet.names[column]))
    return sheet.holds_dates(column) or bool(is_named and len(set(numbers)) > MAX_CYCLE)


def _dates(
    sheet: Sheet, layout: Layout, dataset: Dataset, features: dict[int, NDArray[Any]]
) -> dict[str, Floats]:
    """Return the seconds in each feature that holds dates, and in the id if it does."""
    dates = {
        sheet.names[column]: cells
        for column, cells in features.items()
        if cells.dtype != object and _is_date(sheet, column, cells)
    }
    if layout.id is not None and dataset.ids and sheet.holds_dates(layout.id):
        seconds = [to_seconds(each) if is_date(each) else None for each in dataset.ids]
        dates[sheet.names[layout.id] or "1"] = pd.Series(seconds, dtype=float).to_numpy()
    return dates
