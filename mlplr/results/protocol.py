"""Check that the rows of a results file are comparable with a new run's, and advise if not.

They are if each dataset has the same *protocol*: the same data, split, number of folds and seed.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mlplr._names import format_names
from mlplr.results.integrity import is_unverified
from mlplr.results.reading import UnsuitableFileError
from mlplr.results.schema import COLUMNS, ROW_DIGEST_COLUMN


class Protocol(NamedTuple):
    """How a dataset is cross-validated. The fields are columns of the results file."""

    split: str  # such as "group substrate"; empty for shuffled folds
    folds: int
    checksum: str  # a digest of the dataset's values and its split
    seed: int


class _Conflict(NamedTuple):
    stored: Protocol
    planned: Protocol


@dataclass(frozen=True)
class Plan:
    """What a run is about to compute. Its `folds` and `seed` must hold for the whole file."""

    protocols: Mapping[str, Protocol]  # by the name of the dataset
    methods: Collection[str]
    folds: int
    seed: int

    def conflicts(self, rows: pd.DataFrame) -> dict[str, _Conflict]:
        """Return both protocols of each dataset whose stored one differs from this run's."""
        conflicts = {}
        stored_protocols = rows[["dataset", *Protocol._fields]].drop_duplicates()
        for dataset, *fields in stored_protocols.itertuples(index=False):
            stored = Protocol(*fields)
            planned = self._planned_protocol(dataset, stored)
            # The checksum covers the split itself, so a renamed split column is no conflict.
            if stored._replace(split=planned.split) != planned:
                conflicts[dataset] = _Conflict(stored, planned)
        return conflicts

    def check(self, rows: pd.DataFrame, path: Path | None) -> None:
        """Raise `UnsuitableFileError` if the stored rows cannot be compared with this run's."""
        conflicts = self.conflicts(rows)
        if not conflicts:
            return
        conflicting_rows = rows[rows["dataset"].isin(list(conflicts))]
        first_dataset = next(iter(conflicts))
        difference = _describe_conflict(first_dataset, conflicts[first_dataset], conflicting_rows)
        advice = self._overwrite_advice(conflicts, conflicting_rows)
        raise UnsuitableFileError(f"{path} was made with {difference}", advice)

    def _planned_protocol(self, dataset: str, stored: Protocol) -> Protocol:
        """Return the protocol that a stored dataset must have, whether or not it is in this run."""
        if dataset in self.protocols:
            return self.protocols[dataset]
        # Any split but the shuffled one may have fewer folds than were asked for.
        n_folds = stored.folds if stored.split else self.folds
        return stored._replace(folds=n_folds, seed=self.seed)

    def _overwrite_advice(
        self, conflicts: Mapping[str, _Conflict], conflicting_rows: pd.DataFrame
    ) -> str:
        """Return advice on recomputing these datasets, or "" if that would lose other work."""
        are_all_in_this_run = conflicts.keys() <= self.protocols.keys()
        if not are_all_in_this_run or _has_notes_or_edits(conflicting_rows):
            return ""
        stored_methods = conflicting_rows["method"].unique()
        other_methods = [name for name in stored_methods if name not in self.methods]
        # The checksum covers the split too, so it shows new data only if the split is the same.
        has_new_data = any(
            stored.checksum != planned.checksum and stored.split == planned.split
            for stored, planned in conflicts.values()
        )
        # --overwrite also deletes the other methods' rows, which are valid unless the data changed.
        if other_methods and not has_new_data:
            return ""
        advice = (
            f"compute only {format_names(conflicts)} again, by naming no other dataset and passing "
            f"--overwrite (for a study: --dataset {','.join(conflicts)} --overwrite). The rows of "
            "other datasets stay"
        )
        if other_methods:
            names = format_names(other_methods)
            advice += f". Name {names} too, whose rows on the old data cannot stay"
        return advice


def _has_notes_or_edits(rows: pd.DataFrame) -> bool:
    """Return whether the user has filled in columns of their own, or may have edited scores."""
    user_columns = rows.drop(columns=list(COLUMNS))
    has_notes = (user_columns != "").any(axis=None)
    return bool(has_notes or is_unverified(rows).any())


def _describe_conflict(dataset: str, conflict: _Conflict, rows: pd.DataFrame) -> str:
    """Return the words that complete "the file was made with ..."."""
    stored, planned = conflict
    if stored.checksum != planned.checksum and stored.split != planned.split:
        text = f"another split of {dataset}, {_split_name(stored)} and not {_split_name(planned)}"
        if not stored.split:
            text += " (--shuffle, or shuffle = true in a study, gives the stored folds)"
        return text
    if stored.checksum != planned.checksum:
        text = f"other data for {dataset}"
        if stored.split:
            text += ", or with other folds"
        return text + _older_reading(rows[rows["dataset"] == dataset], stored)
    if stored.folds == planned.folds:
        return f"--seed {stored.seed}, not {planned.seed}"
    if stored.split.startswith("fold-column"):
        return f"{stored.folds} test folds of {dataset}, not {planned.folds}"
    return f"--folds {stored.folds}, not {planned.folds}"


def _older_reading(rows: pd.DataFrame, stored: Protocol) -> str:
    """Return how the release that made a dataset's rows may have read the same file otherwise."""
    if rows["test_rows"].notna().all():  # Format 3 added this column.
        return ""
    if stored.split.endswith("cv.arff"):
        return ", or charged its presolved instances for a solver as release 1.1.0 did"
    if (rows[ROW_DIGEST_COLUMN] == "").all():  # Only release 1.0.0 left this column empty.
        return ", or read its percentages, dates or units as release 1.0.0 did"
    return (
        ", or took its dates, durations or units for categories as release 1.1.0 did "
        "(--text COLUMNS reads them so)"
    )


def _split_name(protocol: Protocol) -> str:
    return f"by {protocol.split}" if protocol.split else "shuffled"
