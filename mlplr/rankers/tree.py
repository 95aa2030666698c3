"""`TreeRanker`: the label ranking tree, the method LRT."""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._stored import require
from mlplr.learners.forest.trees import LEAF, check_splits
from mlplr.learners.ranking_tree import grow_tree
from mlplr.rankers.base.duels import DuelAwareRanker
from mlplr.rankers.parameters import MAX_NODE_SIZE, Rule, either, integer, one_of
from mlplr.rankings.consensus import MAX_RECOUNTS, consensus_votes
from mlplr.rankings.positions import mean_positions


class TreeRanker(DuelAwareRanker):
    """The label ranking tree (LRT): an unpruned tree whose leaves predict their rows' consensus.

    Parameters
    ----------
    min_split : int or None, default=None
        The fewest rows that a node needs in order to be split, from 2 up, like scikit-learn's
        `min_samples_split`. Higher values give a smaller tree. None means twice the number of
        labels.

    Attributes
    ----------
    attribute_ : ndarray of shape (n_nodes,)
        The preprocessed feature on which each node splits, or -1 for a leaf. Node 0 is the root.
    threshold_ : ndarray of shape (n_nodes,)
        A row goes to the right child if that feature exceeds this.
    left_child_ : ndarray of shape (n_nodes,)
        The index of each node's left child. The right child has the next index.
    leaf_votes_ : ndarray of shape (n_leaves, n_labels)
        The consensus of each leaf, as mean Borda votes.

    Notes
    -----
    This implementation was written without the paper's full text.

    Cheng et al. [1]_ split so as to maximise the children's Mallows concentration (their "spread"),
    which is infinite for any pure child. This tree minimises the children's disagreement instead: a
    pair of labels that w rows order one way and l rows the other adds ``w * l / (w + l)``. Tied and
    unobserved labels add nothing.

    A threshold lies midway between two adjacent values. Of equal splits, the first feature and the
    lowest threshold win. A node is a leaf if it has fewer than `min_split` rows, or if no split
    lowers the disagreement. Its consensus is the Borda count that `NeighborsRanker` describes.

    References
    ----------
    .. [1] W. Cheng, J. Huehn and E. Huellermeier, "Decision tree and instance-based learning for
           label ranking", ICML, 161-168, 2009.

    Examples
    --------
    >>> from mlplr import TreeRanker, load_dataset
    >>> data = load_dataset("iris")
    >>> TreeRanker().fit(data.X, data.y).predict(data.X[:1])
    array([[1, 2, 3]])
    """

    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"min_split": (None, 2, 30, 100)}
    _rules: ClassVar[dict[str, Rule]] = {
        "min_split": either(integer(2, MAX_NODE_SIZE), one_of(None))
    }
    _slow_from_n_labels = 60

    def __init__(self, *, min_split: int | None = None) -> None:
        self.min_split = min_split

    def _fit(self, X: Floats, y: Floats) -> None:
        y = self._complete_duels(X, y)
        n_samples, n_labels = y.shape
        positions = mean_positions(y)
        label_pairs = np.column_stack(np.triu_indices(n_labels, 1))
        min_split = int(self.min_split or 2 * n_labels)

        # The tree grows on presorted features. Both arrays have shape (n_features, n_samples).
        columns = np.ascontiguousarray(X.T)
        row_order = columns.argsort(axis=1).astype(np.uint32)
        columns = np.take_along_axis(columns, row_order, axis=1)
        self.attribute_, self.threshold_, self.left_child_, node_of_row = grow_tree(
            columns, row_order, positions.astype(np.float32), label_pairs, min_split
        )

        leaf_of_row = self._leaf_indices(node_of_row)
        rows_by_leaf = leaf_of_row.argsort(kind="stable")
        leaf_bounds = np.append(0, np.bincount(leaf_of_row).cumsum())
        row_weights = np.ones(n_samples)
        # A recount fills in incomplete rankings from the consensus so far, and counts again.
        self.leaf_votes_ = consensus_votes(
            positions, rows_by_leaf, row_weights, leaf_bounds, MAX_RECOUNTS
        )

    def _scores(self, X: Floats) -> Floats:
        return self.leaf_votes_[self._leaf_indices(self._apply(X))]

    def _check_loaded(self, n_features: int) -> None:
        children = self.left_child_[:, None] + np.arange(2)
        check_splits(self.attribute_, self.threshold_, children, n_features)
        require(len(self.leaf_votes_) == np.sum(self.attribute_ == LEAF))

    def _apply(self, X: Floats) -> Ints:
        """Return the node at which each row ends, of shape (n_samples,)."""
        node_of_row = np.zeros(len(X), np.intp)
        rows = np.arange(len(X))  # those that are still descending, one level in each pass
        while True:
            is_at_split = self.attribute_[node_of_row[rows]] != LEAF
            rows = rows[is_at_split]
            if not len(rows):
                return node_of_row
            nodes = node_of_row[rows]
            goes_right = X[rows, self.attribute_[nodes]] > self.threshold_[nodes]
            left_child = self.left_child_[nodes]
            node_of_row[rows] = np.where(goes_right, left_child + 1, left_child)

    def _leaf_indices(self, nodes: Ints) -> Ints:
        """Turn the indices of leaves among all nodes into their indices among the leaves."""
        n_leaves_so_far = np.cumsum(self.attribute_ == LEAF)
        return np.asarray(n_leaves_so_far[nodes] - 1)
