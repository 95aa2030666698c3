"""A search for a ranker's parameters that sees the training rows only."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from mlplr._arrays import Features, Floats
from mlplr.errors import InputError, match_name
from mlplr.rankers.base.names import match_features
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.fitting.estimators import fit_estimator
from mlplr.rankers.fitting.folds import predict_folds, seeded
from mlplr.rankers.fitting.pipelines import last_step, last_step_input
from mlplr.rankers.foreign import with_preprocessing
from mlplr.rankers.objectives import objective_named
from mlplr.rankers.parameters import Rule, check_parameters, search_space_of, whole
from mlplr.rankers.training_data import TrainingData
from mlplr.splitting.folds import Folds
from mlplr.splitting.inner import folds_by_group_or_time


def _if_ranker_has(name: str) -> Any:
    return available_if(lambda self: hasattr(last_step(self.ranker), name))


def _passed_on(name: str) -> Any:
    """Make a method that a tuned ranker has if the ranker within has it."""

    def method(self: "TunedRanker", X: Features, *args: Any, **kwargs: Any) -> Any:
        return self._call_best(name, X, *args, **kwargs)

    method.__name__, method.__doc__ = name, f"`{name}` of the tuned ranker, for the rows of `X`."
    return _if_ranker_has(name)(method)


class TunedRanker(LabelRanker):
    """A ranker, refitted with the parameters that served its objective best on inner folds.

    The search varies one parameter after another and keeps the best value of each, so its cost is
    the sum of the lists' lengths, where a grid's is their product.

    ranker: any of mlplr's, another with scikit-learn's interface, or a Pipeline that ends in one.
        Its predictions and probabilities are passed on as they are.
    search_space: parameter names to the values to try; by default the ranker's own.
    folds: of the inner cross-validation, which respects the groups or times given to `fit`.
    random_state: seeds the folds and the ranker; by default the ranker's own.

    best_params_: the values chosen. With too few rows, groups or times to search by, it is empty.
    best_ranker_: the ranker with those values, fitted to all rows.
    """

    _rules: ClassVar[dict[str, Rule]] = {"folds": whole(2)}
    # `fit` does not name it, because scikit-learn would then assume that every ranker takes it.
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
        """That of the ranker within. It is also the metric of the search."""
        return objective_named(getattr(last_step(self.ranker), "objective", None)).name

    @property
    def _slow_from(self) -> float:
        return getattr(self.ranker, "_slow_from", math.inf)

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
        """Search and refit, with the arguments of `LabelRanker.fit`.

        weights: a `sample_weight`, if the ranker takes one. It weighs both training and the choice.
        """
        return self._validate_and_fit(X, y, scores=scores, groups=groups, times=times, **weights)

    def predict(self, X: Features) -> Any:
        """The positions that the tuned ranker predicts for the rows of `X`."""
        table = match_features(self, X)
        return self.best_ranker_.predict(table)

    predict_pairwise_proba = _passed_on("predict_pairwise_proba")
    predict_first_proba = _passed_on("predict_first_proba")
    predict_tie_proba = _passed_on("predict_tie_proba")

    @_if_ranker_has("predict_expected")  # type: ignore[untyped-decorator]
    def predict_expected(self, X: Features) -> Floats:
        """Return the tuned ranker's expected scores, with NaN for a label never observed."""
        return self._mask_unobserved(self._call_best("predict_expected", X))

    def _call_best(self, name: str, X: Features, *args: Any, **kwargs: Any) -> Any:
        table = match_features(self, X)
        method = getattr(last_step(self.best_ranker_), name)
        return method(last_step_input(self.best_ranker_, table), *args, **kwargs)

    def _preprocess(self, table: Features) -> Features:
        return table  # The ranker within must meet the attributes as it would untuned.

    def _fit(self, X: Features, y: Floats) -> None:
        rows = self._training_data(X, y)
        inherited = getattr(last_step(self.ranker), "random_state", None)
        rng = check_random_state(inherited if self.random_state is None else self.random_state)
        shuffled, seed = rows.take(rng.permutation(len(rows.y))), int(rng.randint(2**30))
        folds = self._folds(shuffled, seed)
        self.best_params_ = {} if folds is None else self._search(shuffled, folds, seed)
        best = seeded(self.ranker, seed).set_params(**self.best_params_)
        self.best_ranker_ = fit_estimator(with_preprocessing(rows.X, best), rows)

    def _folds(self, rows: TrainingData, seed: int) -> Folds | None:
        if not rows.are_independent:
            return folds_by_group_or_time(rows.groups, rows.times, self.folds, seed)
        dealt = np.sort(np.arange(len(rows.y)) % self.folds)
        return Folds(dealt) if len(dealt) >= self.folds else None

    def _search(self, rows: TrainingData, folds: Folds, seed: int) -> dict[str, Any]:
        given = search_space_of(self.ranker) if self.search_space is None else self.search_space
        if given is None:
            raise InputError(f"{type(self.ranker).__name__} has no search_space: pass one")
        start = self.ranker.get_params()
        space = {match_name(name, start, "parameter"): values for name, values in given.items()}
        seeds = {fold: seed + fold for fold in range(folds.size)}
        tested = rows.take(np.concatenate([folds.test(fold) for fold in seeds]))

        def merit(parameters: dict[str, Any]) -> float:
            candidate = clone(self.ranker).set_params(**parameters)
            check_parameters(candidate)
            predicted = np.vstack(
                [each for each, _ in predict_folds(candidate, rows, folds, seeds)]
            )
            return self._objective.score(predicted, tested)

        best = {name: start[name] for name in space}
        best_merit = merit(best)
        for name, values in space.items():
            for candidate in [best | {name: value} for value in values if value != best[name]]:
                if (candidate_merit := merit(candidate)) > best_merit:
                    best, best_merit = candidate, candidate_merit
        return best

    def decision_function(self, X: Features) -> Floats:
        """The tuned ranker's scores for the rows of `X`, or else its positions, negated."""
        return self._scores(match_features(self, X))

    def _scores(self, X: Features) -> Floats:
        if isinstance(self.best_ranker_, LabelRanker):
            return self.best_ranker_.decision_function(X)
        return -np.asarray(self.best_ranker_.predict(X), dtype=np.float64)
