"""Match the columns of new data to the features and labels of a fitted ranker, by name."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Features, Floats
from mlplr._names import default_label_names, format_names
from mlplr.errors import InputError
from mlplr.io.frames import are_default_names, as_pandas, column_names, has_names, match_columns
from mlplr.preprocessing.conversion import as_table
from mlplr.rankings.validation import as_numbers


def label_order(label_names: list[str], y: Any) -> list[str] | None:
    """Return the names by which to match the columns of `y` to a ranker's output.

    If the ranker has only default names, and `y` uses none of them, `y` keeps its own order.
    """
    given = column_names(y)
    is_unnamed = label_names == default_label_names(len(label_names))
    is_unnamed = is_unnamed or are_default_names(label_names)
    if is_unnamed and set(label_names).isdisjoint(given or []):
        return given
    return label_names


def match_features(ranker: Any, X: Features) -> Features:
    """Validate new rows, and put their columns in the order of the training features."""
    check_is_fitted(ranker)
    X = as_pandas(X)
    table = as_table(X)
    features = list(getattr(ranker, "feature_names_in_", []))
    given = column_names(X) or []
    if features and (has_names(X) or set(features) <= set(given)):
        table = _select(table, features)

    # Both messages copy scikit-learn's, which its estimator checks and warning filters match.
    ranker_name = type(ranker).__name__
    if table.shape[1] != ranker.n_features_in_:
        raise InputError(
            f"X has {table.shape[1]} features, but {ranker_name} is expecting "
            f"{ranker.n_features_in_} features as input"
        )
    if features and column_names(table) != features:
        warnings.warn(
            f"X does not have valid feature names, but {ranker_name} was fitted with feature names",
            stacklevel=2,
        )
        table = pd.DataFrame(table).set_axis(features, axis=1)
    return table


def match_observed(label_names: list[str], observed: Any, n_samples: int) -> Floats:
    """Validate the measured scores of new rows, and order their columns as the labels."""
    table = as_pandas(observed)
    table = match_columns(table, label_order(label_names, table), "observed", "the model's labels")
    scores = as_numbers(table, "observed")
    shape = n_samples, len(label_names)
    if scores.shape != shape:
        raise InputError(f"observed has shape {scores.shape}, but X and the labels need {shape}")
    if np.isinf(scores).any():
        raise InputError("observed holds infinity: give a failure its cost, or NaN if it has none")
    return scores


def _select(table: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    table = table.rename(columns=str)
    missing = [name for name in features if name not in table]
    if missing:
        raise InputError(f"X lacks columns that the model needs: {format_names(missing)}")
    return table[features]
