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
from mlplr.rankers.base.decoder import Beliefs, decode
from mlplr.rankers.base.rows import Rows
from mlplr.rankers.parameters import Rule, check_parameters
from mlplr.rankers.preparation import Preparation, as_table
from mlplr.rankings import check_rankings, in_order_of
from mlplr.rankings import strict_positions as strict_positions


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
    # With scikit-learn's metadata routing, these reach `fit` without being asked for.
    __metadata_request__fit: ClassVar = {"scores": True, "groups": True, "times": True}

    def fit(
        self,
        X: Attributes,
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

        Afterwards, every ranker has these attributes:

        label_names_: the columns of y, or else L1, L2 and so on.
        n_features_in_, feature_names_in_: the number of columns of X and, if it had them, names.
        id_name_: the name of the index of X, or None.
        preparation_: the means, gains and categories that turn attributes into numbers.
        """
        return self._learn(X, y, scores=scores, groups=groups, times=times)

    def decision_function(self, X: Attributes) -> Floats:
        """A score for each row of `X` and each label. Higher is better."""
        scores = self._scores(self._prepared(X))
        if not np.isfinite(scores).all():
            raise InputError("the scores overflow: lower the learning rate, or check X for typos")
        return scores

    def predict(self, X: Attributes) -> Ints:
        """The position of each label in each row of `X`. 1 is best."""
        return decode(Beliefs(self.decision_function(X)))

    def score(self, X: Attributes, y: ArrayLike) -> float:
        """The mean Kendall tau of the predictions for `X`, against the true positions `y`."""
        return kendall_tau(y, pd.DataFrame(self.predict(X), columns=self.label_names_))

    def _unused(self) -> set[str]:
        """The parameters that do nothing, as the others are set."""
        return set()

    def _fit(self, X: Floats, y: Floats) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs _fit(X, y) or _fit_rows(rows)")

    def _fit_rows(self, rows: Rows) -> None:
        self._fit(rows.X, rows.y)

    @abstractmethod
    def _scores(self, X: Floats) -> Floats: ...

    def _learn(self, X: Attributes, y: Any, **known: Any) -> Self:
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
        if self.objective == "regret" and known["scores"] is None:
            raise InputError("the objective regret learns from scores: call fit(X, y, scores=...)")
        known["scores"] = in_order_of(y, known["scores"])
        self._fit_rows(Rows.checked(self._apply_preparation(table), positions, **known))
        return self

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
