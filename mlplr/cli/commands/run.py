"""`mlplr run`: any methods on any datasets, from flags."""

from pathlib import Path
from typing import Any

import click

from mlplr.cli import options
from mlplr.cli.output import format_option, show
from mlplr.cli.progress import summary_beside_constant
from mlplr.cli.reading_options import further_inputs, reading_options
from mlplr.io.writing import protect_inputs


@click.command(epilog="Example: mlplr run --dataset iris,wine --approach LA,CA --epochs 20")
@options.dataset_option(required=True)
@options.method_option(required=True)
@options.setting_options
@options.drop_option
@options.protocol_options()
@options.runner_options(out=None)
@options.predictions_option
@options.metric_option
@format_option
@options.source_options
@reading_options
def run(
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    settings: dict[str, Any],
    drop_labels: float | None,
    protocol: dict[str, Any],
    runner: dict[str, Any],
    predictions: Path | None,
    metric: str | None,
    format: str,
    source: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Cross-validate methods on datasets."""
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.loading import expand_groups, load_all
    from mlplr.experiments.config import allow_imports_from
    from mlplr.experiments.method import parse_methods
    from mlplr.experiments.study import Study
    from mlplr.outputs.kinds import HELD_OUT
    from mlplr.outputs.protection import check_output

    allow_imports_from(Path())
    dropping = {} if drop_labels is None else {"drop_labels": drop_labels}
    parameters = options.method_settings(settings) | dropping
    chosen = parse_methods(options.comma_list(methods), parameters)
    sources = expand_groups(options.comma_list(datasets))
    inputs = [*sources, *further_inputs(reading)]
    protect_inputs(runner.get("out"), inputs)
    check_output(predictions, inputs, HELD_OUT)
    loaded = load_all(sources, reading, DataFolder(**source))
    study = Study(loaded, chosen, objective=settings.get("objective"), **protocol)
    show(summary_beside_constant(study, metric, predictions=predictions, **runner), format)
