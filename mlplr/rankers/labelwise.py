"""A regression for each label on its own: the usual baseline, in label ranking as in ASlib."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from mlplr._arrays import Floats, in_blocks
from mlplr.learners.forest.regression import RegressionForest
from mlplr.rankers.base import LabelRanker
from mlplr.rankers.parameters import MAX_TREES, OBJECTIVE, Rule, check_generator, whole
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.pairs import pair_differences

MIN_FEATURES = 10  # A split tries Breiman's third of the attributes, but at least these.
RUNTIME_RANGE = 100  # Costs that differ by this factor are taken for runtimes.


class LabelwiseRanker(LabelRanker):
    """A random forest for each label, whose predictions are sorted.

    trees: how many there are in each forest.
    objective: "tau" learns each label's position. "tau_x" learns the first and the last place of
        its bucket, and ties labels whose spans overlap. "regret" learns its score or, for costs
        that span a factor of 100 as runtimes do, their logarithm.
    random_state: a seed for every random choice.

    forests_: the trees of each label, as plain arrays.
    """

    _rules: ClassVar[dict[str, Rule]] = {"trees": whole(1, MAX_TREES), "objective": OBJECTIVE}

    def __init__(
        self, *, trees: int = 100, objective: str = "tau", random_state: Any = None
    ) -> None:
        self.trees = trees
        self.objective = objective
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats) -> None:
        targets = self._targets(self._training_data(X, y))
        rng = check_generator(self.random_state)
        n_features = X.shape[1]
        max_features = max(n_features // 3, min(n_features, MIN_FEATURES))
        self.forests_ = []
        for label_targets in targets.swapaxes(0, 1):
            rows = np.flatnonzero(np.isfinite(label_targets[:, 0]))
            forest = RegressionForest.fit(
                X[rows], label_targets[rows], rng, n_trees=self.trees, max_features=max_features
            )
            self.forests_.append(forest)

    def _targets(self, data: TrainingData) -> Floats:
        """Return higher-is-better targets, of shape (n_samples, n_labels, 1 or 2)."""
        values = _logarithm_of_runtimes(self._objective.label_targets(data))
        if self._objective.predicts_ties:
            rank = pd.DataFrame(data.y).rank
            half_width = (rank(axis=1, method="max") - rank(axis=1, method="min")).to_numpy() / 2
            targets = np.stack([values - half_width, values + half_width], axis=2)
        else:
            targets = values[:, :, None]
        worst = np.nan_to_num(np.fmin.reduce(targets, axis=None))
        is_never_observed = np.isnan(targets).all(axis=0)
        return np.where(is_never_observed, worst, targets)

    def _check_loaded(self, n_features: int) -> None:
        for forest in self.forests_:
            forest.check(n_features)

    def _scores(self, X: Floats) -> Floats:
        return in_blocks(lambda rows: self._predicted(rows)[0], X, len(self.forests_))

    def _outcomes(self, X: Floats) -> Floats:
        """The chance of a tie is the share of two labels' spans that they have in common."""
        low, high = self._predicted(X)
        a, b = np.triu_indices(low.shape[1], 1)
        common = np.minimum(high[:, a], high[:, b]) - np.maximum(low[:, a], low[:, b])
        whole = np.maximum(high[:, a], high[:, b]) - np.minimum(low[:, a], low[:, b])
        tie, ahead = common.clip(0) / np.maximum(whole, 1e-9), expit(pair_differences(low + high))
        return np.stack([(1 - tie) * ahead, tie, (1 - tie) * (1 - ahead)], axis=1)

    def _predicted(self, X: Floats) -> Floats:
        return np.stack([forest.predict(X).T for forest in self.forests_], axis=2)


def _logarithm_of_runtimes(scores: Floats) -> Floats:
    """Take the logarithm of negated costs that span a wide range. Leave other targets alone."""
    costs = -scores[scores < 0]
    if (scores > 0).any() or not len(costs) or costs.max() < RUNTIME_RANGE * costs.min():
        return scores
    logarithm: Floats = -np.log(np.maximum(-scores, costs.min()))
    return logarithm
