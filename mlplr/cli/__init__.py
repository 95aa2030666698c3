"""The command line, which is the only part of mlplr that prints or exits.

Its modules import the rest of the package inside their functions, so that `--help` does not wait
for NumPy, pandas or scikit-learn.
"""

from mlplr.cli.app import main

__all__ = ["main"]
