"""What a command has to say, apart from the format that it is said in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

PLUS_MINUS = "\N{PLUS-MINUS SIGN}"


@dataclass(frozen=True)
class Number:
    """A figure with its look. CSV and JSON get the bare value."""

    value: float
    spec: str = ".3f"
    rank: float = math.nan
    best: bool = False
    spread: float = math.nan

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "NA"
        rank = "" if math.isnan(self.rank) else f" ({self.rank:g})"
        spread = "" if math.isnan(self.spread) else f" {PLUS_MINUS} {self.spread:{self.spec}}"
        return f"{self.value:{self.spec}}{spread}{rank}"


# None is a cell that does not apply, and stays blank; NaN is one that is missing, shown as NA.
Cell: TypeAlias = str | int | float | Number | None
Row: TypeAlias = Sequence[Cell]


@dataclass(frozen=True)
class Table:
    """The first `keys` columns name a row, and are repeated when a wide table is split."""

    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    footer: Sequence[Row] = ()
    keys: int = 1

    @cached_property
    def is_text(self) -> list[bool]:
        """For each column, whether it holds words."""
        columns = range(len(self.header))
        return [any(isinstance(row[column], str) for row in self.rows) for column in columns]

    def select(self, columns: Sequence[int]) -> "Table":
        rows, footer = ([[row[i] for i in columns] for row in p] for p in (self.rows, self.footer))
        return Table(self.title, [self.header[i] for i in columns], rows, footer, self.keys)


@dataclass(frozen=True)
class Heading:
    text: str


Block: TypeAlias = str | Heading | Table


@dataclass
class Document:
    """Paragraphs, headings and tables in order, and the figures that JSON gives by name.

    The first table is the main one: it is all that CSV holds.
    """

    blocks: list[Block] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)

    def add(self, *blocks: Block | None) -> None:
        """Append the blocks that have something to say."""
        self.blocks += [block for block in blocks if block]

    def extend(self, other: "Document") -> None:
        self.blocks += other.blocks
        self.data |= other.data

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    def beside_main_table(self) -> "Document":
        """All that CSV leaves out."""
        main = next(iter(self.tables), None)
        return Document([block for block in self.blocks if block is not main])


def cell_text(cell: Cell) -> str:
    """A cell as it is shown, on one line."""
    shown = Number(cell) if isinstance(cell, float) else cell
    return "" if shown is None else " ".join(str(shown).split())


def cell_value(cell: Cell) -> str | int | float | None:
    return cell.value if isinstance(cell, Number) else cell


def is_best(cell: Cell) -> bool:
    return isinstance(cell, Number) and cell.best
