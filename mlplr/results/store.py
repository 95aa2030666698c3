"""The results store, which adds rows to a results file so that a crash loses no finished row.

The file is a CSV with a row of metrics for each dataset, method, repeat and fold.
"""

import json
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import pandas as pd

from mlplr._names import format_names
from mlplr.errors import InputError
from mlplr.io.csv_output import csv_lines, csv_text
from mlplr.io.writing import appending, replacing
from mlplr.results.integrity import scores_agree, with_row_digest
from mlplr.results.locking import locked
from mlplr.results.protocol import Plan
from mlplr.results.reading import (
    ResavedFileError,
    UnsuitableFileError,
    complete_size,
    holds_results,
    is_results_file,
    read_header,
    read_results,
)
from mlplr.results.schema import (
    ADDED_IN_3,
    CHECKSUM_LENGTH,
    COLUMNS,
    KEY,
    ROW_DIGEST_COLUMN,
    SCORE_COLUMNS,
    UNKNOWN_SOURCE,
)

_LOG = logging.getLogger(__name__)

_Row: TypeAlias = dict[str, Any]
_Key: TypeAlias = tuple[Any, ...]  # a row's values in the columns of `KEY`


class MethodVersion(NamedTuple):
    """What decides a method's results, beside its name. The fields are columns of the file."""

    revision: int  # It rises whenever a change to the method changes its results.
    parameters: str  # as JSON, with the defaults
    source_digest: str  # of a third-party estimator's code; empty for mlplr's own methods


class ResultsStore:
    """The rows that a run reuses and adds to. Without a path, they stay in memory.

    A run first says which stored rows it cannot use. `check_protocol` and `discard_outdated`
    discard rows, which leave the file when the first new row is ready. `mark_for_recomputing` marks
    rows to be computed again and checked. The run then calls `add` as folds finish, and `close` at
    the end.
    """

    def __init__(self, path: Path | None = None, *, overwrite: bool = False) -> None:
        self.path = path
        self.discarded: set[_Key] = set()
        self._overwrite = overwrite
        self._rows = _to_frame([])
        self._new_rows: list[_Row] = []  # They join `_rows` only when it is needed, for speed.
        self._to_recompute: dict[_Key, int] = {}  # the index in `_rows` of each such row
        self._replacements: dict[int, _Row] = {}  # by the index in `_rows` of the row to replace
        self._n_corrected = 0
        self._has_new_aliases = False
        self._is_ready_to_append = False
        self._needs_rewrite = True
        if path and path.exists() and path.stat().st_size:
            try:
                self._rows = _read_for_appending(path)
                self._needs_rewrite = read_header(path) != list(self._rows.columns)
            except InputError:
                # A damaged results file is never overwritten: it may hold other datasets' rows.
                if not overwrite or holds_results(path):
                    raise

    @property
    def rows(self) -> pd.DataFrame:
        """Return the stored rows that were not discarded, followed by the new ones."""
        if self._new_rows:
            self._rows = pd.concat([self._rows, _to_frame(self._new_rows)], ignore_index=True)
            self._new_rows = []
        return self._rows

    @property
    def current_rows(self) -> pd.DataFrame:
        """Return the rows, without those that still wait to be recomputed."""
        if not self._to_recompute:
            return self.rows
        return self.rows.drop(list(self._to_recompute.values()))

    def check_protocol(self, plan: Plan) -> None:
        """Refuse stored rows that were made with other data, splits or seeds than are planned.

        With `overwrite`, discard the rows of the planned datasets instead, or all rows if the rest
        still conflict.
        """
        if not self._overwrite:
            plan.check(self.rows, self.path)
            return
        self._discard(self.rows["dataset"].isin(list(plan.protocols)))
        if plan.conflicts(self.rows):  # A file has one seed and one number of folds.
            self._discard(pd.Series(True, self.rows.index))

    def discard_outdated(self, versions: Mapping[tuple[str, str], MethodVersion]) -> None:
        """Discard the rows of other revisions, defaults or code. The keys are (dataset, method)."""
        rows = self.rows
        columns = ["dataset", "method", *MethodVersion._fields]
        is_outdated = pd.Series(False, rows.index)
        for (dataset, method, *fields), index in rows.groupby(columns).groups.items():
            if (dataset, method) not in versions:
                continue
            stored = MethodVersion(*fields)
            current = versions[dataset, method]
            is_third_party = bool(current.source_digest)
            if stored.revision > current.revision and not is_third_party:
                raise UnsuitableFileError(
                    f"{self.path} holds a newer revision of {method} than this one", "upgrade mlplr"
                )
            if _is_outdated(stored, current):
                is_outdated[index] = True
        if is_outdated.any():
            _LOG.info(
                "%s: the rows of %s are computed again, since they may come from another "
                "revision, other defaults or other code.",
                self.path,
                format_names(rows.loc[is_outdated, "method"].unique()),
            )
        self._discard(is_outdated)

    def set_aliases(self, aliases: Mapping[str, str]) -> None:
        """Give the stored rows of these methods their new alias, the name that tables show."""
        for method, alias in aliases.items():
            has_other_alias = (self.rows["method"] == method) & (self.rows["alias"] != alias)
            if has_other_alias.any():
                self.rows.loc[has_other_alias, "alias"] = alias
                self._has_new_aliases = True

    def mark_for_recomputing(self, index: pd.Index) -> None:
        """Mark these rows as to be computed again. They stay in the file until the run ends."""
        self._to_recompute.update(zip(_keys(self.rows.loc[index]), index, strict=True))

    def add(self, rows: list[_Row]) -> None:
        """Store finished rows. The file is not touched until the first new one arrives."""
        new_rows = []
        for row in map(with_row_digest, rows):
            key = tuple(row[name] for name in KEY)
            if key in self._to_recompute:
                self._compare_with_stored(self._to_recompute.pop(key), row)
            else:
                new_rows.append(row)
        if self.path and new_rows:
            self._append(self.path, new_rows)
        self._new_rows += new_rows

    def close(self) -> None:
        """Write the new aliases, and put the rows that were computed again in their old places."""
        if self._replacements:
            index = list(self._replacements)
            replacements = _to_frame(list(self._replacements.values())).set_axis(index)
            self.rows.loc[replacements.index, list(COLUMNS)] = replacements
        if self.path and (self._replacements or self._has_new_aliases):
            _replace_content(self.path, csv_text(self.rows).encode())
        if self._n_corrected:
            _LOG.warning(
                "%s: %d rows were computed again and replaced, since their scores had been rounded "
                "or changed, as by a spreadsheet, or came from another machine or another --best",
                self.path,
                self._n_corrected,
            )

    def _compare_with_stored(self, index: int, row: _Row) -> None:
        """Decide how much of the stored row at `index` to replace with the recomputed `row`."""
        stored = self._rows.loc[index].to_dict()
        if not scores_agree(stored, row):
            self._replacements[index] = row
            self._n_corrected += 1
            return
        has_same_digest = stored[ROW_DIGEST_COLUMN] == row[ROW_DIGEST_COLUMN]
        has_same_newer_columns = all(
            _none_if_missing(stored[name]) == row[name] for name in ADDED_IN_3
        )
        if not (has_same_digest and has_same_newer_columns):
            # The row is right but incomplete, so it keeps its timing and its software versions.
            updated_columns = [*SCORE_COLUMNS, *ADDED_IN_3, "chosen", ROW_DIGEST_COLUMN]
            self._replacements[index] = stored | {name: row[name] for name in updated_columns}

    def _discard(self, mask: pd.Series) -> None:
        if mask.any():
            self.discarded.update(_keys(self.rows.loc[mask]))
            self._rows = self.rows[~mask].reset_index(drop=True)
            self._needs_rewrite = True

    def _append(self, path: Path, rows: list[_Row]) -> None:
        if not self._is_ready_to_append:
            self._prepare_to_append(path)
        lines = []
        for row in rows:
            lines.append([_none_if_missing(row.get(name)) for name in self._rows.columns])
        with appending(path) as stream:
            stream.write(csv_lines(lines).encode())

    def _prepare_to_append(self, path: Path) -> None:
        """Leave the file with this release's columns, no discarded row and no incomplete line."""
        if self._needs_rewrite:
            _replace_content(path, csv_text(self.rows).encode())
        elif not _ends_with_line_break(path):
            with path.open("rb") as stream:
                content = stream.read(complete_size(path))
            _replace_content(path, content if content.endswith(b"\n") else content + b"\n")
        self._is_ready_to_append = True


@contextmanager
def open_store(path: Path | None, *, overwrite: bool = False) -> Iterator[ResultsStore]:
    """Open a file's results store for one run. A second run waits, and then reuses the rows."""
    with locked(path), closing(ResultsStore(path, overwrite=overwrite)) as store:
        yield store


def _read_for_appending(path: Path) -> pd.DataFrame:
    """Return a file's rows, or refuse the file if new rows would not fit in with them."""
    if not is_results_file(path):
        if holds_results(path):
            raise ResavedFileError(path, "its separator, its encoding or its columns have changed")
        raise UnsuitableFileError(f"{path} is not a results file", "pass --overwrite to replace it")
    rows = read_results(path)
    for checksum in rows["checksum"].unique():
        # A spreadsheet may take a checksum for a number, and save it as 1.2E+15.
        if len(checksum) != CHECKSUM_LENGTH or not checksum.isalnum():
            raise ResavedFileError(path, f"a checksum has become {checksum}")
    return rows.astype(COLUMNS)


def _ends_with_line_break(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(-1, os.SEEK_END)
        return stream.read() == b"\n"


def _replace_content(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def _to_frame(rows: list[_Row]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _keys(rows: pd.DataFrame) -> list[_Key]:
    return list(rows[KEY].itertuples(index=False, name=None))


def _none_if_missing(value: Any) -> Any:
    return None if pd.isna(value) else value


def _is_outdated(stored: MethodVersion, current: MethodVersion) -> bool:
    return (
        stored.revision != current.revision
        or stored.source_digest != current.source_digest
        or current.source_digest == UNKNOWN_SOURCE
        or _parameters_differ(stored.parameters, current.parameters)
    )


def _parameters_differ(stored_json: str, current_json: str) -> bool:
    """Return whether a parameter has another value now. One that was added since does not count."""
    try:
        stored = json.loads(stored_json)
        current = json.loads(current_json)
        if stored_json == current_json:  # A NaN among them would otherwise differ from itself.
            return False
        return any(stored[name] != current[name] for name in stored.keys() & current)
    except (ValueError, AttributeError):  # The cell no longer holds a JSON object.
        return True
