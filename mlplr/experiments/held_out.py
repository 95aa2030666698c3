"""The file of held-out predictions.

It grows as folds finish, so that a run can resume from it. A fold's lines are trusted only if they
give the scores that the results file holds: whatever else has become of them, it runs again. The
lines of other methods and datasets stay.
"""

import io
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Mask
from mlplr.errors import InputError
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import Result
from mlplr.io.writing import appending, csv_lines, replacing, unescape_formula
from mlplr.outputs.kinds import HELD_OUT_HEADER
from mlplr.rankings.notation import parse_ranking, write_rankings
from mlplr.results.integrity import scores_agree
from mlplr.results.schema import KEY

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

    def spare(self, other_rows: pd.DataFrame, discarded: Collection[Key]) -> None:
        """Keep the lines that other commands wrote, unless their results have been discarded.

        Lines that this study would replace with those of other folds are refused.
        """
        study = self._study
        recorded = set(other_rows[KEY].itertuples(False, None)) if self._stored else set()
        for key, lines in self._stored.items():
            dataset, method, repeat, _ = key
            if key in discarded or key in self._lines:
                continue
            is_own = dataset in study.datasets and method in study.methods and key not in recorded
            if is_own and not self._is_of_own_fold(key, lines):
                raise InputError(
                    f"{self._path} holds predictions of {method} for other folds of {dataset}, "
                    "which would be lost: choose another --predictions, or delete it first"
                )
            if not is_own or repeat >= study.repeats:
                self._lines[key] = csv_lines(lines.to_numpy().tolist()).encode()

    def _is_of_own_fold(self, key: Key, lines: pd.DataFrame) -> bool:
        """Tell whether this study tests these lines' rows in their fold. Some may be lost."""
        name, _, repeat, fold = key
        dataset = self._study.datasets[name]
        tested = self._study.trial(name, repeat).tested(fold)
        rows = tested - (len(dataset.y) if dataset.test else 0)
        numbers = (dataset.test or dataset).rows_in_file[rows]
        return set(lines["row"]) <= set(map(str, numbers.tolist()))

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
        content = self._path.read_bytes() if self._path.is_file() else b""
        whole_lines = content[: content.rfind(b"\n") + 1]  # A crash may have cut the last one.
        if not whole_lines:
            return {}
        try:
            cells = pd.read_csv(io.BytesIO(whole_lines), dtype=object, keep_default_na=False)
        except ValueError as error:
            raise InputError(
                f"{self._path} is damaged ({str(error).strip()}): correct it, or choose another "
                "--predictions"
            ) from error
        cells = cells.fillna("").map(unescape_formula)
        return {
            (dataset, method, int(repeat), int(fold)): lines
            for (dataset, method, repeat, fold), lines in cells.groupby(KEY)
            if repeat.isdecimal() and fold.isdecimal()
        }

    def _take_up(self, key: Key, rankings: list[str], row: dict[str, Any]) -> None:
        trial = self._study.trial(key[0], key[2])
        method, fold = self._study.methods[key[1]], key[3]
        codes, distinct = pd.factorize(np.array(rankings, object))
        positions = pd.DataFrame(list(map(parse_ranking, distinct)))[trial.dataset.label_names]
        if len(codes) == len(tested := trial.tested(fold)):
            predicted = positions.to_numpy(np.float64)[codes][tested.argsort().argsort()]
            if scores_agree(row, trial.judge(method, fold, predicted)):
                self._keep(key, predicted)

    def _keep(self, key: Key, predicted: Floats) -> bytes:
        """A fold's lines, in the order of the file that holds its rows."""
        dataset = self._study.datasets[key[0]]
        tested = self._study.trial(key[0], key[2]).tested(key[3])
        rankings = write_rankings(predicted[tested.argsort()], dataset.label_names)
        rows = np.sort(tested) - (len(dataset.y) if dataset.test else 0)
        ids, numbers = (dataset.test or dataset).ids, (dataset.test or dataset).rows_in_file
        self._lines[key] = csv_lines(
            [*key, int(numbers[row]), ids[row] if ids else None, ranking]
            for row, ranking in zip(rows.tolist(), rankings, strict=True)
        ).encode()
        return self._lines[key]

    def _write(self, keys: list[Key]) -> None:
        with replacing(self._path) as stream:
            stream.write(csv_lines([HELD_OUT_HEADER]).encode())
            stream.writelines(self._lines[key] for key in keys)


def _key(row: dict[str, Any]) -> Key:
    return tuple(row[name] for name in KEY)
