"""The report: one self-contained HTML page, with its figures and LaTeX tables beside it."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from mlplr import __version__
from mlplr.analysis.published import pair_cells, published_scores
from mlplr.analysis.scores import Scores
from mlplr.analysis.source import Source
from mlplr.analysis.sweeps import find_sweeps
from mlplr.report.canvas import Drawing, figure_bytes
from mlplr.report.charts import draw_boxplot, draw_scatter, draw_sweep
from mlplr.report.comparison import Asked, scores_section, tests_section
from mlplr.report.diagram import comparisons, draw_diagram
from mlplr.report.document import Block, Document, Heading, Table, cell_text, is_best
from mlplr.report.formats import render
from mlplr.report.provenance import settings, times
from mlplr.report.saving import PAGE
from mlplr.report.wording import MANY_METHODS, counted, estimate_sentence, joined, metric_name


@dataclass(frozen=True)
class Picture:
    """`name` is the stem of its files."""

    name: str
    caption: str
    draw: Drawing


def report_files(source: Source, title: str, asked: Asked) -> dict[str, bytes]:
    """The content of each file of the report, by name."""
    scores, results = source.shown, source.results
    sections = {"scores": scores_section(source, asked), "tests": tests_section(scores, asked)}
    parts: list[Block | Picture] = [Heading("Scores"), *sections["scores"].blocks]
    if results is not None:
        parts.append(estimate_sentence(results))
    parts += [Heading("Tests"), *sections["tests"].blocks, *_overview(scores, asked)]
    parts += [*_sweeps(source), *_against_published(source.scores)]
    if results is not None:
        sections["times"] = Document([times(results)])
        parts += [Heading("Times"), *sections["times"].blocks, *settings(results).blocks]
    files = {f"{name}.tex": render(part, "latex").encode() for name, part in sections.items()}
    files |= {
        f"{part.name}.{format}": figure_bytes(part.draw, format)
        for part in parts
        if isinstance(part, Picture)
        for format in ("svg", "pdf")
    }
    return files | {PAGE: _html(title, parts, files).encode()}


def _overview(scores: Scores, asked: Asked) -> Iterator[Block | Picture]:
    if len(scores.complete) < 2:
        return
    if len(scores.table.columns) > MANY_METHODS:
        yield f"For the diagram and the boxplot, choose up to {MANY_METHODS} methods with --method."
        return
    if found := comparisons(scores, asked.post_hoc):
        yield Picture(
            "diagram",
            "Average ranks, the best on the left. The methods with a dot on the same bar cannot "
            "be told apart.",
            partial(draw_diagram, comparisons=found, alphas=asked.alphas),
        )
    yield Heading("Spread over datasets")
    yield Picture(
        "boxplot",
        f"Each method's {metric_name(scores.metric)} on {len(scores.complete)} datasets. A box "
        "holds the middle half, and its line is the median.",
        partial(draw_boxplot, scores=scores),
    )


def _sweeps(source: Source) -> Iterator[Block | Picture]:
    sweeps = [] if source.results is None else find_sweeps(source.scores, source.results)
    if sweeps:
        yield Heading("Parameter sweeps")
    for number, sweep in enumerate(sweeps, start=1):
        yield Picture(
            f"sweep-{number}",
            f"Mean {metric_name(source.scores.metric)} against {joined(sweep.parameters)}, over "
            f"{counted(len(sweep.datasets), 'dataset')}: {joined(sweep.datasets)}.",
            partial(draw_sweep, sweep=sweep, metric=source.scores.metric),
        )


def _against_published(scores: Scores) -> Iterator[Block | Picture]:
    if scores.metric == "tau" and len(pairs := pair_cells(scores.table, published_scores())):
        gap = (pairs["ours"] - pairs["published"]).abs().mean()
        yield Heading("Against published figures")
        yield Picture(
            "published",
            f"Our tau against the published one, for {counted(len(pairs), 'cell')}. On the line "
            f"they are equal; the mean absolute difference is {gap:.3f}.",
            partial(draw_scatter, pairs=pairs),
        )


def _html(title: str, parts: list[Block | Picture], files: dict[str, bytes]) -> str:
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
    environment.tests |= {
        "best": is_best,
        "heading": lambda part: isinstance(part, Heading),
        "table": lambda part: isinstance(part, Table),
    }
    template = environment.get_template("page.html")
    return template.render(title=title, parts=parts, files=files, version=__version__)
