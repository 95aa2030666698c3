"""The commands that reproduce the MLP-LR paper's two tables and its figure, and test its claims.

An "approach" is the paper's word for each of its six ways to train the network, and its "rivals"
are the five earlier methods that it compares them with. A study is a set of methods to
cross-validate on a set of datasets, and a repeat is one whole cross-validation.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import cloup

from mlplr.cli import options
from mlplr.cli.output import print_document
from mlplr.cli.parsing import parse_names
from mlplr.cli.running import compute_results
from mlplr.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from mlplr.datasets import Dataset
    from mlplr.experiments.study import Study

CLAIMS_FILE = Path("claims.csv")
CLAIMS_REPEATS = 20

_paper_datasets_option = click.option(
    "--dataset",
    "dataset_names",
    multiple=True,
    metavar="NAME",
    help="Which of the paper's datasets to run on. Repeat the flag or use commas."
    "  [default: all that are available]",
)
_curves_option = click.option(
    "--curves",
    type=options.FILE,
    default="figure1.csv",
    show_default=True,
    help="Results file for the learning curves: iris, trained for 1 to 100 epochs.",
)


@cloup.command(epilog="Example: mlplr reproduce-table2 --repeats 5 --format latex")
@cloup.option_group(
    "The table", _paper_datasets_option, options.alpha_option(0.01, 0.10), options.format_option
)
@options.protocol_options()
@options.runner_options(default_out=options.RESULTS_FILE)
@options.download_options
def reproduce_table2(
    dataset_names: tuple[str, ...],
    alphas: tuple[float, ...],
    format: str,
    protocol_flags: dict[str, Any],
    runner_flags: dict[str, Any],
    download_flags: dict[str, Any],
) -> None:
    """Reproduce Table 2: six approaches on 16 datasets."""
    from mlplr.analysis.published import APPROACHES
    from mlplr.paper.studies import study_of
    from mlplr.paper.tables import table2

    runner_flags.setdefault("out", options.RESULTS_FILE)
    datasets, missing_note = _load_paper_datasets(dataset_names, download_flags)
    results = compute_results(study_of(datasets, APPROACHES, protocol_flags), **runner_flags)
    print_document(table2(results, alphas, missing_note), format)


@cloup.command(epilog="Example: mlplr reproduce-table3 --published")
@cloup.option_group(
    "The table",
    _paper_datasets_option,
    click.option(
        "--published",
        is_flag=True,
        help="Quote the rival methods' published scores, as the paper does, and do not run them.",
    ),
    options.alpha_option(0.05),
    options.format_option,
)
@options.protocol_options()
@options.runner_options(default_out=options.RESULTS_FILE)
@options.download_options
def reproduce_table3(
    dataset_names: tuple[str, ...],
    published: bool,
    alphas: tuple[float, ...],
    format: str,
    protocol_flags: dict[str, Any],
    runner_flags: dict[str, Any],
    download_flags: dict[str, Any],
) -> None:
    """Reproduce Table 3: CA and LA against five rival methods."""
    from mlplr.analysis.published import BEST_APPROACHES, RIVALS
    from mlplr.paper.studies import study_of
    from mlplr.paper.tables import table3

    runner_flags.setdefault("out", options.RESULTS_FILE)
    datasets, missing_note = _load_paper_datasets(dataset_names, download_flags)
    methods = BEST_APPROACHES if published else [*BEST_APPROACHES, *RIVALS]
    results = compute_results(study_of(datasets, methods, protocol_flags), **runner_flags)
    print_document(table3(results, alphas, missing_note, published), format)


@cloup.command(epilog="Example: mlplr reproduce-figure1 --plot figure1.pdf")
@cloup.option_group(
    "The figure",
    click.option(
        "--plot",
        type=options.FILE,
        default="figure1.png",
        show_default=True,
        help="SVG, PDF or PNG file to draw the figure into.",
    ),
    _paper_datasets_option,
    _curves_option,
    click.option(
        "--curve-repeats",
        type=click.IntRange(1),
        default=10,
        show_default=True,
        metavar="N",
        help="Number of cross-validations behind the learning curves and their bands.",
    ),
    options.format_option,
)
@options.protocol_options()
@options.runner_options(default_out=options.RESULTS_FILE)
@options.download_options
def reproduce_figure1(
    plot: Path,
    dataset_names: tuple[str, ...],
    curves: Path,
    curve_repeats: int,
    format: str,
    protocol_flags: dict[str, Any],
    runner_flags: dict[str, Any],
    download_flags: dict[str, Any],
) -> None:
    """Reproduce Figure 1: Kendall tau by approach and by epoch."""
    from mlplr.analysis.published import APPROACHES
    from mlplr.outputs.protection import check_output
    from mlplr.paper.figure1 import figure1
    from mlplr.paper.studies import epoch_study, study_of
    from mlplr.report.canvas import check_figure_format
    from mlplr.report.saving import FIGURE

    check_figure_format(plot)  # Refuses an unknown suffix before the work starts.
    check_output(plot, [], FIGURE)
    out = runner_flags.setdefault("out", options.RESULTS_FILE)
    if out.suffix.lower() in (".svg", ".pdf", ".png"):
        raise InputError(f"--out names the results file: for the figure, pass --plot {out}")

    datasets, missing_note = _load_paper_datasets(dataset_names, download_flags)
    curve_study = epoch_study(protocol_flags | {"repeats": curve_repeats})
    _check_extra_results_file(curve_study, curves, "--curves", out)

    approach_study = study_of(datasets, APPROACHES, protocol_flags)
    approach_results = compute_results(approach_study, **runner_flags)
    curve_results = _compute_into_extra_file(curve_study, curves, runner_flags)
    document = figure1(approach_results, curve_results, plot)
    document.add(missing_note)
    print_document(document, format)


@cloup.command(epilog="Example: mlplr check-claims --format markdown")
@cloup.option_group("Output", options.format_option)
@options.protocol_options(default_repeats=CLAIMS_REPEATS)
@options.runner_options(default_out=CLAIMS_FILE)
@cloup.option_group(
    "Results files shared with the other commands",
    click.option(
        "--rivals",
        type=options.FILE,
        default=str(options.RESULTS_FILE),
        show_default=True,
        help="Results file for the rival methods, which are cross-validated only once.",
    ),
    _curves_option,
)
@options.download_options
def check_claims(
    format: str,
    protocol_flags: dict[str, Any],
    runner_flags: dict[str, Any],
    rivals: Path,
    curves: Path,
    download_flags: dict[str, Any],
) -> None:
    """Test the paper's claims by repeated cross-validation."""
    from mlplr.analysis.published import APPROACHES, RIVALS
    from mlplr.paper.studies import epoch_study, study_of
    from mlplr.paper.verdicts import claims_report

    protocol_flags.setdefault("repeats", CLAIMS_REPEATS)
    out = runner_flags.setdefault("out", CLAIMS_FILE)
    datasets, missing_note = _load_paper_datasets((), download_flags)
    curve_study = epoch_study(protocol_flags)
    rival_study = study_of(datasets, RIVALS, protocol_flags | {"repeats": 1})
    _check_extra_results_file(curve_study, curves, "--curves", out)
    _check_extra_results_file(rival_study, rivals, "--rivals", out)

    approach_study = study_of(datasets, [*APPROACHES, "constant"], protocol_flags)
    approach_results = compute_results(approach_study, **runner_flags)
    curve_results = _compute_into_extra_file(curve_study, curves, runner_flags)
    rival_results = _compute_into_extra_file(rival_study, rivals, runner_flags)
    document = claims_report(approach_results, curve_results, rival_results)
    document.add(missing_note)
    print_document(document, format)


def _load_paper_datasets(
    names: tuple[str, ...], download_flags: dict[str, Any]
) -> tuple[list["Dataset"], str | None]:
    """Return the named datasets, or else all that are available, and a note on any missing."""
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.paper.studies import available_datasets

    return available_datasets(parse_names(names), DataFolder(**download_flags))


def _check_extra_results_file(study: "Study", path: Path, flag: str, out: Path) -> None:
    """Refuse, before the work starts, a results file that `flag` names and the study cannot use."""
    from mlplr.results.reading import UnsuitableFileError
    from mlplr.results.store import ResultsStore

    if path.resolve() == out.resolve():
        # The main study checks this file, and may overwrite it first.
        return
    try:
        study.remaining_tasks(ResultsStore(path))
    except UnsuitableFileError as error:
        raise InputError(f"{error.reason}: choose another {flag}") from error


def _compute_into_extra_file(
    study: "Study", path: Path, runner_flags: dict[str, Any]
) -> "pd.DataFrame":
    """Return the study's results, stored at `path`. `--overwrite` applies to `--out` alone."""
    return compute_results(study, **(runner_flags | {"out": path, "overwrite": False}))
