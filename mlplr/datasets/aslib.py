"""Read an algorithm-selection scenario in the format of ASlib (Bischl et al. 2016).

A scenario is a folder that records the runs of several algorithms on problem instances. Each
instance becomes a row, and each algorithm a label. The *cutoff* is the time limit of a run. An
instance is *presolved* if computing its features solved it. A `Sheet` holds the cells of one file.
"""

import logging
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml

from mlplr._arrays import Floats, Ints, Mask
from mlplr.datasets.dataset import SCENARIO_SPLIT_NAME, Dataset
from mlplr.datasets.from_table.cleaning.markers import without_markers
from mlplr.datasets.from_table.columns import as_list, find_column
from mlplr.datasets.from_table.features import read_text
from mlplr.datasets.from_table.options import Names
from mlplr.errors import InputError
from mlplr.io.schema import TableSchema
from mlplr.io.tables import Sheet, read_sheet
from mlplr.io.tables.arff import WEIGHT_COLUMN
from mlplr.io.tables.records import decode_lines
from mlplr.io.tables.source import read_content
from mlplr.rankings.positions import scores_to_ranks

PAR_FACTOR = 10  # In the penalised average runtime PAR10, a failed run costs ten times the cutoff.
_DESCRIPTION_FILE = "description.txt"
_FEATURES_FILE = "feature_values.arff"
_RUNS_FILE = "algorithm_runs.arff"
_FOLDS_FILE = "cv.arff"
_COSTS_FILE = "feature_costs.arff"
_STATUS_FILE = "feature_runstatus.arff"
_ADVICE = "copy the scenario again, or correct it"


class _Description(NamedTuple):
    """A scenario's first performance measure. Only a runtime has a cutoff."""

    measure: str
    maximize: bool
    cutoff: float | None


def read_scenario(folder: Path, *, missing: Names | None = None) -> Dataset:
    """Return the scenario in a folder as a dataset, with its predefined folds if it has any.

    `missing` names the values that mark a missing feature, such as -512.
    """
    description = _read_description(_required_file(folder, _DESCRIPTION_FILE))
    features = _read_features(_required_file(folder, _FEATURES_FILE), missing)
    instances = features.index

    runs_path = _required_file(folder, _RUNS_FILE)
    scores, always_failed = _read_runs(runs_path, description)
    scores = _align(scores, instances, runs_path)
    always_failed = _align(always_failed, instances, runs_path)

    folds = _read_folds(folder / _FOLDS_FILE, instances)
    feature_costs = None
    presolved = None
    if description.cutoff:
        feature_costs = _read_feature_costs(folder / _COSTS_FILE, instances)
        presolved = _read_presolved(folder / _STATUS_FILE, instances)
    if feature_costs is not None and presolved is None:
        message = "%s is missing, so no instance counts as presolved"
        logging.getLogger(__name__).info(message, folder / _STATUS_FILE)

    return Dataset(
        name=folder.resolve().name,
        X=features,
        # An algorithm that always failed ranks last, even below a run with the same score.
        y=scores_to_ranks(np.where(always_failed, -np.inf, scores)),
        feature_names=list(features.columns),
        label_names=list(scores.columns),
        scores=scores.to_numpy(),
        id_name="instance_id",
        ids=list(instances),
        low_is_best=not description.maximize,
        folds=folds,
        shuffle=folds is None,
        split_name="" if folds is None else SCENARIO_SPLIT_NAME,
        cutoff=description.cutoff,
        feature_costs=feature_costs,
        presolved=presolved,
        schema=TableSchema(missing=tuple(as_list(missing))),
    )


def with_feature_costs(scores: Floats, dataset: Dataset, rows: Ints) -> Floats:
    """Add the time that the features took to each run, which may turn it into a timeout.

    A presolved instance needs no run, and so takes only the time of its features. `scores` and the
    result are negated runtimes, for these `rows` of a scenario. All arrays have the shape
    (n_rows,). The scores of any other dataset stay as they are.
    """
    if dataset.presolved is not None:
        scores = np.where(dataset.presolved[rows], 0.0, scores)
    return _add_feature_costs(scores, dataset, rows)


def presolving_gains(scores: Floats, dataset: Dataset, rows: Ints) -> Floats:
    """Return the time that presolving saves on each row. See `with_feature_costs`."""
    if dataset.presolved is None:
        return np.zeros(len(rows))
    return with_feature_costs(scores, dataset, rows) - _add_feature_costs(scores, dataset, rows)


def _add_feature_costs(scores: Floats, dataset: Dataset, rows: Ints) -> Floats:
    cutoff = dataset.cutoff
    if not cutoff or dataset.feature_costs is None:
        return scores
    runtimes = -scores
    total_times = runtimes + dataset.feature_costs[rows]
    penalised_times = np.where(total_times > cutoff, PAR_FACTOR * cutoff, total_times)
    had_failed = runtimes >= cutoff
    return np.where(had_failed, scores, -penalised_times)


def _required_file(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.is_file():
        raise InputError(f"{path} is missing: a folder is read as an ASlib scenario, which has one")
    return path


def _read_description(path: Path) -> _Description:
    lines = decode_lines(path, read_content(path), encoding=None)
    try:
        fields = yaml.safe_load("\n".join(lines))
    except yaml.YAMLError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{path} is not YAML ({reason}): {_ADVICE}") from error

    def first_value(name: str, expected_type: type, advice: str = _ADVICE) -> Any:
        """Return a field's value or, if it has one for each performance measure, the first."""
        value = fields.get(name) if isinstance(fields, dict) else None
        if isinstance(value, list) and value:
            value = value[0]
        if expected_type is float:
            value = _positive_number(value)
        if not isinstance(value, expected_type):
            raise InputError(f"{path} has no usable {name}: {advice}")
        return value

    is_runtime = first_value("performance_type", str) == "runtime"
    maximize = first_value("maximize", bool)
    if maximize and is_runtime:
        raise InputError(f"{path} asks to maximize a runtime: {_ADVICE}")
    cutoff = None
    if is_runtime:
        advice = "PAR10 charges a failed run ten times the cutoff, so write the time limit there"
        cutoff = first_value("algorithm_cutoff_time", float, advice)
    return _Description(first_value("performance_measures", str), maximize, cutoff)


def _positive_number(value: object) -> float | None:
    """Return the value as a finite, positive number, or None."""
    # Text is parsed too, since YAML reads 1e8 as a string.
    number = float(pd.to_numeric(str(value), errors="coerce"))
    return number if 0 < number < np.inf else None


def _read_features(path: Path, missing: Names | None) -> pd.DataFrame:
    """Return the features, of shape (n_instances, n_features).

    Repetitions of a numeric feature are averaged. A nominal feature keeps its first value.
    """
    sheet = read_sheet(path)
    keys = _row_keys(sheet)
    columns = _value_columns(sheet)
    sheet = without_markers(sheet, columns, missing)
    values = {}
    statistics = {}
    for column in columns:
        name = sheet.names[column]
        is_nominal = column in sheet.declared.text
        values[name] = read_text(sheet, column) if is_nominal else sheet.numbers(column)
        statistics[name] = "first" if is_nominal else "mean"
    if not values:
        raise InputError(f"{path} has no features: {_ADVICE}")
    return pd.DataFrame(values, index=keys).groupby("instance_id", sort=False).agg(statistics)


def _read_feature_costs(path: Path, instances: pd.Index) -> Floats | None:
    """Return the mean time that each instance's features took, or None without the file."""
    if not path.exists():
        return None
    sheet = read_sheet(path)
    # The file has a column for each step of computing the features.
    steps = {column: sheet.numbers(column) for column in _value_columns(sheet)}
    means = pd.DataFrame(steps, index=_row_keys(sheet)).groupby("instance_id").mean()
    # Adding step by step keeps the checksum stable: how `DataFrame.sum` rounds varies by version.
    costs = np.zeros(len(instances))
    for _, step_costs in _align(means, instances, path).items():
        costs += step_costs.fillna(0).to_numpy()
    return costs


def _read_presolved(path: Path, instances: pd.Index) -> Mask | None:
    """Return whether some step presolved each instance in every repetition, or None."""
    if not path.exists():
        return None
    sheet = read_sheet(path)
    steps = {column: sheet.text(column) == "presolved" for column in _value_columns(sheet)}
    by_any_step = pd.DataFrame(steps, index=_row_keys(sheet)).any(axis=1)
    in_every_repetition = by_any_step.groupby("instance_id").all()
    return np.asarray(_align(in_every_repetition, instances, path))


def _read_runs(path: Path, description: _Description) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the mean scores, in which higher is better, and whether every repetition failed.

    Both tables have the shape (n_instances, n_algorithms). A run that the file lacks is unobserved:
    its score is NaN, and it has not failed.
    """
    sheet = read_sheet(path)
    cutoff = description.cutoff
    measured = sheet.numbers(_column(sheet, description.measure))
    scores = measured if description.maximize else -measured
    statuses = sheet.text(_column(sheet, "runstatus"))
    failed = (statuses != "ok") | np.isnan(scores)
    if cutoff:
        failed |= measured >= cutoff
    if failed.all():
        raise InputError(f"{sheet.path} has no run with the status ok and a score: {_ADVICE}")

    failure_score = -PAR_FACTOR * cutoff if cutoff else scores[~failed].min()
    runs = pd.DataFrame(
        {"score": np.where(failed, failure_score, scores), "failed": failed},
        index=_row_keys(sheet, "algorithm"),
    )
    # This has a row for each instance, and under "score" and "failed" a column for each algorithm.
    means = runs.groupby(level=["instance_id", "algorithm"]).mean().unstack()
    return means["score"], means["failed"] == 1


def _read_folds(path: Path, instances: pd.Index) -> Floats | None:
    """Return each instance's fold in the first repetition, or None without the file."""
    if not path.exists():
        return None
    sheet = read_sheet(path)
    fold_column = _column(sheet, "fold")
    folds = sheet.numbers(fold_column)
    is_missing = np.isnan(folds)
    if is_missing.any():
        place = sheet.place(int(is_missing.argmax()), fold_column)
        raise InputError(f"{place} is empty: {_ADVICE}")
    repetitions = sheet.numbers(_column(sheet, "repetition"))
    instance_of_row = _row_keys(sheet).get_level_values("instance_id")
    first_repetition = pd.Series(folds, index=instance_of_row)[repetitions == repetitions.min()]
    return np.asarray(_align(first_repetition, instances, path))


def _column(sheet: Sheet, name: str) -> int:
    column = find_column(sheet, name)
    if column is None:
        raise InputError(f"{sheet.path} has no column {name}: {_ADVICE}")
    return column


def _value_columns(sheet: Sheet) -> list[int]:
    """Return the columns that hold features, or the steps that compute them."""
    keys = {_column(sheet, "instance_id"), _column(sheet, "repetition")}
    return [
        column
        for column, name in enumerate(sheet.names)
        if column not in keys and name != WEIGHT_COLUMN
    ]


def _row_keys(sheet: Sheet, *further_names: str) -> pd.MultiIndex:
    """Return each row's unique key: its instance, any further columns, and its repetition."""
    names = ("instance_id", *further_names, "repetition")
    columns = [sheet.text(_column(sheet, name)) for name in names]
    keys = pd.MultiIndex.from_arrays(columns, names=names)
    is_duplicate = keys.duplicated()
    if is_duplicate.any():
        place = sheet.place(int(is_duplicate.argmax()))
        raise InputError(f"{place} repeats an earlier row: {_ADVICE}")
    return keys


def _align(table: Any, instances: pd.Index, path: Path) -> Any:
    """Return a table's rows in the order of `instances`, which must be exactly those it has."""
    absent = instances.difference(table.index)
    if len(absent):
        raise InputError(
            f"{path} lacks the instance {absent[0]}, unlike {_FEATURES_FILE}: {_ADVICE}"
        )
    extra = table.index.difference(instances)
    if len(extra):
        raise InputError(f"{path} adds the instance {extra[0]}, unlike {_FEATURES_FILE}: {_ADVICE}")
    return table.loc[instances]
