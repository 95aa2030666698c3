"""The column that says how rows are parted into folds."""

import re
from collections.abc import Collection
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr.datasets.from_table.columns import select_one
from mlplr.datasets.from_table.features import read_categories, read_words
from mlplr.datasets.from_table.keys import value_key, with_one_spelling
from mlplr.datasets.from_table.long import Cases
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.rankings.notation import natural_key
from mlplr.splitting.codes import tested_folds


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
    elif as_spelt:
        values = read_words(sheet, column)
    else:
        values = read_categories(with_one_spelling(sheet, [column]), column)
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
        tested = sorted(tested_folds(distinct), key=natural_key)
        values = pd.Index(tested).get_indexer(values)  # Any other value gets -1: never tested.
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
    confused = _confused_as_numbers(words)
    if confused:
        raise InputError(
            f"{sheet.place(column=column)} holds both {confused[0]} and {confused[1]}, which are "
            f"out of order as numbers if they mean a year and a month: {cure}"
        )
    return sheet.numbers(column, cure)


def _confused_as_numbers(words: list[str]) -> list[str]:
    """Return two cells such as 2020.1 and 2020.10, which show that these are no decimals."""
    first_spelling: dict[str, str] = {}
    for word in words:
        if re.fullmatch(r"\d+[.,][1-9]0?", word):
            other = first_spelling.setdefault(value_key(word), word)
            if other != word:
                return sorted([other, word], key=len)
    months = [word for word in words if re.fullmatch(r"\d{4}[.,]([1-9]|1[0-2])", word)]
    if len(months) == len(words) and len(set(map(len, months))) > 1:
        return [min(months, key=len), max(months, key=len)]
    return []
