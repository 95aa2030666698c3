"""Give a table its default split, where no option names one.

`mlplr.datasets.default_split` chooses it, so that the rows of one case stay in one fold. A case is
an entity, such as a patient, that several rows describe. This module passes on what only the file
shows: which columns are ids, dates, or numbers such as 007 that are really names.
"""

import logging
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr.datasets.dataset import Dataset
from mlplr.datasets.default_split import Hints, with_default_split
from mlplr.datasets.from_table.cleaning.keys import value_key
from mlplr.datasets.from_table.columns import normalize_name
from mlplr.datasets.from_table.roles.ids import holds_codes, is_named_as_subject
from mlplr.datasets.from_table.roles.layout import Layout
from mlplr.datasets.recurring import MIN_CASES, group_by_value
from mlplr.datasets.similarity import groups_agree
from mlplr.io.tables import Sheet, is_missing

# With more rows for each value, a column such as `region_id` is an ordinary category, unless the
# rankings of those rows are nearly the same.
MAX_ROWS_PER_CASE = 10
MAX_DAYS_IN_CYCLE = 31  # Up to this many distinct values may be days of a week or a month.
_DATE_NAME = re.compile(r"\b(date|datetime|timestamp|day)\b")


def apply_default_split(
    sheet: Sheet, layout: Layout, dataset: Dataset, features: dict[int, NDArray[Any]]
) -> tuple[Dataset, Layout]:
    """Return the dataset with its default split, and the layout with the column of its groups.

    If the rows are grouped by a nominal column, it stops being a feature, as under `--group`,
    since a new case has an unseen name. A measurement that groups the rows stays a feature.
    """
    nominal_columns = {
        column
        for column, values in features.items()
        if values.dtype == object or holds_codes(sheet, column)
    }
    hints = _hints(sheet, layout, dataset, features, nominal_columns)
    dataset = with_default_split(dataset, hints)

    kept_by_user = set(layout.kept) - set(layout.id_parts)
    removable = nominal_columns - kept_by_user
    group_columns = [column for column in removable if sheet.names[column] == dataset.split_name]
    if not group_columns or len(features) == 1:
        return dataset, layout

    message = "%s names the groups, and so is not a feature (--keep makes it one)"
    logging.getLogger(__name__).info(message, sheet.place(column=group_columns[0]))
    layout = replace(layout, split=group_columns[0])
    if layout.id is None:
        layout = replace(layout, id=layout.split)
    X, _ = dataset.frames()
    X = X.drop(columns=dataset.split_name).reset_index(drop=True)
    id_name = dataset.id_name or dataset.split_name
    dataset = replace(dataset, X=X, feature_names=list(X), id_name=id_name, ids=layout.ids(sheet))
    return dataset, layout


def _hints(
    sheet: Sheet,
    layout: Layout,
    dataset: Dataset,
    features: dict[int, NDArray[Any]],
    nominal_columns: set[int],
) -> Hints:
    id_column = layout.id
    if id_column is None:
        id_column = _find_recurring_id(sheet, layout, features, dataset.y)
    id_name = "id"
    ids = None
    if id_column is not None:
        id_name = sheet.names[id_column] or "id"
        if not layout.is_long:  # In a long table, each id is one sample, and so cannot recur.
            ids = _read_ids(sheet, id_column, as_text=id_column in layout.text)
    return Hints(
        sheet.place(),
        id_name=id_name,
        ids=ids,
        id_parts=[sheet.names[column] for column in layout.combined_id_parts],
        codes={sheet.names[column] for column in nominal_columns},
        dates=_find_dates(sheet, layout, dataset, features),
    )


def _find_recurring_id(
    sheet: Sheet, layout: Layout, features: dict[int, NDArray[Any]], y: Floats
) -> int | None:
    """Return a column such as `patient_id`, which was not taken for the id because it recurs."""
    for column in features:
        if column in layout.kept or not is_named_as_subject(sheet, column):
            continue
        cells = sheet.values(column)
        has_fractions = any("." in value_key(cell) for cell in cells)
        is_measurement = has_fractions and sheet.is_numeric(column)
        if len(cells) < MIN_CASES or is_measurement:
            continue
        has_few_rows_each = len(y) <= MAX_ROWS_PER_CASE * len(cells)
        if has_few_rows_each or groups_agree(y, group_by_value(features[column])):
            return column
    return None


def _read_ids(sheet: Sheet, column: int, *, as_text: bool) -> Any:
    """Return the ids, of shape (n_rows,), with None if missing. Unless `as_text`, 3.0 becomes 3."""
    codes, cells = sheet.distinct(column)
    keys = cells if as_text else map(value_key, cells)
    ids = [None if is_missing(key) else key for key in keys]
    return np.array(ids, dtype=object)[codes]


def _find_dates(
    sheet: Sheet, layout: Layout, dataset: Dataset, features: dict[int, NDArray[Any]]
) -> dict[str, Floats]:
    """Return the values, of shape (n_samples,), of each feature or id that holds dates."""
    dates = {
        sheet.names[column]: values
        for column, values in features.items()
        if values.dtype != object and _is_date_feature(sheet, column, values)
    }
    if layout.id is not None and dataset.ids and sheet.holds_dates(layout.id):
        id_type = sheet.column_type(layout.id)
        seconds = [id_type.seconds(cell) for cell in dataset.ids]
        name = sheet.names[layout.id] or "1"  # An unnamed id is column 1, as --time would name it.
        dates[name] = pd.Series(seconds, dtype=float).to_numpy()
    return dates


def _is_date_feature(sheet: Sheet, column: int, values: Floats) -> bool:
    """Return whether a numeric feature is a date, perhaps written as 20240131 or a day number."""
    if sheet.holds_dates(column):
        return True
    is_named_as_date = bool(_DATE_NAME.search(normalize_name(sheet.names[column])))
    return is_named_as_date and len(set(values)) > MAX_DAYS_IN_CYCLE
