"""The results file, a CSV of each fold's metrics: how its rows are read, checked and stored."""
