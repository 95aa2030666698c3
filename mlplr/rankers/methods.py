"""The one table from a method's name to its estimator. A module is imported when first used."""

from pkgutil import resolve_name
from typing import Any, NamedTuple


class Listing(NamedTuple):
    estimator: str
    summary: str
    fixed: dict[str, Any] = {}  # noqa: RUF012  (never changed)
    unused: tuple[str, ...] = ()  # Parameters of the class that do nothing for this method.


def _paper(approach: str, signal: str) -> Listing:
    unused = () if approach == "CA" else ("mix",)
    return Listing("mlp:MLPLabelRanker", f"MLP-LR: {signal}", {"approach": approach}, unused)


def _rules(discretization: str, bins: str) -> Listing:
    fixed = {"discretization": discretization}
    unused = () if discretization == "width" else ("bins",)
    return Listing("apriori:AprioriRanker", f"association rules on {bins} bins", fixed, unused)


METHODS = {
    "GA": _paper("GA", "the ranking's error"),
    "LA": _paper("LA", "each label's position error"),
    "CA": _paper("CA", "both errors, multiplied"),
    "WSGA": _paper("WSGA", "GA, signed by mean weight"),
    "SSGA": _paper("SSGA", "GA, signed by output"),
    "IWSGA": _paper("IWSGA", "GA, signed for each weight"),
    "CC": Listing("constraint:ConstraintRanker", "constraint classification"),
    "IBLR": Listing("neighbors:NeighborsRanker", "nearest neighbours"),
    "LRT": Listing("tree:TreeRanker", "label ranking tree"),
    "EW": _rules("width", "equal-width"),
    "ME": _rules("entropy", "minimum-entropy"),
    "NB": Listing("bayes:NaiveBayesRanker", "naive Bayes on the training rankings"),
    "IB-PL": Listing("plackett_luce:PlackettLuceRanker", "Plackett-Luce on nearest neighbours"),
    "RPC": Listing("pairwise:PairwiseRanker", "a classifier for each label pair"),
    "labelwise": Listing("labelwise:LabelwiseRanker", "a random forest for each label"),
    "forest": Listing("forest:ForestRanker", "extra trees on the positions"),
    "constant": Listing("constant:ConstantRanker", "the training rows' consensus"),
    "deep": Listing("deep:DeepLabelRanker", "modern networks that tune themselves"),
    "auto": Listing("auto:AutoRanker", "a blend of networks, trees and linear models"),
}

# Every public estimator, from its class name to where it lives.
ESTIMATORS = {
    place.partition(":")[2]: f"mlplr.rankers.{place}"
    for place in [*(listing.estimator for listing in METHODS.values()), "tuning:TunedRanker"]
}


def load_estimator(name: str) -> Any:
    """The class of a method, or of a class name."""
    return resolve_name(ESTIMATORS.get(name) or f"mlplr.rankers.{METHODS[name].estimator}")
