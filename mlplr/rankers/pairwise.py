"""Ranking by pairwise comparison (Huellermeier, Fuernkranz, Cheng and Brinker 2008)."""

import math
from typing import Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from mlplr._arrays import Floats, in_blocks
from mlplr.learners.forest.regression import RegressionForest
from mlplr.learners.logistic import PairwiseLogistic
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.parameters import (
    MAX_TREES,
    OBJECTIVE,
    POSITIVE,
    Rule,
    check_generator,
    either,
    one_of,
    whole,
)
from mlplr.rankings.pairs import expected_wins, log_odds

USUAL_TREES, TREES_PER_LABEL = 100, 500


class PairwiseRanker(LabelRanker):
    """RPC: a classifier for each pair of labels (Huellermeier et al. 2008).

    The labels are sorted by their expected wins.

    learner: "logistic" regression, or a random "forest".
    penalty: half of it, times the squared weights, is added to each logistic regression's loss.
    trees: how many there are in each forest. "auto" is 100, or with more than 6 labels so many
        that 500 vote on each label.
    objective: under "tau" a tie is half a win, and under "tau_x" a third class (Alfaro et al.
        2021). Under "regret" a row weighs the difference of its two scores (SATzilla 2011).
    random_state: a seed for the forests.

    regressions_: the weights and the bias of each pair, or None.
    forests_: the trees of each pair as plain arrays, or None.
    """

    _slow_from = 40
    _rules: ClassVar[dict[str, Rule]] = {
        "learner": one_of("logistic", "forest"),
        "penalty": POSITIVE,
        "trees": either(one_of("auto"), whole(1, MAX_TREES)),
        "objective": OBJECTIVE,
    }
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"penalty": (0.01, 0.1, 1.0, 10.0, 100.0)}
    # What a ranker that was pickled before it had these parameters goes by.
    learner, random_state = "logistic", None
    trees: int | str = "auto"

    def __init__(
        self,
        *,
        learner: str = "logistic",
        penalty: float = 0.01,
        trees: int | str = "auto",
        objective: str = "tau",
        random_state: Any = None,
    ) -> None:
        self.learner = learner
        self.penalty = penalty
        self.trees = trees
        self.objective = objective
        self.random_state = random_state

    def _unused(self) -> set[str]:
        return {"penalty" if self.learner == "forest" else "trees"}

    def _fit(self, X: Floats, y: Floats) -> None:
        objective = self._objective
        pairs = objective.pair_targets(self._training_data(X, y))
        self.regressions_: PairwiseLogistic | None = None
        self.forests_: list[RegressionForest] | None = None
        if self.learner == "forest":
            rng = check_generator(self.random_state)
            self.forests_ = [self._fit_forest(X, *targets, rng) for targets in pairs]
            return
        with threadpool_limits(1):
            self.regressions_ = PairwiseLogistic.fit(
                X, pairs, self.penalty, ties=objective.predicts_ties
            )

    def _fit_forest(
        self, X: Floats, outcomes: Floats, weights: Floats, rng: np.random.Generator
    ) -> RegressionForest:
        """Fit the forest of one pair. A win is 1, a tie 0.5 and a loss 0."""
        ties = self._objective.predicts_ties
        rows = np.flatnonzero(weights)
        if len(rows):
            X = X[rows]
            weights = weights[rows]
            targets = outcomes[rows, None]
            if ties:
                targets = (targets == [1, 0.5, 0]).astype(np.float64)
        else:  # No row observes the pair, so one made-up row favours neither label.
            X = X[:1]
            weights = np.ones(1)
            targets = np.array([[0.5, 0, 0.5] if ties else [0.5]])
        is_constant = (targets == targets[0]).all()
        return RegressionForest.fit(
            X,
            targets,
            rng,
            n_trees=1 if is_constant else self._trees(),
            max_features=math.isqrt(X.shape[1]),
            sample_weight=weights,
        )

    def _trees(self) -> int:
        enough = min(USUAL_TREES, math.ceil(TREES_PER_LABEL / (len(self.label_names_) - 1)))
        return enough if self.trees == "auto" else int(self.trees)

    def _scores(self, X: Floats) -> Floats:
        labels = len(self.label_names_)
        return in_blocks(lambda rows: expected_wins(self._odds(rows), labels), X, labels**2)

    def _odds(self, X: Floats) -> Floats:
        if self.regressions_:
            return self.regressions_.pair_logits(X)
        return log_odds(self._votes(X)[:, 0])

    def _outcomes(self, X: Floats) -> Floats:
        if self.regressions_:
            return self.regressions_.outcomes(X)
        return self._votes(X)

    def _votes(self, X: Floats) -> Floats:
        """Return the forests' predictions, of shape (n_samples, 1 or 3, n_pairs)."""
        assert self.forests_ is not None
        return np.stack([forest.predict(X) for forest in self.forests_], axis=2)

    def _check_loaded(self, n_features: int) -> None:
        if self.regressions_:
            self.regressions_.check(n_features, len(self.label_names_))
            return
        for forest in self.forests_ or []:
            forest.check(n_features)
