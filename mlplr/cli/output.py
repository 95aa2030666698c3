"""The options and the printing that all commands with a table share."""

import sys
from typing import TYPE_CHECKING

import click

from mlplr.cli.options import Command, Decorator
from mlplr.cli.status import echo

if TYPE_CHECKING:
    from mlplr.report.document import Document


def format_option(command: Command) -> Command:
    return click.option(
        "--format",
        type=click.Choice(["text", "markdown", "latex", "csv", "json"], case_sensitive=False),
        default="text",
        show_default=True,
        help="With csv, the main table goes to standard output and the rest to standard error.",
    )(command)


def alpha_option(*defaults: float) -> Decorator:
    return click.option(
        "--alpha",
        "alphas",
        type=float,
        multiple=True,
        default=defaults,
        show_default=True,
        callback=_check_alphas,
        help="Significance level. Repeat it for several.",
    )


def _check_alphas(_: click.Context, __: click.Parameter, alphas: list[float]) -> tuple[float, ...]:
    # Far below this, the quantile of the studentized range cannot be computed.
    if not all(1e-6 <= alpha < 1 for alpha in alphas):
        raise click.BadParameter("give a level from 0.000001 to below 1, such as 0.05")
    return tuple(dict.fromkeys(alphas))


def show(document: "Document", format: str) -> None:
    from mlplr.report.formats import render

    text = render(document, format)
    # The other formats are for files and programs, whatever the console's encoding is.
    echo(text if format == "text" or sys.stdout.isatty() else text.encode(), nl=False)
    if format == "csv" and (rest := document.beside_main_table()).blocks:
        echo(render(rest, "text"), nl=False, err=True)
