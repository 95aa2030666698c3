"""The flags of `stats` and `report`, which choose scores and tests."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlplr.cli.options import Command, Decorator
from mlplr.cli.output import alpha_option
from mlplr.cli.reading_options import file_options
from mlplr.errors import match_name

if TYPE_CHECKING:
    from mlplr.analysis.source import Source


_OPTIONS: list[Decorator] = [
    click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path)),
    click.option("--metric", metavar="NAME", help="The column of scores.  [default: tau]"),
    click.option(
        "--method",
        "--approach",
        "methods",
        metavar="NAMES",
        multiple=True,
        help="Only these methods. Repeat it, or use commas.",
    ),
    click.option(
        "--dataset", "datasets", metavar="NAMES", multiple=True, help="Only these datasets."
    ),
    click.option("--lower-is-better", is_flag=True, help="The scores are errors or costs."),
    alpha_option(0.05),
    click.option(
        "--post-hoc",
        type=click.Choice(["nemenyi", "wilcoxon"], case_sensitive=False),
        default="nemenyi",
        show_default=True,
        help="The test of all pairs. Wilcoxon's has Holm's correction.",
    ),
    click.option("--control", metavar="METHOD", help="Also test each method against this one."),
    click.option("--transpose", is_flag=True, help="The table has a row for each method."),
    file_options,
]


def comparison_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_compared(
    file: Path, control: str | None, reading: dict[str, Any]
) -> tuple["Source", str | None]:
    from mlplr.analysis.source import read_source

    source = read_source(file, **reading)
    return source, control and match_name(control, source.scores.table.columns, "control method")
