"""`mlplr report`: a page, with its figures and tables, from a file of scores."""

from pathlib import Path
from typing import Any

import click

from mlplr.cli.comparison_options import comparison_options, read_compared
from mlplr.cli.status import echo
from mlplr.errors import listing
from mlplr.files import protect_inputs, replace_together


@click.command(epilog="Example: mlplr report results.csv --out report")
@comparison_options
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="report",
    show_default=True,
    help="The folder to write into.",
)
def report(out: Path, **flags: Any) -> None:
    """Write an HTML report, with figures and LaTeX tables.

    FILES are results files, or else one table of scores that `stats` reads.
    """
    from mlplr.report.page import report_files

    source, asked = read_compared(**flags)
    names = listing(click.format_filename(path.name) for path in flags["files"])
    files = report_files(source, f"Comparison of methods: {names}", asked)
    for name in files:
        protect_inputs(out / name, flags["files"])
    replace_together({out / name: content for name, content in files.items()})
    echo(click.format_filename(out / "index.html"))
