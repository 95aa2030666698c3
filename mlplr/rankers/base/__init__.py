"""What every ranker shares: checking its input, preparing attributes, and scores to positions."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from mlplr.arrays import Attributes, Floats, Ints
from mlplr.errors import InputError, listing
from mlplr.metrics import kendall_tau
from mlplr.rankers.parameters import Rule, check_parameters
from mlplr.rankers.preparation import Preparation, as_table
from mlplr.rankings import check_rankings, strict_positions


def generator(random_state: Any) -> np.random.Generator:
    """NumPy's newer generator, from anything that scikit-learn takes as a `random_state`."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


class LabelRanker(BaseEstimator, ABC):  # type: ignore[misc]
    """A validating estimator around two unchecked methods, `_fit` and `_scores`.

    What `_fit` learns goes into attributes that end in an underscore and hold plain data: arrays,
    JSON values, other rankers, and lists or dicts of those. That is all a model file stores.
    """

    # Raise it when the method's results change: stored rows of an older one are computed again.
    revision: ClassVar[int] = 1
    _rules: ClassVar[dict[str, Rule]] = {}
    # The values that tuning tries, one parameter after another, in this order.
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {}

    @abstractmethod
    def _fit(self, X: Floats, y: Floats) -> None:
        """Learn from finite, standardised `X` and from positions that may have ties and gaps."""

    @abstractmethod
    def _scores(self, X: Floats) -> Floats:
        """A higher-is-better score for each row and label."""

    def fit(self, X: Attributes, y: ArrayLike) -> Self:
        """Learn from attributes, which may hold text and NaN, and from positions (1 is best)."""
        self._fit(*self._training_data(X, y))
        return self

    def decision_function(self, X: Attributes) -> Floats:
        """A score for each row and label. Higher is better."""
        scores = self._scores(self._prepared(X))
        if not np.isfinite(scores).all():
            raise InputError("the scores overflow: lower the learning rate, or check X for typos")
        return scores

    def predict(self, X: Attributes) -> Ints:
        """The position of each label in each row, from 1 (best) to the number of labels."""
        return strict_positions(self.decision_function(X))

    def score(self, X: Attributes, y: ArrayLike) -> float:
        """The mean Kendall tau of the predictions."""
        return kendall_tau(y, pd.DataFrame(self.predict(X), columns=self.label_names_))

    def _training_data(self, X: Attributes, y: ArrayLike) -> tuple[Floats, Floats]:
        check_parameters(self)
        table = as_table(X)
        validate_data(self, table, y, skip_check_array=True)
        check_consistent_length(table, y)
        positions = check_rankings(y)
        names = y.columns if isinstance(y, pd.DataFrame) else []
        self.label_names_ = [str(name) for name in names] or [
            f"L{label + 1}" for label in range(positions.shape[1])
        ]
        self.id_name_ = X.index.name if isinstance(X, pd.DataFrame) else None
        self.preparation_ = Preparation.learn(table)
        return self._apply_preparation(table), positions

    def _prepared(self, X: Attributes) -> Floats:
        check_is_fitted(self)
        table = as_table(X)
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            if missing := [name for name in self.feature_names_in_ if name not in table]:
                raise InputError(f"X lacks columns that the model needs: {listing(missing)}")
            table = table[self.feature_names_in_]
        if table.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return self._apply_preparation(table)

    def _apply_preparation(self, table: Attributes) -> Floats:
        return self.preparation_.apply(table)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags
