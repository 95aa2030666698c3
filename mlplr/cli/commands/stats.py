"""`mlplr stats`: print the table of scores and the significance tests, from files of scores."""

from pathlib import Path
from typing import Any

import click
import cloup

from mlplr.cli import options
from mlplr.cli.comparison_options import comparison_options, files_argument, read_comparison
from mlplr.cli.output import print_document


@cloup.command(epilog="Example: mlplr stats results.csv --alpha 0.01 --plot diagram.pdf")
@files_argument
@cloup.option_group(
    "Output",
    click.option(
        "--plot",
        type=options.FILE,
        help="SVG, PDF or PNG file to draw the critical-difference diagram into.",
    ),
    click.option(
        "--published", is_flag=True, help="Also compare the scores with the published ones."
    ),
    options.format_option,
)
@comparison_options
def stats(
    files: tuple[Path, ...], plot: Path | None, published: bool, format: str, **comparison: Any
) -> None:
    """Print the score table and test which methods differ.

    FILES are mlplr's results files, or else tables of scores from another tool. A table has a row
    for each dataset, for each method, or for each dataset and method.
    """
    from mlplr.outputs.protection import check_output
    from mlplr.report.comparison import scores_section, tests_section
    from mlplr.report.diagram import save_diagram
    from mlplr.report.published import compare_with_published
    from mlplr.report.saving import FIGURE

    check_output(plot, files, FIGURE)
    source, statistics_options = read_comparison(files, **comparison)
    document = scores_section(source, statistics_options)
    document.extend(tests_section(source.aliased_scores, statistics_options))
    if published:
        document.extend(compare_with_published(source))
    if plot:
        save_diagram(source.aliased_scores, statistics_options, plot)
    print_document(document, format)
