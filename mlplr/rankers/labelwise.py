"""A regression for each label on its own: the usual baseline, in label ranking as in ASlib."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from mlplr._arrays import Floats, in_blocks
from mlplr.learners.forest.regression import random_forest
from mlplr.learners.forest.trees import leaf_means
from mlplr.rankers.base.ranker import LabelRanker, generator
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankers.parameters import MAX_TREES, OBJECTIVE, Rule, whole
from mlplr.rankings.aggregation import borda_votes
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

    def _fit_rows(self, rows: TrainingData) -> None:
        rng, width = generator(self.random_state), rows.X.shape[1]
        attributes = max(width // 3, min(width, MIN_FEATURES))
        self.forests_ = []
        for target in self._targets(rows).swapaxes(0, 1):
            seen = np.flatnonzero(np.isfinite(target[:, 0]))
            self.forests_.append(
                random_forest(
                    rows.X[seen], target[seen], rng, trees=self.trees, attributes=attributes
                )
            )

    def _targets(self, rows: TrainingData) -> Floats:
        """Rows x labels x what is learnt of each. Higher is better."""
        votes = np.where(np.isnan(rows.y), np.nan, borda_votes(rows.y))
        if self.objective == "regret":
            targets = _logarithm_of_runtimes(rows.known_scores)[:, :, None]
        elif self.objective == "tau_x":
            ranks = pd.DataFrame(rows.y).rank
            reach = (ranks(axis=1, method="max") - ranks(axis=1, method="min")).to_numpy() / 2
            targets = np.stack([votes - reach, votes + reach], axis=2)
        else:
            targets = votes[:, :, None]
        worst = np.nan_to_num(np.fmin.reduce(targets, axis=None))
        return np.where(np.isnan(targets).all(axis=0), worst, targets)  # A label never seen.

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
        return np.stack([leaf_means(each, X, each["values"]).T for each in self.forests_], axis=2)


def _logarithm_of_runtimes(scores: Floats) -> Floats:
    costs = -scores[scores < 0]
    if (scores > 0).any() or not len(costs) or costs.max() < RUNTIME_RANGE * costs.min():
        return scores
    logarithm: Floats = -np.log(np.maximum(-scores, costs.min()))
    return logarithm
