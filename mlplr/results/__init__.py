"""The results file: its columns, and how rows are read, checked and added."""
