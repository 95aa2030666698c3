"""The flags that several commands share.

A name that ends in `_option` adds one flag, which the command places under a heading of its own.
A name that ends in `_options` adds whole headings, whose flags reach the command as a dict.
"""

from pathlib import Path
from typing import Any

import click

from mlplr.cli.option_dicts import Decorator, Flags, option_dict, stacked
from mlplr.metrics.registry import METRICS, OBJECTIVES
from mlplr.results.schema import MAX_SEED

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

# The default of `--out`. The commands share it, so that each reuses the rows of the others.
RESULTS_FILE = Path("results.csv")

# Far below this level, the quantile of the studentized range cannot be computed.
MIN_ALPHA = 1e-6


# What to run.


def datasets_option(*, required: bool) -> Decorator:
    """Return `--dataset` for a command that takes several. Only `study` does not require it."""
    default = "" if required else "  [default: those in CONFIG]"
    return click.option(
        "--dataset",
        "datasets",
        multiple=True,
        required=required,
        metavar="NAME|FILE",
        help="Datasets to run on: files, names from 'mlplr datasets', or the groups paper, yeast, "
        f"plr and aslib. Repeat the flag or use commas.{default}",
    )


def methods_option(*, required: bool) -> Decorator:
    """Return `--approach` for a command that takes several. Only `study` does not require it."""
    default = "" if required else "  [default: those in CONFIG]"
    return click.option(
        "--method",
        "--approach",
        "methods",
        multiple=True,
        required=required,
        metavar="NAME",
        help="Methods to run: names from 'mlplr methods', with parameters as in 'CA(epochs=50)', "
        f"or your own package.module:Class. Repeat the flag or use commas.{default}",
    )


single_dataset_option = click.option(
    "--dataset",
    "dataset_name",
    required=True,
    metavar="NAME|FILE",
    help="Dataset to train on: a file, or a name from 'mlplr datasets'.",
)
single_method_option = click.option(
    "--method",
    "--approach",
    "method_name",
    default="auto",
    show_default=True,
    metavar="NAME",
    help="Method to train: a name from 'mlplr methods'.",
)
drop_labels_option = click.option(
    "--drop-labels",
    type=float,
    metavar="P",
    help="Hide each label of a training row with probability P, to simulate incomplete rankings."
    "  [default: 0]",
)


def objective_keywords(default: str = "tau") -> dict[str, Any]:
    """Return the keywords of `--objective` for `click.option`. `default` is only help text."""
    return {
        "type": click.Choice(OBJECTIVES, case_sensitive=False),
        "help": "What to train for: a ranking without ties (tau), a ranking with ties (tau_x), or "
        f"a top label that scores close to the best (regret).  [default: {default}]",
    }


TUNE_HELP = "Tune the hyperparameters by a search inside each training fold."


def _setting_options(default_objective: str) -> Decorator:
    flags: Flags = {
        "--objective": objective_keywords(default_objective),
        "--tune": {"is_flag": True, "help": TUNE_HELP},
        "--set": {
            "multiple": True,
            "metavar": "NAME=VALUE",
            "help": "Set any parameter of a method. Repeat the flag for several."
            "  [default: as 'mlplr methods' lists them]",
        },
        "--hidden": {
            "type": int,
            "metavar": "N",
            "help": "Number of hidden units in a network."
            "  [default: 3 for the paper's networks, auto for deep]",
        },
        "--learning-rate": {
            "type": float,
            "metavar": "RATE",
            "help": "Learning rate of the paper's networks.  [default: 0.2]",
        },
        "--epochs": {
            "type": int,
            "metavar": "N",
            "help": "Number of passes over the training rows."
            "  [default: 5 for the paper's networks, 30 for CC]",
        },
        "--restarts": {
            "type": int,
            "metavar": "N",
            "help": "Number of random initialisations of the paper's networks.  [default: 5]",
        },
    }
    return option_dict("setting_flags", "Method settings", flags)


setting_options = _setting_options(default_objective="tau")
single_method_setting_options = _setting_options(
    default_objective="regret if the target is scores, otherwise tau"
)


# How to run it.


def protocol_options(default_repeats: int = 1) -> Decorator:
    """Return the flags of the cross-validation. `default_repeats` is only help text."""
    flags: Flags = {
        "--folds": {
            "type": click.IntRange(2),
            "metavar": "N",
            "help": "Number of cross-validation folds.  [default: 10]",
        },
        "--repeats": {
            "type": click.IntRange(1),
            "metavar": "N",
            "help": "Number of times to repeat the cross-validation, each with new folds."
            f"  [default: {default_repeats}]",
        },
        "--seed": {
            "type": click.IntRange(0, MAX_SEED),
            "metavar": "N",
            "help": "Random seed of the folds and of the methods.  [default: 0]",
        },
    }
    return option_dict("protocol_flags", "Cross-validation", flags)


# The dict `runner_flags` holds keywords of `mlplr.experiments.runner.complete_study`.
worker_options = option_dict(
    "runner_flags",
    "Parallel work",
    {
        "--jobs": {
            "type": click.IntRange(1),
            "metavar": "N",
            "help": "Number of CPU cores to use.  [default: all]",
        },
        "--scheduler": {
            "metavar": "ADDRESS",
            "help": "Address of a dask cluster to compute on.  [default: this machine]",
        },
    },
)


def runner_options(default_out: Path | None = None) -> Decorator:
    """Return the flags of the results file and the workers. `default_out` is only help text."""
    default = f"  [default: {default_out}]" if default_out else ""
    flags: Flags = {
        "--out": {
            "type": FILE,
            "help": "CSV file that stores the scores of every fold. Rows that it already holds are "
            f"reused, so an interrupted run resumes.{default}",
        },
        "--overwrite": {
            "is_flag": True,
            "help": "Replace these datasets' rows in the results file. If the file has another "
            "seed or number of folds, replace all its rows.",
        },
    }
    return stacked(option_dict("runner_flags", "Results file", flags), worker_options)


# The dict `download_flags` holds keywords of `DataFolder`.
download_options = option_dict(
    "download_flags",
    "Dataset downloads",
    {
        "--data-dir": {
            "type": FOLDER,
            "help": "Folder that holds the downloaded datasets."
            "  [default: MLPLR_DATA_DIR if set, otherwise the user's cache folder]",
        },
        "--offline/--online": {
            "help": "Forbid or allow the download of missing datasets."
            "  [default: offline if MLPLR_OFFLINE=1, otherwise online]",
        },
        "--mirror": {
            "metavar": "URL",
            "help": "Base URL to download datasets from."
            "  [default: MLPLR_MIRROR if set, otherwise their public URLs]",
        },
    },
)


# What to show and write.


format_option = click.option(
    "--format",
    type=click.Choice(["text", "markdown", "latex", "csv", "json"], case_sensitive=False),
    default="text",
    show_default=True,
    help="Format of the printed output. With csv, the main table goes to standard output and the "
    "rest to standard error.",
)
metric_option = click.option(
    "--metric",
    metavar="NAME",
    help=f"Metric to show: one of {', '.join(METRICS)}.  [default: the objective]",
)
predictions_option = click.option(
    "--predictions",
    type=FILE,
    help="CSV file to write every held-out prediction to.",
)


def overwrite_option(own_output: str) -> Decorator:
    """Return `--overwrite`. `own_output` describes the files that are replaced even without it."""
    return click.option(
        "--overwrite",
        is_flag=True,
        help=f"Replace a file at --out even if it is not {own_output}.",
    )


def alpha_option(*defaults: float) -> Decorator:
    """Return `--alpha`, which the command receives as the tuple `alphas`."""
    return click.option(
        "--alpha",
        "alphas",
        type=float,
        multiple=True,
        default=defaults,
        show_default=True,
        callback=_check_alphas,
        help="Significance level of the statistical tests. Repeat the flag for several.",
    )


def _check_alphas(
    context: click.Context, option: click.Parameter, alphas: tuple[float, ...]
) -> tuple[float, ...]:
    """Return the significance levels without duplicates, and refuse one that is out of range."""
    for alpha in alphas:
        if not MIN_ALPHA <= alpha < 1:
            raise click.BadParameter(
                f"{alpha} is out of range: give a level from {MIN_ALPHA:f} to below 1, such as 0.05"
            )
    return tuple(dict.fromkeys(alphas))
