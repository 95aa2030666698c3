"""Predictions by name."""

from typing import Any

import numpy as np
import pandas as pd

from mlplr.arrays import Attributes
from mlplr.errors import InputError
from mlplr.notation import write_rankings
from mlplr.rankers.parameters import whole


def predict_table(
    model: Any, X: Attributes, *, scores: bool = False, top: int = 0, probability: bool = False
) -> pd.DataFrame:
    """The `ranking` as `a>b>c`, and each label's position, as `mlplr predict` writes them.

    model: a fitted ranker.
    X: the rows to predict. The table has their index.
    scores: add each label's `decision_function`.
    top: add the names of so many labels, best first.
    probability: add the chance that the top choice is truly first.
    """
    whole(0).check("top", top)
    labels = model.label_names_
    if top > len(labels):
        raise InputError(
            f"the model ranks {len(labels)} labels: ask for the top {len(labels)} at most"
        )
    positions = np.asarray(model.predict(X))
    best_first = positions.argsort(axis=1, kind="stable")
    columns: dict[str, Any] = {"ranking": write_rankings(positions, labels)}
    columns |= {
        f"top {i + 1}": np.array(labels, dtype=object)[best_first[:, i]] for i in range(top)
    }
    if probability:
        columns["probability"] = _first_proba(model, X)[np.arange(len(positions)), best_first[:, 0]]
    extra = {}
    if scores:
        extra = dict(zip([f"score {x}" for x in labels], model.decision_function(X).T, strict=True))
    index = X.index if isinstance(X, pd.DataFrame) else None
    taken = {*columns, *extra, getattr(index, "name", None)}
    names = labels if taken.isdisjoint(labels) else [f"position {label}" for label in labels]
    return pd.DataFrame(columns | dict(zip(names, positions.T, strict=True)) | extra, index=index)


def _first_proba(model: Any, X: Attributes) -> Any:
    if not hasattr(model, "predict_first_proba"):
        raise InputError("this model gives no probabilities: train deep or auto")
    return model.predict_first_proba(X)
