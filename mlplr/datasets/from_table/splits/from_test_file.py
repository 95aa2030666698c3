"""Read the file that `--test` names. Each column has the role that it has in the training file."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mlplr._arrays import Floats, Ints
from mlplr._names import format_names
from mlplr.datasets.dataset import Dataset
from mlplr.datasets.from_table.checks.sentinels import ask_about_feature_sentinels
from mlplr.datasets.from_table.cleaning.joins import with_joined_files
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.cleaning.opening import open_and_read
from mlplr.datasets.from_table.cleaning.units import check_one_unit
from mlplr.datasets.from_table.columns import as_list, find_weight_column, without_weights
from mlplr.datasets.from_table.counts import read_counts, repeat_rows
from mlplr.datasets.from_table.features import (
    check_unit_as_trained,
    read_numbers_as_trained,
    read_text,
)
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.layout import Layout, with_key_columns
from mlplr.datasets.from_table.targets.reading import read_target
from mlplr.datasets.from_table.targets.target import Target
from mlplr.errors import InputError
from mlplr.io.tables import Sheet
from mlplr.io.tables.arff import with_weights
from mlplr.io.tables.derived import DerivedSheet, Origin, with_text_column
from mlplr.io.tables.source import table_name
from mlplr.io.writing import expand_home

# `45%` is read as 0.45. If only one file has percent signs, the other may write 45 instead. That is
# assumed if the larger of their maxima exceeds MAX_FRACTION, and MAX_SCALE_RATIO times the smaller.
MAX_FRACTION = 2
MAX_SCALE_RATIO = 10


def read_test_file(
    training_sheet: Sheet, layout: Layout, training: Dataset, options: ReadOptions
) -> Dataset:
    """Return the test rows as a dataset with the features and labels of `training`.

    `training_sheet` holds the training file's cells, without the columns of `--join`. `layout`
    gives the roles of that file's columns.
    """
    path = expand_home(str(options.test))
    if path.samefile(training_sheet.path):
        raise InputError(f"{path} is the training file itself: give --test other rows")

    def read(sheet: Sheet) -> Dataset:
        sheet, own_weights = _align_weights(sheet, training_sheet)
        sheet = _with_count_column(sheet, training_sheet, layout)
        sheet = _align_columns(sheet, training_sheet)
        return _read_sheet(sheet, own_weights, layout, training, options)

    return open_and_read(path, options, read)


def _align_weights(sheet: Sheet, training_sheet: Sheet) -> tuple[Sheet, Origin | None]:
    """Return the sheet with a column of ARFF weights only if the training sheet has one.

    If that takes the sheet's weights away, return them too.
    """
    column = find_weight_column(sheet)
    training_has_weights = find_weight_column(training_sheet) is not None
    if column is None and training_has_weights:
        return with_weights(sheet, {}), None
    if column is not None and not training_has_weights:
        return without_weights(sheet), Origin(sheet, column, np.arange(len(sheet)))
    return sheet, None


def _with_count_column(sheet: Sheet, training_sheet: Sheet, layout: Layout) -> Sheet:
    """Return the sheet with a count of 1 for each row, if only the training sheet has counts."""
    if layout.count is None or layout.count >= len(training_sheet.names):  # It may be joined.
        return sheet
    name = training_sheet.names[layout.count]
    return sheet if name in sheet.names else with_text_column(sheet, name, ["1"] * len(sheet))


def _align_columns(sheet: Sheet, training_sheet: Sheet) -> Sheet:
    """Return the sheet with the training sheet's order of columns, which must be the same set."""
    cure = f"give it the columns of {training_sheet.path}"
    absent = [repr(name) for name in training_sheet.names if name not in sheet.names]
    if absent:
        raise InputError(f"{sheet.path} lacks {format_names(absent)}: {cure}")
    extra = [repr(name) for name in sheet.names if name not in training_sheet.names]
    if extra:
        raise InputError(f"{sheet.path} adds {format_names(extra)}: {cure}")
    if sheet.names == training_sheet.names:
        return sheet
    return sheet.select_columns([sheet.names.index(name) for name in training_sheet.names])


def _read_sheet(
    sheet: Sheet,
    own_weights: Origin | None,
    layout: Layout,
    training: Dataset,
    options: ReadOptions,
) -> Dataset:
    sheet = with_joined_files(sheet, options)
    sheet, _, _ = with_key_columns(sheet, layout.label_parts, layout.id_parts, layout.text)
    sheet = without_markers(sheet, layout.candidate_features(sheet), options.missing)
    features = _read_features(sheet, layout, training)
    if layout.coding == "scores":
        check_one_unit(sheet, layout.target)
        for column in layout.target:
            check_unit_as_trained(sheet, column, sheet.names[column], training.schema)
    if own_weights and options.count is None:
        # The weights come last, so that the other columns stay where `layout` has them.
        layout = replace(layout, count=len(sheet.names))
        sheet = DerivedSheet(sheet, added=[own_weights])
    counts = read_counts(sheet, layout)
    target = _read_test_target(sheet, layout, training.label_names, options, counts)
    test = replace(
        training,
        name=table_name(sheet.path),
        X=pd.DataFrame(features, index=range(len(target.y))),
        y=target.y,
        scores=target.scores,
        ids=layout.ids(sheet),
        row_numbers=None if layout.is_long else sheet.row_numbers,
    )
    return repeat_rows(test, counts, sheet.place())


def _read_features(sheet: Sheet, layout: Layout, training: Dataset) -> dict[str, NDArray[Any]]:
    """Return each training feature's values, of shape (n_samples,), with the type it had there."""
    id_groups = layout.id_groups(sheet)
    training_X, _ = training.frames()
    features = {}
    unconfirmed_numeric = {}  # the numeric features that --keep does not name
    for name, dtype in training_X.dtypes.items():
        column = sheet.names.index(name)
        values: NDArray[Any]
        if dtype.kind == "f":
            values = read_numbers_as_trained(sheet, column, name, training.schema)
            if sheet.holds_percentages(column) != (name in training.percentages):
                _check_same_scale(sheet, column, values, training_X[name])
            if column not in layout.kept:
                unconfirmed_numeric[column] = values
        else:
            values = read_text(sheet, column)
        if id_groups:
            values = id_groups.one_value_per_id(sheet, column, values, "correct it")
        features[name] = values
    ask_about_feature_sentinels(sheet, unconfirmed_numeric, layout.real_values)
    return features


def _check_same_scale(
    sheet: Sheet, column: int, values: Floats, training_values: pd.Series
) -> None:
    """Check that where only one file writes a percent sign, the other holds fractions."""
    maxima = [pd.Series(values).abs().max(), training_values.abs().max()]
    smaller, larger = sorted(maxima)
    if larger > max(MAX_FRACTION, MAX_SCALE_RATIO * smaller):
        raise InputError(
            f"{sheet.place(column=column)} has a percent sign in only one of the two files, and "
            "45% is 0.45: write both in the same way"
        )


def _read_test_target(
    sheet: Sheet,
    layout: Layout,
    training_labels: list[str],
    options: ReadOptions,
    counts: Ints | None,
) -> Target:
    """Return the target, with the training file's labels in the same order."""
    if layout.has_column_per_label:  # The same columns give the same labels.
        return read_target(sheet, layout, None, as_list(options.labels), options, counts)
    target = read_target(sheet, layout, layout.id_groups(sheet), training_labels, options, counts)
    if layout.coding == "duel":  # A few duels need not involve every label.
        return target
    is_never_ranked = np.isnan(target.y).all(axis=0)
    if is_never_ranked.any() and options.unlisted is None:
        names = format_names(np.array(training_labels)[is_never_ranked])
        raise InputError(
            f"{sheet.path} never ranks {names}, although the training file does: correct it, or "
            "pass --unlisted unobserved"
        )
    return target
