"""The one table from a method's name to its estimator. A module is imported when first used."""

from pkgutil import resolve_name
from typing import Any, NamedTuple


class MethodEntry(NamedTuple):
    estimator: str
    summary: str
    fixed: dict[str, Any] = {}  # noqa: RUF012  (never changed)
    unused: tuple[str, ...] = ()  # Parameters of the class that do nothing for this method.


def _paper(approach: str, signal: str) -> MethodEntry:
    unused = () if approach == "CA" else ("mix",)
    return MethodEntry("mlp:MLPLabelRanker", f"MLP-LR: {signal}", {"approach": approach}, unused)


def _rules(discretization: str, bins: str) -> MethodEntry:
    fixed = {"discretization": discretization}
    unused = () if discretization == "width" else ("bins",)
    return MethodEntry("apriori:AprioriRanker", f"association rules on {bins} bins", fixed, unused)


METHODS = {
    "GA": _paper("GA", "the ranking's error"),
    "LA": _paper("LA", "each label's position error"),
    "CA": _paper("CA", "both errors, multiplied"),
    "WSGA": _paper("WSGA", "GA, signed by mean weight"),
    "SSGA": _paper("SSGA", "GA, signed by output"),
    "IWSGA": _paper("IWSGA", "GA, signed for each weight"),
    "CC": MethodEntry("constraint:ConstraintRanker", "constraint classification"),
    "IBLR": MethodEntry("neighbors:NeighborsRanker", "nearest neighbours"),
    "LRT": MethodEntry("tree:TreeRanker", "label ranking tree"),
    "EW": _rules("width", "equal-width"),
    "ME": _rules("entropy", "minimum-entropy"),
    "NB": MethodEntry("bayes:NaiveBayesRanker", "naive Bayes on the training rankings"),
    "IB-PL": MethodEntry("plackett_luce:PlackettLuceRanker", "Plackett-Luce on nearest neighbours"),
    "RPC": MethodEntry("pairwise:PairwiseRanker", "a classifier for each label pair"),
    "labelwise": MethodEntry("labelwise:LabelwiseRanker", "a random forest for each label"),
    "forest": MethodEntry("forest:ForestRanker", "extra trees on the positions"),
    "constant": MethodEntry("constant:ConstantRanker", "the training rows' consensus"),
    "deep": MethodEntry("deep:DeepLabelRanker", "modern networks that tune themselves"),
    "auto": MethodEntry("auto:AutoRanker", "a blend of networks, trees and linear models"),
}

# Every public estimator, from its class name to where it lives.
ESTIMATORS = {
    place.partition(":")[2]: f"mlplr.rankers.{place}"
    for place in [*(entry.estimator for entry in METHODS.values()), "tuning:TunedRanker"]
}


def load_estimator(name: str) -> Any:
    """The class of a method, or of a class name."""
    return resolve_name(ESTIMATORS.get(name) or f"mlplr.rankers.{METHODS[name].estimator}")
