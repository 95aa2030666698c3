"""The results file: its columns, and how its rows are read, checked and stored."""
