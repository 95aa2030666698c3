"""Measure the time and memory of `predict` on a long file, and of `inspect` on many labels."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from commands import cost


def measure_predict(folder, rng):
    """Return the cost of predicting 1,000,000 rows of ten categorical features."""
    training_path = folder / "training.csv"
    new_path = folder / "new.csv"
    model_path = folder / "model"
    categories = np.array([f"v{number}" for number in range(100)], object)
    table = pd.DataFrame(rng.choice(categories, (1_000_000, 10)), columns=list("abcdefghij"))
    table.to_csv(new_path, index=False)
    training = table[:1000]
    rankings = np.where(training["a"] < "v5", "x>y>z", "z>x>y")
    training.assign(ranking=rankings).to_csv(training_path, index=False)
    options = ["--method", "deep", "--no-estimate", "--out", model_path]
    cost("train", "--dataset", training_path, *options)
    return cost("predict", model_path, new_path)


def measure_inspect(folder, rng):
    """Return the cost of inspecting 100,000 rows, which each rank 2 of 500 labels."""
    lines = ["x,ranking\n"]
    for row in range(100_000):
        winner, loser = rng.choice(500, 2, replace=False)
        lines.append(f"{row % 10},L{winner}>L{loser}\n")
    path = folder / "pairs.csv"
    path.write_text("".join(lines), encoding="utf-8")
    return cost("inspect", path, "--unlisted", "unobserved")


def main():
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as name:
        folder = Path(name)
        print("predict, 1,000,000 rows of ten text columns:", measure_predict(folder, rng))
        print("inspect, 100,000 short rankings over 500 labels:", measure_inspect(folder, rng))


if __name__ == "__main__":
    main()
