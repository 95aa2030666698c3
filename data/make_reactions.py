"""Make the example tables of the docs: reactions.csv, screen.csv, and new rows for each.

The data are synthetic. No reaction was run: each yield comes from the invented formulas below,
plus noise, and says nothing about real chemistry.

    python data/make_reactions.py [FOLDER]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

KNOWN_ROWS, NEW_ROWS = 120, 5
SCREENED, TEMPERATURES = 50, (25, 60, 100)


def substrates(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "substrate": [f"{row:03}" for row in range(1, rows + 1)],
            "mass": rng.uniform(110, 420, rows).round(1),
            "logP": rng.normal(2.2, 1.1, rows).round(2),
            "bulk": rng.uniform(0, 1, rows).round(2),
            "charge": rng.normal(0, 0.2, rows).round(3),
            "halide": rng.choice(["chloride", "bromide", "iodide"], rows),
            "ring": rng.choice(["benzene", "pyridine", "thiophene"], rows, p=[0.5, 0.3, 0.2]),
        }
    )


def yields(rng: np.random.Generator, table: pd.DataFrame) -> pd.DataFrame:
    """Percentages. Each condition suits other substrates, and mass matters to none."""
    bulk, charge, greasy = table["bulk"] - 0.5, table["charge"], table["logP"] - 2.2
    chloride, iodide = table["halide"] == "chloride", table["halide"] == "iodide"
    pyridine = table["ring"] == "pyridine"
    merit = pd.DataFrame(
        {
            "Pd-dioxane": 0.8 - 2.5 * bulk - 1.2 * chloride,
            "Pd-water": 0.1 - 0.7 * greasy + 0.6 * pyridine,
            "Ni-THF": -0.1 + 1.5 * chloride + 2.0 * charge - 0.9 * pyridine,
            "Cu-DMF": -0.6 + 1.8 * iodide - 2.0 * charge,
            "Fe-toluene": -0.4 + 0.5 * greasy + 2.2 * bulk,
        }
    )
    percent = 100 / (1 + np.exp(-merit - rng.normal(0, 0.3, merit.shape)))
    return percent.round().astype("Int64").add_prefix("yield ")


def screen(rng: np.random.Generator, table: pd.DataFrame) -> pd.DataFrame:
    """Each substrate at three temperatures, with much the same yields. Heat helps copper alone."""
    rows = table.join(yields(rng, table)).merge(pd.Series(TEMPERATURES, name="celsius"), "cross")
    measured = rows.filter(like="yield") + rng.normal(0, 3, (len(rows), 5))
    measured["yield Cu-DMF"] += 0.3 * (rows["celsius"] - 60)
    return rows.drop(columns=measured.columns).join(measured.clip(0, 100).round().astype(int))


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    table = substrates(rng, KNOWN_ROWS + NEW_ROWS)
    known, new = table[:KNOWN_ROWS], table[KNOWN_ROWS:]
    measured = yields(rng, known)
    known = known.join(measured.mask(rng.random(measured.shape) < 0.02))
    known["logP"] = known["logP"].mask(rng.random(KNOWN_ROWS) < 0.04)
    known.to_csv(folder / "reactions.csv", index=False, lineterminator="\n")
    new.to_csv(folder / "new-reactions.csv", index=False, lineterminator="\n")
    screen(rng, table[:SCREENED]).to_csv(folder / "screen.csv", index=False, lineterminator="\n")
    new.assign(celsius=60).to_csv(folder / "new-screen.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
