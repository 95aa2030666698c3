"""Label ranking with multilayer perceptrons.

Only the names in `__all__` are public. Each is imported on first use, so that the command line
does not wait for numba and scikit-learn.
"""

from pkgutil import resolve_name
from typing import Any

from mlplr.rankers.methods import ESTIMATORS

__version__ = "1.1.0"

_MODULES = {
    "datasets": ["Dataset", "load_dataset"],
    "errors": ["InputError"],
    "experiments.config": ["run_study"],
    "metrics": [
        *("kendall_tau", "spearman_rho", "tau_x", "weighted_tau"),
        *("top_k_accuracy", "reciprocal_rank", "regret", "gap_closed"),
    ],
    "models": ["load_model", "save_model"],
    "predictions": ["predict_table"],
    "rankers.base": ["LabelRanker"],
    "rankings": ["scores_to_ranks"],
}
_PLACES = ESTIMATORS | {
    name: f"mlplr.{module}:{name}" for module, names in _MODULES.items() for name in names
}
__all__ = sorted(_PLACES)


def __getattr__(name: str) -> Any:
    if name not in _PLACES:
        raise AttributeError(f"module 'mlplr' has no attribute {name!r}")
    return resolve_name(_PLACES[name])


def __dir__() -> list[str]:
    return __all__
