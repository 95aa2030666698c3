"""Make the tables of docs/guide-screen.md, in data/ligand-screen/.

The data are synthetic. No reaction was run: each yield comes from the invented formula below, plus
noise, and says nothing about real chemistry.

    python data/make_ligand_screen.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

N_SUBSTRATES = 40
N_LIGANDS = 10
BASES = ("K2CO3", "K3PO4", "KOtBu")
MEASURED_SHARE = 0.3
NEW_LIGAND = {"ligand": "L11", "cone_angle": 176.0, "donor": 0.9}
# Every substrate has a trait that no feature shows: how badly it takes a strong base.
NEW_SUBSTRATE = {"substrate": "S41", "bulk": 0.7, "charge": 0.1, "fragility": 2.0}
FIRST_TRIES = [("L11", "KOtBu"), ("L3", "KOtBu"), ("L3", "K2CO3")]


def make_substrates(rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "substrate": [f"S{number:02}" for number in range(1, N_SUBSTRATES + 1)],
            "bulk": rng.uniform(0, 1, N_SUBSTRATES).round(2),
            "charge": rng.normal(0, 0.2, N_SUBSTRATES).round(2),
            "fragility": rng.normal(size=N_SUBSTRATES),
        }
    )


def make_ligands(rng: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "ligand": [f"L{number}" for number in range(1, N_LIGANDS + 1)],
            "cone_angle": rng.uniform(120, 200, N_LIGANDS).round(),
            "donor": rng.uniform(0, 1, N_LIGANDS).round(2),
        }
    )


def run_reactions(
    rng: np.random.Generator, substrates: pd.DataFrame, ligands: pd.DataFrame
) -> pd.DataFrame:
    """Return a line for each substrate, ligand and base, with its yield in percent."""
    table = substrates.merge(ligands, how="cross").merge(pd.Series(BASES, name="base"), how="cross")
    strength = table["base"].map(BASES.index) - 1
    best_angle = 130 + 60 * table["bulk"]
    fit = -(((table["cone_angle"] - best_angle) / 35) ** 2)
    activation = (1.5 + 3 * table["charge"]) * (table["donor"] - 0.5)
    of_base = strength * (0.5 - 0.7 * table["fragility"])
    noise = rng.normal(0, 0.25, len(table))
    return table.assign(
        **{"yield": (100 * expit(0.7 + fit + activation + of_base + noise)).round()}
    )


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    substrates = make_substrates(rng)
    ligands = make_ligands(rng)
    new_ligand = pd.DataFrame([NEW_LIGAND])
    columns = ["substrate", "bulk", "charge", "ligand", "base", "yield"]

    screen = run_reactions(rng, substrates, ligands)
    screen = screen[rng.random(len(screen)) < MEASURED_SHARE]
    tries = run_reactions(rng, pd.DataFrame([NEW_SUBSTRATE]), pd.concat([ligands, new_ligand]))
    tries = tries.set_index(["ligand", "base"]).loc[FIRST_TRIES].reset_index()

    tables = {
        "yields": screen[columns],
        "ligands": ligands,
        "new-conditions": new_ligand.merge(pd.Series(BASES, name="base"), how="cross"),
        "new-substrate": tries[columns[:3]].head(1),
        "first-results": tries[columns],
    }
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, lineterminator="\n", float_format="%g")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "ligand-screen")
