"""The table from a method's name to its estimator, whose module is imported when first used."""

from pkgutil import resolve_name
from typing import Any, NamedTuple


class MethodEntry(NamedTuple):
    """What a value of ``--method`` stands for."""

    estimator: str  # "module:Class", where the module is in `mlplr.rankers`
    summary: str  # the line that `mlplr methods` shows
    # The parameters that the method's name sets. Nothing changes this dict, so it can be shared.
    fixed: dict[str, Any] = {}  # noqa: RUF012
    unused: tuple[str, ...] = ()  # the parameters of the class that have no effect on this method


def _mlp_entry(approach: str, signal: str) -> MethodEntry:
    unused = () if approach == "CA" else ("mix",)
    return MethodEntry("mlp:MLPLabelRanker", f"MLP-LR: {signal}", {"approach": approach}, unused)


def _apriori_entry(discretization: str, binning: str) -> MethodEntry:
    summary = f"association rules on {binning} bins"
    fixed = {"discretization": discretization}
    unused = () if discretization == "width" else ("bins",)
    return MethodEntry("apriori:AprioriRanker", summary, fixed, unused)


METHODS = {
    "GA": _mlp_entry("GA", "the ranking's error"),
    "LA": _mlp_entry("LA", "each label's position error"),
    "CA": _mlp_entry("CA", "both errors, multiplied"),
    "WSGA": _mlp_entry("WSGA", "GA, signed by mean weight"),
    "SSGA": _mlp_entry("SSGA", "GA, signed by output"),
    "IWSGA": _mlp_entry("IWSGA", "GA, signed for each weight"),
    "CC": MethodEntry("constraint:ConstraintRanker", "constraint classification"),
    "IBLR": MethodEntry("neighbors:NeighborsRanker", "nearest neighbours"),
    "LRT": MethodEntry("tree:TreeRanker", "label ranking tree"),
    "EW": _apriori_entry("width", "equal-width"),
    "ME": _apriori_entry("entropy", "minimum-entropy"),
    "NB": MethodEntry("bayes:NaiveBayesRanker", "naive Bayes on the training rankings"),
    "IB-PL": MethodEntry("plackett_luce:PlackettLuceRanker", "Plackett-Luce on nearest neighbours"),
    "RPC": MethodEntry("pairwise:PairwiseRanker", "a classifier for each label pair"),
    "labelwise": MethodEntry("labelwise:LabelwiseRanker", "a random forest for each label"),
    "forest": MethodEntry("forest:ForestRanker", "extra trees on the positions"),
    "long-forest": MethodEntry("long_forest:LongForestRanker", "a random forest on the long table"),
    "gp": MethodEntry("gaussian_process:GaussianProcessRanker", "a Gaussian process over cells"),
    "constant": MethodEntry("constant:ConstantRanker", "the training rows' consensus"),
    "deep": MethodEntry("deep:DeepLabelRanker", "a self-tuning ensemble of networks"),
    "auto": MethodEntry("auto:AutoRanker", "an ensemble of networks, trees, linear models"),
}

_ESTIMATOR_PATHS = [entry.estimator for entry in METHODS.values()] + ["tuning:TunedRanker"]
# Every public estimator, from the name of its class to its full "module:Class" path.
ESTIMATORS = {path.partition(":")[2]: f"mlplr.rankers.{path}" for path in _ESTIMATOR_PATHS}


def load_estimator(name: str) -> Any:
    """Import and return an estimator class, given its own name or that of a method."""
    if name in ESTIMATORS:
        return resolve_name(ESTIMATORS[name])
    return resolve_name(f"mlplr.rankers.{METHODS[name].estimator}")
