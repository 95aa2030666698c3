"""A document as text, Markdown, LaTeX, CSV or JSON."""

import json
import math
import re
import textwrap
from collections.abc import Iterator
from typing import Any

import pandas as pd
from tabulate import tabulate

from mlplr.io.writing import csv_text
from mlplr.report.document import (
    Block,
    Cell,
    Document,
    Heading,
    Row,
    Table,
    cell_text,
    cell_value,
    is_best,
)
from mlplr.report.latex import latex, preface_for
from mlplr.report.widths import PAGE_WIDTH, sides_of, span, squeezed, widths_of

# Key columns that are wider than this together are wrapped, to leave room for the figures.
_KEY_COLUMNS = 64

# An underscore inside a word, and a spaced comparison, mean nothing to Markdown.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|&~$#]|<(?![ =])|(?<![^\W_])_|_(?![^\W_])|^[>+-](?!\d)")


def render(document: Document, format: str) -> str:
    """The document in one format, ending in a line break."""
    if format == "json":
        return _json(document)
    if format == "csv":
        return "".join(_csv(table) for table in document.tables[:1])
    write = {"text": _text, "markdown": _markdown, "latex": latex}[format]
    preface = preface_for(document) if format == "latex" else ""
    return preface + "\n\n".join(map(write, document.blocks)) + "\n"


def _text(block: Block) -> str:
    if isinstance(block, Table):
        parts = [_text_table(part) for part in _split(block)]
        return "\n\n".join([_text(block.title), *parts])
    if isinstance(block, Heading):
        return f"{_text(block.text)}\n{'=' * min(len(block.text), PAGE_WIDTH)}"
    return textwrap.fill(block, PAGE_WIDTH, break_on_hyphens=False)


def _text_table(table: Table) -> str:
    widths = squeezed(widths_of(table), PAGE_WIDTH)

    def wrapped(row: Row) -> list[str]:
        return [textwrap.fill(cell_text(c), w) for c, w in zip(row, widths, strict=True)]

    rule = ["-" * width for width in widths]
    rows = [wrapped(table.header), rule, *map(wrapped, table.rows)]
    rows += [rule, *map(wrapped, table.footer)] if table.footer else []
    return tabulate(rows, tablefmt="plain", colalign=sides_of(table), disable_numparse=True)


def _markdown(block: Block) -> str:
    if isinstance(block, Heading):
        return f"## {_markdown(block.text)}"
    if isinstance(block, str):
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", cell_text(block))
    rows = [[_markdown_cell(cell) for cell in row] for row in (*block.rows, *block.footer)]
    header = [_markdown(name) for name in block.header]
    grid = tabulate(rows, header, tablefmt="pipe", colalign=sides_of(block), disable_numparse=True)
    return f"{_markdown(block.title)}\n\n{grid}"


def _markdown_cell(cell: Cell) -> str:
    text = _markdown(cell_text(cell))
    return f"**{text}**" if is_best(cell) else text


def _csv(table: Table) -> str:
    """Standard deviations get columns of their own, at the end."""
    spreads = pd.DataFrame([[getattr(c, "spread", None) for c in row] for row in table.rows])
    spreads = spreads.astype(float).dropna(axis=1, how="all")
    header = [*table.header, *(f"{table.header[column]} sd" for column in spreads)]
    cells = [[*row, *more] for row, more in zip(table.rows, spreads.to_numpy(), strict=True)]
    # As text, or a column of counts with a gap in it would be written as floats.
    rows = [["" if value is None else str(value) for value in row] for row in _values(cells)]
    return csv_text(pd.DataFrame(rows, columns=header))


def _json(document: Document) -> str:
    tables = [
        {"title": table.title, "columns": table.header, "rows": _values(table.rows)}
        for table in document.tables
    ]
    text = [block for block in document.blocks if isinstance(block, str)]
    return json.dumps(_plain(document.data | {"tables": tables, "text": text}), indent=2) + "\n"


def _values(rows: Any) -> Any:
    return _plain([[cell_value(cell) for cell in row] for row in rows])


def _plain(value: Any) -> Any:
    """JSON's own types, with null for NaN and infinity, which it lacks."""
    if hasattr(value, "to_dict"):
        value = value.to_dict()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value.item() if hasattr(value, "item") else value


def _split(table: Table) -> Iterator[Table]:
    """Tables that fit across, each with the key columns and at least one other."""
    widths, keys = widths_of(table), list(range(table.keys))
    widths[: table.keys] = squeezed(widths[: table.keys], _KEY_COLUMNS)
    taken = list(keys)
    for column in range(table.keys, len(widths)):
        if taken != keys and span([widths[i] for i in (*taken, column)]) > PAGE_WIDTH:
            yield table.select(taken)
            taken = list(keys)
        taken.append(column)
    yield table.select(taken)
