"""`PairwiseRanker`: ranking by pairwise comparison, the method RPC."""

import math
from typing import Any, ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from mlplr._arrays import Floats, in_blocks
from mlplr.learners.forest.regression import RegressionForest
from mlplr.learners.logistic import PairwiseLogistic
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.parameters import (
    MAX_TREES,
    OBJECTIVE,
    POSITIVE,
    Rule,
    check_generator,
    either,
    integer,
    one_of,
)
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.pairs import expected_wins, log_odds, whole_votes

# With `trees="auto"`, the forests of a label's pairs have TREES_PER_LABEL trees together.
TREES_PER_LABEL = 500
# A whole vote rests on one forest, whose noise the other pairs do not average out.
TREES_PER_LABEL_FOR_WHOLE_VOTES = 3000
MAX_AUTO_TREES_PER_PAIR = 100
# Beside a few timeouts the other rows would hardly ever be drawn, and the forest would be constant.
MIN_RELATIVE_WEIGHT = 0.05  # of the mean weight
WHOLE_VOTES_REVISION = 3  # It outdates the rows of these settings on all data.
# The outcome of a pair for its first label: a win, a tie and a loss.
OUTCOMES = (1, 0.5, 0)


class PairwiseRanker(DuelAwareRanker):
    """Ranking by pairwise comparison (RPC): a classifier for each pair of labels.

    Each classifier is fitted to the rows that observe both of its labels. A pair that always goes
    one way, or that no row observes, gets a constant probability. The labels are then sorted by
    their expected number of wins, which is the sum of their win probabilities.

    Parameters
    ----------
    learner : {"logistic", "forest"}, default="logistic"
        The classifier: logistic regression, or a random forest whose splits try the square root
        of the number of features.
    penalty : float, default=0.01
        The L2 penalty of each logistic regression, above 0. It is like ``1 / C`` in scikit-learn:
        half of it, times the squared weights, is added to the summed loss.
    trees : "auto" or int, default="auto"
        The number of trees in each forest, up to 100,000. "auto" is 100, or fewer if over 500 trees
        would then vote on each label (under "regret", over 3,000). That keeps the time linear in
        the number of labels.
    objective : {"tau", "tau_x", "regret"}, default="tau"
        Under "tau" a tie counts as half a win, and under "tau_x" it is a third class (Alfaro et
        al.). Under "regret" each row is weighted by the difference between the pair's `scores`.
        Forests then follow SATzilla 2011 [2]_: they draw their rows in proportion to the weights,
        and each pair gives a whole vote to its likelier winner. A weight counts as at least 5% of
        the mean, so that a few timeouts cannot hide all other rows.
    random_state : int, RandomState instance or None, default=None
        Seeds the forests.

    Attributes
    ----------
    regressions_ : PairwiseLogistic or None
        With ``learner="logistic"``, the weights and the bias of each pair.
    forests_ : list of RegressionForest or None
        With ``learner="forest"``, the trees of each pair, as plain arrays.
    counts_whole_votes_ : bool
        Whether the labels are sorted by whole votes, with the expected wins to break ties.

    References
    ----------
    .. [1] E. Huellermeier, J. Fuernkranz, W. Cheng and K. Brinker, "Label ranking by learning
           pairwise preferences", Artificial Intelligence, 172(16-17), 1897-1916, 2008.
    .. [2] L. Xu, F. Hutter, H. Hoos and K. Leyton-Brown, "Evaluating component solver
           contributions to portfolio-based algorithm selectors", SAT, 228-241, 2012.

    Examples
    --------
    >>> from mlplr import PairwiseRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = PairwiseRanker().fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    >>> ranker.decision_function(data.X[:1]).round()  # the expected wins
    array([[2., 1., 0.]])
    """

    _slow_from_n_labels = 40
    _rules: ClassVar[dict[str, Rule]] = {
        "learner": one_of("logistic", "forest"),
        "penalty": POSITIVE,
        "trees": either(one_of("auto"), integer(1, MAX_TREES)),
        "objective": OBJECTIVE,
    }
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"penalty": (0.01, 0.1, 1.0, 10.0, 100.0)}
    # Defaults for a ranker that was stored before these attributes existed.
    counts_whole_votes_ = False
    learner = "logistic"
    random_state = None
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

    def _unused_parameters(self) -> set[str]:
        return {"penalty" if self.learner == "forest" else "trees"}

    @property
    def _follows_satzilla(self) -> bool:
        return self.learner == "forest" and self._training_objective.needs_scores

    @property
    def _uses_quantile_transform(self) -> bool:
        # Beside a huge outlier, the other rows' z-scores lie too close for a tree to split them.
        return self._follows_satzilla

    def _revision_on(self, data: TrainingData) -> int:
        return WHOLE_VOTES_REVISION if self._follows_satzilla else super()._revision_on(data)

    def _fit(self, X: Floats, y: Floats) -> None:
        y = self._complete_duels(X, y)
        objective = self._training_objective
        pairs = objective.pair_targets(self._training_data(X, y))
        self.regressions_: PairwiseLogistic | None = None
        self.forests_: list[RegressionForest] | None = None
        self.counts_whole_votes_ = self._follows_satzilla
        if self.learner == "forest":
            rng = check_generator(self.random_state)
            self.forests_ = [
                self._fit_forest(X, outcomes, weights, rng) for outcomes, weights in pairs
            ]
            return
        with threadpool_limits(1):
            self.regressions_ = PairwiseLogistic.fit(
                X, pairs, self.penalty, ties=objective.predicts_ties
            )

    def _fit_forest(
        self, X: Floats, outcomes: Floats, weights: Floats, rng: np.random.Generator
    ) -> RegressionForest:
        """Fit the forest of one pair to its OUTCOMES and their weights, of shape (n_samples,)."""
        ties = self._training_objective.predicts_ties
        rows = np.flatnonzero(weights)
        if len(rows):
            X = X[rows]
            weights = weights[rows]
            targets = outcomes[rows, None]
            if ties:  # One-hot encode the three classes.
                targets = (targets == OUTCOMES).astype(np.float64)
        else:  # No row observes the pair, so one made-up row favours neither label.
            X = X[:1]
            weights = np.ones(1)
            targets = np.array([[0.5, 0, 0.5] if ties else [0.5]])
        is_constant = (targets == targets[0]).all()
        weights = np.maximum(weights, MIN_RELATIVE_WEIGHT * weights.mean())
        return RegressionForest.fit(
            X,
            targets,
            rng,
            n_trees=1 if is_constant else self._n_trees(),
            max_features=math.isqrt(X.shape[1]),
            sample_weight=weights if self._follows_satzilla else None,
        )

    def _n_trees(self) -> int:
        if self.trees != "auto":
            return int(self.trees)
        pairs_per_label = len(self.label_names_) - 1
        per_label = TREES_PER_LABEL_FOR_WHOLE_VOTES if self.counts_whole_votes_ else TREES_PER_LABEL
        return min(MAX_AUTO_TREES_PER_PAIR, math.ceil(per_label / pairs_per_label))

    def _scores(self, X: Floats) -> Floats:
        n_labels = len(self.label_names_)
        count_wins = whole_votes if self.counts_whole_votes_ else expected_wins
        return in_blocks(lambda rows: count_wins(self._log_odds(rows), n_labels), X, n_labels**2)

    def _log_odds(self, X: Floats) -> Floats:
        """Return the log-odds that each pair's first label wins, of shape (n_samples, n_pairs)."""
        if self.regressions_:
            return self.regressions_.pair_logits(X)
        return log_odds(self._forest_predictions(X)[:, 0])

    def _outcomes(self, X: Floats) -> Floats:
        if self.regressions_:
            return self.regressions_.outcomes(X)
        return self._forest_predictions(X)

    def _forest_predictions(self, X: Floats) -> Floats:
        """Return probabilities, of shape (n_samples, n_outputs, n_pairs).

        The outputs are a win, a tie and a loss if ties are predicted, and otherwise only a win.
        """
        assert self.forests_ is not None
        return np.stack([forest.predict(X) for forest in self.forests_], axis=2)

    def _check_loaded(self, n_features: int) -> None:
        if self.regressions_:
            self.regressions_.check(n_features, len(self.label_names_))
            return
        for forest in self.forests_ or []:
            forest.check(n_features)
