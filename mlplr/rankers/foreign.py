"""Lets other people's rankers meet text attributes and gaps."""

from typing import Any, Self

from sklearn.base import BaseEstimator, clone

from mlplr._arrays import Features, Floats, Ints
from mlplr.preprocessing.conversion import is_plain
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.pipelines import last_step, last_step_input
from mlplr.rankers.preparation import Preparation
from mlplr.rankers.training_data import TrainingData


def with_preprocessing(X: Features, ranker: Any) -> Any:
    """The ranker itself, unless it is someone else's and `X` is more than plain numbers."""
    return ranker if isinstance(ranker, LabelRanker) or is_plain(X) else _Prepared(ranker)


class _Prepared(BaseEstimator):  # type: ignore[misc]
    """`ranker` on attributes prepared as for our own methods, from the training rows."""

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
        rows = TrainingData(self.preparation_.transform(X), y, sample_weight, scores, groups, times)
        self.ranker_ = fit_estimator(clone(self.ranker), rows)
        return self

    def predict(self, X: Features) -> Any:
        return self.ranker_.predict(self.preparation_.transform(X))

    def __getattr__(self, name: str) -> Any:
        """Its other ways to predict, such as probabilities, if it has them."""
        if not name.startswith("predict_"):
            raise AttributeError(name)
        method = getattr(last_step(self.ranker_), name)

        def call(X: Features, *args: Any, **kwargs: Any) -> Any:
            inputs = last_step_input(self.ranker_, self.preparation_.transform(X))
            return method(inputs, *args, **kwargs)

        return call
