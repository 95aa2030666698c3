"""Render a document as text, Markdown, LaTeX, CSV or JSON."""

import json
import math
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
from tabulate import tabulate

from mlplr.io.csv_output import csv_text
from mlplr.report.document import (
    Block,
    Cell,
    Document,
    Heading,
    Number,
    Row,
    Table,
    cell_text,
    cell_value,
    is_best,
)
from mlplr.report.latex import latex_block, latex_preamble
from mlplr.report.widths import (
    PAGE_WIDTH,
    column_alignments,
    column_widths,
    shrink_to_fit,
    total_width,
)

# Key columns, which identify a row, count as at most this wide together when a table is split.
_MAX_KEYS_WIDTH = 64

# What must be escaped in Markdown. `[^\W_]` is a letter or a digit.
_MARKDOWN_SPECIAL = re.compile(
    r"""
    [\\`*\[\]|&~$\#]
    | <(?![ =])       # the start of a tag, but no comparison such as `p < 1` or `p <= 1`
    | (?<![^\W_])_    # an underscore at the start of a word
    | _(?![^\W_])     # an underscore at the end of a word; inside one it means nothing
    | ^[>+-](?!\d)    # the start of a quotation or a list, but no sign of a number
    """,
    re.VERBOSE,
)


def render(document: Document, format: str) -> str:
    """Return a document as "text", "markdown", "latex", "csv" or "json", ending in a newline."""
    if format == "json":
        return _json_document(document)
    if format == "csv":
        return _csv_table(document.tables[0]) if document.tables else ""
    if format == "latex":
        return latex_preamble(document) + _join_blocks(document, latex_block)
    render_block = {"text": _text_block, "markdown": _markdown_block}[format]
    return _join_blocks(document, render_block)


def _join_blocks(document: Document, render_block: Callable[[Block], str]) -> str:
    return "\n\n".join(render_block(block) for block in document.blocks) + "\n"


def _text_block(block: Block) -> str:
    if isinstance(block, Table):
        parts = [_text_table(part) for part in _split_by_width(block)]
        return "\n\n".join([_wrap_paragraph(block.title), *parts])
    if isinstance(block, Heading):
        underline = "=" * min(len(block.text), PAGE_WIDTH)
        return f"{_wrap_paragraph(block.text)}\n{underline}"
    return _wrap_paragraph(block)


def _wrap_paragraph(text: str) -> str:
    return textwrap.fill(text, PAGE_WIDTH, break_on_hyphens=False)


def _split_by_width(table: Table) -> Iterator[Table]:
    """Yield tables that fit across a page, each with the key columns and at least one other."""
    widths = column_widths(table)
    widths[: table.keys] = shrink_to_fit(widths[: table.keys], _MAX_KEYS_WIDTH)
    key_columns = list(range(table.keys))
    value_columns: list[int] = []
    for column in range(table.keys, len(widths)):
        width_with_column = total_width([widths[i] for i in (*key_columns, *value_columns, column)])
        if value_columns and width_with_column > PAGE_WIDTH:
            yield table.select(key_columns + value_columns)
            value_columns = []
        value_columns.append(column)
    yield table.select(key_columns + value_columns)


def _text_table(table: Table) -> str:
    widths = shrink_to_fit(column_widths(table), PAGE_WIDTH)
    rule = ["-" * width for width in widths]
    rows = [_wrap_cells(table.header, widths), rule]
    rows += [_wrap_cells(row, widths) for row in table.rows]
    if table.footer:
        rows.append(rule)
        rows += [_wrap_cells(row, widths) for row in table.footer]
    alignments = column_alignments(table)
    return tabulate(rows, tablefmt="plain", colalign=alignments, disable_numparse=True)


def _wrap_cells(row: Row, widths: list[int]) -> list[str]:
    return [textwrap.fill(cell_text(cell), width) for cell, width in zip(row, widths, strict=True)]


def _markdown_block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"## {_escape_markdown(block.text)}"
    if isinstance(block, str):
        return _escape_markdown(block)
    header = [_escape_markdown(name) for name in block.header]
    rows = [[_markdown_cell(cell) for cell in row] for row in (*block.rows, *block.footer)]
    alignments = column_alignments(block)
    grid = tabulate(rows, header, tablefmt="pipe", colalign=alignments, disable_numparse=True)
    return f"{_escape_markdown(block.title)}\n\n{grid}"


def _markdown_cell(cell: Cell) -> str:
    text = _escape_markdown(cell_text(cell))
    return f"**{text}**" if is_best(cell) else text


def _escape_markdown(text: str) -> str:
    one_line = cell_text(text)
    return _MARKDOWN_SPECIAL.sub(lambda match: "\\" + match[0], one_line)


def _csv_table(table: Table) -> str:
    """Return a table as CSV. Standard deviations get columns of their own, at the end."""
    sd_columns = []
    for column in range(len(table.header)):
        if any(not math.isnan(_sd_of(row[column])) for row in table.rows):
            sd_columns.append(column)
    header = [*table.header, *(f"{table.header[column]} sd" for column in sd_columns)]
    rows = []
    for row in table.rows:
        sds = [_sd_of(row[column]) for column in sd_columns]
        values = _plain_row([*row, *sds])
        # As text, since pandas would write a column of counts with a missing value as floats.
        rows.append(["" if value is None else str(value) for value in values])
    return csv_text(pd.DataFrame(rows, columns=header))


def _sd_of(cell: Cell) -> float:
    return cell.sd if isinstance(cell, Number) else math.nan


def _json_document(document: Document) -> str:
    tables = []
    for table in document.tables:
        rows = [_plain_row(row) for row in table.rows]
        tables.append({"title": table.title, "columns": table.header, "rows": rows})
    paragraphs = [block for block in document.blocks if isinstance(block, str)]
    content = document.data | {"tables": tables, "text": paragraphs}
    return json.dumps(_to_json_types(content), indent=2) + "\n"


def _plain_row(row: Sequence[Cell]) -> list[Any]:
    return [_to_json_types(cell_value(cell)) for cell in row]


def _to_json_types(value: Any) -> Any:
    """Convert a value to JSON's own types. JSON lacks NaN and infinity, so they become None."""
    if hasattr(value, "to_dict"):  # a pandas Series or DataFrame
        value = value.to_dict()
    if isinstance(value, dict):
        return {str(key): _to_json_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_to_json_types(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if hasattr(value, "item"):  # a NumPy scalar
        return value.item()
    return value
