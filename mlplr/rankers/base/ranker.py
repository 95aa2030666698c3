"""What every ranker shares: checking its input, preparing attributes, and scores to positions."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from mlplr._arrays import Features, Floats, Ints, in_blocks
from mlplr.errors import InputError, format_names
from mlplr.io.frames import (
    are_default_names,
    as_pandas,
    check_row_order,
    column_names,
    has_names,
    match_columns,
)
from mlplr.io.schema import TableSchema
from mlplr.metrics.functions import RowMetrics
from mlplr.preprocessing.conversion import as_table
from mlplr.rankers.base.atomic_fit import add_missing_hook, all_or_nothing
from mlplr.rankers.base.migrations import upgraded_state
from mlplr.rankers.base.slow_fit import SlowFitWarning, slow_fit_message
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankers.parameters import Rule, check_parameters
from mlplr.rankers.preparation import Preparation
from mlplr.rankings.decoding import Beliefs, decode
from mlplr.rankings.pairs import pair_matrix
from mlplr.rankings.positions import strict_positions as strict_positions
from mlplr.rankings.validation import check_not_ratings, check_rankings

PREPARED_CELLS = 2**22
_SCORED_BY_TAU = (
    "score got no `scores`, so it gives the Kendall tau of this regret model. For minus the "
    "regret, pass `scores=`; in GridSearchCV or cross_val_score, first call "
    "`sklearn.set_config(enable_metadata_routing=True)`. For tau, use `kendall_tau`"
)


def generator(random_state: Any) -> np.random.Generator:
    """NumPy's newer generator, from anything that scikit-learn takes as a `random_state`."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


class LabelRanker(BaseEstimator, ABC):  # type: ignore[misc]
    """The base of every ranker: a scikit-learn estimator that checks and prepares its input.

    A method of your own needs a constructor that stores its parameters, and two methods:

    - `_fit(X, y)` learns from finite, standardised attributes, and from positions that may have
      ties and gaps. For the scores, groups or times as well, write `_fit_rows(rows)` instead.
    - `_scores(X)` gives a higher-is-better score for each row and label.

    What they learn goes into attributes that end in an underscore and hold plain data: arrays,
    JSON values, other rankers, and lists or dicts of those. That is all a model file stores.

    revision: raise it when the method's results change, and stored rows are computed again.
    search_space: the values that tuning tries, one parameter after another, in this order.
    """

    revision: ClassVar[int] = 1
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {}
    objective = "tau"  # For rankers that have no such parameter, or were pickled without one.
    _rules: ClassVar[dict[str, Rule]] = {}
    _uses_quantile_transform = (
        False  # Whether an attribute that a few huge values rule is first evened out.
    )
    # With scikit-learn's metadata routing, these reach `fit` without being asked for.
    __metadata_request__fit: ClassVar = {"scores": True, "groups": True, "times": True}
    __metadata_request__score: ClassVar = {"scores": True}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        add_missing_hook(cls)
        guarded = all_or_nothing(cls.fit)
        if guarded is not cls.fit:
            cls.fit = guarded  # type: ignore[method-assign]
        super().__init_subclass__(**kwargs)

    @all_or_nothing
    def fit(
        self,
        X: Features,
        y: ArrayLike,
        *,
        scores: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """Learn to rank.

        X: a row of attributes for each case, as an array or a data frame. It may hold text and NaN.
        y: each label's position in each row. 1 is best, equal numbers tie, and NaN is not observed.
        scores: the higher-is-better numbers behind the positions, which regret learns from.
        groups, times: a value for each row. Validation inside the fit keeps a group together, or
            predicts later rows from earlier ones.

        A fit that fails leaves the ranker unfitted. After any other, it has these attributes:

        label_names_: the columns of y, or else L1, L2 and so on.
        unobserved_labels_: the names of the labels that no training row observes.
        n_features_in_, feature_names_in_: the number of columns of X and, if it had them, names.
        id_name_: the name of the index of X, or None.
        preparation_: the means, gains and categories that turn attributes into numbers.
        schema_: how the training table was read, if `mlplr train` read one.
        """
        return self._learn(X, y, scores=scores, groups=groups, times=times)

    def decision_function(self, X: Features) -> Floats:
        """A score for each row of `X` and each label. Higher is better."""
        if self.objective == "tau_x":
            return np.asarray(self._from_beliefs(lambda beliefs: beliefs.scores, X))
        scores = self._for_rows(self._scores, X)
        if not np.isfinite(scores).all():
            raise InputError("the scores overflow: lower the learning rate, or check X for typos")
        return scores

    def predict(self, X: Features) -> Ints:
        """The position of each label in each row of `X`. 1 is best. Only tau_x gives ties."""
        if self.objective == "tau_x":
            return np.asarray(self._from_beliefs(decode, X))
        return decode(Beliefs(self.decision_function(X)))

    @available_if(lambda self: self.objective == "tau_x")  # type: ignore[untyped-decorator]
    def predict_tie_proba(self, X: Features) -> Any:
        """`[i, a, b]` is the probability that labels a and b tie in row i of `X`."""
        check_is_fitted(self)
        labels = len(self.label_names_)
        ties = self._from_beliefs(lambda beliefs: pair_matrix(beliefs.outcomes[:, 1], labels), X)
        return np.abs(ties) + np.eye(labels)

    def score(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        scores: ArrayLike | None = None,
    ) -> float:
        """Judge the predictions for `X` by the ranker's objective. Higher is better.

        The result is the mean Kendall tau, the mean tau_x, or minus the mean regret.

        y: the true positions, of shape (n_samples, n_labels).
        sample_weight: the weight of each row in the mean.
        scores: the true scores, of the shape of y. Only regret uses them, and without them a
            regret model is judged by Kendall tau.
        """
        check_row_order(X=X, y=y, sample_weight=sample_weight, scores=scores)
        predicted = self.predict(X)
        y = as_pandas(y)
        labels = self._label_order(y)
        y = match_columns(y, labels, "y", "the model's labels")
        objective = self.objective
        if objective != "regret":
            scores = None
        elif scores is None:
            warnings.warn(_SCORED_BY_TAU, stacklevel=2)
            objective = "tau"
        scores = match_columns(scores, labels, "scores", "the model's labels")
        rows = TrainingData.checked(
            X, check_rankings(y), sample_weight=sample_weight, scores=scores
        )
        if objective == "regret":
            _check_scores(rows.scores, rows.y)
        return RowMetrics(rows.y, predicted, rows.scores).score(objective, rows.sample_weight)

    def _label_order(self, y: Any) -> list[str] | None:
        """Return the names of the predicted columns. A model without names takes those of `y`."""
        labels = self.label_names_
        given = column_names(y)
        is_unnamed = labels == _placeholder_labels(len(labels)) or are_default_names(labels)
        if is_unnamed and set(labels).isdisjoint(given or []):
            return given
        return labels

    def _from_beliefs(self, convert: Callable[[Any], Any], X: Features) -> Any:
        def converted(rows: Floats) -> Any:
            return convert(Beliefs.of_outcomes(self._outcomes(rows), labels))

        check_is_fitted(self)
        labels = len(self.label_names_)
        return self._for_rows(partial(in_blocks, converted, cells=labels**2), X)

    def _outcomes(self, X: Floats) -> Floats:
        """Under the objective tau_x, in place of `_scores`: the chances of each pair's three."""
        raise NotImplementedError(f"{type(self).__name__} needs _outcomes(X) to predict ties")

    def _unused(self) -> set[str]:
        """The parameters that do nothing, as the others are set."""
        return set()

    # A subclass writes one of these two, and `add_missing_hook` supplies the other.
    def _fit(self, X: Floats, y: Floats) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs _fit(X, y) or _fit_rows(rows)")

    def _fit_rows(self, rows: TrainingData) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs _fit(X, y) or _fit_rows(rows)")

    @abstractmethod
    def _scores(self, X: Floats) -> Floats: ...

    def _learn(self, X: Features, y: Any, **known: Any) -> Self:
        check_parameters(self)
        check_row_order(X=X, y=y, **known)
        table = as_table(X)
        if has_names(table):  # scikit-learn would ignore names that are numbers, such as years.
            table = table.rename(columns=str)
        y = as_pandas(y)
        validate_data(self, table, y, skip_check_array=True)
        check_consistent_length(table, y)
        positions = check_rankings(y)
        check_not_ratings(positions)
        notice = slow_fit_message(self, positions.shape[1], type(self).__name__)
        if notice:
            warnings.warn(notice, SlowFitWarning, stacklevel=4)
        self.label_names_ = column_names(y) or _placeholder_labels(positions.shape[1])
        self.id_name_ = X.index.name if isinstance(X, pd.DataFrame) else None
        self.schema_ = TableSchema()
        self.preparation_ = Preparation.fit(table, quantile_transform=self._uses_quantile_transform)
        known["scores"] = match_columns(known["scores"], column_names(y), "scores", "those of y")
        rows = TrainingData.checked(self._apply_preparation(table), positions, **known)
        if self.objective == "regret":
            _check_scores(rows.scores, positions)
        self.unobserved_labels_ = self._unobserved_labels(rows)
        self._fit_rows(rows)
        return self

    def _unobserved_labels(self, rows: TrainingData) -> list[str]:
        targets = rows.known_scores if self.objective == "regret" else rows.y
        is_unobserved = np.isnan(targets)[rows.weights > 0].all(axis=0)
        return [self.label_names_[label] for label in np.flatnonzero(is_unobserved)]

    def _without_unobserved(self, expected: Floats) -> Floats:
        """Put NaN for the expected scores of the labels that no training row observed."""
        is_unobserved = [label in self.unobserved_labels_ for label in self.label_names_]
        return np.where(is_unobserved, np.nan, expected)

    def _for_rows(self, function: Callable[[Floats], Floats], X: Features) -> Floats:
        """`function` of the prepared rows, in blocks: a text column may become a hundred."""
        table = self._table(X)
        rows = table.iloc if isinstance(table, pd.DataFrame) else table
        blocks = gen_batches(len(table), 1 + PREPARED_CELLS // (1 + self.preparation_.width))
        return np.concatenate([function(self._apply_preparation(rows[each])) for each in blocks])

    def _table(self, X: Features) -> Features:
        """Check new rows, and put their columns in the order of the training features."""
        check_is_fitted(self)
        X = as_pandas(X)
        table = as_table(X)
        features = list(getattr(self, "feature_names_in_", []))
        given = column_names(X) or []
        if features and (has_names(X) or set(features) <= set(given)):
            table = _select(table, features)
        if table.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        if features and column_names(table) != features:
            # In scikit-learn's words, which its users' warning filters know.
            warnings.warn(
                f"X does not have valid feature names, but {type(self).__name__} was fitted with "
                "feature names",
                stacklevel=2,
            )
            table = pd.DataFrame(table).set_axis(features, axis=1)
        return table

    def _apply_preparation(self, table: Features) -> Floats:
        return self.preparation_.transform(table)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgraded_state(type(self), state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


def _placeholder_labels(count: int) -> list[str]:
    return [f"L{label + 1}" for label in range(count)]


def _select(table: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    table = table.rename(columns=str)
    missing = [name for name in features if name not in table]
    if missing:
        raise InputError(f"X lacks columns that the model needs: {format_names(missing)}")
    return table[features]


def _check_scores(scores: Floats | None, y: Floats) -> None:
    if scores is None:
        raise InputError("the objective regret learns from scores: call fit(X, y, scores=...)")
    if np.isinf(scores).any():
        raise InputError("scores must be finite: give a failure its cost, or NaN if it has none")
    agreement = np.diff(scores) * -np.diff(y)
    if (agreement < 0).sum() > 9 * (agreement > 0).sum():
        raise InputError("scores run against y, but higher must be better: negate costs")
