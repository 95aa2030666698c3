"""MLP-LR, of "Multilayer Perceptron for Label Ranking" (Ribeiro et al. 2012)."""

from collections.abc import Mapping
from copy import copy
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from mlplr._arrays import Floats, Ints
from mlplr.learners.paper_mlp.kernel import APPROACHES, MIXES
from mlplr.learners.paper_mlp.training import Outcome, Start, shared_rows, train
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.parameters import (
    FLAG,
    MAX_PARTS,
    MAX_PASSES,
    POSITIVE,
    Rule,
    between,
    one_of,
    whole,
)
from mlplr.rankers.preparation import Preparation


class MLPLabelRanker(LabelRanker):
    """The paper's network: one logistic hidden layer, updated by row (Ribeiro et al. 2012).

    approach: the error signal, one of GA, LA, CA, WSGA, SSGA and IWSGA.
    hidden, learning_rate, epochs, restarts: the paper's by default. Of the weights after every
        epoch of every restart, those with the best training tau are kept.
    mix: how CA combines a label's position error d with the row's error e. "product" is the
        paper's d e; "square" is d e e, "sign" is sign(d) e, and "sum" is d + sign(d) e.
    top_weight: a label's signal is weighted by its true position to the power of minus this.
    shuffle: whether to shuffle the rows, once, before the first epoch.
    random_state: a seed for every random choice.

    hidden_weights_, output_weights_: a row for each unit, with its bias last.
    """

    _slow_from = 100
    _rules: ClassVar[dict[str, Rule]] = {
        "approach": one_of(*APPROACHES),
        "hidden": whole(1, MAX_PARTS),
        "learning_rate": POSITIVE,
        "epochs": whole(1, MAX_PASSES),
        "restarts": whole(1, MAX_PARTS),
        "mix": one_of(*MIXES),
        "top_weight": between(0, 10),
        "shuffle": FLAG,
    }
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {
        "learning_rate": (0.2, 0.05, 0.01, 0.002),
        "hidden": (3, 10, 30),
        "epochs": (5, 25),
        "restarts": (1, 5, 10),
    }

    def __init__(
        self,
        approach: str = "CA",
        *,
        hidden: int = 3,
        learning_rate: float = 0.2,
        epochs: int = 5,
        restarts: int = 5,
        mix: str = "product",
        top_weight: float = 0.0,
        shuffle: bool = True,
        random_state: Any = None,
    ) -> None:
        self.approach = approach
        self.hidden = hidden
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.restarts = restarts
        self.mix = mix
        self.top_weight = top_weight
        self.shuffle = shuffle
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats) -> None:
        rng = check_random_state(self.random_state)
        unscaled = np.zeros(X.shape[1]), np.ones(X.shape[1])
        starts = self._starts(rng, -1, *unscaled, labels=y.shape[1])
        order = rng.permutation(len(X)) if self.shuffle else slice(None)
        self._keep_best(self._train(X[order], y[order], np.zeros(len(X), dtype=int), starts))

    def _fit_folds(
        self, X: Floats, y: Floats, fold_of_row: Ints, seeds: Mapping[int, int]
    ) -> list[Self]:
        """For each fold and seed, exactly what `fit` gives on the other rows with `shuffle=False`.

        X must be finite numbers, so that every fold's preparation is a mere scaling.
        """
        rankers, starts = [], []
        for fold, seed in seeds.items():
            ranker = copy(self)
            ranker.random_state, ranker.shuffle = seed, False
            ranker.n_features_in_ = X.shape[1]
            ranker.preparation_ = Preparation.fit(X.compress(fold_of_row != fold, axis=0))
            scaling = ranker.preparation_.mean, ranker.preparation_.gain
            starts += self._starts(check_random_state(seed), fold, *scaling, labels=y.shape[1])
            rankers.append(ranker)
        outcomes = self._train(X, y, fold_of_row, starts)
        for index, ranker in enumerate(rankers):
            ranker._keep_best(outcomes[index * self.restarts : (index + 1) * self.restarts])
        return rankers

    def _starts(
        self, rng: np.random.RandomState, fold: int, mean: Floats, gain: Floats, labels: int
    ) -> list[Start]:
        shapes = (self.hidden, len(mean) + 1), (labels, self.hidden + 1)
        return [
            Start(fold, mean, gain, rng.standard_normal(shapes[0]), rng.standard_normal(shapes[1]))
            for _ in range(self.restarts)
        ]

    def _train(self, X: Floats, y: Floats, fold_of_row: Ints, starts: list[Start]) -> list[Outcome]:
        return train(
            shared_rows(X, y, fold_of_row, self.top_weight),
            starts,
            approach=self.approach,
            mix=self.mix,
            rate=self.learning_rate,
            epochs=self.epochs,
        )

    def _keep_best(self, outcomes: list[Outcome]) -> None:
        best = min(outcomes, key=lambda outcome: outcome.cost)
        self.hidden_weights_ = best.hidden_weights.copy()
        self.output_weights_ = best.output_weights.copy()

    def _scores(self, X: Floats) -> Floats:
        hidden = expit(X @ self.hidden_weights_[:, :-1].T + self.hidden_weights_[:, -1])
        outputs: Floats = hidden @ self.output_weights_[:, :-1].T + self.output_weights_[:, -1]
        return -outputs  # In the paper's formulas the lowest output comes first.
