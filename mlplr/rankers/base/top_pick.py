"""What the rankers that can be trained to pick have in common."""

from abc import abstractmethod
from collections.abc import Sequence

from sklearn.utils.metaestimators import available_if

from mlplr._arrays import Features, Floats
from mlplr.rankers.base.ranker import LabelRanker


class TopPickRanker(LabelRanker):
    """Under the objective regret, its `_scores` are the labels' expected scores."""

    @available_if(lambda self: self.objective == "regret")  # type: ignore[untyped-decorator]
    def predict_expected(self, X: Features) -> Floats:
        """Return expected scores, of shape (n_samples, n_labels), in the units given to `fit`.

        A label that no training row observed has NaN.
        """
        return self._without_unobserved(self.decision_function(X))

    @available_if(lambda self: self._gives_chances())  # type: ignore[untyped-decorator]
    def predict_first_proba(self, X: Features, among: Sequence[int] | None = None) -> Floats:
        """`[i, a]` is the probability that label a is first in row i of `X`. A row sums to 1.

        among: the indices of the labels that compete, and so of the columns; by default all.
        """

        def chances(rows: Floats) -> Floats:
            return self._chances(
                rows, list(range(len(self.label_names_)) if among is None else among)
            )

        return self._for_rows(chances, X)

    def _gives_chances(self) -> bool:
        return self.objective == "regret"

    @abstractmethod
    def _chances(self, X: Floats, among: list[int]) -> Floats: ...
