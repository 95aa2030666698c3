"""`mlplr predict`: from a model to rankings."""

from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlplr.cli import options
from mlplr.cli.reading_options import further_inputs, sheet_options
from mlplr.cli.status import STATUS, echo
from mlplr.errors import split_names
from mlplr.io.writing import csv_text, protect_inputs, replacing

if TYPE_CHECKING:
    import pandas as pd

CELLS_AT_ONCE = 2**19


@click.command(epilog="Example: mlplr predict reactions.mlplr data/new-reactions.csv --top 2")
@click.argument("model_file", metavar="MODEL", type=options.FILE)
@click.argument("file", type=options.FILE)
@click.option("--out", type=options.FILE, help="The CSV to write.  [default: standard output]")
@options.overwrite_option("a table of this model's predictions")
@click.option("--scores", is_flag=True, help="Add each label's score; higher is better.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Add the names of the first K.")
@click.option("--probability", is_flag=True, help="Add the chance that the top choice is right.")
@click.option("--expected", is_flag=True, help="Add each label's expected score, in your units.")
@click.option("--chances", is_flag=True, help="Add each label's chance of being the best.")
@click.option(
    "--exclude", multiple=True, metavar="LABELS", help="Leave these out. Repeat it or use commas."
)
@sheet_options
def predict(
    model_file: Path,
    file: Path,
    out: Path | None,
    overwrite: bool,
    top: int | None,
    exclude: tuple[str, ...],
    reading: dict[str, Any],
    **columns: bool,
) -> None:
    """Rank the labels for each row of a file."""
    from sklearn.utils import gen_batches

    from mlplr.models.format import load_model
    from mlplr.models.prediction_table import predict_table
    from mlplr.outputs.kinds import prediction_tables
    from mlplr.outputs.protection import check_output

    inputs: list[str | Path] = [model_file, file, *further_inputs(reading)]
    protect_inputs(out, inputs)
    model = load_model(model_file)
    check_output(out, inputs, prediction_tables(model.label_names_), overwrite)
    STATUS.doing("Reading")
    rows = _read_features(file, model, reading)
    lists = ([text] if text in model.label_names_ else split_names(text) for text in exclude)
    asked: dict[str, Any] = {"top": top or 0, "exclude": list(chain(*lists)), **columns}
    STATUS.doing("Predicting")
    with replacing(out) if out else nullcontext() as stream:
        for block in gen_batches(len(rows), 1 + CELLS_AT_ONCE // (8 + len(model.label_names_))):
            STATUS.progress(block.start, len(rows))
            table = _rounded(predict_table(model, rows.iloc[block], **asked), model.label_names_)
            table = table.reset_index(drop=not rows.index.name, allow_duplicates=True)
            content = csv_text(table, header=not block.start).encode()
            (stream.write if stream else partial(echo, nl=False))(content)
    if out:
        echo(f"Wrote {len(rows)} predictions to {out}.", err=True)


def _read_features(file: Path, model: Any, reading: dict[str, Any]) -> "pd.DataFrame":
    """Read the model's features from a file, and note the values that are unlike its training."""
    from mlplr.datasets.from_table.new_rows import ModelColumns, read_new_rows
    from mlplr.datasets.from_table.options import ReadOptions

    unnamed = [f"A{index + 1}" for index in range(model.n_features_in_)]
    features = list(getattr(model, "feature_names_in_", unnamed))
    categorical = [features[column] for column in model.preparation_.text_columns]
    columns = ModelColumns(features, categorical, model.label_names_, model.id_name_, model.schema_)
    rows = read_new_rows(file, columns, ReadOptions(**reading))
    for surprise in model.preparation_.surprises(rows.X):
        rows.note(surprise.column, surprise.rows, surprise.message)
    return rows.X


def _rounded(table: "pd.DataFrame", labels: list[str]) -> "pd.DataFrame":
    table = table.round(dict.fromkeys(["probability", *(f"chance {name}" for name in labels)], 4))
    for name in {f"expected {label}" for label in labels}.intersection(table):
        table[name] = [float(f"{value:.6g}") for value in table[name]]
    return table
