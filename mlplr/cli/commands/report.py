"""`mlplr report`: a page, with its figures and tables, from a file of scores."""

from pathlib import Path
from typing import Any

import click

from mlplr.cli.comparison_options import comparison_options, read_compared
from mlplr.files import protect_inputs, replacing


@click.command(epilog="Example: mlplr report results.csv --out report")
@comparison_options
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="report",
    show_default=True,
    help="The folder to write into.",
)
def report(
    file: Path,
    alphas: tuple[float, ...],
    post_hoc: str,
    control: str | None,
    out: Path,
    reading: dict[str, Any],
    **choices: Any,
) -> None:
    """Write an HTML report, with figures and LaTeX tables.

    FILE is a results file, or any table of scores that `stats` reads.
    """
    from mlplr.report.page import report_files

    source, control = read_compared(file, control, reading | choices)
    title = f"Comparison of methods: {click.format_filename(file.name)}"
    files = report_files(source, title, alphas, post_hoc, control)
    for name in files:
        protect_inputs(out / name, [file])
    for name, content in files.items():
        with replacing(out / name) as stream:
            stream.write(content)
    click.echo(click.format_filename(out / "index.html"))
