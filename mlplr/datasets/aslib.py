"""An algorithm-selection scenario, as ASlib ships it (Bischl et al. 2016)."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml

from mlplr._arrays import Floats
from mlplr.datasets.dataset import SCENARIO, Dataset
from mlplr.datasets.from_table.columns import named
from mlplr.errors import InputError
from mlplr.io.tables import Sheet, read_sheet
from mlplr.io.tables.records import read_lines
from mlplr.rankings.positions import scores_to_ranks

PENALTY = 10  # PAR10: a failed run costs this many times the cutoff.
_RUNS, _FEATURES = "algorithm_runs.arff", "feature_values.arff"
_FOLDS, _COSTS = "cv.arff", "feature_costs.arff"
_CURE = "copy the scenario again, or correct it"


class Description(NamedTuple):
    """The first performance measure. Only a runtime has a cutoff."""

    measure: str
    maximize: bool
    cutoff: float | None


def read_scenario(folder: Path) -> Dataset:
    description = _description(_present(folder / "description.txt"))
    features = _by_instance(read_sheet(_present(folder / _FEATURES)))
    scores, failed = _runs(read_sheet(_present(folder / _RUNS)), description)
    scores, failed = (_aligned(table, features, folder / _RUNS) for table in (scores, failed))
    folds = _aligned(_folds(read_sheet(_present(folder / _FOLDS))), features, folder / _FOLDS)
    costs = None
    if description.cutoff and (path := folder / _COSTS).exists():
        costs = _aligned(_by_instance(read_sheet(path)), features, path).sum(axis=1).to_numpy()
    return Dataset(
        name=folder.resolve().name,
        X=features,
        y=scores_to_ranks(np.where(failed, -np.inf, scores)),
        feature_names=list(features),
        label_names=list(scores),
        scores=scores.to_numpy(),
        id_name="instance_id",
        ids=list(features.index),
        low_is_best=not description.maximize,
        folds=folds.to_numpy(),
        split_name=SCENARIO,
        cutoff=description.cutoff,
        feature_costs=costs,
    )


def with_feature_costs(scores: Floats, costs: Floats, cutoff: float) -> Floats:
    """Negated runtimes with the time for the features added, which may turn one into a timeout."""
    total = costs - scores
    return np.where(-scores >= cutoff, scores, -np.where(total > cutoff, PENALTY * cutoff, total))


def _present(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path} is missing: a folder is read as an ASlib scenario, which has one")
    return path


def _description(path: Path) -> Description:
    try:
        fields = yaml.safe_load("\n".join(read_lines(path, None)))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML ({' '.join(str(error).split())}): {_CURE}") from error

    def first(name: str, kind: type) -> Any:
        value = fields.get(name) if isinstance(fields, dict) else None
        value = value[0] if isinstance(value, list) and value else value
        if kind is float:  # YAML takes 1e8 for text.
            number = float(pd.to_numeric(str(value), errors="coerce"))
            value = number if 0 < number < np.inf else None
        if not isinstance(value, kind):
            raise InputError(f"{path} has no usable {name}: {_CURE}")
        return value

    is_runtime = first("performance_type", str) == "runtime"
    if (maximize := first("maximize", bool)) and is_runtime:
        raise InputError(f"{path} asks to maximize a runtime: {_CURE}")
    cutoff = first("algorithm_cutoff_time", float) if is_runtime else None
    return Description(first("performance_measures", str), maximize, cutoff)


def _column(sheet: Sheet, name: str) -> int:
    if (column := named(sheet, name)) is None:
        raise InputError(f"{sheet.path} has no attribute {name}: {_CURE}")
    return column


def _keys(sheet: Sheet, *names: str) -> pd.MultiIndex:
    """What tells the rows apart: the instance, these columns, and the repetition."""
    names = ("instance_id", *names, "repetition")
    keys = pd.MultiIndex.from_arrays([sheet.text(_column(sheet, n)) for n in names], names=names)
    if (again := keys.duplicated()).any():
        raise InputError(f"{sheet.place(int(again.argmax()))} repeats an earlier row: {_CURE}")
    return keys


def _by_instance(sheet: Sheet) -> pd.DataFrame:
    """Every column of numbers, as its mean over the repetitions."""
    keys = _keys(sheet)
    columns = sorted(set(range(len(sheet.names))) - {_column(sheet, name) for name in keys.names})
    table = pd.DataFrame({sheet.names[column]: sheet.numbers(column) for column in columns}, keys)
    return table.groupby("instance_id", sort=False).mean()


def _runs(sheet: Sheet, description: Description) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Instances x algorithms: the higher-is-better scores, and whether every repetition failed."""
    values = sheet.numbers(_column(sheet, description.measure))
    values = values if description.maximize else -values
    failed = (sheet.text(_column(sheet, "runstatus")) != "ok") | np.isnan(values)
    if description.cutoff:
        failed |= -values >= description.cutoff
    if failed.all():
        raise InputError(f"{sheet.path} has no run with the status ok and a score: {_CURE}")
    worst = -PENALTY * description.cutoff if description.cutoff else values[~failed].min()
    runs = pd.DataFrame({"score": np.where(failed, worst, values), "failed": failed})
    means = runs.set_axis(_keys(sheet, "algorithm")).groupby(level=[0, 1]).mean().unstack()
    if (absent := means["score"].isna()).any(axis=None):
        instance, algorithm = absent.stack().idxmax()
        raise InputError(f"{sheet.path} has no run of {algorithm} on {instance}: {_CURE}")
    return means["score"], means["failed"] == 1


def _folds(sheet: Sheet) -> pd.Series:
    """Those of the first repetition."""
    folds = sheet.numbers(column := _column(sheet, "fold"))
    if np.isnan(folds).any():
        raise InputError(f"{sheet.place(int(np.isnan(folds).argmax()), column)} is empty: {_CURE}")
    repetition = sheet.numbers(_column(sheet, "repetition"))
    return pd.Series(folds, _keys(sheet).get_level_values(0))[repetition == repetition.min()]


def _aligned(table: Any, features: pd.DataFrame, path: Path) -> Any:
    for verb, one, other in (("lacks", features, table), ("adds", table, features)):
        if len(odd := one.index.difference(other.index)):
            raise InputError(f"{path} {verb} the instance {odd[0]}, unlike {_FEATURES}: {_CURE}")
    return table.loc[features.index]
