"""How wide a table's columns are, and which way they are aligned."""

from mlplr.report.document import Table, cell_text

PAGE_WIDTH = 100  # What a terminal holds, and a page of LaTeX's article class in its footnote size.


def sides_of(table: Table) -> list[str]:
    return ["left" if is_text else "right" for is_text in table.is_text]


def widths_of(table: Table) -> list[int]:
    columns = zip(table.header, *table.rows, *table.footer, strict=True)
    return [max(1, *(len(cell_text(cell)) for cell in column)) for column in columns]


def span(widths: list[int]) -> int:
    return sum(widths) + 2 * (len(widths) - 1)


def squeezed(widths: list[int], limit: int) -> list[int]:
    """The widest columns give way."""
    widths = list(widths)
    while span(widths) > limit:
        widths[widths.index(max(widths))] -= 1
    return widths
