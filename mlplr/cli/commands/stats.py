"""`mlplr stats`: the score table and the tests, from a file of scores."""

from pathlib import Path
from typing import Any

import click

from mlplr.cli.comparison_options import comparison_options, read_compared
from mlplr.cli.output import format_option, show
from mlplr.files import protect_inputs


@click.command(epilog="Example: mlplr stats results.csv --alpha 0.01 --plot diagram.pdf")
@comparison_options
@click.option("--published", is_flag=True, help="Also set the published figures beside ours.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the critical-difference diagram into this .svg, .pdf or .png file.",
)
@format_option
def stats(
    file: Path,
    alphas: tuple[float, ...],
    post_hoc: str,
    control: str | None,
    published: bool,
    plot: Path | None,
    format: str,
    reading: dict[str, Any],
    **choices: Any,
) -> None:
    """Print the score table and test which methods differ.

    FILE is a results file, or any table of scores: datasets x methods, or long.
    """
    from mlplr.report.comparison import scores_section, significance
    from mlplr.report.diagram import save_diagram
    from mlplr.report.standing import standing

    protect_inputs(plot, [file])
    source, control = read_compared(file, control, reading | choices)
    document = scores_section(source)
    document.extend(significance(source.scores, alphas, post_hoc, control))
    if published:
        document.extend(standing(source))
    if plot:
        save_diagram(source.scores, alphas, post_hoc, plot)
    show(document, format)
