"""The cell `row_scores`, which lets two methods be paired within a single test fold.

It holds a table with a line for each test row or group, as little-endian doubles that are
compressed with zlib and written in base64.
"""

import base64
import zlib

import numpy as np
import pandas as pd

from mlplr.results.schema import SCORES

# The cell must stay under the field limit of Python's csv module, 131,072 characters.
MAX_LINES = 500
_FIELDS = ["test_rows", *SCORES]


def pack_row_scores(table: pd.DataFrame) -> str:
    """Return the cell for a table with the column `test_rows` and those of `SCORES`."""
    values = table[_FIELDS].to_numpy("<f8")
    return base64.b64encode(zlib.compress(values.T.tobytes())).decode()


def unpack_row_scores(cell: str) -> pd.DataFrame | None:
    """Return the table in a cell, or None if the cell is empty or was cut short."""
    try:
        content = zlib.decompress(base64.b64decode(cell))
        values = np.frombuffer(content, "<f8").reshape(len(_FIELDS), -1)
    except (ValueError, zlib.error):
        return None
    return pd.DataFrame(values.T, columns=_FIELDS)
