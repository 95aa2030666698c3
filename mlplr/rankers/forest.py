"""Extremely randomised trees on the positions (Geurts, Ernst and Wehenkel 2006)."""

import math
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats
from mlplr.learners.forest.growing import ForestSettings, min_leaf_size
from mlplr.learners.forest.utility import UtilityForest
from mlplr.learners.forest.voting import VotingForest
from mlplr.learners.score_regression import TreesRegressor
from mlplr.metrics.functions import kendall_tau
from mlplr.rankers.base.top_pick import TopPickRanker
from mlplr.rankers.ensemble.selection import Learner, Selector
from mlplr.rankers.parameters import (
    MAX_NODE,
    MAX_TREES,
    OBJECTIVE,
    Rule,
    between,
    check_generator,
    either,
    one_of,
    whole,
)
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.positions import strict_positions
from mlplr.rankings.utilities import has_many_labels

# The search for a leaf size.
ENOUGH_HELD_OUT_ROWS = 500
MAX_HELD_OUT_ROWS = 2000
TRIAL_TREES = 25
LEAF_SIZE_FACTOR = 4
MIN_TAU_GAIN = 0.002


class ForestRanker(TopPickRanker):
    """Extra trees whose leaves vote on each pair of labels (Geurts, Ernst and Wehenkel 2006).

    trees: how many to grow.
    leaf_size: the fewest rows in a leaf. "auto" chooses on held-out training rows.
    attribute_share: the share of the attributes that is tried at each split.
    objective: "tau" for a strict order, and "tau_x" for one with ties. Under "regret" the trees are
        grown on the scores, and their leaves average them.
    random_state: a seed for every random choice.

    leaf_size_: the size in use.
    forest_, picker_: the trees as plain arrays; the latter under "regret".
    """

    revision = 2
    _uses_quantile_transform = True
    _rules: ClassVar[dict[str, Rule]] = {
        "trees": whole(1, MAX_TREES),
        "leaf_size": either(one_of("auto"), whole(1, MAX_NODE)),
        "attribute_share": between(0, 1),
        "objective": OBJECTIVE,
    }
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {
        "leaf_size": (1, 3, 10),
        "attribute_share": (0.3, 0.6, 1.0),
    }

    def __init__(
        self,
        *,
        trees: int = 100,
        leaf_size: int | str = "auto",
        attribute_share: float = 1.0,
        objective: str = "tau",
        random_state: Any = None,
    ) -> None:
        self.trees = trees
        self.leaf_size = leaf_size
        self.attribute_share = attribute_share
        self.objective = objective
        self.random_state = random_state

    @property
    def _slow_from(self) -> float:
        return 100 if self._objective.predicts_ties else math.inf

    def _fit(self, X: Floats, y: Floats) -> None:
        data = self._training_data(X, y)
        rng = check_generator(self.random_state)
        objective = self._objective
        if self.leaf_size == "auto":
            self.leaf_size_ = self._choose_leaf_size(data, rng)
        else:
            self.leaf_size_ = int(self.leaf_size)
        settings = ForestSettings(self.trees, self.leaf_size_, self.attribute_share)
        if objective.needs_scores:
            learner = Learner("extra trees", partial(TreesRegressor.fit, settings=settings))
            self.picker_ = Selector.fit(data, [learner], rng)
        else:
            self.forest_ = _fit_forest(data, rng, settings, ties=objective.predicts_ties)

    def _choose_leaf_size(self, data: TrainingData, rng: np.random.Generator) -> int:
        """Try larger and larger leaves, for as long as small forests gain clearly in tau."""
        leaf_size = min_leaf_size(data.y)
        if self._objective.needs_scores:  # Held-out regret is too noisy to choose by.
            return max(leaf_size, 2)
        folds = data.validation_folds(
            rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=MAX_HELD_OUT_ROWS
        )

        @cache
        def held_out_tau(leaf_size: int) -> float:
            settings = ForestSettings(TRIAL_TREES, leaf_size, self.attribute_share)
            scores = []
            for training, test in folds:
                forest = _fit_forest(data.take(training), rng, settings, ties=False)
                scores.append(forest.scores(data.X[test]))
            y_true = np.concatenate([data.y[fold.test] for fold in folds])
            return kendall_tau(y_true, strict_positions(np.concatenate(scores)))

        while folds:
            larger = LEAF_SIZE_FACTOR * leaf_size
            if not held_out_tau(leaf_size) + MIN_TAU_GAIN < held_out_tau(larger):
                break
            leaf_size = larger
        return leaf_size

    @property
    def _model(self) -> Selector | UtilityForest | VotingForest:
        return self.picker_ if self._objective.needs_scores else self.forest_

    def _scores(self, X: Floats) -> Floats:
        return self._model.scores(X)

    def _outcomes(self, X: Floats) -> Floats:
        assert isinstance(self.forest_, VotingForest)
        return self.forest_.outcomes(X)

    def _first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        return self.picker_.first_probabilities(X, among)

    def _check_loaded(self, n_features: int) -> None:
        self._model.check(n_features, len(self.label_names_))


def _fit_forest(
    data: TrainingData, rng: np.random.Generator, settings: ForestSettings, *, ties: bool
) -> UtilityForest | VotingForest:
    # Only a vote on the pair itself says whether it ties.
    if has_many_labels(data.y) and not ties:
        return UtilityForest.fit(data.X, data.y, rng, settings, ties=False)
    return VotingForest.fit(data.X, data.y, rng, settings, ties=ties)
