"""Read tables of scores that other tools wrote. Start at `reading.read_tables`.

A *wide* table has a row for each dataset and a column for each method, or the reverse, as in a
leaderboard. A *long* table has a column of datasets, a column of methods and a column of scores.
Either may have a row for each fold or run.
"""
