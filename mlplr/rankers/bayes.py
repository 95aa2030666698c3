"""NB: naive Bayes for label ranking (Aiguzhinov, Soares and Serra 2010)."""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, in_blocks
from mlplr._stored import require
from mlplr.preprocessing.discretization import binned, equal_width_cuts
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.parameters import MAX_PARTS, Rule, whole
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.consensus import orders_a_pair

MAX_CLASSES = 1000
SMOOTHING = 0.5  # Each bin holds one imagined row, which is unrelated to every ranking.


class NaiveBayesRanker(LabelRanker):
    """NB: naive Bayes on binned attributes, whose classes are the training rankings.

    Similarity stands in for frequency (Aiguzhinov, Soares and Serra 2010): a row counts towards
    a class by their Spearman correlation, scaled to run from 0 to 1.

    bins: how many of equal width each attribute is cut into.

    cuts_: each attribute's bin edges, in deviations.
    votes_: the classes, as Borda votes. Of very many distinct rankings, the commonest 1,000.
    log_prior_, log_likelihoods_: each class's, and for each attribute each bin's by class.
    """

    _rules: ClassVar[dict[str, Rule]] = {"bins": whole(2, MAX_PARTS)}
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"bins": (3, 5, 10, 20)}

    def __init__(self, *, bins: int = 10) -> None:
        self.bins = bins

    def _fit(self, X: Floats, y: Floats) -> None:
        self.cuts_ = [equal_width_cuts(column, self.bins) for column in X.T]
        useful = orders_a_pair(y) if orders_a_pair(y).any() else slice(None)
        X, votes = X[useful], borda_votes(y[useful])
        distinct, first, counts = np.unique(votes, axis=0, return_index=True, return_counts=True)
        self.votes_ = distinct[np.lexsort([first, -counts])[:MAX_CLASSES]]
        rows, classes = _unit_vectors(votes), _unit_vectors(self.votes_)
        self.log_likelihoods_ = []
        for bins, cuts in zip(binned(X, self.cuts_).T, self.cuts_, strict=True):
            # The correlation is a dot product, so a bin's rows can be summed first.
            sums, sizes = np.zeros((len(cuts) + 1, y.shape[1])), np.zeros((len(cuts) + 1, 1))
            np.add.at(sums, bins, rows)
            np.add.at(sizes, bins, 1)
            similarity = (sizes + sums @ classes.T) / 2 + SMOOTHING
            self.log_likelihoods_.append(np.log(similarity / similarity.sum(axis=0)))
        self.log_prior_ = np.log((1 + classes @ rows.mean(axis=0)) / 2)

    def _scores(self, X: Floats) -> Floats:
        def likeliest(rows: Floats) -> Floats:
            posterior = np.tile(self.log_prior_, (len(rows), 1))
            for bins, table in zip(binned(rows, self.cuts_).T, self.log_likelihoods_, strict=True):
                posterior += table[bins]
            return np.asarray(self.votes_[posterior.argmax(axis=1)])

        return in_blocks(likeliest, X, len(self.votes_))

    def _check_loaded(self, n_features: int) -> None:
        shapes = [(len(cuts) + 1, len(self.votes_)) for cuts in self.cuts_]
        require(len(shapes) == n_features)
        require(shapes == [table.shape for table in self.log_likelihoods_])


def _unit_vectors(votes: Floats) -> Floats:
    centred = votes - votes.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9))
