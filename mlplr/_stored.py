"""The table of the dataclasses that fitted rankers hold, and checks for those read from a file.

Model files and pickles name each class by a tag, its key in `STORED_CLASSES`, so the class is free
to move. Once released, a tag and the names of its class's fields must never change.
"""

from dataclasses import fields
from pkgutil import resolve_name
from typing import Any

STORED_CLASSES = {
    "preparation": "mlplr.rankers.preparation:Preparation",
    "schema": "mlplr.io.schema:TableSchema",
    "forest": "mlplr.learners.forest.trees:Forest",
    "regression_forest": "mlplr.learners.forest.regression:RegressionForest",
    "voting_forest": "mlplr.learners.forest.voting:VotingForest",
    "utility_forest": "mlplr.learners.forest.utility:UtilityForest",
    "pairwise_logistic": "mlplr.learners.logistic:PairwiseLogistic",
    "encoding": "mlplr.learners.network.encoding:Encoding",
    "ranking_network": "mlplr.learners.network.ranking:RankingNetwork",
    "mean_regressor": "mlplr.learners.score_regression:MeanRegressor",
    "trees_regressor": "mlplr.learners.score_regression:TreesRegressor",
    "neighbors_regressor": "mlplr.learners.score_regression:NeighborsRegressor",
    "network_regressor": "mlplr.learners.score_regression:NetworkRegressor",
    "member": "mlplr.rankers.ensemble.stacking:Member",
    "selector": "mlplr.rankers.ensemble.selection:Selector",
    "score_range": "mlplr.rankers.rescaling:ScoreRange",
    "residual_model": "mlplr.rankers.residuals.model:ResidualModel",
    "updater": "mlplr.rankers.residuals.updating:Updater",
    "intervals": "mlplr.rankers.residuals.intervals:Intervals",
    "label_set": "mlplr.rankers.dyads.label_set:LabelSet",
    "feature_table": "mlplr.learners.dyads.features:FeatureTable",
    "part": "mlplr.learners.dyads.parts:Part",
    "prior": "mlplr.learners.dyads.prior:Prior",
    "centred_kernel": "mlplr.learners.dyads.prior:CentredKernel",
    "gaussian_process": "mlplr.learners.dyads.gaussian_process:GaussianProcess",
    "long_forest": "mlplr.learners.dyads.long_forest:LongForest",
    "stacked_win_shares": "mlplr.rankers.ensemble.stacking:StackedWinShares",
    "dyad_ensemble": "mlplr.rankers.dyads.ensemble:DyadEnsemble",
}
_TAGS = {path: tag for tag, path in STORED_CLASSES.items()}


class Stored:
    """Base of the dataclasses in `STORED_CLASSES`, whose fields hold plain data or one another."""

    def as_plain_data(self: Any) -> tuple[str, dict[str, Any]]:
        """Return the tag and the fields from which `restore` makes this object again."""
        tag = _TAGS[f"{type(self).__module__}:{type(self).__name__}"]
        return tag, {field.name: getattr(self, field.name) for field in fields(self)}

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, self.as_plain_data()


def restore(tag: str, values: dict[str, Any]) -> Any:
    """Make a stored object from its tag and its fields. Pickles name this function."""
    stored_class = resolve_name(STORED_CLASSES[tag])
    return stored_class(**values)


def require(condition: Any) -> None:
    """Assert a condition on a loaded model. Unlike `assert`, it also runs under `python -O`."""
    if not condition:
        raise ValueError("the parts of the model do not fit together")


def require_indices(values: Any, start: Any, stop: Any) -> None:
    """Require integers from `start` to below `stop`, since compiled code checks no bounds."""
    require(values.dtype.kind in "iu")
    require(((start <= values) & (values < stop)).all())
