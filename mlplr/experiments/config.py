"""`run_study`, and the reading of its configuration from a TOML file or a dict.

A *study* cross-validates several methods, which are estimators with settings, on several datasets.
"""

import sys
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mlplr._names import match_name
from mlplr.datasets.catalogue.download import DataFolder
from mlplr.errors import InputError
from mlplr.experiments.method import require_objective
from mlplr.experiments.method_grid import NON_EMPTY_LIST, expand_method_entry
from mlplr.experiments.runner import complete_study
from mlplr.experiments.sources import find_sources
from mlplr.experiments.study import Study
from mlplr.io.writing import expand_home, protect_inputs
from mlplr.metrics.registry import METRICS, OBJECTIVES
from mlplr.outputs.kinds import HELD_OUT
from mlplr.outputs.protection import check_output
from mlplr.questions import asking
from mlplr.rankers.parameters import FLAG, Rule, either, integer, number, one_of
from mlplr.results.schema import MAX_SEED

_SEED = Rule(integer(0, MAX_SEED).allows, f"from 0 to {MAX_SEED}")
_TEXT = Rule(lambda value: isinstance(value, str | Path), "text in quotes")
_NAME_OR_NUMBER = either(_TEXT, integer(1))
# The keys of a study, each with the rule for its value.
_KEYS = {
    "datasets": NON_EMPTY_LIST,
    "methods": NON_EMPTY_LIST,
    "drop_labels": either(number(0, 1), NON_EMPTY_LIST),
    "tune": FLAG,
    "objective": one_of(*OBJECTIVES),
    "folds": integer(2),
    "repeats": integer(1),
    "seed": _SEED,
    "jobs": integer(1),
    "scheduler": _TEXT,
    "out": _TEXT,
    "predictions": _TEXT,
    "group": _NAME_OR_NUMBER,
    "fold_column": _NAME_OR_NUMBER,
    "time": _NAME_OR_NUMBER,
    "test": _NAME_OR_NUMBER,
    "shuffle": FLAG,
    "hold_out_labels": _TEXT,
    "metric": one_of(*METRICS),
}


@dataclass(frozen=True)
class Config:
    """A study, with the keys that say how to run it and how to show its results."""

    study: Study
    out: Path | None
    predictions: Path | None
    jobs: int | None
    scheduler: str | None
    metric: str | None
    inputs: list[Path]  # the files that were read, which no output may replace

    @property
    def runner(self) -> dict[str, Any]:
        """Return the keyword arguments that `complete_study` takes unchanged."""
        return {"predictions": self.predictions, "jobs": self.jobs, "scheduler": self.scheduler}


def run_study(
    config: str | Path | Mapping[str, Any] | None = None, *, overwrite: bool = False, **keys: Any
) -> pd.DataFrame:
    """Cross-validate methods on datasets, and return the scores of every fold.

    All methods are tested on the same folds. With a results file, `out`, the rows that it already
    holds are reused, so a study can be interrupted, resumed and extended.

    Parameters
    ----------
    config : str, path-like or dict, default=None
        A TOML file, or a dict, with the keys that are listed below.
    overwrite : bool, default=False
        Whether to replace the rows that `out` holds for these datasets. Those of other datasets
        stay, unless they have another seed or number of folds: then the file starts anew.
    **keys : dict
        The same keys as keyword arguments, which override those of `config`.

    Returns
    -------
    results : DataFrame
        A row for each dataset, method, repeat and fold, with the columns of the results file:
        those four, every metric, and the settings that gave the row.

    Other Parameters
    ----------------
    datasets : list
        Each item is the name of a dataset or of a group of datasets, a path, a `Dataset`, or a
        dict with a "path" and the options of `load_dataset`.
    methods : list
        Each item is a name, such as "CA(epochs=50)", or a dict with a "name" and parameters. A list
        of values for a parameter is an axis of a grid. The dict may also have a short "alias" for
        tables, and a "search_space" with the values to tune over.
    folds : int, default=10
        The number of folds.
    repeats : int, default=1
        How many times the cross-validation is repeated.
    seed : int, default=0
        The seed of the folds and of the methods' random choices.
    group, fold_column, time, test, shuffle, hold_out_labels : optional
        The split of the datasets that are files, as in `load_dataset`.
    drop_labels : float or list of float, default=0
        The probability with which each training label is hidden. A list is an axis of a grid.
    objective : {"tau", "tau_x", "regret"}, default="tau"
        What to train for, in the methods that have this parameter.
    tune : bool, default=False
        Whether to search for each method's parameters inside each training fold.
    out : str or path-like, default=None
        The results file. Without one, no row is stored or reused.
    predictions : str or path-like, default=None
        A CSV file to which every held-out prediction is written.
    jobs : int, default=None
        How many cores to use. None means all. No score depends on it.
    scheduler : str, default=None
        The address of a dask cluster to run on, in place of this machine.
    metric : str, default=None
        The metric that ``mlplr study`` shows. All metrics are recorded in any case.

    Warns
    -----
    RuntimeWarning
        If a method fails on a dataset. The folds that failed have no rows, and the rest goes on.

    Examples
    --------
    >>> from mlplr import run_study
    >>> results = run_study(datasets=["iris"], methods=["constant", "RPC"], folds=3, jobs=1)
    >>> results[["dataset", "method", "fold"]]
      dataset    method  fold
    0    iris  constant     0
    1    iris  constant     1
    2    iris  constant     2
    3    iris       RPC     0
    4    iris       RPC     1
    5    iris       RPC     2
    >>> results.groupby("method")["tau"].mean().idxmax()
    'RPC'
    """
    parsed = read_config(config or {}, keys, DataFolder())
    study = parsed.study
    # The command line's summary says which methods ignore the objective. There is no summary here,
    # so an objective that all of them ignore is refused.
    require_objective(study.methods.values(), study.objective)
    results, failures = complete_study(
        study,
        out=parsed.out,
        metric=parsed.metric or "tau",
        overwrite=overwrite,
        **parsed.runner,
    )
    for failure in failures:
        warnings.warn(str(failure), RuntimeWarning, stacklevel=2)
    return results


def read_config(
    source: str | Path | Mapping[str, Any], overrides: Mapping[str, Any], folder: DataFolder
) -> Config:
    """Check the keys of a TOML file or a dict, load its datasets, and return the study.

    `overrides` are flags or keyword arguments, which win over `source`. Paths in a file are
    relative to that file, and all others to the current folder.
    """
    path = None if isinstance(source, Mapping) else Path(source)
    study_folder = path.parent if path else Path()
    overrides = _checked_keys(overrides)
    with _naming_file_in_errors(path):
        file_keys = _checked_keys(_read_keys(source))
        keys = file_keys | overrides
        for key in ("datasets", "methods"):
            NON_EMPTY_LIST.check(key, keys.get(key, []))
        allow_imports_from(study_folder)
        methods = []
        for entry in keys["methods"]:
            methods += expand_method_entry(entry, keys, overrides)
        dataset_sources = find_sources(file_keys, overrides, study_folder)
        with asking():  # One error reports the ambiguities of all the datasets.
            datasets = [dataset_source.load(folder) for dataset_source in dataset_sources]
        protocol = {key: keys[key] for key in ("folds", "repeats", "seed") if key in keys}
        study = Study(datasets, methods, objective=keys.get("objective"), **protocol)

    def output_path(key: str) -> Path | None:
        if key in overrides:
            return expand_home(overrides[key])
        if key in file_keys:
            return study_folder / expand_home(file_keys[key])
        return None

    inputs = [path] if path else []
    for dataset_source in dataset_sources:
        inputs += dataset_source.files
    config = Config(
        study,
        out=output_path("out"),
        predictions=output_path("predictions"),
        jobs=keys.get("jobs"),
        scheduler=keys.get("scheduler"),
        metric=keys.get("metric"),
        inputs=inputs,
    )
    protect_inputs(config.out, inputs)
    check_output(config.predictions, inputs, HELD_OUT)
    return config


def allow_imports_from(folder: Path) -> None:
    """Add a folder to `sys.path`, so that a ranker in a file there need not be installed.

    The folder comes last, so that it shadows no installed module.
    """
    location = str(folder.resolve())
    if location not in sys.path:
        sys.path.append(location)


@contextmanager
def _naming_file_in_errors(path: Path | None) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: {error}" if path else str(error)) from error


def _read_keys(source: str | Path | Mapping[str, Any]) -> Mapping[str, Any]:
    if isinstance(source, Mapping):
        return source
    return tomllib.loads(Path(source).read_text(encoding="utf-8-sig"))


def _checked_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keys that are not None, in their standard spelling, or refuse a bad one."""
    checked = {}
    for key, value in keys.items():
        if value is not None:
            checked[match_name(key, _KEYS, "key")] = value
    for key, value in checked.items():
        _KEYS[key].check(key, value)
    return checked
