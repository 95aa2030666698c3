"""EW and ME: APRIORI-LR (de Sa, Soares, Jorge, Azevedo and Costa 2011).

The method's settings could not be checked against that paper: docs/rivals.md lists the choices.
"""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel
from mlplr._stored import require, require_indices
from mlplr.learners.association_rules import mine_rules
from mlplr.preprocessing.discretization import binned, equal_width_cuts, minimum_entropy_cuts
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.parameters import MAX_PARTS, Rule, between, one_of, whole
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.consensus import orders_a_pair
from mlplr.rankings.positions import mean_positions

# At the default support, a rule still rests on 50 rows of a sample this large.
MAX_ROWS = 50_000


class AprioriRanker(LabelRanker):
    """EW and ME: association rules from binned attributes to rankings (de Sa et al. 2011).

    discretization: "width" for bins of equal width, or "entropy", which finds its own number.
    bins: how many there are under "width".
    min_support: the share of the rows that must bear a rule out.

    cuts_: each attribute's bin edges, in deviations.
    rule_attributes_, rule_bins_: each rule's conditions. The first rule that holds predicts.
    rule_positions_: each rule's ranking.
    default_votes_: the consensus, which predicts where no rule holds.
    """

    _slow_from = 100
    _rules: ClassVar[dict[str, Rule]] = {
        "discretization": one_of("width", "entropy"),
        "bins": whole(2, MAX_PARTS),
        "min_support": between(0, 1),
    }
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"min_support": (0.001, 0.01, 0.03)}

    def __init__(
        self, *, discretization: str = "entropy", bins: int = 4, min_support: float = 0.001
    ) -> None:
        self.discretization = discretization
        self.bins = bins
        self.min_support = min_support

    def _fit(self, X: Floats, y: Floats) -> None:
        self.default_votes_ = borda_votes(y).mean(axis=0)
        rows = np.flatnonzero(orders_a_pair(y))
        if len(rows) > MAX_ROWS:
            rows = np.random.RandomState(0).choice(rows, MAX_ROWS, replace=False)
        if self.discretization == "width":
            self.cuts_ = [equal_width_cuts(column, self.bins) for column in X.T]
        else:
            self.cuts_ = _entropy_cuts(X[rows], y[rows])
        rules = mine_rules(binned(X[rows], self.cuts_), y[rows], self.min_support)
        self.rule_attributes_, self.rule_bins_ = rules.attributes, rules.bins
        self.rule_positions_ = rules.positions

    def _scores(self, X: Floats) -> Floats:
        rule = _first_that_holds(binned(X, self.cuts_), self.rule_attributes_, self.rule_bins_)
        scores = np.tile(self.default_votes_, (len(X), 1))
        scores[rule >= 0] = scores.shape[1] + 1 - self.rule_positions_[rule[rule >= 0]]
        return scores

    def _check_loaded(self, n_features: int) -> None:
        n_rules = len(self.rule_attributes_)
        require(len(self.cuts_) == n_features)
        require_indices(self.rule_attributes_, 0, n_features)
        require(self.rule_bins_.shape == self.rule_attributes_.shape)
        require(self.rule_positions_.shape == (n_rules, len(self.label_names_)))


def _entropy_cuts(X: Floats, y: Floats) -> list[Floats]:
    """Each distinct ranking is a class. If no attribute earns a cut that way, each top label is."""
    positions = np.nan_to_num(mean_positions(y), nan=np.inf)
    rankings = np.unique(positions, axis=0, return_inverse=True)[1].ravel()
    cuts = [minimum_entropy_cuts(column, rankings) for column in X.T]
    if any(map(len, cuts)):
        return cuts
    return [minimum_entropy_cuts(column, positions.argmin(axis=1)) for column in X.T]


@kernel
def _first_that_holds(rows: Ints, attributes: Ints, bins: Ints) -> Ints:
    """Each row's first rule, or -1."""
    first = np.full(len(rows), -1)
    for row in range(len(rows)):
        for rule in range(len(bins)):
            for condition in range(bins.shape[1]):
                if rows[row, attributes[rule, condition]] != bins[rule, condition]:
                    break
            else:
                first[row] = rule
                break
    return first
