"""A document's blocks as LaTeX. One comparison is one table, for as long as that can be read."""

import re
from collections.abc import Iterator
from dataclasses import replace

from mlplr.report.document import (
    PLUS_MINUS,
    Block,
    Cell,
    Document,
    Heading,
    Table,
    cell_text,
    is_best,
)
from mlplr.report.widths import PAGE_WIDTH, sides_of, span, squeezed, widths_of

FIRST_LINE = r"% Needs \usepackage{booktabs}."
_PAGE_ROWS = 40
_MAX_COLUMNS, _PART_COLUMNS = 24, 8  # Scaled to a page, a wider table is too small to read.
_SURELY_FITS = 78
_MAX_WORD = 30  # In a paragraph, a longer one is a name that may be broken.
_NARROWEST = 12  # No name is wrapped into less.
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # After a line break, LaTeX would take these for its options.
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


def preface_for(document: Document) -> str:
    preface = FIRST_LINE + "\n"
    if any(span(_fitted_widths(table)) > _SURELY_FITS for table in document.tables):
        preface += "% With \\usepackage{graphicx}, a wide table is scaled to fit the page.\n"
        preface += "\\providecommand{\\resizebox}[3]{#3}\n"
    return preface


def latex(block: Block) -> str:
    if isinstance(block, Heading):
        return rf"\subsection*{{{_escaped(block.text)}}}"
    if isinstance(block, str):
        return " ".join(_cell(word, len(word) > _MAX_WORD) for word in block.split())
    pages = [(page, _fitted_widths(part)) for part in _parts(block) for page in _pages(part)]
    return "\n\n".join(_table(*page, continued=i > 0) for i, page in enumerate(pages))


def _escaped(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", text.translate(_ESCAPES))


def _fitted_widths(table: Table) -> list[int]:
    """In a table that is too wide, first the header is wrapped, and then columns of words."""
    if span(widths := widths_of(table)) <= PAGE_WIDTH:
        return widths
    cells = widths_of(replace(table, header=[""] * len(widths)))
    widths = [min(width, max(cell, _NARROWEST)) for width, cell in zip(widths, cells, strict=True)]
    words = [width for width, is_text in zip(widths, table.is_text, strict=True) if is_text]
    room = max(PAGE_WIDTH - span(widths) + span(words), span([2 * _NARROWEST] * len(words)))
    narrowed = iter(squeezed(words, room))
    return [next(narrowed) if text else w for w, text in zip(widths, table.is_text, strict=True)]


def _table(table: Table, room: list[int], continued: bool) -> str:
    size, gap = (r"\small", 4) if span(room) <= _SURELY_FITS else (r"\footnotesize", 2)
    sides, cells = sides_of(table), widths_of(replace(table, header=[""] * len(room)))
    columns = [
        side[0] if width <= most else f"p{{{0.45 * most:.1f}em}}"
        for side, width, most in zip(sides, cells, room, strict=True)
    ]
    wrapped = [column.startswith("p") for column in columns]
    body, footer = (
        [_row(map(_cell, row, wrapped)) for row in rows] for rows in (table.rows, table.footer)
    )
    tabular = [
        rf"\begin{{tabular}}{{{''.join(columns)}}}",
        r"\toprule",
        _row(map(_heading, table.header, room, sides)),
        r"\midrule",
        *body,
        *([r"\midrule", *footer] if footer else []),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    if span(room) > _SURELY_FITS:
        at_most_a_line = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
        tabular = [rf"\resizebox{{{at_most_a_line}}}{{!}}{{%", *tabular, "}"]
    lines = [
        r"\begin{table}[htbp]",
        rf"\centering{size}\setlength{{\tabcolsep}}{{{gap}pt}}",
        rf"\caption{{{latex(table.title)}{' Continued.' if continued else ''}}}",
        r"\smallskip",
        *tabular,
        r"\end{table}",
    ]
    return "\n".join(lines)


def _row(cells: Iterator[str]) -> str:
    # booktabs takes a parenthesis after a rule for the rule's option.
    return re.sub(r"^\(", "{(}", " & ".join(cells)) + r" \\"


def _heading(name: str, room: int, side: str) -> str:
    if len(name := cell_text(name)) <= room:
        return _escaped(name)
    lines = [""]
    for piece in _pieces(name):
        if lines[-1] and len(lines[-1] + piece) > room:
            lines.append("")
        lines[-1] += piece
    return rf"\shortstack[{side[0]}]{{" + r"\\".join(map(_escaped, lines)) + "}"


def _cell(cell: Cell, is_wrapped: bool) -> str:
    pieces = _pieces(cell_text(cell)) if is_wrapped and isinstance(cell, str) else [cell_text(cell)]
    text = r"\allowbreak{}".join(map(_escaped, pieces))
    if not isinstance(cell, str):
        text = re.sub(r"^-", "$-$", text)
    return rf"\textbf{{{text}}}" if is_best(cell) else text


def _pieces(name: str) -> list[str]:
    """A name in the parts between which a line may break."""
    return re.split(r"(?<=[ :,(_])(?! )|(?<=\.)(?!\d)", name)


def _parts(table: Table) -> list[Table]:
    keys, rest = range(table.keys), range(table.keys, len(table.header))
    if len(rest) <= _MAX_COLUMNS:
        return [table]
    starts = range(0, len(rest), _PART_COLUMNS)
    return [table.select([*keys, *rest[start : start + _PART_COLUMNS]]) for start in starts]


def _pages(table: Table) -> Iterator[Table]:
    for start in range(0, len(table.rows), _PAGE_ROWS):
        footer = table.footer if start + _PAGE_ROWS >= len(table.rows) else ()
        yield Table(table.title, table.header, table.rows[start : start + _PAGE_ROWS], footer)
