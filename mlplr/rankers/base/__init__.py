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

from mlplr.arrays import Attributes, Floats, Ints, in_blocks
from mlplr.errors import InputError, listing
from mlplr.frames import as_pandas, warn_of_row_order
from mlplr.metrics import Judgement
from mlplr.rankers.base.decoder import Beliefs, decode
from mlplr.rankers.base.pairs import square
from mlplr.rankers.base.rows import Rows
from mlplr.rankers.pace import SlowFitWarning, slowness
from mlplr.rankers.parameters import Rule, check_parameters
from mlplr.rankers.preparation import Preparation, as_table
from mlplr.rankings import check_rankings, in_order_of, warn_of_ratings
from mlplr.rankings import strict_positions as strict_positions

PREPARED_CELLS = 2**22
# What `mlplr train` noted of another file, and the parts of another objective's model.
_NOT_ALWAYS_LEARNT = "low_is_best_", "missing_", "forest_", "picker_", "members_"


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
    _evens_out = False  # Whether an attribute that a few huge values rule is first evened out.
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
        if self.objective == "tau_x":
            return np.asarray(self._from_beliefs(lambda beliefs: beliefs.scores, X))
        scores = self._for_rows(self._scores, X)
        if not np.isfinite(scores).all():
            raise InputError("the scores overflow: lower the learning rate, or check X for typos")
        return scores

    def predict(self, X: Attributes) -> Ints:
        """The position of each label in each row of `X`. 1 is best. Only tau_x gives ties."""
        if self.objective == "tau_x":
            return np.asarray(self._from_beliefs(decode, X))
        return decode(Beliefs(self.decision_function(X)))

    @available_if(lambda self: self.objective == "tau_x")  # type: ignore[untyped-decorator]
    def predict_tie_proba(self, X: Attributes) -> Any:
        """`[i, a, b]` is the probability that labels a and b tie in row i of `X`."""
        labels = len(self.label_names_)
        ties = self._from_beliefs(lambda beliefs: square(beliefs.outcomes[:, 1], labels), X)
        return np.abs(ties) + np.eye(labels)

    def score(self, X: Attributes, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The mean Kendall tau of the predictions for `X`, against the true positions `y`.

        Under the objective tau_x it is that. A `sample_weight` for each row weighs the mean.
        """
        judgement = Judgement(y, pd.DataFrame(self.predict(X), columns=self.label_names_))
        return judgement.correlation(self.objective == "tau_x", sample_weight)

    def _from_beliefs(self, convert: Callable[[Any], Any], X: Attributes) -> Any:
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

    def _fit(self, X: Floats, y: Floats) -> None:
        self._fit_rows(Rows(X, y))

    def _fit_rows(self, rows: Rows) -> None:
        raise NotImplementedError(f"{type(self).__name__} needs _fit(X, y) or _fit_rows(rows)")

    @abstractmethod
    def _scores(self, X: Floats) -> Floats: ...

    def _learn(self, X: Attributes, y: Any, **known: Any) -> Self:
        check_parameters(self)
        table, y = as_table(X), as_pandas(y)
        validate_data(self, table, y, skip_check_array=True)
        check_consistent_length(table, y)
        warn_of_row_order(table, y)
        warn_of_ratings(positions := check_rankings(y))
        if notice := slowness(self, positions.shape[1], type(self).__name__):
            warnings.warn(notice, SlowFitWarning, stacklevel=3)
        names = y.columns if isinstance(y, pd.DataFrame) else []
        self.label_names_ = [str(name) for name in names] or [
            f"L{label + 1}" for label in range(positions.shape[1])
        ]
        self.id_name_ = X.index.name if isinstance(X, pd.DataFrame) else None
        self.preparation_ = Preparation.learn(table, even_out=self._evens_out)
        known["scores"] = in_order_of(y, known["scores"])
        rows = Rows.checked(self._apply_preparation(table), positions, **known)
        if self.objective == "regret":
            _check_scores(rows.scores, positions)
        for name in _NOT_ALWAYS_LEARNT:
            self.__dict__.pop(name, None)
        # Whichever of the two a subclass wrote last.
        hooks = next(vars(c) for c in type(self).__mro__ if {"_fit", "_fit_rows"} & vars(c).keys())
        if "_fit_rows" in hooks:
            self._fit_rows(rows)
        else:
            self._fit(rows.X, rows.y)
        return self

    def _for_rows(self, function: Callable[[Floats], Floats], X: Attributes) -> Floats:
        """`function` of the prepared rows, in blocks: a text column may become a hundred."""
        table = self._table(X)
        rows = table.iloc if isinstance(table, pd.DataFrame) else table
        blocks = gen_batches(len(table), 1 + PREPARED_CELLS // (1 + self.preparation_.width))
        return np.concatenate([function(self._apply_preparation(rows[each])) for each in blocks])

    def _table(self, X: Attributes) -> Attributes:
        check_is_fitted(self)
        table = as_table(X := as_pandas(X))
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            if missing := [name for name in self.feature_names_in_ if name not in table]:
                raise InputError(f"X lacks columns that the model needs: {listing(missing)}")
            table = table[self.feature_names_in_]
        if table.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {table.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return table

    def _apply_preparation(self, table: Attributes) -> Floats:
        return self.preparation_.apply(table)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


def _check_scores(scores: Floats | None, y: Floats) -> None:
    if scores is None:
        raise InputError("the objective regret learns from scores: call fit(X, y, scores=...)")
    if np.isinf(scores).any():
        raise InputError("scores must be finite: give a failure its cost, or NaN if it has none")
    agreement = np.diff(scores) * -np.diff(y)
    if (agreement < 0).sum() > 9 * (agreement > 0).sum():
        raise InputError("scores run against y, but higher must be better: negate costs")
