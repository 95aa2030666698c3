"""Kendall's tau on five datasets whose labels have features, for the figures in docs/results.md.

    python benchmarks/screens.py FOLDER... --test new-rows sparse new-labels new-ligands

The folders must hold the files that DATASETS names: data/README.md gives their sources. With
--out, results files are kept in that folder, and a later run reuses them.

New rows are tested in ten folds, the amination's by halide, and Suzuki's one at a time. New labels
are tested in five folds, the amination's in four. The screens run under `regret`, but their regret
is mostly noise, so they are compared by tau.
"""

import argparse
from pathlib import Path

import pandas as pd

from mlplr import run_study
from mlplr.analysis.leads import pair_results

YIELD = {"scores": "yield", "best": "high"}
DATASETS = {
    "borylation": YIELD
    | {
        "id": "electrophile",
        "label_column": "ligand,solvent",
        "join": "borylation-electrophiles.csv",
        "label_join": "borylation-ligands.csv",
    },
    "deoxyfluorination": YIELD
    | {"id": "alcohol", "label_column": "base,fluoride", "join": "deoxyfluorination-alcohols.csv"},
    "suzuki": YIELD | {"id": "electrophile,nucleophile", "label_column": "ligand,base,solvent"},
    "ga-tsp": {"label_join": "ga-tsp-labels.csv"},
    "amination": YIELD
    | {
        "id": "aryl_halide,additive",
        "label_column": "base,ligand",
        "join": "amination-halides.csv",
    },
}
TESTS = ["new-rows", "sparse", "new-labels", "new-ligands"]
METHODS = ["long-forest", "gp", "auto"]
SEEDS = [1, 2, 3]  # The methods were developed on others.


def reading_options(name, folders):
    """Return a dataset's entry in a study, with its files found in the folders."""

    def find(file):
        return next(folder / file for folder in folders if (folder / file).exists())

    options = DATASETS[name] | {"path": f"{name}.csv"}
    return options | {
        key: find(options[key]) for key in options.keys() & {"path", "join", "label_join"}
    }


def protocol(name, test):
    """Return the keys of a study that set the folds and the objective."""
    keys = {"objective": "regret" if "scores" in DATASETS[name] else "tau"}
    if test == "new-ligands":
        return keys | {"hold_out_labels": "ligand", "folds": 5}
    if test == "new-labels":
        return keys | {"hold_out_labels": "each", "folds": 4 if name == "amination" else 5}
    if test == "sparse":
        keys["drop_labels"] = 0.75
    if name == "suzuki":  # Each of its 12 rows is left out in turn.
        return keys | {"shuffle": True, "folds": 12}
    return keys | ({"group": "aryl_halide"} if name == "amination" else {"shuffle": True})


def run_test(test, arguments):
    """Return each dataset's mean tau, and the lead of auto over the forest with its interval."""
    table = {}
    for name in ["borylation"] if test == "new-ligands" else arguments.datasets:
        runs = []
        for seed in arguments.seeds:
            keys = protocol(name, test) | {"seed": seed, "jobs": arguments.jobs}
            if arguments.out:
                keys["out"] = arguments.out / f"{test}-{name}-{seed}.csv"
            datasets = [reading_options(name, arguments.folders)]
            run = run_study(datasets=datasets, methods=arguments.methods, **keys)
            runs.append(run.assign(repeat=seed, method=run["method"].str.partition("(")[0]))
        results = pd.concat(runs, ignore_index=True)
        table[name] = results.groupby("method")["tau"].mean().round(3).to_dict()
        if {"auto", "long-forest"} <= table[name].keys():
            lead = pair_results(results, "tau").lead("auto", "long-forest")
            table[name]["lead of auto"] = f"{lead.mean:.3f} [{lead.low:.3f}, {lead.high:.3f}]"
    table = pd.DataFrame(table).T
    table.loc["mean"] = table[arguments.methods].astype(float).mean().round(3)
    return table.fillna("")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--test", nargs="+", choices=TESTS, default=TESTS)
    parser.add_argument("--datasets", nargs="+", choices=DATASETS, default=list(DATASETS))
    parser.add_argument("--methods", nargs="+", default=METHODS)
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    for test in arguments.test:
        print(f"{test}\n{run_test(test, arguments).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
