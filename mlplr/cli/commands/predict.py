"""`mlplr predict`: from a model to rankings."""

from itertools import chain
from pathlib import Path
from typing import Any

import click

from mlplr.cli import options
from mlplr.cli.reading_options import further_inputs, sheet_options
from mlplr.errors import split_names
from mlplr.files import csv_text, replacing


@click.command(epilog="Example: mlplr predict reactions.mlplr data/new-reactions.csv --top 2")
@click.argument("model_file", metavar="MODEL", type=options.FILE)
@click.argument("file", type=options.FILE)
@click.option("--out", type=options.FILE, help="The CSV to write.  [default: standard output]")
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
    top: int | None,
    exclude: tuple[str, ...],
    reading: dict[str, Any],
    **columns: bool,
) -> None:
    """Rank the labels for each row of a file."""
    from mlplr.datasets.table.new_rows import read_attributes
    from mlplr.datasets.table.options import ReadOptions
    from mlplr.models import load_model
    from mlplr.outputs import check_output
    from mlplr.predictions import predict_table

    check_output(out, [model_file, file, *further_inputs(reading)])
    model = load_model(model_file)
    unnamed = [f"A{index + 1}" for index in range(model.n_features_in_)]
    features = list(getattr(model, "feature_names_in_", unnamed))
    text = [features[column] for column in model.preparation_.text_columns]
    how = ReadOptions(**{"missing": getattr(model, "missing_", None)} | reading)
    rows = read_attributes(file, features, text, model.id_name_, how)
    for surprise in model.preparation_.surprises(rows):
        click.echo(f"Warning: {file}: {surprise}", err=True)
    lists = ([text] if text in model.label_names_ else split_names(text) for text in exclude)
    table = predict_table(model, rows, top=top or 0, exclude=list(chain(*lists)), **columns)
    chances = ["probability", *(f"chance {label}" for label in model.label_names_)]
    table = table.round(dict.fromkeys(chances, 4))
    for name in {f"expected {label}" for label in model.label_names_}.intersection(table):
        table[name] = [float(f"{value:.6g}") for value in table[name]]
    content = csv_text(table.reset_index(drop=not rows.index.name, allow_duplicates=True)).encode()
    if out:
        with replacing(out) as stream:
            stream.write(content)
        click.echo(f"Wrote {len(table)} predictions to {out}.", err=True)
    else:
        click.echo(content, nl=False)
