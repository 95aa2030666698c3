"""Regret, in points of yield, on two public screens of reaction conditions.

    python benchmarks/chemistry.py FOLDER

The folder holds deoxyfluorination-wide.csv (Nielsen et al. 2018), and amination.csv with
amination-halides.csv (Ahneman et al. 2018): the sample files that the tests read too.
"""

import sys
from pathlib import Path

from mlplr import run_study

METHODS = ["auto", "labelwise", "constant", "forest"]


def main(folder):
    amination = {
        "path": folder / "amination.csv",
        "join": folder / "amination-halides.csv",
        "id": "aryl_halide,additive",
        "label_column": "base,ligand",
        "scores": "yield",
        "best": "high",
    }
    datasets = [
        {"path": folder / "deoxyfluorination-wide.csv", "scores": "yield *", "best": "high"},
        amination | {"name": "amination, unseen halides", "group": "aryl_halide"},
    ]
    rows = run_study(datasets=datasets, methods=METHODS, objective="regret", repeats=3)
    regrets = rows.groupby(["dataset", "method"], sort=False)["regret"]
    print(regrets.agg(["mean", "std"]).round(2).to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
