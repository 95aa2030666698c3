"""The table of all metrics. It imports nothing heavy, so that `--help` can list them."""

from collections.abc import Callable
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple


class Metric(NamedTuple):
    """How a metric is shown, computed and compared."""

    title: str
    # Reads the value from the `RowMetrics` of one fold. It is None for a metric that is computed
    # over all folds together.
    per_fold: Callable[[Any], float] | None
    lower_is_better: bool = False
    needs_scores: bool = False  # whether it needs each label's true score, not just its rank


def _top_k_accuracy(k: int) -> Metric:
    return Metric(f"top-{k} accuracy", methodcaller("top", k))


def _regret(k: int) -> Metric:
    title = "regret" if k == 1 else f"regret of the best of {k} picks"
    return Metric(title, methodcaller("regret", k), lower_is_better=True, needs_scores=True)


# Each metric with a `per_fold` is a column of the results file. List a new one among the added
# columns in `mlplr.results.schema`, or older files will be refused for lacking it.
METRICS = {
    "tau": Metric("Kendall tau", attrgetter("tau")),
    "tau_x": Metric("tau_x", attrgetter("tau_x")),
    "spearman": Metric("Spearman correlation", attrgetter("spearman")),
    "weighted_tau": Metric("top-weighted tau", attrgetter("weighted_tau")),
    "top1": _top_k_accuracy(1),
    "top2": _top_k_accuracy(2),
    "top3": _top_k_accuracy(3),
    "top5": _top_k_accuracy(5),
    "reciprocal_rank": Metric("reciprocal rank", attrgetter("reciprocal_rank")),
    "regret": _regret(1),
    "regret2": _regret(2),
    "regret3": _regret(3),
    "regret5": _regret(5),
    "gap_closed": Metric("gap closed", None, needs_scores=True),
}
# What a ranker can be trained for. Each is also the name of the metric that evaluates it.
OBJECTIVES = ("tau", "tau_x", "regret")


def is_cost(name: str) -> bool:
    """Tell whether `name` is that of a metric for which lower is better."""
    return name in METRICS and METRICS[name].lower_is_better
