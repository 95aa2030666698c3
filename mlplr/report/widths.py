"""The alignment of a table's columns, and their widths in characters."""

from mlplr.report.document import Table, cell_text

# Characters per line: fits a terminal, and a LaTeX article page in \footnotesize.
PAGE_WIDTH = 100
_COLUMN_SPACING = 2


def column_alignments(table: Table) -> list[str]:
    """Return "left" for each column of text, and "right" for each column of numbers."""
    return ["left" if is_text else "right" for is_text in table.is_text]


def column_widths(table: Table) -> list[int]:
    """Return the length of each column's longest cell or name, and at least 1."""
    widths = []
    for column in zip(table.header, *table.rows, *table.footer, strict=True):
        longest = max(len(cell_text(cell)) for cell in column)
        widths.append(max(longest, 1))
    return widths


def total_width(widths: list[int]) -> int:
    """Return the width of these columns side by side, with the spaces between them."""
    return sum(widths) + _COLUMN_SPACING * (len(widths) - 1)


def shrink_to_fit(widths: list[int], max_width: int) -> list[int]:
    """Return the widths, with the widest columns narrowed until all fit side by side."""
    widths = list(widths)
    while total_width(widths) > max_width:
        widest = widths.index(max(widths))
        widths[widest] -= 1
    return widths
