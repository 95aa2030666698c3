"""A blend of networks, trees and linear models, for those who want no method to choose."""

import math
from typing import Any, ClassVar

from mlplr.learners.forest.growing import ForestSettings, min_leaf_size
from mlplr.learners.network.losses import LOSSES
from mlplr.learners.score_regression import (
    MeanRegressor,
    NeighborsRegressor,
    NetworkRegressor,
    TreesRegressor,
)
from mlplr.rankers.ensemble.base import EnsembleRanker
from mlplr.rankers.ensemble.candidates import (
    NETWORKS,
    forest_candidate,
    linear_models,
    logistic_candidate,
    network_candidate,
)
from mlplr.rankers.ensemble.racing import Candidate
from mlplr.rankers.ensemble.selection import Learner
from mlplr.rankers.objectives import TAU
from mlplr.rankers.parameters import OBJECTIVE, Rule, one_of
from mlplr.rankers.training_data import TrainingData

N_NETWORKS = 4  # fitted to all rows by a network that has all the weight
N_FORESTS = 4
TREES_PER_FOREST = 30
MAX_FEATURES_PER_SPLIT = 100
# Beyond these, a regression for each pair would take longer than all the other candidates.
MAX_PAIRS = 100
MAX_REGRESSION_CELLS = 10**8


class AutoRanker(EnsembleRanker):
    """Networks, forests and linear models, weighted by inner cross-validation.

    loss: trains the networks and the linear models: see `DeepLabelRanker`.
    objective: "tau" for a strict order, "tau_x" for one with ties, "regret" to pick by score.
    random_state: a seed for every random choice.

    weights_: a description of each chosen member, and its weight.
    members_, picker_: their fitted models; the latter under "regret".
    by_merits_: whether there are so many labels that scores are blended, and not pairs.
    pair_scale_, first_scale_: the inverse temperatures that calibrate the probabilities.
    """

    _rules: ClassVar[dict[str, Rule]] = {"loss": one_of(*LOSSES), "objective": OBJECTIVE}
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"loss": tuple(LOSSES)}

    def __init__(
        self, *, loss: str = "pairwise", objective: str = "tau", random_state: Any = None
    ) -> None:
        self.loss = loss
        self.objective = objective
        self.random_state = random_state

    def _unused(self) -> set[str]:
        return set() if self._objective is TAU else {"loss"}

    def _learners(self) -> list[Learner]:
        return [
            Learner("the single best label", MeanRegressor.fit),
            Learner("extra trees", TreesRegressor.fit, N_FORESTS),
            Learner("nearest neighbours", NeighborsRegressor.fit),
            Learner("network", NetworkRegressor.fit, N_NETWORKS),
        ]

    def _candidates(self, data: TrainingData) -> list[Candidate]:
        ties = self._objective.predicts_ties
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
    return [
        ForestSettings(TREES_PER_FOREST, leaf_size, feature_share),
        ForestSettings(TREES_PER_FOREST, max(leaf_size, 3), 0.4 * feature_share, bootstrap=True),
    ]
