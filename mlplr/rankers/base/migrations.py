"""Upgrade the attributes of a ranker that release 1.0.0 or 1.1.0 pickled or saved.

Those releases stored fitted forests, networks and ensemble members as dicts. The keys of each dict
are now the fields of a class in `mlplr._stored`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mlplr._stored import restore
from mlplr.io.schema import TableSchema

_FOREST_KEYS = ("attribute", "threshold", "links", "kinds", "shares", "roots")
_TELLING_KEYS = ("kinds", "biases", "shares", "steps")  # Each of our dicts has one of these.
_REGRESSOR_TAGS = {
    "constant": "mean_regressor",
    "trees": "trees_regressor",
    "neighbours": "neighbors_regressor",
    "network": "network_regressor",
}


def upgraded_state(ranker_class: type, state: dict[str, Any]) -> dict[str, Any]:
    """Return the attributes of a stored ranker as this release would have set them."""
    is_fitted = "label_names_" in state
    if not is_fitted or "schema_" in state:
        return state
    state = {"unobserved_labels_": [], **state}
    # A third party's class may use the same attribute names for things of its own.
    is_ours = ranker_class.__module__.startswith("mlplr.")
    schema = _pop_schema(state) if is_ours else TableSchema()
    release = "1.1.0" if state["preparation_"].has_fixed_units else "1.0.0"
    state["schema_"] = replace(schema, old_release=release)
    for base in ranker_class.__mro__:
        if base.__module__.startswith("mlplr."):
            for name, upgrade in _UPGRADES.get(base.__name__, {}).items():
                if _is_old_part(state.get(name)):
                    state[name] = upgrade(state[name])
    return state


def _is_old_part(value: Any) -> bool:
    """Tell whether this is one of our dicts or a list of them, and not a subclass's own model."""
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and not first.keys().isdisjoint(_TELLING_KEYS)


def _pop_schema(state: dict[str, Any]) -> TableSchema:
    """Remove the attributes that `mlplr train` used to add, and return them as a schema."""
    markers = state.pop("missing_", "").split(",")
    return TableSchema(
        low_is_best=state.pop("low_is_best_", False),
        missing=tuple(marker.strip() for marker in markers if marker.strip()),
    )


def _without_kind(old: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in old.items() if key != "kind"}


def _forest_model(tag: str, old: dict[str, Any]) -> Any:
    """Restore a model whose dict held the arrays of its trees beside its own."""
    fields = _without_kind(old)
    trees = {key: fields.pop(key) for key in _FOREST_KEYS}
    return restore(tag, {"forest": restore("forest", trees), **fields})


def _ranking_model(old: dict[str, Any]) -> Any:
    """Restore a logistic model, a network or a forest, which only their keys tell apart."""
    if "biases" in old:
        return restore("pairwise_logistic", _without_kind(old))
    if "encoding" in old:
        encoding = restore("encoding", old["encoding"])
        return restore("ranking_network", _without_kind(old) | {"encoding": encoding})
    return _forest_model("utility_forest" if "merits" in old else "voting_forest", old)


def _regression_forests(old: list[dict[str, Any]]) -> list[Any]:
    return [_forest_model("regression_forest", forest) for forest in old]


def _members(old: list[dict[str, Any]]) -> list[Any]:
    members = []
    for member in old:
        models = [_ranking_model(model) for model in member["models"]]
        members.append(restore("member", member | {"models": models}))
    return members


def _score_regressor(old: dict[str, Any]) -> Any:
    values = _without_kind(old)
    if "forest" in values:
        values["forest"] = restore("forest", values["forest"])
    return restore(_REGRESSOR_TAGS[old["kind"]], values)


def _selector(old: dict[str, Any]) -> Any:
    members = [[_score_regressor(model) for model in models] for models in old["members"]]
    # The weights of the members' scores, in the first column, also gave the expected scores.
    expected_weights = old["weights"][:, 0]
    return restore("selector", old | {"members": members, "expected_weights": expected_weights})


# For each class of ranker, the function that upgrades each of its attributes.
_UPGRADES: dict[str, dict[str, Callable[[Any], Any]]] = {
    "EnsembleRanker": {"members_": _members, "picker_": _selector},
    "ForestRanker": {"forest_": _ranking_model, "picker_": _selector},
    "LabelwiseRanker": {"forests_": _regression_forests},
    "PairwiseRanker": {"forests_": _regression_forests, "regressions_": _ranking_model},
}
