"""From a user's file to a Dataset."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mlplr.datasets.dataset import Dataset
from mlplr.datasets.from_table.columns import items
from mlplr.datasets.from_table.combining import with_joins
from mlplr.datasets.from_table.feature_checks import check_features
from mlplr.datasets.from_table.features import (
    identifies_rows,
    read_categories,
    read_numbers,
    read_words,
)
from mlplr.datasets.from_table.grouping import split_by_cases
from mlplr.datasets.from_table.keys import value_key, with_one_spelling
from mlplr.datasets.from_table.layout import Layout, find_layout, holds_rankings
from mlplr.datasets.from_table.leaks import find_leaks
from mlplr.datasets.from_table.long import Cases, find_case_column
from mlplr.datasets.from_table.marks import blanked
from mlplr.datasets.from_table.opening import read_rows
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.split_column import read_split
from mlplr.datasets.from_table.targets import read_target
from mlplr.datasets.from_table.test_set import read_test_file
from mlplr.datasets.overlap import without_overlap
from mlplr.errors import InputError, format_names
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet
from mlplr.questions import ask, asking

MAX_FEATURES = 5_000
_IDENTIFIES, _REPEATS, _RANKS = "identifies rows", "repeats the target", "holds rankings"


@dataclass(frozen=True)
class Reading:
    """A dataset, and the name and role of each of its file's columns."""

    dataset: Dataset
    roles: list[tuple[str, str]]


def read_dataset(path: Path, options: ReadOptions) -> Dataset:
    """Read a file, or raise all its questions at once."""
    with asking():
        dataset = best_reading(path, options).dataset
        if not dataset.feature_names:
            raise InputError(
                f"{path} has no attributes beside its target: add columns that describe each row, "
                "or a file of them with --join"
            )
    return dataset


def best_reading(path: Path, options: ReadOptions) -> Reading:
    """Return the best reading of a file. The caller collects its questions."""
    return read_rows(path, options, partial(_understand, options=options))


def _understand(own: Sheet, options: ReadOptions) -> Reading:
    _check_no_weights(own)
    sheet, layout = find_layout(with_joins(own, options), options)
    columns = layout.others(sheet)
    _check_width(sheet, columns)
    split = [] if layout.split is None else [layout.split]
    sheet = blanked(sheet, [*columns, *split], options.missing)
    id_column, left_out = _sort_out(sheet, layout, options)
    if layout.label is not None and layout.id is None and id_column is not None:
        sheet = with_one_spelling(sheet, {id_column} - set(layout.text))
    layout = replace(layout, id=id_column)
    cases = layout.cases(sheet)
    labels = items(options.labels) or sheet.declared.rankings.get(layout.target[0], [])
    target = read_target(sheet, layout, cases, labels, options)
    sheet.load_text({*layout.text, *sheet.declared.text})
    values = {
        column: _attribute(sheet, column, layout, cases)
        for column in columns
        if column != id_column and column not in left_out
    }
    leaks = find_leaks(dict(enumerate(sheet.names)), values, target)
    left_out |= dict.fromkeys(sorted(leaks.copies - set(layout.kept)), _REPEATS)
    values = {column: cells for column, cells in values.items() if column not in left_out}
    _report(sheet, left_out)
    check_features(sheet, layout, values, leaks.near, target.y)
    dataset = Dataset(
        name=sheet.path.stem,
        X=pd.DataFrame({sheet.names[c]: values[c] for c in values}, range(len(target.y))),
        y=target.y,
        feature_names=[sheet.names[column] for column in values],
        label_names=target.label_names,
        scores=target.scores,
        id_name=None if id_column is None else sheet.names[id_column] or "id",
        ids=layout.ids(sheet),
        row_numbers=None if cases else own.row_numbers,
        percentages=tuple(sheet.names[c] for c in values if sheet.holds_percentages(c)),
        low_is_best=options.best == "low",
        shuffle=bool(options.shuffle),
    )
    if layout.split is not None:
        is_text = layout.split in layout.text
        dataset = replace(dataset, **read_split(sheet, layout.split, cases, options, is_text))
        dataset = without_overlap(dataset)
    elif options.test:
        test = read_test_file(own, layout, dataset, options)
        dataset = without_overlap(replace(dataset, test=test, split_name=Path(options.test).name))
    elif not options.shuffle:
        dataset, layout = split_by_cases(sheet, layout, dataset, values)
    dataset = replace(dataset, schema=_schema(sheet, layout, dataset, options))
    return Reading(dataset, _roles(sheet, layout, values, left_out, dataset.split))


def _schema(sheet: Sheet, layout: Layout, dataset: Dataset, options: ReadOptions) -> TableSchema:
    id_parts = layout.id_parts if len(layout.id_parts) > 1 else []
    # A model knows the values of its categorical features already.
    categorical = pd.DataFrame(dataset.X).select_dtypes(exclude="number").columns
    id_values = {
        sheet.names[column]: sorted(set(map(value_key, sheet.distinct(column)[1])))
        for column in id_parts
        if sheet.names[column] not in categorical
    }
    return TableSchema(
        low_is_best=dataset.low_is_best,
        missing=tuple(items(options.missing)),
        label_columns=tuple(sheet.names[column] for column in layout.label_parts),
        id_values=id_values,
    )


def _check_no_weights(sheet: Sheet) -> None:
    if sheet.declared.has_weights:
        answers = {
            "write each row that many times": "if a weight is a count",
            "delete the weights": "if all rows count the same",
        }
        ask(sheet.place(), "its rows have weights, which mlplr does not read", answers)


def _roles(
    sheet: Sheet,
    layout: Layout,
    values: dict[int, NDArray[Any]],
    left_out: dict[int, str],
    split: str,
) -> list[tuple[str, str]]:
    roles: dict[int | None, str] = {
        **{c: "text attribute" if v.dtype == object else "attribute" for c, v in values.items()},
        **{column: f"left out: {reason}" for column, reason in left_out.items()},
        **dict.fromkeys(layout.ignored, "ignored"),
        **dict.fromkeys(layout.label_parts, "target: label"),
        **dict.fromkeys(layout.target, f"target: {layout.coding}"),
        layout.split: f"split: {split.partition(' ')[0]}",
        layout.id: "id",
        layout.label: "target: label",
    }
    return [(name, roles[column]) for column, name in enumerate(sheet.names)]


def _check_width(sheet: Sheet, columns: list[int]) -> None:
    if len(columns) > MAX_FEATURES:
        raise InputError(
            f"{sheet.path} has {len(columns):,} attributes, and the limit is {MAX_FEATURES:,}: "
            "leave some out with --ignore"
        )


def _sort_out(
    sheet: Sheet, layout: Layout, options: ReadOptions
) -> tuple[int | None, dict[int, str]]:
    """The id column, and the other columns that are no attributes, each with the reason."""
    free = [column for column in layout.others(sheet) if column not in layout.kept + layout.text]
    left_out = {c: _RANKS for c in free if c in sheet.declared.rankings or holds_rankings(sheet, c)}
    ids = [c for c in free if c not in left_out and identifies_rows(sheet, c)]
    left_out |= dict.fromkeys(ids, _IDENTIFIES)
    if options.group and layout.split is not None:  # The groups may well be the ids.
        free = sorted([*free, layout.split])
        ids += [layout.split] if identifies_rows(sheet, layout.split) else []
    if layout.id is not None:
        id_column: int | None = layout.id
    elif layout.label is not None:
        id_column = find_case_column(sheet, free)
    else:
        id_column = min(ids, key=lambda column: not sheet.names[column], default=None)
    if layout.id is None and id_column is not None:
        left_out.pop(id_column, None)
        message = "%s is taken as the id: --id names another, and --keep makes it an attribute"
        logging.getLogger(__name__).info(message, sheet.place(column=id_column))
    return id_column, left_out


def _attribute(sheet: Sheet, column: int, layout: Layout, cases: Cases | None) -> NDArray[Any]:
    if not sheet.names[column]:
        raise InputError(
            f"{sheet.place(column=column)} has values but no name: name it, or pass "
            f"--ignore {column + 1}"
        )
    if column in layout.text or column in sheet.declared.text:
        values = read_words(sheet, column)
    elif column in sheet.declared.numeric or sheet.is_numeric(column) or sheet.holds_dates(column):
        values = read_numbers(sheet, column)
    else:
        values = read_categories(sheet, column)
    cure = (
        "if it says how a run ended, failed runs need a bad score first; if it merely describes "
        "the label, --ignore it; if it is a factor of its own, add it to --id or --label-column"
    )
    return cases.shared(sheet, column, values, cure) if cases else values


def _report(sheet: Sheet, left_out: dict[int, str]) -> None:
    for reason in dict.fromkeys(left_out.values()):
        names = format_names(sheet.names[c] or c + 1 for c in left_out if left_out[c] == reason)
        message = "%s: not attributes, since each %s: %s (--keep overrules)"
        logging.getLogger(__name__).info(message, sheet.path, reason, names)
