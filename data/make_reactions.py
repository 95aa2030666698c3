"""Make the example tables of the docs: reactions.csv, screen.csv, and new rows for each.

The data are synthetic. No reaction was run: each yield comes from the invented formulas below,
plus noise, and says nothing about real chemistry.

    python data/make_reactions.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

N_TRAINING_ROWS = 120
N_NEW_ROWS = 5
N_SCREENED_SUBSTRATES = 50
TEMPERATURES = (25, 60, 100)
MISSING_YIELD_RATE = 0.02
MISSING_LOGP_RATE = 0.04


def make_substrates(rng: np.random.Generator, n_rows: int) -> pd.DataFrame:
    """Return a table with an id and six random features for each substrate."""
    return pd.DataFrame(
        {
            "substrate": [f"{row:03}" for row in range(1, n_rows + 1)],
            "mass": rng.uniform(110, 420, n_rows).round(1),
            "logP": rng.normal(2.2, 1.1, n_rows).round(2),
            "bulk": rng.uniform(0, 1, n_rows).round(2),
            "charge": rng.normal(0, 0.2, n_rows).round(3),
            "halide": rng.choice(["chloride", "bromide", "iodide"], n_rows),
            "ring": rng.choice(["benzene", "pyridine", "thiophene"], n_rows, p=[0.5, 0.3, 0.2]),
        }
    )


def make_yields(rng: np.random.Generator, substrates: pd.DataFrame) -> pd.DataFrame:
    """Return each substrate's yield, in percent, under each of five conditions.

    Each condition suits different substrates, and mass matters to none.
    """
    # The numeric features are centred, and the categorical ones are indicators.
    bulk = substrates["bulk"] - 0.5
    log_p = substrates["logP"] - 2.2
    charge = substrates["charge"]
    chloride = substrates["halide"] == "chloride"
    iodide = substrates["halide"] == "iodide"
    pyridine = substrates["ring"] == "pyridine"
    logits = pd.DataFrame(
        {
            "Pd-dioxane": 0.8 - 2.5 * bulk - 1.2 * chloride,
            "Pd-water": 0.1 - 0.7 * log_p + 0.6 * pyridine,
            "Ni-THF": -0.1 + 1.5 * chloride + 2.0 * charge - 0.9 * pyridine,
            "Cu-DMF": -0.6 + 1.8 * iodide - 2.0 * charge,
            "Fe-toluene": -0.4 + 0.5 * log_p + 2.2 * bulk,
        }
    )
    noise = rng.normal(0, 0.3, logits.shape)
    percentages = 100 / (1 + np.exp(-logits - noise))
    return percentages.round().astype("Int64").add_prefix("yield ")


def make_reactions(rng: np.random.Generator, substrates: pd.DataFrame) -> pd.DataFrame:
    """Return the substrates with their yields, and with a few values missing."""
    yields = make_yields(rng, substrates)
    yields = yields.mask(rng.random(yields.shape) < MISSING_YIELD_RATE)
    reactions = substrates.join(yields)
    reactions["logP"] = reactions["logP"].mask(rng.random(len(reactions)) < MISSING_LOGP_RATE)
    return reactions


def make_screen(rng: np.random.Generator, substrates: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each substrate and temperature.

    A substrate's yields are much the same at every temperature, except that heat helps copper.
    """
    temperatures = pd.Series(TEMPERATURES, name="celsius")
    screen = substrates.join(make_yields(rng, substrates)).merge(temperatures, how="cross")
    yields = screen.filter(like="yield")
    yields = yields + rng.normal(0, 3, yields.shape)
    yields["yield Cu-DMF"] += 0.3 * (screen["celsius"] - 60)
    yields = yields.clip(0, 100).round().astype(int)
    return screen.drop(columns=yields.columns).join(yields)


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    substrates = make_substrates(rng, N_TRAINING_ROWS + N_NEW_ROWS)
    new_substrates = substrates[N_TRAINING_ROWS:]
    tables = {
        "reactions.csv": make_reactions(rng, substrates[:N_TRAINING_ROWS]),
        "new-reactions.csv": new_substrates,
        "screen.csv": make_screen(rng, substrates[:N_SCREENED_SUBSTRATES]),
        "new-screen.csv": new_substrates.assign(celsius=60),
    }
    for name, table in tables.items():
        table.to_csv(folder / name, index=False, lineterminator="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
