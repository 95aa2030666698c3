"""A blend of networks, trees and linear models, for those who want no method to choose."""

import math
from functools import partial
from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats
from mlplr.learners import score_regression as models
from mlplr.learners.forest.voting import (
    forest_merits,
    forest_odds,
    forest_outcomes,
    grow_forest,
    min_leaf_size,
)
from mlplr.learners.logistic import fit_regressions, regression_odds
from mlplr.learners.network.losses import LOSSES
from mlplr.learners.network.ranking import (
    LINEAR_MODELS,
    NETWORKS,
    TIE_MODELS,
    TIES,
    network_candidate,
    network_merits,
    network_odds,
)
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankers.ensemble.base import EnsembleRanker
from mlplr.rankers.ensemble.calibration import ThreeClassCalibration
from mlplr.rankers.ensemble.racing import Candidate
from mlplr.rankers.ensemble.selection import Learner
from mlplr.rankers.parameters import OBJECTIVE, Rule, one_of

ODDS = {"network": network_odds, "forest": forest_odds, "regressions": regression_odds}
MERITS = {"network": network_merits, "forest": forest_merits}
NETWORK_COPIES = 4
FOREST_COPIES = 4
TREES = 30  # in each copy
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
        return set() if self.objective == "tau" else {"loss"}

    def _learners(self) -> dict[str, Learner]:
        return {
            "the single best label": Learner(models.fit_constant),
            "extra trees": Learner(models.fit_trees, FOREST_COPIES),
            "nearest neighbours": Learner(models.fit_neighbours),
            "network": Learner(models.fit_network, NETWORK_COPIES),
        }

    def _candidates(self, rows: TrainingData) -> list[Candidate]:
        leaf = min_leaf_size(rows.y)
        share = MAX_FEATURES_PER_SPLIT / max(rows.X.shape[1], MAX_FEATURES_PER_SPLIT)
        ties = self.objective == "tau_x"
        recipes = NETWORKS + LINEAR_MODELS + (TIE_MODELS if ties else ())
        loss = TIES if ties else self.loss
        field = [network_candidate(recipe, NETWORK_COPIES, loss) for recipe in recipes]
        forest = partial(_forest, ties=ties, by_merits=self.by_merits_)
        field += [
            forest("extra trees", leaf_size=leaf, attribute_share=share),
            forest(
                "random forest", leaf_size=max(leaf, 3), attribute_share=0.4 * share, bagged=True
            ),
        ]
        pairs = math.comb(rows.y.shape[1], 2)
        if not ties and pairs <= MAX_PAIRS and pairs * rows.X.size <= MAX_REGRESSION_CELLS:
            field.append(Candidate("logistic regression for each pair", _fit_regressions, 1))
        return field

    def _opinion(self, model: dict[str, Any], X: Floats) -> Floats:
        if self.by_merits_:
            return MERITS[model["kind"]](model, X)
        if self.objective == "tau_x" and model["kind"] == "forest":
            return ThreeClassCalibration.odds(forest_outcomes(model, X))
        return ODDS[model["kind"]](model, X)


def _forest(name: str, **settings: Any) -> Candidate:
    name = f"{name}, leaf size {settings['leaf_size']}"
    return Candidate(name, partial(_fit_forest, **settings), FOREST_COPIES)


def _fit_forest(rows: TrainingData, rng: np.random.Generator, **settings: Any) -> dict[str, Any]:
    return {"kind": "forest", **grow_forest(rows.X, rows.y, rng, trees=TREES, **settings)}


def _fit_regressions(rows: TrainingData, rng: np.random.Generator) -> dict[str, Any]:
    return {"kind": "regressions", **fit_regressions(rows.X, rows.y, penalty=1.0)}
