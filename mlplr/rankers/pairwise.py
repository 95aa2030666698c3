"""Ranking by pairwise comparison (Huellermeier, Fuernkranz, Cheng and Brinker 2008)."""

import math
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from mlplr._arrays import Floats, in_blocks
from mlplr.learners.forest.regression import random_forest
from mlplr.learners.forest.trees import Forest, leaf_means
from mlplr.learners.logistic import fit_regressions, fit_three_way_regressions, regression_odds
from mlplr.rankers.base.ranker import LabelRanker, generator
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankers.parameters import MAX_TREES, OBJECTIVE, POSITIVE, Rule, either, one_of, whole
from mlplr.rankings.pairs import expected_wins, log_odds, pair_targets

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

    def _fit_rows(self, rows: TrainingData) -> None:
        scores = rows.scores if self.objective == "regret" else None
        self.regressions_: Any = None
        self.forests_: Any = None
        if self.learner == "forest":
            rng = generator(self.random_state)
            self.forests_ = [
                self._forest(rows.X, *pair, rng) for pair in pair_targets(rows.y, scores)
            ]
            return
        with threadpool_limits(1):
            if self.objective == "tau_x":
                self.regressions_ = fit_three_way_regressions(rows.X, rows.y, self.penalty)
            else:
                self.regressions_ = fit_regressions(rows.X, rows.y, self.penalty, scores)

    def _forest(self, X: Floats, won: Floats, stakes: Floats, rng: np.random.Generator) -> Forest:
        if len(seen := np.flatnonzero(stakes)):
            X, won, stakes = X[seen], won[seen], stakes[seen]
            targets = won[:, None] == [1, 0.5, 0] if self.objective == "tau_x" else won[:, None]
        else:  # One row of indifference.
            X, stakes = X[:1], np.ones(1)
            targets = np.array([[0.5, 0, 0.5] if self.objective == "tau_x" else [0.5]])
        return random_forest(
            X,
            targets.astype(np.float64),
            rng,
            trees=self._trees() if (targets != targets[0]).any() else 1,
            attributes=math.isqrt(X.shape[1]),
            weights=stakes,
        )

    def _trees(self) -> int:
        enough = min(USUAL_TREES, math.ceil(TREES_PER_LABEL / (len(self.label_names_) - 1)))
        return enough if self.trees == "auto" else int(self.trees)

    def _scores(self, X: Floats) -> Floats:
        labels = len(self.label_names_)
        return in_blocks(lambda rows: expected_wins(self._odds(rows), labels), X, labels**2)

    def _odds(self, X: Floats) -> Floats:
        if self.regressions_:
            return regression_odds(self.regressions_, X)
        return log_odds(self._votes(X)[:, 0])

    def _outcomes(self, X: Floats) -> Floats:
        if self.regressions_:
            logits = regression_odds(self.regressions_, X).reshape(len(X), 3, -1)
            return np.asarray(softmax(logits, axis=1))
        return self._votes(X)

    def _votes(self, X: Floats) -> Floats:
        return np.stack([leaf_means(each, X, each["values"]) for each in self.forests_], axis=2)
