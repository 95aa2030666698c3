"""The one table of metrics. It imports nothing heavy, so that `--help` can list them."""

from collections.abc import Callable
from operator import attrgetter, methodcaller
from typing import Any, NamedTuple


class Metric(NamedTuple):
    title: str
    read: Callable[[Any], float]  # from a `mlplr.metrics.Judgement`
    lower_is_better: bool = False
    needs_scores: bool = False


METRICS = {
    "tau": Metric("Kendall tau", attrgetter("tau")),
    "tau_x": Metric("tau_x", attrgetter("tau_x")),
    "spearman": Metric("Spearman correlation", attrgetter("spearman")),
    "weighted_tau": Metric("top-weighted tau", attrgetter("weighted_tau")),
    **{f"top{k}": Metric(f"top-{k} accuracy", methodcaller("top", k)) for k in (1, 2, 3, 5)},
    "regret": Metric("regret", methodcaller("regret"), lower_is_better=True, needs_scores=True),
}


def is_cost(name: str) -> bool:
    """Whether a column of scores is one of our metrics for which lower is better."""
    return name in METRICS and METRICS[name].lower_is_better
