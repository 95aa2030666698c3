"""The `mlplr` program: its list of commands, and how it shows errors and log messages."""

import atexit
import gc
import io
import logging
import sys
from typing import Any

import click
import cloup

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
from mlplr.cli.running import A_METHOD_FAILED
from mlplr.cli.signals import exit_on_signals
from mlplr.cli.status import STATUS_LINE, echo
from mlplr.cli.stdout import exit_on_partial_write
from mlplr.errors import OUT_OF_MEMORY, InputError


class _Program(cloup.Group):
    """Runs a command, and turns an error that the user can fix into a message and exit status."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # On Windows, click would match --ranks "L*" against the names of files.
        kwargs.setdefault("windows_expand_args", False)
        with exit_on_partial_write():
            return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> None:
        try:
            with STATUS_LINE.shown(), exit_on_signals():
                super().invoke(ctx)
        except click.UsageError as error:
            # An error without a context is printed as one line, with no usage text above it.
            raise click.UsageError(error.format_message()) from error
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            # click exits quietly when the reader of a pipe has closed it.
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from error
        except MemoryError as error:
            raise click.ClickException(OUT_OF_MEMORY) from error
        if ctx.meta.get(A_METHOD_FAILED):
            ctx.exit(1)


class _LogHandler(logging.Handler):
    """Prints the library's log messages to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        echo(prefix + record.getMessage(), err=True)


# There is one instance, so that a second call of `main` does not print every message twice.
_LOG_HANDLER = _LogHandler()


@cloup.group(
    cls=_Program,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Example: mlplr run --dataset iris --approach CA",
)
@click.version_option(__version__, prog_name="mlplr")
def main() -> None:
    """Label ranking: cross-validate methods, compare them, and train models on your own data."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The console's encoding may lack a character of a name.
        sys.stdout.reconfigure(errors="backslashreplace")

    # The libraries make a million long-lived objects, which the garbage collector would otherwise
    # walk many times during their import, and once more at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # A thread needs the GIL between two short kernels, and by default would wait 5 ms for it.
    sys.setswitchinterval(0.0002)

    logger = logging.getLogger("mlplr")
    logger.addHandler(_LOG_HANDLER)
    logger.setLevel(logging.INFO)


main.section(
    "Reproduce the MLP-LR paper",
    reproduce_table2,
    reproduce_table3,
    reproduce_figure1,
    check_claims,
)
main.section("Compare methods", run, study, stats, report)
main.section("Train on your own data", inspect, train, explain, predict)
main.section("List what is available", datasets, methods)
