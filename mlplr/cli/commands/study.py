"""`mlplr study`: cross-validate the methods on the datasets that a TOML file names."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import cloup

from mlplr.cli import options
from mlplr.cli.output import print_document
from mlplr.cli.parsing import parse_names
from mlplr.cli.reading_options import split_options
from mlplr.cli.status import echo
from mlplr.cli.summary import resolve_metric, run_and_summarise
from mlplr.io.csv_output import csv_text
from mlplr.io.writing import protect_inputs, replacing

if TYPE_CHECKING:
    from mlplr.experiments.config import Config
    from mlplr.report.document import Document


@cloup.command(epilog="Example: mlplr study configs/table2.toml --repeats 3 --dry-run")
@click.argument("config_file", metavar="CONFIG", type=options.FILE)
@cloup.option_group(
    "Output",
    click.option("--dry-run", is_flag=True, help="List the work that remains, and do none of it."),
    options.metric_option,
    options.format_option,
    options.predictions_option,
    click.option(
        "--export-folds",
        type=options.FILE,
        help="CSV file to write each row's fold to, in place of running the study.",
    ),
)
@cloup.option_group(
    "Datasets and methods",
    options.datasets_option(required=False),
    options.methods_option(required=False),
    click.option("--objective", **options.objective_keywords()),
    click.option("--tune/--no-tune", default=None, help=f"{options.TUNE_HELP}  [default: no-tune]"),
    options.drop_labels_option,
)
@options.protocol_options()
@options.runner_options(default_out=options.RESULTS_FILE)
@split_options
@options.download_options
def study(
    config_file: Path,
    dry_run: bool,
    format: str,
    export_folds: Path | None,
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    protocol_flags: dict[str, Any],
    runner_flags: dict[str, Any],
    split_flags: dict[str, Any],
    download_flags: dict[str, Any],
    **other_flags: Any,
) -> None:
    """Run the study that a TOML file describes.

    A study cross-validates methods on datasets. A flag overrides the matching key of CONFIG, and a
    default below applies only if neither is given.
    """
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.experiments.config import read_config

    overwrite = runner_flags.pop("overwrite", False)  # A study file has no such key.
    # An override of None keeps the value in the file.
    overrides = other_flags | protocol_flags | runner_flags | split_flags
    overrides["datasets"] = parse_names(datasets) or None
    overrides["methods"] = parse_names(methods) or None
    config = read_config(config_file, overrides, DataFolder(**download_flags))

    out = config.out or options.RESULTS_FILE
    protect_inputs(out, config.inputs)
    metric = resolve_metric(config.metric, config.study)
    if dry_run:
        print_document(_describe_remaining_work(config, out, metric, overwrite), format)
    elif export_folds:
        _export_folds(config, export_folds)
    else:
        summary = run_and_summarise(
            config.study, metric, out=out, overwrite=overwrite, **config.runner
        )
        print_document(summary, format)
        echo(f"The rows are in {out}: pass it to 'mlplr stats' or 'mlplr report'.", err=True)


def _describe_remaining_work(
    config: "Config", out: Path, metric: str, overwrite: bool
) -> "Document":
    """Return how many folds of each dataset and method are still to be computed."""
    from mlplr.experiments.held_out_predictions import HeldOutPredictions
    from mlplr.report.document import Document, Table
    from mlplr.results.store import ResultsStore

    # A stored fold is computed again if the file of held-out predictions lacks it.
    lacks_predictions = None
    if config.predictions:
        lacks_predictions = HeldOutPredictions(config.study, config.predictions).lacks_predictions
    store = ResultsStore(out, overwrite=overwrite)
    tasks = config.study.remaining_tasks(store, metric, lacks_predictions)

    fold_counts: Counter[tuple[str, str]] = Counter()
    for task in tasks:
        fold_counts[task.dataset, task.method.name] += len(task.folds)
    n_remaining = fold_counts.total()
    n_total = config.study.n_result_rows

    document = Document(data={"remaining": n_remaining, "total": n_total})
    if fold_counts:
        rows = [(dataset, method, n_folds) for (dataset, method), n_folds in fold_counts.items()]
        document.add(Table("Work that remains", ["dataset", "method", "folds"], rows, keys=2))
    document.add(f"{n_remaining} of {n_total} rows remain to be computed for {out}.")
    return document


def _export_folds(config: "Config", path: Path) -> None:
    from mlplr.outputs.kinds import FOLDS
    from mlplr.outputs.protection import check_output

    check_output(path, config.inputs, FOLDS)
    with replacing(path) as stream:
        stream.write(csv_text(config.study.fold_table()).encode())
    echo(f"Wrote {path}.", err=True)
