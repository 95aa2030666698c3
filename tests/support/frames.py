"""Results files and score tables with known contents."""

import io

import numpy as np
import pandas as pd

from mlplr.metrics.registry import METRICS
from mlplr.results.schema import COLUMNS, SCORE_COLUMNS

RANK_METRICS = [name for name, metric in METRICS.items() if not metric.needs_scores]
# Every dataset orders these methods alike.
UNANIMOUS = """dataset,A,B,C
d1,0.90,0.80,0.70
d2,0.91,0.82,0.69
d3,0.88,0.79,0.72
d4,0.92,0.78,0.71
d5,0.89,0.81,0.68
d6,0.93,0.83,0.73
d7,0.87,0.80,0.70
d8,0.90,0.77,0.67
"""


def table_of(text):
    return pd.read_csv(io.StringIO(text), index_col=0)


def results_of(table, repeats=1, folds=2, noise=0.0):
    """Rows whose folds lie about the table's cells; each repeat of a cell is off by `noise`."""
    rng = np.random.default_rng(0)
    fixed = dict.fromkeys(COLUMNS, 0) | {"folds": folds, "seconds": 0.25}
    fixed |= dict.fromkeys([*SCORE_COLUMNS, "presolving_gain"], np.nan)
    fixed |= {
        "parameters": "{}",
        "split": "",
        "chosen": "",
        "alias": "",
        "seal": "",
        **dict.fromkeys(["test_digest", "source_digest", "row_scores"], ""),
        **dict.fromkeys(["unmeasured_picks", "test_rows", "training_rows"]),
        "version": "1.0.0",
        "libraries": "numpy 2",
        "checksum": "a" * 16,
    }
    rows = [
        fixed
        | {"dataset": dataset, "method": method, "repeat": repeat, "fold": fold}
        | dict.fromkeys(RANK_METRICS, score + shift + offset)
        for (dataset, method), score in table.stack().dropna().items()
        for repeat, shift in enumerate(rng.normal(0, noise, repeats))
        for fold, offset in enumerate(np.linspace(-0.01, 0.01, folds))
    ]
    return pd.DataFrame(rows).astype(COLUMNS).round(12)
