"""A study as a TOML file or a dict describes it."""

import math
import sys
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from mlplr.datasets.catalogue.download import DataFolder
from mlplr.errors import InputError, match_name
from mlplr.experiments.method import Method, has_objective, require_objective
from mlplr.experiments.runner import complete
from mlplr.experiments.sources import SPLIT_KEYS, find_sources
from mlplr.experiments.study import Study
from mlplr.io.writing import expand_home, protect_inputs
from mlplr.metrics.registry import METRICS, OBJECTIVES
from mlplr.outputs.kinds import HELD_OUT
from mlplr.outputs.protection import check_output
from mlplr.questions import asking
from mlplr.rankers.parameters import FLAG, Rule, between, either, one_of, whole
from mlplr.results.method_names import method_name, split_method_name

MAX_GRID_POINTS = 10_000
_TEXT = Rule(lambda value: isinstance(value, str | Path), "text in quotes")
_LIST = Rule(
    lambda value: isinstance(value, list | tuple) and len(value) > 0, "a list of one or more"
)
_KEYS = {
    "datasets": _LIST,
    "methods": _LIST,
    "drop_labels": either(between(0, 1), _LIST),
    "tune": FLAG,
    "objective": one_of(*OBJECTIVES),
    "folds": whole(2),
    "repeats": whole(1),
    "seed": Rule(lambda value: whole(0).allows(value) and value < 2**32, "from 0 to 4294967295"),
    "jobs": whole(1),
    "scheduler": _TEXT,
    "out": _TEXT,
    "predictions": _TEXT,
    **dict.fromkeys(SPLIT_KEYS, either(_TEXT, whole(1))),
    "shuffle": FLAG,
    "metric": one_of(*METRICS),
}


@dataclass(frozen=True)
class Config:
    """A study, and how to run and show it."""

    study: Study
    out: Path | None
    predictions: Path | None
    jobs: int | None
    scheduler: str | None
    metric: str | None
    inputs: list[Path]  # The files that were read, which no output may replace.

    @property
    def runner(self) -> dict[str, Any]:
        return {"predictions": self.predictions, "jobs": self.jobs, "scheduler": self.scheduler}


def run_study(
    config: str | Path | Mapping[str, Any] | None = None, *, overwrite: bool = False, **keys: Any
) -> pd.DataFrame:
    """Cross-validate a study and return its rows, as the results file holds them.

    config: a TOML file, or a dict with the same keys.
    overwrite: replace the rows that `out` holds of these datasets. Those of other datasets stay,
        unless they have another seed or number of folds: then the file starts anew.
    keys: these beat the config.
        datasets: names, groups, paths, dicts of a path and reading options, or `Dataset` objects.
        methods: names such as "CA(epochs=50)", or dicts of a name and parameters. A dict may
            have a short `alias` for tables, and a `search_space` of the values to tune over.
        folds, repeats, seed: the cross-validation; by default 10, 1 and 0.
        group, fold_column, time, test, shuffle: another split for the files, as in `load_dataset`.
        drop_labels: a share of the training labels to hide, or a list of such.
        objective: "tau", "tau_x" or "regret", for the methods that have one.
        tune: whether to search for parameters inside each training fold.
        out: the results file. Without one, no row is stored or reused.
        predictions: a CSV file for every held-out prediction.
        jobs, scheduler: how many cores to use, or the address of a dask cluster.
        metric: what `mlplr study` shows. All are recorded.

    A method that fails on a dataset gives a warning and no rows.
    """
    plan = read_config(config or {}, keys, DataFolder())
    # No summary names the methods that lack the objective, so at least one must have it.
    require_objective(plan.study.methods.values(), plan.study.objective)
    metric = plan.metric or "tau"
    results, failures = complete(
        plan.study, out=plan.out, metric=metric, overwrite=overwrite, **plan.runner
    )
    for failure in failures:
        warnings.warn(str(failure), RuntimeWarning, stacklevel=2)
    return results


def read_config(
    source: str | Path | Mapping[str, Any], overrides: Mapping[str, Any], folder: DataFolder
) -> Config:
    """Paths in a file are relative to that file; those in `overrides` are not."""
    path = None if isinstance(source, Mapping) else Path(source)
    home = path.parent if path else Path()
    overrides = _checked(overrides)
    with _blaming(path):
        written = _checked(source if isinstance(source, Mapping) else _read_toml(Path(source)))
        keys = written | overrides
        for key in ("datasets", "methods"):
            _LIST.check(key, keys.get(key, []))
        allow_imports_from(home)
        methods = [m for entry in keys["methods"] for m in _methods(entry, keys, overrides)]
        sources = find_sources(written, overrides, home)
        with asking():
            datasets = [source.load(folder) for source in sources]
        protocol = {key: keys[key] for key in ("folds", "repeats", "seed") if key in keys}
        study = Study(datasets, methods, objective=keys.get("objective"), **protocol)
    out, predictions = (
        (Path() if key in overrides else home) / expand_home(keys[key]) if key in keys else None
        for key in ("out", "predictions")
    )
    inputs = ([path] if path else []) + [file for source in sources for file in source.files]
    protect_inputs(out, inputs)
    check_output(predictions, inputs, HELD_OUT)
    how = keys.get("jobs"), keys.get("scheduler"), keys.get("metric")
    return Config(study, out, predictions, *how, inputs)


def allow_imports_from(folder: Path) -> None:
    """So that a ranker in a file there needs no install. It comes last, and shadows nothing."""
    if (location := str(folder.resolve())) not in sys.path:
        sys.path.append(location)


@contextmanager
def _blaming(path: Path | None) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (InputError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path}: {error}" if path else str(error)) from error


def _read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8-sig"))


def _checked(keys: Mapping[str, Any]) -> dict[str, Any]:
    known = {match_name(k, _KEYS, "key"): v for k, v in keys.items() if v is not None}
    for key, value in known.items():
        _KEYS[key].check(key, value)
    return known


def _methods(entry: Any, keys: Mapping[str, Any], overrides: Mapping[str, Any]) -> list[Method]:
    """A name, or a table with a name and parameters, each list in which is an axis of a grid."""
    grid = dict(entry) if isinstance(entry, Mapping) else {"name": entry}
    if not isinstance(name := grid.pop("name", None), str):
        raise InputError(f'each method needs a name, such as "CA", but one is {entry!r}')
    alias = grid.pop("alias", "")
    if not (isinstance(alias, str) and alias.isprintable() and "(" not in alias):
        raise InputError(f"the alias of {name} must be a line of text without (, not {alias!r}")
    for key, setting in {"drop_labels": "drop_labels", "tune": "tuned"}.items():
        if key in overrides or (key in keys and setting not in grid):
            grid[setting] = list(keys[key]) if isinstance(keys[key], tuple) else keys[key]
    sets_none = "objective" not in grid | split_method_name(name)[1]
    is_beaten = "objective" in overrides and "methods" not in overrides  # A flag beats the file.
    if "objective" in keys and has_objective(name) and (sets_none or is_beaten):
        grid["objective"] = keys["objective"]
    axes = {key: value if isinstance(value, list) else [value] for key, value in grid.items()}
    for key, values in axes.items():
        _LIST.check(f"{key} of {name}", values)
    if (size := math.prod(map(len, axes.values()))) > MAX_GRID_POINTS:
        raise InputError(
            f"the grid of {name} has {size:,} points, and the limit is {MAX_GRID_POINTS:,}: "
            "shorten its lists, or make them a search_space"
        )
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    methods = [Method.parse(name, point) for point in points]
    if not alias:
        return methods
    # An alias still says where in its grid a method lies, and at what rate labels are dropped.
    varied = {key for key, values in axes.items() if len(values) > 1} | {"drop_labels"}
    return [
        replace(m, alias=method_name(alias, {k: v for k, v in m.settings.items() if k in varied}))
        for m in methods
    ]
