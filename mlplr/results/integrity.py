"""Telling scores as they were computed from scores that a spreadsheet has rounded."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mlplr.results.schema import IN_USER_UNITS, SCORES

DECIMALS = 12  # These survive being written and read, so a resumed run shows the same figures.
# Below this, a score in the user's units would keep too few digits, and is stored unrounded.
_MIN_ROUNDED = 1e-3
# An odd factor for each column, which does not depend on what other columns there are.
_FACTORS = np.array([2 * zlib.crc32(name.encode()) + 1 for name in SCORES], dtype=np.uint64)


def with_digest(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row as it is stored: rounded once, with a digest of its scores."""
    stored = {name: round(v, DECIMALS) if isinstance(v, float) else v for name, v in row.items()}
    if _is_tiny(row):
        stored |= {name: row[name] for name in IN_USER_UNITS}
    [digest] = _digests([[stored[name] for name in SCORES]])
    # The letter keeps a spreadsheet from taking it for a number.
    return stored | {"seal": f"s{digest}"}


def is_edited(rows: pd.DataFrame) -> pd.Series:
    """The rows whose scores are not those that were sealed."""
    due = pd.Series([f"s{digest}" for digest in _digests(rows[SCORES])], rows.index, object)
    return (rows["seal"] != "") & (rows["seal"].astype(object) != due)


def is_unverified(rows: pd.DataFrame) -> pd.Series:
    """Those, and the rows from before seals if none of them shows nearly all its decimals."""
    unsealed = rows["seal"] == ""
    scores = rows.loc[unsealed, SCORES].to_numpy()
    is_precise = (np.abs(scores - scores.round(DECIMALS - 2)) > 0.5 * 10.0**-DECIMALS).any()
    return is_edited(rows) | (unsealed & (not is_precise))


def scores_agree(stored: Mapping[str, Any], computed: Mapping[str, Any]) -> bool:
    """Whether every score that was stored is the one that has been computed."""
    due = with_digest({name: computed[name] for name in SCORES})
    return all(
        # Formats 1 and 2 rounded tiny scores too.
        np.isnan(stored[name]) or stored[name] in (due[name], round(due[name], DECIMALS))
        for name in SCORES
    )


def _is_tiny(row: Mapping[str, Any]) -> bool:
    gap = row["single_best"] - row["virtual_best"]
    figures = [gap, *(row[name] for name in IN_USER_UNITS)]
    return any(0 < abs(figure) < _MIN_ROUNDED for figure in figures)


def _digests(scores: Any) -> list[int]:
    # An empty cell adds nothing. Zero has two bit patterns, of which a spreadsheet keeps one.
    bits = (np.nan_to_num(np.array(scores, np.float64, order="C")) + 0.0).view(np.uint64)
    digests: list[int] = (((bits ^ bits >> 32) * _FACTORS).sum(axis=1) % 999_983).tolist()
    return digests
