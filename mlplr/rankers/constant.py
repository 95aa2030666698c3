"""`ConstantRanker`: the baseline that every method should beat."""

from typing import ClassVar

import numpy as np

from mlplr._arrays import Floats
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.base.top_pick import TopPickRanker
from mlplr.rankers.parameters import OBJECTIVE, Rule
from mlplr.rankings.aggregation import first_place_shares
from mlplr.rankings.duels import Duels, bradley_terry, duel_outcomes
from mlplr.rankings.pairs import outcome_rates


class ConstantRanker(DuelAwareRanker, TopPickRanker):
    """A baseline that ignores the features, and predicts the same ranking for every row.

    It is to label ranking what scikit-learn's `DummyClassifier` is to classification.

    Parameters
    ----------
    objective : {"tau", "tau_x", "regret"}, default="tau"
        "tau" predicts the Borda consensus of the training rows, and "tau_x" their consensus with
        ties. "regret" sorts the labels by their mean score, so the best on average comes first.
        If the rows are duels, the consensus is the order of a Bradley-Terry model.

    Attributes
    ----------
    votes_ : ndarray of shape (n_labels,)
        Under "tau", each label's mean Borda votes, from n_labels for a first place down to 1 for a
        last, or on duels its Bradley-Terry utility. Under "regret", its mean score.
    rates_ : ndarray of shape (3, n_pairs)
        Under "tau_x", how often the first label of each pair won, tied and lost.
    scores_ : ndarray of shape (n_samples, n_labels)
        Under "regret", the scores of the training rows.

    Examples
    --------
    >>> from mlplr import ConstantRanker
    >>> X = [[0.0], [1.0], [2.0]]
    >>> y = [[1, 2, 3], [2, 1, 3], [3, 1, 2]]
    >>> ConstantRanker().fit(X, y).predict([[0.0], [9.0]])
    array([[2, 1, 3],
           [2, 1, 3]])
    """

    _rules: ClassVar[dict[str, Rule]] = {"objective": OBJECTIVE}

    def __init__(self, *, objective: str = "tau") -> None:
        self.objective = objective

    def _fit(self, X: Floats, y: Floats) -> None:
        data = self._training_data(X, y)
        objective = self._training_objective
        if self._learns_from_duels(y):
            self._fit_duels(Duels.from_positions(y))
        elif objective.predicts_ties:
            self.rates_ = outcome_rates(y)
        else:
            self.votes_ = objective.constant_scores(data)
        if objective.needs_scores:
            self.scores_ = data.known_scores

    def _fit_duels(self, duels: Duels) -> None:
        utilities = bradley_terry(duels)
        if self._training_objective.predicts_ties:
            self.rates_ = duel_outcomes(utilities[None], duels.tie_rate)[0]
        else:
            self.votes_ = utilities

    def _scores(self, X: Floats) -> Floats:
        return np.tile(self.votes_, (len(X), 1))

    def _outcomes(self, X: Floats) -> Floats:
        return np.tile(self.rates_, (len(X), 1, 1))

    def _first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        wins = first_place_shares(self.scores_[:, among]).sum(axis=0)
        smoothed_wins = wins + 1 / len(among)  # One more row, in which all the labels tie.
        return np.tile(smoothed_wins / smoothed_wins.sum(), (len(X), 1))
