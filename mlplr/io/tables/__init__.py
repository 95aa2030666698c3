"""Tables as people save them: from a text file, ARFF or a spreadsheet to cells, and on to numbers.

sheet = read_sheet(path)
sheet.names                 # the columns' names
sheet.text(0)               # a column's cells, as they are spelt
sheet.numbers(1)            # a column's numbers, or an InputError that names the bad cell
sheet.place(row=4, column=1)  # "scores.csv, line 6, column 'A'", to start a message
"""

from mlplr.io.tables.cells import is_missing
from mlplr.io.tables.opening import read_sheet
from mlplr.io.tables.sheet import Sheet

__all__ = ["Sheet", "is_missing", "read_sheet"]
