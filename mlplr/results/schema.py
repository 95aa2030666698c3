"""The columns of the results file, which has a row for each dataset, method, repeat and fold."""

from mlplr.metrics.registry import METRICS

KEY = ["dataset", "method", "repeat", "fold"]
# The mean score of a fold's picks, between its two yardsticks, in the user's units.
PICKS = ["single_best", "achieved", "virtual_best"]
SCORES = [*(name for name, metric in METRICS.items() if metric.read), *PICKS]
# The scores that are in the user's units, and so may have any scale.
IN_USER_UNITS = [name for name in SCORES if name in PICKS or METRICS[name].needs_scores]
# What the test of a lead needs to know of a fold.
FOLD_FACTS = ["test_rows", "training_rows", "test_digest"]
UNKNOWN_SOURCE = "unknown"  # the source digest of a class without a file, which matches none
_COUNT = "Int64"  # a whole number that older rows lack
COLUMNS: dict[str, type | str] = {
    "dataset": str,
    "method": str,
    "repeat": int,
    "fold": int,
    **dict.fromkeys(SCORES, float),
    "skipped": int,
    "unmeasured_picks": _COUNT,
    "test_rows": _COUNT,
    "training_rows": _COUNT,
    "test_digest": str,
    "seconds": float,
    "parameters": str,
    "chosen": str,
    "alias": str,
    "revision": int,
    "source_digest": str,
    "folds": int,
    "seed": int,
    "split": str,
    "version": str,
    "libraries": str,
    "row_scores": str,
    "seal": str,
    "checksum": str,
}
# The columns that formats 2 and 3 added. In older rows these are empty.
ADDED_IN_2 = {
    *("reciprocal_rank", "regret2", "regret3", "regret5", *PICKS),
    *("chosen", "alias", "split", "seal"),
}
ADDED_IN_3 = {"unmeasured_picks", *FOLD_FACTS, "source_digest", "row_scores"}
ADDED = ADDED_IN_2 | ADDED_IN_3
REQUIRED_COLUMNS = COLUMNS.keys() - ADDED
