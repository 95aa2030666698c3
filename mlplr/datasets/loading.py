"""Load a dataset from a path, or by its name in the catalogue of benchmark datasets.

A *question* is an ambiguity in a file. It is not a prompt: it is raised as an error that lists the
options that resolve it (see `mlplr.questions`).
"""

from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any

from mlplr._names import format_names, match_name
from mlplr.datasets.catalogue.download import DataFolder
from mlplr.datasets.catalogue.entries import BUILT_IN, CATALOGUE, GROUPS, entry_named
from mlplr.datasets.dataset import Dataset
from mlplr.datasets.from_table.options import ReadOptions
from mlplr.datasets.from_table.reading import read_dataset
from mlplr.errors import InputError
from mlplr.io.writing import expand_home
from mlplr.questions import ask, asking, not_asking


def load_dataset(name_or_path: str | Path, **options: Any) -> Dataset:
    r"""Load a named benchmark dataset, or read a file of your own.

    A named dataset is downloaded on first use. "iris" and "wine" are built in. The environment
    variables MLPLR_DATA_DIR, MLPLR_OFFLINE and MLPLR_MIRROR apply, as they do to the commands.

    A file's dataset is named after its stem. If that is the name of a benchmark dataset, the suffix
    stays, as in "iris.csv", so that published results never stand beside other data.

    Parameters
    ----------
    name_or_path : str or path-like
        A name that ``mlplr datasets`` lists, the path of a CSV, ARFF, Parquet, JSON Lines or
        spreadsheet file, or the folder of an ASlib scenario.
    **options : dict
        How to read a file. The options are listed below, and are named like the flags of the
        command line. Each defaults to None, which leaves the matter to the file.

        Columns are given as names, as globs such as "yield *", as numbers such as "5-7" or
        "last:3", or as a list of those.

    Returns
    -------
    dataset : Dataset
        The features `X`, the positions `y`, their names, and any scores and split.

    Other Parameters
    ----------------
    ranking : str
        The column of rankings, best first. A cell is written as ``a>b=c``, as a list of JSON,
        Python or NumPy, or as numbered items such as ``1. a``, on its lines or between separators.
    ranking_separator : str
        The separator between the labels in that column, if it is not ">".
    letters : bool
        Whether tied one-letter labels are run together in that column, as in ``a>bc``.
    ranks : str or list of str
        The columns of positions, one for each label or, in a long table, one in all. Positions
        count from 0 or 1, and the ties 1, 2, 2, 3 and 1, 2, 2, 4 and 1, 2.5, 2.5, 4 are the same.
    orderings : bool
        Whether the `ranks` columns list the labels instead, from best to worst. Numbers cannot show
        which they are, and so are positions unless this is true.
    scores : str or list of str
        The columns of scores, one for each label or, in a long table, one in all. They need `best`.
        Durations count in seconds, and True and False as 1 and 0.
    best : {"high", "low"}
        Which scores rank first.
    label_column : str or list of str
        In a long table, which has a line for each id and label, the columns that name the label.
        If there are several, they are label features too.
    label_join : str, path-like or list of those
        Files with label features, which are matched on the label columns or on the label's name. A
        number on which they are matched, such as ligand 7, is a name.
    replicates : {"mean", "median", "best"}
        How a long table's repeated scores for one id and label become one. "best" follows the
        option `best`. An empty replicate is skipped, unless `unlisted` gives it a score. To combine
        positions, read them as `scores` with ``best="low"``.
    pair : str or list of str
        If each row compares two labels, the two columns that name them. They need `winner`.
    winner : str
        The column that says which of the two won: the label, the name of its column, or the word in
        which the two columns' names differ. A tie is "tie", "draw", "tie (bothbad)" or "both_bad".
        For columns of winners and losers, this is the one of `pair` that has the winners. A row
        ranks nothing if it has a label against itself, or a value of `unranked`.
    count : str
        The column that says how many rows each one stands for, where 0 leaves it out. Each copy
        keeps its row's id, group and number. By default, these are the weights of an ARFF file,
        which "none" ignores. If the file of `test` lacks the column, each of its rows counts once.
    labels : str or list of str
        All the labels. Any other label is refused. Where the cells name the labels, this sets their
        order, which is otherwise natural (L2 before L10), or that in which every id of a long table
        lists them. Where each label has a column, the labels keep the order of those columns. This
        then names them if there is no header, or keeps the header's whole names if it lists those.
    unlisted : {"last", "unobserved"} or float
        What it means that a row leaves a label out: it is worse than all others, it was not
        observed, or it has this score. Without this option it is unobserved, but a label that is
        missing from over a tenth of the rows raises a question. KEBI's format, xarff, duels and the
        absent lines of a long table raise none.
    unranked : str or list of str
        The values that mark an unobserved label in the target.
    missing : str or list of str
        The values that mark a missing value in the features. This is the only option for a file
        that also applies to the folder of an ASlib scenario.
    id : str or list of str
        The column that identifies each row. If there are several, their values are joined by "/",
        and they are features too. A blank part is a value of its own in the id, and a missing value
        in the feature.
    join : str, path-like or list of those
        Files with more features. They are matched on the columns that both files share or, if there
        are none, on the column that holds the ids or the values of a text column. A row without a
        match is refused.
    ignore : str or list of str
        The columns to leave out.
    keep : str or list of str
        The columns to keep as features, although they look like ids or outcomes. A number that
        matches no column, such as 9999, is kept as a real value, and not taken for a missing one.
    text : str or list of str
        The features to read as categories, even if they look like numbers.
    header : bool
        Whether the first row holds the names of the columns.
    header_rows : int
        How many rows the header has. A heading spans the empty cells after it, and a column's name
        is as many of its headings as make it unique. Labels come from the lowest row that tells
        them apart by more than a number.
    skip_bad_rows : bool
        Whether to leave out the rows that cannot be read, up to a third of the file. They are named
        in the log.
    sheet : str
        The sheet of a spreadsheet, if it is not the first visible one with a table. A merged cell
        fills its range, except in titles and headings.
    encoding : str
        The encoding of a text file, such as "cp1252".
    decimal : {"point", "comma"}
        The decimal mark.
    date_format : str or list of str
        How dates or durations are written, as in `datetime.datetime.strptime`, such as "%d/%m/%Y".
        Each format applies to the columns that it fits. Two-digit years are from 1950 to 2049,
        unless that would part a column: 40 to 63 are 1940 to 1963.
    group : str
        A column, which is then no feature. Rows that share its value stay in one fold. With fewer
        groups than folds, each is left out in turn.
    fold_column : str
        A column, which is then no feature. It names the fold that tests each row, whatever number
        of folds is asked for. Rows marked "train" or -1 are not tested, and if others are marked
        "test", only those are.
    time : str
        A column, which is then no feature. Its distinct times are cut into one span more than there
        are folds, and each span but the first is tested after training on the earlier ones. A year
        and a month such as 2020.10 are refused.
    test : str or path-like
        A second file, which is read in the same way. Only its rows are tested. A row is left out if
        it has a training row's id with its features or its scores or, where a feature is
        continuous, its features and its target.
    shuffle : bool
        Whether to use plain shuffled folds. By default, rows that describe one entity, such as a
        patient, stay in one fold.
    hold_out_labels : str
        "each", or a label feature. The folds then hold out labels in place of rows, and labels that
        share a value of that feature stay in one fold.

    Raises
    ------
    InputError
        If the dataset cannot be read. If a file can be read in more than one way, one error lists
        all the questions about it, and the options that answer them.

    Examples
    --------
    >>> from mlplr import load_dataset
    >>> load_dataset("iris")
    <Dataset iris: 150 rows, 4 features, 3 labels>

    In this file, the solver with the lowest runtime ranks first:

    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "runs.csv")
    ...     _ = path.write_text("size,greedy,exact\n1.5,4.2,0.3\n2.5,5.1,7.7\n4.0,6.4,9.8\n")
    ...     data = load_dataset(path, scores=["greedy", "exact"], best="low")
    >>> data.feature_names, data.label_names
    (['size'], ['greedy', 'exact'])
    >>> data.y
    array([[2., 1.],
           [1., 2.],
           [1., 2.]])
    """
    if not isinstance(name_or_path, str | PathLike):
        raise InputError("load_dataset takes a name or a path: a ranker takes DataFrames directly")
    [dataset] = load_all([name_or_path], options, DataFolder(), estimate=False)
    return dataset


def load_all(
    sources: Iterable[str | Path],
    options: Mapping[str, Any],
    folder: DataFolder,
    *,
    estimate: bool = True,
) -> list[Dataset]:
    """Load several datasets, or raise one error with the questions about all of them.

    `options` are those of `load_dataset`, and apply to the user's own tables. `estimate` says that
    the caller will cross-validate: only then are questions about the split raised.
    """
    sources = list(sources)
    with asking():
        datasets = [load(source, options, folder) for source in sources]
        if estimate:
            for dataset in datasets:
                ask_about_split(dataset)
    table_options = [option for option in options if not _applies(option, sources)]
    if table_options:
        raise InputError(
            f"reading options apply to tables, not to {datasets[0].name}: "
            f"leave out {format_names(table_options)}"
        )
    return datasets


def load(source: str | Path, options: Mapping[str, Any], folder: DataFolder) -> Dataset:
    """Load one dataset. Those of the catalogue ignore the reading options."""
    if not isinstance(source, str) or is_path(source):
        return _load_path(expand_home(source), options)
    name = match_name(source, CATALOGUE, "dataset")
    # These come from scikit-learn's data even if they were downloaded, so results never differ.
    if name in BUILT_IN:
        from mlplr.datasets.catalogue.builtin import rebuild

        return replace(rebuild(name), shuffle=True)
    path = folder.fetch(CATALOGUE[name])
    with not_asking():  # The catalogue's files are known to be read correctly.
        dataset = _read(path, {"shuffle": True})
    return replace(dataset, name=name)


def ask_about_split(dataset: Dataset) -> None:
    """Ask the questions that must be answered before this dataset is cross-validated."""
    for question in dataset.split_questions:
        ask(question.place, question.finding, question.answers)


def is_path(source: str, base: Path = Path()) -> bool:
    """Tell whether `source` is a path from the folder `base`, and not the name of a dataset.

    A name in the catalogue wins over a file of the same name. Write `./name` for the file.
    """
    if entry_named(source) or source.strip().casefold() in GROUPS:
        return False
    looks_like_a_path = any(character in source for character in (".", "/", "\\"))
    return looks_like_a_path or (base / source).exists()


def expand_groups(sources: Iterable[str]) -> list[str]:
    """Replace the name of a group of datasets, such as `paper`, with the names of its datasets."""
    names = []
    for source in sources:
        names += GROUPS.get(source.casefold(), [source])
    return names


def _applies(option: str, sources: list[str | Path]) -> bool:
    """Tell whether a reading option applies to any source. A scenario's folder takes `missing`."""
    if option == "shuffle":
        return True
    paths = [source for source in sources if not isinstance(source, str) or is_path(source)]
    return any(option == "missing" or not expand_home(path).is_dir() for path in paths)


def _load_path(path: Path, options: Mapping[str, Any]) -> Dataset:
    """Read a file or a folder, and rename the dataset if its name is one of the catalogue's.

    Published results are looked up by name, and must not be shown beside other data.
    """
    dataset = _read(path, options)
    entry = entry_named(dataset.name)
    if entry is None:
        return dataset
    is_aslib_scenario = bool(entry.parts)  # Only these consist of several files.
    if is_aslib_scenario and entry.matches(path) and not dataset.schema.missing:
        return dataset
    return replace(dataset, name=path.name if path.suffix else f"./{path.name}")


def _read(path: Path, options: Mapping[str, Any]) -> Dataset:
    if path.is_dir():
        from mlplr.datasets.aslib import read_scenario

        markers = ReadOptions(missing=options.get("missing")).missing
        return read_scenario(path, missing=markers)
    option_names = [field.name for field in fields(ReadOptions)]
    checked_options = {
        match_name(name, option_names, "reading option"): value for name, value in options.items()
    }
    return read_dataset(path, ReadOptions(**checked_options))
