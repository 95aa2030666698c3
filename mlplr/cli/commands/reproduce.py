"""The paper's tables, its figure and its claims: each is a study for the same runner."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mlplr.cli import options
from mlplr.cli.output import alpha_option, format_option, show
from mlplr.cli.progress import compute
from mlplr.errors import InputError

if TYPE_CHECKING:
    from mlplr.datasets import Dataset
    from mlplr.experiments.study import Study

_RESULTS = {"out": Path("results.csv")}

_narrowing = click.option(
    "--dataset",
    "names",
    multiple=True,
    metavar="NAME",
    help="Only these of the paper's datasets. Repeat it or use commas.",
)
_curves_option = click.option(
    "--curves",
    type=options.FILE,
    default="figure1.csv",
    show_default=True,
    help="The results file for iris at 1 to 100 epochs.",
)


@click.command(epilog="Example: mlplr reproduce-table2 --repeats 5 --format latex")
@_narrowing
@options.protocol_options()
@options.runner_options(out="results.csv")
@alpha_option(0.01, 0.10)
@format_option
@options.source_options
def reproduce_table2(
    names: tuple[str, ...],
    protocol: dict[str, Any],
    runner: dict[str, Any],
    alphas: tuple[float, ...],
    format: str,
    source: dict[str, Any],
) -> None:
    """The paper's Table 2: six approaches on 16 datasets."""
    from mlplr.analysis.published import APPROACHES
    from mlplr.paper.studies import study_of
    from mlplr.paper.tables import table2

    datasets, missing = _at_hand(names, source)
    results = compute(study_of(datasets, APPROACHES, protocol), **_RESULTS | runner)
    show(table2(results, alphas, missing), format)


@click.command(epilog="Example: mlplr reproduce-table3 --published")
@_narrowing
@click.option("--published", is_flag=True, help="Quote the rivals' figures, as the paper does.")
@options.protocol_options()
@options.runner_options(out="results.csv")
@alpha_option(0.05)
@format_option
@options.source_options
def reproduce_table3(
    names: tuple[str, ...],
    published: bool,
    protocol: dict[str, Any],
    runner: dict[str, Any],
    alphas: tuple[float, ...],
    format: str,
    source: dict[str, Any],
) -> None:
    """The paper's Table 3: CA and LA against five rivals."""
    from mlplr.analysis.published import BEST_APPROACHES, RIVALS
    from mlplr.paper.studies import study_of
    from mlplr.paper.tables import table3

    datasets, missing = _at_hand(names, source)
    methods = BEST_APPROACHES if published else [*BEST_APPROACHES, *RIVALS]
    results = compute(study_of(datasets, methods, protocol), **_RESULTS | runner)
    show(table3(results, alphas, missing, published), format)


@click.command(epilog="Example: mlplr reproduce-figure1 --plot figure1.pdf")
@_narrowing
@click.option(
    "--plot", type=options.FILE, default="figure1.png", show_default=True, help="SVG, PDF or PNG."
)
@_curves_option
@click.option(
    "--curve-repeats",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="Repeats behind the bands of panel (b).  [default: 10]",
)
@options.protocol_options()
@options.runner_options(out="results.csv")
@format_option
@options.source_options
def reproduce_figure1(
    names: tuple[str, ...],
    plot: Path,
    curves: Path,
    curve_repeats: int,
    protocol: dict[str, Any],
    runner: dict[str, Any],
    format: str,
    source: dict[str, Any],
) -> None:
    """The paper's Figure 1: tau by approach, and by epochs."""
    from mlplr.analysis.published import APPROACHES
    from mlplr.outputs.protection import check_output
    from mlplr.paper.figure1 import figure1
    from mlplr.paper.studies import epoch_study, study_of
    from mlplr.report.canvas import figure_format
    from mlplr.report.saving import FIGURE

    figure_format(plot)
    check_output(plot, [], FIGURE)
    runner = _RESULTS | runner
    if runner["out"].suffix.lower() in (".svg", ".pdf", ".png"):
        raise InputError(
            f"--out names the results file: for the figure, pass --plot {runner['out']}"
        )
    datasets, missing = _at_hand(names, source)
    sweep = epoch_study(protocol | {"repeats": curve_repeats})
    _check_further_file(sweep, curves, "--curves", runner)
    results = compute(study_of(datasets, APPROACHES, protocol), **runner)
    document = figure1(results, compute(sweep, **_into(curves, runner)), plot)
    document.add(missing)
    show(document, format)


@click.command(epilog="Example: mlplr check-claims --format markdown")
@click.option(
    "--rivals",
    type=options.FILE,
    default="results.csv",
    show_default=True,
    help="The results file for the rivals, which run once.",
)
@_curves_option
@options.protocol_options(repeats=20)
@options.runner_options(out="claims.csv")
@format_option
@options.source_options
def check_claims(
    rivals: Path,
    curves: Path,
    protocol: dict[str, Any],
    runner: dict[str, Any],
    format: str,
    source: dict[str, Any],
) -> None:
    """Test each claim of the paper over many repeats."""
    from mlplr.analysis.published import APPROACHES, RIVALS
    from mlplr.paper.studies import epoch_study, study_of
    from mlplr.paper.verdicts import claims

    protocol, runner = {"repeats": 20} | protocol, {"out": Path("claims.csv")} | runner
    datasets, missing = _at_hand((), source)
    sweep, once = epoch_study(protocol), study_of(datasets, RIVALS, protocol | {"repeats": 1})
    _check_further_file(sweep, curves, "--curves", runner)
    _check_further_file(once, rivals, "--rivals", runner)
    document = claims(
        compute(study_of(datasets, [*APPROACHES, "constant"], protocol), **runner),
        compute(sweep, **_into(curves, runner)),
        compute(once, **_into(rivals, runner)),
    )
    document.add(missing)
    show(document, format)


def _at_hand(names: tuple[str, ...], source: dict[str, Any]) -> tuple[list["Dataset"], str | None]:
    from mlplr.datasets.catalogue.download import DataFolder
    from mlplr.paper.studies import available_datasets

    return available_datasets(options.comma_list(names), DataFolder(**source))


def _into(path: Path, runner: dict[str, Any]) -> dict[str, Any]:
    """The same runner for a further file. --overwrite speaks of --out alone."""
    return runner | {"out": path, "overwrite": False}


def _check_further_file(study: "Study", path: Path, flag: str, runner: dict[str, Any]) -> None:
    from mlplr.results.reading import Unsuitable
    from mlplr.results.store import ResultsStore

    try:
        if path.resolve() != runner["out"].resolve():
            study.remaining(ResultsStore(path))
    except Unsuitable as error:
        raise InputError(f"{error.reason}: choose another {flag}") from error
