"""Resolve the entries of a study's `datasets`: where each comes from, and how it is split.

A study is configured by a TOML file or a dict, whose keys are overridden by flags or keyword
arguments. The *catalogue* is the list of named benchmark datasets.
"""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mlplr._names import format_names
from mlplr.datasets import Dataset
from mlplr.datasets.catalogue.download import DataFolder
from mlplr.datasets.catalogue.entries import entry_named
from mlplr.datasets.default_split import with_default_split
from mlplr.datasets.loading import ask_about_split, expand_groups, is_path, load_all
from mlplr.datasets.overlap import without_overlap
from mlplr.errors import InputError
from mlplr.io.tables.source import table_name
from mlplr.io.writing import expand_home

_SPLIT_KEYS = ("group", "fold_column", "time", "test", "shuffle", "hold_out_labels")
_JOIN_KEYS = ("join", "label_join")


class DatasetSource(NamedTuple):
    """Where one dataset of a study comes from.

    Attributes
    ----------
    origin : Dataset, Path or str
        The dataset itself, its file or folder, or its name in the catalogue.
    options : dict
        The options of `load_dataset`, and perhaps a new "name" for the dataset.
    """

    origin: Dataset | Path | str
    options: dict[str, Any]

    @property
    def is_table(self) -> bool:
        """Tell whether the dataset is read from a file, to which reading options apply."""
        return isinstance(self.origin, Path) and not self.origin.is_dir()

    @property
    def files(self) -> list[Path]:
        """Return the user's files that the dataset is read from."""
        candidates = [self.origin, self.options.get("test")]
        for key in _JOIN_KEYS:
            candidates += self.options.get(key, ())
        return [candidate for candidate in candidates if isinstance(candidate, Path)]

    def load(self, folder: DataFolder) -> Dataset:
        """Return the dataset, or report through `mlplr.questions` that its split is unclear."""
        if isinstance(self.origin, Dataset):
            return _with_checked_split(self.origin, shuffle=self.options.get("shuffle", False))
        reading_options = dict(self.options)
        name = reading_options.pop("name", None)
        [dataset] = load_all([self.origin], reading_options, folder)
        if name is None:
            return dataset
        return replace(dataset, name=_checked_name(name, self.origin))


def find_sources(
    file_keys: Mapping[str, Any], overrides: Mapping[str, Any], study_folder: Path
) -> list[DatasetSource]:
    """Return the sources of a study's datasets.

    `file_keys` are the keys of the study's file, whose paths start at `study_folder`. `overrides`
    are the flags, whose paths start at the current folder.
    """
    sources = []
    for entry in file_keys.get("datasets", []):
        sources += _parse_entry(entry, study_folder)
    if "datasets" in overrides:
        sources = _sources_from_flags(overrides["datasets"], file_sources=sources)

    study_split = _split_options(file_keys, study_folder)
    flag_split = _split_options(overrides, Path())
    table_keys = [key for key in flag_split or study_split if key != "shuffle"]
    if table_keys and not any(source.is_table for source in sources):
        raise InputError(
            f"{format_names(table_keys)} applies to tables, and the study names none: leave it "
            "out, or give a Dataset its groups, times, folds, test or hold_out_labels"
        )
    return [_with_split_options(source, study_split, flag_split) for source in sources]


def _parse_entry(entry: Any, base: Path) -> list[DatasetSource]:
    """Return the sources that one entry stands for, with paths that start at `base`.

    An entry is the name of a dataset or of a group of datasets, a `Dataset`, a path, or a dict
    with a path and its reading options.
    """
    if isinstance(entry, str) and not is_path(entry, base):
        return [DatasetSource(name, {}) for name in expand_groups([entry])]
    if isinstance(entry, Dataset):
        return [DatasetSource(entry, {})]
    options = dict(entry) if isinstance(entry, Mapping) else {"path": entry}
    path = options.pop("path", None)
    if not isinstance(path, str | Path):
        raise InputError(f"each dataset needs to be a name or to have a path, but one is {entry!r}")
    for key in _JOIN_KEYS:
        joined_files = options.get(key)
        if joined_files:
            if not isinstance(joined_files, list | tuple):
                joined_files = [joined_files]
            options[key] = [base / expand_home(str(file)) for file in joined_files]
    options |= _split_options(options, base)
    return [DatasetSource(base / expand_home(path), options)]


def _sources_from_flags(
    entries: list[Any], file_sources: list[DatasetSource]
) -> list[DatasetSource]:
    """Return the sources that flags name. A name in the study's file keeps its options there."""
    file_source_named = {}
    for source in file_sources:
        if isinstance(source.origin, Path):
            name = source.options.get("name", table_name(source.origin))
            file_source_named[str(name)] = source
    sources = []
    for entry in entries:
        if isinstance(entry, str) and entry in file_source_named:
            sources.append(file_source_named[entry])
        else:
            sources += _parse_entry(entry, Path())
    return sources


def _split_options(keys: Mapping[str, Any], base: Path) -> dict[str, Any]:
    """Return those of the keys that choose a split. The path of a test file starts at `base`."""
    options = {key: keys[key] for key in _SPLIT_KEYS if keys.get(key)}
    if isinstance(options.get("test"), str | Path):
        options["test"] = base / expand_home(options["test"])
    return options


def _with_split_options(
    source: DatasetSource, study_split: dict[str, Any], flag_split: dict[str, Any]
) -> DatasetSource:
    """Give a source the split of the flags, or else that of its entry, or else the study's."""
    entry_split = {key: source.options[key] for key in _SPLIT_KEYS if key in source.options}
    split = flag_split or entry_split or study_split
    if not source.is_table and "shuffle" not in split:
        return source
    other_options = {key: value for key, value in source.options.items() if key not in _SPLIT_KEYS}
    return DatasetSource(source.origin, other_options | split)


def _with_checked_split(dataset: Dataset, *, shuffle: bool) -> Dataset:
    """Apply to a dataset in memory the guards against leakage that a file gets when it is read."""
    # `shuffle` replaces groups and the default split, but not times, folds or a test set.
    if shuffle and (dataset.groups is not None or not dataset.split):
        return replace(dataset, groups=None, split_name="", split_questions=(), shuffle=True)
    dataset = with_default_split(without_overlap(dataset))
    ask_about_split(dataset)
    return dataset


def _checked_name(name: Any, origin: Path | str) -> str:
    """Return the name that a study gives a file, made distinct from those of the catalogue.

    Published results are looked up by name, and must not be shown beside other data.
    """
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InputError(f"the name of {origin} must be a line of text, not {name!r}")
    published = entry_named(name)
    if published is None:
        return name
    if published.group in ("paper", "yeast"):
        raise InputError(f"the name {name} belongs to a catalogue dataset: choose another")
    # The other groups joined the catalogue later, so an older study may use their names.
    if isinstance(origin, Path) and published.matches(origin):
        return name
    distinct_name = f"./{name}"
    message = "%s is called %s, since the catalogue has a dataset of that name"
    logging.getLogger(__name__).info(message, origin, distinct_name)
    return distinct_name
