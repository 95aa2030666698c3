"""Base class of the rankers that count votes or wins, and so need duels to be completed first."""

import numpy as np
from threadpoolctl import threadpool_limits

from mlplr._arrays import Floats, Ints, in_blocks
from mlplr.learners.bradley_terry import fitted_utilities
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.training_data import TrainingData
from mlplr.rankings.decoding import decode_with_ties
from mlplr.rankings.duels import DECIMALS, Duels, are_duels, duel_outcomes
from mlplr.rankings.positions import scores_to_ranks

ENOUGH_HELD_OUT_ROWS = 2000  # No further fold is run once this many have been predicted.
MAX_HELD_OUT_ROWS = 20_000  # in one fold


class DuelAwareRanker(LabelRanker):
    """A ranker that corrects for the strength of the opponents when its rows are duels.

    It first fits a Bradley-Terry model. The utilities are linear in the features, or a sum of
    gradient-boosted trees, whichever has the lower log-loss on held-out rows. Unless that beats the
    model without features by one standard error, the features are ignored.

    Under "tau_x", the completed rankings tie labels where a tie, at the overall rate of ties, is
    likelier than the margin between a win and a loss.
    """

    def _learns_from_duels(self, y: Floats) -> bool:
        # Measured scores mean the same against any opponent, so they need no correction.
        return are_duels(y) and not self._training_objective.needs_scores

    def _revision_on(self, data: TrainingData) -> int:
        return self.revision + 1 if self._learns_from_duels(data.y) else self.revision

    def _complete_duels(self, X: Floats, y: Floats) -> Floats:
        """Return `y` or, if its rows are duels, their `completed_rankings`."""
        if not self._learns_from_duels(y):
            return y
        ties = self._training_objective.predicts_ties
        return completed_rankings(self._training_data(X, y), ties=ties)


def completed_rankings(data: TrainingData, *, ties: bool) -> Floats:
    """Replace each duel by the ranking that a Bradley-Terry model expects from the row's features.

    The positions have the shape of `data.y`. A label that is in no row stays unobserved.
    """
    rng = np.random.default_rng(0)
    folds = data.validation_folds(rng, enough_rows=ENOUGH_HELD_OUT_ROWS, max_rows=MAX_HELD_OUT_ROWS)
    with threadpool_limits(1):
        scores = fitted_utilities(data.X, data.y, folds).round(DECIMALS)
    if ties:
        scores = -_positions_with_ties(scores, Duels.from_positions(data.y).tie_rate)
    is_ever_observed = np.isfinite(data.y).any(axis=0)
    return np.asarray(scores_to_ranks(np.where(is_ever_observed, scores, np.nan)))


def _positions_with_ties(utilities: Floats, tie_rate: float) -> Floats:
    def decode(block: Floats) -> Ints:
        return decode_with_ties(duel_outcomes(block, tie_rate))

    return in_blocks(decode, utilities, utilities.shape[1] ** 2)
