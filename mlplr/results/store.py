"""Adding to a results file, so that a run that ends anywhere loses no finished row."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from mlplr.errors import InputError
from mlplr.io.writing import appending, csv_lines, csv_text, replacing
from mlplr.results.integrity import scores_agree, with_digest
from mlplr.results.locking import locked
from mlplr.results.protocol import Plan
from mlplr.results.reading import (
    Resaved,
    Unsuitable,
    header_of,
    holds_results,
    is_results_file,
    read_results,
    whole_rows,
)
from mlplr.results.schema import ADDED_IN_3, COLUMNS, KEY, SCORES, UNKNOWN_SOURCE

_LOG = logging.getLogger(__name__)


class MethodVersion(NamedTuple):
    """What decides a method's results, beside its name."""

    revision: int
    parameters: str
    source_digest: str


class ResultsStore:
    """The rows that a run starts from and adds to. Without a path they stay in memory."""

    def __init__(self, path: Path | None = None, *, overwrite: bool = False) -> None:
        self.path, self._overwrite = path, overwrite
        self.discarded: set[tuple[Any, ...]] = set()  # the keys of stored rows that are void
        self._kept = _frame([])
        self._added: list[dict[str, Any]] = []
        self._reopened: dict[tuple[Any, ...], int] = {}
        self._revised: dict[int, dict[str, Any]] = {}
        self._corrected = 0
        self._started = self._renamed = False
        self._rewrite = True
        if path and path.exists() and path.stat().st_size:
            try:
                self._kept = _opened(path)
                self._rewrite = header_of(path) != list(self._kept)
            except InputError:
                # A damaged results file may hold the rows of other datasets.
                if not overwrite or holds_results(path):
                    raise

    @property
    def rows(self) -> pd.DataFrame:
        if self._added:
            self._kept = pd.concat([self._kept, _frame(self._added)], ignore_index=True)
            self._added = []
        return self._kept

    @property
    def current_rows(self) -> pd.DataFrame:
        """Return the rows, without those that were to be computed again and have not been."""
        return self.rows.drop(list(self._reopened.values())) if self._reopened else self.rows

    def require(self, plan: Plan) -> None:
        """Refuse rows that cannot be compared with the plan's or, to overwrite, set them aside."""
        if not self._overwrite:
            plan.check(self.rows, self.path)
            return
        self._discard(self.rows["dataset"].isin(list(plan.protocols)))
        if plan.conflicts(self.rows):  # A file has one seed and one number of folds.
            self._discard(pd.Series(True, self.rows.index))

    def forget_outdated(self, datasets: list[str], versions: Mapping[str, MethodVersion]) -> None:
        """Set aside these datasets' rows from other revisions, defaults or code of the methods."""
        rows = self.rows
        columns = ["method", *MethodVersion._fields]
        is_asked = rows["dataset"].isin(datasets) & rows["method"].isin(list(versions))
        outdated = pd.Series(False, rows.index)
        for method, *fields in rows.loc[is_asked, columns].drop_duplicates().to_numpy():
            stored, current = MethodVersion(*fields), versions[method]
            if stored.revision > current.revision and not current.source_digest:
                raise Unsuitable(
                    f"{self.path} holds a newer revision of {method} than this one", "upgrade mlplr"
                )
            if _is_outdated(stored, current):
                outdated |= is_asked & (rows[columns] == [method, *fields]).all(axis=1)
        self._discard(outdated)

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
        for row in map(with_digest, rows):
            if (index := self._reopened.pop(tuple(row[name] for name in KEY), None)) is None:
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
                "or changed, as by a spreadsheet, or came from another machine or another --best",
                *(self.path, self._corrected),
            )

    def _revise(self, index: int, row: dict[str, Any]) -> None:
        old = self._kept.loc[index].to_dict()
        if not scores_agree(old, row):
            self._revised[index] = row
            self._corrected += 1
        elif old["seal"] != row["seal"] or any(_cell(old[n]) != row[n] for n in ADDED_IN_3):
            renewed = [*SCORES, *ADDED_IN_3, "chosen", "seal"]
            self._revised[index] = old | {name: row[name] for name in renewed}

    def _discard(self, void: pd.Series) -> None:
        if void.any():
            self.discarded.update(self.rows.loc[void, KEY].itertuples(index=False, name=None))
            self._kept = self.rows[~void].reset_index(drop=True)
            self._rewrite = True

    def _start(self, path: Path) -> None:
        """Leave the file with today's columns, and ending in a whole line."""
        content = csv_text(self.rows).encode() if self._rewrite else path.read_bytes()
        if self._rewrite or not content.endswith(b"\n"):
            self._write(path, whole_rows(content))
        self._started = True

    def _write(self, path: Path, content: bytes) -> None:
        with replacing(path) as stream:
            stream.write(content)


@contextmanager
def open_store(path: Path | None, *, overwrite: bool = False) -> Iterator[ResultsStore]:
    """The ledger of a file, for one run at a time: a second waits, then reuses the rows."""
    with locked(path), closing(ResultsStore(path, overwrite=overwrite)) as store:
        yield store


def _opened(path: Path) -> pd.DataFrame:
    if not is_results_file(path):
        if holds_results(path):
            raise Resaved(path, "its separator, its encoding or its columns have changed")
        raise Unsuitable(f"{path} is not a results file", "pass --overwrite to replace it")
    rows = read_results(path)
    for checksum in rows["checksum"].unique():
        if len(checksum) != 16 or not checksum.isalnum():
            raise Resaved(path, f"a checksum has become {checksum}")
    return rows


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _cell(value: Any) -> Any:
    return None if pd.isna(value) else value


def _is_outdated(stored: MethodVersion, current: MethodVersion) -> bool:
    return (
        stored.revision != current.revision
        or stored.source_digest != current.source_digest
        or current.source_digest == UNKNOWN_SOURCE
        or _contradict(stored.parameters, current.parameters)
    )


def _contradict(recorded: str, current: str) -> bool:
    """Whether a parameter has another value now. One that was added since changes nothing."""
    try:
        old, new = json.loads(recorded), json.loads(current)
        return recorded != current and any(old[name] != new[name] for name in old.keys() & new)
    except (ValueError, AttributeError):
        return True
