"""`AutoRanker`: an ensemble of networks, trees and linear models, which needs no tuning."""

import math
from typing import Any, ClassVar

import numpy as np

from mlplr.learners.forest.growing import ForestSettings, min_leaf_size
from mlplr.learners.network.losses import LOSSES
from mlplr.learners.score_regression import (
    MeanRegressor,
    NeighborsRegressor,
    NetworkRegressor,
    TreesRegressor,
)
from mlplr.rankers.dyads.candidates import (
    DyadCandidate,
    DyadTable,
    extra_trees_candidates,
    gaussian_process_candidates,
)
from mlplr.rankers.dyads.ranker import DyadRanker
from mlplr.rankers.ensemble.candidates import (
    NETWORKS,
    Candidate,
    forest_candidate,
    linear_models,
    logistic_candidate,
    network_candidate,
)
from mlplr.rankers.ensemble.selection import RegretCandidate
from mlplr.rankers.objectives import TAU
from mlplr.rankers.parameters import OBJECTIVE, Rule, one_of
from mlplr.rankers.training_data import TrainingData

# The number of models in a candidate's final fit. Stacking scales it by the candidate's weight.
N_NETWORKS = 4
N_FORESTS = 4
TREES_PER_FOREST = 30
MAX_FEATURES_PER_SPLIT = 100
# The random forest is smoother than the extra trees: it has larger leaves and tries fewer features.
RANDOM_FOREST_MIN_LEAF_SIZE = 3
RANDOM_FOREST_FEATURE_RATIO = 0.4
# Beyond these, a regression for each pair of labels would take longer than all other candidates.
MAX_PAIRS = 100
MAX_REGRESSION_CELLS = 10**8  # n_pairs * n_samples * n_features


class AutoRanker(DyadRanker):
    """An ensemble of networks, forests and linear models, for when you want no method to choose.

    Candidate models are cross-validated on the training rows, calibrated, and combined by stacking
    [1]_ [2]_. Those that get a weight are the members. Under the objective "regret" the candidates
    are regressors of the scores instead, weighted by their held-out regret: how far the top pick's
    score falls short of the best.

    If the labels have features, or if scores are missing under "regret", that ensemble is stacked
    with Gaussian processes and with extra trees on the long table.

    Parameters
    ----------
    loss : {"pairwise", "plackett-luce", "squared", "top-weighted"}, default="pairwise"
        The loss of the networks and the linear models: see `DeepLabelRanker`. Only for the
        objective "tau".
    label_features : array-like or data frame of shape (n_labels, n_label_features), default=None
        What describes each label, as text or numbers. If `y` names its labels, they are looked up
        in the index. The objective "tau_x" does not use them.
    objective : {"tau", "tau_x", "regret"}, default="tau"
        "tau" predicts a strict order, and "tau_x" an order with ties. "regret" sorts the labels by
        their expected score, and needs ``fit(X, y, scores=...)``.
    random_state : int, RandomState instance or None, default=None
        Seeds the folds and every model.

    Attributes
    ----------
    weights_ : dict of str to float
        A description of each chosen member and its weight, heaviest first. The weights sum to 1.
    dyads_ : DyadEnsemble or None
        With label features or missing scores, the whole stack. It then takes the place of
        `members_`, `picker_` and the scales.
    residuals_ : ResidualModel or None
        Under "regret", the errors on held-out rows, for intervals and for measured scores.
    members_ : list of Member
        The fitted models of those members. Not under "regret".
    picker_ : Selector
        Under "regret", the fitted regressors of scores and their weights.
    by_merits_ : bool
        Whether the members predict a utility for each label, as they do beyond 32 labels, instead
        of a probability for each pair.
    pair_scale_ : float or tuple of (float, float)
        The inverse temperature that calibrates the pairwise probabilities. Under "tau_x" it comes
        with a shift of the tie's logit. Not under "regret".
    first_scale_ : float
        The inverse temperature that calibrates the probabilities of being first. Not under
        "regret".

    Notes
    -----
    **Rankings.** The candidates are those of `DeepLabelRanker`, extra trees, and a random forest
    with at least 3 rows in a leaf. Under "tau" and for up to 14 labels, there is also a logistic
    regression for each pair, with the penalty 1, unless the data are very large.

    They race on 5 inner folds, which respect any groups or times, until 500 rows have been
    predicted. A large dataset thus costs one fold, of at most 4,000 rows. Each candidate gets its
    own temperature scaling and, under "tau_x", a shift of the tie's logit. Non-negative least
    squares then finds the average with the lowest Brier score, with a slight pull toward equal
    weights, and weights under 0.04 are dropped. A candidate that has no weight, and an error 10%
    above the best, leaves the race. With under 5 usable rows there is no race, and all candidates
    weigh the same.

    Each member is refitted to all rows, more times the greater its weight. Its models from the race
    stay in the average, each with half the weight of a new one.

    Up to 32 labels, a label's score in `decision_function` is nearly the number of labels that it
    is more likely than not to precede. `predict_first_proba` then uses a pairwise coupling that is
    exact for a Plackett-Luce model, with a temperature of its own. Beyond 32 labels, the ensemble
    averages calibrated utilities, and the race scores each row on 16 of its labels.

    **Regret.** The candidates are each label's mean, 120 extra trees that try 30% of the features,
    the 32 nearest of at most 10,000 rows by Manhattan distance, and the network of
    `DeepLabelRanker`. Each predicts both a label's score and the rank of that score among all
    scores. For them, a missing score is imputed with its label's mean, shifted by how far the row's
    other scores lie from theirs.

    Each candidate alone and each equal pair compete on 5 inner folds, until 2,000 rows have been
    predicted, at five settings of how much the ranks count. The weights are the mean of the winners
    of 200 Bayesian bootstraps. They give `decision_function`, and so the order. `predict_expected`
    weights the same members for the least squared error instead. Where that reverses two labels,
    those swap their expected scores, so the predicted order is always that of the expected scores.

    **Label features and missing scores.** The processes are those of `GaussianProcessRanker`, and
    the extra trees see at most 20,000 cells. Neither imputes a missing cell.

    - The weights start nearly equal. They move toward the least squared error on held-out rows as
      far as that gains more than two standard errors.
    - Under "regret", the usual ensemble is left out if over a tenth of the scores are missing and a
      label has under 100 on average. The expected scores come from the members that learnt scores,
      and those that learnt win shares only help to order the labels.
    - A new label gets the plain mean of the processes and the trees.

    References
    ----------
    .. [1] D. H. Wolpert, "Stacked generalization", Neural Networks, 5(2), 241-259, 1992.
    .. [2] L. Breiman, "Stacked regressions", Machine Learning, 24(1), 49-64, 1996.

    Examples
    --------
    >>> from mlplr import AutoRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = AutoRanker(random_state=0).fit(data.X[::3], data.y[::3])
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    >>> round(sum(ranker.weights_.values()), 6)
    1.0
    """

    _rules: ClassVar[dict[str, Rule]] = {"loss": one_of(*LOSSES), "objective": OBJECTIVE}
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"loss": tuple(LOSSES)}

    _has_base_ensemble = True

    def __init__(
        self,
        *,
        loss: str = "pairwise",
        label_features: Any = None,
        objective: str = "tau",
        random_state: Any = None,
    ) -> None:
        self.loss = loss
        self.label_features = label_features
        self.objective = objective
        self.random_state = random_state

    def _unused_parameters(self) -> set[str]:
        return set() if self._training_objective is TAU else {"loss"}

    def _revision_on(self, data: TrainingData) -> int:
        return self.revision + self._uses_dyads(data)

    def _uses_dyads(self, data: TrainingData) -> bool:
        objective = self._training_objective
        if objective.predicts_ties:
            return False
        has_missing_scores = objective.needs_scores and np.isnan(data.known_scores).any()
        return bool(has_missing_scores or self.label_features is not None)

    def _dyad_candidates(self, table: DyadTable, rng: np.random.Generator) -> list[DyadCandidate]:
        return gaussian_process_candidates(table, rng) + extra_trees_candidates(table)

    def _regret_candidates(self) -> list[RegretCandidate]:
        return [
            RegretCandidate("the single best label", MeanRegressor.fit),
            RegretCandidate("extra trees", TreesRegressor.fit, N_FORESTS),
            RegretCandidate("nearest neighbours", NeighborsRegressor.fit),
            RegretCandidate("network", NetworkRegressor.fit, N_NETWORKS),
        ]

    def _ranking_candidates(self, data: TrainingData) -> list[Candidate]:
        ties = self._training_objective.predicts_ties
        candidates = [
            network_candidate(settings, N_NETWORKS, loss=self.loss, ties=ties)
            for settings in NETWORKS + linear_models(ties=ties)
        ]
        candidates += [
            forest_candidate(settings, N_FORESTS, ties=ties, by_utilities=self.by_merits_)
            for settings in _forest_settings(data)
        ]
        n_pairs = math.comb(data.y.shape[1], 2)
        is_affordable = n_pairs <= MAX_PAIRS and n_pairs * data.X.size <= MAX_REGRESSION_CELLS
        if is_affordable and not ties:
            candidates.append(logistic_candidate())
        return candidates


def _forest_settings(data: TrainingData) -> list[ForestSettings]:
    """Return the settings of the extra trees, and those of a smoother random forest."""
    leaf_size = min_leaf_size(data.y)
    feature_share = MAX_FEATURES_PER_SPLIT / max(data.X.shape[1], MAX_FEATURES_PER_SPLIT)
    extra_trees = ForestSettings(TREES_PER_FOREST, leaf_size, feature_share)
    random_forest = ForestSettings(
        TREES_PER_FOREST,
        max(leaf_size, RANDOM_FOREST_MIN_LEAF_SIZE),
        RANDOM_FOREST_FEATURE_RATIO * feature_share,
        bootstrap=True,
    )
    return [extra_trees, random_forest]
