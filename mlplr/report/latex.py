"""Render a document's blocks as LaTeX, with booktabs tables.

A wide table is wrapped and scaled to fit the page, so that one comparison stays one table. It is
split only when it would become too small to read. All widths are in characters.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mlplr.report.document import (
    PLUS_MINUS,
    Block,
    Cell,
    Document,
    Heading,
    Row,
    Table,
    cell_text,
    is_best,
)
from mlplr.report.widths import (
    PAGE_WIDTH,
    column_alignments,
    column_widths,
    shrink_to_fit,
    total_width,
)

# mlplr recognises its own .tex files by this line, so it must not change.
FIRST_LINE = r"% Needs \usepackage{booktabs}."

_ROWS_PER_PAGE = 40
_MAX_COLUMNS = 24  # Scaled to a page, a table with more columns is too small to read.
_COLUMNS_PER_PART = 8  # A table with too many columns is split into parts of this many.
_MAX_UNSCALED_WIDTH = 78  # A table up to this width surely fits a page in the size \small.
_MAX_WORD_LENGTH = 30  # In a paragraph, a longer word is a name that may be broken.
_MIN_HEADER_WIDTH = 12  # A column's name is wrapped to no less than this width.
_MIN_TEXT_WIDTH = 24  # Columns of text keep this much room each, on average.
_EM_PER_CHARACTER = 0.45  # the mean width of a character, in LaTeX's unit em

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After the line break \\, LaTeX would read these as its optional arguments.
    | {character: "{" + character + "}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        PLUS_MINUS: r"$\pm$",
        "|": r"\textbar{}",
    }
)
_HYPHEN_BEFORE_HYPHEN = re.compile(r"-(?=-)")
_BREAK_POINT = re.compile(
    r"""
    (?<=[ :,(_])(?![ ])  # after a separator and any spaces that follow it
    | (?<=\.)(?!\d)      # after a dot that is no decimal point
    """,
    re.VERBOSE,
)


def latex_preamble(document: Document) -> str:
    """Return the lines that start a file, which name the packages that it needs."""
    preamble = FIRST_LINE + "\n"
    if any(_needs_scaling(_wrapped_widths(table)) for table in document.tables):
        preamble += "% With \\usepackage{graphicx}, a wide table is scaled to fit the page.\n"
        preamble += "\\providecommand{\\resizebox}[3]{#3}\n"
    return preamble


def latex_block(block: Block) -> str:
    """Return a paragraph, a heading or a table as LaTeX."""
    if isinstance(block, Heading):
        return rf"\subsection*{{{_escape(block.text)}}}"
    if isinstance(block, str):
        return _paragraph(block)
    environments: list[str] = []
    for part in _split_columns(block):
        widths = _wrapped_widths(part)
        for page in _split_rows(part):
            environments.append(_table_environment(page, widths, is_continued=bool(environments)))
    return "\n\n".join(environments)


def _paragraph(text: str) -> str:
    words = [_cell(word, may_break=len(word) > _MAX_WORD_LENGTH) for word in text.split()]
    return " ".join(words)


def _split_columns(table: Table) -> Iterator[Table]:
    """Yield the table or, if it has too many columns, parts that repeat the identifying ones."""
    key_columns = range(table.keys)
    value_columns = range(table.keys, len(table.header))
    if len(value_columns) <= _MAX_COLUMNS:
        yield table
        return
    for start in range(0, len(value_columns), _COLUMNS_PER_PART):
        yield table.select([*key_columns, *value_columns[start : start + _COLUMNS_PER_PART]])


def _split_rows(table: Table) -> Iterator[Table]:
    """Yield a table for each page. Only the last one has the footer."""
    for start in range(0, len(table.rows), _ROWS_PER_PAGE):
        stop = start + _ROWS_PER_PAGE
        footer = table.footer if stop >= len(table.rows) else ()
        yield Table(table.title, table.header, table.rows[start:stop], footer)


def _wrapped_widths(table: Table) -> list[int]:
    """Return the columns' widths, after wrapping the header and then the text of a wide table."""
    widths = column_widths(table)
    if total_width(widths) <= PAGE_WIDTH:
        return widths
    for column, body_width in enumerate(_body_widths(table)):
        widths[column] = min(widths[column], max(body_width, _MIN_HEADER_WIDTH))

    text_columns = [column for column, is_text in enumerate(table.is_text) if is_text]
    text_widths = [widths[column] for column in text_columns]
    width_of_numbers = total_width(widths) - total_width(text_widths)
    min_room = total_width([_MIN_TEXT_WIDTH] * len(text_columns))
    room_for_text = max(PAGE_WIDTH - width_of_numbers, min_room)
    for column, width in zip(text_columns, shrink_to_fit(text_widths, room_for_text), strict=True):
        widths[column] = width
    return widths


def _body_widths(table: Table) -> list[int]:
    """Return the widths that the columns would need without the header."""
    blank_header = [""] * len(table.header)
    return column_widths(replace(table, header=blank_header))


def _needs_scaling(widths: list[int]) -> bool:
    return total_width(widths) > _MAX_UNSCALED_WIDTH


def _table_environment(table: Table, widths: list[int], *, is_continued: bool) -> str:
    tabular = _tabular_lines(table, widths)
    if _needs_scaling(widths):
        style = r"\footnotesize\setlength{\tabcolsep}{2pt}"
        at_most_line_width = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
        tabular = [rf"\resizebox{{{at_most_line_width}}}{{!}}{{%", *tabular, "}"]
    else:
        style = r"\small\setlength{\tabcolsep}{4pt}"
    caption = _paragraph(table.title)
    if is_continued:
        caption += " Continued."
    lines = [
        r"\begin{table}[htbp]",
        rf"\centering{style}",
        rf"\caption{{{caption}}}",
        r"\smallskip",
        *tabular,
        r"\end{table}",
    ]
    return "\n".join(lines)


def _tabular_lines(table: Table, widths: list[int]) -> list[str]:
    alignments = ["l" if side == "left" else "r" for side in column_alignments(table)]
    column_specs = ""
    is_wrapped = []
    for alignment, body_width, width in zip(alignments, _body_widths(table), widths, strict=True):
        is_too_wide = body_width > width
        is_wrapped.append(is_too_wide)
        column_specs += f"p{{{_EM_PER_CHARACTER * width:.1f}em}}" if is_too_wide else alignment

    lines = [
        rf"\begin{{tabular}}{{{column_specs}}}",
        r"\toprule",
        _join_cells(map(_header_cell, table.header, widths, alignments)),
        r"\midrule",
    ]
    lines += [_row(row, is_wrapped) for row in table.rows]
    if table.footer:
        lines.append(r"\midrule")
        lines += [_row(row, is_wrapped) for row in table.footer]
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def _row(row: Row, is_wrapped: list[bool]) -> str:
    return _join_cells(map(_cell, row, is_wrapped))


def _join_cells(cells: Iterable[str]) -> str:
    line = " & ".join(cells)
    # After \midrule, booktabs would read a parenthesis as the start of an argument.
    if line.startswith("("):
        line = "{(}" + line[1:]
    return line + r" \\"


def _header_cell(name: str, width: int, alignment: str) -> str:
    """Return a column's name, stacked on several lines if it is wider than the column."""
    name = cell_text(name)
    if len(name) <= width:
        return _escape(name)
    lines = [""]
    for piece in _BREAK_POINT.split(name):
        if lines[-1] and len(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    stacked = r"\\".join(_escape(line) for line in lines)
    return rf"\shortstack[{alignment}]{{{stacked}}}"


def _cell(cell: Cell, may_break: bool) -> str:
    text = cell_text(cell)
    if isinstance(cell, str):
        pieces = _BREAK_POINT.split(text) if may_break else [text]
        return r"\allowbreak{}".join(_escape(piece) for piece in pieces)
    number = _escape(text)
    if number.startswith("-"):
        number = "$-$" + number[1:]  # a minus sign in place of the hyphen
    return rf"\textbf{{{number}}}" if is_best(cell) else number


def _escape(text: str) -> str:
    escaped = text.translate(_ESCAPES)
    # LaTeX would join two hyphens, as in `--seed`, into a dash.
    return _HYPHEN_BEFORE_HYPHEN.sub("-{}", escaped)
