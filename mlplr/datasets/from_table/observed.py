"""Read the scores that new rows have been measured to have, laid out as in the training table."""

import logging
from difflib import get_close_matches

import numpy as np
import pandas as pd

from mlplr._arrays import Floats
from mlplr._names import format_names
from mlplr.datasets.from_table.cleaning.keys import KEY_SEPARATOR
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.columns import find_column, missing_column_hint
from mlplr.datasets.from_table.features import check_unit_as_trained
from mlplr.datasets.from_table.new_labels import with_known_spellings
from mlplr.datasets.from_table.new_rows import ModelColumns, NewRows
from mlplr.datasets.from_table.targets.replicates import combine_replicates
from mlplr.errors import InputError
from mlplr.io.tables import Sheet

# A score that lies this many times the training range outside that range is in another unit.
MAX_EXCESS = 10
MAX_FRACTION = 5  # Training scores above this were not percentages, which count as fractions.
_ADD_LABEL = "correct it, or describe that label in a file for --add-labels"


def read_observed(rows: NewRows, model: ModelColumns, bounds: tuple[float, float]) -> Floats:
    """Return the file's scores or costs, of shape (n_samples, n_labels), with NaN if not measured.

    `bounds` are the worst and the best training score as the model holds them: costs are negated.
    """
    if model.schema.low_is_best:
        worst, best = bounds
        bounds = (0.0 - best, 0.0 - worst)  # A plain minus would turn 0 into -0.0.
    reader = _read_long if model.schema.label_columns else _read_wide
    return reader(rows, model, bounds)


def _read_wide(rows: NewRows, model: ModelColumns, bounds: tuple[float, float]) -> Floats:
    sheet = rows.sheet
    # A model that was fitted in Python knows only its labels.
    trained_names = model.schema.score_columns or model.labels
    prefix, _, suffix = trained_names[0].rpartition(model.labels[0])
    added_names = [prefix + label + suffix for label in model.labels[len(trained_names) :]]
    names = [*trained_names, *added_names]
    columns = [find_column(sheet, name) for name in names]
    if all(column is None for column in columns) or len(rows.X) < len(sheet):
        raise InputError(
            f"{sheet.path} has no column of scores for --observed: lay it out as the training "
            f"table, with columns such as {format_names(map(repr, trained_names), limit=3)}"
        )
    # Other columns are ignored, unless they look like the scores of a misspelt or unknown label.
    absent = [name for name, column in zip(names, columns, strict=True) if column is None]
    for column, name in enumerate(sheet.names):
        if column in columns or column in rows.columns.values() or name == rows.X.index.name:
            continue
        has_affixes = bool(prefix or suffix) and name.startswith(prefix) and name.endswith(suffix)
        is_named_as_score = has_affixes or get_close_matches(name, absent)
        if is_named_as_score and any(sheet.values(column)):
            raise InputError(f"{sheet.place(column=column)} is no label of the model: {_ADD_LABEL}")

    column_of_label = {label: column for label, column in enumerate(columns) if column is not None}
    # All columns at once, since looking for markers takes a pass over the whole file.
    sheet = without_markers(sheet, column_of_label.values(), model.schema.unranked)
    scores = np.full((len(sheet), len(model.labels)), np.nan)
    for label, column in column_of_label.items():
        scores[:, label] = _read_scores(sheet, column, trained_names[0], model, bounds)
    return scores


def _read_long(rows: NewRows, model: ModelColumns, bounds: tuple[float, float]) -> Floats:
    sheet = rows.sheet
    [score_name] = model.schema.score_columns
    *label_columns, score_column = [
        _required_column(sheet, name) for name in (*model.schema.label_columns, score_name)
    ]
    if not rows.X.index.name or not rows.X.index.is_unique:
        raise InputError(
            f"{sheet.path}: --observed needs an id for each line, and the same features in all "
            f"lines of an id: check the column {model.id_name!r}, or name the id with --id"
        )
    sheet = without_markers(sheet, [score_column], model.schema.unranked)
    values = _read_scores(sheet, score_column, score_name, model, bounds)
    lines = np.flatnonzero(np.isfinite(values))

    parts = [sheet.text(column)[lines] for column in label_columns]
    names = [KEY_SEPARATOR.join(cells) for cells in zip(*parts, strict=True)]
    labels = pd.Index(model.labels).get_indexer(with_known_spellings(names, model.labels))
    is_unknown = labels < 0
    if is_unknown.any():
        first = is_unknown.argmax()
        raise InputError(
            f"{sheet.place(int(lines[first]))}: the model has no label {names[first]!r}: "
            f"{_ADD_LABEL}"
        )

    cells = rows.samples[lines] * len(model.labels) + labels
    values = values[lines]
    if not pd.Index(cells).is_unique:
        method = model.schema.replicates or "mean"
        values = combine_replicates(values, cells, method, low_is_best=model.schema.low_is_best)
        logging.getLogger(__name__).info("%s: replicates count by their %s", sheet.path, method)
    scores = np.full((len(rows.X), len(model.labels)), np.nan)
    scores.flat[cells] = values
    return scores


def _read_scores(
    sheet: Sheet, column: int, trained_name: str, model: ModelColumns, bounds: tuple[float, float]
) -> Floats:
    """Return a column's numbers. Refuse those far from `bounds`, the training table's range."""
    sheet.check_saved(column)
    check_unit_as_trained(sheet, column, trained_name, model.schema)
    scores = sheet.numbers(column, "give it a score, or leave it empty if it was not measured")

    low, high = bounds
    margin = MAX_EXCESS * (high - low) or np.inf
    is_implausible = (scores < low - margin) | (scores > high + margin)
    if sheet.holds_percentages(column) and max(abs(low), abs(high)) > MAX_FRACTION:
        is_implausible = np.isfinite(scores)
    if is_implausible.any():
        row = int(is_implausible.argmax())
        raise InputError(
            f"{sheet.place(row, column)} holds {sheet.text(column)[row]}, but the training scores "
            f"ran from {low:.6g} to {high:.6g}: write it in the same unit, or leave it empty"
        )
    return scores


def _required_column(sheet: Sheet, name: str) -> int:
    column = find_column(sheet, name)
    if column is None:
        raise InputError(
            f"{sheet.path} has no column {name!r}, which --observed needs: lay it out as the "
            f"training table; {missing_column_hint(sheet, name)}"
        )
    return column
