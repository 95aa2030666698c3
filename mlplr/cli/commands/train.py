"""`mlplr train`: fit a model on a dataset, save it, and estimate its score by cross-validation."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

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
from mlplr.cli.running import fit_on_all_rows
from mlplr.cli.summary import run_and_summarise
from mlplr.errors import InputError

if TYPE_CHECKING:
    from mlplr.datasets import Dataset
    from mlplr.experiments.study import Study
    from mlplr.report.document import Document

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".arff", ".xarff", ".parquet", ".jsonl", ".gz")


@cloup.command(
    epilog='Example: mlplr train --dataset data/reactions.csv --id substrate --scores "yield *" '
    "--best high --out reactions.mlplr"
)
@cloup.option_group(
    "Dataset and model",
    options.single_dataset_option,
    click.option("--out", type=options.FILE, required=True, help="File to save the model to."),
    options.single_method_option,
    options.overwrite_option("a model"),
)
@common_reading_options
@options.single_method_setting_options
@cloup.option_group(
    "Estimate of the model's score",
    click.option(
        "--estimate/--no-estimate",
        default=True,
        show_default=True,
        help="Whether to estimate the score on new rows by cross-validation.",
    ),
    options.metric_option,
    options.format_option,
    options.predictions_option,
)
@options.protocol_options()
@other_reading_options
@options.worker_options
@options.download_options
def train(
    dataset_name: str,
    out: Path,
    method_name: str,
    overwrite: bool,
    estimate: bool,
    metric: str | None,
    format: str,
    predictions: Path | None,
    setting_flags: dict[str, Any],
    protocol_flags: dict[str, Any],
    reading: dict[str, Any],
    runner_flags: dict[str, Any],
    download_flags: dict[str, Any],
) -> None:
    """Train and save a model, and cross-validate its method."""
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.loading import load_all
    from mlplr.experiments.study import Study
    from mlplr.models.format import save_model
    from mlplr.report.document import Document
    from mlplr.results.method_names import is_third_party

    _check_outputs(out, predictions, [dataset_name, *extra_input_files(reading)], overwrite)
    if predictions and not estimate:
        raise InputError("--predictions needs the cross-validation: leave out --no-estimate")
    if is_third_party(method_name):
        raise InputError(
            f"{method_name} cannot be saved as plain data: choose from 'mlplr methods'"
        )

    folder = DataFolder(**download_flags)
    [dataset] = load_all([dataset_name], reading, folder, estimate=estimate)
    has_scores = dataset.scores is not None
    method = parse_single_method(method_name, setting_flags, metric, has_scores=has_scores)
    if method.drop_labels:
        raise InputError(
            f"drop_labels={method.drop_labels} hides training labels, but a saved model learns "
            "from every label: leave out drop_labels"
        )

    if estimate:
        study = Study([dataset], [method], **protocol_flags)
        model, document = _fit_and_estimate(study, metric, predictions=predictions, **runner_flags)
    else:
        # No fold is run, so ask for the fewest: a study refuses more folds than there are rows.
        study = Study([dataset], [method], folds=2, seed=protocol_flags.get("seed", 0))
        model = fit_on_all_rows(study, **runner_flags)
        document = Document()
    save_model(model, out)

    _add_tuned_parameters(document, model)
    _add_ensemble_weights(document, model)
    _add_unobserved_labels(document, dataset, model)
    training_rows = f"all {len(dataset.y)} rows"
    if dataset.test:
        training_rows += f" (and none of {dataset.split_name})"
    document.add(f"Trained {method.name} on {training_rows}, and saved it as {out}.")
    print_document(document, format)


def _check_outputs(out: Path, predictions: Path | None, inputs: list[str], overwrite: bool) -> None:
    """Refuse, before the work starts, an output that cannot be written or would destroy a file."""
    from mlplr.outputs.kinds import HELD_OUT, MODEL
    from mlplr.outputs.protection import check_output

    # `out` is checked twice: first as if --overwrite were given, and last as the user asked. An
    # error thus suggests that flag only if nothing else is wrong.
    check_output(out, inputs, MODEL, overwrite=True)
    check_output(predictions, inputs, HELD_OUT)
    if predictions and predictions.resolve() == out.resolve():
        raise InputError(f"{out} is named for both the model and the predictions: rename one")
    if out.suffix.lower() in TABLE_SUFFIXES:
        raise InputError(f"{out} is a name for a table, not a model: use one such as model.mlplr")
    check_output(out, inputs, MODEL, overwrite)


def _fit_and_estimate(
    study: "Study", metric: str | None, **runner_flags: Any
) -> tuple[Any, "Document"]:
    """Return the model fitted on all rows, and the summary of its method's cross-validation."""
    models: list[Any] = []
    # With `keep`, the run also fits the method on all rows, and passes that model to the callback.
    summary = run_and_summarise(study, metric, keep=models.append, **runner_flags)
    if not models:
        # The fit failed, and its error has been printed.
        click.get_current_context().exit(1)
    return models[0], summary


def _add_tuned_parameters(document: "Document", model: Any) -> None:
    best_params = getattr(model, "best_params_", None)
    if best_params:
        assignments = ", ".join(f"{name}={value}" for name, value in best_params.items())
        document.add(f"Tuning chose {assignments}.")
        document.data["best_params"] = best_params


def _add_ensemble_weights(document: "Document", model: Any) -> None:
    from mlplr.rankers.fitting.pipelines import predicting_ranker
    from mlplr.report.document import Table

    weights = getattr(predicting_ranker(model), "weights_", None)
    # Only in an ensemble is `weights_` a dict, from each member's name to its weight.
    if isinstance(weights, dict):
        document.add(Table("Members of the ensemble", ["member", "weight"], list(weights.items())))
        document.data["weights"] = weights


def _add_unobserved_labels(document: "Document", dataset: "Dataset", model: Any) -> None:
    import numpy as np

    from mlplr.report.wording import join_names

    is_never_observed = np.isnan(dataset.y).all(axis=0)
    labels = np.array(dataset.label_names, object)
    document.data["unobserved_labels"] = labels[is_never_observed].tolist()
    described = labels[is_never_observed & model._is_supported]
    if len(described):
        names = join_names(map(repr, described))
        document.add(f"No training row observes {names}: the model goes by the label features.")
    unknown = labels[is_never_observed & ~model._is_supported]
    if len(unknown):
        names = join_names(map(repr, unknown))
        document.add(f"The model has learnt nothing about {names}, which no training row observes.")
