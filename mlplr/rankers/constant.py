"""The baseline that every method should beat."""

from typing import ClassVar

import numpy as np

from mlplr._arrays import Floats
from mlplr.rankers.base.top_pick import TopPickRanker
from mlplr.rankers.parameters import OBJECTIVE, Rule
from mlplr.rankings.aggregation import first_place_shares
from mlplr.rankings.pairs import outcome_rates


class ConstantRanker(TopPickRanker):
    """One ranking for every row, whatever its attributes.

    objective: "tau" gives the Borda consensus of the training rows, "tau_x" the consensus with
        ties, and "regret" the labels by their mean score: the single best first.

    votes_: each label's mean score or else its mean votes, from k for the first of k down to 1.
    rates_: under "tau_x", how often each pair went one way, tied, and went the other.
    scores_: under "regret", the training rows' scores.
    """

    _rules: ClassVar[dict[str, Rule]] = {"objective": OBJECTIVE}

    def __init__(self, *, objective: str = "tau") -> None:
        self.objective = objective

    def _fit(self, X: Floats, y: Floats) -> None:
        data = self._training_data(X, y)
        objective = self._objective
        if objective.predicts_ties:
            self.rates_ = outcome_rates(y)
        else:
            self.votes_ = objective.constant_scores(data)
        if objective.needs_scores:
            self.scores_ = data.known_scores

    def _scores(self, X: Floats) -> Floats:
        return np.tile(self.votes_, (len(X), 1))

    def _outcomes(self, X: Floats) -> Floats:
        return np.tile(self.rates_, (len(X), 1, 1))

    def _first_probabilities(self, X: Floats, among: list[int]) -> Floats:
        wins = first_place_shares(self.scores_[:, among]).sum(axis=0) + 1 / len(among)
        return np.tile(wins / wins.sum(), (len(X), 1))
