"""A search for a ranker's parameters that sees the training rows only."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from mlplr.arrays import Attributes, Floats
from mlplr.errors import match_name
from mlplr.metrics import kendall_tau
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.base.folds import predict_folds, seeded
from mlplr.rankers.foreign import able_to_read
from mlplr.rankers.parameters import Rule, check_parameters, whole


class TunedRanker(LabelRanker):
    """`ranker`, refitted with the parameters that had the best tau in an inner cross-validation.

    The search varies one parameter after another and keeps the best value of each, so its cost is
    the sum of the lists' lengths, where a grid's is their product.

    search_space: parameter names to the values to try; by default the ranker's own.
    random_state: by default the ranker's own as well.
    """

    _rules: ClassVar[dict[str, Rule]] = {"folds": whole(2)}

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

    def _apply_preparation(self, table: Attributes) -> Attributes:
        return table  # The ranker within must meet the attributes as it would untuned.

    def _fit(self, X: Attributes, y: Floats) -> None:
        inherited = getattr(self.ranker, "random_state", None)
        rng = check_random_state(inherited if self.random_state is None else self.random_state)
        order, seed = rng.permutation(len(X)), int(rng.randint(2**30))
        too_few = len(X) < self.folds
        self.best_params_ = {} if too_few else self._search(X.take(order, axis=0), y[order], seed)
        best = seeded(self.ranker, seed).set_params(**self.best_params_)
        self.best_ranker_ = able_to_read(X, best)
        self.best_ranker_.fit(X, y)

    def _search(self, X: Attributes, y: Floats, seed: int) -> dict[str, Any]:
        given = self.ranker.search_space if self.search_space is None else self.search_space
        start = self.ranker.get_params()
        space = {match_name(name, start, "parameter"): values for name, values in given.items()}
        fold_of_row = np.sort(np.arange(len(X)) % self.folds)
        seeds = {fold: seed + fold for fold in range(self.folds)}

        def tau(parameters: dict[str, Any]) -> float:
            candidate = clone(self.ranker).set_params(**parameters)
            check_parameters(candidate)
            predicted = predict_folds(candidate, X, y, fold_of_row, seeds)
            return kendall_tau(y, np.vstack(list(predicted)))

        best = {name: start[name] for name in space}
        best_tau = tau(best)
        for name, values in space.items():
            for candidate in [best | {name: value} for value in values if value != best[name]]:
                if (candidate_tau := tau(candidate)) > best_tau:
                    best, best_tau = candidate, candidate_tau
        return best

    def _scores(self, X: Attributes) -> Floats:
        if isinstance(self.best_ranker_, LabelRanker):
            return self.best_ranker_.decision_function(X)
        return -np.asarray(self.best_ranker_.predict(X), dtype=np.float64)
