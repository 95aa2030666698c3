"""Check that a ranker from a model file is intact, and safe to predict with.

Compiled code checks no array bounds, so each ranker first checks the indices that it stores. A
trial prediction then finds whatever is missing or of the wrong shape.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from mlplr._stored import require
from mlplr.models.prediction_table import predict_table
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.base.top_pick import residuals_of
from mlplr.rankers.dyads.ranker import label_set_of
from mlplr.rankers.tuning import TunedRanker


def check_model(ranker: Any) -> None:
    """Raise an exception, of any kind, if the ranker is damaged."""
    require(isinstance(ranker, LabelRanker))
    _check_names(ranker)
    _check_preprocessing(ranker)
    empty_rows = pd.DataFrame(np.nan, index=range(2), columns=_feature_names(ranker))
    with warnings.catch_warnings(action="ignore"):
        n_features = ranker.preparation_.transform(empty_rows).shape[1]
        # Predicting does not read the stored ranges of the features, so this call tests them.
        list(ranker.preparation_.unusual_cells(empty_rows))
        if isinstance(ranker, TunedRanker):
            check_model(ranker.best_ranker_)
        ranker._check_loaded(n_features)
        _check_prediction(ranker, empty_rows)


def _feature_names(ranker: Any) -> Any:
    return getattr(ranker, "feature_names_in_", range(ranker.n_features_in_))


def _check_names(ranker: Any) -> None:
    labels = ranker.label_names_
    require(isinstance(labels, list) and len(labels) > 1)
    require(isinstance(ranker.unobserved_labels_, list))
    require(set(ranker.unobserved_labels_) <= set(labels))
    require(not isinstance(ranker.id_name_, dict | list | np.ndarray))
    schema = ranker.schema_
    lists_of_text = [
        labels,
        getattr(ranker, "feature_names_in_", []),
        schema.missing,
        schema.label_columns,
        schema.score_columns,
        schema.unranked,
        *schema.id_values.values(),
        [schema.replicates, *schema.date_formats.values(), *schema.units.values()],
        *ranker.preparation_.categories,
    ]
    require(all(isinstance(text, str) for texts in lists_of_text for text in texts))


def _check_preprocessing(ranker: Any) -> None:
    preparation = ranker.preparation_
    n_features = ranker.n_features_in_
    categorical = preparation.text_columns
    require(type(n_features) is int)
    require(len(_feature_names(ranker)) == n_features == len(preparation.mean) + len(categorical))
    require(categorical == sorted(set(categorical)))
    require(all(type(column) is int and 0 <= column < n_features for column in categorical))
    require(preparation.mean.shape == preparation.gain.shape)
    require(np.isfinite([preparation.mean, preparation.gain]).all())


def _check_prediction(ranker: Any, rows: pd.DataFrame) -> None:
    table = predict_table(
        ranker,
        rows,
        scores=True,
        chances=hasattr(ranker, "predict_first_proba"),
        expected=hasattr(ranker, "predict_expected"),
    )
    if residuals_of(ranker):
        ranker.predict_interval(rows)
    quantities = ["expected", "score", "chance"] if label_set_of(ranker) else ["expected"]
    may_be_empty = [f"{name} {label}" for name in quantities for label in ranker.unobserved_labels_]
    require(table.drop(columns=may_be_empty, errors="ignore").notna().all(axis=None))
