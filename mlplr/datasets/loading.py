"""From a name or a path to a dataset."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from mlplr.datasets.catalogue.download import DataFolder
from mlplr.datasets.catalogue.entries import BUILT_IN, CATALOGUE, GROUPS, entry_named
from mlplr.datasets.dataset import SCENARIO, Dataset
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.reading import read_dataset
from mlplr.errors import InputError, format_names, match_name
from mlplr.io.writing import expand_home
from mlplr.questions import ask, asking, not_asking


def load_dataset(name_or_path: str | Path, **options: Any) -> Dataset:
    """A catalogue dataset, downloaded on first use, or a file of your own.

    name_or_path: a name from `mlplr datasets`, a CSV, ARFF or spreadsheet file, or the folder of
        an ASlib scenario.
    options: how to read a file, named as the flags. Columns are names, globs such as "yield *",
        numbers such as "5-7" or "last:3", or a list of those.
        ranking: the column of rankings, written as a>b=c.
        ranking_separator: what stands there in place of >.
        ranks: the columns of positions, one for each label.
        orderings: true if those columns list the labels instead, from best to worst.
        scores, best: the columns of scores, and whether "high" or "low" ones rank first.
        label_column: in a table with a row for each id and label, those that name the label.
        labels: all the labels, in order. Any other is refused.
        unlisted: a label that a row leaves out is "last" or "unobserved", or has this score.
        unranked, missing: the file's own marks for a gap, in the target and in the attributes.
        letters: true if tied one-letter labels are run together, as in a>bc.
        id: the column that names each row, or several, which are then attributes too.
        join: a file of more attributes, or a list of such, matched on the columns they share.
        ignore, keep, text: columns to leave out; to keep as attributes; to read as categories.
            A number in keep that is no column is a real value, and marks no missing one.
        header, header_rows: whether the first row holds names; or how many rows do.
        skip_bad_rows: true to leave out the rows that cannot be read, with a note.
        sheet, encoding, decimal: a spreadsheet's sheet; a text's encoding; "point" or "comma".
        group, fold_column, time: a column that decides the folds, and is no attribute.
        test: a second file, read in the same way, whose rows alone are tested.
        shuffle: true for plain shuffled folds. By default, rows of one case get one group.

    If the file can be read in more than one way, one InputError lists all its questions.
    """
    if not isinstance(name_or_path, str | PathLike):
        raise InputError("load_dataset takes a name or a path: a ranker takes DataFrames directly")
    return load_all([name_or_path], options, DataFolder(), estimate=False)[0]


def load_all(
    sources: Iterable[str | Path],
    options: Mapping[str, Any],
    folder: DataFolder,
    *,
    estimate: bool = True,
) -> list[Dataset]:
    """Load the sources, or raise all their questions at once. The options go to the files.

    Only a caller that will `estimate` is asked about the folds.
    """
    with asking():
        datasets = [load(source, options, folder) for source in sources]
        for dataset in datasets if estimate else []:
            ask_about_split(dataset)
    unused = [option for option in options if option != "shuffle"]
    if unused and all(d.name in CATALOGUE or d.split_name == SCENARIO for d in datasets):
        cure = f"leave out {format_names(unused)}"
        raise InputError(f"reading options apply to tables, not to {datasets[0].name}: {cure}")
    return datasets


def ask_about_split(dataset: Dataset) -> None:
    """Ask what must be settled before an estimate is made from this dataset."""
    for question in dataset.split_questions:
        ask(question.place, question.finding, question.answers)


def load(source: str | Path, options: Mapping[str, Any], folder: DataFolder) -> Dataset:
    if not isinstance(source, str) or is_path(source):
        return _load_file(expand_home(source), options)
    name = match_name(source, CATALOGUE, "dataset")
    if name in BUILT_IN:  # Even if its file is there: results never depend on what was downloaded.
        from mlplr.datasets.catalogue.builtin import rebuild

        return replace(rebuild(name), shuffle=True)
    with not_asking():  # The catalogue's files are known to be read correctly.
        return replace(_read(folder.fetch(CATALOGUE[name]), {"shuffle": True}), name=name)


def is_path(source: str, base: Path = Path()) -> bool:
    """Catalogue names win over files of the same name, which `./` still reaches."""
    if entry_named(source) or source.strip().casefold() in GROUPS:
        return False
    return any(mark in source for mark in "./\\") or (base / source).exists()


def expand_groups(sources: Iterable[str]) -> list[str]:
    """Replace the name of a group, such as `paper`, with those of its datasets."""
    return [name for source in sources for name in GROUPS.get(source.casefold(), [source])]


def _load_file(path: Path, options: Mapping[str, Any]) -> Dataset:
    dataset = _read(path, options)
    # Published figures are looked up by name, and must not be shown beside other data.
    if (entry := entry_named(dataset.name)) and not (entry.parts and entry.is_at(path)):
        return replace(dataset, name=path.name if path.suffix else f"./{path.name}")
    return dataset


def _read(path: Path, options: Mapping[str, Any]) -> Dataset:
    if path.is_dir():
        from mlplr.datasets.aslib import read_scenario

        return read_scenario(path)
    known = [field.name for field in fields(ReadOptions)]
    checked = {match_name(key, known, "reading option"): value for key, value in options.items()}
    return read_dataset(path, ReadOptions(**checked))
