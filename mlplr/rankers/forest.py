"""Extremely randomised trees on the positions (Geurts, Ernst and Wehenkel 2006)."""

import math
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats
from mlplr.learners.forest.voting import forest_outcomes, forest_scores, grow_forest, min_leaf_size
from mlplr.learners.score_regression import fit_trees
from mlplr.metrics.functions import kendall_tau
from mlplr.rankers.base.ranker import generator
from mlplr.rankers.base.top_pick import TopPickRanker
from mlplr.rankers.base.training_data import TrainingData
from mlplr.rankers.ensemble.selection import Learner, best_chances, expected_scores, fit_picker
from mlplr.rankers.parameters import (
    MAX_NODE,
    MAX_TREES,
    OBJECTIVE,
    Rule,
    between,
    either,
    one_of,
    whole,
)
from mlplr.rankings.positions import strict_positions
from mlplr.rankings.utilities import has_many_labels
from mlplr.splitting.inner import held_out_folds

ENOUGH_HELD_OUT_ROWS, MAX_HELD_OUT_ROWS = 500, 2000
TRIAL_TREES = 25
GROWTH = 4
MIN_GAIN = 0.002  # in tau


class ForestRanker(TopPickRanker):
    """Extra trees whose leaves vote on each pair of labels (Geurts, Ernst and Wehenkel 2006).

    trees: how many to grow.
    leaf_size: the fewest rows in a leaf. "auto" chooses on held-out training rows.
    attribute_share: the share of the attributes that is tried at each split.
    objective: "tau" for a strict order, and "tau_x" for one with ties. Under "regret" the trees are
        grown on the scores, and their leaves average them.
    random_state: a seed for every random choice.

    leaf_size_: the size in use.
    forest_, picker_: the trees as plain arrays; the latter under "regret".
    """

    revision = 2
    _uses_quantile_transform = True
    _rules: ClassVar[dict[str, Rule]] = {
        "trees": whole(1, MAX_TREES),
        "leaf_size": either(one_of("auto"), whole(1, MAX_NODE)),
        "attribute_share": between(0, 1),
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
    def _slow_from(self) -> float:
        return 100 if self.objective == "tau_x" else math.inf

    def _fit_rows(self, rows: TrainingData) -> None:
        rng = generator(self.random_state)
        leaf_size = self._best_leaf(rows, rng) if self.leaf_size == "auto" else int(self.leaf_size)
        settings: dict[str, Any] = {"trees": self.trees, "leaf_size": leaf_size}
        self.leaf_size_ = leaf_size
        if self.objective == "regret":
            trees = partial(fit_trees, attribute_share=self.attribute_share, **settings)
            self.picker_ = fit_picker(rows, {"trees": Learner(trees)}, rng)
        else:
            self.forest_ = self._grown(rows, rng, ties=self.objective == "tau_x", **settings)

    def _best_leaf(self, rows: TrainingData, rng: np.random.Generator) -> int:
        """Larger and larger leaves, for as long as small forests of them gain clearly in tau."""
        leaf_size = min_leaf_size(rows.y)
        if self.objective == "regret":  # Held-out regret is too noisy to choose by.
            return max(leaf_size, 2)
        folds = held_out_folds(rows, rng, enough=ENOUGH_HELD_OUT_ROWS, most=MAX_HELD_OUT_ROWS)

        @cache
        def tau(leaf_size: int) -> float:
            grown = partial(self._grown, rng=rng, trees=TRIAL_TREES, leaf_size=leaf_size)
            scores = [forest_scores(grown(rows.take(known)), rows.X[test]) for known, test in folds]
            truth = np.concatenate([rows.y[test] for _, test in folds])
            return kendall_tau(truth, strict_positions(np.concatenate(scores)))

        while folds and tau(leaf_size) + MIN_GAIN < tau(GROWTH * leaf_size):
            leaf_size *= GROWTH
        return leaf_size

    def _grown(
        self, rows: TrainingData, rng: np.random.Generator, *, ties: bool = False, **settings: Any
    ) -> dict[str, Any]:
        # Only a vote on the pair itself says whether it ties.
        kind = {"ties": ties, "by_merits": has_many_labels(rows.y) and not ties}
        return grow_forest(
            rows.X, rows.y, rng, attribute_share=self.attribute_share, **kind, **settings
        )

    def _outcomes(self, X: Floats) -> Floats:
        return forest_outcomes(self.forest_, X)

    def _chances(self, X: Floats, among: list[int]) -> Floats:
        return best_chances(self.picker_, X, among)

    def _scores(self, X: Floats) -> Floats:
        if self.objective == "regret":
            return expected_scores(self.picker_, X)
        return forest_scores(self.forest_, X)
