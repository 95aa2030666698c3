"""Read a user's file as a `Dataset`. `_read_sheet` holds the order of the steps.

Where the file is ambiguous, a step records a question for the user and goes on with its best
guess. The questions are then reported as one error (`mlplr.questions`).
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr.datasets.dataset import Dataset
from mlplr.datasets.from_table.checks.duel_leaks import find_duel_leaks
from mlplr.datasets.from_table.checks.features import check_features
from mlplr.datasets.from_table.checks.leaks import find_leaks
from mlplr.datasets.from_table.cleaning.joins import with_joined_files
from mlplr.datasets.from_table.cleaning.keys import value_key, with_one_spelling
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.cleaning.opening import open_and_read
from mlplr.datasets.from_table.columns import as_list
from mlplr.datasets.from_table.counts import ask_about_count_columns, read_counts, repeat_rows
from mlplr.datasets.from_table.features import formats_and_units, read_feature
from mlplr.datasets.from_table.label_features import read_label_features
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.roles.layout import Layout, find_layout
from mlplr.datasets.from_table.roles.left_out import (
    REPEATS_TARGET,
    find_id_and_left_out,
    log_left_out,
)
from mlplr.datasets.from_table.roles.long_table import IdGroups
from mlplr.datasets.from_table.splits.copies import with_split_for_copies
from mlplr.datasets.from_table.splits.default import apply_default_split
from mlplr.datasets.from_table.splits.from_column import read_split_column
from mlplr.datasets.from_table.splits.from_test_file import read_test_file
from mlplr.datasets.from_table.targets.reading import read_target
from mlplr.datasets.overlap import without_overlap
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet
from mlplr.io.tables.source import table_name
from mlplr.questions import asking

MAX_FEATURES = 5_000


@dataclass(frozen=True)
class Reading:
    """One interpretation of a file: the dataset, and each column's name and role for `inspect`."""

    dataset: Dataset
    roles: list[tuple[str, str]]


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    """Return the dataset in a file, or raise one error that holds all the file's questions."""
    with asking():
        dataset = best_reading(path, options).dataset
        if not dataset.feature_names:
            raise InputError(
                f"{path} has no features beside its target: add columns that describe each row, "
                "or a file of them with --join"
            )
    return dataset


def best_reading(path: Path, options: ReadOptions) -> Reading:
    """Return the likeliest interpretation of a file.

    Call this within `asking` or `collecting`, or else the first question is raised at once.
    """
    return open_and_read(path, options, partial(_read_sheet, options=options))


def _read_sheet(original: Sheet, options: ReadOptions) -> Reading:
    """Turn a file's cells into a dataset. `original` has none of the `--join` columns yet."""
    sheet, layout = find_layout(with_joined_files(original, options), options)
    _check_n_features(sheet, layout)
    split_columns = [] if layout.split is None else [layout.split]
    sheet = without_markers(
        sheet, layout.candidate_features(sheet) + split_columns, options.missing
    )

    id_column, left_out = find_id_and_left_out(sheet, layout, options)
    if layout.id is None and id_column is not None:
        layout = replace(layout, id=id_column, id_parts=[id_column])
        if layout.is_long:  # Make 3 and 3.0 one id, as `find_layout` does under `--id`.
            sheet = with_one_spelling(sheet, {id_column} - set(layout.text))
    id_groups = layout.id_groups(sheet)

    declared_labels = as_list(options.labels) or sheet.declared.rankings.get(layout.target[0], [])
    counts = read_counts(sheet, layout)
    target = read_target(sheet, layout, id_groups, declared_labels, options, counts)

    features = _read_features(sheet, layout, id_groups, left_out)
    leaks = find_leaks(sheet.names, features, target.y, target.scores, target.label_names)
    for column in sorted(leaks.copies - set(layout.kept)):
        left_out[column] = REPEATS_TARGET
        del features[column]
    log_left_out(sheet, left_out)
    if target.outcomes is not None:
        leaks.near_copies.update(find_duel_leaks(features, target.outcomes))
    check_features(sheet, layout, features, leaks.near_copies, target.y)
    if layout.count is None and options.count is None:
        ask_about_count_columns(sheet, layout, features)

    values_by_name = {sheet.names[column]: values for column, values in features.items()}
    percentages = [sheet.names[column] for column in features if sheet.holds_percentages(column)]
    label_features, label_schema = read_label_features(sheet, layout, target.label_names, options)
    dataset = Dataset(
        name=table_name(sheet.path),
        X=pd.DataFrame(values_by_name, index=range(len(target.y))),
        y=target.y,
        feature_names=[sheet.names[column] for column in features],
        label_names=target.label_names,
        scores=target.scores,
        id_name=layout.id_name(sheet),
        ids=layout.ids(sheet),
        row_numbers=None if id_groups else sheet.row_numbers,
        percentages=tuple(percentages),
        low_is_best=options.best == "low",
        label_features=label_features,
        schema=_table_schema(sheet, layout, features, label_schema, options),
        shuffle=bool(options.shuffle),
        hold_out_labels=options.hold_out_labels,
    )

    if layout.split is not None:
        as_text = layout.split in layout.text
        split_fields = read_split_column(sheet, layout.split, id_groups, options, as_text=as_text)
        dataset = replace(dataset, **split_fields)
    elif options.test:
        test = read_test_file(original, layout, dataset, options)
        dataset = replace(dataset, test=test, split_name=Path(options.test).name)
    elif not options.shuffle and not options.hold_out_labels:
        dataset, layout = apply_default_split(sheet, layout, dataset, features)
        if counts is not None:
            dataset = with_split_for_copies(sheet, dataset, features, counts)
    dataset = without_overlap(repeat_rows(dataset, counts, sheet.place()))

    schema = replace(dataset.schema, id_values=_id_values(sheet, layout, dataset))
    dataset = replace(dataset, schema=schema)
    return Reading(dataset, _describe_roles(sheet, layout, features, left_out, dataset.split))


def _check_n_features(sheet: Sheet, layout: Layout) -> None:
    n_features = len(layout.candidate_features(sheet))
    if n_features > MAX_FEATURES:
        raise InputError(
            f"{sheet.path} has {n_features:,} features, and the limit is {MAX_FEATURES:,}: "
            "leave some out with --ignore"
        )


def _read_features(
    sheet: Sheet, layout: Layout, id_groups: IdGroups | None, left_out: dict[int, str]
) -> dict[int, NDArray[Any]]:
    """Return the values of each feature, of shape (n_samples,), keyed by column."""
    sheet.load_text({*layout.text, *sheet.declared.text})
    features = {}
    for column in layout.candidate_features(sheet):
        if column not in left_out:
            features[column] = read_feature(sheet, column, as_text=column in layout.text)
    return id_groups.features_per_id(sheet, features) if id_groups else features


def _table_schema(
    sheet: Sheet,
    layout: Layout,
    features: Iterable[int],
    label_schema: TableSchema,
    options: ReadOptions,
) -> TableSchema:
    """Return what a model must remember of this table in order to read new rows in the same way."""
    row_schema = formats_and_units(sheet, [*features, *layout.target])
    score_columns = sorted(layout.target) if layout.coding == "scores" else []
    return TableSchema(
        low_is_best=options.best == "low",
        missing=tuple(as_list(options.missing)),
        label_columns=tuple(sheet.names[column] for column in layout.label_parts),
        score_columns=tuple(sheet.names[column] for column in score_columns),
        unranked=tuple(as_list(options.unranked)),
        replicates=options.replicates or "",
        date_formats=label_schema.date_formats | row_schema.date_formats,
        units=label_schema.units | row_schema.units,
    )


def _id_values(sheet: Sheet, layout: Layout, dataset: Dataset) -> dict[str, list[str]]:
    """Return the values in each part of a combined id, so that prediction can report new ones.

    Categorical features are skipped, since the model stores their values anyway.
    """
    categorical = pd.DataFrame(dataset.X).select_dtypes(exclude="number").columns
    return {
        sheet.names[column]: sorted(set(map(value_key, sheet.values(column))))
        for column in layout.combined_id_parts
        if sheet.names[column] not in categorical
    }


def _describe_roles(
    sheet: Sheet,
    layout: Layout,
    features: dict[int, NDArray[Any]],
    left_out: dict[int, str],
    split: str,
) -> list[tuple[str, str]]:
    """Return each column's name and role. Of several roles, a column gets the last one set here.

    `split` is `Dataset.split`, such as "group halide". The roles are values in the JSON output of
    `inspect`, where a feature is called an "attribute".
    """
    roles = {}
    for column, values in features.items():
        roles[column] = "text attribute" if values.dtype == object else "attribute"
    for column, reason in left_out.items():
        roles[column] = f"left out: {reason}"
    roles |= dict.fromkeys(layout.ignored, "ignored")
    roles |= dict.fromkeys(layout.label_parts, "target: label")
    roles |= dict.fromkeys(layout.target, f"target: {layout.coding}")
    if layout.count is not None:
        roles[layout.count] = "count"
    if layout.split is not None:
        split_type, _, _ = split.partition(" ")
        roles[layout.split] = f"split: {split_type}"
    if layout.id is not None:
        roles[layout.id] = "id"
    if layout.label is not None:
        roles[layout.label] = "target: label"
    return [(name, roles[column]) for column, name in enumerate(sheet.names)]
