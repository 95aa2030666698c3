"""`mlplr report`: write an HTML page, with figures and LaTeX tables, from files of scores."""

from pathlib import Path
from typing import Any

import click
import cloup

from mlplr._names import format_names
from mlplr.cli import options
from mlplr.cli.comparison_options import comparison_options, files_argument, read_comparison
from mlplr.cli.status import echo


@cloup.command(epilog="Example: mlplr report results.csv --out report")
@files_argument
@cloup.option_group(
    "Output",
    click.option(
        "--out",
        type=options.FOLDER,
        default="report",
        show_default=True,
        help="Folder to write the report into.",
    ),
    options.overwrite_option("part of an earlier report"),
)
@comparison_options
def report(files: tuple[Path, ...], out: Path, overwrite: bool, **comparison: Any) -> None:
    """Write an HTML report, with figures and LaTeX tables.

    FILES are mlplr's results files, or else tables of scores that 'mlplr stats' can read.
    """
    from mlplr.report.page import report_files
    from mlplr.report.saving import PAGE, save_report

    source, statistics_options = read_comparison(files, **comparison)
    file_names = format_names(click.format_filename(path.name) for path in files)
    contents = report_files(source, f"Comparison of methods: {file_names}", statistics_options)
    save_report(contents, out, files, overwrite=overwrite)
    echo(click.format_filename(out / PAGE))
