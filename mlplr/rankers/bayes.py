"""`NaiveBayesRanker`: naive Bayes for label ranking, the method NB."""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints, in_blocks
from mlplr._stored import require
from mlplr.preprocessing.discretization import bin_indices, equal_width_cuts
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.parameters import MAX_COUNT, Rule, integer
from mlplr.rankings.aggregation import borda_votes
from mlplr.rankings.consensus import orders_a_pair

MAX_CLASSES = 1000
# Additive smoothing: each bin gets one more row, with a similarity of 0.5 (a correlation of 0).
SMOOTHING = 0.5
MIN_NORM = 1e-9  # It keeps a ranking that ties all labels from dividing by zero.


class NaiveBayesRanker(DuelAwareRanker):
    """Naive Bayes (NB) on binned features, whose classes are the distinct training rankings.

    Similarity takes the place of frequency: a row counts towards a class by the Spearman
    correlation of their rankings, rescaled to run from 0 to 1. The prediction is the class with the
    highest posterior probability.

    Parameters
    ----------
    bins : int, default=10
        The number of equal-width bins for each feature, from 2 to 10,000. More bins follow a
        feature more closely, but leave fewer rows in each.

    Attributes
    ----------
    cuts_ : list of ndarray
        The inner bin edges of each preprocessed feature, as z-scores.
    votes_ : ndarray of shape (n_classes, n_labels)
        The classes, as Borda votes. At most the 1,000 most frequent rankings are kept.
    log_prior_ : ndarray of shape (n_classes,)
        The log-prior of each class, up to a constant.
    log_likelihoods_ : list of ndarray of shape (n_bins, n_classes)
        For each feature, the log-probability of each bin given each class.

    Notes
    -----
    This implementation was written without the full text of the paper [1]_, and none of its
    settings has been checked against it. For smoothing, each bin holds one more row, with a
    similarity of 1/2. In an incomplete ranking, an unobserved label takes the middle position.

    References
    ----------
    .. [1] A. Aiguzhinov, C. Soares and A. P. Serra, "A similarity-based adaptation of naive Bayes
           for label ranking: application to the metalearning problem of algorithm
           recommendation", Discovery Science, 2010.

    Examples
    --------
    >>> from mlplr import NaiveBayesRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> NaiveBayesRanker().fit(data.X, data.y).predict(data.X[:1])
    array([[1, 2, 3]])
    """

    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"bins": (3, 5, 10, 20)}
    _rules: ClassVar[dict[str, Rule]] = {"bins": integer(2, MAX_COUNT)}

    def __init__(self, *, bins: int = 10) -> None:
        self.bins = bins

    def _fit(self, X: Floats, y: Floats) -> None:
        y = self._complete_duels(X, y)
        self.cuts_ = [equal_width_cuts(column, self.bins) for column in X.T]
        is_informative = orders_a_pair(y)
        if is_informative.any():
            X = X[is_informative]
            y = y[is_informative]
        votes = borda_votes(y)
        self.votes_ = _most_frequent_rankings(votes)

        row_vectors = _unit_vectors(votes)
        class_vectors = _unit_vectors(self.votes_)
        self.log_likelihoods_ = [
            _log_likelihoods(bin_of_row, len(cuts) + 1, row_vectors, class_vectors)
            for bin_of_row, cuts in zip(bin_indices(X, self.cuts_).T, self.cuts_, strict=True)
        ]
        mean_correlations = class_vectors @ row_vectors.mean(axis=0)
        self.log_prior_ = np.log((1 + mean_correlations) / 2)

    def _scores(self, X: Floats) -> Floats:
        return in_blocks(self._votes_of_likeliest_class, X, len(self.votes_))

    def _votes_of_likeliest_class(self, X: Floats) -> Floats:
        log_posterior = np.tile(self.log_prior_, (len(X), 1))
        columns = bin_indices(X, self.cuts_).T
        for bin_of_row, log_likelihoods in zip(columns, self.log_likelihoods_, strict=True):
            log_posterior += log_likelihoods[bin_of_row]
        return np.asarray(self.votes_[log_posterior.argmax(axis=1)])

    def _check_loaded(self, n_features: int) -> None:
        shapes = [(len(cuts) + 1, len(self.votes_)) for cuts in self.cuts_]
        require(len(shapes) == n_features)
        require(shapes == [table.shape for table in self.log_likelihoods_])


def _most_frequent_rankings(votes: Floats) -> Floats:
    """Return at most MAX_CLASSES distinct rows of `votes`: most frequent first, then first seen."""
    distinct, first_row, counts = np.unique(votes, axis=0, return_index=True, return_counts=True)
    order = np.lexsort([first_row, -counts])
    return np.asarray(distinct[order[:MAX_CLASSES]])


def _unit_vectors(votes: Floats) -> Floats:
    """Centre and normalise each row, so that the dot product of two rows is their correlation."""
    centred = votes - votes.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.asarray(centred / np.maximum(norms, MIN_NORM))


def _log_likelihoods(
    bin_of_row: Ints, n_bins: int, row_vectors: Floats, class_vectors: Floats
) -> Floats:
    """Return log P(bin | class) for one feature, of shape (n_bins, n_classes)."""
    # A correlation is a dot product, so the rows of a bin can be summed first.
    vector_sums = np.zeros((n_bins, row_vectors.shape[1]))
    np.add.at(vector_sums, bin_of_row, row_vectors)
    bin_sizes = np.zeros((n_bins, 1))
    np.add.at(bin_sizes, bin_of_row, 1)
    # This sums each row's similarity to the class, (1 + correlation) / 2.
    similarity = (bin_sizes + vector_sums @ class_vectors.T) / 2 + SMOOTHING
    return np.asarray(np.log(similarity / similarity.sum(axis=0)))
