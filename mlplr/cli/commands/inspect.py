"""`mlplr inspect`: show how a file is read, and where it could be read in more than one way."""

from typing import Any

import click
import cloup

from mlplr.cli import options
from mlplr.cli.output import print_document
from mlplr.cli.reading_options import reading_options
from mlplr.cli.status import echo
from mlplr.errors import InputError
from mlplr.io.writing import expand_home


@cloup.command(epilog='Example: mlplr inspect data/reactions.csv --scores "yield *" --best high')
@click.argument("file")
@reading_options
@cloup.option_group("Output", options.format_option)
@options.download_options
def inspect(
    file: str, reading: dict[str, Any], format: str, download_flags: dict[str, Any]
) -> None:
    """Show how a file is read, before you train on it.

    Lists the role of each column, the first rankings, the ties and unobserved labels, and the
    consensus ranking. FILE is a table, the folder of an ASlib scenario, or the name of a dataset.
    If it can be read in more than one way, the likeliest is shown. An error then lists the flags
    that would settle it, and the exit status is 1.
    """
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.from_table.options import ReadOptions
    from mlplr.datasets.from_table.reading import best_reading
    from mlplr.datasets.loading import is_path, load_all
    from mlplr.questions import collecting, questions_text
    from mlplr.report.dataset import describe

    is_table = is_path(file) and not expand_home(file).is_dir()
    with collecting() as questions:
        if is_table:
            parsed_table = best_reading(expand_home(file), ReadOptions(**reading))
            dataset = parsed_table.dataset
            column_roles = parsed_table.roles
        else:
            folder = DataFolder(**download_flags)
            [dataset] = load_all([file], reading, folder, estimate=False)
            column_roles = None
    print_document(describe(dataset, column_roles, questions), format)

    # An ambiguity about the folds matters only to a command that cross-validates: it is no error.
    if dataset.split_questions:
        echo(f"Before you cross-validate: {questions_text(dataset.split_questions)}", err=True)
    if questions:
        raise InputError(questions_text(questions))
