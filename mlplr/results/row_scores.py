"""Encode and decode `row_scores`, a column of the results file that packs a table into each cell.

With only one test fold, a paired t-test between two methods has to pair test samples and not folds.
So the table has a line of metrics for each test sample or group of them. It is stored as
little-endian doubles that are compressed with zlib and written in base64.
"""

import base64
import zlib

import numpy as np
import pandas as pd

from mlplr.results.schema import SCORE_COLUMNS

# The cell must stay under the field limit of Python's csv module, 131,072 characters.
MAX_LINES = 500
_COLUMNS = ["test_rows", *SCORE_COLUMNS]  # `test_rows` counts the samples of a line.
_DTYPE = "<f8"  # little-endian doubles, on any machine


def pack_row_scores(table: pd.DataFrame) -> str:
    """Return the cell for a table with the column `test_rows` and those of `SCORE_COLUMNS`."""
    columns = table[_COLUMNS].to_numpy(_DTYPE).T
    compressed = zlib.compress(columns.tobytes())
    return base64.b64encode(compressed).decode()


def unpack_row_scores(cell: str) -> pd.DataFrame | None:
    """Return the table in a cell, or None if the cell is empty or was cut short."""
    try:
        content = zlib.decompress(base64.b64decode(cell))
        columns = np.frombuffer(content, _DTYPE).reshape(len(_COLUMNS), -1)
    except (ValueError, zlib.error):
        return None
    return pd.DataFrame(columns.T, columns=_COLUMNS)
