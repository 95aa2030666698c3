"""Read a table from a file of any supported format, and give its columns as text or numbers.

A file is first split into `Records`, which are its non-empty rows. The title and the header are
then taken off, and the rest becomes a `Sheet`: a table of named columns, from any file format.

    sheet = read_sheet(path)
    sheet.names                   # the column names
    sheet.text(0)                 # a column's cells, as they are written
    sheet.numbers(1)              # a column's numbers, or an InputError that names the bad cell
    sheet.place(row=4, column=1)  # "scores.csv, line 6, column 'A'", to start a message
"""

from mlplr.io.tables.cells import is_missing
from mlplr.io.tables.reading import read_sheet
from mlplr.io.tables.sheet import Sheet

__all__ = ["Sheet", "is_missing", "read_sheet"]
