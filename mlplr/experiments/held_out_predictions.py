"""The CSV file of held-out predictions, which has a line for each test row of each fold.

It grows as folds finish, so that a run can resume from it. A fold's stored lines are reused only if
they give the scores that the results file holds. Otherwise the fold is computed again. The lines of
other methods and datasets are kept.

A *line* is a line of this file, a *result row* is one fold's entry in the results file, and any
other *row* is a sample of a dataset.
"""

import io
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mlplr._arrays import Floats, Ints, Mask
from mlplr.datasets import Dataset
from mlplr.errors import InputError
from mlplr.experiments.study import Study
from mlplr.experiments.tasks import FoldResult
from mlplr.io.csv_output import csv_lines, unescape_formula
from mlplr.io.writing import appending, replacing
from mlplr.outputs.kinds import HELD_OUT_HEADER
from mlplr.rankings.notation import parse_ranking, write_rankings
from mlplr.results.integrity import scores_agree
from mlplr.results.schema import KEY


class _FoldKey(NamedTuple):
    """What identifies a result row and the predictions behind it. The fields are `KEY`."""

    dataset: str
    method: str
    repeat: int
    fold: int


class HeldOutPredictions:
    """The file of a study's held-out predictions.

    A run calls `lacks_predictions` and `keep_other_lines` before it computes anything, then `add`
    for each task that finishes, and `finish` at the end.
    """

    def __init__(self, study: Study, path: Path) -> None:
        self._study = study
        self._path = path
        # All folds and methods of a repeat share an evaluator, which may hold a copy of the data.
        self._evaluator = lru_cache(maxsize=8)(study.evaluator)
        self._kept_lines: dict[_FoldKey, bytes] = {}  # what the file is to hold for each fold
        self._has_started_writing = False

    def lacks_predictions(self, results: pd.DataFrame) -> Mask:
        """Return which of these result rows have no valid stored lines, and keep the valid ones."""
        for row in results.to_dict("records"):
            key = _key_of(row)
            if key in self._stored_lines:
                with suppress(ValueError, KeyError):  # The lines were cut short or edited.
                    self._keep_if_valid(key, row)
        return np.array([key not in self._kept_lines for key in _keys_of(results)], bool)

    def keep_other_lines(
        self, other_results: pd.DataFrame, discarded: Collection[tuple[Any, ...]]
    ) -> None:
        """Keep the lines that other runs wrote, unless their result rows have been discarded.

        `other_results` are the stored result rows that are no part of this study. An error is
        raised if this study would overwrite predictions that were made with different folds.
        """
        if not self._stored_lines:
            return
        study = self._study
        other_keys = set(_keys_of(other_results))
        for key, lines in self._stored_lines.items():
            if key in discarded or key in self._kept_lines:
                continue
            is_in_study = (
                key.dataset in study.datasets
                and key.method in study.methods
                and key not in other_keys
            )
            if is_in_study and not self._tests_these_rows(key, lines):
                raise InputError(
                    f"{self._path} holds predictions of {key.method} for other folds of "
                    f"{key.dataset}, which would be lost: choose another --predictions, or delete "
                    "it first"
                )
            will_be_computed = is_in_study and key.repeat < study.repeats
            if not will_be_computed:
                self._kept_lines[key] = csv_lines(lines.to_numpy().tolist()).encode()

    def add(self, fold_results: list[FoldResult]) -> None:
        """Append the predictions of finished folds. The first call drops the lines not kept."""
        if not self._has_started_writing:
            self._rewrite(list(self._kept_lines))
            self._has_started_writing = True
        with appending(self._path) as stream:
            for row, y_pred in fold_results:
                key = _key_of(row)
                self._kept_lines[key] = self._format_lines(key, np.asarray(y_pred))
                stream.write(self._kept_lines[key])

    def finish(self, results: pd.DataFrame) -> None:
        """Rewrite the file with the lines of other runs first, then those of `results`."""
        study_keys = dict.fromkeys(key for key in _keys_of(results) if key in self._kept_lines)
        if study_keys:
            other_keys = [key for key in self._kept_lines if key not in study_keys]
            self._rewrite([*other_keys, *study_keys])

    @cached_property
    def _stored_lines(self) -> dict[_FoldKey, pd.DataFrame]:
        """Return the lines of each fold that the file held before this run, with cells as text."""
        content = self._path.read_bytes() if self._path.is_file() else b""
        complete_lines = content[: content.rfind(b"\n") + 1]  # A crash may have cut the last one.
        if not complete_lines:
            return {}
        try:
            table = pd.read_csv(io.BytesIO(complete_lines), dtype=object, keep_default_na=False)
        except ValueError as error:
            raise InputError(
                f"{self._path} is damaged ({str(error).strip()}): correct it, or choose another "
                "--predictions"
            ) from error
        table = table.fillna("").map(unescape_formula)
        lines_of_fold = {}
        for (dataset, method, repeat, fold), lines in table.groupby(KEY):
            if repeat.isdecimal() and fold.isdecimal():
                lines_of_fold[_FoldKey(dataset, method, int(repeat), int(fold))] = lines
        return lines_of_fold

    def _keep_if_valid(self, key: _FoldKey, result_row: dict[str, Any]) -> None:
        """Keep a fold's stored predictions if they give the scores of its result row."""
        evaluator = self._evaluator(key.dataset, key.repeat)
        test_rows = evaluator.test_rows(key.fold)
        rankings = self._stored_lines[key]["ranking"].tolist()
        if len(rankings) != len(test_rows):
            return
        in_file_order = _parse_rankings(rankings, evaluator.dataset.label_names)
        # The lines are sorted by row, whereas the evaluator expects the order of `test_rows`.
        line_of_test_row = test_rows.argsort().argsort()  # each row's place once they are sorted
        y_pred = in_file_order[line_of_test_row]
        metrics = evaluator.metrics(self._study.methods[key.method], key.fold, y_pred)
        if scores_agree(result_row, metrics):
            self._kept_lines[key] = self._format_lines(key, y_pred)

    def _tests_these_rows(self, key: _FoldKey, lines: pd.DataFrame) -> bool:
        """Tell whether every line is for a test row of this fold. Test rows may lack a line."""
        tested_dataset, rows = self._test_rows(key)
        row_numbers = {str(number) for number in tested_dataset.rows_in_file[rows].tolist()}
        return set(lines["row"]) <= row_numbers

    def _test_rows(self, key: _FoldKey) -> tuple[Dataset, Ints]:
        """Return the dataset or the test set that holds a fold's test rows, and their indices."""
        dataset = self._study.datasets[key.dataset]
        rows = self._evaluator(key.dataset, key.repeat).test_rows(key.fold)
        if dataset.test:
            return dataset.test, rows - len(dataset.y)  # The evaluator counts training rows first.
        return dataset, rows

    def _format_lines(self, key: _FoldKey, y_pred: Floats) -> bytes:
        """Return a fold's CSV lines, sorted by row. `y_pred` has shape (n_test_rows, n_labels)."""
        tested_dataset, rows = self._test_rows(key)
        row_numbers = tested_dataset.rows_in_file
        order = rows.argsort()
        rankings = write_rankings(y_pred[order], tested_dataset.label_names)
        lines = []
        for row, ranking in zip(rows[order].tolist(), rankings, strict=True):
            row_id = tested_dataset.ids[row] if tested_dataset.ids else None
            lines.append([*key, int(row_numbers[row]), row_id, ranking])
        return csv_lines(lines).encode()

    def _rewrite(self, keys: list[_FoldKey]) -> None:
        with replacing(self._path) as stream:
            stream.write(csv_lines([HELD_OUT_HEADER]).encode())
            stream.writelines(self._kept_lines[key] for key in keys)


def _key_of(result_row: dict[str, Any]) -> _FoldKey:
    return _FoldKey._make(result_row[column] for column in KEY)


def _keys_of(results: pd.DataFrame) -> Iterator[_FoldKey]:
    return map(_FoldKey._make, results[KEY].itertuples(index=False, name=None))


def _parse_rankings(rankings: list[str], label_names: list[str]) -> Floats:
    """Return the positions in texts such as `a>b=c`, of shape (n_rankings, n_labels)."""
    # Many rows have the same ranking, which is parsed only once.
    codes, distinct_rankings = pd.factorize(np.array(rankings, object))
    positions = pd.DataFrame([parse_ranking(ranking) for ranking in distinct_rankings])
    return np.asarray(positions.reindex(columns=label_names).to_numpy(np.float64)[codes])
