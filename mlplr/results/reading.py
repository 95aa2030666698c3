"""Read and validate a results file: a CSV with a row for each dataset, method, repeat and fold.

It is read by column name, so that it can gain columns. Rows are appended, so a crash can damage
the last line at most. That line is ignored when reading, and cut off by the next run.
"""

import csv
import io
import re
from collections import deque
from functools import reduce
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from mlplr.errors import InputError
from mlplr.io.csv_output import unescape_formula
from mlplr.io.tables.cells import is_numeral
from mlplr.io.tables.sheet import EXACT_DIGITS
from mlplr.results.schema import (
    ADDED,
    CHECKSUM_LENGTH,
    COLUMNS,
    KEY,
    REQUIRED_COLUMNS,
    ROW_DIGEST_COLUMN,
    USER_UNIT_COLUMNS,
)

# The checksum is the last of mlplr's columns. So a line is complete if it ends with one, or with
# one and then the user's own columns.
_END_OF_COMPLETE_ROW = re.compile(rb",[0-9a-f]{%d}(,.*)?\r?$" % CHECKSUM_LENGTH)
_MAX_HEADER_LENGTH = 10_000
_MAX_HEADER_LINES = 5  # Another program may have put a few lines above the header.
# Versions 1 and 2 of the file rounded to 12 decimals, which leaves a smaller score few digits.
_MIN_PRECISE_SCORE = 1e-6
# The memory of smaller chunks is hard to reuse, and larger ones take much of it to parse.
_LINES_PER_CHUNK = 2**17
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


class _LimitedStream(io.RawIOBase):
    """A stream of only the next `n_bytes` of another."""

    def __init__(self, stream: BinaryIO, n_bytes: int) -> None:
        self._stream = stream
        self._n_bytes_left = n_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._stream.read(min(len(buffer), self._n_bytes_left))
        buffer[: len(content)] = content
        self._n_bytes_left -= len(content)
        return len(content)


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
    """Return a file's complete rows. After `COLUMNS` come any that the user added, as text.

    Text has the dtype `object`, so that equal cells share one string. With pyarrow, pandas' own
    dtype for text would hold a copy in every row.
    """
    if not is_results_file(path):
        raise InputError(f"{path} is not a results file: line 1 should be {','.join(COLUMNS)}")
    chunks = _read_chunks(path)
    columns = {}
    for name in list(chunks[0]):
        # Removing the parts from their chunks keeps the table from being held twice.
        cells = pd.concat([chunk.pop(name) for chunk in chunks])
        dtype = COLUMNS.get(name, str)
        values, is_damaged = _parse_column(cells, dtype, is_required=name in REQUIRED_COLUMNS)
        if is_damaged.any():
            raise _damaged_cell_error(path, name, cells, is_damaged)
        columns[name] = values if dtype is str else values.astype(dtype)
    rows = pd.DataFrame(columns, copy=False)
    _check_unique_keys(rows, path)
    _check_one_checksum_per_dataset(rows, path)
    rows.index = pd.RangeIndex(len(rows))
    return rows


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
    magnitudes = (rows[name].abs() for name in USER_UNIT_COLUMNS)
    largest_in_row = reduce(np.fmax, magnitudes).where(is_before_version_3)
    largest_in_dataset = largest_in_row.groupby(rows["dataset"], observed=True).transform("max")
    has_lost_digits = is_before_version_3 & (largest_in_dataset < _MIN_PRECISE_SCORE)
    return is_unrecorded | has_lost_digits


def complete_size(path: Path) -> int:
    """Return the number of bytes in a results file, without any half-written last line."""
    with path.open("rb") as stream:
        [last_line] = deque(stream, maxlen=1)
        size = stream.tell()
    is_header_alone = len(last_line) == size
    if is_header_alone or last_line.endswith(b"\n") or _END_OF_COMPLETE_ROW.search(last_line):
        return size
    return size - len(last_line)


def _read_chunks(path: Path) -> list[dict[str, pd.Series]]:
    """Return the unchecked cells of a file's complete lines, as the columns of each chunk of lines.

    The index counts blank lines too, so it gives line numbers.
    """
    text_columns = [name for name in read_header(path) if COLUMNS.get(name, str) is str]
    try:
        with path.open("rb") as stream:
            chunks = pd.read_csv(
                io.BufferedReader(_LimitedStream(stream, complete_size(path))),
                dtype=dict.fromkeys(text_columns, object),
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                chunksize=_LINES_PER_CHUNK,
                **EXACT_DIGITS,
            )
            return list(map(_split_into_columns, chunks))
    except UnicodeError as error:
        raise ResavedFileError(path, "it is no longer UTF-8") from error
    except ValueError as error:
        problem = str(error).strip()
        raise InputError(f"{path} is damaged ({problem}): {_DAMAGED_LINE_ADVICE}") from error


def _split_into_columns(lines: pd.DataFrame) -> dict[str, pd.Series]:
    """Return `COLUMNS` and then the user's own, without blank lines. Each can be freed alone."""
    # If the first row is longer than the header, pandas takes its first cells for an index.
    if not isinstance(lines.index, pd.RangeIndex):
        raise ValueError("line 2 has more cells than the header")
    user_columns = [name for name in lines if name not in COLUMNS]
    rows = lines.dropna(how="all").reindex(columns=[*COLUMNS, *user_columns])
    return {name: cells.copy() for name, cells in rows.items()}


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
    codes, distinct_cells = pd.factorize(cells.to_numpy())
    texts = [unescape_formula(str(cell)) for cell in distinct_cells]
    texts.append("")  # An empty cell has the code -1.
    return pd.Series(np.array(texts, object)[codes], cells.index, dtype=object)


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
