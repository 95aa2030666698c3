"""`mlplr inspect`: how a file is understood."""

from typing import Any

import click

from mlplr.cli.options import source_options
from mlplr.cli.output import format_option, show
from mlplr.cli.reading_options import reading_options
from mlplr.files import from_home


@click.command(epilog='Example: mlplr inspect data/reactions.csv --scores "yield *" --best high')
@click.argument("file")
@reading_options
@format_option
@source_options
def inspect(file: str, reading: dict[str, Any], format: str, source: dict[str, Any]) -> None:
    """Show how a file is understood.

    Lists the role of each column, the first rankings, the ties and gaps, and the consensus. FILE is
    a table, a scenario's folder, or the name of a dataset.
    """
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.datasets.loading import is_path, load_all
    from mlplr.datasets.table.options import ReadOptions
    from mlplr.datasets.table.reading import understand
    from mlplr.report.dataset import describe

    if is_path(file) and not from_home(file).is_dir():
        understood = understand(from_home(file), ReadOptions(**reading))
        show(describe(understood.dataset, understood.roles), format)
    else:
        [dataset] = load_all([file], reading, DataFolder(**source))
        show(describe(dataset), format)
