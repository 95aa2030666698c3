"""The file of `--test`. Nothing is guessed anew: each column has the role that it had."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mlplr._arrays import Floats
from mlplr.datasets.dataset import Dataset
from mlplr.datasets.from_table.columns import items
from mlplr.datasets.from_table.combining import with_joins, with_key
from mlplr.datasets.from_table.features import read_words
from mlplr.datasets.from_table.keys import with_one_spelling
from mlplr.datasets.from_table.layout import Layout
from mlplr.datasets.from_table.marks import blanked
from mlplr.datasets.from_table.opening import read_rows
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.sentinels import ask_about_sentinels
from mlplr.datasets.from_table.targets import Target, read_target
from mlplr.errors import InputError, format_names
from mlplr.io.tables import Sheet
from mlplr.io.writing import expand_home


def read_test_file(first: Sheet, layout: Layout, dataset: Dataset, options: ReadOptions) -> Dataset:
    """`first`, `layout` and `dataset` are those of the training file."""
    path = expand_home(str(options.test))
    if path.samefile(first.path):
        raise InputError(f"{path} is the training file itself: give --test other rows")
    return read_rows(
        path, options, lambda sheet: _read(_with_columns_of(first, sheet), layout, dataset, options)
    )


def _read(sheet: Sheet, layout: Layout, dataset: Dataset, options: ReadOptions) -> Dataset:
    row_numbers = sheet.row_numbers if layout.label is None else None
    sheet = with_joins(sheet, options)
    if layout.label is not None or len(layout.id_parts) > 1:
        id_parts = layout.id_parts or ([] if layout.id is None else [layout.id])
        sheet = with_one_spelling(sheet, set(id_parts) - set(layout.text))
    for parts in (layout.label_parts, layout.id_parts):
        sheet = with_key(sheet, parts)[0] if parts else sheet
    sheet = blanked(sheet, layout.others(sheet), options.missing)
    cases, attributes, numeric = layout.cases(sheet), {}, {}
    for name, dtype in dataset.frames()[0].dtypes.items():
        column = sheet.names.index(name)
        values = sheet.numbers(column) if dtype.kind == "f" else read_words(sheet, column)
        if dtype.kind == "f" and sheet.holds_percentages(column) != (name in dataset.percentages):
            _check_same_unit(sheet, column, values, dataset.frames()[0][name])
        if dtype.kind == "f" and column not in layout.kept:
            numeric[column] = values
        attributes[name] = cases.shared(sheet, column, values, "correct it") if cases else values
    ask_about_sentinels(sheet, numeric, layout.real_values)
    target = _target(sheet, layout, dataset.label_names, options)
    X, ids = pd.DataFrame(attributes, range(len(target.y))), layout.ids(sheet)
    own: dict[str, Any] = {
        "y": target.y,
        "scores": target.scores,
        "ids": ids,
        "row_numbers": row_numbers,
    }
    return replace(dataset, name=sheet.path.stem, X=X, **own)


def _check_same_unit(sheet: Sheet, column: int, values: Floats, training: pd.Series) -> None:
    """Where only one file writes a percent sign, the other must hold fractions."""
    small, large = sorted([pd.Series(values).abs().max(), training.abs().max()])
    if large > max(2, 10 * small):
        raise InputError(
            f"{sheet.place(column=column)} has a percent sign in only one of the two files, and "
            "45% is 0.45: write both in the same way"
        )


def _with_columns_of(first: Sheet, sheet: Sheet) -> Sheet:
    for verb, one, other in (("lacks", first, sheet), ("adds", sheet, first)):
        if odd := [repr(name) for name in one.names if name not in other.names]:
            raise InputError(
                f"{sheet.path} {verb} {format_names(odd)}: give it the columns of {first.path}"
            )
    if sheet.names == first.names:
        return sheet
    return sheet.only([sheet.names.index(name) for name in first.names])


def _target(sheet: Sheet, layout: Layout, labels: list[str], options: ReadOptions) -> Target:
    if layout.coding in ("positions", "scores") and layout.label is None:
        return read_target(sheet, layout, None, items(options.labels), options)
    target = read_target(sheet, layout, layout.cases(sheet), labels, options)
    absent = np.isnan(target.y).all(axis=0)
    if absent.any() and options.unlisted is None:
        raise InputError(
            f"{sheet.path} never ranks {format_names(np.array(labels)[absent])}, as the training "
            "file does: correct it, or pass --unlisted unobserved"
        )
    return target
