"""Groups of flags that several commands share. Each group reaches its command as one dict."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from mlplr.errors import InputError, match_name, split_names
from mlplr.metrics.registry import METRICS, OBJECTIVES

if TYPE_CHECKING:
    from mlplr.experiments.method import Method

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]
Flags: TypeAlias = dict[str, dict[str, Any]]

FILE = click.Path(dir_okay=False, path_type=Path)


def gathered(argument: str, flags: Flags) -> Decorator:
    """Add the flags. The command gets those that were given as the dict `argument`."""
    names = [flag.split("/")[0].removeprefix("--").replace("-", "_") for flag in flags]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(*args: Any, **kwargs: Any) -> Any:
            values = {name: kwargs.pop(name) for name in names}
            given = {name: value for name, value in values.items() if value not in (None, ())}
            return command(*args, **{argument: given}, **kwargs)

        decorated: Command = gather
        for flag, settings in reversed(flags.items()):
            decorated = click.option(flag, **({"default": None} | settings))(decorated)
        return decorated

    return decorate


def _whole(least: int, text: str, most: int | None = None) -> dict[str, Any]:
    return {"type": click.IntRange(least, most), "metavar": "N", "help": text}


def protocol_options(repeats: int = 1) -> Decorator:
    flags = {
        "--folds": _whole(2, "Folds of the cross-validation.  [default: 10]"),
        "--repeats": _whole(1, f"Cross-validations, each shuffled anew.  [default: {repeats}]"),
        "--seed": _whole(0, "Decides the folds and every random choice.  [default: 0]", 2**32 - 1),
    }
    return gathered("protocol", flags)


WORKER_FLAGS: Flags = {
    "--jobs": _whole(1, "Cores to use.  [default: all]"),
    "--scheduler": {"metavar": "ADDRESS", "help": "Compute on the dask cluster at this address."},
}


def runner_options(out: str | None) -> Decorator:
    default = f"  [default: {out}]" if out else ""
    flags: Flags = {
        "--out": {"type": FILE, "help": f"The results file to add to and resume from.{default}"},
        "--overwrite": {
            "is_flag": True,
            "help": "Replace these datasets' rows in the results file. With another seed or number "
            "of folds than the file has, replace all its rows.",
        },
    }
    return gathered("runner", flags | WORKER_FLAGS)


source_options = gathered(
    "source",
    {
        "--data-dir": {
            "type": click.Path(file_okay=False, path_type=Path),
            "help": "The folder of dataset files.  [env: MLPLR_DATA_DIR]",
        },
        "--offline/--online": {"help": "Whether to do without downloads.  [env: MLPLR_OFFLINE]"},
        "--mirror": {"metavar": "URL", "help": "Download from here.  [env: MLPLR_MIRROR]"},
    },
)

OBJECTIVE: dict[str, Any] = {
    "type": click.Choice(OBJECTIVES, case_sensitive=False),
    "help": "What to predict: a strict order (tau), one with ties (tau_x), or the best pick "
    "(regret).  [default: tau; in train and explain, regret if the target is scores]",
}
setting_options = gathered(
    "settings",
    {
        "--hidden": {"type": int, "metavar": "N", "help": "Hidden units.  [paper: 3]"},
        "--learning-rate": {"type": float, "metavar": "RATE", "help": "Step size.  [paper: 0.2]"},
        "--epochs": {"type": int, "metavar": "N", "help": "Passes over the rows.  [paper: 5]"},
        "--restarts": {"type": int, "metavar": "N", "help": "Random starts.  [paper: 5]"},
        "--set": {
            "multiple": True,
            "metavar": "NAME=VALUE",
            "help": "Any parameter that 'mlplr methods' lists. Repeat it for several.",
        },
        "--objective": OBJECTIVE,
        "--tune": {"is_flag": True, "help": "Search for parameters inside each training fold."},
    },
)


def overwrite_option(what: str) -> Decorator:
    text = f"Replace a file at --out even if it is not {what}."
    return click.option("--overwrite", is_flag=True, help=text)


def dataset_option(required: bool) -> Decorator:
    return click.option(
        "--dataset",
        "datasets",
        multiple=True,
        required=required,
        metavar="NAME|FILE",
        help="Repeat it or use commas. A group is paper, yeast, plr or aslib.",
    )


def method_option(required: bool) -> Decorator:
    return click.option(
        "--approach",
        "--method",
        "methods",
        multiple=True,
        required=required,
        metavar="NAME",
        help="A name from 'mlplr methods', 'CA(epochs=50)' or package.module:Class. Repeat it or "
        "use commas.",
    )


def one_job_options(command: Command) -> Command:
    """One dataset and one method, for the commands that store no rows."""
    dataset = click.option(
        "--dataset", "name", required=True, metavar="NAME|FILE", help="What to learn from."
    )
    method = click.option(
        *("--method", "--approach", "method"),
        default="auto",
        metavar="NAME",
        help="A name from 'mlplr methods'.  [default: auto]",
    )
    return dataset(method(command))


drop_option = click.option(
    "--drop-labels", type=float, metavar="P", help="Drop each training label with probability P."
)


predictions_option = click.option(
    "--predictions", type=FILE, help="Write every held-out prediction to this CSV."
)


metric_option = click.option(
    "--metric",
    metavar="NAME",
    help=f"What to show: one of {', '.join(METRICS)}.  [default: the objective]",
)


def method_settings(flags: dict[str, Any]) -> dict[str, Any]:
    """The parameters that the flags of `setting_options` set."""
    from mlplr.results.method_names import read_value

    settings = {
        "tuned" if name == "tune" else name: v for name, v in flags.items() if name != "set"
    }
    for assignment in flags.get("set", ()):
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment} has no value: write it like --set epochs=50")
        settings[name.strip().replace("-", "_")] = read_value(value)
    return settings


def one_method(text: str, flags: dict[str, Any], metric: str | None, has_scores: bool) -> "Method":
    """Return the method of `train` or `explain`, which learns for regret from a target of scores.

    It keeps its usual objective if the flags name one, or a metric of rankings, or a setting that
    regret does not use.
    """
    from mlplr.experiments.method import has_objective, parse_methods, require_objective
    from mlplr.results.method_names import split_method_name

    settings = method_settings(flags)
    given = {name.casefold() for name in [*settings, *split_method_name(text)[1]]}
    judges_picks = metric is None or METRICS[match_name(metric, METRICS, "metric")].needs_scores
    if has_scores and judges_picks and "objective" not in given and has_objective(text):
        # A setting that is wrong under every objective is refused again below.
        with suppress(InputError):
            [method] = parse_methods([text], settings | {"objective": "regret"})
            if not given & method.unused_parameters:
                return method
    [method] = parse_methods([text], settings)
    require_objective([method], settings.get("objective"))
    return method


def comma_list(values: Iterable[str]) -> list[str]:
    """The names of a repeated flag. The name of a file that exists may hold commas."""
    # Unlike pathlib's, this test does not raise on a list that is too long for a file name.
    lists = ([text] if os.path.isfile(text) else split_names(text) for text in values)  # noqa: PTH113
    pieces = [piece for names in lists for piece in names]
    if not all(pieces):
        raise InputError(f"{','.join(values)!r} has an empty name: remove the stray comma")
    return pieces
