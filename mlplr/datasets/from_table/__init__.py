"""Turn the cells of a user's table into a `Dataset`, or into new rows to predict.

Start at `reading.py`, or at `new_rows.py` for prediction. They call these subpackages, of which
none imports a later one:

    cleaning/   opens the file, skips bad rows, joins other files, and rewrites cells
    roles/      decides which columns are the target, the id, the split and the features
    checks/     looks for data that may not mean what it seems to: leaks, sentinels, typos
    targets/    reads the target as each label's position, and as scores if it has them
    splits/     reads or chooses the groups, folds, times or test rows

The subpackages share `options.py`, `columns.py`, `labels.py`, `bracketed_lists.py` and
`features.py`. Once a table has been read, `label_features.py` describes its labels, and
`counts.py` repeats the rows that stand for several.

These terms are used throughout:

    sheet       a table's cells (`mlplr.io.tables.Sheet`). A column is given by its index in it.
    place       the start of a message, such as "scores.csv, line 6, column 'A'"
    wide table  has one row for each sample
    long table  has one row for each sample and label. The rows of one sample share an id.
    duel        a row that compares two labels, and names the winner
    marker      a file's own spelling of a missing value, such as -99
    question    an error that lists the flags that would settle an ambiguity (`mlplr.questions`).
                Reading goes on after one, so that the user gets all of them at once.
    note        a log message that says what was done, and needs no answer
"""
