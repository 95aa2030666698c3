"""Whether a ranker that came from a file is fit to predict.

Kernels check no bounds, so each index that one will follow is checked here, and each tree must
lead downward. A trial prediction then finds whatever is missing or of the wrong shape.
"""

import math
import warnings
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mlplr.models.prediction_table import predict_table
from mlplr.rankers.base.ranker import LabelRanker
from mlplr.rankers.ensemble.selection import varying_attributes


def check_model(ranker: Any) -> None:
    """Raises an exception, of any kind, if the ranker is damaged."""
    _require(isinstance(ranker, LabelRanker))
    _check_names(ranker)
    rows = pd.DataFrame(np.nan, range(2), _features(ranker))
    state = vars(ranker)
    with warnings.catch_warnings(action="ignore"):
        width = ranker.preparation_.transform(rows).shape[1]
        list(ranker.preparation_.surprises(rows))
        if "best_ranker_" in state:
            check_model(ranker.best_ranker_)
        for name in state.keys() & _CHECKS:
            _CHECKS[name](ranker, width)
        _check_parts(ranker, width)
        _try_out(ranker, rows)


def _features(ranker: Any) -> Any:
    return getattr(ranker, "feature_names_in_", range(ranker.n_features_in_))


def _check_names(ranker: Any) -> None:
    labels, preparation = ranker.label_names_, ranker.preparation_
    texts, count = preparation.text_columns, ranker.n_features_in_
    _require(isinstance(labels, list) and len(labels) > 1 and type(count) is int)
    _require(len(_features(ranker)) == count == len(preparation.mean) + len(texts))
    _require(preparation.mean.shape == preparation.gain.shape and texts == sorted(set(texts)))
    _require(np.isfinite([preparation.mean, preparation.gain]).all())
    _require(all(type(column) is int and 0 <= column < count for column in texts))
    _require(not isinstance(ranker.id_name_, dict | list | np.ndarray))
    schema = ranker.schema_
    words = [labels, getattr(ranker, "feature_names_in_", []), schema.missing, schema.label_columns]
    words += schema.id_values.values()
    _require(all(isinstance(word, str) for each in words + preparation.categories for word in each))


def _check_parts(ranker: Any, width: int) -> None:
    """The forests and networks, wherever they lie."""
    if "picker_" in vars(ranker):
        width = int(varying_attributes(ranker.picker_).sum())
    pairs = math.comb(labels := len(ranker.label_names_), 2)
    for part in _dicts(vars(ranker)):
        if "sizes" in part:
            _check_network(part["sizes"], part["parameters"])
        if "links" in part:
            _check_forest(part, width)
        if "rankings" in part:
            _require(part["rankings"].shape[1:] == (labels,))
            _require(
                part["prior"].shape == ((3, pairs) if ranker.objective == "tau_x" else (pairs,))
            )
        for table in part.keys() & {"rankings", "merits", "values", "table"}:
            if "kinds" in (forest := part.get("forest", part)):
                _require(_are_indices(forest["kinds"], 0, len(part[table])))
                _require(np.isfinite(part[table]).all())


def _dicts(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = [each for name, each in value.items() if name != "best_params_"]
    for each in value if isinstance(value, list | tuple) else ():
        yield from _dicts(each)


def _check_network(sizes: Any, parameters: Any) -> None:
    _require(len(sizes) > 1 and _are_indices(sizes, 0, 2**31))
    layers = sum((inputs + 1) * units for inputs, units in pairwise(sizes.tolist()))
    _require(parameters.shape == (layers + (len(sizes) > 2) * int(sizes[0]) * int(sizes[-1]),))


def _check_forest(forest: dict[str, Any], width: int) -> None:
    attribute, links, kinds = forest["attribute"], forest["links"], forest["kinds"]
    _check_splits(attribute, forest["threshold"], links, max(width, 1))
    _require(len(forest["roots"]) and _are_indices(forest["roots"], 0, len(attribute)))
    _require(forest["shares"].shape == kinds.shape and (forest["shares"] > 0).all())
    starts, stops = links[attribute < 0].T
    _require(_are_indices(starts, 0, stops) and _are_indices(stops, 0, len(kinds) + 1))


def _check_splits(attribute: Any, threshold: Any, children: Any, width: int) -> None:
    nodes = len(attribute)
    _require(attribute.shape == threshold.shape == (nodes,) and children.shape == (nodes, 2))
    _require(_are_indices(attribute, -1, width) and not np.isnan(threshold).any())
    splits = np.flatnonzero(attribute >= 0)
    _require(_are_indices(children[splits], splits[:, None] + 1, nodes))


def _check_tree(ranker: Any, width: int) -> None:
    children = ranker.left_child_[:, None] + np.arange(2)
    _check_splits(ranker.attribute_, ranker.threshold_, children, width)
    _require(len(ranker.leaf_votes_) == np.sum(ranker.attribute_ < 0))


def _check_neighbours(ranker: Any, width: int) -> None:
    positions, labels = ranker.positions_, len(ranker.label_names_)
    _require(positions.shape == (len(ranker.points_), labels))
    _require(not ((positions < 1) | (positions > labels)).any())


def _check_rules(ranker: Any, width: int) -> None:
    attributes = ranker.rule_attributes_
    _require(len(ranker.cuts_) == width and _are_indices(attributes, 0, width))
    _require(attributes.shape == ranker.rule_bins_.shape)
    _require(ranker.rule_positions_.shape == (len(attributes), len(ranker.label_names_)))


def _check_likelihoods(ranker: Any, width: int) -> None:
    shapes = [(len(cuts) + 1, len(ranker.votes_)) for cuts in ranker.cuts_]
    _require(len(shapes) == width and shapes == [each.shape for each in ranker.log_likelihoods_])


# By an attribute without which that kind of ranker cannot predict.
_CHECKS = {
    "attribute_": _check_tree,
    "positions_": _check_neighbours,
    "rule_attributes_": _check_rules,
    "log_likelihoods_": _check_likelihoods,
}


def _try_out(ranker: Any, rows: pd.DataFrame) -> None:
    has = {"chances": "predict_first_proba", "expected": "predict_expected"}
    asked: dict[str, Any] = {name: hasattr(ranker, method) for name, method in has.items()}
    table = predict_table(ranker, rows, scores=True, **asked)
    unobserved = ranker.unobserved_labels_
    _require(isinstance(unobserved, list) and set(unobserved) <= set(ranker.label_names_))
    may_be_empty = [f"expected {label}" for label in unobserved]
    _require(table.drop(columns=may_be_empty, errors="ignore").notna().all(axis=None))


def _are_indices(values: Any, least: Any, beyond: Any) -> bool:
    return bool(values.dtype.kind in "iu" and ((least <= values) & (values < beyond)).all())


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("the parts of the model do not fit together")
