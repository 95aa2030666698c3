"""`mlplr inspect`: how a file is understood."""

from typing import Any

import click

from mlplr.cli.options import source_options
from mlplr.cli.output import format_option, show
from mlplr.cli.reading_options import reading_options
from mlplr.cli.status import echo
from mlplr.errors import InputError
from mlplr.io.writing import expand_home


@click.command(epilog='Example: mlplr inspect data/reactions.csv --scores "yield *" --best high')
@click.argument("file")
@reading_options
@format_option
@source_options
def inspect(file: str, reading: dict[str, Any], format: str, source: dict[str, Any]) -> None:
    """Show how a file is understood.

    Lists the role of each column, the first rankings, the ties and gaps, and the consensus. FILE is
    a table, a scenario's folder, or the name of a dataset. If it can be read in more than one way,
    its questions follow the best reading, and the exit status is 1.
    """
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.from_table.options import ReadOptions
    from mlplr.datasets.from_table.reading import best_reading
    from mlplr.datasets.loading import is_path, load_all
    from mlplr.questions import collecting, questions_text
    from mlplr.report.dataset import describe

    roles = None
    with collecting() as questions:
        if is_path(file) and not expand_home(file).is_dir():
            understood = best_reading(expand_home(file), ReadOptions(**reading))
            dataset, roles = understood.dataset, understood.roles
        else:
            [dataset] = load_all([file], reading, DataFolder(**source), estimate=False)
    show(describe(dataset, roles, questions), format)
    if dataset.split_questions:
        echo(f"Before an estimate: {questions_text(dataset.split_questions)}", err=True)
    if questions:
        raise InputError(questions_text(questions))
