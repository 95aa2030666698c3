"""The column that says how rows are parted into folds."""

import logging
import re
from collections.abc import Collection
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr.datasets.table.attributes import read_categories, read_words
from mlplr.datasets.table.columns import select_one
from mlplr.datasets.table.long import Cases
from mlplr.datasets.table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.notation import natural_key
from mlplr.sheets import Sheet


def find_split_column(sheet: Sheet, options: ReadOptions, taken: Collection[int]) -> int | None:
    _, flag, name = _chosen(options)
    return select_one(sheet, name, flag, taken)


def read_split(
    sheet: Sheet, column: int, cases: Cases | None, options: ReadOptions, as_spelt: bool
) -> dict[str, Any]:
    """The fields of a `Dataset` that hold its split."""
    field, flag, _ = _chosen(options)
    if options.time:
        values = _times(sheet, column)
    else:
        values = (
            read_words(sheet, column) if as_spelt else read_categories(sheet, column, units=False)
        )
    if cases:
        values = cases.shared(sheet, column, values, f"correct it, or give {flag} another column")
    if (gaps := pd.isna(values)).any():
        complaint = f" has no value: {flag} needs one in every row"
        raise sheet.fault(gaps[cases.codes] if cases else gaps, column, complaint)
    if len(distinct := pd.unique(values)) < 2:
        raise InputError(
            f"{sheet.place(column=column)} has one value throughout, so no row can be held out: "
            f"give {flag} another column"
        )
    if options.fold_column:
        if {"train", "test"} <= {value.casefold() for value in distinct}:
            message = "%s: each value is tested in turn, train too; --test takes one set of rows"
            logging.getLogger(__name__).warning(message, sheet.place(column=column))
        values = pd.Index(sorted(distinct, key=natural_key)).get_indexer(values)
    return {field: values, "split_name": sheet.names[column] or str(column + 1)}


def _chosen(options: ReadOptions) -> tuple[str, str, str | None]:
    if options.time:
        return "times", "--time", options.time
    if options.fold_column:
        return "folds", "--fold-column", options.fold_column
    return "groups", "--group", options.group


def _times(sheet: Sheet, column: int) -> NDArray[Any]:
    """Numbers, or dates as seconds. Only ISO dates are read, since 01/02/2024 has two meanings."""
    cure = "write times as numbers, or as dates such as 2024-01-31 or 2024-01-31 09:30"
    codes, words = sheet.distinct(column)
    if padded := [code for code, word in enumerate(words) if re.fullmatch(r"0\d[.,]\d+", word)]:
        place = sheet.place(int((codes == padded[0]).argmax()), column)
        raise InputError(f"{place}: {words[padded[0]]!r} may be a month or a day: {cure}")
    return sheet.numbers(column, cure)
