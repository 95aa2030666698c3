"""Predictions by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Features, Floats, Mask
from mlplr.errors import InputError, match_name
from mlplr.rankers.fitting.pipelines import last_step, last_step_input
from mlplr.rankers.parameters import whole
from mlplr.rankings.notation import write_rankings
from mlplr.rankings.positions import dense_positions


def predict_table(
    model: Any,
    X: Features,
    *,
    scores: bool = False,
    top: int = 0,
    probability: bool = False,
    expected: bool = False,
    chances: bool = False,
    exclude: str | Sequence[str] = (),
) -> pd.DataFrame:
    """The `ranking` as `a>b>c`, and each label's position, as `mlplr predict` writes them.

    model: a fitted ranker, or a Pipeline that ends in one.
    X: the rows to predict. The table has their index.
    scores: add each label's `decision_function`.
    top: add the names of so many labels, best first. A place that is tied has all, as `b=c`.
    probability: add the chance that the top choice is truly first.
    expected: add each label's expected score, from a model with the objective regret. It is in
        the units of the scores given to `fit` or, after `mlplr train`, of those in the file.
        A label that no training row observed has NaN.
    chances: add each label's chance of being first.
    exclude: labels that are not to be had. Positions and chances are among the rest.
    """
    index = X.index if isinstance(X, pd.DataFrame) else None
    _check_model(last_step(model))
    X = last_step_input(model, X)
    model = last_step(model)
    kept = _available(model.label_names_, [exclude] if isinstance(exclude, str) else exclude)
    labels = [model.label_names_[label] for label in kept]
    whole(0).check("top", top)
    if top > len(labels):
        raise InputError(f"there are {len(labels)} labels: ask for the top {len(labels)} at most")
    positions = np.asarray(model.predict(X))
    if exclude:
        positions = dense_positions(positions[:, kept]).astype(np.intp)
    ordered = np.sort(positions, axis=1)
    columns: dict[str, Any] = {"ranking": write_rankings(positions, labels)}
    columns |= {f"top {i + 1}": _named(positions == ordered[:, [i]], labels) for i in range(top)}
    first = _chances(model, X, kept) if probability or chances else None
    if first is not None and probability:
        columns["probability"] = np.where(positions == ordered[:, :1], first, 0).sum(axis=1)
    tables = {
        "score": model.decision_function(X)[:, kept] if scores else None,
        "expected": _expected(model, X)[:, kept] if expected else None,
        "chance": first if chances else None,
    }
    extra = {
        f"{kind} {label}": values
        for kind, table in tables.items()
        if table is not None
        for label, values in zip(labels, table.T, strict=True)
    }
    taken = {*columns, *extra, getattr(index, "name", None)}
    names = labels if taken.isdisjoint(labels) else [f"position {label}" for label in labels]
    return pd.DataFrame(columns | dict(zip(names, positions.T, strict=True)) | extra, index=index)


def _check_model(model: Any) -> None:
    if hasattr(model, "label_names_"):
        return
    if hasattr(model, "fit"):
        check_is_fitted(model)
    raise InputError(
        f"model is a {type(model).__name__}, which does not name its labels: pass one of mlplr's "
        "rankers or a Pipeline that ends in one, such as a search's `best_estimator_`"
    )


def _named(chosen: Mask, labels: list[str]) -> Any:
    """Each row's label, or its tied ones as `b=c`."""
    names, is_tie = np.array(labels, object)[chosen.argmax(axis=1)], chosen.sum(axis=1) > 1
    names[is_tie] = write_rankings(np.where(chosen[is_tie], 1, np.nan), labels)
    return names


def _available(labels: list[str], exclude: Sequence[str]) -> list[int]:
    gone = {match_name(str(name), labels, "label") for name in exclude}
    if len(gone) == len(labels):
        raise InputError("every label is excluded: leave at least one")
    return [index for index, label in enumerate(labels) if label not in gone]


def _chances(model: Any, X: Features, kept: list[int]) -> Floats:
    if not hasattr(model, "predict_first_proba"):
        raise InputError(
            "this model gives no probabilities: train deep or auto, or with --objective regret"
        )
    among = {"among": kept} if len(kept) < len(model.label_names_) else {}
    chances: Floats = model.predict_first_proba(X, **among)
    return chances


def _expected(model: Any, X: Features) -> Floats:
    if not hasattr(model, "predict_expected"):
        raise InputError(
            "this model has no expected scores: train auto, deep or forest with --objective regret"
        )
    expected: Floats = model.predict_expected(X)
    return 0.0 - expected if model.schema_.low_is_best else expected
