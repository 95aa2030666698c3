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
    from mlplr.report.comparison import Asked


_OPTIONS: list[Decorator] = [
    click.argument(
        "files",
        nargs=-1,
        required=True,
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
    ),
    click.option(
        "--metric", metavar="NAME", help="The column of scores.  [default: the objective]"
    ),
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
    click.option(
        "--lower-is-better/--higher-is-better",
        default=None,
        help="Which end of the scores is best. Errors and costs need the first.",
    ),
    click.option(
        "--ignore",
        metavar="COLUMNS",
        multiple=True,
        help="Leave out these columns of a table, or rows of these names: they hold no scores.",
    ),
    alpha_option(0.05),
    click.option(
        "--post-hoc",
        type=click.Choice(["nemenyi", "wilcoxon"], case_sensitive=False),
        default="nemenyi",
        show_default=True,
        help="The test of all pairs. Wilcoxon's has Holm's correction.",
    ),
    click.option("--control", metavar="METHOD", help="Also test each method against this one."),
    click.option("--sd", is_flag=True, help="Add each cell's standard deviation over folds."),
    click.option(
        "--wins", is_flag=True, help="Count wins, ties and losses: of each pair, or with --control."
    ),
    click.option(
        "--transpose/--no-transpose", default=None, help="Whether each row of a table is a method."
    ),
    click.option("--dataset-column", metavar="COLUMN", help="A table's column of datasets."),
    click.option("--method-column", metavar="COLUMN", help="A table's column of methods."),
    file_options,
]


def comparison_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def read_compared(
    files: tuple[Path, ...], control: str | None, reading: dict[str, Any], **flags: Any
) -> tuple["Source", "Asked"]:
    """What the flags above choose, and what they ask of it."""
    from mlplr.analysis.source import read_source
    from mlplr.report.comparison import Asked

    asked = {name: flags.pop(name) for name in ("alphas", "post_hoc", "sd", "wins")}
    source = read_source(*files, **reading, **flags)
    if control:
        control = match_name(control, [*source.shown.table, *source.aliases], "control method")
    return source, Asked(control=source.aliases.get(control or "", control), **asked)
