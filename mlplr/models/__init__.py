"""Model files: save and load fitted rankers, and turn their predictions into a table.

The estimators themselves are in `mlplr.rankers`.
"""
