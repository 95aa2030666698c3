"""The file of held-out predictions.

It grows as folds finish, so that a run can resume from it. A fold's lines are trusted only if they
give the scores that the results file holds: whatever else has become of them, it runs again.
"""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mlplr.arrays import Floats, Mask
from mlplr.experiments.evaluation import Result
from mlplr.experiments.study import Study
from mlplr.experiments.trial import Trial
from mlplr.files import appending, csv_lines, replacing, unguard
from mlplr.notation import parse_ranking, write_rankings
from mlplr.results import KEY
from mlplr.results.seals import agree

HEADER = [*KEY, "row", "id", "ranking"]
Key: TypeAlias = tuple[Any, ...]


class HeldOut:
    """A study's predictions, fold by fold."""

    def __init__(self, study: Study, path: Path) -> None:
        self._study, self._path = study, path
        self._lines: dict[Key, bytes] = {}
        self._started = False

    def lacking(self, rows: pd.DataFrame) -> Mask:
        """Take up what the file holds for the study's stored rows, and say which it does not."""
        for row in rows.to_dict("records"):
            if (lines := self._stored.get(key := _key(row))) is not None:
                with suppress(ValueError, KeyError):  # Lines that were cut short or edited.
                    self._take_up(key, lines["ranking"].tolist(), row)
        return np.array([key not in self._lines for key in rows[KEY].itertuples(False)], bool)

    def spare(self, rows: pd.DataFrame) -> None:
        """Keep the lines of these rows of results, which other commands made."""
        for key in rows[KEY].itertuples(False, None) if self._stored else ():
            if key in self._stored:
                self._lines[key] = csv_lines(self._stored[key].to_numpy().tolist()).encode()

    def add(self, results: list[Result]) -> None:
        if not self._started:
            self._write(list(self._lines))
            self._started = True
        with appending(self._path) as stream:
            for row, predicted in results:
                stream.write(self._keep(_key(row), np.asarray(predicted)))

    def finish(self, rows: pd.DataFrame) -> None:
        """Leave the predictions of the study's rows in their order, after those of others."""
        own = dict.fromkeys(key for key in rows[KEY].itertuples(False, None) if key in self._lines)
        if own:
            self._write([*(key for key in self._lines if key not in own), *own])

    @cached_property
    def _stored(self) -> dict[Key, pd.DataFrame]:
        try:
            cells = pd.read_csv(self._path, usecols=HEADER, dtype=object, keep_default_na=False)
        except (OSError, ValueError):
            return {}
        cells = cells[HEADER].fillna("").map(unguard)
        return {
            (dataset, method, int(repeat), int(fold)): lines
            for (dataset, method, repeat, fold), lines in cells.groupby(KEY)
            if repeat.isdecimal() and fold.isdecimal()
        }

    def _take_up(self, key: Key, rankings: list[str], row: dict[str, Any]) -> None:
        trial, method, fold = self._trial(key[0], key[2]), self._study.methods[key[1]], key[3]
        codes, distinct = pd.factorize(np.array(rankings, object))
        positions = pd.DataFrame(list(map(parse_ranking, distinct)))[trial.dataset.label_names]
        if len(codes) == len(tested := trial.tested(fold)):
            predicted = positions.to_numpy(np.float64)[codes][tested.argsort().argsort()]
            if agree(row, trial.judge(method, fold, predicted)):
                self._keep(key, predicted)

    def _keep(self, key: Key, predicted: Floats) -> bytes:
        """A fold's lines, in the order of the file that holds its rows."""
        dataset, tested = self._study.datasets[key[0]], self._trial(key[0], key[2]).tested(key[3])
        rankings = write_rankings(predicted[tested.argsort()], dataset.label_names)
        rows = np.sort(tested) - (len(dataset.y) if dataset.test else 0)
        ids, numbers = (dataset.test or dataset).ids, (dataset.test or dataset).rows_in_file
        self._lines[key] = csv_lines(
            [*key, int(numbers[row]), ids[row] if ids else None, ranking]
            for row, ranking in zip(rows.tolist(), rankings, strict=True)
        ).encode()
        return self._lines[key]

    def _trial(self, dataset: str, repeat: int) -> Trial:
        return Trial(self._study.datasets[dataset], self._study.split(dataset, repeat))

    def _write(self, keys: list[Key]) -> None:
        with replacing(self._path) as stream:
            stream.write(csv_lines([HEADER]).encode())
            stream.writelines(self._lines[key] for key in keys)


def _key(row: dict[str, Any]) -> Key:
    return tuple(row[name] for name in KEY)
