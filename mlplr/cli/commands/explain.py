"""`mlplr explain`: which attributes matter."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from mlplr.cli import options
from mlplr.cli.output import format_option, show
from mlplr.cli.progress import checked_metric, progress_bar
from mlplr.cli.reading_options import further_inputs, reading_options
from mlplr.errors import InputError
from mlplr.metrics.registry import METRICS


@click.command(
    epilog='Example: mlplr explain --dataset data/screen.csv --scores "yield *" --best high '
    "--plot why.pdf"
)
@options.one_job_options
@click.option("--plot", type=options.FILE, help="Draw the bars into this .svg, .pdf or .png file.")
@options.setting_options
@options.protocol_options()
@options.gathered("runner", options.WORKER_FLAGS)
@options.metric_option
@format_option
@options.source_options
@reading_options
def explain(
    name: str,
    method: str,
    plot: Path | None,
    settings: dict[str, Any],
    protocol: dict[str, Any],
    runner: dict[str, Any],
    metric: str | None,
    format: str,
    source: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Show which attributes matter, by shuffling each on held-out rows."""
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.loading import load_all
    from mlplr.experiments.config import allow_imports_from
    from mlplr.experiments.importance import importances
    from mlplr.experiments.study import Study
    from mlplr.outputs.protection import check_output
    from mlplr.report.canvas import figure_format, save_figure
    from mlplr.report.importance import draw_importance, importance_table
    from mlplr.report.saving import FIGURE
    from mlplr.report.summary import overlap_sentence
    from mlplr.report.wording import estimate_target, split_phrase

    if plot:
        figure_format(plot)
    check_output(plot, [name, *further_inputs(reading)], FIGURE)
    allow_imports_from(Path())
    [dataset] = load_all([name], reading, DataFolder(**source))
    chosen = options.one_method(method, settings, metric, dataset.scores is not None)
    study = Study([dataset], [chosen], **protocol)
    if not METRICS[metric := checked_metric(metric, study)].read:
        raise InputError(f"a single fold has no {metric}: use --metric regret")
    with progress_bar() as progress:
        table = importances(study, metric, progress=progress, **runner)
    if plot:
        save_figure(partial(draw_importance, table=table, metric=metric), plot)
    folds = study.split(dataset.name, 0).folds
    how = f"{split_phrase(dataset.split, folds)}, seed {study.seed}"
    document = importance_table(table, chosen.name, metric, how)
    document.add(f"The estimate is for {estimate_target(dataset.split, folds)}.")
    document.add(overlap_sentence(dataset))
    show(document, format)
