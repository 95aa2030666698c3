"""`mlplr predict`: from a model to rankings."""

from pathlib import Path
from typing import Any

import click

from mlplr.cli import options
from mlplr.cli.reading_options import sheet_options
from mlplr.files import csv_text, replacing


@click.command(epilog="Example: mlplr predict reactions.mlplr data/new-reactions.csv --top 2")
@click.argument("model_file", metavar="MODEL", type=options.FILE)
@click.argument("file", type=options.FILE)
@click.option("--out", type=options.FILE, help="The CSV to write.  [default: standard output]")
@click.option("--scores", is_flag=True, help="Add each label's score; higher is better.")
@click.option("--top", type=click.IntRange(1), metavar="K", help="Add the names of the first K.")
@click.option("--probability", is_flag=True, help="Add the chance that the top choice is right.")
@sheet_options
def predict(
    model_file: Path,
    file: Path,
    out: Path | None,
    scores: bool,
    top: int | None,
    probability: bool,
    reading: dict[str, Any],
) -> None:
    """Rank the labels for each row of a file."""
    from mlplr.datasets.table.new_rows import read_attributes
    from mlplr.datasets.table.options import ReadOptions
    from mlplr.models import load_model
    from mlplr.outputs import check_output
    from mlplr.predictions import predict_table

    check_output(out, [model_file, file])
    model = load_model(model_file)
    unnamed = [f"A{index + 1}" for index in range(model.n_features_in_)]
    features = list(getattr(model, "feature_names_in_", unnamed))
    text = [features[column] for column in model.preparation_.text_columns]
    rows = read_attributes(file, features, text, model.id_name_, ReadOptions(**reading))
    for surprise in model.preparation_.surprises(rows):
        click.echo(f"Warning: {file}: {surprise}", err=True)
    table = predict_table(model, rows, scores=scores, top=top or 0, probability=probability)
    table = table.round({"probability": 4})
    content = csv_text(table.reset_index(drop=not rows.index.name, allow_duplicates=True)).encode()
    if out:
        with replacing(out) as stream:
            stream.write(content)
        click.echo(f"Wrote {len(table)} predictions to {out}.", err=True)
    else:
        click.echo(content, nl=False)
