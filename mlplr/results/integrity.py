"""Row digests, which show whether stored scores were changed, as a spreadsheet does by rounding.

A row digest is a short hash of the scores in one row of the results file. Version 1 of the file
had none.
"""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlplr.results.schema import ROW_DIGEST_COLUMN, SCORE_COLUMNS, USER_UNIT_COLUMNS

DECIMALS = 12  # This many survive a round trip through CSV, so a resumed run agrees exactly.
# Below this, a score in the user's units, such as a regret, would keep too few digits if rounded.
_MIN_ROUNDED_SCORE = 1e-3
# The hash is a weighted sum of the scores' bits. Each weight is odd, so that no bit is lost modulo
# 2**64, and comes from the column's name, so that adding a column changes no other weight.
_COLUMN_WEIGHTS = np.array(
    [2 * zlib.crc32(name.encode()) + 1 for name in SCORE_COLUMNS], dtype=np.uint64
)
_DIGEST_MODULUS = 999_983  # the largest prime of six digits
_ROWS_PER_BLOCK = 2**14  # Hashing makes several copies of the scores, so it takes few at a time.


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
    return stored | {ROW_DIGEST_COLUMN: digest}


def row_digests(scores: Any) -> list[str]:
    """Return the digest of each row of `scores`, of shape (n_rows, len(SCORE_COLUMNS))."""
    # An empty cell counts as zero, which adds nothing to the sum below.
    values = np.nan_to_num(np.array(scores, np.float64, order="C"))
    # Adding 0.0 turns -0.0 into 0.0, as a spreadsheet does.
    bits = (values + 0.0).view(np.uint64)
    # A product that overflows loses its high bits, so these are first mixed into the low ones.
    mixed_bits = bits ^ (bits >> 32)
    hashes = (mixed_bits * _COLUMN_WEIGHTS).sum(axis=1) % _DIGEST_MODULUS
    # The letter keeps a spreadsheet from taking the digest for a number.
    return [f"s{number}" for number in hashes.tolist()]


def is_edited(rows: pd.DataFrame) -> pd.Series:
    """Return a mask of the rows whose scores no longer match their row digest."""
    mask = np.zeros(len(rows), bool)
    for start in range(0, len(rows), _ROWS_PER_BLOCK):
        block = rows.iloc[start : start + _ROWS_PER_BLOCK]
        stored = block[ROW_DIGEST_COLUMN].to_numpy(object)
        expected = np.array(row_digests(block[SCORE_COLUMNS]), object)
        mask[start : start + len(block)] = (stored != "") & (stored != expected)
    return pd.Series(mask, rows.index)


def is_unverified(rows: pd.DataFrame) -> pd.Series:
    """Return a mask of the rows whose scores were edited, or may have been.

    The rows without a digest are judged all together. A spreadsheet would have rounded every one of
    them, so all are trusted if even one of their scores still uses its last two decimals.
    """
    lacks_digest = rows[ROW_DIGEST_COLUMN] == ""
    scores = rows.loc[lacks_digest, SCORE_COLUMNS].to_numpy()
    last_two_decimals = np.abs(scores - scores.round(DECIMALS - 2))
    any_has_all_decimals = (last_two_decimals > 0.5 * 10.0**-DECIMALS).any()
    if any_has_all_decimals:
        return is_edited(rows)
    return is_edited(rows) | lacks_digest


def scores_agree(stored: Mapping[str, Any], computed: Mapping[str, Any]) -> bool:
    """Return whether each score that a stored row has equals the newly computed one."""
    expected = with_row_digest({name: computed[name] for name in SCORE_COLUMNS})
    for name in SCORE_COLUMNS:
        # Versions 1 and 2 of the file rounded tiny scores too.
        accepted = (expected[name], round(expected[name], DECIMALS))
        if not np.isnan(stored[name]) and stored[name] not in accepted:
            return False
    return True


def _has_tiny_scores(row: Mapping[str, Any]) -> bool:
    values = [row[name] for name in USER_UNIT_COLUMNS]
    # The metric "gap closed" divides by the distance from the best fixed label (`single_best`) to
    # a perfect choice (`virtual_best`), so that distance needs its digits too.
    values.append(row["single_best"] - row["virtual_best"])
    return any(0 < abs(value) < _MIN_ROUNDED_SCORE for value in values)
