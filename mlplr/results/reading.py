"""Read and validate a results file: a CSV with a row for each dataset, method, repeat and fold.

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
from mlplr.io.csv_output import unescape_formula
from mlplr.io.tables.cells import is_numeral
from mlplr.io.tables.sheet import EXACT_DIGITS
from mlplr.results.schema import (
    ADDED,
    COLUMNS,
    KEY,
    REQUIRED_COLUMNS,
    ROW_DIGEST_COLUMN,
    USER_UNIT_COLUMNS,
)

# The checksum, of 16 hexadecimal digits, is the last of mlplr's columns. So a line is complete if
# it ends with one, or with one and then the user's own columns.
_END_OF_COMPLETE_ROW = re.compile(rb",[0-9a-f]{16}(,.*)?\r?$")
_MAX_HEADER_LENGTH = 10_000
_MAX_HEADER_LINES = 5  # Another program may have put a few lines above the header.
# Versions 1 and 2 of the file rounded to 12 decimals, which leaves a smaller score few digits.
_MIN_PRECISE_SCORE = 1e-6
_DAMAGED_LINE_ADVICE = "delete that line, and the next run computes it again"


class UnsuitableFileError(InputError):
    """A file that a run may not add rows to. `reason` is the message without its advice."""

    def __init__(self, reason: str, alternative: str = "") -> None:
        advice = "choose another --out"
        if alternative:
            advice += f", or {alternative}"
        super().__init__(f"{reason}: {advice}")
        self.reason = reason


class ResavedFileError(UnsuitableFileError):
    """A results file that a spreadsheet has saved with another separator, encoding or the like."""

    def __init__(self, path: Path, evidence: str) -> None:
        super().__init__(
            f"{path} is a results file that a spreadsheet has saved again ({evidence}), which "
            "'mlplr stats' reads but no run can add to"
        )


def is_results_file(path: Path) -> bool:
    """Return whether a file's first line names the columns that every version of it has."""
    return set(read_header(path)) >= REQUIRED_COLUMNS


def holds_results(path: Path) -> bool:
    """Return whether a file is or was a results file, in any encoding and with any separator.

    It is enough that its first lines name more than half of the required columns.
    """
    with path.open("rb") as stream:
        start = stream.read(_MAX_HEADER_LENGTH)
    # Without their zero bytes, the column names in UTF-16 or UTF-32 are ASCII.
    text = start.replace(b"\0", b"").decode("ascii", "replace").lower()
    first_lines = text.splitlines()[:_MAX_HEADER_LINES]
    words = set(re.findall(r"\w+", " ".join(first_lines)))
    return len(words & REQUIRED_COLUMNS) > len(REQUIRED_COLUMNS) / 2


def read_header(path: Path) -> list[str]:
    """Return the column names on a file's first line."""
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        first_line = stream.readline(_MAX_HEADER_LENGTH)
    return next(csv.reader([first_line]), [])


def read_results(path: Path) -> pd.DataFrame:
    """Return a file's complete rows. After `COLUMNS` come any that the user added, as text."""
    if not is_results_file(path):
        raise InputError(f"{path} is not a results file: line 1 should be {','.join(COLUMNS)}")
    rows = _read_cells(path)
    for name in rows:
        cells = rows[name]
        dtype = COLUMNS.get(name, str)
        values, is_damaged = _parse_column(cells, dtype, is_required=name in REQUIRED_COLUMNS)
        if is_damaged.any():
            raise _damaged_cell_error(path, name, cells, is_damaged)
        rows[name] = values
    _check_unique_keys(rows, path)
    _check_one_checksum_per_dataset(rows, path)
    return rows.astype(COLUMNS).reset_index(drop=True)


def predates_metric(rows: pd.DataFrame, metric: str) -> pd.Series:
    """Return a mask of the older rows that lack a metric, or hold it with too few digits."""
    # Only the metric "gap closed" has no column. It is computed from `achieved`.
    column = metric if metric in COLUMNS else "achieved"
    if column in ADDED:  # Version 1 of the file lacked these columns.
        is_version_1 = rows[ROW_DIGEST_COLUMN] == ""
        is_unrecorded = is_version_1 & rows[column].isna()
    else:
        is_unrecorded = pd.Series(False, rows.index)
    if column not in USER_UNIT_COLUMNS:
        return is_unrecorded
    # Before version 3, scores in the user's units were rounded, however small they all were.
    is_before_version_3 = rows["test_rows"].isna()
    largest_in_row = rows[USER_UNIT_COLUMNS].abs().max(axis=1).where(is_before_version_3)
    largest_in_dataset = largest_in_row.groupby(rows["dataset"], observed=True).transform("max")
    has_lost_digits = is_before_version_3 & (largest_in_dataset < _MIN_PRECISE_SCORE)
    return is_unrecorded | has_lost_digits


def complete_lines(content: bytes) -> bytes:
    """Return a file's content without any half-written last line, and ending in a line break."""
    start_of_last_line = content.rfind(b"\n") + 1
    is_header_alone = start_of_last_line == 0
    if is_header_alone or _END_OF_COMPLETE_ROW.search(content, start_of_last_line):
        return content + b"\n"
    return content[:start_of_last_line]


def _read_cells(path: Path) -> pd.DataFrame:
    """Return the unchecked cells. The index counts blank lines too, so it gives line numbers."""
    text_columns = [name for name in read_header(path) if COLUMNS.get(name, str) is str]
    content = complete_lines(path.read_bytes())
    try:
        lines = pd.read_csv(
            io.BytesIO(content),
            dtype=dict.fromkeys(text_columns, object),
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            **EXACT_DIGITS,
        )
    except UnicodeError as error:
        raise ResavedFileError(path, "it is no longer UTF-8") from error
    except ValueError as error:
        problem = str(error).strip()
        raise InputError(f"{path} is damaged ({problem}): {_DAMAGED_LINE_ADVICE}") from error
    rows = lines.dropna(how="all")
    user_columns = [name for name in rows if name not in COLUMNS]
    return rows.reindex(columns=[*COLUMNS, *user_columns])


def _parse_column(
    cells: pd.Series, dtype: type | str, *, is_required: bool
) -> tuple[pd.Series, pd.Series]:
    """Return a column's values, and a mask of its damaged cells. A float may always be empty."""
    is_empty = cells.isna()
    if dtype is str:
        return _parse_text(cells), is_empty & is_required
    values = pd.to_numeric(cells, errors="coerce")
    if dtype is float:
        return values, ~is_empty & ~np.isfinite(values)
    is_integer = values % 1 == 0
    if is_required:
        return values, ~is_integer
    return values, ~is_empty & ~is_integer


def _parse_text(cells: pd.Series) -> pd.Series:
    # A column has few distinct texts, so it is faster to unescape each of them once.
    codes, distinct_cells = cells.factorize()
    texts = [unescape_formula(str(cell)) for cell in distinct_cells]
    texts.append("")  # An empty cell has the code -1.
    return pd.Series(np.array(texts, object)[codes], cells.index)


def _damaged_cell_error(
    path: Path, column: str, cells: pd.Series, is_damaged: pd.Series
) -> InputError:
    line = _first_line(is_damaged)
    cell = str(cells[is_damaged].iloc[0])
    has_spreadsheet_format = is_numeral(cell) and ("," in cell or "%" in cell)
    if COLUMNS.get(column) is float and has_spreadsheet_format:
        return ResavedFileError(path, f"line {line} has {cell}")
    return InputError(f"{path}, line {line}: {column} is damaged; {_DAMAGED_LINE_ADVICE}")


def _check_unique_keys(rows: pd.DataFrame, path: Path) -> None:
    is_duplicate = rows.duplicated(KEY)
    if is_duplicate.any():
        line = _first_line(is_duplicate)
        raise InputError(f"{path}, line {line}: repeats an earlier row; delete it")


def _check_one_checksum_per_dataset(rows: pd.DataFrame, path: Path) -> None:
    checksums = rows[["dataset", "checksum"]].drop_duplicates()
    is_second_checksum = checksums.duplicated("dataset")
    if is_second_checksum.any():
        dataset = checksums.loc[is_second_checksum, "dataset"].iloc[0]
        raise InputError(
            f"{path}, line {_first_line(is_second_checksum)}: {dataset} has another checksum than "
            "before; keep runs on different data in different files"
        )


def _first_line(mask: pd.Series) -> int:
    """Return the line number of the first row in a mask. The row with index 0 is on line 2."""
    return int(mask.idxmax()) + 2
