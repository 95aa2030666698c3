"""The columns of the results file, which has a row for each dataset, method, repeat and fold.

The file has had three versions, which the documentation calls formats.
"""

from mlplr.metrics.registry import METRICS

KEY = ["dataset", "method", "repeat", "fold"]
# The mean score on a fold's test samples, in the user's units, of a label that is picked as:
# - single_best: the label that is best on average in training;
# - achieved: the label that the method ranks first;
# - virtual_best: each sample's own best label.
PICK_COLUMNS = ["single_best", "achieved", "virtual_best"]
# The metric "gap closed" has no column. It is the share of the way from single_best to virtual_best
# that is achieved, and is computed over all folds together.
_PER_FOLD_METRICS = [name for name, metric in METRICS.items() if metric.per_fold]
SCORE_COLUMNS = [*_PER_FOLD_METRICS, *PICK_COLUMNS]
# The scores that are in the user's units, and so may have any scale.
USER_UNIT_COLUMNS = [
    name for name in SCORE_COLUMNS if name in PICK_COLUMNS or METRICS[name].needs_scores
]
# What a t-test between two methods needs to know about a fold.
FOLD_COLUMNS = ["test_rows", "training_rows", "test_digest"]
# The `source_digest` (a hash of the code) of a third-party estimator that has no file, or whose
# file was edited after it was imported. Such rows are never reused.
UNKNOWN_SOURCE = "unknown"
# The revisions that changed a method's results on some kinds of data only. A row with such a
# revision does not outdate that method's rows on other datasets.
PARTIAL_REVISIONS = {
    "auto": [3],
    # These are for duels.
    "forest": [3],
    **{name: [2] for name in ["CC", "IBLR", "LRT", "EW", "ME", "NB", "IB-PL"]},
    **{name: [2] for name in ["RPC", "labelwise", "constant"]},
}
ROW_DIGEST_COLUMN = "seal"  # a hash of the row's scores: see `mlplr.results.integrity`
CHECKSUM_LENGTH = 16  # in hexadecimal digits
MAX_SEED = 2**32 - 1  # the largest that NumPy's RandomState takes

_NULLABLE_INT = "Int64"  # for counts that the rows of older versions lack
# Each column's dtype, in the order of the file. docs/files.md says what they hold.
COLUMNS: dict[str, type | str] = {
    "dataset": str,
    "method": str,
    "repeat": int,
    "fold": int,
    **dict.fromkeys(SCORE_COLUMNS, float),
    "presolving_gain": float,  # the time by which ASlib's presolved instances lower `achieved`
    "skipped": int,
    "unmeasured_picks": _NULLABLE_INT,
    "test_rows": _NULLABLE_INT,
    "training_rows": _NULLABLE_INT,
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
    ROW_DIGEST_COLUMN: str,
    "checksum": str,  # a digest of the dataset's values and its split
}

# The columns that versions 2 and 3 of the file added. They are empty in older rows. Any new column,
# such as a new metric's, must join `ADDED`, or else older files are refused for lacking it.
ADDED_IN_2 = {
    "reciprocal_rank",
    "regret2",
    "regret3",
    "regret5",
    *PICK_COLUMNS,
    "chosen",
    "alias",
    "split",
    ROW_DIGEST_COLUMN,
}
ADDED_IN_3 = {"presolving_gain", "unmeasured_picks", *FOLD_COLUMNS, "source_digest", "row_scores"}
ADDED = ADDED_IN_2 | ADDED_IN_3
REQUIRED_COLUMNS = COLUMNS.keys() - ADDED
