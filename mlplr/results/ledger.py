"""Adding to a results file, so that a run that ends anywhere loses no finished row."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from filelock import FileLock, Timeout

from mlplr.errors import InputError
from mlplr.files import appending, csv_lines, csv_text, replacing
from mlplr.results import (
    COLUMNS,
    KEY,
    SCORES,
    Resaved,
    Unsuitable,
    header_of,
    holds_results,
    is_results_file,
    read_results,
    whole_rows,
)
from mlplr.results.seals import agree, doubtful, sealed

_LOG = logging.getLogger(__name__)


class Terms(NamedTuple):
    """What a dataset's rows must share in order to be compared."""

    split: str
    folds: int
    checksum: str


class Ledger:
    """The rows that a run starts from and adds to. Without a path they stay in memory."""

    def __init__(self, path: Path | None = None, *, overwrite: bool = False) -> None:
        self.path = path
        self._kept = _frame([])
        self._added: list[dict[str, Any]] = []
        self._reopened: dict[tuple[Any, ...], int] = {}
        self._revised: dict[int, dict[str, Any]] = {}
        self._corrected = 0
        self._started = self._renamed = False
        self._rewrite = overwrite or not path or not path.exists() or not path.stat().st_size
        if path and not self._rewrite:
            self._kept = _opened(path)
            self._rewrite = header_of(path) != list(self._kept)

    @property
    def rows(self) -> pd.DataFrame:
        if self._added:
            self._kept = pd.concat([self._kept, _frame(self._added)], ignore_index=True)
            self._added = []
        return self._kept

    def require(self, folds: int, seed: int, terms: Mapping[str, Terms]) -> None:
        """Refuse a file whose rows cannot be compared with those about to be made."""
        made = self.rows[["dataset", "seed", *Terms._fields]].drop_duplicates()
        for dataset, its_seed, *fields in made.itertuples(index=False):
            old = Terms(*fields)
            new = terms.get(dataset, old if old.split else old._replace(folds=folds))
            if new.checksum != old.checksum and new.split != old.split:
                splits = " and not ".join(_split_name(each.split) for each in (old, new))
                raise self._unsuitable(f"was made with another split of {dataset}, {splits}")
            if new.checksum != old.checksum:
                is_old = (self.rows["seal"][self.rows["dataset"] == dataset] == "").all()
                why = ", or read its percentages or dates as release 1.0.0 did" if is_old else ""
                raise self._unsuitable(f"was made with other data for {dataset}{why}")
            if new.folds != old.folds:
                raise self._unsuitable(f"was made with --folds {old.folds}, not {new.folds}")
            if seed != its_seed:
                raise self._unsuitable(f"was made with --seed {its_seed}, not {seed}")

    def forget_outdated(
        self, datasets: list[str], revisions: Mapping[str, int], parameters: Mapping[str, str]
    ) -> None:
        """Set aside these datasets' rows from older revisions or defaults of these methods."""
        rows = self.rows
        current = rows["method"].map(revisions).astype(float).where(rows["dataset"].isin(datasets))
        if (newer := rows["revision"] > current).any():
            method = rows["method"][newer.idxmax()]
            raise self._unsuitable(f"holds a newer revision of {method} than this one")
        outdated = rows["revision"] < current
        for method, recorded in rows[["method", "parameters"]].drop_duplicates().to_numpy():
            if _contradict(recorded, parameters.get(method, recorded)):
                stale = (rows["method"] == method) & (rows["parameters"] == recorded)
                outdated |= stale & current.notna()
        if outdated.any():
            self._kept, self._rewrite = rows[~outdated].reset_index(drop=True), True

    def set_aliases(self, aliases: Mapping[str, str]) -> None:
        """An alias changes no score, so stored rows merely take the new one."""
        for method, alias in aliases.items():
            if (stale := (self.rows["method"] == method) & (self.rows["alias"] != alias)).any():
                self.rows.loc[stale, "alias"], self._renamed = alias, True

    def reopen(self, index: pd.Index) -> None:
        """Expect these rows again. They stay in the file until the run ends."""
        keys = self.rows.loc[index, KEY].itertuples(index=False, name=None)
        self._reopened |= zip(keys, index, strict=True)

    def add(self, rows: list[dict[str, Any]]) -> None:
        """Keep finished rows. Until the first new one arrives, the file is not touched."""
        new = []
        for row in map(sealed, rows):
            if (index := self._reopened.get(tuple(row[name] for name in KEY))) is None:
                new.append(row)
            else:
                self._revise(index, row)
        if self.path and new:
            if not self._started:
                self._start(self.path)
            with appending(self.path) as stream:
                lines = ([_cell(row.get(name)) for name in self._kept] for row in new)
                stream.write(csv_lines(lines).encode())
        self._added += new

    def close(self) -> None:
        """Put the rows that were computed again in the place of the old ones."""
        if self._revised:
            revised = _frame(list(self._revised.values())).set_axis(list(self._revised))
            self.rows.loc[revised.index, list(COLUMNS)] = revised
        if self.path and (self._revised or self._renamed):
            self._write(self.path, csv_text(self.rows).encode())
        if self._corrected:
            _LOG.warning(
                "%s: %d rows were computed again and replaced, since their scores had been rounded "
                "or changed, as by a spreadsheet, or came from another machine",
                *(self.path, self._corrected),
            )

    def _revise(self, index: int, row: dict[str, Any]) -> None:
        old = self._kept.loc[index].to_dict()
        if not agree(old, row):
            self._revised[index] = row
            self._corrected += 1
        elif old["seal"] != row["seal"]:
            self._revised[index] = old | {name: row[name] for name in [*SCORES, "chosen", "seal"]}

    def _start(self, path: Path) -> None:
        """Leave the file with today's columns, and ending in a whole line."""
        content = csv_text(self.rows).encode() if self._rewrite else path.read_bytes()
        if self._rewrite or not content.endswith(b"\n"):
            self._write(path, whole_rows(content))
        self._started = True

    def _write(self, path: Path, content: bytes) -> None:
        with replacing(path) as stream:
            stream.write(content)

    def _unsuitable(self, reason: str) -> Unsuitable:
        # A file that has been through a spreadsheet may hold work that no run can make again.
        is_ours = list(self.rows) == list(COLUMNS) and not doubtful(self.rows).any()
        return Unsuitable(f"{self.path} {reason}", replaceable=is_ours)


@contextmanager
def open_ledger(path: Path | None, *, overwrite: bool = False) -> Iterator[Ledger]:
    """The ledger of a file, for one run at a time: a second waits, then reuses the rows."""
    lock = _locked(path) if path else nullcontext()
    with lock, closing(Ledger(path, overwrite=overwrite)) as ledger:
        yield ledger


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file: name a file for the results")
    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        _LOG.info("Waiting for another run that is writing %s...", path)
        lock.acquire()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        yield
    finally:
        lock.release()


def _opened(path: Path) -> pd.DataFrame:
    if not is_results_file(path):
        if holds_results(path):
            raise Resaved(path, "its separator, its encoding or its columns have changed")
        raise Unsuitable(f"{path} is not a results file")
    rows = read_results(path)
    for checksum in rows["checksum"].unique():
        if len(checksum) != 16 or not checksum.isalnum():
            raise Resaved(path, f"a checksum has become {checksum}")
    return rows


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _cell(value: Any) -> Any:
    return None if pd.isna(value) else value


def _split_name(split: str) -> str:
    return f"by {split}" if split else "shuffled"


def _contradict(recorded: str, current: str) -> bool:
    """Whether a parameter has another value now. One that was added since changes nothing."""
    try:
        old, new = json.loads(recorded), json.loads(current)
        return recorded != current and any(old[name] != new[name] for name in old.keys() & new)
    except (ValueError, AttributeError):
        return True
