"""Lets other people's rankers meet text attributes and gaps."""

from typing import Any, Self

from sklearn.base import BaseEstimator, clone

from mlplr.arrays import Attributes, Floats, Ints
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.base.pipelines import last_step, last_step_input
from mlplr.rankers.base.rows import Rows, fit_rows
from mlplr.rankers.preparation import Preparation, is_plain


def able_to_read(X: Attributes, ranker: Any) -> Any:
    """The ranker itself, unless it is someone else's and `X` is more than plain numbers."""
    return ranker if isinstance(ranker, LabelRanker) or is_plain(X) else _Prepared(ranker)


class _Prepared(BaseEstimator):  # type: ignore[misc]
    """`ranker` on attributes prepared as for our own methods, from the training rows."""

    def __init__(self, ranker: Any) -> None:
        self.ranker = ranker

    def fit(
        self,
        X: Attributes,
        y: Floats,
        sample_weight: Floats | None = None,
        scores: Floats | None = None,
        groups: Ints | None = None,
        times: Ints | None = None,
    ) -> Self:
        self.preparation_ = Preparation.learn(X)
        rows = Rows(self.preparation_.apply(X), y, sample_weight, scores, groups, times)
        self.ranker_ = fit_rows(clone(self.ranker), rows)
        return self

    def predict(self, X: Attributes) -> Any:
        return self.ranker_.predict(self.preparation_.apply(X))

    def __getattr__(self, name: str) -> Any:
        """Its other ways to predict, such as probabilities, if it has them."""
        if not name.startswith("predict_"):
            raise AttributeError(name)
        method = getattr(last_step(self.ranker_), name)

        def call(X: Attributes, *args: Any, **kwargs: Any) -> Any:
            inputs = last_step_input(self.ranker_, self.preparation_.apply(X))
            return method(inputs, *args, **kwargs)

        return call
