"""`TunedRanker`: a hyperparameter search by cross-validation within the training rows."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from mlplr._arrays import Features, Floats, Mask
from mlplr._names import match_name
from mlplr.errors import InputError
from mlplr.rankers.base.names import match_features, match_observed
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.folds import predict_folds, seeded
from mlplr.rankers.fitting.pipelines import last_step, last_step_input
from mlplr.rankers.foreign import with_preprocessing
from mlplr.rankers.objectives import objective_named
from mlplr.rankers.parameters import Rule, check_parameters, integer, search_space_of
from mlplr.rankers.training_data import TrainingData
from mlplr.splitting.folds import Folds
from mlplr.splitting.inner import folds_by_group_or_time

_SEED_RANGE = 2**30  # It leaves room to add a fold's number, within the 32 bits of a seed.


def _if_ranker_has(name: str) -> Any:
    """Return a decorator that hides a method unless the wrapped ranker has one of this name."""
    return available_if(lambda self: hasattr(last_step(self.ranker), name))


class TunedRanker(LabelRanker):
    """A ranker whose hyperparameters are chosen by cross-validation, and which is then refitted.

    Unlike `GridSearchCV`, this is a coordinate search: it varies one parameter after another, and
    keeps the best value of each. Its cost is thus the sum of the lists' lengths, where a grid's is
    their product. Candidates are scored by the wrapped ranker's objective.

    Parameters
    ----------
    ranker : estimator
        One of mlplr's rankers, a third-party ranker with scikit-learn's interface, or a `Pipeline`
        that ends in one. The last step of a pipeline sets the objective, and gets the `scores`,
        `groups` and `times`. The ranker's predictions and probabilities are passed on unchanged.
    search_space : dict of str to sequence, default=None
        The values to try for each parameter, in the order of the search. None uses the ranker's own
        `search_space`.
    folds : int, default=3
        The number of cross-validation folds, from 2 up. They respect the `groups` or `times` given
        to `fit`.
    random_state : int, RandomState instance or None, default=None
        Seeds the folds and the ranker. None uses the ranker's own `random_state`.

    Attributes
    ----------
    best_params_ : dict
        The chosen values. It is empty if there are too few rows, groups or times to make folds.
    best_ranker_ : estimator
        The ranker with those values, fitted to all training rows.

    Examples
    --------
    >>> from mlplr import NeighborsRanker, TunedRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = NeighborsRanker(neighbors=100)
    >>> tuned = TunedRanker(ranker, search_space={"neighbors": [5, 100]}, random_state=0)
    >>> tuned.fit(data.X, data.y).best_params_
    {'neighbors': 5}
    """

    _rules: ClassVar[dict[str, Rule]] = {"folds": integer(2)}
    # `fit` hides `sample_weight` in `**weights`, or scikit-learn would assume that every wrapped
    # ranker takes it. So it must be declared here for metadata routing.
    __metadata_request__fit: ClassVar = {"sample_weight": None}

    def __init__(
        self,
        ranker: Any,
        *,
        search_space: Mapping[str, Sequence[Any]] | None = None,
        folds: int = 3,
        random_state: Any = None,
    ) -> None:
        self.ranker = ranker
        self.search_space = search_space  # type: ignore[misc,assignment]
        self.folds = folds
        self.random_state = random_state

    @property
    def objective(self) -> str:  # type: ignore[override]
        """The objective of the wrapped ranker, which is also the metric of the search."""
        return objective_named(getattr(last_step(self.ranker), "objective", None)).name

    def fit(
        self,
        X: Features,
        y: ArrayLike,
        *,
        scores: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
        **weights: ArrayLike,
    ) -> Self:
        """Search for the best parameters, and refit the ranker to all rows with them.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features, which may hold text and missing values.
        y : array-like or data frame of shape (n_samples, n_labels)
            Each label's position. 1 is best, equal numbers tie, and NaN is unobserved.
        scores : array-like of shape (n_samples, n_labels), default=None
            The higher-is-better scores behind the positions. The objective "regret" needs them.
        groups : array-like of shape (n_samples,), default=None
            The folds keep the rows of one group together.
        times : array-like of shape (n_samples,), default=None
            Numbers or dates. The folds predict later rows from earlier ones.
        **weights : array-like of shape (n_samples,)
            Only ``sample_weight``, and only if the wrapped ranker takes it. It weights the rows
            both in training and in scoring the candidates.

        Returns
        -------
        self : object
            The fitted ranker.
        """
        return self._validate_and_fit(X, y, scores=scores, groups=groups, times=times, **weights)

    def predict(self, X: Features) -> Any:
        """Call `predict` on the best ranker.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.

        Returns
        -------
        positions : ndarray of shape (n_samples, n_labels)
            1 is best.
        """
        table = match_features(self, X)
        return self.best_ranker_.predict(table)

    def decision_function(self, X: Features) -> Floats:
        """Call `decision_function` on the best ranker.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.

        Returns
        -------
        scores : ndarray of shape (n_samples, n_labels)
            Higher is better. For a third-party ranker or a pipeline, they are its predicted
            positions, negated.
        """
        return self._scores(match_features(self, X))

    @_if_ranker_has("predict_expected")  # type: ignore[untyped-decorator]
    def predict_expected(self, X: Features, observed: Any = None) -> Floats:
        """Call `predict_expected` on the best ranker, if it has that method.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.
        observed : array-like or data frame of shape (n_samples, n_labels), default=None
            The scores that have been measured already, with NaN elsewhere.

        Returns
        -------
        expected : ndarray of shape (n_samples, n_labels)
            Each label's expected score. A label that nothing is known about has NaN.
        """
        arguments = {} if observed is None else {"observed": observed}  # A third party has none.
        return self._mask_unsupported(self._delegate("predict_expected", X, **arguments))

    @_if_ranker_has("predict_interval")  # type: ignore[untyped-decorator]
    def predict_interval(self, X: Features, observed: Any = None) -> Any:
        """Call `predict_interval` on the best ranker, if it has that method.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features.
        observed : array-like or data frame of shape (n_samples, n_labels), default=None
            The scores that have been measured already, with NaN elsewhere.

        Returns
        -------
        interval : ndarray of shape (2, n_samples, n_labels)
            The low ends and the high ends.
        """
        return self._delegate("predict_interval", X, observed=observed)

    @available_if(lambda self: hasattr(self.ranker, "with_labels"))  # type: ignore[untyped-decorator]
    def with_labels(self, label_features: Any) -> Self:
        """Call `with_labels` on the best ranker, if it has that method.

        Parameters
        ----------
        label_features : DataFrame of shape (n_new_labels, n_label_features)
            The features of the new labels, whose names are the index.

        Returns
        -------
        ranker : TunedRanker
            A copy that ranks those labels too.
        """
        check_is_fitted(self)
        tuned = copy(self)
        tuned.best_ranker_ = self.best_ranker_.with_labels(label_features)
        tuned.label_names_ = tuned.best_ranker_.label_names_
        tuned.unobserved_labels_ = tuned.best_ranker_.unobserved_labels_
        return tuned

    @_if_ranker_has("predict_first_proba")  # type: ignore[untyped-decorator]
    def predict_first_proba(self, X: Features, *args: Any, **kwargs: Any) -> Any:
        """Call `predict_first_proba` on the best ranker, if it has that method.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features. Any further arguments, such as `among`, are passed on.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_competing_labels)
            Each label's probability of being first.
        """
        return self._delegate("predict_first_proba", X, *args, **kwargs)

    @_if_ranker_has("predict_pairwise_proba")  # type: ignore[untyped-decorator]
    def predict_pairwise_proba(self, X: Features, *args: Any, **kwargs: Any) -> Any:
        """Call `predict_pairwise_proba` on the best ranker, if it has that method.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features. Any further arguments are passed on.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_labels, n_labels)
            Entry ``[i, a, b]`` is the probability that label a precedes label b in row i.
        """
        return self._delegate("predict_pairwise_proba", X, *args, **kwargs)

    @_if_ranker_has("predict_tie_proba")  # type: ignore[untyped-decorator]
    def predict_tie_proba(self, X: Features, *args: Any, **kwargs: Any) -> Any:
        """Call `predict_tie_proba` on the best ranker, if it has that method.

        Parameters
        ----------
        X : array-like or data frame of shape (n_samples, n_features)
            The features. Any further arguments are passed on.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_labels, n_labels)
            Entry ``[i, a, b]`` is the probability that labels a and b tie in row i.
        """
        return self._delegate("predict_tie_proba", X, *args, **kwargs)

    def _delegate(self, method_name: str, X: Features, *args: Any, **kwargs: Any) -> Any:
        """Call a method of the best ranker. A `Pipeline` would not forward it to its last step."""
        table = match_features(self, X)
        if kwargs.get("observed") is not None:  # The last step of a pipeline knows no label's name.
            kwargs["observed"] = match_observed(self.label_names_, kwargs["observed"], len(table))
        method = getattr(last_step(self.best_ranker_), method_name)
        return method(last_step_input(self.best_ranker_, table), *args, **kwargs)

    @property
    def _is_supported(self) -> Mask:
        best_ranker = last_step(self.best_ranker_)
        if getattr(best_ranker, "label_features", None) is None:
            return super()._is_supported
        return np.broadcast_to(getattr(best_ranker, "_is_supported", True), len(self.label_names_))

    def _conditional_scores(self, X: Features, observed: Any) -> Any:
        return self._delegate("_conditional_scores", X, observed=observed)

    @property
    def _can_predict_jointly(self) -> bool:
        best_ranker_can = getattr(self.best_ranker_, "_can_predict_jointly", False)
        return super()._can_predict_jointly and best_ranker_can

    def _predict_jointly(self, X: Features, among: list[int] | None) -> Any:
        return self._delegate("_predict_jointly", X, among)

    @property
    def _slow_from_n_labels(self) -> float:
        return getattr(self.ranker, "_slow_from_n_labels", math.inf)

    def _apply_preparation(self, table: Features) -> Features:
        return table  # The wrapped ranker must see the same features as it would untuned.

    def _fit(self, X: Features, y: Floats) -> None:
        data = self._training_data(X, y)
        random_state = self.random_state
        if random_state is None:
            random_state = getattr(last_step(self.ranker), "random_state", None)
        rng = check_random_state(random_state)
        shuffled = data.take(rng.permutation(len(data.y)))
        seed = int(rng.randint(_SEED_RANGE))

        folds = self._make_folds(shuffled, seed)
        ranker = self._with_ordered_label_features()
        self.best_params_ = {} if folds is None else self._search(ranker, shuffled, folds, seed)
        best_ranker = seeded(ranker, seed).set_params(**self.best_params_)
        if isinstance(best_ranker, LabelRanker) and self._has_named_labels:
            # It needs the names to tell new labels from its own.
            data = data._replace(y=pd.DataFrame(data.y, columns=self.label_names_))
        self.best_ranker_ = fit_estimator(with_preprocessing(data.X, best_ranker), data)

    def _with_ordered_label_features(self) -> Any:
        """Return a clone of the ranker with its label features in the order of `y`'s columns."""
        ranker = clone(self.ranker)
        final_ranker = last_step(ranker)
        if getattr(final_ranker, "label_features", None) is not None:
            final_ranker.label_features = self._label_table(final_ranker.label_features)
        return ranker

    def _scores(self, X: Features) -> Floats:
        if isinstance(self.best_ranker_, LabelRanker):
            return self.best_ranker_.decision_function(X)
        return -np.asarray(self.best_ranker_.predict(X), dtype=np.float64)

    def _make_folds(self, shuffled: TrainingData, seed: int) -> Folds | None:
        """Return the folds of the search, or None if there are too few rows, groups or times."""
        if not shuffled.are_independent:
            return folds_by_group_or_time(shuffled.groups, shuffled.times, self.folds, seed)
        n_samples = len(shuffled.y)
        if n_samples < self.folds:
            return None
        fold_of_row = np.sort(np.arange(n_samples) % self.folds)  # runs of nearly equal length
        return Folds(fold_of_row)

    def _search(self, ranker: Any, data: TrainingData, folds: Folds, seed: int) -> dict[str, Any]:
        """Return the best parameters of a coordinate search that starts from the ranker's own."""
        search_space = self._checked_search_space()
        seeds = {fold: seed + fold for fold in range(folds.n_folds)}
        held_out = data.take(np.concatenate([folds.test(fold) for fold in seeds]))

        def cross_validate(parameters: dict[str, Any]) -> float:
            candidate = clone(ranker).set_params(**parameters)
            check_parameters(candidate)
            predictions = [y_pred for y_pred, _ in predict_folds(candidate, data, folds, seeds)]
            return self._training_objective.score(np.vstack(predictions), held_out)

        initial_params = self.ranker.get_params()
        best_params = {name: initial_params[name] for name in search_space}
        best_score = cross_validate(best_params)
        for name, values in search_space.items():
            untried_values = [value for value in values if value != initial_params[name]]
            for value in untried_values:
                params = best_params | {name: value}
                score = cross_validate(params)
                if score > best_score:
                    best_params = params
                    best_score = score
        return best_params

    def _checked_search_space(self) -> dict[str, Any]:
        """Return the values to try, under the ranker's own spelling of each parameter."""
        search_space: Mapping[str, Any] | None = self.search_space
        if search_space is None:
            search_space = search_space_of(self.ranker)
        if search_space is None:
            raise InputError(f"{type(self.ranker).__name__} has no search_space: pass one")
        known = self.ranker.get_params()
        return {
            match_name(name, known, "parameter"): values for name, values in search_space.items()
        }
