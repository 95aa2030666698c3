"""Row digests, which show whether stored scores were changed, as a spreadsheet does by rounding.

A row digest is a short hash of the scores in one row of the results file. It is stored in the
column `seal`. Rows of format 1 have none.
"""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlplr.results.schema import SCORE_COLUMNS, USER_UNIT_COLUMNS

DECIMALS = 12  # These survive being written and read, so a resumed run shows the same figures.
# Below this, a score in the user's units would keep too few digits, and is stored unrounded.
_MIN_ROUNDED_SCORE = 1e-3
# An odd factor for each column. It comes from the name, so that adding a column changes no other.
_COLUMN_FACTORS = np.array(
    [2 * zlib.crc32(name.encode()) + 1 for name in SCORE_COLUMNS], dtype=np.uint64
)
_DIGEST_MODULUS = 999_983  # the largest prime of six digits


def with_row_digest(row: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row as it is stored: with its floats rounded, and with its row digest."""
    stored = dict(row)
    for name, value in row.items():
        if isinstance(value, float):
            stored[name] = round(value, DECIMALS)
    if _has_tiny_scores(row):
        for name in USER_UNIT_COLUMNS:
            stored[name] = row[name]
    scores = [stored[name] for name in SCORE_COLUMNS]
    [digest] = row_digests([scores])
    return stored | {"seal": digest}


def row_digests(scores: Any) -> list[str]:
    """Return the digest of each row of `scores`, which has the shape (n_rows, len(SCORES))."""
    # An empty cell counts as zero, which adds nothing to the sum below.
    values = np.nan_to_num(np.array(scores, np.float64, order="C"))
    # Adding 0.0 turns -0.0 into 0.0, as a spreadsheet does.
    bits = (values + 0.0).view(np.uint64)
    # A product that overflows loses its high bits, so these are first mixed into the low ones.
    mixed_bits = bits ^ (bits >> 32)
    hashes = (mixed_bits * _COLUMN_FACTORS).sum(axis=1) % _DIGEST_MODULUS
    # The letter keeps a spreadsheet from taking the digest for a number.
    return [f"s{number}" for number in hashes.tolist()]


def is_edited(rows: pd.DataFrame) -> pd.Series:
    """Return a mask of the rows whose scores no longer match their row digest."""
    expected = pd.Series(row_digests(rows[SCORE_COLUMNS]), index=rows.index, dtype=object)
    has_digest = rows["seal"] != ""
    return has_digest & (rows["seal"].astype(object) != expected)


def is_unverified(rows: pd.DataFrame) -> pd.Series:
    """Return a mask of the rows whose scores were edited, or may have been.

    Rows without a digest are trusted if any of their scores still uses its last two decimals,
    since a spreadsheet would have rounded those away.
    """
    lacks_digest = rows["seal"] == ""
    scores = rows.loc[lacks_digest, SCORE_COLUMNS].to_numpy()
    last_two_decimals = np.abs(scores - scores.round(DECIMALS - 2))
    if (last_two_decimals > 0.5 * 10.0**-DECIMALS).any():
        return is_edited(rows)
    return is_edited(rows) | lacks_digest


def scores_agree(stored: Mapping[str, Any], computed: Mapping[str, Any]) -> bool:
    """Return whether each score that a stored row has equals the newly computed one."""
    expected = with_row_digest({name: computed[name] for name in SCORE_COLUMNS})
    for name in SCORE_COLUMNS:
        # Formats 1 and 2 rounded tiny scores too.
        accepted = (expected[name], round(expected[name], DECIMALS))
        if not np.isnan(stored[name]) and stored[name] not in accepted:
            return False
    return True


def _has_tiny_scores(row: Mapping[str, Any]) -> bool:
    values = [row[name] for name in USER_UNIT_COLUMNS]
    # Gap closed divides by this difference, so it needs its digits too.
    values.append(row["single_best"] - row["virtual_best"])
    return any(0 < abs(value) < _MIN_ROUNDED_SCORE for value in values)
