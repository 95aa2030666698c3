"""The results file: one CSV row for each dataset, method, repeat and fold.

Rows are only ever appended, so a crash can damage the last line at most. That line is ignored
when reading, and cut off by the next run.
"""

import io
import json
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from mlplr.errors import InputError
from mlplr.files import csv_lines, csv_text, replacing, unguard
from mlplr.metric_table import METRICS

KEY = ["dataset", "method", "repeat", "fold"]
COLUMNS: dict[str, type] = {
    **{"dataset": str, "method": str, "repeat": int, "fold": int},
    **dict.fromkeys(METRICS, float),
    **{"skipped": int, "seconds": float, "parameters": str, "revision": int},
    **{"folds": int, "seed": int, "version": str, "libraries": str, "checksum": str},
}

_HEADER = ",".join(COLUMNS)
# The checksum comes last and has a fixed length, so it shows whether a row was written whole.
_WHOLE_ROW = re.compile(rb",[0-9a-f]{16}\r?$")


class Unsuitable(InputError):
    """A file that a run may not add to."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason}: choose another --out, or pass --overwrite to replace it")
        self.reason = reason


def is_results_file(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        return stream.readline(len(_HEADER) + 1).rstrip("\n") == _HEADER


def read_results(path: Path) -> pd.DataFrame:
    """Every whole row of a results file."""
    if not is_results_file(path):
        raise InputError(f"{path} is not a results file: line 1 should be {_HEADER}")
    return _parse(_whole_rows(path.read_bytes()), path)


def _whole_rows(content: bytes) -> bytes:
    end = content.rfind(b"\n") + 1
    return content + b"\n" if not end or _WHOLE_ROW.search(content, end) else content[:end]


def _parse(content: bytes, path: Path) -> pd.DataFrame:
    cure = "delete that line, and the next run computes it again"
    text = [name for name, kind in COLUMNS.items() if kind is str]
    try:
        rows = pd.read_csv(
            io.BytesIO(content),
            dtype=dict.fromkeys(text, object),
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
        ).dropna(how="all")
    except ValueError as error:
        raise InputError(f"{path} is damaged ({str(error).strip()}): {cure}") from error
    for name, kind in COLUMNS.items():
        rows[name], bad = _column(rows[name], kind)
        if bad.any():
            raise InputError(f"{path}, line {bad.idxmax() + 2}: {name} is damaged; {cure}")
    if (twice := rows.duplicated(KEY)).any():
        raise InputError(f"{path}, line {twice.idxmax() + 2}: repeats an earlier row; delete it")
    kinds = rows[["dataset", "checksum"]].drop_duplicates()
    if (mixed := kinds.duplicated("dataset")).any():
        raise InputError(
            f"{path}, line {mixed.idxmax() + 2}: {kinds['dataset'][mixed.idxmax()]} has another "
            "checksum than before; keep runs on different data in different files"
        )
    return rows.astype(COLUMNS).reset_index(drop=True)


def _column(cells: pd.Series, kind: type) -> tuple[pd.Series, pd.Series]:
    """The values, and which cells are damaged. Only a float may be left empty."""
    if kind is str:
        codes, words = cells.factorize()
        return pd.Series(
            np.array([*map(unguard, words), ""], object)[codes], cells.index
        ), cells.isna()
    values = pd.to_numeric(cells, errors="coerce")
    return values, values % 1 != 0 if kind is int else cells.notna() & ~np.isfinite(values)


def _frame(records: list[list[Any]]) -> pd.DataFrame:
    return pd.DataFrame(records, columns=list(COLUMNS)).astype(COLUMNS)


def _rounded(value: Any) -> Any:
    """Twelve decimals survive being written and read, so a resumed run shows the same figures."""
    if not isinstance(value, float):
        return value
    return None if np.isnan(value) else round(value, 12)


def _contradict(recorded: str, current: str) -> bool:
    """Whether a parameter has another value now. One that was added since changes nothing."""
    try:
        old, new = json.loads(recorded), json.loads(current)
        return recorded != current and any(old[name] != new[name] for name in old.keys() & new)
    except (ValueError, AttributeError):
        return True


class Ledger:
    """The rows that a run starts from and adds to. Without a path they stay in memory."""

    def __init__(self, path: Path | None = None, *, overwrite: bool = False) -> None:
        self.path = path
        self._kept = _frame([])
        self._added: list[list[Any]] = []
        self._started = False
        self._fresh = overwrite or not path or not path.exists() or not path.stat().st_size
        if path and not self._fresh:
            if not is_results_file(path):
                raise Unsuitable(f"{path} is not a results file, or has other columns than ours")
            self._kept = read_results(path)

    @property
    def rows(self) -> pd.DataFrame:
        if self._added:
            self._kept = pd.concat([self._kept, _frame(self._added)], ignore_index=True)
            self._added = []
        return self._kept

    def require(self, folds: int, seed: int, checksums: Mapping[str, str]) -> None:
        """Refuse a file whose rows cannot be compared with those about to be made."""
        for name, wanted in {"folds": folds, "seed": seed}.items():
            if others := set(self.rows[name].unique()) - {wanted}:
                difference = f"--{name} {min(others)}, not {wanted}"
                raise Unsuitable(f"{self.path} was made with {difference}")
        for dataset, checksum in self.rows[["dataset", "checksum"]].drop_duplicates().to_numpy():
            if checksums.get(dataset, checksum) != checksum:
                raise Unsuitable(f"{self.path} was made with other data for {dataset}")

    def forget_outdated(
        self, datasets: list[str], revisions: Mapping[str, int], parameters: Mapping[str, str]
    ) -> None:
        """Set aside these datasets' rows from older revisions or defaults of these methods."""
        rows = self.rows
        current = rows["method"].map(revisions).where(rows["dataset"].isin(datasets))
        if (newer := rows["revision"] > current).any():
            method = rows["method"][newer.idxmax()]
            raise Unsuitable(f"{self.path} holds a newer revision of {method} than this one")
        outdated = rows["revision"] < current
        for method, recorded in rows[["method", "parameters"]].drop_duplicates().to_numpy():
            if _contradict(recorded, parameters.get(method, recorded)):
                stale = (rows["method"] == method) & (rows["parameters"] == recorded)
                outdated |= stale & current.notna()
        if outdated.any():
            self._kept, self._fresh = rows[~outdated], True

    def add(self, rows: list[dict[str, Any]]) -> None:
        """Keep finished rows. Until the first of them arrive, the file is not touched."""
        records = [[_rounded(row[name]) for name in COLUMNS] for row in rows]
        if self.path:
            if not self._started:
                self._start(self.path)
            try:
                with self.path.open("ab") as stream:
                    stream.write(csv_lines(records).encode())
            except OSError as error:
                reason = f"{error.strerror}; finished rows are kept, and the next run resumes"
                raise OSError(error.errno, reason, str(self.path)) from error
        self._added += records

    def _start(self, path: Path) -> None:
        """Leave the file ending in a whole line."""
        content = csv_text(self.rows).encode() if self._fresh else path.read_bytes()
        if self._fresh or not content.endswith(b"\n"):
            with replacing(path) as stream:
                stream.write(_whole_rows(content))
        self._started = True


@contextmanager
def open_ledger(path: Path | None, *, overwrite: bool = False) -> Iterator[Ledger]:
    """The ledger of a file, for one run at a time: a second waits, then reuses the rows."""
    if path is None:
        yield Ledger()
        return
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name a file for the results")
    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logging.getLogger(__name__).info("Waiting for another run that is writing %s...", path)
        lock.acquire()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        yield Ledger(path, overwrite=overwrite)
    finally:
        lock.release()
