"""`mlplr study`: any methods on any datasets, from a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlplr.cli import options
from mlplr.cli.output import format_option, show
from mlplr.cli.progress import checked_metric, summary_beside_constant
from mlplr.cli.reading_options import split_options
from mlplr.cli.status import echo
from mlplr.io.writing import csv_text, protect_inputs, replacing

if TYPE_CHECKING:
    from mlplr.experiments.config import Config
    from mlplr.report.document import Document


@click.command(epilog="Example: mlplr study configs/table2.toml --repeats 3 --dry-run")
@click.argument("config", type=options.FILE)
@options.dataset_option(required=False)
@options.method_option(required=False)
@click.option("--tune/--no-tune", default=None, help="Search for parameters in each training fold.")
@click.option("--objective", **options.OBJECTIVE)
@options.drop_option
@options.protocol_options()
@options.runner_options(out="results.csv")
@click.option("--dry-run", is_flag=True, help="List the work that remains, and do none of it.")
@click.option("--export-folds", type=options.FILE, help="Only write each row's fold to this CSV.")
@options.predictions_option
@options.metric_option
@split_options
@format_option
@options.source_options
def study(
    config: Path,
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    protocol: dict[str, Any],
    runner: dict[str, Any],
    split: dict[str, Any],
    dry_run: bool,
    export_folds: Path | None,
    format: str,
    source: dict[str, Any],
    **keys: Any,
) -> None:
    """Run the study that a TOML file describes. Flags beat the file."""
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.experiments.config import read_config
    from mlplr.outputs.kinds import FOLDS
    from mlplr.outputs.protection import check_output

    overwrite = runner.pop("overwrite", False)
    keys["datasets"] = options.comma_list(datasets) or None
    keys["methods"] = options.comma_list(methods) or None
    plan = read_config(config, keys | protocol | runner | split, DataFolder(**source))
    out = plan.out or Path("results.csv")
    protect_inputs(out, plan.inputs)
    metric = checked_metric(plan.metric, plan.study)
    if dry_run:
        show(_remaining(plan, out, metric, overwrite), format)
    elif export_folds:
        check_output(export_folds, plan.inputs, FOLDS)
        with replacing(export_folds) as stream:
            stream.write(csv_text(plan.study.fold_table()).encode())
        echo(f"Wrote {export_folds}.", err=True)
    else:
        runner = plan.runner | {"out": out, "overwrite": overwrite}
        show(summary_beside_constant(plan.study, metric, **runner), format)
        echo(f"The rows are in {out}: pass it to 'mlplr stats' or 'mlplr report'.", err=True)


def _remaining(plan: "Config", out: Path, metric: str, overwrite: bool) -> "Document":
    from collections import Counter

    from mlplr.experiments.held_out import HeldOut
    from mlplr.report.document import Document, Table
    from mlplr.results.store import ResultsStore

    study = plan.study
    lacking = HeldOut(study, plan.predictions).lacking if plan.predictions else None
    tasks = study.remaining(ResultsStore(out, overwrite=overwrite), metric, lacking)
    fits = Counter((task.dataset, task.method.name) for task in tasks for _ in task.folds)
    rows = [(*cell, count) for cell, count in fits.items()]
    document = Document(data={"remaining": fits.total(), "total": study.size})
    document.add(
        Table("Work that remains", ["dataset", "method", "folds"], rows, keys=2) if rows else None,
        f"{fits.total()} of {study.size} rows remain to be computed for {out}.",
    )
    return document
