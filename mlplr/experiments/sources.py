"""Where a study's datasets come from: the entries under `datasets`, and the split of each."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mlplr.datasets import Dataset
from mlplr.datasets.catalogue.download import DataFolder
from mlplr.datasets.catalogue.entries import entry_named
from mlplr.datasets.default_split import with_default_split
from mlplr.datasets.loading import ask_about_split, expand_groups, is_path, load_all
from mlplr.datasets.overlap import without_overlap
from mlplr.errors import InputError, format_names
from mlplr.io.writing import expand_home

SPLIT_KEYS = ("group", "fold_column", "time", "test", "shuffle")


class Source(NamedTuple):
    """A dataset, its path or its name in the catalogue, and how to read it."""

    origin: Dataset | Path | str
    options: dict[str, Any]

    @property
    def is_table(self) -> bool:
        return isinstance(self.origin, Path) and not self.origin.is_dir()

    @property
    def files(self) -> list[Path]:
        named = [self.origin, self.options.get("test"), *self.options.get("join", ())]
        return [file for file in named if isinstance(file, Path)]

    def load(self, folder: DataFolder) -> Dataset:
        origin, options = self.origin, dict(self.options)
        name = options.pop("name", None)
        if isinstance(origin, Dataset):
            return _ready_for_estimate(origin, shuffle=options.get("shuffle", False))
        [dataset] = load_all([origin], options, folder)
        if name is None:
            return dataset
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise InputError(f"the name of {origin} must be a line of text, not {name!r}")
        if entry := entry_named(name):
            if entry.group in ("paper", "yeast"):
                raise InputError(f"the name {name} belongs to a catalogue dataset: choose another")
            # Studies that are older than this entry may use its name.
            if not (isinstance(origin, Path) and entry.is_at(origin)):
                name = f"./{name}"  # So that no published figure stands beside other data.
                message = "%s is called %s, since the catalogue has a dataset of that name"
                logging.getLogger(__name__).info(message, origin, name)
        return replace(dataset, name=name)


def _ready_for_estimate(dataset: Dataset, *, shuffle: bool) -> Dataset:
    """Apply to a dataset in memory the rules that keep a file's folds honest."""
    if shuffle and (dataset.groups is not None or not dataset.split):
        return replace(dataset, groups=None, split_name="", split_questions=(), shuffle=True)
    dataset = with_default_split(without_overlap(dataset))
    ask_about_split(dataset)
    return dataset


def find_sources(written: Mapping[str, Any], flags: Mapping[str, Any], home: Path) -> list[Source]:
    """From a study file's keys, whose paths start at `home`, and the flags that beat them."""
    sources = [source for entry in written.get("datasets", []) for source in _sources(entry, home)]
    if "datasets" in flags:
        sources = _instead_of(sources, flags["datasets"])
    return _with_split(sources, _split(written, home), _split(flags, Path()))


def _sources(entry: Any, base: Path) -> list[Source]:
    """A name, a group, a path, or a table with a path and its reading options."""
    if isinstance(entry, str) and not is_path(entry, base):
        return [Source(name, {}) for name in expand_groups([entry])]
    if isinstance(entry, Dataset):
        return [Source(entry, {})]
    options = dict(entry) if isinstance(entry, Mapping) else {"path": entry}
    if not isinstance(path := options.pop("path", None), str | Path):
        raise InputError(f"each dataset needs to be a name or to have a path, but one is {entry!r}")
    if joins := options.get("join"):
        files = joins if isinstance(joins, list | tuple) else [joins]
        options["join"] = [base / expand_home(str(file)) for file in files]
    return [Source(base / expand_home(path), options | _split(options, base))]


def _instead_of(written: list[Source], entries: list[Any]) -> list[Source]:
    """The sources that flags name. The name of one of the study's own files stands for that."""
    own = {
        str(source.options.get("name", source.origin.stem)): [source]
        for source in written
        if isinstance(source.origin, Path)
    }
    found = [
        (isinstance(entry, str) and own.get(entry)) or _sources(entry, Path()) for entry in entries
    ]
    return [source for sources in found for source in sources]


def _split(keys: Mapping[str, Any], base: Path) -> dict[str, Any]:
    split = {key: keys[key] for key in SPLIT_KEYS if keys.get(key)}
    if isinstance(split.get("test"), str | Path):
        split["test"] = base / expand_home(split["test"])
    return split


def _with_split(
    sources: list[Source], written: dict[str, Any], flags: dict[str, Any]
) -> list[Source]:
    """A flag's split beats a table's own, which beats the study's."""
    needs_table = [key for key in flags or written if key != "shuffle"]
    if needs_table and not any(source.is_table for source in sources):
        raise InputError(
            f"{format_names(needs_table)} applies to tables, and the study names none: leave it "
            "out, or give a Dataset its groups, times, folds or test"
        )

    def split(source: Source) -> Source:
        rest = dict(source.options)
        own = {key: rest.pop(key) for key in SPLIT_KEYS if key in rest}
        chosen = flags or own or written
        if source.is_table or "shuffle" in chosen:
            return Source(source.origin, rest | chosen)
        return source

    return list(map(split, sources))
