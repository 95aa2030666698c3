"""Extremely randomised trees on the positions (Geurts, Ernst and Wehenkel 2006)."""

from functools import partial
from typing import Any, ClassVar

from mlplr.arrays import Floats
from mlplr.rankers.base import generator
from mlplr.rankers.base.pairs import in_blocks, majority_scores
from mlplr.rankers.base.picks import PickingRanker
from mlplr.rankers.base.rows import Rows
from mlplr.rankers.parameters import OBJECTIVE, Rule, between, either, one_of, whole
from mlplr.rankers.picking import Learner, best_chances, expected_scores, fit_picker
from mlplr.rankers.picking.models import fit_trees
from mlplr.rankers.trees.votes import forest_odds, forest_outcomes, grow_forest, least_leaf


class ForestRanker(PickingRanker):
    """Extra trees whose leaves vote on each pair of labels (Geurts, Ernst and Wehenkel 2006).

    trees: how many to grow.
    leaf_size: the fewest rows in a leaf. "auto" raises it from 1 for large or incomplete data.
    attribute_share: the share of the attributes that is tried at each split.
    objective: "tau" for a strict order, and "tau_x" for one with ties. Under "regret" the trees are
        grown on the scores, and their leaves average them.
    random_state: a seed for every random choice.

    forest_, picker_: the trees as plain arrays; the latter under "regret".
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "trees": whole(1),
        "leaf_size": either(one_of("auto"), whole(1)),
        "attribute_share": between(0, 1),
        "objective": OBJECTIVE,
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
        objective: str = "tau",
        random_state: Any = None,
    ) -> None:
        self.trees = trees
        self.leaf_size = leaf_size
        self.attribute_share = attribute_share
        self.objective = objective
        self.random_state = random_state

    def _fit_rows(self, rows: Rows) -> None:
        rng = generator(self.random_state)
        least = max(least_leaf(rows.y), 2 if self.objective == "regret" else 1)
        settings: dict[str, Any] = {
            "trees": self.trees,
            "leaf_size": least if self.leaf_size == "auto" else int(self.leaf_size),
            "attribute_share": self.attribute_share,
        }
        if self.objective == "regret":
            self.picker_ = fit_picker(rows, {"trees": Learner(partial(fit_trees, **settings))}, rng)
        else:
            ties = self.objective == "tau_x"
            self.forest_ = grow_forest(rows.X, rows.y, rng, ties=ties, **settings)

    def _outcomes(self, X: Floats) -> Floats:
        return forest_outcomes(self.forest_, X)

    def _chances(self, X: Floats, among: list[int]) -> Floats:
        return best_chances(self.picker_, X, among)

    def _scores(self, X: Floats) -> Floats:
        if self.objective == "regret":
            return expected_scores(self.picker_, X)
        labels = len(self.label_names_)
        return in_blocks(
            lambda rows: majority_scores(forest_odds(self.forest_, rows), labels), X, labels
        )
