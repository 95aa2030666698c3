"""`AprioriRanker`: association rules for label ranking (APRIORI-LR), the methods EW and ME."""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._jit import kernel
from mlplr._stored import require, require_indices
from mlplr.learners.association_rules import mine_rules
from mlplr.preprocessing.discretization import bin_indices, equal_width_cuts, minimum_entropy_cuts
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.parameters import MAX_COUNT, Rule, integer, number, one_of
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.consensus import orders_a_pair
from mlplr.rankings.positions import mean_positions

# Rules are mined from a sample of at most this many rows. At the default support, a rule then still
# rests on 50 of them.
MAX_ROWS = 50_000
NO_RULE = -1


class AprioriRanker(DuelAwareRanker):
    """APRIORI-LR (EW and ME): association rules that lead from binned features to rankings.

    The rules are sorted by confidence, then by support, and then shortest first. The first that
    matches a row predicts its ranking. If none does, the prediction is the Borda consensus of all
    training rows.

    Parameters
    ----------
    discretization : {"entropy", "width"}, default="entropy"
        How the features are binned. "width" (the method EW) makes bins of equal width. "entropy"
        (the method ME) makes minimum-entropy cuts, and finds their number itself.
    bins : int, default=4
        The number of bins for each feature, from 2 to 10,000. Only ``discretization="width"`` uses
        it.
    min_support : float, default=0.001
        The least support of a rule, from 0 to 1. Higher values leave fewer and more general rules.
        A rule's support is the summed similarity of the rows that it matches to its ranking,
        divided by the number of all rows. The similarity is Kendall's tau, or 0 if that is
        negative.

    Attributes
    ----------
    cuts_ : list of ndarray
        The inner bin edges of each preprocessed feature, as z-scores.
    rule_attributes_ : ndarray of shape (n_rules, n_conditions)
        The feature that each condition of each rule tests.
    rule_bins_ : ndarray of shape (n_rules, n_conditions)
        The bin in which that feature must lie.
    rule_positions_ : ndarray of shape (n_rules, n_labels)
        The ranking that each rule predicts.
    default_votes_ : ndarray of shape (n_labels,)
        The mean Borda votes of the training rows, which predict where no rule matches.

    Notes
    -----
    Only the abstract and the opening of the paper [1]_ could be consulted. They confirm that
    support and confidence rest on a similarity between rankings, that a greedy method selects the
    parameters, and that the prediction resolves conflicts between rules. No setting here has been
    checked against the paper. The two that are marked (*) were chosen by comparison with the
    published scores, so agreement with those is no independent evidence for them.

    - EW's bins (*) divide the training range. Their default number was chosen from 2, 3, 4, 5 and
      10.
    - ME's bins come from Fayyad and Irani's (1993) recursive discretisation, with each distinct
      ranking as a class. If no feature gets a cut, as can happen when unobserved labels multiply
      the classes, the top label is the class instead. ME learns little where nearly every row has a
      ranking of its own, because its cuts then follow noise.
    - A rule's ranking is the Borda consensus of the rows that match it. It need not occur in the
      data, and it is complete even if those rows are not.
    - A row's similarity to that ranking is taken over the pairs that the row orders. Rows that
      order no pair are left out.
    - A rule's confidence is the mean similarity of its rows. The minimum confidence starts at 100%,
      and falls in steps of 5 points until the rules cover 95% of the rows.
    - A rule has at most 4 conditions (*).
    - For each length above one, at most 150 sets of features are tried: the extensions of the
      shorter sets whose rules give the rows the most confidence. With up to 9 features, that is
      every set.
    - Of more than 50,000 rows, a fixed sample of 50,000 is mined.

    The last three bounds let the search finish on the two datasets for which the published scores
    lack a figure.

    References
    ----------
    .. [1] C. R. de Sa, C. Soares, A. M. Jorge, P. Azevedo and J. Costa, "Mining association rules
           for label ranking", PAKDD, 2011. doi:10.1007/978-3-642-20847-8_36

    Examples
    --------
    >>> from mlplr import AprioriRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> ranker = AprioriRanker(discretization="width", bins=3).fit(data.X, data.y)
    >>> ranker.predict(data.X[:1])
    array([[1, 2, 3]])
    """

    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"min_support": (0.001, 0.01, 0.03)}
    _rules: ClassVar[dict[str, Rule]] = {
        "discretization": one_of("width", "entropy"),
        "bins": integer(2, MAX_COUNT),
        "min_support": number(0, 1),
    }
    _slow_from_n_labels = 100

    def __init__(
        self, *, discretization: str = "entropy", bins: int = 4, min_support: float = 0.001
    ) -> None:
        self.discretization = discretization
        self.bins = bins
        self.min_support = min_support

    def _fit(self, X: Floats, y: Floats) -> None:
        y = self._complete_duels(X, y)
        self.default_votes_ = borda_votes(y).mean(axis=0)
        rows = np.flatnonzero(orders_a_pair(y))
        if len(rows) > MAX_ROWS:
            rows = np.random.RandomState(0).choice(rows, MAX_ROWS, replace=False)
        if self.discretization == "width":
            self.cuts_ = [equal_width_cuts(column, self.bins) for column in X.T]
        else:
            self.cuts_ = _entropy_cuts(X[rows], y[rows])
        rules = mine_rules(bin_indices(X[rows], self.cuts_), y[rows], self.min_support)
        self.rule_attributes_ = rules.features
        self.rule_bins_ = rules.bins
        self.rule_positions_ = rules.positions

    def _scores(self, X: Floats) -> Floats:
        X_binned = bin_indices(X, self.cuts_)
        rule_of_row = _first_matching_rule(X_binned, self.rule_attributes_, self.rule_bins_)
        has_rule = rule_of_row != NO_RULE
        positions = self.rule_positions_[rule_of_row[has_rule]]
        n_labels = len(self.default_votes_)
        scores = np.tile(self.default_votes_, (len(X), 1))
        scores[has_rule] = n_labels + 1 - positions  # Borda votes, like the default.
        return scores

    def _check_loaded(self, n_features: int) -> None:
        n_rules = len(self.rule_attributes_)
        require(len(self.cuts_) == n_features)
        require_indices(self.rule_attributes_, 0, n_features)
        require(self.rule_bins_.shape == self.rule_attributes_.shape)
        require(self.rule_positions_.shape == (n_rules, len(self.label_names_)))


def _entropy_cuts(X: Floats, y: Floats) -> list[Floats]:
    """Return each feature's minimum-entropy cuts, with each distinct ranking as a class.

    If that gives no feature any cut, a row's class is its top label instead.
    """
    positions = np.nan_to_num(mean_positions(y), nan=np.inf)  # Unobserved labels come last.
    _, ranking_of_row = np.unique(positions, axis=0, return_inverse=True)
    cuts = [minimum_entropy_cuts(column, ranking_of_row.ravel()) for column in X.T]
    if any(len(feature_cuts) for feature_cuts in cuts):
        return cuts
    top_label = positions.argmin(axis=1)
    return [minimum_entropy_cuts(column, top_label) for column in X.T]


@kernel
def _first_matching_rule(X_binned: Ints, rule_features: Ints, rule_bins: Ints) -> Ints:
    """Return the index of the first rule that matches each row, or NO_RULE: shape (n_samples,)."""
    n_rules, n_conditions = rule_bins.shape
    rule_of_row = np.full(len(X_binned), NO_RULE)
    for row in range(len(X_binned)):
        for rule in range(n_rules):
            for condition in range(n_conditions):
                feature = rule_features[rule, condition]
                if X_binned[row, feature] != rule_bins[rule, condition]:
                    break
            else:  # Every condition holds.
                rule_of_row[row] = rule
                break
    return rule_of_row
