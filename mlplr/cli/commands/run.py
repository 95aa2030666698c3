"""`mlplr run`: cross-validate the methods on the datasets that the flags name."""

from pathlib import Path
from typing import Any

import cloup

from mlplr.cli import options
from mlplr.cli.output import print_document
from mlplr.cli.parsing import parse_names, parse_settings
from mlplr.cli.reading_options import (
    common_reading_options,
    extra_input_files,
    other_reading_options,
)
from mlplr.cli.summary import run_and_summarise
from mlplr.io.writing import protect_inputs


@cloup.command(epilog="Example: mlplr run --dataset iris,wine --approach LA,CA --epochs 20")
@cloup.option_group(
    "Datasets and methods",
    options.datasets_option(required=True),
    options.methods_option(required=True),
    options.drop_labels_option,
)
@common_reading_options
@options.setting_options
@options.protocol_options()
@cloup.option_group(
    "Output", options.metric_option, options.format_option, options.predictions_option
)
@options.runner_options()
@other_reading_options
@options.download_options
def run(
    datasets: tuple[str, ...],
    methods: tuple[str, ...],
    drop_labels: float | None,
    setting_flags: dict[str, Any],
    protocol_flags: dict[str, Any],
    metric: str | None,
    format: str,
    predictions: Path | None,
    runner_flags: dict[str, Any],
    reading: dict[str, Any],
    download_flags: dict[str, Any],
) -> None:
    """Cross-validate methods on datasets.

    Each score is shown beside that of a constant baseline, which ignores the features.
    """
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.loading import expand_groups, load_all
    from mlplr.experiments.config import allow_imports_from
    from mlplr.experiments.method import parse_methods
    from mlplr.experiments.study import Study
    from mlplr.outputs.kinds import HELD_OUT
    from mlplr.outputs.protection import check_output

    allow_imports_from(Path.cwd())
    parameters = parse_settings(setting_flags)
    if drop_labels is not None:
        parameters["drop_labels"] = drop_labels
    parsed_methods = parse_methods(parse_names(methods), parameters)

    dataset_names = expand_groups(parse_names(datasets))
    inputs = [*dataset_names, *extra_input_files(reading)]
    protect_inputs(runner_flags.get("out"), inputs)
    check_output(predictions, inputs, HELD_OUT)
    loaded_datasets = load_all(dataset_names, reading, DataFolder(**download_flags))

    objective = setting_flags.get("objective")
    study = Study(loaded_datasets, parsed_methods, objective=objective, **protocol_flags)
    summary = run_and_summarise(study, metric, predictions=predictions, **runner_flags)
    print_document(summary, format)
