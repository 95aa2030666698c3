"""The networks, forests and logistic regressions that an ensemble may try as members.

Which of them an estimator tries is in its method `_ranking_candidates`: see `mlplr.rankers.auto`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from mlplr._arrays import Floats
from mlplr.learners.forest.growing import ForestSettings
from mlplr.learners.forest.utility import UtilityForest
from mlplr.learners.forest.voting import VotingForest
from mlplr.learners.logistic import PairwiseLogistic
from mlplr.learners.network.ranking import NetworkSettings, RankingNetwork
from mlplr.rankers.ensemble.calibration import Scale
from mlplr.rankers.ensemble.stacking import Member, RankingModel
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.pairs import pair_targets

# The arguments are the hidden layers' widths, the encoding of the inputs, and the L2 penalty.
NETWORKS = (
    NetworkSettings((64, 64), "squares", 0.2),
    NetworkSettings((64, 64), "squares", 3),
    NetworkSettings((64, 64), "bins", 0.5),
    NetworkSettings((64, 64), "plain", 1),
)
_LINEAR_MODELS = (
    NetworkSettings((), "plain", 0.001),
    NetworkSettings((), "plain", 0.5),
    NetworkSettings((), "plain", 10),
)
_LINEAR_MODEL_FOR_TIES = NetworkSettings((), "bins", 1)


@dataclass
class Candidate:
    """A way to fit a model, and the results of its cross-validation, which racing.py fills in."""

    name: str
    fit: Callable[[TrainingData, np.random.Generator], RankingModel]
    n_models: int  # `refit` fits `n_models * weight` models, rounded up.
    fold_models: list[RankingModel] = field(default_factory=list)
    fold_predictions: list[Floats] = field(default_factory=list)
    scale: Scale = None  # the calibration of its logits
    weight: float = 0.0  # in the ensemble, from 0 to 1

    @property
    def held_out_predictions(self) -> Floats:
        return np.concatenate(self.fold_predictions)

    def refit(self, data: TrainingData, rng: np.random.Generator) -> Member:
        """Fit new models to all rows. The folds' models are kept too, at half their weight."""
        n_new = math.ceil(self.weight * self.n_models)
        new_models = [self.fit(data, rng) for _ in range(n_new)]
        relative_weights = np.repeat([1, 0.5], [n_new, len(self.fold_models)])
        shares = self.weight * relative_weights / relative_weights.sum()
        return Member(new_models + self.fold_models, shares, self.scale)


def linear_models(*, ties: bool) -> tuple[NetworkSettings, ...]:
    """Return the settings of the networks that have no hidden layer."""
    return (*_LINEAR_MODELS, _LINEAR_MODEL_FOR_TIES) if ties else _LINEAR_MODELS


def network_candidate(
    settings: NetworkSettings, n_models: int, *, loss: str, ties: bool, steps: int | None = None
) -> Candidate:
    fit_network = partial(RankingNetwork.fit, settings=settings, loss=loss, ties=ties, steps=steps)

    def fit(data: TrainingData, rng: np.random.Generator) -> RankingNetwork:
        return fit_network(data.X, data.y, data.weights, rng)

    # A linear model hardly depends on the seed, so one is enough.
    return Candidate(str(settings), fit, n_models if settings.hidden else 1)


def forest_candidate(
    settings: ForestSettings, n_models: int, *, ties: bool, by_utilities: bool
) -> Candidate:
    def fit(data: TrainingData, rng: np.random.Generator) -> UtilityForest | VotingForest:
        if by_utilities:
            return UtilityForest.fit(data.X, data.y, rng, settings, ties=ties)
        return VotingForest.fit(data.X, data.y, rng, settings, ties=ties)

    name = "random forest" if settings.bootstrap else "extra trees"
    return Candidate(f"{name}, leaf size {settings.leaf_size}", fit, n_models)


def logistic_candidate() -> Candidate:
    def fit(data: TrainingData, rng: np.random.Generator) -> PairwiseLogistic:
        return PairwiseLogistic.fit(data.X, pair_targets(data.y, None), penalty=1.0, ties=False)

    return Candidate("logistic regression for each pair", fit, n_models=1)
