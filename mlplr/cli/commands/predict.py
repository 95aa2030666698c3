"""`mlplr predict`: rank the labels for each row of a file, with a saved model."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import cloup

from mlplr._names import split_lists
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
    click.option(
        "--long",
        is_flag=True,
        help="Write a line for each row and label, best first. With --expected, it also has an 80% "
        "interval, from low to high.",
    ),
)
@cloup.option_group(
    "New labels and new measurements",
    click.option(
        "--add-labels",
        type=options.FILE,
        help="File of new labels to rank too. It has a row for each, with the label columns of the "
        "training file. --label-join brings their descriptors.",
    ),
    click.option(
        "--observed",
        is_flag=True,
        help="Use the scores that FILE holds, laid out as in the training file. They inform the "
        "other labels, and only those are ranked.",
    ),
)
@cloup.option_group(
    "Extra columns in the output",
    click.option(
        "--top",
        type=click.IntRange(1),
        metavar="K",
        help="Add the names of the K best labels. With --long, keep only their lines.",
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
    add_labels: Path | None,
    observed: bool,
    top: int | None,
    reading: dict[str, Any],
    **table_flags: bool,
) -> None:
    """Rank the labels for each row of a file.

    MODEL is a file that 'mlplr train' saved. FILE is a table of the model's features, which are
    matched by name, or - for standard input.
    """
    from mlplr.cli.prediction_input import (
        note_finished_rows,
        note_missing_intervals,
        note_unused_scores,
        read_rows,
        read_scores,
        with_new_labels,
    )
    from mlplr.datasets.from_table.options import ReadOptions
    from mlplr.models.format import load_model
    from mlplr.outputs.kinds import prediction_tables
    from mlplr.outputs.protection import check_output

    inputs: list[str | Path] = [model_file, file, *extra_input_files(reading)]
    if add_labels:
        inputs.append(add_labels)
    protect_inputs(out, inputs)
    read_options = ReadOptions(**reading)
    # Only the model's labels can tell whether an existing file holds its own predictions.
    model = with_new_labels(load_model(model_file), add_labels, read_options)
    check_output(out, inputs, prediction_tables(model.label_names_), overwrite)

    STATUS_LINE.set_activity("Reading")
    rows = read_rows(model, file, read_options)
    X = rows.X
    scores = None
    if observed:
        scores = read_scores(model, rows)
        note_finished_rows(scores)
    else:
        note_unused_scores(model, rows)
    if table_flags["long"] and table_flags["expected"]:
        note_missing_intervals(model)

    STATUS_LINE.set_activity("Predicting")
    excluded_labels = split_lists(exclude, model.label_names_)
    chunks = _predict_as_csv(model, X, scores, top=top or 0, exclude=excluded_labels, **table_flags)
    if out:
        with replacing(out) as stream:
            for chunk in chunks:
                stream.write(chunk)
        echo(f"Wrote {len(X)} predictions to {out}.", err=True)
    else:
        for chunk in chunks:
            echo(chunk, nl=False)


def _predict_as_csv(
    model: Any, X: "pd.DataFrame", observed: Any, **table_options: Any
) -> Iterator[bytes]:
    """Yield the CSV of `predict_table`, a batch of rows at a time. The first has the header."""
    from sklearn.utils import gen_batches

    from mlplr.models.prediction_table import predict_table

    cells_per_row = len(model.label_names_) + EXTRA_CELLS_PER_ROW
    batch_size = 1 + CELLS_AT_ONCE // cells_per_row
    if table_options["long"] and not X.index.name:
        X = X.rename_axis("row")  # Nothing else would tell one row's lines from the next one's.
    has_id = bool(X.index.name)
    for batch in gen_batches(len(X), batch_size):
        STATUS_LINE.set_progress(batch.start, len(X))
        scores = None if observed is None else observed[batch]
        table = predict_table(model, X.iloc[batch], observed=scores, **table_options)
        table = _round_predictions(table)
        table = table.reset_index(drop=not has_id, allow_duplicates=True)
        yield csv_text(table, header=batch.start == 0).encode()


def _round_predictions(table: "pd.DataFrame") -> "pd.DataFrame":
    """Round the probabilities to decimal places, and the expected scores to significant digits."""
    for column in table.select_dtypes("float"):
        quantity, _, _ = column.partition(" ")  # A wide table's columns are like "chance A".
        if quantity in ("probability", "chance"):
            table[column] = table[column].round(PROBABILITY_DECIMALS)
        elif quantity in ("expected", "low", "high"):
            table[column] = [float(format(score, EXPECTED_SCORE_FORMAT)) for score in table[column]]
    return table
