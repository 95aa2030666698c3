"""`mlplr explain`: show the permutation importance of each feature."""

from functools import partial
from pathlib import Path
from typing import Any

import click
import cloup

from mlplr.cli import options
from mlplr.cli.output import print_document
from mlplr.cli.parsing import parse_single_method
from mlplr.cli.reading_options import (
    common_reading_options,
    extra_input_files,
    other_reading_options,
)
from mlplr.cli.running import progress_bar
from mlplr.cli.summary import resolve_metric
from mlplr.errors import InputError
from mlplr.metrics.registry import METRICS


@cloup.command(
    epilog='Example: mlplr explain --dataset data/screen.csv --scores "yield *" --best high '
    "--plot why.pdf"
)
@cloup.option_group(
    "Dataset and method", options.single_dataset_option, options.single_method_option
)
@common_reading_options
@cloup.option_group(
    "Output",
    click.option(
        "--plot",
        type=options.FILE,
        help="SVG, PDF or PNG file to draw a bar chart of the importances into.",
    ),
    options.metric_option,
    options.format_option,
)
@options.single_method_setting_options
@options.protocol_options()
@other_reading_options
@options.worker_options
@options.download_options
def explain(
    dataset_name: str,
    method_name: str,
    plot: Path | None,
    metric: str | None,
    format: str,
    setting_flags: dict[str, Any],
    protocol_flags: dict[str, Any],
    reading: dict[str, Any],
    runner_flags: dict[str, Any],
    download_flags: dict[str, Any],
) -> None:
    """Show the permutation importance of each feature.

    That is how much worse the metric gets on held-out rows when the feature's values are shuffled.
    Label features are included if the method uses them.
    """
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.loading import load_all
    from mlplr.experiments.config import allow_imports_from
    from mlplr.experiments.importance import permutation_importances
    from mlplr.experiments.study import Study
    from mlplr.outputs.protection import check_output
    from mlplr.report.canvas import check_figure_format, save_figure
    from mlplr.report.importance import draw_importance, importance_table
    from mlplr.report.saving import FIGURE
    from mlplr.report.summary import overlap_sentence
    from mlplr.report.wording import estimate_target, split_phrase

    if plot:
        check_figure_format(plot)  # Refuses an unknown suffix before the work starts.
    check_output(plot, [dataset_name, *extra_input_files(reading)], FIGURE)

    allow_imports_from(Path.cwd())
    [dataset] = load_all([dataset_name], reading, DataFolder(**download_flags))
    has_scores = dataset.scores is not None
    method = parse_single_method(method_name, setting_flags, metric, has_scores=has_scores)
    study = Study([dataset], [method], **protocol_flags)
    metric = resolve_metric(metric, study)
    is_defined_per_fold = METRICS[metric].per_fold is not None
    if not is_defined_per_fold:
        raise InputError(f"a single fold has no {metric}: use --metric regret")

    with progress_bar() as progress:
        table = permutation_importances(study, metric, progress=progress, **runner_flags)
    if plot:
        save_figure(partial(draw_importance, table=table, metric=metric), plot)

    n_folds = study.split(dataset.name, 0).n_folds
    protocol_text = f"{split_phrase(dataset.split, n_folds)}, seed {study.seed}"
    document = importance_table(table, method.name, metric, protocol_text)
    document.add(f"The estimate is for {estimate_target(dataset.split, n_folds)}.")
    document.add(overlap_sentence(dataset))
    print_document(document, format)
