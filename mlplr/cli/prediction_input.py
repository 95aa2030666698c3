"""Read what `mlplr predict` gives a model: new labels, new rows, and their measured scores."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mlplr._arrays import Floats
from mlplr._names import default_feature_names, format_names
from mlplr.datasets.from_table.new_labels import read_new_labels
from mlplr.datasets.from_table.new_rows import ModelColumns, NewRows, read_new_rows
from mlplr.datasets.from_table.observed import read_observed
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.errors import InputError
from mlplr.questions import not_asking
from mlplr.rankers.base.top_pick import NO_RESIDUALS, residuals_of
from mlplr.rankers.dyads.ranker import NO_LABEL_FEATURES, label_set_of

logger = logging.getLogger(__name__)


def with_new_labels(model: Any, file: Path | None, options: ReadOptions) -> Any:
    """Return the model with the labels of `--add-labels`, and log what little supports any."""
    if file is None:
        if options.label_join:
            logger.info("--label-join is for --add-labels: the model has its own labels' features")
        return model
    labels = label_set_of(model)
    if labels is None:
        raise InputError(NO_LABEL_FEATURES)
    new = read_new_labels(file, labels.table, labels.categorical_features, model.schema_, options)
    try:
        model = model.with_labels(new)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error

    labels = label_set_of(model)
    assert labels is not None
    for part, values in labels.undescribed_values().items():
        message = "nothing describes the new %s %s, so each is taken for an average one"
        logger.info(message, part, format_names(map(repr, values)))
    if not labels.is_supported.all():
        names = format_names(map(repr, labels.table.index[~labels.is_supported]))
        logger.info("nothing is known about %s: such a label comes last, with no score", names)
    return model


def read_rows(model: Any, file: Path, options: ReadOptions) -> NewRows:
    """Return the model's features from a file, and log any values unlike those in training."""
    rows = read_new_rows(file, _model_columns(model), options)
    for unusual in model.preparation_.unusual_cells(rows.X):
        rows.note(unusual.column, unusual.rows, unusual.message)
    return rows


def read_scores(model: Any, rows: NewRows) -> Floats:
    """Return the measured scores of the rows, in the units and the direction of their file."""
    residuals = residuals_of(model)
    if residuals is None:
        raise InputError(f"--observed: {NO_RESIDUALS}")
    return read_observed(rows, _model_columns(model), residuals.score_range.bounds)


def note_finished_rows(scores: Floats) -> None:
    n_finished = np.isfinite(scores).all(axis=1).sum()
    if n_finished:
        logger.info("%d of the rows are measured in full, and have nothing to rank", n_finished)


def note_unused_scores(model: Any, rows: NewRows) -> None:
    """Name `--observed` if the file is partly measured. A test file is measured in full."""
    with suppress(InputError), not_asking():  # Without the flag, the scores need not be readable.
        is_measured = np.isfinite(read_scores(model, rows))
        if is_measured.any() and not is_measured.all():
            message = (
                "%s holds %d measured scores, which are not used: --observed lets them inform the "
                "other labels, and ranks only those"
            )
            logger.info(message, rows.sheet.path, is_measured.sum())


def note_missing_intervals(model: Any) -> None:
    """Say why `low` and `high` stay empty, if the model has expected scores but no intervals."""
    if hasattr(model, "predict_expected") and residuals_of(model) is None:
        logger.info("the columns low and high are empty: %s", NO_RESIDUALS)


def _model_columns(model: Any) -> ModelColumns:
    # A model that was fitted on an array gets the column names of a file without a header.
    default_names = default_feature_names(model.n_features_in_)
    features = list(getattr(model, "feature_names_in_", default_names))
    categorical = [features[column] for column in model.preparation_.text_columns]
    return ModelColumns(features, categorical, model.label_names_, model.id_name_, model.schema_)
