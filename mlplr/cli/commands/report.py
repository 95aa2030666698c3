"""`mlplr report`: a page, with its figures and tables, from a file of scores."""

from pathlib import Path
from typing import Any

import click

from mlplr.cli.comparison_options import comparison_options, read_compared
from mlplr.cli.options import overwrite_option
from mlplr.cli.status import echo
from mlplr.errors import format_names


@click.command(epilog="Example: mlplr report results.csv --out report")
@comparison_options
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="report",
    show_default=True,
    help="The folder to write into.",
)
@overwrite_option("part of an earlier report")
def report(out: Path, overwrite: bool, **flags: Any) -> None:
    """Write an HTML report, with figures and LaTeX tables.

    FILES are results files, or else one table of scores that `stats` reads.
    """
    from mlplr.report.page import report_files
    from mlplr.report.saving import PAGE, save_report

    source, asked = read_compared(**flags)
    names = format_names(click.format_filename(path.name) for path in flags["files"])
    files = report_files(source, f"Comparison of methods: {names}", asked)
    save_report(files, out, flags["files"], overwrite=overwrite)
    echo(click.format_filename(out / PAGE))
