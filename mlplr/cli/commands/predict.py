"""`mlplr predict`: rank the labels for each row of a file, with a saved model."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import cloup

from mlplr._names import default_feature_names, split_names
from mlplr.cli import options
from mlplr.cli.reading_options import extra_input_files, new_rows_options
from mlplr.cli.status import STATUS_LINE, echo
from mlplr.io.csv_output import csv_text
from mlplr.io.writing import protect_inputs, replacing

if TYPE_CHECKING:
    import pandas as pd

# Rows are predicted and written in batches of about this many output cells, to bound the memory.
CELLS_AT_ONCE = 2**19
# A row counts as a cell for each label, and this many more for its id, ranking and so on.
EXTRA_CELLS_PER_ROW = 8

PROBABILITY_DECIMALS = 4
EXPECTED_SCORE_FORMAT = ".6g"


@cloup.command(epilog="Example: mlplr predict reactions.mlplr data/new-reactions.csv --top 2")
@click.argument("model_file", metavar="MODEL", type=options.FILE)
@click.argument("file", type=options.FILE)
@cloup.option_group(
    "Output",
    click.option(
        "--out",
        type=options.FILE,
        help="CSV file to write the predictions to.  [default: standard output]",
    ),
    options.overwrite_option("a table of this model's predictions"),
    click.option(
        "--exclude",
        multiple=True,
        metavar="LABELS",
        help="Labels to leave out of the rankings. Repeat the flag or use commas.",
    ),
)
@cloup.option_group(
    "Extra columns in the output",
    click.option(
        "--top",
        type=click.IntRange(1),
        metavar="K",
        help="Add the names of the K best labels.",
    ),
    click.option(
        "--expected",
        is_flag=True,
        help="Add each label's expected score, in the units of the training file.",
    ),
    click.option(
        "--probability",
        is_flag=True,
        help="Add the probability that the top label is truly the best.",
    ),
    click.option("--chances", is_flag=True, help="Add each label's probability of being the best."),
    click.option(
        "--scores",
        is_flag=True,
        help="Add each label's decision_function score. Higher is better.",
    ),
)
@new_rows_options
def predict(
    model_file: Path,
    file: Path,
    out: Path | None,
    overwrite: bool,
    exclude: tuple[str, ...],
    top: int | None,
    reading: dict[str, Any],
    **extra_columns: bool,
) -> None:
    """Rank the labels for each row of a file.

    MODEL is a file that 'mlplr train' saved. FILE is a table of the model's features, which are
    matched by name.
    """
    from mlplr.models.format import load_model
    from mlplr.outputs.kinds import prediction_tables
    from mlplr.outputs.protection import check_output

    inputs: list[str | Path] = [model_file, file, *extra_input_files(reading)]
    protect_inputs(out, inputs)
    # Only the model's labels can tell whether an existing file holds its own predictions.
    model = load_model(model_file)
    check_output(out, inputs, prediction_tables(model.label_names_), overwrite)

    STATUS_LINE.set_activity("Reading")
    X = _read_features(file, model, reading)

    STATUS_LINE.set_activity("Predicting")
    excluded_labels = _parse_labels(exclude, model.label_names_)
    chunks = _predict_as_csv(model, X, top=top or 0, exclude=excluded_labels, **extra_columns)
    if out:
        with replacing(out) as stream:
            for chunk in chunks:
                stream.write(chunk)
        echo(f"Wrote {len(X)} predictions to {out}.", err=True)
    else:
        for chunk in chunks:
            echo(chunk, nl=False)


def _read_features(file: Path, model: Any, reading: dict[str, Any]) -> "pd.DataFrame":
    """Return the model's features from a file, and log any values unlike those in training."""
    from mlplr.datasets.from_table.new_rows import ModelColumns, read_new_rows
    from mlplr.datasets.from_table.options import ReadOptions

    # A model that was fitted on an array gets the column names of a file without a header.
    default_names = default_feature_names(model.n_features_in_)
    features = list(getattr(model, "feature_names_in_", default_names))
    categorical = [features[column] for column in model.preparation_.text_columns]
    columns = ModelColumns(features, categorical, model.label_names_, model.id_name_, model.schema_)
    rows = read_new_rows(file, columns, ReadOptions(**reading))
    for unusual in model.preparation_.unusual_cells(rows.X):
        rows.note(unusual.column, unusual.rows, unusual.message)
    return rows.X


def _parse_labels(values: tuple[str, ...], label_names: list[str]) -> list[str]:
    """Return the labels in a repeated flag's comma lists. A label may itself hold a comma."""
    labels = []
    for value in values:
        if value in label_names:
            labels.append(value)
        else:
            labels.extend(split_names(value))
    return labels


def _predict_as_csv(model: Any, X: "pd.DataFrame", **table_options: Any) -> Iterator[bytes]:
    """Yield the CSV of `predict_table`, a batch of rows at a time. The first has the header."""
    from sklearn.utils import gen_batches

    from mlplr.models.prediction_table import predict_table

    cells_per_row = len(model.label_names_) + EXTRA_CELLS_PER_ROW
    batch_size = 1 + CELLS_AT_ONCE // cells_per_row
    has_id = bool(X.index.name)
    for batch in gen_batches(len(X), batch_size):
        STATUS_LINE.set_progress(batch.start, len(X))
        table = predict_table(model, X.iloc[batch], **table_options)
        table = _round_predictions(table, model.label_names_)
        table = table.reset_index(drop=not has_id, allow_duplicates=True)
        yield csv_text(table, header=batch.start == 0).encode()


def _round_predictions(table: "pd.DataFrame", label_names: list[str]) -> "pd.DataFrame":
    """Round the probabilities to decimal places, and the expected scores to significant digits."""
    probability_columns = ["probability", *(f"chance {label}" for label in label_names)]
    table = table.round(dict.fromkeys(probability_columns, PROBABILITY_DECIMALS))
    for label in label_names:
        column = f"expected {label}"
        if column in table:
            table[column] = [float(format(score, EXPECTED_SCORE_FORMAT)) for score in table[column]]
    return table
