"""Bring the attributes of a ranker that an earlier release stored up to date."""

from typing import Any

from mlplr.io.schema import TableSchema


def upgraded_state(ranker_class: type, state: dict[str, Any]) -> dict[str, Any]:
    """Return the attributes of a pickle or a model file as this release would have set them."""
    is_fitted = "label_names_" in state
    if not is_fitted or "schema_" in state:
        return state
    state = {"schema_": TableSchema(), "unobserved_labels_": []} | state
    if ranker_class.__module__.startswith("mlplr."):  # A subclass may use these names for its own.
        low_is_best = state.pop("low_is_best_", False)
        marks = state.pop("missing_", "").split(",")
        missing = tuple(mark.strip() for mark in marks if mark.strip())
        state["schema_"] = TableSchema(low_is_best, missing)
    return state
