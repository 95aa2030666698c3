"""Read the column that `--group`, `--fold-column` or `--time` names."""

import re
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats
from mlplr.datasets.from_table.cleaning.keys import value_key, with_one_spelling
from mlplr.datasets.from_table.features import read_categories, read_text
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.long_table import IdGroups
from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.rankings.notation import natural_key
from mlplr.splitting.codes import tested_folds

# Dates that look like decimal numbers, and would be put in the wrong order as such.
_STARTS_WITH_PADDED_MONTH = re.compile(r"0\d[.,]\d+")  # 04.2020
_TENTHS = re.compile(r"\d+[.,][1-9]0?")  # 2020.1 or 2020.10
_YEAR_AND_MONTH = re.compile(r"\d{4}[.,]([1-9]|1[0-2])")  # 2020.1 to 2020.12


def read_split_column(
    sheet: Sheet, column: int, id_groups: IdGroups | None, options: ReadOptions, *, as_text: bool
) -> dict[str, Any]:
    """Return the fields of a `Dataset` that hold its split.

    `id_groups` is None unless the table is long, with several rows for each sample.
    With `as_text`, groups and folds are compared as they are spelt, so that 3 is not 3.0.
    """
    split_name = sheet.names[column] or str(column + 1)
    if options.time:
        times = _value_per_sample(sheet, column, _read_times(sheet, column), id_groups, "--time")
        return {"times": times, "split_name": split_name}

    if as_text:
        keys = read_text(sheet, column)
    elif sheet.holds_dates(column):
        keys = read_text(_with_one_spelling_of_dates(sheet, column), column)
    else:
        keys = read_categories(with_one_spelling(sheet, [column]), column)
    if options.fold_column:
        fold_names = _value_per_sample(sheet, column, keys, id_groups, "--fold-column")
        tested = sorted(tested_folds(pd.unique(fold_names)), key=natural_key)
        # Rows of any other fold, such as `train`, get -1 and are only trained on.
        folds = pd.Index(tested).get_indexer(fold_names)
        return {"folds": folds, "split_name": split_name}
    groups = _value_per_sample(sheet, column, keys, id_groups, "--group")
    return {"groups": groups, "split_name": split_name}


def _with_one_spelling_of_dates(sheet: Sheet, column: int) -> Sheet:
    """Return the sheet with equal dates, such as 3/1/2024 and 03/01/2024, spelt as the first is.

    Which dates are equal does not depend on whether the day or the month comes first.
    """
    column_type = sheet.column_type(column)

    def key(cell: str) -> float | str:
        seconds = column_type.seconds(cell)
        return cell if seconds is None else seconds

    return with_one_spelling(sheet, [column], key)


def _value_per_sample(
    sheet: Sheet, column: int, values: NDArray[Any], id_groups: IdGroups | None, flag: str
) -> NDArray[Any]:
    """Reduce `values` from shape (n_rows,) to (n_samples,), and check that they give a split."""
    if id_groups:
        cure = f"correct it, or give {flag} another column"
        values = id_groups.one_value_per_id(sheet, column, values, cure)
    is_missing = pd.isna(values)
    if is_missing.any():
        is_bad_row = is_missing[id_groups.codes] if id_groups else is_missing
        raise sheet.row_error(is_bad_row, column, f" has no value: {flag} needs one in every row")
    if len(pd.unique(values)) < 2:
        raise InputError(
            f"{sheet.place(column=column)} has one value throughout, so no row can be held out: "
            f"give {flag} another column"
        )
    return values


def _read_times(sheet: Sheet, column: int) -> Floats:
    """Return a column's numbers, or its dates as seconds, of shape (n_rows,)."""
    cure = "write times as numbers or as dates such as 2024-01-31, or name their --date-format"
    if sheet.holds_dates(column):
        return sheet.numbers(column, "correct it")
    cells = sheet.values(column)
    for code, cell in enumerate(cells):
        if _STARTS_WITH_PADDED_MONTH.fullmatch(cell):
            place = sheet.place_of_value(column, code)
            raise InputError(f"{place}: {cell!r} may be a month or a day: {cure}")
    months = _months_written_as_decimals(cells)
    if months:
        raise InputError(
            f"{sheet.place(column=column)} holds both {months[0]} and {months[1]}, which are "
            f"out of order as numbers if they mean a year and a month: {cure}"
        )
    return sheet.numbers(column, cure)


def _months_written_as_decimals(cells: list[str]) -> list[str]:
    """Return two cells such as 2020.1 and 2020.10, which suggest year.month, not decimals.

    The list is empty if there are no such cells.
    """
    first_spelling: dict[str, str] = {}
    for cell in cells:
        if _TENTHS.fullmatch(cell):
            same_number = first_spelling.setdefault(value_key(cell), cell)
            if same_number != cell:
                return sorted([same_number, cell], key=len)
    all_are_months = all(_YEAR_AND_MONTH.fullmatch(cell) for cell in cells)
    lengths_differ = len({len(cell) for cell in cells}) > 1
    if all_are_months and lengths_differ:
        return [min(cells, key=len), max(cells, key=len)]
    return []
