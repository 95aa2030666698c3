"""The last sections of the HTML report: CPU times, settings, and commands that redo the run."""

import shlex
from collections import defaultdict

import pandas as pd

from mlplr.analysis.scores import (
    DATASET_AND_METHOD,
    aliases,
    by_dataset_and_method,
    finished_repeats,
)
from mlplr.datasets.catalogue.entries import CATALOGUE
from mlplr.datasets.dataset import SAME_FEATURES, SCENARIO_SPLIT_NAME
from mlplr.report.document import Document, Heading, Number, Row, Table
from mlplr.report.wording import join_names, protocol_phrase


def times_table(results: pd.DataFrame) -> Table:
    """Return the mean CPU time of one whole cross-validation, by dataset and method."""
    fold_rows = finished_repeats(results)
    scaled_to_all_folds = fold_rows.assign(seconds=fold_rows["seconds"] * fold_rows["folds"])
    seconds = by_dataset_and_method(scaled_to_all_folds, "seconds", "mean")
    rows: list[Row] = []
    for dataset, *times in seconds.itertuples():
        rows.append([dataset, *(Number(time, ".2f") for time in times)])
    totals = [Number(total, ".2f") for total in seconds.sum(skipna=False)]
    short_names = aliases(results)
    methods = [short_names.get(method, method) for method in seconds.columns]
    title = "CPU-seconds for one cross-validation: training and predicting, over all its folds."
    return Table(title, ["dataset", *methods], rows, footer=[["total", *totals]])


def settings_section(results: pd.DataFrame) -> Document:
    """Return all that is needed to make these results again."""
    method_columns = ["method", "alias", "revision", "parameters"]
    if (results["alias"] == "").all():
        method_columns.remove("alias")
    versions = join_names(sorted(results["version"].unique()))
    document = Document([Heading("Settings and versions")])
    document.add(
        f"These results come from {protocol_phrase(results)}, made by mlplr {versions}. Folds "
        "depend only on the dataset, the seed and the repeat.",
        _commands_table(results),
        _distinct_values_table("The methods.", results[method_columns]),
        _tuning_table(results),
        _distinct_values_table("The data.", results[["dataset", "checksum"]]),
        _distinct_values_table("The software.", results[["version", "libraries"]]),
    )
    return document


def _distinct_values_table(title: str, values: pd.DataFrame) -> Table:
    header = list(values.columns)
    rows = values.drop_duplicates().sort_values(header)
    return Table(title, header, rows.to_numpy().tolist())


def _tuning_table(results: pd.DataFrame) -> Table | None:
    tuned = results[results["chosen"] != ""]
    if tuned.empty:
        return None
    fold_counts = tuned.groupby([*DATASET_AND_METHOD, "chosen"], observed=True).size()
    short_names = aliases(results)
    rows: list[Row] = []
    for (dataset, method, chosen_values), n_folds in fold_counts.items():
        rows.append([dataset, short_names.get(method, method), chosen_values, n_folds])
    title = "What tuning chose, and in how many folds."
    return Table(title, [*DATASET_AND_METHOD, "values", "folds"], rows, keys=2)


def _commands_table(results: pd.DataFrame) -> Table:
    """Return one `mlplr run` for all the methods that share their datasets and their splits."""
    protocol_columns = ["folds", "seed", "split"]
    by_protocol = results.groupby([*DATASET_AND_METHOD, *protocol_columns], observed=True)
    last_repeats = by_protocol["repeat"].max().reset_index()
    runs = last_repeats.groupby(["method", "repeat", *protocol_columns], observed=True)
    methods_by_run = defaultdict(list)
    for (method, last_repeat, n_folds, seed, split), run in runs:
        datasets = list(run["dataset"])
        split_flags = _split_flags(split, n_folds, datasets)
        flags = f"{split_flags} --repeats {last_repeat + 1} --seed {seed} --out again.csv"
        methods_by_run[_comma_list(datasets), flags].append(method)
    rows: list[Row] = []
    for (dataset_list, flags), methods in methods_by_run.items():
        rows.append([f"mlplr run --dataset {dataset_list} --method {_comma_list(methods)} {flags}"])
    title = "To redo them. For a dataset of your own, give its file and its reading options."
    return Table(title, ["command"], rows)


def _comma_list(names: list[str]) -> str:
    return shlex.quote(",".join(names))


def _split_flags(split: str, n_folds: int, datasets: list[str]) -> str:
    """Return the flags for a stored split: "group lab" gives `--group lab --folds 5`."""
    kind, _, source = split.partition(" ")
    is_automatic = source in (SCENARIO_SPLIT_NAME, SAME_FEATURES)  # No flag selects these two.
    flags = []
    if not kind:
        # Without the flag, a user's file with several rows per entity would get grouped folds.
        if any(dataset not in CATALOGUE for dataset in datasets):
            flags.append("--shuffle")
    elif not is_automatic:
        flags += [f"--{kind}", source or "COLUMN"]
    if kind not in ("fold-column", "test"):
        flags += ["--folds", str(max(n_folds, 2))]  # The flag takes no fewer than 2.
    return shlex.join(flags)
