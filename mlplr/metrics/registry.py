"""The one table of metrics. It imports nothing heavy, so that `--help` can list them."""

from collections.abc import Callable
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple


class Metric(NamedTuple):
    title: str
    # From a `mlplr.metrics.Judgement` of one fold. None for a figure of all folds together.
    read: Callable[[Any], float] | None
    lower_is_better: bool = False
    needs_scores: bool = False


def _regret(title: str, picks: int) -> Metric:
    return Metric(title, methodcaller("regret", picks), lower_is_better=True, needs_scores=True)


METRICS = {
    "tau": Metric("Kendall tau", attrgetter("tau")),
    "tau_x": Metric("tau_x", attrgetter("tau_x")),
    "spearman": Metric("Spearman correlation", attrgetter("spearman")),
    "weighted_tau": Metric("top-weighted tau", attrgetter("weighted_tau")),
    **{f"top{k}": Metric(f"top-{k} accuracy", methodcaller("top", k)) for k in (1, 2, 3, 5)},
    "reciprocal_rank": Metric("reciprocal rank", attrgetter("reciprocal_rank")),
    "regret": _regret("regret", 1),
    **{f"regret{k}": _regret(f"regret of the best of {k} picks", k) for k in (2, 3, 5)},
    "gap_closed": Metric("gap closed", None, needs_scores=True),
}
# What a ranker can be trained for. Each is also the metric that judges it.
OBJECTIVES = ("tau", "tau_x", "regret")


def is_cost(name: str) -> bool:
    """Whether a column of scores is one of our metrics for which lower is better."""
    return name in METRICS and METRICS[name].lower_is_better
