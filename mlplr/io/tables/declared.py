"""The column types that a file declares, as an ARFF header or a Parquet schema does."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mlplr.io.tables.java_dates import JavaDateFormat


@dataclass
class Declared:
    """What a file declares about its columns, which are given by index."""

    text: set[int] = field(default_factory=set)
    numeric: set[int] = field(default_factory=set)
    rankings: dict[int, list[str]] = field(default_factory=dict)  # each such column's labels
    date_formats: dict[int, JavaDateFormat] = field(default_factory=dict)

    @property
    def columns(self) -> set[int]:
        """All the columns that have a declared type."""
        return {*self.text, *self.numeric, *self.rankings}

    def only(self, columns: Sequence[int]) -> "Declared":
        """Return the types of these columns, renumbered from 0 in this order."""
        return Declared.gather([(self, column) for column in columns])

    @classmethod
    def gather(cls, sources: Sequence[tuple["Declared", int]]) -> "Declared":
        """Return the types of a table whose columns each come from another table's column."""
        gathered = cls()
        for new_column, (declared, column) in enumerate(sources):
            if column in declared.text:
                gathered.text.add(new_column)
            if column in declared.numeric:
                gathered.numeric.add(new_column)
            if column in declared.rankings:
                gathered.rankings[new_column] = declared.rankings[column]
            if column in declared.date_formats:
                gathered.date_formats[new_column] = declared.date_formats[column]
        return gathered
