"""`LabelwiseRanker`: a regression for each label, the usual baseline in algorithm selection."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy.special import expit

from mlplr._arrays import Floats, in_blocks
from mlplr.learners.forest.regression import RegressionForest
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.parameters import MAX_TREES, OBJECTIVE, Rule, check_generator, integer
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.pairs import pair_differences

# A split tries a third of the features, as Breiman advises for regression, but at least this many.
MIN_FEATURES_PER_SPLIT = 10
MIN_RUNTIME_RATIO = 100  # Costs that differ by this factor are taken for runtimes.
MIN_INTERVAL_WIDTH = 1e-9  # It keeps two equal intervals of no width from dividing by zero.


class LabelwiseRanker(DuelAwareRanker):
    """Labelwise regression: a random forest for each label, whose predictions are sorted.

    Each forest [1]_ is fitted to the rows that observe its label. Cheng et al. [2]_ compare this
    way of decomposing a ranking with that of `PairwiseRanker`.

    Parameters
    ----------
    trees : int, default=100
        The number of trees in each forest, up to 100,000. A split tries a third of the features,
        but at least 10.
    objective : {"tau", "tau_x", "regret"}, default="tau"
        What each forest predicts.

        - "tau": the label's position.
        - "tau_x": the first and the last position of the label's bucket, which is the group of
          labels that tie with it. Two labels tie as far as these intervals overlap.
        - "regret": the label's score. For costs that span a factor of 100, as runtimes do, it is
          their logarithm.
    random_state : int, RandomState instance or None, default=None
        Seeds the forests.

    Attributes
    ----------
    forests_ : list of RegressionForest
        The trees of each label, as plain arrays.

    References
    ----------
    .. [1] L. Breiman, "Random forests", Machine Learning, 45(1), 5-32, 2001.
    .. [2] W. Cheng, S. Henzgen and E. Huellermeier, "Labelwise versus pairwise decomposition in
           label ranking", LWA, 129-136, 2013.

    Examples
    --------
    >>> from mlplr import LabelwiseRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = LabelwiseRanker(trees=10, random_state=0).fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    """

    _rules: ClassVar[dict[str, Rule]] = {"trees": integer(1, MAX_TREES), "objective": OBJECTIVE}

    def __init__(
        self, *, trees: int = 100, objective: str = "tau", random_state: Any = None
    ) -> None:
        self.trees = trees
        self.objective = objective
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats) -> None:
        y = self._complete_duels(X, y)
        targets = self._targets(self._training_data(X, y))
        rng = check_generator(self.random_state)
        n_features = X.shape[1]
        max_features = max(n_features // 3, min(n_features, MIN_FEATURES_PER_SPLIT))
        self.forests_ = []
        for label_targets in targets.swapaxes(0, 1):
            rows = np.flatnonzero(np.isfinite(label_targets[:, 0]))
            forest = RegressionForest.fit(
                X[rows], label_targets[rows], rng, n_trees=self.trees, max_features=max_features
            )
            self.forests_.append(forest)

    def _targets(self, data: TrainingData) -> Floats:
        """Return higher-is-better targets, of shape (n_samples, n_labels, n_outputs).

        To predict ties there are two outputs, the ends of the label's bucket, and otherwise one.
        """
        values = _logarithm_of_runtimes(self._training_objective.label_targets(data))
        if self._training_objective.predicts_ties:
            positions = pd.DataFrame(data.y)
            bucket_first = positions.rank(axis=1, method="min").to_numpy()
            bucket_last = positions.rank(axis=1, method="max").to_numpy()
            half_width = (bucket_last - bucket_first) / 2
            targets = np.stack([values - half_width, values + half_width], axis=2)
        else:
            targets = values[:, :, None]
        # A label that no row observes gets the worst target, so that it ranks last.
        worst = np.nan_to_num(np.fmin.reduce(targets, axis=None))
        is_never_observed = np.isnan(targets).all(axis=0)
        return np.where(is_never_observed, worst, targets)

    def _scores(self, X: Floats) -> Floats:
        scores = in_blocks(lambda rows: self._predict_targets(rows)[0], X, len(self.forests_))
        return np.asarray(scores)

    def _outcomes(self, X: Floats) -> Floats:
        """Return win, tie and loss probabilities, of shape (n_samples, 3, n_pairs).

        The probability of a tie is the intersection over union of the two labels' intervals.
        """
        low, high = self._predict_targets(X)
        a, b = np.triu_indices(low.shape[1], 1)
        overlap = np.minimum(high[:, a], high[:, b]) - np.maximum(low[:, a], low[:, b])
        extent = np.maximum(high[:, a], high[:, b]) - np.minimum(low[:, a], low[:, b])
        tie = overlap.clip(0) / np.maximum(extent, MIN_INTERVAL_WIDTH)
        win_unless_tied = expit(pair_differences(low + high))  # The higher midpoint tends to win.
        win = (1 - tie) * win_unless_tied
        loss = (1 - tie) * (1 - win_unless_tied)
        return np.stack([win, tie, loss], axis=1)

    def _predict_targets(self, X: Floats) -> Floats:
        """Return the forests' predictions, of shape (n_outputs, n_samples, n_labels)."""
        return np.stack([forest.predict(X).T for forest in self.forests_], axis=2)

    def _check_loaded(self, n_features: int) -> None:
        for forest in self.forests_:
            forest.check(n_features)


def _logarithm_of_runtimes(scores: Floats) -> Floats:
    """Put negated costs that span a wide range on a log scale. Leave other targets alone."""
    costs = -scores[scores < 0]
    are_costs = len(costs) > 0 and not (scores > 0).any()
    if not are_costs or costs.max() < MIN_RUNTIME_RATIO * costs.min():
        return scores
    positive_costs = np.maximum(-scores, costs.min())  # A cost of 0 has no logarithm.
    return np.asarray(-np.log(positive_costs))
