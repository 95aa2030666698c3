"""Wrap a third-party estimator, so that it can take categorical features and missing values.

Pickles of released versions name `mlplr.rankers.foreign._Prepared`, so neither this module nor that
class may move or be renamed.
"""

from typing import Any, Self

from sklearn.base import BaseEstimator, clone

from mlplr._arrays import Features, Floats, Ints
from mlplr.preprocessing.conversion import is_finite_matrix
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.pipelines import last_step, last_step_input
from mlplr.rankers.preparation import Preparation
from mlplr.rankers.training_data import TrainingData


def with_preprocessing(X: Features, ranker: Any) -> Any:
    """Wrap a third-party estimator in mlplr's preprocessing, unless `X` is all finite numbers.

    A `LabelRanker` preprocesses its own input, and so is returned as it is.
    """
    if isinstance(ranker, LabelRanker) or is_finite_matrix(X):
        return ranker
    return _Prepared(ranker)


class _Prepared(BaseEstimator):  # type: ignore[misc]
    """A third-party estimator, preceded by mlplr's standardising, imputing and one-hot encoding."""

    def __init__(self, ranker: Any) -> None:
        self.ranker = ranker

    def fit(
        self,
        X: Features,
        y: Floats,
        sample_weight: Floats | None = None,
        scores: Floats | None = None,
        groups: Ints | None = None,
        times: Ints | None = None,
    ) -> Self:
        self.preparation_ = Preparation.fit(X)
        preprocessed = self.preparation_.transform(X)
        data = TrainingData(preprocessed, y, sample_weight, scores, groups, times)
        self.ranker_ = fit_estimator(clone(self.ranker), data)
        return self

    def predict(self, X: Features) -> Any:
        return self.ranker_.predict(self.preparation_.transform(X))

    def __getattr__(self, name: str) -> Any:
        """Delegate the estimator's other `predict_*` methods, such as those for probabilities."""
        if not name.startswith("predict_"):
            raise AttributeError(name)
        method = getattr(last_step(self.ranker_), name)

        def preprocess_and_call(X: Features, *args: Any, **kwargs: Any) -> Any:
            inputs = last_step_input(self.ranker_, self.preparation_.transform(X))
            return method(inputs, *args, **kwargs)

        return preprocess_and_call
