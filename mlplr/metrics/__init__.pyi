from .functions import (
    gap_closed,
    kendall_tau,
    reciprocal_rank,
    regret,
    spearman_rho,
    tau_x,
    top_k_accuracy,
    weighted_tau,
)

__all__ = [
    "gap_closed",
    "kendall_tau",
    "reciprocal_rank",
    "regret",
    "spearman_rho",
    "tau_x",
    "top_k_accuracy",
    "weighted_tau",
]
