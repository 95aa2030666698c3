"""A blend of multilayer perceptrons that chooses its own regularisation and encoding."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from mlplr._arrays import Features
from mlplr.learners.network.encoding import ENCODINGS
from mlplr.learners.network.losses import LOSSES
from mlplr.learners.network.ranking import NetworkSettings
from mlplr.learners.score_regression import MeanRegressor, NetworkRegressor
from mlplr.rankers.ensemble.base import EnsembleRanker
from mlplr.rankers.ensemble.candidates import NETWORKS, linear_models, network_candidate
from mlplr.rankers.ensemble.racing import Candidate
from mlplr.rankers.ensemble.selection import Learner
from mlplr.rankers.objectives import REGRET, TAU, TAU_X
from mlplr.rankers.parameters import (
    MAX_PARTS,
    MAX_PASSES,
    OBJECTIVE,
    Rule,
    between,
    either,
    one_of,
    whole,
)
from mlplr.rankers.training_data import TrainingData

AUTO = one_of("auto")
WIDTHS = Rule(
    lambda value: isinstance(value, list | tuple) and all(map(whole(1, MAX_PARTS).allows, value)),
    f"a list of layer widths up to {MAX_PARTS:,}",
)


class DeepLabelRanker(EnsembleRanker):
    """Networks of several kinds, weighted by inner cross-validation.

    Giving `hidden`, `encoding` or `penalty` fixes that choice for all of them.

    loss: "pairwise", "plackett-luce", "squared" or "top-weighted".
    hidden: a list of layer widths, or one width. () or 0 is the linear model.
    encoding: the inputs: "plain" z-scores, those with their "squares", or also quantile "bins".
    penalty: on the squared weights, against the loss summed over rows.
    steps: the number of minibatches for each network.
    networks: about how many are fitted to all rows.
    objective: "tau" for a strict order, "tau_x" for one with ties, "regret" to pick by score.
    random_state: a seed for every random choice.

    weights_: a description of each chosen member, and its weight.
    members_, picker_: their fitted models; the latter under "regret".
    by_merits_: whether there are so many labels that scores are blended, and not pairs.
    pair_scale_, first_scale_: the inverse temperatures that calibrate the probabilities.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "loss": one_of(*LOSSES),
        "hidden": either(AUTO, whole(0, MAX_PARTS), WIDTHS),
        "encoding": one_of("auto", *ENCODINGS),
        "penalty": either(AUTO, between(0)),
        "steps": either(AUTO, whole(1, MAX_PASSES)),
        "networks": whole(1, MAX_PARTS),
        "objective": OBJECTIVE,
    }
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"loss": tuple(LOSSES)}

    def __init__(
        self,
        *,
        loss: str = "pairwise",
        hidden: Any = "auto",
        encoding: str = "auto",
        penalty: float | str = "auto",
        steps: int | str = "auto",
        networks: int = 3,
        objective: str = "tau",
        random_state: Any = None,
    ) -> None:
        self.loss = loss
        self.hidden = hidden
        self.encoding = encoding
        self.penalty = penalty
        self.steps = steps
        self.networks = networks
        self.objective = objective
        self.random_state = random_state

    def fit(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        scores: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        times: ArrayLike | None = None,
    ) -> Self:
        """As `LabelRanker.fit`, with a `sample_weight` for each row. Only their ratios matter."""
        return self._validate_and_fit(
            X, y, sample_weight=sample_weight, scores=scores, groups=groups, times=times
        )

    def _unused(self) -> set[str]:
        unused = {TAU: set(), TAU_X: {"loss"}, REGRET: {"loss", "encoding"}}
        return unused[self._objective]

    def _learners(self) -> list[Learner]:
        fit_network = partial(NetworkRegressor.fit, **self._fixed("hidden", "penalty", "steps"))
        return [
            Learner("the single best label", MeanRegressor.fit),
            Learner("network", fit_network, self.networks),
        ]

    def _candidates(self, data: TrainingData) -> list[Candidate]:
        steps = None if self.steps == "auto" else int(self.steps)
        ties = self._objective.predicts_ties
        return [
            network_candidate(settings, self.networks, loss=self.loss, ties=ties, steps=steps)
            for settings in self._network_settings()
        ]

    def _network_settings(self) -> list[NetworkSettings]:
        """Return the distinct settings that remain once the user's choices are fixed."""
        fixed = self._fixed("hidden", "encoding", "penalty")
        linear = linear_models(ties=self._objective.predicts_ties)
        defaults = NETWORKS + linear
        if "hidden" in fixed:
            defaults = NETWORKS if fixed["hidden"] else linear
        return list(dict.fromkeys(settings._replace(**fixed) for settings in defaults))

    def _fixed(self, *names: str) -> dict[str, Any]:
        """Those of these parameters that are not left to the ranker."""
        fixed = {name: value for name in names if (value := getattr(self, name)) != "auto"}
        if "hidden" in fixed:
            fixed["hidden"] = tuple(int(width) for width in np.ravel(self.hidden) if width)
        return fixed
