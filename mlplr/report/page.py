"""Build the report: one self-contained HTML page, with its figures and LaTeX tables beside it."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined

from mlplr import __version__
from mlplr.analysis.published import match_with_published, published_scores
from mlplr.analysis.scores import Scores
from mlplr.analysis.source import ScoreSource
from mlplr.analysis.sweeps import find_sweeps
from mlplr.report.canvas import Drawing, figure_bytes
from mlplr.report.charts import draw_boxplot, draw_scatter, draw_sweep
from mlplr.report.comparison import ComparisonOptions, scores_section, tests_section
from mlplr.report.diagram import diagram_comparisons, draw_diagram
from mlplr.report.document import Block, Document, Heading, Table, cell_text, is_best
from mlplr.report.formats import render
from mlplr.report.provenance import settings_section, times_table
from mlplr.report.saving import PAGE
from mlplr.report.wording import (
    MAX_METHODS_SHOWN,
    count_phrase,
    estimate_sentence,
    join_names,
    metric_name,
)


@dataclass(frozen=True)
class _Plot:
    """A figure on the page, which is also saved as `name`.svg and `name`.pdf."""

    name: str
    caption: str
    draw: Drawing


_Part: TypeAlias = Block | _Plot


def report_files(source: ScoreSource, title: str, options: ComparisonOptions) -> dict[str, bytes]:
    """Return the content of each file of the report, by its name."""
    scores = source.aliased_scores
    results = source.results
    # These sections are also saved as LaTeX, under their names.
    sections = {"scores": scores_section(source, options), "tests": tests_section(scores, options)}

    parts: list[_Part] = [Heading("Scores"), *sections["scores"].blocks]
    if results is not None:
        parts.append(estimate_sentence(results))
    parts += [Heading("Tests"), *sections["tests"].blocks]
    parts += _diagram_and_boxplot(scores, options)
    parts += _sweep_plots(source)
    parts += _plot_against_published(source.scores)
    if results is not None:
        sections["times"] = Document([times_table(results)])
        parts += [Heading("Times"), *sections["times"].blocks]
        parts += settings_section(results).blocks

    files = {f"{name}.tex": render(section, "latex").encode() for name, section in sections.items()}
    for part in parts:
        if isinstance(part, _Plot):
            for format in ("svg", "pdf"):
                files[f"{part.name}.{format}"] = figure_bytes(part.draw, format)
    page = _render_html(title, parts, files)
    return files | {PAGE: page.encode()}


def _diagram_and_boxplot(scores: Scores, options: ComparisonOptions) -> Iterator[_Part]:
    if len(scores.complete_datasets) < 2:
        return
    if len(scores.table.columns) > MAX_METHODS_SHOWN:
        yield (
            f"For the diagram and the boxplot, choose up to {MAX_METHODS_SHOWN} methods with "
            "--method."
        )
        return
    comparisons = diagram_comparisons(scores, options.post_hoc)
    if comparisons:
        yield _Plot(
            "diagram",
            "Average ranks, the best on the left. The methods with a dot on the same bar cannot "
            "be told apart.",
            partial(draw_diagram, comparisons=comparisons, alphas=options.alphas),
        )
    yield Heading("Spread over datasets")
    yield _Plot(
        "boxplot",
        f"Each method's {metric_name(scores.metric)} on {len(scores.complete_datasets)} datasets. "
        "A box holds the middle half, and its line is the median.",
        partial(draw_boxplot, scores=scores),
    )


def _sweep_plots(source: ScoreSource) -> Iterator[_Part]:
    if source.results is None:
        return
    metric = source.scores.metric
    sweeps = find_sweeps(source.scores, source.results)
    if sweeps:
        yield Heading("Parameter sweeps")
    for number, sweep in enumerate(sweeps, start=1):
        yield _Plot(
            f"sweep-{number}",
            f"Mean {metric_name(metric)} against {join_names(sweep.parameters)}, over "
            f"{count_phrase(len(sweep.datasets), 'dataset')}: {join_names(sweep.datasets)}.",
            partial(draw_sweep, sweep=sweep, metric=metric),
        )


def _plot_against_published(scores: Scores) -> Iterator[_Part]:
    if scores.metric != "tau":
        return
    pairs = match_with_published(scores.table, published_scores())
    if pairs.empty:
        return
    mean_difference = (pairs["ours"] - pairs["published"]).abs().mean()
    count = count_phrase(len(pairs), "dataset-method pair")
    yield Heading("Against published scores")
    yield _Plot(
        "published",
        f"Our tau against the published one, for {count}. On the diagonal they are equal; "
        f"the mean absolute difference is {mean_difference:.3f}.",
        partial(draw_scatter, pairs=pairs),
    )


def _render_html(title: str, parts: list[_Part], files: dict[str, bytes]) -> str:
    """Fill in the template page.html, which embeds the SVG figures among `files`."""
    environment = Environment(
        loader=PackageLoader("mlplr.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["text"] = cell_text
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.tests["best"] = is_best
    environment.tests["heading"] = lambda part: isinstance(part, Heading)
    environment.tests["table"] = lambda part: isinstance(part, Table)
    template = environment.get_template("page.html")
    return template.render(title=title, parts=parts, files=files, version=__version__)
