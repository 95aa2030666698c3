"""`ForestRanker`: extremely randomised trees, grown on the labels' positions."""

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
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.base.top_pick import TopPickRanker
from mlplr.rankers.ensemble.selection import RegretCandidate, Selector
from mlplr.rankers.parameters import (
    MAX_NODE_SIZE,
    MAX_TREES,
    OBJECTIVE,
    Rule,
    check_generator,
    either,
    integer,
    number,
    one_of,
)
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.positions import strict_positions
from mlplr.rankings.utilities import has_many_labels

# `leaf_size="auto"` multiplies the size by LEAF_SIZE_FACTOR for as long as that raises the held-out
# Kendall's tau of a forest of TRIAL_TREES trees by more than MIN_TAU_GAIN.
LEAF_SIZE_FACTOR = 4
MIN_TAU_GAIN = 0.002
TRIAL_TREES = 25
ENOUGH_HELD_OUT_ROWS = 500  # No further fold is run once this many have been predicted.
MAX_HELD_OUT_ROWS = 2000  # in one fold


class ForestRanker(DuelAwareRanker, TopPickRanker):
    """Extra trees, whose leaves vote on the order of each pair of labels.

    The trees [1]_ are scikit-learn's, grown on the positions. A leaf keeps the rankings of its
    training rows, and a pair is decided by those rows that observe both labels. Beyond 32 labels,
    and unless ties are to be predicted, the leaves average each label's Borda votes instead.

    Parameters
    ----------
    trees : int, default=100
        The number of trees, from 1 to 100,000.
    leaf_size : "auto" or int, default="auto"
        The fewest rows in a leaf, from 1 up, like scikit-learn's `min_samples_leaf`.

        "auto" starts at 1, plus one for every 8,000 rows, up to 4. If many labels are unobserved,
        it starts where a leaf observes each label once on average, up to 20. It then grows fourfold
        for as long as that adds over 0.002 to the Kendall's tau of 25 trees on inner folds. Under
        "regret" it stays at its start, but is at least 2.
    attribute_share : float, default=1.0
        The fraction of the features that is tried at each split, from 0 to 1, like scikit-learn's
        `max_features`. At least one feature is tried.
    objective : {"tau", "tau_x", "regret"}, default="tau"
        "tau" predicts a strict order, and "tau_x" an order with ties. Under "regret" the trees are
        grown on the `scores` given to `fit`, and their leaves average those.
    random_state : int, RandomState instance or None, default=None
        Seeds the trees and the validation folds.

    Attributes
    ----------
    leaf_size_ : int
        The leaf size in use.
    forest_ : VotingForest or UtilityForest
        The trees, as plain arrays. Not under "regret".
    picker_ : Selector
        Under "regret", the trees that predict the scores.

    Notes
    -----
    While a tree grows, an unobserved label is imputed with its mean. A tree sees at most 100,000
    rows. Beyond 32 labels it is grown on 32 principal components of the Borda votes, and a row's
    votes are weighted by the number of labels that they were compared with.

    Under "regret", `predict_first_proba` gives how often each label is the best in a row's leaves.

    References
    ----------
    .. [1] P. Geurts, D. Ernst and L. Wehenkel, "Extremely randomized trees", Machine Learning,
           63(1), 3-42, 2006.

    Examples
    --------
    >>> from mlplr import ForestRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = ForestRanker(trees=20, leaf_size=1, random_state=0).fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])

    To pick the label with the best expected score, pass the scores too:

    >>> from mlplr import scores_to_ranks
    >>> X = [[0], [0], [1], [1]]
    >>> scores = [[80, 20], [60, 40], [10, 50], [30, 70]]
    >>> ranker = ForestRanker(trees=5, objective="regret", random_state=0)
    >>> ranker.fit(X, scores_to_ranks(scores), scores=scores).predict_expected([[0], [1]]).round()
    array([[70., 30.],
           [20., 60.]])
    """

    revision = 2
    _uses_quantile_transform = True
    _rules: ClassVar[dict[str, Rule]] = {
        "trees": integer(1, MAX_TREES),
        "leaf_size": either(one_of("auto"), integer(1, MAX_NODE_SIZE)),
        "attribute_share": number(0, 1),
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
    def _slow_from_n_labels(self) -> float:
        return 100 if self._training_objective.predicts_ties else math.inf

    def _fit(self, X: Floats, y: Floats) -> None:
        y = self._complete_duels(X, y)
        data = self._training_data(X, y)
        rng = check_generator(self.random_state)
        objective = self._training_objective
        if self.leaf_size == "auto":
            self.leaf_size_ = self._choose_leaf_size(data, rng)
        else:
            self.leaf_size_ = int(self.leaf_size)
        settings = ForestSettings(self.trees, self.leaf_size_, self.attribute_share)
        if objective.needs_scores:
            # A `Selector` is an ensemble of regressors of scores. This one has a single member.
            trees = RegretCandidate("extra trees", partial(TreesRegressor.fit, settings=settings))
            self.picker_ = Selector.fit(data, [trees], rng)
        else:
            self.forest_ = _fit_forest(data, rng, settings, ties=objective.predicts_ties)

    def _choose_leaf_size(self, data: TrainingData, rng: np.random.Generator) -> int:
        """Try larger and larger leaves, for as long as small forests gain clearly in tau."""
        leaf_size = min_leaf_size(data.y)
        if self._training_objective.needs_scores:  # Held-out regret is too noisy to choose by.
            return max(leaf_size, 2)
        folds = data.validation_folds(
            rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=MAX_HELD_OUT_ROWS
        )
        if not folds:
            return leaf_size

        @cache
        def held_out_tau(leaf_size: int) -> float:
            settings = ForestSettings(TRIAL_TREES, leaf_size, self.attribute_share)
            scores = []
            for training, test in folds:
                forest = _fit_forest(data.take(training), rng, settings, ties=False)
                scores.append(forest.scores(data.X[test]))
            y_true = np.concatenate([data.y[fold.test] for fold in folds])
            return kendall_tau(y_true, strict_positions(np.concatenate(scores)))

        while held_out_tau(leaf_size) + MIN_TAU_GAIN < held_out_tau(LEAF_SIZE_FACTOR * leaf_size):
            leaf_size *= LEAF_SIZE_FACTOR
        return leaf_size

    @property
    def _forest_or_selector(self) -> Selector | UtilityForest | VotingForest:
        return self.picker_ if self._training_objective.needs_scores else self.forest_

    def _scores(self, X: Floats) -> Floats:
        return self._forest_or_selector.scores(X)

    def _outcomes(self, X: Floats) -> Floats:
        assert isinstance(self.forest_, VotingForest)
        return self.forest_.outcomes(X)

    def _first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        return self.picker_.first_probabilities(X, among)

    def _check_loaded(self, n_features: int) -> None:
        self._forest_or_selector.check(n_features, len(self.label_names_))


def _fit_forest(
    data: TrainingData, rng: np.random.Generator, settings: ForestSettings, *, ties: bool
) -> UtilityForest | VotingForest:
    """Grow a forest that votes on pairs or, if those are too many, one that scores labels."""
    # Scores of single labels cannot predict ties, so those always need the votes on pairs.
    if has_many_labels(data.y) and not ties:
        return UtilityForest.fit(data.X, data.y, rng, settings, ties=False)
    return VotingForest.fit(data.X, data.y, rng, settings, ties=ties)
