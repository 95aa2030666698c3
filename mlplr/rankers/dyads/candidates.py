"""The table that the members of a `DyadEnsemble` learn from, and the ways to fit such a member."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol, Self

import numpy as np

from mlplr._arrays import Floats
from mlplr.learners.dyads.features import FeatureTable
from mlplr.learners.dyads.gaussian_process import GaussianProcess
from mlplr.learners.dyads.long_forest import LongForest, is_costly
from mlplr.learners.dyads.prior import Prior
from mlplr.rankers.base.duels import completed_rankings
from mlplr.rankers.dyads.label_set import LabelSet
from mlplr.rankers.rescaling import ScoreRange
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import win_shares
from mlplr.rankings.duels import are_duels

N_FORESTS = 4  # in a final fit. A validation fold has one.
TREES_PER_FOREST = 15


class DyadTable(NamedTuple):
    """What the members learn from. The arrays have the shape (n_samples, n_known_labels)."""

    rows: FeatureTable
    labels: FeatureTable
    win_shares: Floats
    scores: Floats | None  # from 0 to 1, and only under the objective "regret"
    score_range: ScoreRange

    @classmethod
    def from_data(cls, data: TrainingData, n_categories: list[int], labels: LabelSet) -> Self:
        """Convert data that has only the known labels, and scores only if they are the target."""
        rows = FeatureTable.from_one_hot(data.X, n_categories)
        shares = win_shares(data.y)
        if data.scores is None:
            if are_duels(data.y):
                # A share of wins in one duel would depend on the strength of the opponent.
                against_all = win_shares(completed_rankings(data, ties=False))
                shares = np.where(np.isnan(shares), np.nan, against_all)
            return cls(rows, labels.known_features, shares, None, ScoreRange())
        score_range = ScoreRange.fit(data.scores)
        unit_scores = score_range.to_unit(data.scores)
        return cls(rows, labels.known_features, shares, unit_scores, score_range)

    @property
    def targets(self) -> Floats:
        return self.win_shares if self.scores is None else self.scores

    def targets_by_kind(self) -> dict[str, Floats]:
        """Return all that a member may learn, starting with `targets`."""
        targets = {}
        if self.scores is not None:
            targets["scores"] = self.scores
        if np.isfinite(self.win_shares).any():  # Rows with a single score have none.
            targets["win shares"] = self.win_shares
        return targets


class DyadModel(Protocol):
    """A fitted model of `mlplr.learners.dyads`."""

    def predict(self, rows: FeatureTable, labels: FeatureTable) -> Floats:
        """Return the expected targets, of shape (len(rows), len(labels))."""

    def check(self) -> None:
        """Raise an error unless the arrays fit together."""


class DyadCandidate(NamedTuple):
    """A way to fit a member of the ensemble."""

    name: str
    # It is called as fit(rows, labels, targets, rng).
    fit: Callable[[FeatureTable, FeatureTable, Floats, np.random.Generator], DyadModel]
    learns_scores: bool  # or else win shares
    n_models: int = 1  # This many are fitted to all rows in the end, and averaged.

    def targets(self, table: DyadTable) -> Floats:
        return table.targets if self.learns_scores else table.win_shares


def gaussian_process_candidates(table: DyadTable, rng: np.random.Generator) -> list[DyadCandidate]:
    """Return a Gaussian process for each kind of target.

    Its prior has few parameters. So it is fitted once, to all training rows, and the validation
    folds share it.
    """
    candidates = []
    for kind, targets in table.targets_by_kind().items():
        prior = Prior.fit(table.rows, table.labels, targets, rng)
        fit = partial(GaussianProcess.fit, prior=prior)
        candidates.append(DyadCandidate(f"Gaussian process of {kind}", fit, kind == "scores"))
    return candidates


def extra_trees_candidates(table: DyadTable) -> list[DyadCandidate]:
    """Return extra trees on the long table for each kind of target.

    On a large table they are slow, and seldom earn a weight. One forest then has to do.
    """
    kinds = list(table.targets_by_kind())
    n_forests = N_FORESTS
    if is_costly(table.rows, table.labels, table.targets):
        kinds = kinds[:1]
        n_forests = 1
    fit = partial(LongForest.fit_extra_trees, n_trees=TREES_PER_FOREST)
    return [
        DyadCandidate(f"extra trees on the long table of {kind}", fit, kind == "scores", n_forests)
        for kind in kinds
    ]
