"""A command's output as paragraphs, headings and tables, which `formats` can render."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

PLUS_MINUS = "\N{PLUS-MINUS SIGN}"


@dataclass(frozen=True)
class Number:
    """A number in a table, with how to show it. CSV and JSON get the unformatted value."""

    value: float
    spec: str = ".3f"  # a format specification, as for `format`
    rank: float = math.nan  # shown in parentheses
    best: bool = False  # shown in bold
    sd: float = math.nan  # a standard deviation, shown after a plus-minus sign

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "NA"
        text = format(self.value, self.spec)
        if not math.isnan(self.sd):
            text += f" {PLUS_MINUS} {self.sd:{self.spec}}"
        if not math.isnan(self.rank):
            text += f" ({self.rank:g})"
        return text


# None is a cell that does not apply, and stays blank. NaN is a missing value, shown as NA.
Cell: TypeAlias = str | int | float | Number | None
Row: TypeAlias = Sequence[Cell]


@dataclass(frozen=True)
class Table:
    """A table with a caption, and perhaps summary rows in its footer."""

    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    footer: Sequence[Row] = ()
    # The number of key columns, which come first, identify a row, and recur in a split table.
    keys: int = 1

    @cached_property
    def is_text(self) -> list[bool]:
        """Return for each column whether any of its cells is a string."""
        columns = range(len(self.header))
        return [any(isinstance(row[column], str) for row in self.rows) for column in columns]

    def select(self, columns: Sequence[int]) -> "Table":
        """Return the table with only the columns at these positions."""
        header = [self.header[column] for column in columns]
        rows = [[row[column] for column in columns] for row in self.rows]
        footer = [[row[column] for column in columns] for row in self.footer]
        return Table(self.title, header, rows, footer, self.keys)


@dataclass(frozen=True)
class Heading:
    """The heading of a section."""

    text: str


Block: TypeAlias = str | Heading | Table  # A string is a paragraph of plain text, without markup.


@dataclass
class Document:
    """Paragraphs, headings and tables in order, and the named values that only JSON shows.

    The first table is the main table, and is all that CSV holds.
    """

    blocks: list[Block] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)

    def add(self, *blocks: Block | None) -> None:
        """Append blocks, skipping None and empty paragraphs."""
        self.blocks += [block for block in blocks if block]

    def extend(self, other: "Document") -> None:
        """Append another document's blocks, and merge in its data."""
        self.blocks += other.blocks
        self.data |= other.data

    @property
    def tables(self) -> list[Table]:
        """Return the tables, the main one first."""
        return [block for block in self.blocks if isinstance(block, Table)]

    def without_main_table(self) -> "Document":
        """Return all but the main table: the blocks that CSV leaves out."""
        main_table = next(iter(self.tables), None)
        return Document([block for block in self.blocks if block is not main_table])


def cell_text(cell: Cell) -> str:
    """Return a cell as it is shown, on one line."""
    if cell is None:
        return ""
    if isinstance(cell, float):
        cell = Number(cell)
    return " ".join(str(cell).split())


def cell_value(cell: Cell) -> str | int | float | None:
    """Return a cell's unformatted value."""
    return cell.value if isinstance(cell, Number) else cell


def is_best(cell: Cell) -> bool:
    """Return whether a cell is marked as the best of its row."""
    return isinstance(cell, Number) and cell.best
