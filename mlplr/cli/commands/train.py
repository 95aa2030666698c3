"""`mlplr train`: from a user's table to a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlplr.cli import options
from mlplr.cli.output import format_option, show
from mlplr.cli.progress import fit_alone, summary_beside_constant
from mlplr.cli.reading_options import further_inputs, reading_options
from mlplr.errors import InputError

if TYPE_CHECKING:
    from mlplr.datasets import Dataset
    from mlplr.experiments.study import Study
    from mlplr.report.document import Document


@click.command(
    epilog='Example: mlplr train --dataset data/reactions.csv --id substrate --scores "yield *" '
    "--best high --out reactions.mlplr"
)
@options.one_job_options
@click.option("--out", type=options.FILE, required=True, help="The model file to write.")
@options.overwrite_option("a model")
@click.option(
    "--estimate/--no-estimate", default=True, help="Whether to cross-validate too.  [default: yes]"
)
@options.setting_options
@options.protocol_options()
@options.gathered("runner", options.WORKER_FLAGS)
@options.predictions_option
@options.metric_option
@format_option
@options.source_options
@reading_options
def train(
    name: str,
    method: str,
    out: Path,
    overwrite: bool,
    estimate: bool,
    settings: dict[str, Any],
    protocol: dict[str, Any],
    runner: dict[str, Any],
    predictions: Path | None,
    metric: str | None,
    format: str,
    source: dict[str, Any],
    reading: dict[str, Any],
) -> None:
    """Train and save a model, and cross-validate its method."""
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.loading import load_all
    from mlplr.experiments.study import Study
    from mlplr.models.format import save_model
    from mlplr.report.document import Document

    _check_outputs(out, predictions, [name, *further_inputs(reading)], overwrite)
    if predictions and not estimate:
        raise InputError("held-out predictions come from the estimate: leave out --no-estimate")
    if ":" in method:
        raise InputError(f"{method} cannot be saved as plain data: choose from 'mlplr methods'")
    [dataset] = load_all([name], reading, DataFolder(**source), estimate=estimate)
    chosen = options.one_method(method, settings, metric, dataset.scores is not None)
    if chosen.drop_labels:
        raise InputError("a model to keep learns from every label: leave out drop_labels")
    if estimate:
        study = Study([dataset], [chosen], **protocol)
        model, document = _fit_and_estimate(study, metric, predictions=predictions, **runner)
    else:  # No fold is run, so let the fewest rows do.
        study = Study([dataset], [chosen], folds=2, seed=protocol.get("seed", 0))
        model, document = fit_alone(study, **runner), Document()
    save_model(model, out)
    _tell_choices(model, document)
    _tell_unobserved_labels(dataset, document)
    apart = f" (and none of {dataset.split_name})" if dataset.test else ""
    document.add(
        f"Trained {chosen.name} on all {len(dataset.y)} rows{apart}, and saved it as {out}."
    )
    show(document, format)


def _fit_and_estimate(study: "Study", metric: str | None, **runner: Any) -> tuple[Any, "Document"]:
    models: list[Any] = []
    document = summary_beside_constant(study, metric, keep=models.append, **runner)
    if not models:  # Its failure has been told.
        click.get_current_context().exit(1)
    return models[0], document


def _check_outputs(out: Path, predictions: Path | None, inputs: list[Any], overwrite: bool) -> None:
    from mlplr.outputs.kinds import HELD_OUT, MODEL
    from mlplr.outputs.protection import check_output

    # --overwrite is advised only for a name that passes the other checks.
    check_output(out, inputs, MODEL, overwrite=True)
    check_output(predictions, inputs, HELD_OUT)
    if predictions and predictions.resolve() == out.resolve():
        raise InputError(f"{out} is named for both the model and the predictions: rename one")
    if out.suffix.lower() in (".csv", ".tsv", ".txt", ".arff", ".xarff"):
        raise InputError(f"{out} is a name for a table, not a model: use one such as model.mlplr")
    check_output(out, inputs, MODEL, overwrite)


def _tell_unobserved_labels(dataset: "Dataset", document: "Document") -> None:
    import numpy as np

    from mlplr.report.wording import joined

    unobserved = np.flatnonzero(np.isnan(dataset.y).all(axis=0))
    labels = [dataset.label_names[label] for label in unobserved]
    document.data["unobserved_labels"] = labels
    if labels:
        names = joined(map(repr, labels))
        document.add(f"The model has learnt nothing about {names}, which no training row observes.")


def _tell_choices(model: Any, document: "Document") -> None:
    from mlplr.report.document import Table

    if chosen := getattr(model, "best_params_", None):
        document.add(f"Tuning chose {', '.join(f'{k}={v}' for k, v in chosen.items())}.")
        document.data["best_params"] = chosen
    weights = getattr(getattr(model, "best_ranker_", model), "weights_", None)
    if isinstance(weights, dict):
        document.add(Table("What the model blends", ["member", "weight"], list(weights.items())))
        document.data["weights"] = weights
