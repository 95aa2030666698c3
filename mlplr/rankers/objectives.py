"""What a ranker can be trained for. An objective holds its targets, its decoder and its metric.

Rankers ask the objective for these, and never compare its name. A new objective must also be listed
in `OBJECTIVES_BY_NAME` below, and in `OBJECTIVES` in `mlplr.metrics.registry`.
"""

from collections.abc import Iterator

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr.errors import InputError
from mlplr.metrics.per_row import RowMetrics, mean_of_defined
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.aggregation import borda_votes, mean_scores
from mlplr.rankings.decoding import decode_with_ties
from mlplr.rankings.pairs import pair_targets
from mlplr.rankings.positions import strict_positions

# Scores count as the wrong way round if they contradict y this many times as often as they agree.
MAX_CONTRADICTION_RATIO = 9


class Objective:
    """The default objective, "tau": a strict order, judged by Kendall's tau.

    Attributes
    ----------
    name : str
        The value of a ranker's parameter `objective`, and the name of the metric.
    predicts_ties : bool
        Whether a ranker predicts the win, tie and loss probabilities of each pair of labels, in
        `_outcomes`. Otherwise it predicts a score for each label, in `_scores`.
    needs_scores : bool
        Whether the targets and the metric come from the scores behind the rankings.
    """

    name = "tau"
    predicts_ties = False
    needs_scores = False

    def check(self, data: TrainingData) -> None:
        """Refuse data that this objective cannot learn from."""

    def label_targets(self, data: TrainingData) -> Floats:
        """Return a higher-is-better target for each label, of shape (n_samples, n_labels).

        An unobserved label has NaN.
        """
        return np.where(np.isnan(data.y), np.nan, borda_votes(data.y))

    def pair_targets(self, data: TrainingData) -> Iterator[tuple[Floats, Floats]]:
        """Yield each pair's outcomes and their weights, both of shape (n_samples,)."""
        return pair_targets(data.y, None)

    def constant_scores(self, data: TrainingData) -> Floats:
        """Return the best label scores that ignore the features, of shape (n_labels,)."""
        return np.asarray(borda_votes(data.y).mean(axis=0))

    def decode(self, prediction: Floats) -> Ints:
        """Turn what a ranker predicts into positions, of shape (n_samples, n_labels)."""
        return strict_positions(prediction)

    def score(self, y_pred: Floats | Ints, truth: TrainingData) -> float:
        """Return the weighted mean of the metric, signed so that higher is better."""
        metrics = RowMetrics(truth.y, y_pred, truth.scores)
        return mean_of_defined(self._row_scores(metrics), truth.sample_weight)

    def _row_scores(self, metrics: RowMetrics) -> Floats:
        return metrics.tau_by_row


class TiesObjective(Objective):
    """The objective "tau_x": an order with ties, judged by tau_x (Emond and Mason 2002)."""

    name = "tau_x"
    predicts_ties = True

    def decode(self, prediction: Floats) -> Ints:
        return decode_with_ties(prediction)

    def _row_scores(self, metrics: RowMetrics) -> Floats:
        return metrics.tau_x_by_row


class RegretObjective(Objective):
    """The objective "regret": an order by expected score.

    It is judged by the regret: the best label's true score minus that of the top pick.
    """

    name = "regret"
    needs_scores = True

    def check(self, data: TrainingData) -> None:
        if data.scores is None:
            raise InputError("the objective regret learns from scores: call fit(X, y, scores=...)")
        if np.isinf(data.scores).any():
            raise InputError(
                "scores must be finite: give a failure its cost, or NaN if it has none"
            )
        # For two adjacent columns, it is positive if the higher score has the lower position.
        agreement = np.sign(np.diff(data.scores)) * -np.diff(data.y)
        if (agreement < 0).sum() > MAX_CONTRADICTION_RATIO * (agreement > 0).sum():
            raise InputError(
                "`scores` contradicts `y`. Higher scores must be better; for costs, pass "
                "`scores=-costs`"
            )

    def label_targets(self, data: TrainingData) -> Floats:
        return data.known_scores

    def pair_targets(self, data: TrainingData) -> Iterator[tuple[Floats, Floats]]:
        return pair_targets(data.y, data.known_scores)

    def constant_scores(self, data: TrainingData) -> Floats:
        return mean_scores(data.known_scores)

    def _row_scores(self, metrics: RowMetrics) -> Floats:
        return 0.0 - metrics.regret_by_row()  # A plain minus would turn 0 into -0.0.


TAU = Objective()
TAU_X = TiesObjective()
REGRET = RegretObjective()
OBJECTIVES_BY_NAME = {objective.name: objective for objective in (TAU, TAU_X, REGRET)}


def objective_named(name: object) -> Objective:
    """Return the objective of this name.

    Any other value gives tau, since a third-party estimator may have its own parameter `objective`.
    """
    return OBJECTIVES_BY_NAME.get(name, TAU) if isinstance(name, str) else TAU
