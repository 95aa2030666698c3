"""Measure the regret, in percentage points of yield, on two public screens of reaction conditions.

    python benchmarks/chemistry.py FOLDER

The folder holds deoxyfluorination-wide.csv (Nielsen et al. 2018), and amination.csv with
amination-halides.csv (Ahneman et al. 2018). The tests read the same sample files.
"""

from pathlib import Path

import click

from mlplr import run_study

METHODS = ["auto", "labelwise", "constant", "forest"]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder):
    deoxyfluorination = {
        "path": folder / "deoxyfluorination-wide.csv",
        "scores": "yield *",
        "best": "high",
    }
    amination = {
        "name": "amination, unseen halides",
        "path": folder / "amination.csv",
        "join": folder / "amination-halides.csv",
        "id": "aryl_halide,additive",
        "label_column": "base,ligand",
        "scores": "yield",
        "best": "high",
        "group": "aryl_halide",
    }
    datasets = [deoxyfluorination, amination]
    results = run_study(datasets=datasets, methods=METHODS, objective="regret", repeats=3)
    regrets = results.groupby(["dataset", "method"], sort=False)["regret"]
    print(regrets.agg(["mean", "std"]).round(2).to_string())


if __name__ == "__main__":
    main()
