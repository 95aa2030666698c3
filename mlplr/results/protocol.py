"""Whether stored rows can be compared with a run's, and what to advise if they cannot."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mlplr.errors import format_names
from mlplr.results.integrity import is_unverified
from mlplr.results.reading import Unsuitable
from mlplr.results.schema import COLUMNS


class Protocol(NamedTuple):
    """What a dataset's rows must share in order to be compared."""

    split: str
    folds: int
    checksum: str
    seed: int


class _Conflict(NamedTuple):
    stored: Protocol
    wanted: Protocol


@dataclass(frozen=True)
class Plan:
    """What a run is about to compute. Its `folds` and `seed` hold for the whole file."""

    protocols: Mapping[str, Protocol]  # by dataset
    methods: Collection[str]
    folds: int
    seed: int

    def conflicts(self, rows: pd.DataFrame) -> dict[str, _Conflict]:
        """Return the datasets whose stored rows cannot stand beside this run's."""
        found = {}
        distinct = rows[["dataset", *Protocol._fields]].drop_duplicates()
        for dataset, *fields in distinct.itertuples(index=False):
            stored = Protocol(*fields)
            wanted = self._wanted(dataset, stored)
            # The checksum covers the split itself, so a renamed column changes nothing.
            if stored._replace(split=wanted.split) != wanted:
                found[dataset] = _Conflict(stored, wanted)
        return found

    def check(self, rows: pd.DataFrame, path: Path | None) -> None:
        """Refuse a file whose rows cannot be compared with those about to be made."""
        conflicts = self.conflicts(rows)
        if not conflicts:
            return
        dataset, conflict = next(iter(conflicts.items()))
        at_stake = rows[rows["dataset"].isin(list(conflicts))]
        reason = _reason(dataset, conflict, at_stake)
        raise Unsuitable(f"{path} was made with {reason}", self._advice(conflicts, at_stake))

    def _wanted(self, dataset: str, stored: Protocol) -> Protocol:
        if dataset in self.protocols:
            return self.protocols[dataset]
        # Another kind of split may have fewer folds than were asked for.
        folds = stored.folds if stored.split else self.folds
        return stored._replace(folds=folds, seed=self.seed)

    def _advice(self, conflicts: Mapping[str, _Conflict], at_stake: pd.DataFrame) -> str:
        """Return how to compute these datasets again, or "" if that would lose other work."""
        if not conflicts.keys() <= self.protocols.keys() or _holds_users_work(at_stake):
            return ""
        others = [name for name in at_stake["method"].unique() if name not in self.methods]
        # The checksum covers the split too, so under another split it says nothing of the data.
        has_new_data = any(
            old.checksum != new.checksum and old.split == new.split
            for old, new in conflicts.values()
        )
        if others and not has_new_data:
            return ""
        advice = (
            f"compute only {format_names(conflicts)} again, by naming no other dataset and passing "
            f"--overwrite (for a study: --dataset {','.join(conflicts)} --overwrite). The rows of "
            "other datasets stay"
        )
        if others:
            advice += f". Name {format_names(others)} too, whose rows on the old data cannot stay"
        return advice


def _holds_users_work(rows: pd.DataFrame) -> bool:
    """Return whether the rows have notes or edits, which no run can make again."""
    added = rows.drop(columns=list(COLUMNS))
    return bool((added != "").any(axis=None) or is_unverified(rows).any())


def _reason(dataset: str, conflict: _Conflict, rows: pd.DataFrame) -> str:
    stored, wanted = conflict
    if stored.checksum != wanted.checksum and stored.split != wanted.split:
        reason = f"another split of {dataset}, {_split_name(stored)} and not {_split_name(wanted)}"
        if not stored.split:
            reason += " (--shuffle, or shuffle = true in a study, gives the stored folds)"
        return reason
    if stored.checksum != wanted.checksum:
        reason = f"other data for {dataset}"
        if stored.split:
            reason += ", or with other folds"
        if (rows.loc[rows["dataset"] == dataset, "seal"] == "").all():
            reason += ", or read its percentages or dates as release 1.0.0 did"
        return reason
    if stored.folds == wanted.folds:
        return f"--seed {stored.seed}, not {wanted.seed}"
    if stored.split.startswith("fold-column"):
        return f"{stored.folds} test folds of {dataset}, not {wanted.folds}"
    return f"--folds {stored.folds}, not {wanted.folds}"


def _split_name(protocol: Protocol) -> str:
    return f"by {protocol.split}" if protocol.split else "shuffled"
