"""What a run cost, and what it takes to redo it."""

import shlex
from collections import defaultdict

import pandas as pd

from mlplr.analysis.scores import CELL, aliases, by_cell, finished
from mlplr.datasets.catalogue.entries import CATALOGUE
from mlplr.datasets.dataset import SAME_FEATURES, SCENARIO
from mlplr.report.document import Cell, Document, Heading, Number, Table
from mlplr.report.wording import joined, protocol


def times(results: pd.DataFrame) -> Table:
    rows, short = finished(results), aliases(results)
    seconds = by_cell(rows.assign(seconds=rows["seconds"] * rows["folds"]), "seconds", "mean")
    cells = [
        [dataset, *(Number(value, ".2f") for value in values)]
        for dataset, *values in seconds.itertuples()
    ]
    totals: list[Cell] = ["total", *(Number(total, ".2f") for total in seconds.sum(skipna=False))]
    title = "CPU-seconds for one cross-validation: training and predicting, over all its folds."
    return Table(title, ["dataset", *(short.get(name, name) for name in seconds)], cells, [totals])


def settings(results: pd.DataFrame) -> Document:
    def distinct(title: str, *columns: str) -> Table:
        rows = results[list(columns)].drop_duplicates().sort_values(list(columns))
        return Table(title, columns, rows.to_numpy().tolist())

    named = ["alias"] if (results["alias"] != "").any() else []
    document = Document([Heading("Settings and versions")])
    document.add(
        f"These results come from {protocol(results)}, made by mlplr "
        f"{joined(sorted(results['version'].unique()))}. Folds depend only on the dataset, the "
        "seed and the repeat.",
        _commands(results),
        distinct("The methods.", "method", *named, "revision", "parameters"),
        _chosen_values(results),
        distinct("The data.", "dataset", "checksum"),
        distinct("The software.", "version", "libraries"),
    )
    return document


def _chosen_values(results: pd.DataFrame) -> Table | None:
    counts = results[results["chosen"] != ""].groupby([*CELL, "chosen"], observed=True).size()
    short = aliases(results)
    rows = [[d, short.get(m, m), values, n] for (d, m, values), n in counts.items()]
    title = "What tuning chose, and in how many folds."
    return Table(title, [*CELL, "values", "folds"], rows, keys=2) if rows else None


def _commands(results: pd.DataFrame) -> Table:
    """One command for all the methods that share their datasets and their protocol."""
    terms = ["folds", "seed", "split"]
    last = results.groupby([*CELL, *terms], observed=True)["repeat"].max().reset_index()
    runs = last.groupby(["method", "repeat", *terms], observed=True)
    methods = defaultdict(list)
    for (method, repeat, folds, seed, split), rows in runs:
        flags = _split_flags(split, folds)
        # Without the flag, a file whose rows share a case would get grouped folds.
        if not split and not set(rows["dataset"]) <= CATALOGUE.keys():
            flags = f"--shuffle {flags}"
        options = f"{flags} --repeats {repeat + 1} --seed {seed} --out again.csv"
        methods[shlex.quote(",".join(rows["dataset"])), options].append(method)
    commands = [
        f"mlplr run --dataset {datasets} --method {shlex.quote(','.join(names))} {options}"
        for (datasets, options), names in methods.items()
    ]
    title = "To redo them. For a dataset of your own, give its file and its reading options."
    return Table(title, ["command"], [[command] for command in commands])


def _split_flags(split: str, folds: int) -> str:
    kind, _, source = split.partition(" ")
    is_default = not kind or source in (SCENARIO, SAME_FEATURES)
    flags = [] if is_default else [f"--{kind}", source or "COLUMN"]
    if kind not in ("fold-column", "test"):
        flags += ["--folds", str(max(folds, 2))]
    return shlex.join(flags)
