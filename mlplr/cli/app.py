"""The commands: the only code that prints or exits.

Modules here import the rest of the package inside their commands, so that `--help` is instant.
"""

import atexit
import gc
import io
import logging
import sys
from typing import Any

import click

from mlplr import __version__
from mlplr.cli.commands.datasets import datasets
from mlplr.cli.commands.explain import explain
from mlplr.cli.commands.inspect import inspect
from mlplr.cli.commands.methods import methods
from mlplr.cli.commands.predict import predict
from mlplr.cli.commands.report import report
from mlplr.cli.commands.reproduce import (
    check_claims,
    reproduce_figure1,
    reproduce_table2,
    reproduce_table3,
)
from mlplr.cli.commands.run import run
from mlplr.cli.commands.stats import stats
from mlplr.cli.commands.study import study
from mlplr.cli.commands.train import train
from mlplr.cli.signals import ending_on_signals
from mlplr.cli.status import STATUS, echo
from mlplr.cli.stdout import whole_writes
from mlplr.errors import OUT_OF_MEMORY, InputError


class _Commands(click.Group):
    """Turns each fault that is the user's to mend into one line and a non-zero exit."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # On Windows, click would match --ranks "L*" against the names of files.
        kwargs.setdefault("windows_expand_args", False)
        with whole_writes():
            return super().main(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> None:
        try:
            with STATUS.shown(), ending_on_signals():
                super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(error.format_message()) from error
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:  # click ends quietly when the reader of a pipe has left.
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error
        except MemoryError as error:
            raise click.ClickException(OUT_OF_MEMORY) from error
        if ctx.meta.get("failed"):
            ctx.exit(1)


class _Messages(logging.Handler):
    """Shows the library's notes on standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        echo(prefix + record.getMessage(), err=True)


_MESSAGES = _Messages()


@click.group(
    cls=_Commands,
    commands=[
        *(run, reproduce_table2, reproduce_table3, reproduce_figure1, check_claims, study),
        *(stats, report, inspect, train, explain, predict, datasets, methods),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: mlplr run --dataset iris --approach CA",
)
@click.version_option(__version__, prog_name="mlplr")
def main() -> None:
    """Label ranking: cross-validate methods, compare them, and train models on your own data."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the console's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    # The libraries make a million long-lived objects, which the collector would otherwise walk
    # many times during their import, and once more at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logger = logging.getLogger("mlplr")
    logger.addHandler(_MESSAGES)
    logger.setLevel(logging.INFO)
