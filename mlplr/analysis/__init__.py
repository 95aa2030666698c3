"""Score tables, significance tests and published results.

These modules return data and print nothing. `mlplr.report` turns the data into text and charts.
"""
