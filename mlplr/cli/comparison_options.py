"""The arguments and flags that `stats` and `report` share: which scores, and which tests."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import cloup

from mlplr._names import match_name
from mlplr.cli.option_dicts import stacked
from mlplr.cli.options import alpha_option
from mlplr.cli.reading_options import file_format_options

if TYPE_CHECKING:
    from mlplr.analysis.source import ScoreSource
    from mlplr.report.comparison import ComparisonOptions

files_argument = click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)

_selection_options = cloup.option_group(
    "Scores to compare",
    click.option(
        "--metric",
        metavar="NAME",
        help="Metric to compare, or the column of scores in another tool's table."
        "  [default: the methods' objective, or the detected column]",
    ),
    click.option(
        "--method",
        "--approach",
        "methods",
        metavar="NAMES",
        multiple=True,
        help="Methods to compare. Repeat the flag or use commas.  [default: all]",
    ),
    click.option(
        "--dataset",
        "datasets",
        metavar="NAMES",
        multiple=True,
        help="Datasets to compare on. Repeat the flag or use commas.  [default: all]",
    ),
    click.option(
        "--lower-is-better/--higher-is-better",
        default=None,
        help="Direction of the scores. Lower is better for errors and costs."
        "  [default: that of mlplr's own metric, otherwise higher]",
    ),
)

_test_options = cloup.option_group(
    "Statistics",
    alpha_option(0.05),
    click.option(
        "--post-hoc",
        type=click.Choice(["nemenyi", "wilcoxon"], case_sensitive=False),
        default="nemenyi",
        show_default=True,
        help="Post-hoc test of all pairs of methods. Wilcoxon's has Holm's correction.",
    ),
    click.option(
        "--control",
        metavar="METHOD",
        help="Control method, against which every other method is also tested.",
    ),
    click.option("--sd", is_flag=True, help="Show each score's standard deviation over folds."),
    click.option(
        "--wins",
        is_flag=True,
        help="Count the wins, ties and losses of each pair of methods, or of each method against "
        "--control.",
    ),
)

_layout_options = cloup.option_group(
    "Layout of another tool's table",
    click.option(
        "--ignore",
        metavar="COLUMNS",
        multiple=True,
        help="Names of columns or rows to leave out, because they hold no scores.",
    ),
    click.option(
        "--transpose/--no-transpose",
        default=None,
        help="Whether each row of the table is a method, and each column a dataset."
        "  [default: detected from the header]",
    ),
    click.option(
        "--dataset-column",
        metavar="COLUMN",
        help="Column that names the dataset of each row.  [default: detected]",
    ),
    click.option(
        "--method-column",
        "method_columns",
        metavar="COLUMNS",
        multiple=True,
        help="Columns that name the method of each row. The values of several are joined by /."
        "  [default: detected]",
    ),
)

comparison_options = stacked(
    _selection_options, _test_options, _layout_options, file_format_options
)


def read_comparison(
    files: tuple[Path, ...],
    *,
    alphas: tuple[float, ...],
    post_hoc: str,
    control: str | None,
    sd: bool,
    wins: bool,
    reading: dict[str, Any],
    **selection_and_layout: Any,
) -> tuple["ScoreSource", "ComparisonOptions"]:
    """Return the scores in the files, and the options of the statistics to compute on them.

    The keywords are the values of the flags in `comparison_options`.
    """
    from mlplr.analysis.source import read_source
    from mlplr.report.comparison import ComparisonOptions

    source = read_source(*files, **reading, **selection_and_layout)
    if control:
        # The user may type a method's full name or its alias, but tables show the alias.
        known_names = [*source.aliased_scores.table, *source.aliases]
        control = match_name(control, known_names, "control method")
        control = source.aliases.get(control, control)
    statistics_options = ComparisonOptions(
        alphas=alphas, post_hoc=post_hoc, control=control, sd=sd, wins=wins
    )
    return source, statistics_options
