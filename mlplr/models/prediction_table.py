"""`predict_table`: a model's predictions as a data frame, with the labels' names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Features, Floats, Ints
from mlplr._names import match_name
from mlplr.errors import InputError
from mlplr.models.predictions import Predictions
from mlplr.rankers.fitting.pipelines import last_step, last_step_input
from mlplr.rankers.parameters import integer
from mlplr.rankings.notation import write_rankings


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
    observed: ArrayLike | None = None,
    long: bool = False,
) -> pd.DataFrame:
    """Predict rankings as a table with the labels' names, as ``mlplr predict`` writes it.

    Parameters
    ----------
    model : estimator
        One of mlplr's rankers, or a `Pipeline` that ends in one. It must be fitted.
    X : array-like or data frame of shape (n_samples, n_features)
        The features.
    scores : bool, default=False
        Whether to add a column "score LABEL" for each label, from `decision_function`.
    top : int, default=0
        Add the columns "top 1" to "top N", with the names of the N best labels. Where labels tie,
        each of their places names them all, as ``b=c``.
    probability : bool, default=False
        Whether to add the column "probability": that the top choice is truly first. The model needs
        `predict_first_proba`.
    expected : bool, default=False
        Whether to add a column "expected LABEL" with each label's expected score. The model needs
        the objective "regret". The units are those of the scores given to `fit` or, after ``mlplr
        train``, those of the file. A label that nothing is known about has NaN.
    chances : bool, default=False
        Whether to add a column "chance LABEL" with each label's probability of being first. The
        model needs `predict_first_proba`.
    exclude : str or sequence of str, default=()
        The names of labels that are not available. Positions and probabilities are among the rest.
    observed : array-like or data frame of shape (n_samples, n_labels), default=None
        The scores that have been measured already, in the same units as "expected", with NaN
        elsewhere. They inform the other labels, and only those are ranked. A measured label has no
        position and no other number.
    long : bool, default=False
        Whether to return a line for each row and label, best first. `top` then keeps the first
        lines of each row, and `expected` comes with an 80% interval, if the model has one.

    Returns
    -------
    table : DataFrame with n_samples rows
        It has the index of `X`, the column "ranking" as ``a>b>c``, and a column with each label's
        position, beside those that were asked for. The positions are under the labels' own names
        or, if one of those clashes with another column, under "position LABEL".

        A long table repeats the index, and has the columns "position" and "label". Those that can
        be asked for are "probability" (in a first line), "score", "expected" with "low" and "high",
        and "chance".

    Examples
    --------
    >>> import pandas as pd
    >>> from mlplr import NeighborsRanker, predict_table
    >>> X = pd.DataFrame({"km": [1, 20]}, index=["shop", "work"])
    >>> y = pd.DataFrame({"walk": [1, 3], "bike": [2, 2], "train": [3, 1]}, index=X.index)
    >>> ranker = NeighborsRanker(neighbors=1).fit(X, y)
    >>> predict_table(ranker, X, top=1)
                  ranking  top 1  walk  bike  train
    shop  walk>bike>train   walk     1     2      3
    work  train>bike>walk  train     3     2      1
    """
    index = X.index if isinstance(X, pd.DataFrame) else None
    ranker = last_step(model)
    _check_has_label_names(ranker)
    X = last_step_input(model, X)
    kept = _kept_labels(ranker.label_names_, exclude)
    labels = [ranker.label_names_[label] for label in kept]
    integer(0).check("top", top)
    if top > len(labels):
        raise InputError(f"there are {len(labels)} labels: ask for the top {len(labels)} at most")

    predictions = Predictions(
        ranker, X, kept, observed, with_scores=scores, with_chances=chances or probability
    )
    positions = predictions.positions
    by_row = {}
    by_label = {}
    if probability:
        is_top_choice = positions == np.fmin.reduce(positions, axis=1, keepdims=True)
        of_top_choice = np.where(is_top_choice, predictions.chances, 0).sum(axis=1)
        by_row["probability"] = np.where(is_top_choice.any(axis=1), of_top_choice, np.nan)
    if scores:
        by_label["score"] = predictions.scores
    if expected:
        by_label["expected"] = predictions.expected
    if expected and long:
        by_label["low"], by_label["high"] = predictions.interval
    if chances:
        by_label["chance"] = predictions.chances
    has_numbers = predictions.has_numbers
    if not has_numbers.all():
        by_label = {
            name: np.where(has_numbers, values, np.nan) for name, values in by_label.items()
        }
    has_measured_labels = observed is not None
    content = _Content(positions, labels, by_row, by_label, index, has_measured_labels)
    return _long_table(content, top) if long else _wide_table(content, top)


class _Content(NamedTuple):
    """What a table of predictions holds, in either layout."""

    positions: Floats  # (n_samples, n_labels)
    labels: list[str]
    by_row: dict[str, Floats]  # each of shape (n_samples,)
    by_label: dict[str, Floats]  # each of shape (n_samples, n_labels)
    ids: pd.Index | None
    has_measured_labels: bool  # Their positions are NaN, which makes floats of the others.


def _wide_table(content: _Content, top: int) -> pd.DataFrame:
    positions, labels = content.positions, content.labels
    summary_columns: dict[str, Any] = {"ranking": write_rankings(positions, labels)}
    summary_columns |= _top_columns(positions, labels, top) | content.by_row
    value_columns: dict[str, Any] = {}
    for name, values in content.by_label.items():
        value_columns |= _label_columns(f"{name} ", labels, values)

    other_names = {*summary_columns, *value_columns, getattr(content.ids, "name", None)}
    prefix = "" if other_names.isdisjoint(labels) else "position "
    position_columns = _label_columns(prefix, labels, positions)
    table = pd.DataFrame(summary_columns | position_columns | value_columns, index=content.ids)
    if content.has_measured_labels:
        return table.astype(dict.fromkeys(position_columns, "Int64"))
    return table


def _long_table(content: _Content, top: int) -> pd.DataFrame:
    positions = content.positions
    best_first = positions.argsort(axis=1, kind="stable")[:, : top or None]  # NaN sorts last.
    rows, places = np.nonzero(np.isfinite(np.take_along_axis(positions, best_first, axis=1)))
    labels = best_first[rows, places]
    columns = {
        "position": positions[rows, labels],
        "label": np.array(content.labels, object)[labels],
    }
    for name, values in content.by_row.items():
        columns[name] = np.where(places == 0, values[rows], np.nan)
    for name, values in content.by_label.items():
        columns[name] = values[rows, labels]
    table = pd.DataFrame(columns, index=rows if content.ids is None else content.ids[rows])
    if content.has_measured_labels:
        return table.astype({"position": np.intp})
    return table


def _check_has_label_names(ranker: Any) -> None:
    if hasattr(ranker, "label_names_"):
        return
    if hasattr(ranker, "fit"):
        check_is_fitted(ranker)
    raise InputError(
        f"model is a {type(ranker).__name__}, which does not name its labels: pass one of mlplr's "
        "rankers or a Pipeline that ends in one, such as a search's `best_estimator_`"
    )


def _kept_labels(labels: list[str], exclude: str | Sequence[str]) -> list[int]:
    """Return the indices of the labels that `exclude` does not name."""
    names = [exclude] if isinstance(exclude, str) else exclude
    excluded = {match_name(str(name), labels, "label") for name in names}
    if len(excluded) == len(labels):
        raise InputError("every label is excluded: leave at least one")
    return [index for index, label in enumerate(labels) if label not in excluded]


def _label_columns(prefix: str, labels: list[str], values: Floats | Ints) -> dict[str, Any]:
    """Name each column of `values`, of shape (n_samples, n_labels), by the prefix and its label."""
    return {f"{prefix}{label}": column for label, column in zip(labels, values.T, strict=True)}


def _top_columns(positions: Floats, labels: list[str], n_places: int) -> dict[str, Any]:
    """Return the columns "top 1" and so on: the label in that place, or tied ones as `b=c`."""
    sorted_positions = np.sort(positions, axis=1)
    columns = {}
    for place in range(n_places):
        is_in_place = positions == sorted_positions[:, [place]]
        names = np.array(labels, object)[is_in_place.argmax(axis=1)]
        is_tie = is_in_place.sum(axis=1) > 1
        # A ranking in which only the tied labels are observed is written as `b=c`.
        tied_labels_only = np.where(is_in_place[is_tie], 1, np.nan)
        names[is_tie] = write_rankings(tied_labels_only, labels)
        names[~is_in_place.any(axis=1)] = ""  # Fewer labels than this are left to rank.
        columns[f"top {place + 1}"] = names
    return columns
