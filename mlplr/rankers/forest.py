"""Extremely randomised trees on the positions (Geurts, Ernst and Wehenkel 2006)."""

from typing import Any, ClassVar

from mlplr.arrays import Floats
from mlplr.rankers.base import LabelRanker, generator
from mlplr.rankers.base.pairs import in_blocks, majority_scores
from mlplr.rankers.parameters import Rule, between, either, one_of, whole
from mlplr.rankers.trees.votes import forest_odds, grow_forest, least_leaf


class ForestRanker(LabelRanker):
    """Extra trees whose leaves vote on each pair of labels (Geurts, Ernst and Wehenkel 2006).

    trees: how many to grow.
    leaf_size: the fewest rows in a leaf. "auto" raises it from 1 for large or incomplete data.
    attribute_share: the share of the attributes that is tried at each split.
    random_state: a seed for every random choice.

    forest_: the trees, as plain arrays.
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "trees": whole(1),
        "leaf_size": either(one_of("auto"), whole(1)),
        "attribute_share": between(0, 1),
    }
    search_space: ClassVar[dict[str, tuple[Any, ...]]] = {
        "leaf_size": (1, 3, 10),
        "attribute_share": (0.3, 0.6, 1.0),
    }

    def __init__(
        self,
        *,
        trees: int = 100,
        leaf_size: int | str = "auto",
        attribute_share: float = 1.0,
        random_state: Any = None,
    ) -> None:
        self.trees = trees
        self.leaf_size = leaf_size
        self.attribute_share = attribute_share
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats) -> None:
        self.forest_ = grow_forest(
            X,
            y,
            generator(self.random_state),
            trees=self.trees,
            leaf_size=least_leaf(y) if self.leaf_size == "auto" else int(self.leaf_size),
            attribute_share=self.attribute_share,
        )

    def _scores(self, X: Floats) -> Floats:
        labels = len(self.label_names_)
        return in_blocks(
            lambda rows: majority_scores(forest_odds(self.forest_, rows), labels), X, labels
        )
