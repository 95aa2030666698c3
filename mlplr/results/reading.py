"""The results file: one CSV row for each dataset, method, repeat and fold.

It is read by column name, so that it can gain columns. Rows are appended, so a crash can damage
the last line at most. That line is ignored when reading, and cut off by the next run.
"""

import csv
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from mlplr.errors import InputError
from mlplr.io.tables.cells import is_numeral
from mlplr.io.tables.sheet import EXACT_DIGITS
from mlplr.io.writing import unescape_formula
from mlplr.results.schema import (
    ADDED,
    COLUMNS,
    IN_USER_UNITS,
    KEY,
    REQUIRED_COLUMNS,
)

# The checksum is the last of our columns and has a fixed length, so it shows a row to be whole.
_WHOLE_ROW = re.compile(rb",[0-9a-f]{16}(,.*)?\r?$")
_MAX_HEADER = 10_000
# Formats 1 and 2 held 12 decimals, which leave a score below this with under six digits.
_ROUNDED_AWAY = 1e-6
_CURE = "delete that line, and the next run computes it again"


class Unsuitable(InputError):
    """A file that a run may not add to."""

    def __init__(self, reason: str, other_cure: str = "") -> None:
        cure = f", or {other_cure}" if other_cure else ""
        super().__init__(f"{reason}: choose another --out{cure}")
        self.reason = reason


class Resaved(Unsuitable):
    """A results file that a spreadsheet has saved in its own way."""

    def __init__(self, path: Path, sign: str) -> None:
        super().__init__(
            f"{path} is a results file that a spreadsheet has saved again ({sign}), which "
            "'mlplr stats' reads but no run can add to"
        )


def is_results_file(path: Path) -> bool:
    return set(header_of(path)) >= REQUIRED_COLUMNS


def holds_results(path: Path) -> bool:
    """Whether a file is or was a results file, whatever its separator, encoding or lost columns."""
    with path.open("rb") as stream:
        start = stream.read(_MAX_HEADER).replace(b"\0", b"").decode("ascii", "replace").lower()
    words = set(re.findall(r"\w+", " ".join(start.splitlines()[:5])))
    return 2 * len(words & REQUIRED_COLUMNS) > len(REQUIRED_COLUMNS)


def header_of(path: Path) -> list[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return next(csv.reader([stream.readline(_MAX_HEADER)]), [])


def read_results(path: Path) -> pd.DataFrame:
    """Every whole row. Columns that are not ours come last, as text."""
    if not is_results_file(path):
        raise InputError(f"{path} is not a results file: line 1 should be {','.join(COLUMNS)}")
    rows = _cells(path)
    for name in rows:
        cells, kind = rows[name], COLUMNS.get(name, str)
        rows[name], bad = _column(cells, kind, required=name in REQUIRED_COLUMNS)
        if bad.any():
            place, cell = f"line {bad.idxmax() + 2}", str(cells[bad.idxmax()])
            if kind is float and is_numeral(cell) and re.search("[,%]", cell):
                raise Resaved(path, f"{place} has {cell}")
            raise InputError(f"{path}, {place}: {name} is damaged; {_CURE}")
    _check_consistent(rows, path)
    return rows.astype(COLUMNS).reset_index(drop=True)


def predates(rows: pd.DataFrame, metric: str) -> pd.Series:
    """Return which rows were made before a metric was recorded with all its digits."""
    column = metric if metric in COLUMNS else "achieved"
    is_absent = (rows["seal"] == "") & rows[column].isna() & (column in ADDED)
    if column not in IN_USER_UNITS:
        return is_absent
    is_old = rows["test_rows"].isna()
    largest = rows[IN_USER_UNITS].abs().max(axis=1).where(is_old)
    scale = largest.groupby(rows["dataset"], observed=True).transform("max")
    return is_absent | (is_old & (scale < _ROUNDED_AWAY))


def whole_rows(content: bytes) -> bytes:
    end = content.rfind(b"\n") + 1
    return content + b"\n" if not end or _WHOLE_ROW.search(content, end) else content[:end]


def _cells(path: Path) -> pd.DataFrame:
    text = [name for name in header_of(path) if COLUMNS.get(name, str) is str]
    try:
        rows = pd.read_csv(
            io.BytesIO(whole_rows(path.read_bytes())),
            dtype=dict.fromkeys(text, object),
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            **EXACT_DIGITS,
        ).dropna(how="all")
    except UnicodeError as error:
        raise Resaved(path, "it is no longer UTF-8") from error
    except ValueError as error:
        raise InputError(f"{path} is damaged ({str(error).strip()}): {_CURE}") from error
    return rows.reindex(columns=[*COLUMNS, *(name for name in rows if name not in COLUMNS)])


def _column(cells: pd.Series, kind: type | str, *, required: bool) -> tuple[pd.Series, pd.Series]:
    """The values, and which cells are damaged. A float may always be left empty."""
    if kind is str:
        codes, words = cells.factorize()
        values = np.array([*(unescape_formula(str(word)) for word in words), ""], object)[codes]
        return pd.Series(values, cells.index), cells.isna() & required
    values = pd.to_numeric(cells, errors="coerce")
    if kind is float:
        return values, cells.notna() & ~np.isfinite(values)
    return values, (values % 1 != 0) & (cells.notna() | required)


def _check_consistent(rows: pd.DataFrame, path: Path) -> None:
    if (twice := rows.duplicated(KEY)).any():
        raise InputError(f"{path}, line {twice.idxmax() + 2}: repeats an earlier row; delete it")
    kinds = rows[["dataset", "checksum"]].drop_duplicates()
    if (mixed := kinds.duplicated("dataset")).any():
        raise InputError(
            f"{path}, line {mixed.idxmax() + 2}: {kinds['dataset'][mixed.idxmax()]} has another "
            "checksum than before; keep runs on different data in different files"
        )
