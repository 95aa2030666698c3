"""`mlplr stats`: the score table and the tests, from a file of scores."""

from pathlib import Path
from typing import Any

import click

from mlplr.cli.comparison_options import comparison_options, read_compared
from mlplr.cli.output import format_option, show


@click.command(epilog="Example: mlplr stats results.csv --alpha 0.01 --plot diagram.pdf")
@comparison_options
@click.option("--published", is_flag=True, help="Also set the published figures beside ours.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the critical-difference diagram into this .svg, .pdf or .png file.",
)
@format_option
def stats(published: bool, plot: Path | None, format: str, **flags: Any) -> None:
    """Print the score table and test which methods differ.

    FILES are results files, or else one table of scores: datasets x methods, or long.
    """
    from mlplr.outputs.protection import check_output
    from mlplr.report.comparison import scores_section, tests_section
    from mlplr.report.diagram import save_diagram
    from mlplr.report.published import compare_with_published
    from mlplr.report.saving import FIGURE

    check_output(plot, flags["files"], FIGURE)
    source, asked = read_compared(**flags)
    document = scores_section(source, asked)
    document.extend(tests_section(source.shown, asked))
    if published:
        document.extend(compare_with_published(source))
    if plot:
        save_diagram(source.shown, asked, plot)
    show(document, format)
