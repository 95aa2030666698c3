"""LRT: the label ranking tree (Cheng, Huehn and Huellermeier 2009).

The paper splits so as to maximise the children's Mallows spread, which is infinite for any pure
child. This tree minimises their disagreement instead: a pair of labels that w rows order one way
and l rows the other adds w l / (w + l). Ties and gaps order nothing, and so add nothing.
"""

from typing import Any, ClassVar

import numpy as np

from mlplr._arrays import Floats, Ints
from mlplr._stored import require
from mlplr.learners.forest.trees import check_splits
from mlplr.learners.ranking_tree import (
    LEAF,
    grow_tree,
)
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.parameters import MAX_NODE, Rule, either, one_of, whole
from mlplr.rankings.consensus import MAX_RECOUNTS, consensus_votes
from mlplr.rankings.positions import mean_positions


class TreeRanker(LabelRanker):
    """LRT: an unpruned tree whose leaves predict their rows' consensus (Cheng et al. 2009).

    min_split: a node of fewer rows is a leaf. By default it is twice the number of labels.

    attribute_, threshold_, left_child_: each node's split. The right child follows the left.
    leaf_votes_: each leaf's Borda votes.
    """

    _slow_from = 60
    _rules: ClassVar[dict[str, Rule]] = {"min_split": either(whole(2, MAX_NODE), one_of(None))}
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {"min_split": (None, 2, 30, 100)}

    def __init__(self, *, min_split: int | None = None) -> None:
        self.min_split = min_split

    def _fit(self, X: Floats, y: Floats) -> None:
        positions, columns = mean_positions(y), np.ascontiguousarray(X.T)
        pairs = np.column_stack(np.triu_indices(y.shape[1], 1))
        min_split = int(self.min_split or 2 * y.shape[1])
        order = columns.argsort(axis=1).astype(np.uint32)
        columns = np.take_along_axis(columns, order, axis=1)
        self.attribute_, self.threshold_, self.left_child_, nodes = grow_tree(
            columns, order, positions.astype(np.float32), pairs, min_split
        )
        leaves = self._among_leaves(nodes)
        members = leaves.argsort(kind="stable")
        bounds = np.append(0, np.bincount(leaves).cumsum())
        self.leaf_votes_ = consensus_votes(
            positions, members, np.ones(len(X)), bounds, MAX_RECOUNTS
        )

    def _scores(self, X: Floats) -> Floats:
        return self.leaf_votes_[self._leaves(X)]

    def _check_loaded(self, n_features: int) -> None:
        children = self.left_child_[:, None] + np.arange(2)
        check_splits(self.attribute_, self.threshold_, children, n_features)
        require(len(self.leaf_votes_) == np.sum(self.attribute_ == LEAF))

    def _leaves(self, X: Floats) -> Ints:
        nodes, rows = np.zeros(len(X), np.intp), np.arange(len(X))
        while len(rows := rows[self.attribute_[nodes[rows]] != LEAF]):
            at = nodes[rows]
            goes_right = X[rows, self.attribute_[at]] > self.threshold_[at]
            nodes[rows] = self.left_child_[at] + goes_right
        return self._among_leaves(nodes)

    def _among_leaves(self, nodes: Ints) -> Ints:
        leaves: Ints = np.cumsum(self.attribute_ == LEAF)[nodes] - 1
        return leaves
