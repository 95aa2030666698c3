"""`LabelRanker`, which validates the input, preprocesses the features and decodes predictions."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import gen_batches
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from mlplr._arrays import ByRow, Features, Floats, Ints, Mask, concatenate_blocks, in_blocks
from mlplr._names import default_label_names
from mlplr.errors import InputError
from mlplr.io.frames import as_pandas, check_row_order, column_names, has_names, match_columns
from mlplr.io.schema import TableSchema
from mlplr.preprocessing.conversion import as_table
from mlplr.preprocessing.label_table import as_label_table
from mlplr.rankers.base.atomic_fit import all_or_nothing
from mlplr.rankers.base.joint import JointPrediction
from mlplr.rankers.base.migrations import upgraded_state
from mlplr.rankers.base.names import label_order, match_features
from mlplr.rankers.base.slow_fit import SlowFitWarning, slow_fit_message
from mlplr.rankers.objectives import TAU, Objective, objective_named
from mlplr.rankers.parameters import Rule, check_parameters
from mlplr.rankers.preparation import Preparation
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.decoding import outcome_scores
from mlplr.rankings.pairs import pair_matrix
from mlplr.rankings.validation import check_not_ratings, check_rankings

MAX_PREPROCESSED_CELLS = 2**22  # array elements held at once while predicting
_SCORED_BY_TAU = (
    "score got no `scores`, so it gives the Kendall tau of this regret model. For minus the "
    "regret, pass `scores=`; in GridSearchCV or cross_val_score, first call "
    "`sklearn.set_config(enable_metadata_routing=True)`. For tau, use `kendall_tau`"
)


class LabelRanker(BaseEstimator, ABC):  # type: ignore[misc]
    """Base class of every ranker: a scikit-learn estimator that predicts an order of labels.

    A method of your own needs a constructor that stores its parameters, and two methods:

    - ``_fit(X, y)`` learns from finite, standardised features, and from positions that may have
      ties and NaN. For the scores, groups or times as well, call ``self._training_data(X, y)``,
      which returns a `TrainingData`.
    - ``_scores(X)`` returns a higher-is-better score for each row and label.

    What it learns goes into attributes that end in an underscore. The scores that it predicts only
    order the labels. The `scores` passed to `fit` are measured ones, such as negated runtimes.

    Shapes in the rankers' documentation use two further sizes. `n_preprocessed_features` counts the
    columns after one-hot encoding. `n_pairs` counts the pairs of labels, which are in the order of
    ``itertools.combinations``.

    Attributes
    ----------
    revision : int
        A class attribute. Increase it when the method's results change, so that an experiment
        recomputes the results that it has stored.
    search_space : dict of str to tuple
        A class attribute: the values that `TunedRanker` tries, one parameter after another.
    label_names_ : list of str
        The columns of `y`, or else L1, L2 and so on.
    unobserved_labels_ : list of str
        The labels that no training row observes.
    n_features_in_ : int
        The number of columns of `X`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had any.
    id_name_ : str or None
        The name of the index of `X`.
    preparation_ : Preparation
        The fitted preprocessing: it standardises, imputes and one-hot encodes the features.
    schema_ : TableSchema
        How the training table was read, if ``mlplr train`` read one.

    Examples
    --------
    >>> import numpy as np
    >>> from mlplr import LabelRanker, load_dataset
    >>> class LeastSquaresRanker(LabelRanker):
    ...     def _fit(self, X, y):
    ...         self.mean_ = y.mean(axis=0)
    ...         self.weights_ = np.linalg.lstsq(X, y - self.mean_)[0]
    ...
    ...     def _scores(self, X):
    ...         return -(self.mean_ + X @ self.weights_)
    >>> data = load_dataset("iris")
    >>> LeastSquaresRanker().fit(data.X, data.y).predict(data.X[:1])
    array([[1, 2, 3]])
    """

    revision: ClassVar[int] = 1
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {}
    objective = "tau"  # for the rankers that have no such parameter
    _rules: ClassVar[dict[str, Rule]] = {}  # the values that each parameter may take
    # With scikit-learn's metadata routing, these arrive without being requested.
    __metadata_request__fit: ClassVar = {"scores": True, "groups": True, "times": True}
    __metadata_request__score: ClassVar = {"scores": True}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        # A subclass's own `fit` may fail after ours has succeeded, so it needs the guard too.
        guarded_fit = all_or_nothing(cls.fit)
        if guarded_fit is not cls.fit:
            cls.fit = guarded_fit  # type: ignore[method-assign]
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
        """Learn to rank the labels. A fit that fails leaves the ranker unfitted.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features, which may hold text and missing values.
        y : array-like or data frame of shape (n_samples, n_labels)
            Each label's position. 1 is best, equal numbers tie, and NaN is unobserved.
        scores : array-like of shape (n_samples, n_labels), default=None
            The higher-is-better scores behind the positions. The objective "regret" needs them.
        groups : array-like of shape (n_samples,), default=None
            Validation inside the fit keeps the rows of one group together.
        times : array-like of shape (n_samples,), default=None
            Numbers or dates. Validation inside the fit predicts later rows from earlier ones.

        Returns
        -------
        self : object
            The fitted ranker.
        """
        return self._validate_and_fit(X, y, scores=scores, groups=groups, times=times)

    def predict(self, X: Features) -> Ints:
        """Predict the position of each label.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features. The columns of a data frame are found by name.

        Returns
        -------
        positions : ndarray of shape (n_samples, n_labels)
            1 is best. Labels tie only under the objective "tau_x".
        """
        objective = self._training_objective
        if objective.predicts_ties:
            return np.asarray(self._map_outcomes(objective.decode, X))
        return objective.decode(self.decision_function(X))

    def decision_function(self, X: Features) -> Floats:
        """Predict a score for each label, by which the labels are ordered.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_labels)
            Higher is better.
        """
        if self._training_objective.predicts_ties:
            return np.asarray(self._map_outcomes(outcome_scores, X))
        scores = self._map_rows(self._scores, X)
        check_no_overflow(scores)
        return scores

    @available_if(lambda self: self._training_objective.predicts_ties)  # type: ignore[untyped-decorator]
    def predict_tie_proba(self, X: Features) -> Floats:
        """Predict the probability that two labels tie. Needs the objective "tau_x".

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_labels, n_labels)
            Entry ``[i, a, b]`` is for labels a and b in row i. The diagonal is 1.
        """
        check_is_fitted(self)
        n_labels = len(self.label_names_)
        ties = self._map_outcomes(lambda outcomes: pair_matrix(outcomes[:, 1], n_labels), X)
        # `pair_matrix` negates the lower triangle, but a tie is symmetric.
        return np.asarray(np.abs(ties) + np.eye(n_labels))

    def score(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        scores: ArrayLike | None = None,
    ) -> float:
        """Evaluate the predictions for `X` by the ranker's objective.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.
        y : array-like or data frame of shape (n_samples, n_labels)
            The true positions.
        sample_weight : array-like of shape (n_samples,), default=None
            The weight of each row in the mean.
        scores : array-like of shape (n_samples, n_labels), default=None
            The true scores. Only the objective "regret" uses them, and without them it falls back
            to Kendall's tau with a warning.

        Returns
        -------
        score : float
            The mean Kendall's tau, the mean tau_x, or minus the mean regret. Higher is better.
        """
        check_row_order(X=X, y=y, sample_weight=sample_weight, scores=scores)
        y_pred = self.predict(X)
        objective = self._training_objective
        if objective.needs_scores and scores is None:
            warnings.warn(_SCORED_BY_TAU, stacklevel=2)
            objective = TAU
        if not objective.needs_scores:
            scores = None

        y = as_pandas(y)
        labels = label_order(self.label_names_, y)
        y = match_columns(y, labels, "y", "the model's labels")
        scores = match_columns(scores, labels, "scores", "the model's labels")
        positions = check_rankings(y)
        truth = TrainingData.checked(X, positions, sample_weight=sample_weight, scores=scores)
        objective.check(truth)
        return objective.score(y_pred, truth)

    # What a subclass writes.

    def _fit(self, X: Floats, y: Floats) -> None:
        """Learn from preprocessed features, of shape (n_samples, n_features), and positions."""
        raise NotImplementedError(f"{type(self).__name__} needs _fit(X, y)")

    @abstractmethod
    def _scores(self, X: Floats) -> Floats:
        """Return a higher-is-better score for each label, of shape (n_samples, n_labels)."""

    def _outcomes(self, X: Floats) -> Floats:
        """Return win, tie and loss probabilities, of shape (n_samples, 3, n_pairs).

        It takes the place of `_scores` under an objective that predicts ties.
        """
        raise NotImplementedError(f"{type(self).__name__} needs _outcomes(X) to predict ties")

    @property
    def _uses_quantile_transform(self) -> bool:
        """Tell whether features that are dominated by outliers get a quantile transform."""
        return False

    def _unused_parameters(self) -> set[str]:
        """Return the parameters that have no effect, given the values of the others."""
        return set()

    def _revision_on(self, data: TrainingData) -> int:
        """Return the revision for this data. Override it if a change affected only some data.

        The stored results on all other data are then reused. List the raised number in
        `PARTIAL_REVISIONS` of `mlplr.results.schema`, unless it depends on the parameters alone.
        """
        return self.revision

    def _check_loaded(self, n_features: int) -> None:
        """Raise an error if a model from a file holds an index that is out of bounds."""

    # What a subclass may use.

    @property
    def _training_objective(self) -> Objective:
        return objective_named(self.objective)

    def _training_data(self, X: Floats, y: Floats) -> TrainingData:
        """Bundle the arguments of `_fit` with the weights, scores, groups and times of the fit."""
        data: TrainingData = vars(self).get("_data_in_fit", TrainingData(X, y))
        # A subclass's `_fit` may have changed X or y before it called ours. The metadata still
        # match if y is unchanged, or if only y has changed and no scores have to agree with it.
        needs_scores = self._training_objective.needs_scores
        has_same_y = np.array_equal(y, data.y, equal_nan=True)
        if has_same_y or (X is data.X and not needs_scores):
            return data._replace(X=X, y=y)
        if needs_scores or data.sample_weight is not None or not data.are_independent:
            raise InputError(
                f"{type(self).__name__}._fit passes other rows to `super()._fit`, so the scores, "
                "weights, groups or times no longer match them: override `fit` instead, and pass "
                "those on with the rows"
            )
        return TrainingData(X, y)

    def _validate_and_fit(self, X: Features, y: Any, **metadata: Any) -> Self:
        """Do the work of `fit`. A subclass whose `fit` takes further metadata calls this."""
        if hasattr(self, "_fit_rows"):  # Release 1.1.0 called it, and now nothing would.
            raise TypeError(
                f"{type(self).__name__} defines _fit_rows(rows): write _fit(X, y) instead, and "
                "start it with `rows = self._training_data(X, y)`"
            )
        check_parameters(self)
        check_row_order(X=X, y=y, **metadata)
        table = as_table(X)
        if has_names(table):  # scikit-learn would ignore names that are numbers, such as years.
            table = table.rename(columns=str)
        y = as_pandas(y)
        validate_data(self, table, y, skip_check_array=True)
        check_consistent_length(table, y)
        positions = check_rankings(y)
        check_not_ratings(positions)
        n_labels = positions.shape[1]
        message = slow_fit_message(self, n_labels, type(self).__name__)
        if message:
            warnings.warn(message, SlowFitWarning, stacklevel=4)  # at the caller of `fit`

        self.label_names_ = column_names(y) or default_label_names(n_labels)
        self.id_name_ = X.index.name if isinstance(X, pd.DataFrame) else None
        self.schema_ = TableSchema()
        self.preparation_ = Preparation.fit(table, quantile_transform=self._uses_quantile_transform)

        scores = match_columns(
            metadata.pop("scores", None), column_names(y), "scores", "those of y"
        )
        data = TrainingData.checked(
            self._apply_preparation(table), positions, scores=scores, **metadata
        )
        self._training_objective.check(data)
        self.unobserved_labels_ = self._find_unobserved_labels(data)
        self._data_in_fit = data
        self._has_named_labels = has_names(y)
        try:
            self._fit(data.X, data.y)
        finally:
            del self._data_in_fit, self._has_named_labels
        return self

    def _find_unobserved_labels(self, data: TrainingData) -> list[str]:
        # Scores are NaN wherever positions are, and may be NaN elsewhere too.
        targets = data.known_scores if self._training_objective.needs_scores else data.y
        is_unobserved = np.isnan(targets)[data.weights > 0].all(axis=0)
        return [self.label_names_[label] for label in np.flatnonzero(is_unobserved)]

    def _label_table(self, label_features: Any) -> pd.DataFrame:
        """Return a parameter's label features, with a row for each column of the `y` in `fit`."""
        return as_label_table(label_features, self.label_names_, by_name=self._has_named_labels)

    @property
    def _is_supported(self) -> Mask:
        """Tell for each label whether anything is known about it, so that it has a prediction."""
        return ~np.isin(self.label_names_, self.unobserved_labels_)

    def _mask_unsupported(self, expected: Floats) -> Floats:
        return np.where(self._is_supported, expected, np.nan)

    def _apply_preparation(self, table: Features) -> Floats:
        return self.preparation_.transform(table)

    def _map_rows(self, function: Callable[[Floats], ByRow], X: Features) -> ByRow:
        """Apply `function` to the preprocessed rows, in blocks, since one-hot encoding is wide."""
        table = match_features(self, X)
        rows = table.iloc if isinstance(table, pd.DataFrame) else table
        block_size = 1 + MAX_PREPROCESSED_CELLS // (1 + self.preparation_.n_features_out)
        blocks = gen_batches(len(table), block_size)
        results = [function(self._apply_preparation(rows[block])) for block in blocks]
        return concatenate_blocks(results)

    def _map_outcomes(self, function: Callable[[Floats], Any], X: Features) -> Any:
        """Apply `function` to the `_outcomes` of the rows, in blocks, since pairs are many."""

        def apply_to_block(rows: Floats) -> Any:
            return function(self._outcomes(rows))

        check_is_fitted(self)
        n_labels = len(self.label_names_)
        return self._map_rows(partial(in_blocks, apply_to_block, cells_per_row=n_labels**2), X)

    @property
    def _can_predict_jointly(self) -> bool:
        """Tell whether `_predict_jointly` may stand in for the methods whose results it returns.

        A third party's subclass may override any of them, or any step that they take.
        """
        return type(self).__module__.startswith("mlplr.")

    def _predict_jointly(self, X: Features, among: list[int] | None) -> JointPrediction:
        """Run the model once, for both the positions and the scores.

        `among` asks for the probabilities of being first among these labels. They are returned only
        by a subclass that can derive them from the same run.
        """
        objective = self._training_objective
        if not objective.predicts_ties:
            scores = self.decision_function(X)
            return JointPrediction(objective.decode(scores), scores)

        def of_outcomes(outcomes: Floats) -> tuple[Ints, Floats]:
            return objective.decode(outcomes), outcome_scores(outcomes)

        positions, scores = self._map_outcomes(of_outcomes, X)
        return JointPrediction(positions, scores)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgraded_state(type(self), state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


def check_no_overflow(scores: Floats) -> None:
    """Raise an error unless all the predicted scores are finite."""
    if not np.isfinite(scores).all():
        raise InputError("the scores overflow: lower the learning rate, or check X for typos")
